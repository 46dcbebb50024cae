"""Hints that teach: a question to think about, the rule, the first step set up, and only then the answer."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kemrp.core.solution import Solution
from kemrp.maths.answers.hiding import without_answer
from kemrp.maths.working.chains import chains_in

_QUESTIONS = {
    "en": ("What are you given, and what must you find?", " How does the idea of “{}” connect them?"),
    "zh": ("题目给了哪些条件，要求的是什么？", "想想“{}”：它怎样把条件和问题联系起来？"),
}
_ANY_RULE = {
    "en": "Say in words how the quantities are related, and choose the operation that fits.",
    "zh": "先用自己的话说出各个量之间的关系，再选择合适的运算。",
}
_ANY_STEP = {
    "en": "Begin with the quantity that you can work out directly from what is given.",
    "zh": "先求出由已知条件可以直接算出的那个量。",
}


class Hint(NamedTuple):
    kind: Literal["question", "rule", "step", "answer"]
    text: str


def hints_for(solution: Solution) -> list[Hint]:
    """Always these four, so that asking for three never gives the answer."""
    concept, language = next(iter(solution.key_concepts), ""), solution.language
    ask, about = _QUESTIONS[language]
    step = next((each for each in _set_ups(solution) if each == _without_answer(each, solution)), None)
    return [
        Hint("question", ask + about.format(_without_answer(concept, solution)) * bool(concept)),
        Hint("rule", _without_answer(solution.rules.get(concept, ""), solution) or _ANY_RULE[language]),
        Hint("step", step or _ANY_STEP[language]),
        Hint("answer", solution.answer),
    ]


def hints_text(solution: Solution, count: int) -> str:
    """The first `count` hints, a line each."""
    label = "提示 {}：{}" if solution.language == "zh" else "Hint {}: {}"
    conclusion = "答案是{}。" if solution.language == "zh" else "The answer is {}."
    return "\n".join(
        label.format(number, conclusion.format(hint.text) if hint.kind == "answer" else hint.text)
        for number, hint in enumerate(hints_for(solution)[:count], 1)
    )


def _set_ups(solution: Solution) -> Iterator[str]:
    """The first calculation without its result, from the steps and then from the equations."""
    for lines in ([step.text for step in solution.steps], solution.equations):
        for chain in chains_in(lines, solution.problem):
            left, *others = chain.sides
            sums = [side for side in chain.sides if re.search(r"[-+*/^]|\d[a-z]", side.text.lstrip("-"))]
            if not sums:
                continue
            if sums[0].value is not None:
                text = f"{sums[0].text} = ?"
            elif others:
                text = f"{left.text} {chain.signs[0]} {others[0].text}"
            else:
                continue
            text = re.sub(r"^([\d.]+)/([\d.]+) =", r"\1 / \2 =", text)  # As a fraction, it would be the result.
            yield re.sub(r" ?\* ?", " × ", text).replace(" / ", " ÷ ")
            break


def _without_answer(text: str, solution: Solution) -> str:
    return without_answer(text, solution.answer, solution.problem)
