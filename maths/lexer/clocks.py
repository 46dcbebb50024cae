"""Reads times of day."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import HalfOfDay, Quantity
from kemrp.maths.lexer.numerals import Found, whole_at
from kemrp.maths.lexer.tokens import Reading, Token, at, texts_at
from kemrp.maths.units import DAY, MINUTE

_HALVES = words.MORNING | words.AFTERNOON
_AFTER_A_NUMBER = _HALVES | words.CLOCK_WORDS | {":", "时", "past", "to", "after", "minutes", "mins"}


class _Time(NamedTuple):
    hour: int
    minutes: int
    end: int
    """The place of the token after it."""
    is_certain: bool = False
    """It can only be a time."""


def clock(prefers_time: bool, tokens: Sequence[Token], start: int, reading: Reading) -> Found:
    """`4:35 pm`, `4.35pm`, `25 to 5`, `noon` and 下午4点35. A bare `2:30` is a time or a ratio."""
    first, second = tokens[start], at(tokens, start + 1)
    if (name := second if first.text == "12" else first).text in words.NAMED_TIMES:
        return _time(words.NAMED_TIMES[name.text], "named"), start + (2 if name is second else 1)
    if first.quantity and not (second.quantity or second.text in _AFTER_A_NUMBER):
        return None
    half = first.text if first.text in _HALVES and not first.text.isascii() else ""
    place = start + bool(half)
    if not (found := _past_or_to(tokens, place) or _hour_and_minutes(tokens, place)):
        return None
    hour, minutes, end, is_certain = found
    if at(tokens, end).text in _HALVES and not half:
        half, end = tokens[end].text, end + 1
    is_padded = tokens[place].text.startswith("0")
    if not (half or is_certain):
        has_two_terms = second.text in (":", "to") and end > start + 2
        has_more_terms = ":" in (at(tokens, start - 1).text, at(tokens, end).text)
        if not (
            has_two_terms and not has_more_terms and reading.choose("clock", prefers_time or is_padded or not minutes)
        ):
            return None
    if hour > 24 or abs(minutes) > 59:
        return None
    if half:
        return _time(_in_24_hours(hour, half) * 60 + minutes, "named"), end
    return _time(hour * 60 + minutes, "24-hour" if hour > 12 or is_padded else ""), end


def _in_24_hours(hour: int, half: str) -> int:
    if hour > 12 or (hour == 11 and half == "中午"):
        return hour
    is_midnight = hour == 12 and half in ("晚上", "夜里", "at night")
    return hour % 12 + (12 if half in words.AFTERNOON and not is_midnight else 0)


def _time(minutes: int, half_of_day: HalfOfDay) -> Quantity:
    return Quantity(Fraction(minutes % DAY), form="clock", units=(MINUTE,), half_of_day=half_of_day)


def _hour_and_minutes(tokens: Sequence[Token], place: int) -> _Time | None:
    number, link, after = at(tokens, place).quantity, at(tokens, place + 1), at(tokens, place + 2)
    if not number or number.scale != 1:
        return None
    if number.precision == Fraction(1, 100):  # `4.35 pm`
        return _Time(int(number.value), int(number.value % 1 * 100), place + 1)
    if number.form != "whole":
        return None
    hour, minutes = int(number.value), whole_at(tokens, place + 2)
    if link.text in words.CLOCK_WORDS or link.text == "时":  # 4时 may be four hours.
        if after.text in words.CLOCK_SHARES:
            return _Time(hour, words.CLOCK_SHARES[after.text], place + 3, True)
        if minutes and link.text in ("点", "时"):
            return _Time(hour, int(minutes.value), place + 3 + (at(tokens, place + 3).text == "分"), link.text == "点")
        return _Time(hour, 0, place + 2, link.text != "时")
    if link.text == ":" and minutes and len(after.text) == 2:
        return _Time(hour, int(minutes.value), place + (5 if texts_at(tokens, place + 3, 2) == [":", "00"] else 3))
    if link.quantity and len(link.text) == 2 and after.text in _HALVES:  # `4 35 pm`
        return _Time(hour, int(link.quantity.value), place + 2)
    return _Time(hour // 100, hour % 100, place + 1) if hour > 99 else _Time(hour, 0, place + 1)


def _past_or_to(tokens: Sequence[Token], place: int) -> _Time | None:
    number = whole_at(tokens, place)
    minutes = int(number.value) if number else words.CLOCK_SHARES.get(at(tokens, place).text)
    link = place + 1 + (at(tokens, place + 1).text in ("minutes", "mins"))
    way, hour = at(tokens, link).text, whole_at(tokens, link + 1)
    ways = ("past", "to") if number else ("past", "to", "after")
    if not (minutes and hour and way in ways and hour.value <= 12 and at(tokens, link + 2).text != ":"):
        return None
    is_certain = way == "past" or not number or link > place + 1
    return _Time(int(hour.value), -minutes if way == "to" else minutes, link + 2, is_certain)
