"""Gives each claim of some working its finding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from kemrp.core.verdicts import StepVerdict
from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Operation, bare, is_operation, numbers_in
from kemrp.maths.limits import Deadline
from kemrp.maths.reading.chains import Chain, Passage, Side
from kemrp.maths.reading.question import Question
from kemrp.maths.working.algebra import Line, Outcome, Premises, lines_in
from kemrp.maths.working.equalities import Finding, judge, percent_scale
from kemrp.maths.writing import in_form_of


@dataclass(frozen=True, eq=False)
class Claim:
    """Two neighbouring sides of a chain."""

    chain: Chain
    left: Side
    right: Side
    finding: Finding
    right_value: str | None = None
    line: Line | None = None
    """Set if it has a variable."""

    @property
    def verdict(self) -> StepVerdict:
        return self.finding if self.finding == "right" or self.finding == "wrong" else "unread"


def claims_in(passage: Passage, question: Question, deadline: Deadline) -> Iterator[Claim]:
    """In the order of the working. Raises an EquationError when the time is up."""
    lines = [lines_in(chain) for chain in passage.chains]
    stated = {chain.sides[0].value for chain in passage.chains if not chain.signs}
    premises = Premises([line for each in lines for line in each.values()], stated, question, deadline)
    scales = _scales_in(passage) | _scales_in(question.passage)
    for chain, algebra in zip(passage.chains, lines, strict=True):
        for place, (left, sign, right) in enumerate(chain.links()):
            deadline.left()
            if line := algebra.get(place):
                yield Claim(chain, left, right, *premises.add(line), line)
            elif is_operation(right.expression, "R"):
                yield Claim(chain, left, right, *_division(left, right))
            elif left.value is not None and right.value is not None and _claims_something(left, sign, right):
                finding = judge(left, sign, right, question, scales)
                if finding == "wrong" and _has_unequal_numbers(chain):  # Its sign means something else.
                    finding = "doubtful"
                value = in_form_of(right.expression, left.value * percent_scale(left, right))
                yield Claim(chain, left, right, finding, value if finding == "wrong" else None)
                if algebra and left.value != right.value and min(algebra) < place:
                    premises.assume(replace(algebra[min(algebra)], right=right))  # Later lines go on from the result.


def _claims_something(left: Side, sign: str, right: Side) -> bool:
    has_units = all(side.quantity and side.quantity.units for side in (left, right))
    return left.is_calculation or right.is_calculation or has_units or sign == "≈"


def _has_unequal_numbers(chain: Chain) -> bool:
    """Whether it starts with a number that the next side does not equal, or sets two unequal numbers side by side."""
    unequal = [
        (one, other)
        for one, _, other in chain.links()
        if None not in (one.value, other.value) and one.value != other.value
    ]
    return any(not one.is_calculation and (one is chain.sides[0] or not other.is_calculation) for one, other in unequal)


def _scales_in(passage: Passage) -> frozenset[Fraction]:
    numbers = (number for side in passage.sides for number in numbers_in(side.expression))
    named = (Fraction(words.MULTIPLIERS[token.text]) for token in passage.tokens if token.text in words.MULTIPLIERS)
    return frozenset({*named, *(number.scale for number in numbers if number.scale > 1)})


def _division(left: Side, right: Side) -> Outcome:
    """`47 ÷ 5 = 9 R 2`."""
    division, result = bare(left.expression), right.expression
    assert isinstance(result, Operation)
    if not (isinstance(division, Operation) and division.operator == "/" and division.value is not None):
        return "loose", None
    dividend, divisor = (operand.value or Fraction(0) for operand in division.operands)
    quotient, remainder = divmod(dividend, divisor)
    if [operand.value for operand in result.operands] == [quotient, remainder]:
        return "right", None
    is_sure = left.sure and right.sure and remainder.denominator == 1
    return ("wrong", f"{quotient} R {remainder}") if is_sure else ("doubtful", None)
