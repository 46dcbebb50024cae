"""Gives numbers their units, and reads times of day."""

from collections.abc import Sequence, Set
from dataclasses import replace
from fractions import Fraction
from itertools import product

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Quantity
from kemrp.maths.lexer.numerals import Found, whole_at
from kemrp.maths.lexer.tokens import Reading, Token, at
from kemrp.maths.units import HOUR, MINUTE, MONEY, UNITS, Unit, divided, powered

DAY = 24 * 60
_HALVES = words.MORNING | words.AFTERNOON
_NEXT_SMALLER = {"块": "毛", "元": "角", "毛": "分", "角": "分", "米": "分米"}
"""The last unit may go unsaid, as in 两块六 and 1米2."""


def unit_at(tokens: Sequence[Token], start: int, variables: Set[str] = frozenset()) -> tuple[tuple[Unit, ...], int]:
    """What the unit at this place may mean, and the place after it: `km/h`, `square feet`, `(cm²)`, 平方米."""
    if at(tokens, start).text == "(":
        units, end = unit_at(tokens, start + 1, variables) if at(tokens, start + 1).kind == "word" else ((), start)
        return (units, end + 1) if units and at(tokens, end).text == ")" else ((), start)
    units, end = _term(tokens, start, variables)
    link = at(tokens, end).text
    is_in_one = link == "in" and at(tokens, end + 1).text in ("1", "one", "a", "an")
    if units and (link in words.PER or is_in_one):
        per, after = _term(tokens, end + 1 + is_in_one, variables)
        if per:
            return divided(units, per), after
    return units, end


def _term(tokens: Sequence[Token], start: int, variables: Set[str]) -> tuple[tuple[Unit, ...], int]:
    first = at(tokens, start)
    if first.kind != "word" or first.text in variables:
        return (), start
    if power := words.POWERS.get(first.text):
        name = start + 1 + (at(tokens, start + 1).text == ".")
        if units := powered(_named(tokens, name), power):
            return units, name + 1
    units, after = _named(tokens, start), [at(tokens, start + step) for step in range(1, 5)]
    texts = [token.text for token in after]
    if not units:
        return (), start
    if first.text in ("degree", "degrees") and (scale := texts[0].lower()) in ("c", "f", "celsius", "fahrenheit"):
        return UNITS[f"°{scale[0]}"], start + 2
    # A power may be typed flat, as in `cm2`, but `1m20` and `2 m 3 cm` are two measures.
    is_flat = (texts[0] in ("2", "3") and after[1].kind not in ("word", "operator")) or texts[0] in ("squared", "cubed")
    for fits, power_text, length in (
        (texts[0] == "^", texts[1], 2),
        (texts[0] == "^" and after[1].kind == "open" and after[3].kind == "close", texts[2], 4),
        (is_flat or (texts[0] in ("2", "3") and not after[0].spaced and after[1].spaced), texts[0], 1),
    ):
        power = words.POWERS.get(power_text) or {"2": 2, "3": 3}.get(power_text)
        if fits and power and first.text.isascii() and powered(units, power):
            return powered(units, power), start + 1 + length
    return units, start + 1


def _named(tokens: Sequence[Token], place: int) -> tuple[Unit, ...]:
    token = at(tokens, place)
    if token.text == "in" and at(tokens, place + 1).kind not in ("word", "number"):
        return UNITS["inch"]
    return UNITS.get(token.text.lower(), ()) if token.kind == "word" else ()


def measured(variables: Set[str], tokens: Sequence[Token], place: int, reading: Reading) -> Found:
    """A number with its unit. Several in falling units are one measure: `1 hour 30 minutes`, 两块六毛五."""
    if not (found := _measure(tokens, place, variables, reading)):
        return None
    parts, end = [found[0]], found[1]
    while len(parts) < 4:
        start = end + (at(tokens, end).text in ("and", "零", "又"))
        more = _measure(tokens, start, variables, reading, parts[-1]) or _unsaid_unit(tokens, end)
        if not (more and _falling([*parts, more[0]])):
            break
        parts, end = [*parts, more[0]], more[1]
    if len(parts) == 1:
        return found
    units = _falling(parts)
    total = sum(part.value * unit.size for part, unit in zip(parts, units, strict=True)) / units[0].size
    measures = tuple(replace(part, units=(unit,)) for part, unit in zip(parts, units, strict=True))
    return Quantity(Fraction(total), text=parts[0].text, form="compound", units=units[:1], parts=measures), end


def _falling(parts: Sequence[Quantity]) -> tuple[Unit, ...]:
    for units in product(*(part.units for part in parts)):
        sizes = [unit.size for unit in units]
        if len({unit.kind for unit in units}) == 1 and sizes == sorted(set(sizes), reverse=True):
            return units if all(part.form == "whole" for part in parts[:-1]) else ()
    return ()


