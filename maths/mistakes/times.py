"""Mistakes with times of day, and with the time between two of them. All times are in minutes."""

from collections.abc import Iterator
from fractions import Fraction

from kemrp.core.messages import translatable as _
from kemrp.maths.expression import Quantity
from kemrp.maths.lexer.lex import lex
from kemrp.maths.mistakes.faults import Fault
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.units import DAY, MINUTE, rates

_HOUR, _HALF_A_DAY = 60, DAY // 2
_SIXTY = _("How many minutes make an hour? Count on to the next full hour first.")
HALF_OF_DAY = Fault(
    _("The clock shows the right time, but in the wrong half of the day."), _("Is that before noon or after it?")
)
UNCARRIED = Fault(_("The minutes reach 60, and are not changed into an hour."), _SIXTY)
LOST_HOUR = Fault(_("The minutes pass a full hour, but the hours do not follow."), _SIXTY)
HUNDRED = Fault(_("The times are worked out like plain numbers, as if an hour had 100 minutes."), _SIXTY)
COLUMNS = Fault(_("The smaller minutes are taken from the larger, where an hour must be broken up."), _SIXTY)
DIRECTION = Fault(
    _("The time is counted in the wrong direction: on in place of back, or back in place of on."),
    _("Should the answer be earlier or later than the time that is given?"),
)


def faults_of_time(theirs: Part, key: Part, question: Question) -> Iterator[Fault]:
    numbers = [token.quantity for token in lex(question.text, prefers_time=True).tokens if token.quantity]
    clocks = [each.value for each in numbers if each.form == "clock"]
    if key.kind == "clock" and key.quantity:
        lengths = [minutes for each in numbers if each.form != "clock" and (minutes := _minutes(each))]
        yield from _of_a_clock(theirs, key.quantity, clocks, sum(lengths, Fraction(0)))
    elif len(clocks) == 2 and key.quantity and theirs.quantity:
        yield from _of_a_length(theirs, key.quantity, *clocks)


def _of_a_clock(theirs: Part, key: Quantity, clocks: list[Fraction], length: Fraction) -> Iterator[Fault]:
    if not (shown := _hours_and_minutes(theirs)):
        return
    time = shown[0] * _HOUR + shown[1]
    if _is_alike(time, key.value):
        if shown[1] >= _HOUR:
            yield UNCARRIED
        elif key.half_of_day and time != key.value:
            yield HALF_OF_DAY
    for start, sign in ((start, sign) for start in clocks for sign in (1, -1)):
        if not _is_alike(start + sign * length, key.value):
            continue
        hours, minutes = divmod(_as_digits(start) + sign * _as_digits(length), 100)
        if shown[1] == minutes and _is_alike(time, hours * _HOUR + minutes):
            yield HUNDRED
        if not 0 <= start % _HOUR + sign * (length % _HOUR) < _HOUR and _is_alike(time, key.value - sign * _HOUR):
            yield LOST_HOUR
        if _is_alike(time, start - sign * length) and not _is_alike(time, key.value):
            yield DIRECTION


def _of_a_length(theirs: Part, key: Quantity, start: Fraction, end: Fraction) -> Iterator[Fault]:
    """Each of these needs an hour to be broken up."""
    right = (end - start) % _HALF_A_DAY
    if right not in (_minutes(key), key.value) or end % _HOUR >= start % _HOUR or not theirs.quantity:
        return
    hours, minutes = divmod(right, _HOUR)
    given = {_minutes(theirs.quantity), theirs.quantity.value}
    if (plain := hours * 100 + minutes + 100 - _HOUR) in given or right + 100 - _HOUR in given or plain / 100 in given:
        yield HUNDRED
    if (hours + 1) * _HOUR + _HOUR - minutes in given:
        yield COLUMNS
    if right + _HOUR in given:
        yield LOST_HOUR


def _hours_and_minutes(part: Part) -> tuple[Fraction, Fraction] | None:
    """`3:95` is no time, so it was read as a ratio, and 3时95分 as a length of time."""
    if part.kind == "clock" and part.quantity:
        hours, minutes = divmod(part.quantity.value, _HOUR)
        return Fraction(hours), minutes
    match [each.expression.value for each in part.items]:
        case [Fraction() as first, Fraction() as second] if part.kind == "ratio" or part.quantity:
            return first, second
    return None


def _minutes(number: Quantity) -> Fraction | None:
    return next((number.value * rate for rate in rates(number.units, [MINUTE])), None)


def _as_digits(minutes: Fraction) -> Fraction:
    """245 for 2:45."""
    return minutes // _HOUR * 100 + minutes % _HOUR


def _is_alike(one: Fraction, other: Fraction) -> bool:
    return (one - other) % _HALF_A_DAY == 0
