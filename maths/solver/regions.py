"""The real solutions of an equation or inequality in one variable, up to the second degree, with no SymPy."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise, zip_longest

from kemrp.maths.arithmetic import approximate, bounded, close, satisfies
from kemrp.maths.expression import Expression, Operation, Relation
from kemrp.maths.limits import EquationError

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


def solution_set(relation: Relation) -> Region | None:
    """None if it has several variables, or is of a kind that is not solved here."""
    try:
        return _where(relation) if len(relation.names) == 1 else None
    except EquationError:
        return None


def _where(relation: Relation) -> Region:
    top, bottom = _quotient(relation.difference)

    def contains(x: Fraction) -> bool:
        divisor = _at(bottom, x)
        return not close(divisor, Fraction(0)) and satisfies(_at(top, x) / divisor, relation.sign, Fraction(0))

    return Region((*_roots(top), *_roots(bottom)), contains)


def _quotient(node: Expression) -> tuple[Polynomial, Polynomial]:
    one = [Fraction(1)]
    if node.value is not None:
        return [node.value], one
    if not isinstance(node, Operation):
        return [Fraction(0), Fraction(1)], one
    match node.operator, [_quotient(operand) for operand in node.operands]:
        case "()", [inner]:
            return inner
        case "neg", [(top, bottom)]:
            return [-each for each in top], bottom
        case "^", [base, _] if (power := node.operands[1].value) and power in (-2, -1, 1, 2, 3, 4):
            top, bottom = (reduce(_times, [part] * int(abs(power))) for part in base)
            return (top, bottom) if power > 0 else (bottom, top)
        case "*", [(a, b), (c, d)]:
            return _times(a, c), _times(b, d)
        case "/" | ":", [(a, b), (c, d)]:
            return _times(a, d), _times(b, c)
        case "+" | "-", [(a, b), (c, d)]:
            c = c if node.operator == "+" else [-each for each in c]
            return (_plus(a, c), b) if b == d else (_plus(_times(a, d), _times(c, b)), _times(b, d))
    raise EquationError("it is no quotient of polynomials")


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
            root = approximate("sqrt", [discriminant])
            return [*zero, (-b - root) / (2 * a), (-b + root) / (2 * a)]
    raise EquationError("its degree is too high")