def _measure(
    tokens: Sequence[Token], place: int, variables: Set[str], reading: Reading, before: Quantity | None = None
) -> Found:
    first, second = at(tokens, place), at(tokens, place + 1)
    if first.text in words.CURRENCY_SIGNS:
        is_negative = second.text == "-" and not second.spaced
        if not (number := at(tokens, end := place + 1 + is_negative).quantity):
            return None
        units, after = unit_at(tokens, end + 1, variables)
        is_repeated = (
            bool(units) and units[0].kind.partition("/")[0] in MONEY and tokens[end + 1].text not in words.CURRENCY_SIGNS
        )
        number = replace(number, value=-number.value) if is_negative else number
        return replace(number, units=UNITS[first.text]), after if is_repeated else end + 1
    if not (number := first.quantity) or number.form in ("percent", "clock"):
        return None
    if second.text in words.CURRENCY_SIGNS and at(tokens, place + 2).quantity and second.spaced:
        return None
    if before and before.units == (HOUR,) and second.text == "m":
        return replace(number, units=(MINUTE,)), place + 2
    is_adjective = second.text == "-" and not second.spaced and len(at(tokens, place + 2).text) > 2
    units, end = unit_at(tokens, place + 1 + is_adjective, variables)
    if not units or (
        len(second.text) == 1 and second.text.isascii() and second.text.isalpha() and not reading.choose("letter", True)
    ):
        return None
    return replace(number, units=units), end


def _unsaid_unit(tokens: Sequence[Token], place: int) -> Found:
    number, smaller = whole_at(tokens, place), _NEXT_SMALLER.get(tokens[place - 1].text)
    ends = at(tokens, place + 1).kind in ("stop", "end")
    if number and smaller and ends and number.value < 10 and not tokens[place].spaced:
        return replace(number, units=UNITS[smaller]), place + 1
    return None


def clock(prefers_time: bool, tokens: Sequence[Token], start: int, reading: Reading) -> Found:
    """`4:35 pm`, `4.35pm`, `25 to 5`, `noon` and 下午4点35. A bare `2:30` is a time or a ratio."""
    half = tokens[start].text if tokens[start].text in _HALVES and not tokens[start].text.isascii() else ""
    place = start + bool(half)
    if tokens[start].text in words.NAMED_TIMES or (
        tokens[start].text == "12" and at(tokens, start + 1).text in words.NAMED_TIMES
    ):
        end = start + 1 + (tokens[start].text == "12")
        return _time(words.NAMED_TIMES[tokens[end - 1].text], "named"), end
    found = _past_or_to(tokens, place) or _hour_and_minutes(tokens, place)
    if not found:
        return None
    hour, minutes, end, is_plain = found
    if at(tokens, end).text in _HALVES and not half:
        half, end = tokens[end].text, end + 1
    is_padded = tokens[place].text.startswith("0")
    if not (half or is_plain):
        may_be_a_time = at(tokens, place + 1).text in (":", "to") and at(tokens, end).text != ":"
        if not (
            may_be_a_time
            and at(tokens, start - 1).text != ":"
            and reading.choose("clock", prefers_time or is_padded or not minutes)
        ):
            return None
    if hour > 24 or abs(minutes) > 59:
        return None
    if half and hour <= 12:
        is_late = half in words.AFTERNOON and not (half == "中午" and hour == 11)
        is_midnight = hour == 12 and half in ("晚上", "夜里", "at night")
        hour = hour % 12 + 12 * (is_late and not is_midnight)
    return _time(hour * 60 + minutes, "named" if half else "24-hour" if hour > 12 or is_padded else ""), end


def _time(minutes: int, half_of_day: str) -> Quantity:
    time = Quantity(Fraction(minutes % DAY), form="clock", units=(MINUTE,))
    return replace(time, half_of_day=half_of_day)  # type: ignore[arg-type]


def _hour_and_minutes(tokens: Sequence[Token], place: int) -> tuple[int, int, int, bool] | None:
    """The hour, the minutes, the place after them, and whether they can only be a time."""
    number, link, after = at(tokens, place).quantity, at(tokens, place + 1), at(tokens, place + 2)
    if not number or number.scale != 1:
        return None
    if number.precision == Fraction(1, 100):  # `4.35 pm`
        return int(number.value), int(number.value % 1 * 100), place + 1, False
    if number.form != "whole":
        return None
    hour, minutes = int(number.value), whole_at(tokens, place + 2)
    if link.text in words.CLOCK_WORDS or link.text == "时":
        if after.text in words.CLOCK_SHARES:
            return hour, words.CLOCK_SHARES[after.text], place + 3, True
        if minutes and link.text in ("点", "时"):
            return hour, int(minutes.value), place + 3 + (at(tokens, place + 3).text == "分"), link.text == "点"
        return hour, 0, place + 2, link.text != "时"
    if link.text == ":" and minutes and len(after.text) == 2:
        has_no_seconds = [at(tokens, place + step).text for step in (3, 4)] == [":", "00"]
        return hour, int(minutes.value), place + 3 + 2 * has_no_seconds, False
    if link.quantity and len(link.text) == 2 and after.text in _HALVES:  # `4 35 pm`
        return hour, int(link.quantity.value), place + 2, False
    return (*divmod(hour, 100), place + 1, False) if hour > 99 else (hour, 0, place + 1, False)


def _past_or_to(tokens: Sequence[Token], place: int) -> tuple[int, int, int, bool] | None:
    number = whole_at(tokens, place)
    minutes = int(number.value) if number else words.CLOCK_SHARES.get(at(tokens, place).text)
    link = place + 1 + (at(tokens, place + 1).text in ("minutes", "mins"))
    way, hour = at(tokens, link).text, whole_at(tokens, link + 1)
    if not (
        minutes and hour and way in ("past", "to", "after") and hour.value <= 12 and at(tokens, link + 2).text != ":"
    ):
        return None
    if number and way == "after":
        return None
    is_plain = way == "past" or not number or link > place + 1
    return int(hour.value), -minutes if way == "to" else minutes, link + 2, is_plain
