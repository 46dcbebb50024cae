"""Hints that teach: a question to think about, the rule, the first step set up, and only then the answer."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from kemrp.core.messages import translate
from kemrp.core.solution import Solution
from kemrp.maths.answers.hiding import without_answer
from kemrp.maths.expression import Operation, bare, is_operation
from kemrp.maths.reading.question import read_question
from kemrp.maths.reasons import sentences
from kemrp.maths.working.solution import read_solution
from kemrp.maths.writing import written


class Hint(NamedTuple):
    kind: Literal["question", "rule", "step", "answer"]
    text: str


def hints_for(solution: Solution) -> list[Hint]:
    """Always these four, so that asking for three never gives the answer."""
    concept, language = next(iter(solution.key_concepts), ""), solution.language
    ask = translate("What are you given, and what must you find?", language)
    about = translate(
        "How does the idea of “{concept}” connect them?", language, concept=_without_answer(concept, solution)
    )
    rule = _without_answer(solution.rules.get(concept, ""), solution)
    step = next((each for each in _set_ups(solution) if each == _without_answer(each, solution)), None)
    return [
        Hint("question", sentences(language, ask, about if concept else "")),
        Hint(
            "rule",
            rule
            or translate("Say in words how the quantities are related, and choose the operation that fits.", language),
        ),
        Hint(
            "step",
            step or translate("Begin with the quantity that you can work out directly from what is given.", language),
        ),
        Hint("answer", solution.answer),
    ]


def hints_text(solution: Solution, count: int) -> str:
    """The first `count` hints, a line each."""
    language, lines = solution.language, []
    for number, hint in enumerate(hints_for(solution)[:count], 1):
        text = translate("The answer is {answer}.", language, answer=hint.text) if hint.kind == "answer" else hint.text
        lines.append(translate("Hint {number}: {text}", language, number=number, text=text))
    return "\n".join(lines)


def _set_ups(solution: Solution) -> Iterator[str]:
    """The first calculation without its result, from the steps and then from the equations."""
    for lines in ([step.text for step in solution.steps], solution.equations):
        for chain in read_solution(lines, read_question(solution.problem)).passage.chains:
            sums = [
                node
                for side in chain.sides
                if isinstance(node := bare(side.expression), Operation) and not is_operation(node, "neg")
            ]
            if not sums or not (chain.signs or lines is solution.equations):
                continue
            if sums[0].value is not None:  # As a fraction, a division would be its own result.
                yield f"{written(Operation(sums[0].operator, sums[0].operands), for_people=True)} = ?"
            elif chain.signs:
                yield f" {chain.signs[0]} ".join(written(side.expression, for_people=True) for side in chain.sides[:2])
            break


def _without_answer(text: str, solution: Solution) -> str:
    return without_answer(text, solution.answer, read_question(solution.problem))
