"""Gives numbers their units."""

from collections.abc import Sequence, Set
from dataclasses import replace
from fractions import Fraction
from itertools import product

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Quantity
from kemrp.maths.lexer.numerals import Found, whole_at
from kemrp.maths.lexer.tokens import Reading, Token, at, texts_at
from kemrp.maths.units import HOUR, MINUTE, MONEY, UNITS, Unit, divided, powered

_POWERS = {"2": 2, "3": 3, "squared": 2, "cubed": 3}
_TEMPERATURE_SCALES = ("c", "f", "celsius", "fahrenheit")
_DEGREE, _ARC_MINUTE = UNITS["deg"][0], Unit("angle", Fraction(1, 60))
_MINUTES = {(HOUR, "m"): MINUTE} | {(_DEGREE, name): _ARC_MINUTE for name in ("′", "'", "分")}
"""Names that mean minutes only after an hour or a degree."""
_NEXT_SMALLER = {"块": "毛", "元": "角", "毛": "分", "角": "分", "米": "分米"}
_NEXT_SMALLER |= {"pound": "p", "pounds": "p", "dollar": "cent", "dollars": "cent", "h": "min", "hr": "min"}
"""The last unit may go unsaid, as in 两块六, 1米2 and `1h45`."""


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
    if not (units := _named(tokens, start)):
        return (), start
    if first.text in ("degree", "degrees") and (scale := at(tokens, start + 1).text.lower()) in _TEMPERATURE_SCALES:
        return UNITS[f"°{scale[0]}"], start + 2
    power, end = _power_at(tokens, start + 1) if first.text.isascii() else (0, start)
    return (raised, end) if power and (raised := powered(units, power)) else (units, start + 1)


def _power_at(tokens: Sequence[Token], place: int) -> tuple[int, int]:
    """A unit's power, or 0, and the place after it. It may be typed flat, as in `cm2`, but `2 m 3 cm` has none."""
    first, second, third = (at(tokens, place + step) for step in range(3))
    if first.text == "^":
        is_bracketed = second.kind == "open" and at(tokens, place + 3).kind == "close"
        return (_POWERS.get(third.text, 0), place + 4) if is_bracketed else (_POWERS.get(second.text, 0), place + 2)
    is_flat = second.kind not in ("word", "operator") or (second.spaced and not first.spaced)
    return _POWERS.get(first.text, 0) if is_flat or first.kind == "word" else 0, place + 1


def _named(tokens: Sequence[Token], place: int) -> tuple[Unit, ...]:
    token = at(tokens, place)
    after = at(tokens, place + 1)
    if token.text == "in" and (after.kind not in ("word", "number") or (after.text in _POWERS and not after.spaced)):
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
    first, second, third = (at(tokens, place + step) for step in range(3))
    if first.text in words.CURRENCY_SIGNS:
        return _price(tokens, place, variables)
    starts_a_price = second.text in words.CURRENCY_SIGNS and second.spaced and third.quantity
    if not (number := first.quantity) or number.form in ("percent", "clock") or starts_a_price:
        return None
    if before and (smaller := next((_MINUTES.get((unit, second.text)) for unit in before.units), None)):
        return replace(number, units=(smaller,)), place + 2
    is_adjective = second.text == "-" and not second.spaced and len(third.text) > 2  # As in `a 5-mile walk`.
    units, end = unit_at(tokens, place + 1 + is_adjective, variables)
    is_a_letter = len(second.text) == 1 and second.text.isascii() and second.text.isalpha()
    may_be_a_variable = is_a_letter and (second.text.islower() or third.text == "=")
    if second.text == "时" and "当" in texts_at(tokens, place - 4, 4):  # It means `when`.
        return None
    if not units or (may_be_a_variable and not reading.choose("letter", True)):
        return None
    return replace(number, units=units, has_a_letter=may_be_a_variable), end


def _price(tokens: Sequence[Token], place: int, variables: Set[str]) -> Found:
    """`$5`, `$-5` and `$5 dollars`."""
    is_negative = at(tokens, place + 1).text == "-" and not tokens[place + 1].spaced
    end = place + 2 + is_negative
    if not (number := at(tokens, end - 1).quantity):
        return None
    units, after = unit_at(tokens, end, variables)
    is_repeated = units and units[0].kind.partition("/")[0] in MONEY and tokens[end].text not in words.CURRENCY_SIGNS
    price = replace(number, value=-number.value if is_negative else number.value, units=UNITS[tokens[place].text])
    return price, after if is_repeated else end


def with_units_of_pi(tokens: list[Token], variables: Set[str]) -> list[Token]:
    """In `15π cm³`, the unit is the 15's."""
    result, done = list[Token](), 0
    for place in [place for place, token in enumerate(tokens) if token.text == "pi"]:
        units, end = unit_at(tokens, place + 1, variables)
        if units and place > done and (number := tokens[place - 1].quantity):
            result += [*tokens[done : place - 1], tokens[place - 1]._replace(quantity=replace(number, units=units))]
            result.append(tokens[place])
            done = end
    return result + tokens[done:]


def _unsaid_unit(tokens: Sequence[Token], place: int) -> Found:
    number, unit = whole_at(tokens, place), tokens[place - 1].text
    if not (number and at(tokens, place + 1).kind in ("stop", "end") and (smaller := _NEXT_SMALLER.get(unit))):
        return None
    fits = len(number.text) == 2 if unit.isascii() else number.value < 10 and not tokens[place].spaced
    return (replace(number, units=UNITS[smaller]), place + 1) if fits else None
