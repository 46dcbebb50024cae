"""Gives every calculation of some working its verdict."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from kemrp.core.verdicts import StepVerdict
from kemrp.maths.answers.rewriting import in_form_of
from kemrp.maths.limits import Deadline
from kemrp.maths.tree import Number
from kemrp.maths.values import show
from kemrp.maths.working.algebra import Line, Premises
from kemrp.maths.working.chains import Chain, Side, chains_in
from kemrp.maths.working.equalities import is_calculation, judge, percent_scale


@dataclass(frozen=True)
class Mark:
    """The verdict on two neighbouring sides of a chain."""

    chain: Chain
    left: Side
    right: Side
    verdict: StepVerdict
    right_value: str | None = None
    line: Line | None = None
    """Set if it has a variable."""


def marks_in(steps: Sequence[str], problem: str, deadline: Deadline) -> Iterator[Mark]:
    """In the order of the working. Raises an EquationError when the time is up."""
    chains = chains_in(steps, problem)
    lines = [_lines(chain) for chain in chains]
    premises = Premises(lines_of(problem), [line for each in lines for line in each.values()], problem, deadline)
    for chain, algebra in zip(chains, lines, strict=True):
        for place, (left, sign, right) in enumerate(zip(chain.sides, chain.signs, chain.sides[1:], strict=False)):
            deadline.left()
            if line := algebra.get(place):
                yield Mark(chain, left, right, *premises.add(line), line)
            elif left.value is None or right.value is None or "±" in left.text + right.text:
                continue
            elif is_calculation(left) or is_calculation(right) or (left.units and right.units):
                yield _numbers_mark(chain, left, sign, right, f"{problem} {steps[right.step]}")
                if algebra and left.value != right.value and min(algebra) < place:
                    premises.assume(replace(algebra[min(algebra)], right=right))  # Later lines go on from the result.


def lines_of(problem: str) -> list[Line]:
    """The equations that a problem itself states."""
    return [line for chain in chains_in([problem], problem) for line in _lines(chain).values()]


def _lines(chain: Chain) -> dict[int, Line]:
    """The chain's equations and inequalities, by the place of their sign."""
    links = enumerate(zip(chain.sides, chain.signs, chain.sides[1:], strict=False))
    return {
        place: Line(left, sign, right, chain.supposed)
        for place, (left, sign, right) in links
        if left.value is None or right.value is None
    }


def _numbers_mark(chain: Chain, left: Side, sign: str, right: Side, context: str) -> Mark:
    assert left.value is not None
    verdict = judge(left, sign, right, context)
    if chain.divisor and right is chain.sides[-1]:
        quotient, remainder = divmod(left.value * chain.divisor, chain.divisor)
        if right.text == f"({quotient}+{remainder}/{chain.divisor})":
            return Mark(chain, left, right, "right")
        is_sure = left.sure and remainder.denominator == 1
        return Mark(chain, left, right, *(("wrong", f"{quotient} R {remainder}") if is_sure else ("unread", None)))
    return Mark(
        chain,
        left,
        right,
        verdict,
        written_like(right, left.value * percent_scale(left, right)) if verdict == "wrong" else None,
    )


def written_like(result: Side, value: Fraction) -> str:
    """The right value, in the form of the result that was written."""
    if re.fullmatch(r"\(?\d+ ?[/:] ?\d+\)?", result.text) and value.denominator < 10**6:
        return f"{value.numerator}:{value.denominator}" if ":" in result.text else str(value)
    if not isinstance(result.tree, Number):
        return show(value)
    if result.text.endswith("%"):
        return in_form_of(result.text.rstrip("% "), value * 100) + "%"
    return in_form_of(result.text, value)
