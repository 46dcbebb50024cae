"""What some working gives once its false calculations are mended, where that can be proved."""

from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from kemrp.maths.expression import (
    ARITHMETIC,
    Expression,
    Operation,
    Quantity,
    as_quantity,
    bare,
    is_arithmetic,
    operation,
    replaced,
)
from kemrp.maths.reading.ambiguities import OTHER_SPELLINGS, values_of
from kemrp.maths.solver.linear import Root
from kemrp.maths.working.equalities import is_written_as, percent_scale
from kemrp.maths.working.results import Result
from kemrp.maths.working.solution import WorkedSolution
from kemrp.maths.writing import in_form_of, written

_MOST_REGROUPED, _MOST_RESIGNED, _MOST_NUMBERS = 6, 3, 8
"""In a longer calculation, some other brackets or signs would give the result by chance."""
_MOVED_POINTS = {Fraction(10) ** places for places in range(-3, 4)}


class Mend(NamedTuple):
    value: Fraction | None
    """None if it cannot be proved."""
    text: str | None = None
    """The calculation with its right numbers."""


def mends_of(solution: WorkedSolution) -> dict[Result, Mend]:
    """For each result that is false, or that goes on from a false one."""
    mends: dict[Result, Mend] = {}
    for result in solution.results:
        has_a_stranger = any(_may_come_from_a_slip(node, result, solution, mends) for node in result.sources)
        if result.is_false or has_a_stranger or any(each in mends for each in result.uses):
            mend = Mend(None) if has_a_stranger else _mended(result, solution, mends)
            if mend.value != result.value:
                mends[result] = mend
    return mends


def _may_come_from_a_slip(
    node: Expression, result: Result, solution: WorkedSolution, mends: dict[Result, Mend]
) -> bool:
    """A number from nowhere may have been worked out from a false result, in a step that was not read."""
    if not mends or result.sources[node].origin != "unexplained" or not solution.question.numbers:
        return False
    first_slip = next(iter(mends)).step
    return not any(node.value in numbers for numbers in solution.numbers_by_step[: first_slip + 1])


def _mended(result: Result, solution: WorkedSolution, mends: dict[Result, Mend]) -> Mend:
    right_numbers: dict[Expression, Expression] = {}
    for node, source in result.sources.items():
        if source.result and (mend := mends.get(source.result)):
            if mend.value is None or not source.is_certain:
                return Mend(None)
            right_numbers[node] = Quantity(mend.value)
    first = result.claims[0].left
    is_sound = all(claim.finding in ("right", "wrong") and claim.left.sure for claim in result.claims)
    if not is_sound or (result.is_false and _may_be_right(result, solution)):
        return Mend(None)
    calculation = replaced(result.calculation, right_numbers)
    if calculation.value is None:
        return Mend(None)
    value = calculation.value * percent_scale(first, result.written)
    if result.is_false and not _is_like_a_slip(result):
        return Mend(None)
    if is_written_as(value, result.written):
        return Mend(result.value)
    left = calculation.symbol if isinstance(calculation, Root) else written(calculation).replace("*", "×")
    return Mend(value, f"{left} = {in_form_of(result.written.expression, value)}")


def _is_like_a_slip(result: Result) -> bool:
    """A slip stays within a factor of two, or moves the point. Anything else was more likely written down wrongly."""
    value = (result.calculation.value or 0) * percent_scale(result.claims[0].left, result.written)
    if result.written.quantity and result.written.quantity.form == "fraction":
        return True  # Wrong rules for fractions give any size.
    ratio = result.value / value if value else Fraction(0)
    return Fraction(1, 2) <= ratio <= 2 or ratio in _MOVED_POINTS


def _may_be_right(result: Result, solution: WorkedSolution) -> bool:
    """Whether the result of a false calculation may be right, and the calculation only written or copied wrongly."""
    question, earlier = solution.question, solution.results[: solution.results.index(result)]
    if question.numbers and any(source.origin == "unexplained" for source in result.sources.values()):
        return True
    if len(values_of(result.calculation, OTHER_SPELLINGS[:3])) > 1:
        return True
    known = {number.value for number in question.quantities} | {each.value for each in earlier}
    used = {node.value for each in solution.results for node in each.sources}
    unused = sorted(each for each in known - used if each is not None)[:_MOST_NUMBERS]
    if isinstance(result.calculation, Root):
        if set(result.calculation.operands) <= {side.expression for side in question.passage.sides}:
            return False  # The equations are the question's own.
        return bool(unused) or any(
            is_written_as(each.value, result.written)
            for each in _with_another_sign(result.calculation, result.calculation)
            if each.value is not None
        )
    restated = (claim.left for claim in result.claims[1:] if claim.left.is_calculation and not claim.left.quantity)
    if any(
        is_written_as(side.value or Fraction(0), result.written) and _is_from(side.expression, known)
        for side in restated
    ):
        return True  # It was put in another way, from the problem's own numbers.
    return any(is_written_as(value, result.written) for value in _variants(result, unused) if value is not None)


def _is_from(node: Expression, known: Set[Fraction]) -> bool:
    return (
        node.value in known if not isinstance(node, Operation) else all(_is_from(each, known) for each in node.operands)
    )


def _variants(result: Result, unused: Sequence[Fraction]) -> Iterator[Fraction | None]:
    """The values with other brackets, another sign, a power that lost its height, or a number that goes unused."""
    node = result.calculation
    value = node.value or Fraction(0)
    yield from (-value, 1 / value if value else None)
    operands, signs = _flattened(node)
    if len(operands) <= _MOST_REGROUPED:
        yield from _regrouped([each.value for each in operands], signs)
    if len(result.sources) <= _MOST_RESIGNED:
        yield from (each.value for each in _with_another_sign(node, node))
    for number in map(Quantity, unused):
        yield from (operation(sign, node, number).value for sign in ARITHMETIC)
        yield from (replaced(node, {each: number}).value for each in list(result.sources)[:_MOST_NUMBERS])
    for each in list(result.sources)[:_MOST_NUMBERS]:
        yield replaced(node, {each: operation("*", each, each)}).value


def _with_another_sign(whole: Expression, node: Expression) -> Iterator[Expression]:
    if isinstance(node, Operation):
        if node.operator in ARITHMETIC:
            yield from (
                replaced(whole, {node: operation(sign, *node.operands)}) for sign in ARITHMETIC if sign != node.operator
            )
        for operand in node.operands:
            yield from _with_another_sign(whole, operand)


def _flattened(node: Expression) -> tuple[list[Expression], list[str]]:
    """Its operands and the signs between them, as they would be written with no brackets."""
    node = bare(node)
    if not is_arithmetic(node) or (node.symbol == "bar" and as_quantity(node) and (node.value or 0) < 1):
        return [node], []
    (first, before), (second, after) = map(_flattened, node.operands)
    return first + second, [*before, node.operator, *after]


def _regrouped(values: Sequence[Fraction | None], signs: Sequence[str]) -> set[Fraction | None]:
    found: set[Fraction | None] = set() if signs else {values[0]}
    for place, sign in enumerate(signs):
        halves = _regrouped(values[: place + 1], signs[:place]), _regrouped(values[place + 1 :], signs[place + 1 :])
        found |= {
            operation(sign, Quantity(a), Quantity(b)).value
            for a, b in product(*halves)
            if a is not None and b is not None
        }
    return found
