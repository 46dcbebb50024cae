"""Exact values, and how they are written."""

from dataclasses import dataclass
from decimal import Context
from fractions import Fraction

from kemrp.maths.limits import DIGITS


@dataclass(frozen=True)
class Irrational:
    """A real value that is no fraction, such as `2*sqrt(3)`, with its first 60 digits."""

    text: str
    approximation: Fraction

    def __float__(self) -> float:
        return float(self.approximation)

    def __str__(self) -> str:
        return self.text


Value = Fraction | Irrational


def magnitude(value: Value) -> Fraction:
    return value.approximation if isinstance(value, Irrational) else value


def decimal(value: Fraction, digits: int = DIGITS) -> str:
    context = Context(prec=digits)
    return f"{context.normalize(context.divide(value.numerator, value.denominator)):f}"


def show(value: Value) -> str:
    """`84`, `2.5`, `10/3` or `25*pi`; a fraction too long to take in becomes a decimal of 12 digits or more.

    >>> show(Fraction(5, 2)), show(Fraction(10, 3))
    ('2.5', '10/3')
    """
    if isinstance(value, Irrational):
        return value.text
    if 10**12 % value.denominator == 0:
        return decimal(value)
    return str(value) if value.denominator < 10**6 else decimal(value, 12 + len(str(abs(int(value)))))
