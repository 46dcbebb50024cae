"""The pages' labels. A template writes the English; a Chinese problem gets the Chinese."""

from kemrp.core.language import Language

_CHINESE = {
    "Problem": "题目",
    "Answer": "答案",
    "checked": "已验算",
    "corrected": "已更正",
    "unchecked": "未验算",
    "failed": "未解出",
    "No answer": "未能解答",
    "The model's own answer": "模型原来的答案",
    "Second opinion": "独立复核",
    "agrees": "一致",
    "disagrees": "不一致",
    "unsure": "待人工判断",
    "Mended steps": "更正后的步骤",
    "Steps": "步骤",
    "These are the model's steps, so they lead to its own answer.": "这些是模型写的步骤，得到的是它原来的答案。",
    "Equations": "方程",
    "Notes": "说明",
    "Hints": "提示",
    "Hide the solution": "隐藏解答",
    "Hide the solutions": "隐藏解答",
    "Hint {}": "提示 {}",
    "Which concept?": "考查什么知识点？",
    "Which rule?": "用什么规律或公式？",
    "Which equations?": "怎样列式？",
    "The answer": "答案是多少？",
    "Concepts": "知识点",
    "Concept graph": "知识图谱",
    "{} (head)": "{}（起点）",
    "{} (tail)": "{}（终点）",
    "{} (head and tail)": "{}（起点、终点）",
    "the path through the head": "经过起点的路径",
    "the path through the tail": "经过终点的路径",
    "the path found": "找到的路径",
    "another relation in the graph": "图谱中的其他关系",
    "the model's own link, not in the graph": "模型自己的连接，图谱中没有",
    "Only the model named a dashed box.": "虚线框是模型自己提到的知识点。",
    "{} more concepts are not drawn.": "另有 {} 个知识点未画出。",
    "The model's path": "模型的思路",
    "All {} concepts found": "找到的全部 {} 个知识点",
    "shown to the model": "已提供给模型",
    "How it was solved": "求解过程",
    "Open a row to read its prompt and reply, or its result.": "点开一行，可以看到提示词和回复，或这一步的结果。",
    "Model calls: {:,} · Tokens: {:,} in, {:,} out": "模型调用 {:,} 次 · 输入 {:,} 词元，输出 {:,} 词元",
    "{:,} + {:,} tokens": "{:,} + {:,} 词元",
    "{:.2f} s": "{:.2f} 秒",
    "Reply": "回复",
    "system": "系统",
    "user": "用户",
    "assistant": "助手",
    "Read the problem": "读题",
    "Match concepts": "匹配知识点",
    "Expand and filter": "扩展与筛选",
    "Choose head and tail": "选定起点和终点",
    "Score paths": "为路径评分",
    "Solve": "解题",
    "Check": "验算",
    "concept search": "检索知识点",
    "path search": "搜索路径",
    "round {}": "第 {} 轮",
    "model call": "调用模型",
    "Worksheet": "练习卷",
    "Problems: {:,}": "共 {:,} 题",
    "The worksheet's answer": "卷中的答案",
    "Solve a word problem": "解一道应用题",
    "Type or paste a problem, in English or Chinese.": "输入或粘贴题目，中文、英文均可。",
    "Hints first": "先看提示",
    "Open a saved trace": "打开已保存的记录",
    "Save the page": "保存页面",
    "Save the trace": "保存记录",
    "Stop": "停止",
    "Stopped.": "已停止。",
    "Loading the model": "正在载入模型",
    "The server does not answer. Is kemrp web still running?": "服务没有响应，kemrp web 还在运行吗？",
}
_NODES = {
    "extract": "Read the problem",
    "match": "Match concepts",
    "expand_and_filter": "Expand and filter",
    "select_endpoints": "Choose head and tail",
    "score_paths": "Score paths",
    "reason": "Solve",
    "check": "Check",
    "second_opinion": "Second opinion",
}


class Words:
    def __init__(self, language: Language) -> None:
        self.language = language

    def __call__(self, english: str, *values: object) -> str:
        label = _CHINESE.get(english, english) if self.language == "zh" else english
        return label.format(*values) if values else label

    def span(self, name: str) -> str:
        if name.startswith("round "):
            return self("round {}", name.removeprefix("round "))
        return self("model call" if name.endswith(" call") else _NODES.get(name, name))
