"""The check of a solution: its steps, its equations if it has any, and its answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kemrp.core.errors import InputError
from kemrp.core.language import Language, detect_language
from kemrp.core.limits import WORKING_CHARACTERS
from kemrp.core.problem import clean_problem
from kemrp.core.verdicts import CheckedWorking, Step, StepVerdict
from kemrp.maths.agreement import gives_answer, may_be_replaced
from kemrp.maths.answers.kinds import Range, Remainder
from kemrp.maths.answers.rewriting import rewritten
from kemrp.maths.answers.typed import numbers_in, read_answer
from kemrp.maths.exact_check import Check, check_answer
from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.sentences import sentence
from kemrp.maths.working.marking import Mark, marks_in
from kemrp.maths.working.mending import Result, Trail
from kemrp.maths.working.steps import steps_in

_GRAVEST_FIRST: tuple[StepVerdict, ...] = ("wrong", "unread", "right")


def check(
    problem: str, working: str | Sequence[str] = "", equations: str | Sequence[str] = (), answer: str = ""
) -> CheckedWorking:
    """Checks anyone's working exactly, with no model. A list has one step, or one equation, in each item.

    >>> checked = check("47 crates hold 36 each, and 92 break.", "47 * 36 = 1682\\n1682 - 92 = 1590", answer="1590")
    >>> checked.status, checked.answer, [step.verdict for step in checked.steps]
    ('corrected', '1600', ['wrong', 'right'])
    """
    answer = str(answer) if isinstance(answer, int | float) else answer
    for name, given in (("working", working), ("equations", equations), ("answer", [answer]), ("problem", [problem])):
        if not (isinstance(given, Sequence) and all(isinstance(each, str) for each in given)):
            raise InputError(f"The {name} must be text.")
    if (length := sum(map(len, working))) > WORKING_CHARACTERS:
        raise InputError(f"The working has {length:,} characters; the limit is {WORKING_CHARACTERS:,}.")
    if not ("".join(working).strip() or "".join(equations).strip()):
        raise InputError("There is nothing to check: give the working, or equations.")
    lines = equations.splitlines() if isinstance(equations, str) else equations
    found = check_solution(problem.strip() and clean_problem(problem), working, lines, answer.strip())
    return CheckedWorking(
        status=found.status, answer=found.answer, stated_answer=answer, reason=found.reason, steps=list(found.steps)
    )


def check_solution(problem: str, working: str | Sequence[str], equations: Sequence[str], stated: str) -> Check:
    """Equations decide, since they say how each number is used. The steps decide where there are none."""
    by_steps = _check_working(problem, working, stated)
    if not any(map(str.strip, equations)):
        return by_steps
    by_equations = check_answer(equations, stated, problem)
    if not stated and by_equations.status == "corrected":  # There was no answer to correct.
        reason = sentence("checked", detect_language(problem), by_equations.answer)
        by_equations = replace(by_equations, status="checked", reason=reason)
    if by_equations.computed is None and not by_equations.fault and by_steps.status == "checked":
        return replace(by_steps, equations=equations)
    steps = by_steps.steps
    if by_steps.answer != by_equations.answer:  # The mended steps must lead to the answer that is given.
        steps = [step.model_copy(update={"mended": None}) for step in steps]
    return replace(by_equations, steps=steps, equations=equations)


def _check_working(problem: str, working: str | Sequence[str], stated: str) -> Check:
    language = detect_language(problem or "".join(working)[:WORKING_CHARACTERS])
    if sum(map(len, working)) > WORKING_CHARACTERS:
        return Check("unchecked", stated, sentence("too_long", language))
    texts, marks = steps_in(working), list[Mark]()
    try:
        marks.extend(marks_in(texts, problem, deadline := Deadline()))
        results = Trail(marks, texts, problem, deadline).results
    except EquationError as error:
        return Check("unchecked", stated, sentence(error.kind, language), steps=_steps(texts, marks, []))
    stated = stated or (re.sub(r"^\(([\d/]+)\)$", r"\1", results[-1].written.text) if results else "")
    found = _verdict(stated, marks, results, problem, language)
    used = results if found.status == "corrected" else []
    return replace(found, steps=_steps(texts, marks, used))


def _steps(texts: Sequence[str], marks: Sequence[Mark], results: Sequence[Result]) -> list[Step]:
    """A step is as good as its worst calculation."""
    steps = [Step(text=text, verdict="unread") for text in texts]
    for mark in marks:  # A line such as `3 * 4`, which the next one finishes, shares that one's credit.
        if mark.verdict == "right":
            steps[mark.left.step].verdict = "right"
    for mark in sorted(marks, key=lambda mark: _GRAVEST_FIRST.index(mark.verdict))[::-1]:
        if mark.verdict != "unread" or not mark.line:  # An equation that is set up claims nothing yet.
            steps[mark.right.step].verdict, steps[mark.right.step].right_value = mark.verdict, mark.right_value
    for result in filter(lambda result: result.mended, results):
        step = steps[result.written.step]
        step.mended = "; ".join(filter(None, [step.mended, result.mended]))
    return steps


def _verdict(stated: str, marks: Sequence[Mark], results: Sequence[Result], problem: str, language: Language) -> Check:
    giving = [each for each in results if gives_answer(list(each.as_answers), stated, problem, all_of_them=False)]
    if slip := next((mark for mark in marks if mark.verdict == "wrong"), None):
        place = (slip.right.step + 1, slip.right_value)
        if right := _mended_answer(stated, giving, problem):
            reason = sentence("mended", language, *place, right, stated)
            return Check("corrected", right, reason, right, equations=_equations(results, giving[-1]))
        return Check("unchecked", stated, sentence("wrong_step", language, *place))
    proved = [value for each in results if each.is_proved for value in each.as_answers]
    if not (gives_answer(proved, stated, problem, all_of_them=False) or _shows_its_kind(stated, marks, problem)):
        return Check("unchecked", stated, sentence("none", language))
    last = next((each for each in reversed(giving) if each.is_proved), None)
    equations = _equations(results, last) if last else []
    return Check("checked", stated, sentence("checked", language, stated), stated, equations=equations)


def _mended_answer(stated: str, giving: Sequence[Result], problem: str) -> str | None:
    """Every calculation that ends in the stated answer must give one and the same other value."""
    numbers = [quantity.number for quantity in numbers_in(stated, problem)]
    values = {
        next(right for said, right in each.as_answers.items() if gives_answer([said], stated, problem))
        for each in giving
        if len(numbers) == 1
    }
    if len(values) != 1 or (value := values.pop()) is None or not giving[0].is_changed:
        return None
    right = rewritten(stated, numbers, [value])
    return right if right != stated and may_be_replaced(stated, right, problem) else None


def _shows_its_kind(stated: str, marks: Sequence[Mark], problem: str) -> bool:
    """Whether a right step ends in the answer's inequality, or in its quotient and remainder."""
    first, *others = read_answer(stated, problem)
    for mark in (each for each in marks if each.verdict == "right" and not others):
        match first.readings[-1]:
            case Range(region) if mark.line and mark.line.region and mark.line.region.equals(region):
                return True
            case Remainder(quotient, rest) if mark.right.text == f"({quotient}+{rest}/{mark.chain.divisor})":
                return True
    return False


def _equations(results: Sequence[Result], last: Result) -> list[str]:
    """The calculations up to the one that gives the answer."""
    count = results.index(last) + 1
    names = [*(f"step_{number}" for number in range(1, count)), "answer"]
    return [
        line for name, each in zip(names, results, strict=False) for line in (*each.given, f"{name} = {each.equation}")
    ]
