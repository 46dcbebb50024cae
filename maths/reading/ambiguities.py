"""The other values that an expression may have been meant to have. Each pass rewrites one kind of notation."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from kemrp.maths.expression import Expression, Operation, Quantity, is_operation, numbers_in, operation, rewritten

Pass = Callable[[Expression], Expression | None]
SCHOOL_PI = (Fraction("3.14"), Fraction(22, 7))


def mixed_as_product(node: Expression) -> Expression | None:
    """`12(3/4)` as 9."""
    if isinstance(node, Quantity) and node.form == "mixed" and "(" in node.text and "又" not in node.text:
        return operation("*", node.parts[0], operation("/", *node.parts[1:]))
    return None


def percent_of_the_first(node: Expression) -> Expression | None:
    """On a pocket calculator, `80 - 5%` takes off 5% of 80."""
    match node:
        case Operation("+" | "-", (first, Quantity(form="percent") as share)):
            if not (is_operation(first, "+", "-") or any(each.form == "percent" for each in numbers_in(first))):
                return operation(node.operator, first, operation("*", first, share))
    return None


def slash_as_bar(node: Expression) -> Expression | None:
    """`1 / 1 / 4` as 1 ÷ ¼."""
    match node:
        case Operation("/", (Operation("/", (first, Quantity(form="whole") as top)), Quantity(form="whole") as bottom)):
            return operation("/", first, operation("/", top, bottom)) if node.symbol == "/" else None
    return None


def bar_as_slash(node: Expression) -> Expression | None:
    """`24 ÷ 3/2` as 4."""
    match node:
        case Operation("/", (first, Operation("/", (top, bottom), symbol="bar"))) if (top.value or 0) > (
            bottom.value or 0
        ):
            return operation("/", operation("/", first, top), bottom)
    return None


def without_scale(node: Expression) -> Expression | None:
    """`3万 + 5万` as 8, where 万 is the unit."""
    return Quantity(node.unscaled) if isinstance(node, Quantity) and node.scale > 1 else None


def pi_as(value: Fraction) -> Pass:
    return partial(_pi_as, Quantity(value))


def _pi_as(value: Quantity, node: Expression) -> Expression | None:
    return value if is_operation(node, "pi") else None


WITH_SCHOOL_PI = tuple(map(pi_as, SCHOOL_PI))
OTHER_MEANINGS: tuple[Pass, ...] = (mixed_as_product, percent_of_the_first)
"""Either reading may be the one that was meant, so neither can correct an answer."""
OTHER_SPELLINGS: tuple[Pass, ...] = (slash_as_bar, bar_as_slash, without_scale, *WITH_SCHOOL_PI)


def values_of(node: Expression, passes: tuple[Pass, ...] = OTHER_MEANINGS + OTHER_SPELLINGS) -> list[Fraction]:
    """Its value, and then those of its other readings."""
    values = (each.value for each in (node, *(rewritten(node, rule) for rule in passes)))
    return list(dict.fromkeys(value for value in values if value is not None))
