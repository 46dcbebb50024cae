"""What the chat says. Every calculation in it has been through the exact check."""

from collections.abc import Sequence
from itertools import pairwise

from langchain_core.messages import AnyMessage

from kemrp.core.language import Language
from kemrp.core.solution import STATUS_MEANINGS, Solution
from kemrp.core.verdicts import Step
from kemrp.maths.plausibility import failed_test
from kemrp.maths.working.checking import check_solution
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.reply_parsing import read_text
from kemrp.prompts.workflow import FOLLOW_UP

_SENTENCES = {
    "invite": ("Send me a math word problem, in English or Chinese.", "请发给我一道数学应用题。"),
    "answer": ("Answer: {} ({}).", "答案：{}（{}）。"),
    "should_be": (" [The check finds this false: it should give {}.]", "【验算发现此处有误，结果应是 {}。】"),
    "same_equations": ("The same equations, solved again exactly:", "用同样的算式重新精确求解："),
    "solved_anew": (
        "The equations could not be reused, so the model solved it anew.",
        "原来的算式无法沿用，已请模型重新求解。",
    ),
    "unproved": (
        "The model wrote this. Only its calculations are checked.",
        "以上是模型的解释，只有其中的算式经过验算。",
    ),
    "failed": ("I could not answer that. {}", "未能回答。{}"),
}
# These keep a prompt within a small model's context, however long the thread is.
_EARLIER_TURNS, _LONGEST_TURN, _LONGEST_QUESTION, _LONGEST_STEPS, _REPLY_TOKENS = 3, 500, 2000, 3000, 400


def said(key: str, language: Language, *values: object) -> str:
    return _SENTENCES[key][language == "zh"].format(*values)


def solution_reply(solution: Solution) -> str:
    language, test = solution.language, failed_test(solution.problem, solution.answer)
    verdict = [
        said("answer", language, solution.answer, ", ".join(filter(None, [solution.confidence, solution.status]))),
        solution.status_reason or STATUS_MEANINGS[language][solution.status],
        solution.confidence_reason if solution.confidence else test and test.text(language),
    ]
    steps = _marked(solution.steps, language) or solution.analyze
    return "\n\n".join(filter(None, [steps, " ".join(filter(None, verdict))]))


def explanation(question: str, solution: Solution, messages: Sequence[AnyMessage], toolkit: Toolkit) -> str:
    progress("Answering the question")
    pairs = [
        pair for pair in pairwise(messages[-4 * _EARLIER_TURNS :]) if (pair[0].type, pair[1].type) == ("human", "ai")
    ]
    earlier = [[str(each.text)[:_LONGEST_TURN] for each in pair] for pair in pairs if pair[0].text != solution.problem]
    asked = FOLLOW_UP.question(
        solution.language,
        problem=solution.problem,
        steps=(_marked(solution.steps, solution.language) or solution.analyze)[:_LONGEST_STEPS],
        answer=solution.answer,
        rules=[(name, solution.rules[name]) for name in solution.key_concepts if name in solution.rules],
        earlier=earlier[-_EARLIER_TURNS:],
        question=question[:_LONGEST_QUESTION],
    )
    cap = min(_REPLY_TOKENS, toolkit.options.max_tokens)
    written = toolkit.sample(asked, max_tokens=cap)
    text = read_text(written.text) + "…" * written.cut_off
    steps = check_solution(solution.problem, text, [], "").steps
    text = _marked(steps, solution.language) if any(step.verdict == "wrong" for step in steps) else text
    return f"{text}\n\n{said('unproved', solution.language)}"


def _marked(steps: Sequence[Step], language: Language) -> str:
    return "\n".join(
        step.text + (said("should_be", language, step.right_value) if step.verdict == "wrong" else "") for step in steps
    )
