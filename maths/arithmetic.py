"""Operations on rationals. Each is refused before its result could grow large."""

import math
import operator
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial

from kemrp.maths.limits import DIGITS, EquationError

_BITS = math.ceil(DIGITS * math.log2(10))
_TOO_LARGE = f"a number has more than {DIGITS:,} digits"
_PRECISE = Context(prec=60)
_LONG = 10**20
"""Only an approximation has a denominator this large, among numbers that people write."""
PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494")


class IrrationalError(Exception):
    """The value exists, but may not be a fraction."""

    def __init__(self, approximation: Fraction) -> None:
        self.approximation = approximation


def bounded(value: Fraction) -> Fraction:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > _BITS:
        raise EquationError(_TOO_LARGE, "too_large")
    return value


def round_to(value: Fraction, step: Fraction) -> Fraction:
    """The nearest multiple of `step`, with halves going away from zero as they do at school."""
    size = math.floor(abs(value) / step + Fraction(1, 2)) * step
    return size if value >= 0 else -size


def close(first: Fraction, second: Fraction) -> bool:
    """Equality for values of which one may be an approximation."""
    if first.denominator < _LONG and second.denominator < _LONG:
        return first == second
    return abs(first - second) * 10**40 <= max(abs(first), abs(second), Fraction(1))


def satisfies(left: Fraction, sign: str, right: Fraction) -> bool:
    order = "=" if close(left, right) else "<" if left < right else ">"
    return order != "=" if sign == "!=" else order in sign


def _decimal(value: Fraction) -> Decimal:
    return _PRECISE.divide(value.numerator, value.denominator)


def _whole(*values: Fraction, least: float = -math.inf) -> list[int]:
    if any(value.denominator != 1 or value < least for value in values):
        raise EquationError("a function for whole numbers is given a fraction or a negative number", "no_value")
    return [value.numerator for value in values]


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    size = max(abs(base.numerator), base.denominator)
    if size > 1 and abs(exponent) > _BITS / math.log2(size):
        # Daily interest, as in (1 + 0.05/365)^365, is a small number with too many digits to keep exactly.
        if Fraction(1, 2) < base < 2 and abs(exponent * (base - 1)) < 100 and abs(exponent) < 10**6:
            raise IrrationalError(Fraction(_PRECISE.power(_decimal(base), _decimal(exponent))))
        raise EquationError(_TOO_LARGE, "too_large")
    if exponent.denominator == 1:
        return base**exponent.numerator
    if base == 0:
        return Fraction(0) ** (1 if exponent > 0 else -1)
    if base < 0:
        if exponent.denominator % 2 == 0:
            raise EquationError("an even root of a negative number is not real", "no_value")
        sign = -1 if exponent.numerator % 2 else 1
        try:
            return sign * _power(-base, exponent)
        except IrrationalError as error:
            raise IrrationalError(sign * error.approximation) from None
    if exponent.denominator <= 100:
        inverse = _decimal(Fraction(1, exponent.denominator))
        top, bottom = (round(_PRECISE.power(_PRECISE.plus(Decimal(part)), inverse)) for part in base.as_integer_ratio())
        if Fraction(top, bottom) ** exponent.denominator == base:
            return Fraction(top, bottom) ** exponent.numerator
    raise IrrationalError(Fraction(_PRECISE.power(_decimal(base), _decimal(exponent))))


def _perm(total: Fraction, chosen: Fraction) -> int:
    n, k = _whole(total, chosen, least=0)
    if k <= n and k * n.bit_length() > 20 * _BITS:
        raise EquationError(_TOO_LARGE, "too_large")
    return math.perm(n, k) if k <= n else 0


def _comb(total: Fraction, chosen: Fraction) -> int:
    _whole(total, chosen, least=0)
    fewer = min(chosen, total - chosen)
    return _perm(total, fewer) // _perm(fewer, fewer) if fewer >= 0 else 0


def _log(value: Fraction, base: Fraction | None = None) -> Fraction:
    if value <= 0 or (base is not None and base <= 0):
        raise EquationError("a logarithm needs positive numbers", "no_value")
    divisor = 1 if base is None else Fraction(_PRECISE.ln(_decimal(base)))
    raise IrrationalError(Fraction(_PRECISE.ln(_decimal(value))) / divisor)


def _exp(value: Fraction) -> Fraction:
    if abs(value) > DIGITS * math.log(10):
        raise EquationError(_TOO_LARGE, "too_large")
    raise IrrationalError(Fraction(_PRECISE.exp(_decimal(value))))


def _trigonometric(name: str, value: Fraction) -> Fraction:
    """Angles are in degrees. By Niven's theorem, a rational result is a multiple of 1/2."""
    import mpmath  # It comes with SymPy, and is needed for nothing else here.

    is_inverse = name.startswith("a")
    if (name == "tan" and value % 180 == 90) or (name in ("asin", "acos") and abs(value) > 1):
        raise EquationError(f"{name} has no value there", "no_value")
    context = mpmath.mp.clone()
    context.dps, value = 70, value if is_inverse else value % 360
    argument = context.mpf(value.numerator) / value.denominator
    found = getattr(context, name)(argument if is_inverse else context.radians(argument))
    result = Fraction(context.nstr(context.chop(context.degrees(found) if is_inverse else found), 60))
    if close(result, exact := round_to(result, Fraction(1, 2))):
        return exact
    raise IrrationalError(result)


def _pi() -> Fraction:
    raise IrrationalError(PI)


def _fold(step: Callable[[Fraction, Fraction], Fraction | int]) -> Callable[..., Fraction]:
    def folded(total: Fraction, *values: Fraction) -> Fraction:
        for value in values:
            total = bounded(Fraction(step(total, value)))
        return total

    return folded


_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "()": lambda value: value,
    "neg": operator.neg,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    ":": operator.truediv,
    "^": _power,
    "sqrt": lambda value: _power(value, Fraction(1, 2)),
    "root": lambda value, degree: _power(value, 1 / degree),
    "pi": _pi,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda value, places=Fraction(0): round_to(value, _power(Fraction(10), Fraction(-_whole(places)[0]))),
    "min": _fold(min),
    "max": _fold(max),
    "gcd": _fold(lambda a, b: math.gcd(*_whole(a, b))),
    "lcm": _fold(lambda a, b: math.lcm(*_whole(a, b))),
    "mod": lambda a, b: a % b,
    "factorial": lambda n: _perm(n, n),
    "perm": _perm,
    "comb": _comb,
    "log": _log,
    "exp": _exp,
    **{name: partial(_trigonometric, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
}


def apply(function: str, arguments: Sequence[Fraction]) -> Fraction:
    """The exact result, or an IrrationalError that carries 60 digits of it."""
    if function not in _FUNCTIONS:
        raise EquationError("it is not one number")
    try:
        return bounded(Fraction(_FUNCTIONS[function](*arguments)))
    except ZeroDivisionError:
        raise EquationError("it divides by zero", "no_value") from None


def approximate(function: str, arguments: Sequence[Fraction]) -> Fraction:
    """The result, exact if it is rational and to 60 digits otherwise."""
    if function in ("^", "floor", "ceil") and (first := arguments[0]).denominator > 10**50:
        # Approximations are long fractions, so their powers would pass the limit on digits.
        if function == "^" and first > 0 and 1 < abs(arguments[1]) <= 100:
            return bounded(Fraction(_PRECISE.power(_decimal(first), _decimal(arguments[1]))))
        if function != "^" and close(first, whole := Fraction(round(first))):
            return whole
    try:
        return apply(function, arguments)
    except IrrationalError as error:
        return bounded(error.approximation)
