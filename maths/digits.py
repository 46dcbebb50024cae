"""The numbers that a text writes in digits, without their signs and units, and the text with others in their place."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading, at
from kemrp.maths.values import decimal

_MOST_PLACES = 6
_CURRENCIES = tuple("$£€")


class Digits(NamedTuple):
    value: Fraction
    start: int
    end: int


def digits_in(text: str) -> list[Digits]:
    """A fraction with no spaces in it is one number.

    >>> [str(each.value) for each in digits_in("3/4 of -$1,200 is 15% of 2 m²")]
    ['3/4', '1200', '15', '2']
    """
    tokens, found = scan(text, Reading()).tokens, list[Digits]()
    for place, token in enumerate(tokens):
        if not (token.quantity and text[token.start : token.end].lstrip(".")[:1].isdecimal()):
            continue
        number, slash = Digits(token.quantity.value, token.start, token.end), at(tokens, place - 1)
        if found and slash.text == "/" and (found[-1].end, slash.end) == (slash.start, token.start) and number.value:
            top = found.pop()
            number = Digits(top.value / number.value, top.start, token.end)
        found.append(number)
    return found


def places_of(value: Fraction) -> int | None:
    """Its decimal places, or None if it has too many to write."""
    return next((places for places in range(_MOST_PLACES + 1) if 10**places % value.denominator == 0), None)


def with_digits(text: str, values: Mapping[Fraction, Fraction]) -> str:
    """With each number that has a new value replaced by it, in the form that it had.

    >>> with_digits("1,200 at $4.75", {Fraction(1200): Fraction(3000), Fraction("4.75"): Fraction("4.5")})
    '3,000 at $4.50'
    """
    for old, start, end in reversed(digits_in(text)):
        if (new := values.get(old, old)) != old:
            text = text[:start] + _like(text[start:end], new, text[:start].endswith(_CURRENCIES)) + text[end:]
    return text


def _like(old: str, value: Fraction, is_money: bool) -> str:
    if "/" in old or places_of(value) is None:
        return str(value)
    whole, point, places = decimal(value).partition(".")
    return format(int(whole), "," if "," in old else "") + point + places.ljust(2 if is_money and point else 0, "0")
