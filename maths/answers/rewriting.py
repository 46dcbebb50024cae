"""Putting the right numbers into a wrong answer, in the answer's own unit, form and places."""

import re
from collections.abc import Sequence
from fractions import Fraction

from kemrp.maths.answers.stated_values import Reading, read_values
from kemrp.maths.solver.arithmetic import close, round_to
from kemrp.maths.text.formulas import calculate
from kemrp.maths.values import Irrational, Value, decimal, magnitude, show

_NUMBER = re.compile(
    r"(?<![\w^{.])[-−]?(?:\d*+\\[dt]?frac\{\d++\}\{\d++\}|(?:\d++[ 又])?\d++ ?/ ?\d++"
    r"|\d{1,3}(?:,\d{3})++(?:\.\d++)?|\d++(?:\.\d++)?|\.\d++)"
    r"(?: ?\*? ?(?:π|\\?pi\b))?",
    re.ASCII,
)
_MONEY = re.compile(r"[$¥￥€£₹元]|dollar|rupee|euro")


def rewritten(stated: str, numbers: Sequence[Reading], values: Sequence[Value]) -> str:
    """`numbers` are those of the stated answer, and `values` the right ones.

    >>> rewritten("$3.43 each", read_values("3.43"), [Fraction(10, 3)])
    '$3.33 each'
    """
    values = [_in_scale_of(number, value) for number, value in zip(numbers, values, strict=True)]
    places = list(_NUMBER.finditer(stated))
    found = [abs(each.written) for place in places for each in read_values(place[0])]
    if found != [abs(number.written) for number in numbers] or len(places) != len(numbers):  # As for `twelve`.
        scales = (re.sub(r".*[\d)]", "", number.text) if number.scale != 1 else "" for number in numbers)
        return ", ".join(show(value) + scale for value, scale in zip(values, scales, strict=True))
    for place, value in reversed(list(zip(places, values, strict=True))):
        before = re.sub(r"[-−](?=[$¥￥€£₹]$)", "", stated[: place.start()])
        stated = before + in_form_of(place[0], value, bool(_MONEY.search(stated))) + stated[place.end() :]
    return stated


def _in_scale_of(number: Reading, value: Value) -> Value:
    """A percent stays a percent, whether the equations give 0.25 or 25. So does an amount in 万."""
    if number.scale == 1 or isinstance(value, Irrational):
        return value
    size = abs(number.written) or Fraction(50)
    return min(value, value / number.scale, key=lambda each: max(abs(each) / size, size / abs(each)) if each else 0)


def in_form_of(written: str, value: Value, money: bool = False) -> str:
    """The value as a fraction, a multiple of π or a decimal, like the number that was written.

    >>> in_form_of("1,590", Fraction(1600)), in_form_of("2 1/2", Fraction(7, 3)), in_form_of("0.5", Fraction(3, 8))
    ('1,600', '2 1/3', '0.375')
    """
    exact = magnitude(value)
    if pi := re.search(r" ?\*? ?(?:π|\\?pi)$", written):
        times = exact / (calculate("pi") or 1)
        rough = times.limit_denominator(10**4) if isinstance(value, Irrational) else exact / Fraction("3.14")
        if close(rough, times) or rough.denominator <= 12:
            return in_form_of(written[: pi.start()], rough) + pi[0]
        return show(value)
    if isinstance(value, Fraction) and value.denominator > 1 and re.search(r"/|frac", written):
        whole, top = divmod(abs(value.numerator), value.denominator)
        mixed = re.match(r"\W?\d+([ 又]|(?=\\))(?!/)", written) if whole else None
        top, start = (top, f"{whole}{mixed[1]}") if mixed else (abs(value.numerator), "")
        fraction = rf"\frac{{{top}}}{{{value.denominator}}}" if "frac" in written else f"{top}/{value.denominator}"
        return f"{'-' * (value < 0)}{start}{fraction}"
    places = len(written.partition(".")[2]) or 2 * (money and exact.denominator > 1)
    if not money and (exact * 10 ** (places + 3)).denominator == 1:  # A few more places keep it exact.
        places = max(places, len(decimal(exact).partition(".")[2]))
    elif not places and exact.denominator > 1:
        return show(value)
    digits = str(abs(round_to(exact, Fraction(1, 10**places)) * 10**places)).zfill(places + 1)
    whole_part = int(digits[: len(digits) - places])
    return "-" * (exact < 0) + format(whole_part, "," if "," in written else "") + f".{digits[-places:]}" * bool(places)
