"""Whether two values are the same, whatever their kind. A policy says when two numbers are.

In this folder a verdict is True for the same, False for different, and None for undecided.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction

from kemrp.maths.arithmetic import close
from kemrp.maths.expression import Expression, Name, Quantity, Relation, bare, substituted
from kemrp.maths.reading.parts import Part, region_of
from kemrp.maths.solver.equivalence import same_equation, same_expression
from kemrp.maths.units import DAY, HOUR, rates

Policy = Callable[[Quantity, Quantity], bool | None]


def is_exactly(one: Quantity, other: Quantity) -> bool:
    """The strictest policy: equal, once converted if both have a unit."""
    factors = rates(one.units, other.units) if one.units and other.units else {Fraction(1)}
    return any(close(one.value * factor, other.value) for factor in factors)


def all_of(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    return False if False in found else None if None in found else True


def agreed(verdicts: Iterable[bool | None]) -> bool | None:
    """The verdict of several readings: definite only if they all give it."""
    found = set(verdicts)
    return found.pop() if len(found) == 1 else None


def same_part(one: Part, other: Part, same_number: Policy) -> bool | None:
    kinds, values = {one.kind, other.kind}, (one.expression.value, other.expression.value)
    if "range" in kinds:
        return _same_range(one, other)
    if "clock" in kinds:
        return _same_time(one, other)
    if "equation" in kinds:
        return _same_equation(one, other)
    if "expression" in kinds:
        is_comparable = kinds <= {"expression", "quantity"}
        return same_expression(_in_case_of(one.expression, other), other.expression) if is_comparable else False
    if kinds == {"ratio"}:
        return _same_ratio(one, other)
    if values[0] is not None and values[1] is not None:  # A ratio may stand for its value.
        return same_number(one.quantity or Quantity(values[0]), other.quantity or Quantity(values[1]))
    return len(kinds) == 1 and _same_items(one, other, same_number)


def _same_items(one: Part, other: Part, same_number: Policy) -> bool | None:
    """For tuples, intervals and remainders."""
    if one.kind == "tuple" and _brackets(one) != _brackets(other):
        return None if {_brackets(one), _brackets(other)} == {"()", "[]"} else False
    pairs = zip(one.items, other.items, strict=False)
    return len(one.items) == len(other.items) and all_of(same_part(*pair, same_number) for pair in pairs)


def _brackets(part: Part) -> str:
    return getattr(bare(part.expression), "symbol", "")


def _same_range(one: Part, other: Part) -> bool | None:
    first, second = region_of(one), region_of(other)
    if not (first and second):
        return None if one.relations and other.relations else False
    names = [{name.lower() for each in part.relations for name in each.names} - {""} for part in (one, other)]
    return first.equals(second) and (names[0] == names[1] or not all(names) or None)


def as_time(part: Part) -> Quantity | None:
    """A time of day, or what may stand for one: `4时35分`, or the 7 of `at 7`."""
    if not (number := part.quantity) or number.form == "clock":
        return number
    is_hour = number.value.denominator == 1 and not number.units
    if (HOUR in number.units or is_hour) and 0 <= number.value <= 24 and all(each.value < 60 for each in number.parts):
        return Quantity(number.value * 60, half_of_day="24-hour" if number.value >= 13 else "")
    return None


def _same_time(one: Part, other: Part) -> bool | None:
    first, second = as_time(one), as_time(other)
    if first and second:
        return (first.value - second.value) % (DAY if first.half_of_day and second.half_of_day else DAY // 2) == 0
    time, number = (first, other.quantity) if first else (second, one.quantity)
    if not (time and number):
        return False
    # `4.35` and `1635` may be times, and `1:35` may be 95 minutes.
    hours, minutes = divmod(time.value, 60)
    digits = (hours % 12, hours % 12 + 12)
    may_be_it = number.value == time.value or any(
        number.value in (hour + minutes / 100, hour * 100 + minutes) for hour in digits
    )
    return None if may_be_it else False


def _same_ratio(one: Part, other: Part) -> bool | None:
    first, second = ([term.expression.value or Fraction(0) for term in part.items] for part in (one, other))
    if not all([*first, *second]) or any(term.quantity and term.quantity.units for term in (*one.items, *other.items)):
        return first == second or None
    return len(first) == len(second) and all(
        close(a * second[0], b * first[0]) for a, b in zip(first, second, strict=True)
    )


def _same_equation(one: Part, other: Part) -> bool | None:
    """`y = 2x` is an equation, and also the expression `2x` with a label."""
    if one.relations and other.relations:
        if len(one.relations) > 1 or len(other.relations) > 1:
            return None
        first, second = one.relations[0], other.relations[0]
        left, right = (_in_case_of(side, other) for side in (first.left, first.right))
        return same_equation(Relation(left, first.sign, right), second)
    equation, value = (one, other) if one.relations else (other, one)
    is_labelled = isinstance(equation.relations[0].left, Name) and equation.relations[0].sign == "="
    return (
        same_expression(equation.expression, value.expression) if is_labelled and value.kind == "expression" else None
    )


def _in_case_of(node: Expression, other: Part) -> Expression:
    """`7X` as `7x`, where the other part has no X."""
    names = other.expression.names.union(*(each.names for each in other.relations))
    return substituted(node, {name.swapcase(): Name(name) for name in names if name.swapcase() not in names})
