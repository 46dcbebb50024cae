"""An error in words for the person at the page. The message itself, for whoever runs KEMRP, goes in a detail."""

import re

from kemrp.core.language import Language

# A pattern of the message, then the English and the Chinese. An empty English one means that the message will do.
_MESSAGES = [
    (
        r"answered 401|_API_KEY is not set",
        "The model's service refused the key. Put a valid key in the .env file, then start KEMRP again.",
        "模型服务拒绝了密钥。请在 .env 文件中填入有效的密钥，然后重新启动 KEMRP。",
    ),
    (
        r"Top up the account",
        "The account with the model's service has run out of credit. Top it up, then try again.",
        "模型服务的账户余额不足。请充值后再试。",
    ),
    (
        r"Check the model's name|may be retired",
        "The service does not offer this model to this key. Start KEMRP again with another --model.",
        "这个密钥不能使用所选的模型。请换一个模型（--model）重新启动 KEMRP。",
    ),
    (
        r"Gave up after|timed out|did not answer",
        "The model's server does not answer properly. Check the connection, and try again in a minute.",
        "模型服务器没有正常响应。请检查网络，稍后再试。",
    ),
    (r"content filter", "The model's service refused this problem.", "模型服务拒绝处理这道题。"),
    (
        r"no usable answer|empty reply",
        "The model gave no usable answer. Try again, or word the problem differently.",
        "模型没有给出可用的答案。请再试一次，或换一种说法。",
    ),
    (r"refers to a figure", "", "这道题需要看图，KEMRP 看不到图。请把图中的条件写成文字。"),
    (r"run stopped before|^Stopped", "", "解答在这道题完成之前就停止了。"),
    (r"problem is empty", "", "题目是空的。"),
    (r"too long: the limit is ([\d,]+)", "", "内容太长：最多 {} 个字。"),
    (r"too (?:large|many)|pages: the limit", "", "文件太大，超出了限制。请分成几份。"),
    (r"is not a trace|trace format|is damaged at", "", "这不是 KEMRP 保存的记录，或者文件已损坏。"),
    (r"extra `ocr`", "", "读图片需要先安装识字组件：uv sync --extra ocr。"),
    (r"holds no problems|is empty", "", "文件里没有找到题目。"),
    (r"names? (?:a|no) question of the worksheet", "", "答案表里找不到练习卷的题目。请用题号或题目原文作列名。"),
    (r"no column headed", "", "表格里没有“题目”这一列。"),
    (
        r"format that is not read|is not a readable|is not text",
        "",
        "读不了这个文件。请另存为 Word、PDF、图片、文本或 Excel。",
    ),
    (r"no longer kept", "", "这条记录已不再保存。"),
    (r"is a date", "", "这个答案是日期，可能是表格软件把分数改成了日期。请把单元格设为文本后重新输入。"),
    (r"value was never stored", "", "这个答案是没有保存结果的公式。请用表格软件打开并保存一次。"),
    (r"spreadsheet's error", "", "这个答案是表格软件的出错提示。"),
    (r"one number or two", "", "分不清这是一个数还是两个数。小数请写成 3.5，两个数请写成 3, 5。"),
    (r"none of the options", "", "这个答案不在选项之中。"),
    (r"each of the (\d+) parts", "", "请给出全部 {} 个小题的答案，例如 (1) 5 (2) 7。"),
    (r"hidden sheet", "", "（隐藏的工作表，或没有题目列的工作表）"),
    (r"^\(the columns (.*)\)", "", "（未使用的列：{}）"),
]


def for_the_reader(message: str, language: Language) -> str:
    """
    >>> for_the_reader("The problem is too long: the limit is 8,000 characters.", "zh")
    '内容太长：最多 8,000 个字。'
    """
    for pattern, english, chinese in _MESSAGES:
        if found := re.search(pattern, message):
            return chinese.format(*found.groups()) if language == "zh" else english or message
    return "出错了，未能完成。" if language == "zh" else message
