"""The exact check. It proves a solution's arithmetic, not that its equations fit the story."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from kemrp.maths.answers.stated_values import Reading, pair_off, read_values, same_answer
from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.solver.solve import Answers, solve_system
from kemrp.maths.solver.system import build_system
from kemrp.maths.text.notation import plain
from kemrp.maths.text.numerals import with_digits
from kemrp.maths.text.parser import Doubt, Vocabulary
from kemrp.maths.text.statements import statements_in
from kemrp.maths.values import Irrational, Value, magnitude, show

__all__ = ["Check", "EquationError", "check_answer", "same_answer", "solve_equations"]

_AMBIGUOUS: dict[Doubt | None, str] = {
    "unit": "a word after a number may be a unit or a quantity; leave out units and write * to multiply",
    "mixed": "a number before a bracketed fraction may be a mixed number or a product; write + or *",
    "percent": "a percent that is added to an amount must say what it is a percent of; write 80 * (1 + 5%)",
}
# Answers such as `2:30` or `x > 5` have digits, but must not be replaced by a bare number.
_MORE_THAN_A_VALUE = re.compile(
    r"\d ?: ?\d|[<>]|\d ?[ap]\.?m\b|\d(?:st|nd|rd|th)\b|[\d)] ?[-+*/^] ?\d*[a-gi-ln-rt-z]\b"
    r"|\b\d*[a-z] ?[-+*] ?\d|\d[xyn]\b"
    r"|\b(?:yes|no|not|true|false|option|january|february|march|april|june|july|august|september|october|november"
    r"|december)\b|^\(?[a-e] ?[).:]|[不能够否第选]|\d月\d|\d ?[点折成]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Check:
    status: Literal["checked", "corrected", "unchecked"]
    answer: str
    """The computed answer if `corrected`, and the stated one otherwise."""
    computed: str | None
    """What the equations give, if they could be solved."""
    reason: str
    """One line, for a person or for the model that is asked to repair the solution."""


def solve_equations(equations: Sequence[str]) -> list[Value]:
    """The values of `answer` (or `answer_1`, `answer_2`, ...), solution after solution if there are several.

    A value is a Fraction or an Irrational. Raises an EquationError that says why there is none.
    """
    deadline = Deadline()
    system = build_system(statements_in(equations), Vocabulary(), deadline)
    return [value for answers in solve_system(system, deadline) for value in answers]


def check_answer(equations: Sequence[str], stated: str) -> Check:
    """Solves the equations and compares the result with the stated answer. Bad equations give `unchecked`.

    >>> check_answer(["seats = 17 * 23", "answer = seats - 40"], "341").reason
    'The equations give 351, not 341.'
    """
    values = read_values(stated)
    tried: list[tuple[Doubt | None, list[Answers]]] = []
    try:
        for doubt, solutions in _readings(equations):
            if computed := _agreement(values, solutions):
                return Check("checked", stated, computed, f"The equations give {computed}.")
            tried.append((doubt, solutions))
    except EquationError as error:
        return Check("unchecked", stated, None, _sentence(str(error)))
    solutions = tried[0][1]
    for doubt, others in tried:
        if doubt in _AMBIGUOUS and others != solutions:
            return Check("unchecked", stated, None, _sentence(_AMBIGUOUS[doubt]))
    return _disagreement(stated, values, solutions)


def _readings(equations: Sequence[str]) -> Iterator[tuple[Doubt | None, list[Answers]]]:
    """The solutions under the usual reading of the notation, then under each other one. Raises if none has any."""
    deadline, statements, usual = Deadline(), statements_in(equations), Vocabulary()

    def solve(vocabulary: Vocabulary) -> list[Answers]:
        system = build_system(statements, vocabulary, deadline)
        if system.restates:
            raise EquationError("the equations only restate the answer; write the calculation that gives it")
        return solve_system(system, deadline)

    failure = None
    try:
        yield None, solve(usual)
    except EquationError as error:
        failure = error
    for doubt in usual.doubts:
        if failure is None or doubt in _AMBIGUOUS:
            with suppress(EquationError):
                yield doubt, solve(Vocabulary(other_reading=doubt))
                failure = None
    if failure:
        raise failure


def _gives(stated: Reading, value: Value) -> bool:
    return not stated.ratio and any(_shows(stated, magnitude(value) / scale) for scale in {stated.scale, Fraction(1)})


def _shows(stated: Reading, value: Fraction) -> bool:
    """Whether the number as written is the value, or the value rounded to one or more decimal places."""
    # Models copy floats such as 0.3333333333333333 from a problem, and write them themselves.
    is_float = max(value.denominator, stated.written.denominator) > 10**12
    if stated.written == value or (
        is_float and abs(stated.written - value) * 10**12 < min(abs(value), Fraction(10**9))
    ):
        return True
    return stated.step is not None and stated.step < 1 and stated.rounds(value)


def _agreement(stated: Sequence[Reading], solutions: Sequence[Answers]) -> str | None:
    """The computed values that the stated ones agree with, if any do."""
    for answers in solutions:
        if len(stated) == len(answers) and pair_off(stated, answers, _gives):
            return _listed(answers)
    roots = [answers[0] for answers in solutions if len(answers) == 1]
    if len(stated) > 1 and pair_off(stated, roots, _gives):
        return _listed([root for root in roots if any(_gives(reading, root) for reading in stated)])
    return None


def _disagreement(stated: str, values: Sequence[Reading], solutions: Sequence[Answers]) -> Check:
    computed = " or ".join(_listed(answers) for answers in solutions)
    answers = solutions[0]

    def unchecked(why: str) -> Check:
        return Check("unchecked", stated, computed, f"The equations give {computed}, but {why}.")

    if stated.strip() and (not values or _MORE_THAN_A_VALUE.search(with_digits(plain(stated)))):
        return unchecked("the stated answer is not a plain number")
    if len(solutions) > 1:
        return unchecked("the stated answer is none of these; add a condition such as x > 0 to choose one")
    if values and len(values) != len(answers):
        count = f"{len(values)} value{'s' * (len(values) > 1)}"
        return unchecked(f"the stated answer has {count}; define `answer`, or one `answer_N` for each value asked for")
    if values and all(_gives(*pair) or _missing_last_step(*pair) for pair in zip(values, answers, strict=True)):
        return unchecked(next(filter(None, map(_missing_last_step, values, answers))))
    if values:
        computed = ", ".join(_in_form_of(reading, value) for reading, value in zip(values, answers, strict=True))
    was = " ".join(stated.split())[:80].rstrip(".。") or "an empty answer"
    return Check("corrected", computed, computed, f"The equations give {computed}, not {was}.")


def _missing_last_step(stated: Reading, value: Value) -> str | None:
    """The last step that the equations may have left out. Correcting 3 buses to 2.25 would spoil a right answer."""
    exact = magnitude(value)
    if stated.written == 0 or _gives(stated, value):
        return None
    if 0 < exact < 1 and stated.value == exact * 100:
        return "the stated answer is 100 times that; if it is a percent, write the % sign"
    if exact < 0 and _gives(stated, -exact):
        return "the stated answer is positive; if the size of the difference is asked for, use abs"
    if stated.step == 1 and any(abs(stated.written - exact / scale) < 1 for scale in (stated.scale, 1)):
        return "the stated answer is a whole number; if it must be whole, use ceil, floor or round"
    return None


def _in_form_of(stated: Reading, value: Value) -> str:
    """A percent is corrected to a percent, whether the equations give 0.25 or 25."""
    if stated.scale >= 1 or isinstance(value, Irrational):
        return show(value)
    is_share = abs(value) < abs(stated.written) / 10 or (stated.written == 0 and abs(value) <= 1)
    return f"{show(value * 100 if is_share else value)}%"


def _listed(values: Sequence[Value]) -> str:
    return ", ".join(map(show, values))


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
