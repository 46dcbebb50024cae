"""Whether two expressions or equations say the same, from their exact values at fixed points.

One point at which they differ proves them different. Two different formulas of school size agree at all of these
points only if they were built for it. Each function gives None where it cannot tell.
"""

import random
from collections.abc import Iterator
from fractions import Fraction

from kemrp.maths.arithmetic import close
from kemrp.maths.expression import Expression, Quantity, Relation, value_of
from kemrp.maths.solver.regions import solution_set

_POINTS, _FEWEST_POINTS = 8, 4


def same_expression(first: Expression, second: Expression) -> bool | None:
    """They may agree for positive numbers alone, as `sqrt(x^2)` and `x` do. That is left undecided."""
    names = first.names | second.names
    agree = [
        (close(one, other), all(value > 0 for value in point.values()))
        for point in _points(names)
        if (one := value_of(first, point)) is not None and (other := value_of(second, point)) is not None
    ]
    if any(positive and not same for same, positive in agree):
        return None if "i" in names and not (_is_linear(first, "i") and _is_linear(second, "i")) else False
    return True if len(agree) >= _FEWEST_POINTS and all(same for same, _ in agree) else None


def same_equation(first: Relation, second: Relation) -> bool | None:
    """`y = 2x + 3` and `4x - 2y + 6 = 0` are the same, and so are `a < b`, `b > a`."""
    if first.names != second.names:
        return False
    if (one := solution_set(first)) and (other := solution_set(second)):
        return one.equals(other)
    ratios = [
        top / bottom
        for point in _points(first.names)
        if (top := value_of(first.difference, point)) is not None and (bottom := value_of(second.difference, point))
    ]
    if len(ratios) >= _FEWEST_POINTS and ratios[0] and all(close(ratio, ratios[0]) for ratio in ratios):
        turned = second.sign.translate(str.maketrans("<>", "><"))
        return first.sign == (second.sign if ratios[0] > 0 else turned)
    return None if first.sign != "=" else _share_solutions(first, second)


def _share_solutions(first: Relation, second: Relation) -> bool | None:
    """With all variables but one fixed, do they have the same solutions in that one?"""
    for name in sorted(first.names):
        verdicts = []
        for point in _points(first.names - {name}):
            fixed = {each: Quantity(value) for each, value in point.items()}
            one, other = solution_set(first.substituted(fixed)), solution_set(second.substituted(fixed))
            if one and other and (one.roots or other.roots):
                verdicts.append(one.equals(other))
        if verdicts:
            return all(verdicts)
    return None


def _is_linear(node: Expression, name: str) -> bool:
    """As a variable, the imaginary unit does not square to -1, so only what is linear in it can be told apart."""
    point = next(_points(node.names))
    low, middle, high = (value_of(node, point | {name: Fraction(value)}) for value in (1, 2, 3))
    return low is not None and middle is not None and high is not None and close(low + high, 2 * middle)


def _points(names: frozenset[str]) -> Iterator[dict[str, Fraction]]:
    """Most are positive, so that roots and logarithms have a value."""
    chance = random.Random(0)
    for number in range(_POINTS):
        sign = -1 if number < 2 else 1
        yield {name: sign * Fraction(chance.randint(101, 1999), 97) for name in sorted(names)}
