"""Times of day, in English and Chinese."""

import re
from typing import NamedTuple

from kemrp.maths.text.numerals import with_digits

_CHINESE_NUMBER = r"\d{1,2}|[零一二两三四五六七八九十]{1,3}"
_HALF_OF_DAY = r"(?P<half> ?[ap]\.? ?m\b\.?| in the (?:morning|afternoon|evening)| at night)"
_CHINESE_HALF = r"(?P<before>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|夜里)? ?"
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in [
        rf"{_CHINESE_HALF}(?<![\d:.])(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::00)?(?![\d:]|\.\d){_HALF_OF_DAY}?",
        rf"(?:(?P<by>half|quarter|\d\d?)(?: minutes)? (?P<way>past|after|to)) (?P<hour>\d\d?)\b(?!\.\d){_HALF_OF_DAY}?",
        rf"(?<![\d:.])(?P<hour>\d\d?)(?:[. ]{{1,3}}(?P<minute>[0-5]\d))?(?: o'clock)?{_HALF_OF_DAY}",
        r"(?<![\d:.])(?P<hour>\d\d?) o'clock",
        rf"{_CHINESE_HALF}(?<![\d.])(?P<hour>{_CHINESE_NUMBER}) ?[点时]"
        rf"(?: ?(?P<minute>{_CHINESE_NUMBER}) ?分(?!钟)|(?P<by>半|一刻|三刻)|[整钟]|(?![\d零一二三四五六七八九十]))",
        r"(?:12 )?\b(?P<named>noon|midday|midnight)\b",
    ]
]
_MINUTES = {"half": 30, "quarter": 15, "半": 30, "一刻": 15, "三刻": 45}
DAY = 24 * 60


class Clock(NamedTuple):
    minutes: int
    """Since midnight."""
    knows_half: bool
    """False for `3:30`, which may also be in the afternoon."""

    def agrees(self, other: "Clock") -> bool:
        return (self.minutes - other.minutes) % (DAY if self.knows_half and other.knows_half else DAY // 2) == 0


def find_clock(text: str) -> tuple[Clock, re.Match[str]] | None:
    """The first time in the text, and where it is.

    >>> [find_clock(text)[0] for text in ("at 3:30 p.m.", "下午三点半", "quarter to 4")]
    [Clock(minutes=930, knows_half=True), Clock(minutes=930, knows_half=True), Clock(minutes=225, knows_half=False)]
    """
    matches = sorted(filter(None, (form.search(text) for form in _FORMS)), key=lambda each: (each.start(), -each.end()))
    return next(((clock, found) for found in matches if (clock := _clock(found.groupdict()))), None)


def _clock(fields: dict[str, str | None]) -> Clock | None:
    if named := fields.get("named"):
        return Clock(0 if named.lower() == "midnight" else DAY // 2, knows_half=True)
    by, way = (fields.get("by") or "0").lower(), (fields.get("way") or "").lower()
    digits = [with_digits(text or "0") for text in (fields["hour"], fields.get("minute"))]
    if not all(map(str.isdecimal, digits)) or (way == "to" and by != "quarter"):  # `2 to 3` is a ratio or a range.
        return None
    hour, minute = map(int, digits)
    minute += (_MINUTES.get(by) or int(by)) * (-1 if way == "to" else 1)
    if hour > 24 or minute > 59:
        return None
    half = (fields.get("half") or fields.get("before") or "").strip().lower()
    if half and hour <= 12:
        is_late = re.match("p|下|傍|晚|夜|.*(?:noon|evening|night)", half) or (half == "中午" and hour != 11)
        at_midnight = hour == 12 and re.search("晚|夜|night", half)
        hour = hour % 12 + 12 * bool(is_late and not at_midnight)
    return Clock((hour * 60 + minute) % DAY, bool(half or hour > 12 or (fields["hour"] or "").startswith("0")))
