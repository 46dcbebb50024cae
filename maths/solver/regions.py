"""The real solutions of an equation or inequality in one variable, up to the second degree, with no SymPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise, zip_longest

from kemrp.maths.limits import EquationError
from kemrp.maths.solver.arithmetic import bounded, close, estimate, satisfies
from kemrp.maths.tree import Call, Name, Node, Number, names_in

Polynomial = list[Fraction]
"""Its coefficients, the constant first."""
_HIGHEST_DEGREE = 8


@dataclass(frozen=True)
class Region:
    """A set of real numbers. Whether a number is in it changes only at its `ends`."""

    ends: tuple[Fraction, ...]
    contains: Callable[[Fraction], bool]

    def __or__(self, other: "Region") -> "Region":
        return Region(self.ends + other.ends, lambda x: self.contains(x) or other.contains(x))

    def __and__(self, other: "Region") -> "Region":
        return Region(self.ends + other.ends, lambda x: self.contains(x) and other.contains(x))

    def without(self, other: "Region") -> list[Fraction]:
        """Some numbers that only this set has: at least one from each stretch of them."""
        ends = sorted({*self.ends, *other.ends}) or [Fraction(0)]
        between = ((low + high) / 2 for low, high in pairwise(ends) if not close(low, high))
        return [x for x in (*ends, *between, ends[0] - 1, ends[-1] + 1) if self.contains(x) and not other.contains(x)]

    def equals(self, other: "Region") -> bool:
        return not (self.without(other) or other.without(self))

    @property
    def roots(self) -> list[Fraction]:
        """The members, for the solutions of an equation."""
        return sorted(set(filter(self.contains, self.ends)))


def solution_set(sides: Sequence[Node], signs: Sequence[str]) -> Region | None:
    """Of a chain such as `1 < 2x <= 6`. None if it has several variables, or is of a kind that is not solved here."""
    if len({name for side in sides for name in names_in(side)}) != 1 or not signs:
        return None
    try:
        return reduce(Region.__and__, map(_where, sides, signs, sides[1:]))
    except EquationError:
        return None


def _where(left: Node, sign: str, right: Node) -> Region:
    difference = Call("+", (left, Call("*", (Number(Fraction(-1)), right))))
    top, bottom = _quotient(difference)

    def contains(x: Fraction) -> bool:
        divisor = _at(bottom, x)
        return not close(divisor, Fraction(0)) and satisfies(_at(top, x) / divisor, sign, Fraction(0))

    return Region((*_roots(top), *_roots(bottom)), contains)


def _quotient(node: Node) -> tuple[Polynomial, Polynomial]:
    one = [Fraction(1)]
    if (constant := estimate(node, {})) is not None:
        return [constant], one
    if isinstance(node, Name):
        return [Fraction(0), Fraction(1)], one
    assert isinstance(node, Call)
    if node.function == "^" and (power := estimate(node.arguments[1], {})) in (-2, -1, 1, 2, 3, 4):
        assert power is not None
        top, bottom = (reduce(_times, [part] * int(abs(power))) for part in _quotient(node.arguments[0]))
        return (top, bottom) if power > 0 else (bottom, top)
    if node.function not in ("+", "*"):
        raise EquationError("it is no quotient of polynomials")
    top, bottom = _quotient(node.arguments[0])
    for upper, lower in map(_quotient, node.arguments[1:]):
        if node.function == "*":
            top, bottom = _times(top, upper), _times(bottom, lower)
        elif bottom == lower:
            top = _plus(top, upper)
        else:
            top, bottom = _plus(_times(top, lower), _times(upper, bottom)), _times(bottom, lower)
    return top, bottom


def _plus(first: Polynomial, second: Polynomial) -> Polynomial:
    return [bounded(one + other) for one, other in zip_longest(first, second, fillvalue=Fraction(0))]


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) + len(second) - 2 > _HIGHEST_DEGREE:
        raise EquationError("its degree is too high")
    rows = ([*[Fraction(0)] * power, *(factor * each for each in second)] for power, factor in enumerate(first))
    return reduce(_plus, rows)


def _at(polynomial: Polynomial, x: Fraction) -> Fraction:
    return reduce(lambda total, coefficient: total * x + coefficient, reversed(polynomial))


def _roots(polynomial: Polynomial) -> list[Fraction]:
    powers = [power for power, coefficient in enumerate(polynomial) if not close(coefficient, Fraction(0))] or [0]
    zero = [Fraction(0)] if powers[0] else []
    match polynomial[powers[0] : powers[-1] + 1]:
        case [_]:
            return zero
        case [c, b]:
            return [*zero, -c / b]
        case [c, b, a]:
            if (discriminant := b * b - 4 * a * c) < 0:
                return zero
            root = estimate(Call("^", (Number(discriminant), Number(Fraction(1, 2)))), {}) or Fraction(0)
            return [*zero, (-b - root) / (2 * a), (-b + root) / (2 * a)]
    raise EquationError("its degree is too high")
