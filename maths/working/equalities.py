"""Judges a claim that two numbers are equal, allowing for the ways in which people write a true one."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Literal

from kemrp.maths.arithmetic import close, round_to, satisfies
from kemrp.maths.expression import (
    Expression,
    Operation,
    Quantity,
    as_quantity,
    bare,
    is_arithmetic,
    is_operation,
    nodes_in,
    numbers_in,
    operators_in,
    replaced,
    rewritten,
    units_of,
)
from kemrp.maths.reading.ambiguities import OTHER_MEANINGS, pi_as, values_of
from kemrp.maths.reading.chains import Side
from kemrp.maths.reading.question import Question
from kemrp.maths.units import DAY, Unit, are_unlike, rates

Finding = Literal["right", "wrong", "loose", "doubtful"]
"""`loose`: the sign may mean `gives about`, `converts to` or `stands for`. `doubtful`: false, unless it was misread."""
_HUNDRED = Fraction(100)
_MOST_NUMBERS = 8


def judge(left: Side, sign: str, right: Side, question: Question, scales: frozenset[Fraction] = frozenset()) -> Finding:
    """Both sides have a value. `scales` are those of words such as `thousand` nearby."""
    assert left.value is not None and right.value is not None
    if sign not in ("=", "≈"):
        return "right" if satisfies(left.value, sign, right.value) else "loose"
    has_units = any(number.units for side in (left, right) for number in numbers_in(side.expression))
    if has_units and _has_unlike_units(left, right):
        return _judge_measures(left, sign, right, question)
    if not (left.is_calculation or right.is_calculation):
        return "right" if sign == "≈" and is_written_as(left.value, right, sign) else "loose"
    if left.value == right.value or carries_on(left, right):
        return "right"
    if any(_gives(one, other, sign, question) for one, other in ((left, right), (right, left))):
        return "right"
    if _is_loose(left, sign, right, question, scales):
        return "loose"
    is_sure = left.sure and right.sure and sign == "=" and len(values_of(left.expression, OTHER_MEANINGS)) == 1
    return "wrong" if is_sure and _is_ratio(left) == _is_ratio(right) else "doubtful"


def _gives(calculation: Side, result: Side, sign: str, question: Question) -> bool:
    values = values_of(calculation.expression)
    values += values_of(calculation.expression, (pi_as(question.pi),)) if question.pi else []
    values += [value * percent_scale(calculation, result) for value in values[:1]]
    if result.quantity and operators_in(calculation.expression) <= {"+", "-"}:  # `100 - 46 = 54 percent`
        values += [
            value * result.quantity.scale for value in values[:1] if result.quantity.form == "percent" and value > 1
        ]
    # `0.5 * 0.5 = 0.3` is more likely a slip than a rounding to one digit.
    number = result.quantity
    is_too_rough = sign == "=" and number and number.precision and abs(number.value) < 10 * number.precision
    return any(
        close(value, result.value or Fraction(0)) if is_too_rough else is_written_as(value, result, sign)
        for value in values
    )


def percent_scale(calculation: Side, result: Side) -> Fraction:
    """1/100 for `15 / 60 * 100 = 25%`, and 100 for `15 / 60 * 100% = 25`."""
    hundreds = [each for each in numbers_in(calculation.expression) if each.unscaled == 100]
    is_percent = bool(result.quantity and result.quantity.form == "percent")
    if (
        not hundreds
        or (hundreds[-1].form == "percent") == is_percent
        or "*" not in operators_in(calculation.expression)
    ):
        return Fraction(1)
    value, written = abs(calculation.value or Fraction(0)), abs(result.value or Fraction(0))
    scale = 1 / _HUNDRED if is_percent else _HUNDRED
    return scale if value and Fraction(1, 10) < written / (value * scale) < 10 else Fraction(1)


def is_written_as(value: Fraction, side: Side, sign: str = "=") -> bool:
    """Whether the side is the value, or a decimal that it rounds to."""
    if side.value is not None and close(value, side.value):
        return True
    number = side.quantity
    if not (number and number.precision and (number.precision < number.scale or sign == "≈")):
        return False
    is_float = len(number.text) > 14 and abs(value - number.value) * 10**12 < abs(value)
    return is_float or round_to(value, number.precision) == number.value


def carries_on(left: Side, right: Side) -> bool:
    """In `3 + 4 = 7 * 2`, the writer goes on from the result."""
    if left.value is None or not left.is_calculation or not (first := first_operand(right.expression)):
        return False
    return is_written_as(left.value, replace(right, expression=first))


def first_operand(node: Expression) -> Expression | None:
    """The number that a calculation begins with."""
    while is_arithmetic(node):
        if as_quantity(node := node.operands[0]):
            return node
    return None


def adds_unlike_units(node: Expression) -> bool:
    sums = (each for each in nodes_in([node]) if isinstance(each, Operation) and each.operator in ("+", "-"))
    return any(are_unlike(*map(units_of, each.operands)) or _is_a_time(each) for each in sums)


def _is_a_time(node: Expression) -> bool:
    return any(number.form == "clock" for number in numbers_in(node))


def _has_unlike_units(left: Side, right: Side) -> bool:
    """Whether their numbers cannot be compared without their units."""
    if adds_unlike_units(left.expression) or adds_unlike_units(right.expression) or _is_a_time(right.expression):
        return True
    is_one_measure = left.quantity or operators_in(left.expression) <= {"+", "-", "()"}
    return bool(is_one_measure) and are_unlike(units_of(left.expression), units_of(right.expression))


def _judge_measures(left: Side, sign: str, right: Side, question: Question) -> Finding:
    """A change of unit is proved right, and never called wrong: 分 and `ton` have several sizes."""
    if _holds_when_measured(left.expression, sign, right, question):
        return "right"
    return "doubtful" if left.is_calculation and left.value == right.value else "loose"


def _holds_when_measured(calculation: Expression, sign: str, result: Side, question: Question) -> bool:
    numbers = [*numbers_in(calculation), *numbers_in(result.expression)]
    kinds = [unit.kind for number in numbers for unit in number.units]

    def unit_of(number: Quantity) -> Unit:
        return max(number.units, key=lambda unit: kinds.count(unit.kind))

    def in_base_units(node: Expression) -> Expression | None:
        return Quantity(node.value * unit_of(node).size) if isinstance(node, Quantity) and node.units else None

    value, written = rewritten(calculation, in_base_units).value, rewritten(result.expression, in_base_units).value
    if value is None or written is None or not any(number.units for number in numbers_in(calculation)):
        return False
    if _is_a_time(calculation) or _is_a_time(result.expression):
        return (value - written) % (DAY * 30) == 0  # Half a day, in seconds.
    if not (number := result.quantity):
        return close(value, written)
    sizes = (
        {unit_of(number).size}
        if number.units
        else {unit.size for unit in question.units if unit.kind in kinds}
        | {unit_of(each).size for each in numbers if each.units}
    )
    return any(is_written_as(value / size, result, sign) for size in sizes)


def _is_ratio(side: Side) -> bool:
    return is_operation(bare(side.expression), ":")


def _is_loose(left: Side, sign: str, right: Side, question: Question, scales: frozenset[Fraction]) -> bool:
    value, written = left.value or Fraction(0), right.value or Fraction(0)
    if not left.is_calculation:  # A label, or a condition on what follows.
        return True
    if left.quantity and left.quantity.form == "percent" and not right.quantity:
        return True  # `1% = 48 / 96` gives the amount that 1% stands for.
    if left.quantity and (value < 1 or left.quantity.form == "percent") and written > 1:  # `1/4 = 20 pupils`
        return True
    if abs(value - written) <= _slack(left) + _slack(right) or _is_rounded_as_asked(value, right, sign, question):
        return True
    if _has_a_letter(left) or _scales_a_fraction(left, right) or _is_a_clock_sum(left, right, question):
        return True
    units = {
        *question.units,
        *(unit for side in (left, right) for number in numbers_in(side.expression) for unit in number.units),
    }
    factors = {Fraction(1), *rates(units, units), *scales, *(1 / scale for scale in scales)}
    if any(number.form == "percent" for side in (left, right) for number in numbers_in(side.expression)):
        factors |= {_HUNDRED, 1 / _HUNDRED}
    if right.quantity and value == right.quantity.unscaled:  # `9 - 5 = 4 ninths` counts in ninths throughout.
        return True
    if any(_is_near(value * factor, right) for factor in factors):
        return True
    return any(
        _holds_when_measured(each, sign, right, question)
        for each in (left.expression, _with_given_units(left.expression, question))
    )


def _has_a_letter(side: Side) -> bool:
    """In `30h + 45`, the h was read as a unit, but the 45 has none, so it may be a variable."""
    numbers = numbers_in(side.expression)
    has_a_letter = any(each.has_a_letter for each in numbers)
    is_a_sum = not operators_in(side.expression).isdisjoint("+-")
    return has_a_letter and is_a_sum and not all(each.units for each in numbers)


def _is_near(value: Fraction, side: Side) -> bool:
    """Whether the side is the value, rounded up or down in its last place."""
    number = side.quantity
    is_near = number and number.precision and abs(value - number.value) < number.precision
    return bool(is_near) or is_written_as(value, side)


def _is_rounded_as_asked(value: Fraction, result: Side, sign: str, question: Question) -> bool:
    wants, written = question.demand.wants, result.value or Fraction(0)
    if "estimated" in wants or sign == "≈":
        return abs(value - written) <= abs(value) / 2
    return "rounded" in wants and any(round_to(value, Fraction(10) ** power) == written for power in range(10))


def _scales_a_fraction(left: Side, right: Side) -> bool:
    """`3/4 × 3 = 9/12` multiplies the top and the bottom."""
    match bare(left.expression):
        case Operation("*" | "/", (first, Quantity())):
            return first.value == right.value and bool(right.quantity and right.quantity.form == "fraction")
    return False


def _is_a_clock_sum(left: Side, right: Side, question: Question) -> bool:
    """`945 + 30 = 1015` and `2.45 + 1.50 = 4.35`, in a question about time."""
    is_about_time = question.asks == "time" or any(unit.kind == "time" for unit in question.units)
    if not (is_about_time and operators_in(left.expression) <= {"+", "-", "()"}):
        return False
    scale = 100 if any(number.form == "decimal" for number in numbers_in(left.expression)) else 1

    def in_minutes(node: Expression) -> Expression | None:
        if not isinstance(node, Quantity):
            return None
        hours, minutes = divmod(node.value * scale, 100)
        return Quantity(hours * 60 + minutes)

    value, written = (rewritten(side.expression, in_minutes).value or Fraction(0) for side in (left, right))
    is_past_twelve = question.asks == "time" and ((left.value or 0) - (right.value or 0)) % 12 == 0
    return (value - written) % (DAY // 2) == 0 or is_past_twelve


def _with_given_units(node: Expression, question: Question) -> Expression:
    """`3 - 40` as 3 m - 40 cm, where the question has those."""
    given = {number.value: number for number in question.quantities if number.units}
    return rewritten(
        node, lambda each: given.get(each.value) if isinstance(each, Quantity) and not each.units else None
    )


def _slack(side: Side) -> Fraction:
    """How far the value moves if decimals such as 0.33 were rounded, or π was cut short."""
    value = side.value or Fraction(0)
    is_irrational = not operators_in(side.expression).isdisjoint(("pi", "sqrt", "sin", "cos", "tan"))
    moved = (each.value for each in _with_a_decimal_moved(side.expression)) if not side.quantity else ()
    return sum(
        (abs(each - value) for each in moved if each is not None), abs(value) / 1000 if is_irrational else Fraction(0)
    )


def _with_a_decimal_moved(node: Expression) -> Iterator[Expression]:
    """A decimal with two places may be rounded, unless it ends in 0 or 5."""
    for number in numbers_in(node)[:_MOST_NUMBERS]:
        precision = number.precision if number.has_places else None
        if precision and precision <= Fraction(1, 100) and number.value / precision % 5:
            yield replaced(node, {number: Quantity(number.value + precision * Fraction(9, 10))})
