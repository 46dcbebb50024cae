"""The one comparison of two answers. Its rules are in docs/check.md.

Inside this file a verdict is True for the same, False for different, and None for undecided.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

from kemrp.maths.answers.clock import Clock
from kemrp.maths.answers.kinds import (
    Expression,
    Kind,
    Ordered,
    Part,
    Quantity,
    Range,
    Ratio,
    Relation,
    Remainder,
    Words,
)
from kemrp.maths.answers.stated_values import ANSWER_CHARACTERS, Reading, bare_text, pair_off, same_value
from kemrp.maths.answers.typed import read_answer
from kemrp.maths.answers.words import same_words, words_agree
from kemrp.maths.solver.arithmetic import close
from kemrp.maths.solver.equivalence import same_equation, same_expression
from kemrp.maths.tree import Number

_HINTS_AT_A_NUMBER = re.compile(
    r"[\d零一二两三四五六七八九十半无没]|\b(?:no|none|nothing|one|dozen|half|twice|double|triple|first|second|third|\w+th)\b"
)


def same_answer(first: str, second: str, problem: str = "") -> bool | None:
    """True if they are the same, False if they differ, and None if a person must decide.

    >>> same_answer("1.5 km", "1500 m"), same_answer("x > 5", "x < 5"), same_answer("二班", "2")
    (True, False, None)
    """
    if not (bare_text(first) and bare_text(second)):
        return False
    if max(len(first), len(second)) > ANSWER_CHARACTERS:
        return None
    if first.split() == second.split():
        return True
    one, other = read_answer(first, problem), read_answer(second, problem)
    joined = joined_units(one), joined_units(other)
    return _same_parts(one, other) if joined == (one, other) else _same_parts(*joined) or _same_parts(one, other)


def joined_units(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """`1 hour 30 minutes` as one quantity, which has a reading in each of its units."""
    quantities = [part.quantity for part in parts if part.quantity]
    if not 1 < len(quantities) == len(parts) <= 4:
        return parts
    for units in product(*(quantity.units for quantity in quantities)):
        sizes = [unit.size for unit in units]
        if len({unit.kind for unit in units}) == 1 and sizes == sorted(set(sizes), reverse=True):
            total = sum(quantity.number.value * size for quantity, size in zip(quantities, sizes, strict=True))
            readings = (Quantity(Reading("", total / unit.size), (unit,)) for unit in (units[0], units[-1]))
            return (Part(tuple(readings), parts[0].words | parts[-1].words),)
    return parts


def _same_parts(one: Sequence[Part], other: Sequence[Part]) -> bool | None:
    one, other = sorted((one, other), key=len)
    if len(one) == len(other) == 1:
        same = _same_part(one[0], other[0])
        return words_agree(one[0].words, other[0].words) if same else same
    if len(one) < len(other):
        return _one_against_several(one, other)
    labels = [_labels(parts) for parts in (one, other)]
    partners = [[place for place, theirs in enumerate(labels[1]) if ours & theirs] for ours in labels[0]]
    if sorted(partners) == [[place] for place in range(len(one))]:
        return _all(_same_part(part, other[place]) for part, (place,) in zip(one, partners, strict=True))
    verdicts = {(id(ours), id(theirs)): _same_part(ours, theirs) for ours in one for theirs in other}
    if not pair_off(one, other, lambda *pair: verdicts[id(pair[0]), id(pair[1])] is not False):
        return False
    if all(map(all, labels)):  # Labels that cannot be matched decide nothing, unless one side only numbers its parts.
        numbered = any(word.startswith("part ") for each in labels for word in each[0])
        return (numbered and _all(map(_same_part, one, other))) or None
    return pair_off(one, other, lambda *pair: bool(verdicts[id(pair[0]), id(pair[1])])) or None


def _one_against_several(one: Sequence[Part], several: Sequence[Part]) -> bool | None:
    match one[0].readings[0]:
        case Ordered(parts) if len(one) == 1 and len(parts) == len(several):
            if all(len(part.words) == 1 and part.words <= {"x", "y", "z"} for part in several):
                return _all(map(_same_part, parts, sorted(several, key=lambda part: min(part.words))))
            return _all(map(_same_part, parts, several)) or (False if _same_parts(parts, several) is False else None)
        case Remainder(quotient, remainder) if len(several) == 2:
            values = [part.quantity.number.value for part in several if part.quantity]
            return values == [quotient, remainder]
        case Words(text) if _HINTS_AT_A_NUMBER.search(text.lower()):
            return None
    # A sentence may give the value among other numbers, as `15 apples after 3 days` does.
    is_sentence = any(word in ("after", "when", "if", "with", "than", "后") for part in several for word in part.words)
    return None if is_sentence and pair_off(one, several, lambda *pair: bool(_same_part(*pair))) else False


def _labels(parts: Sequence[Part]) -> list[frozenset[str]]:
    """Of each part's words, those that no other part has."""
    return [part.words.difference(*(other.words for other in parts if other is not part)) for part in parts]


def _all(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    return False if False in found else None if None in found else True


def _same_part(one: Part, other: Part) -> bool | None:
    """Readings of one kind are compared if there are any. If they disagree among themselves, nothing is decided."""
    pairs = list(product(one.readings, other.readings))
    if alike := [pair for pair in pairs if type(pair[0]) is type(pair[1])]:
        if isinstance(first := alike[0][0], Quantity | Relation):  # Their other readings only restate them.
            verdicts = [_same_kind(*pair) for pair in alike if type(pair[0]) is type(first)]
            return True in verdicts or verdicts[0]
        verdicts = [_same_kind(*pair) for pair in alike]
        return verdicts[0] if len(set(verdicts)) == 1 else None
    verdicts = [_across_kinds(*sorted(pair, key=lambda kind: type(kind).__name__)) for pair in pairs]
    if any(isinstance(kind, Words) for kind in pairs[0]) and (one.words or other.words):
        return None
    return True if True in verdicts else None if None in verdicts else False


def _same_kind(one: Kind, other: Any) -> bool | None:
    match one:
        case Quantity():
            return _same_quantity(one, other)
        case Clock():
            return one.agrees(other)
        case Ratio(terms):
            scaled = [term * other.terms[0] / terms[0] for term in terms]
            return len(terms) == len(other.terms) and all(map(close, scaled, other.terms))
        case Expression(tree):
            return same_expression(tree, other.tree)
        case Relation(formula):
            return same_equation(formula, other.formula)
        case Range(region, variable):
            same_variable = variable == other.variable or not (variable and other.variable)
            return region.equals(other.region) and (same_variable or None)
        case Ordered(parts):
            return len(parts) == len(other.parts) and _all(map(_same_part, parts, other.parts))
        case Words(text):
            return same_words(text, other.text)
    return bool(one == other)


def _across_kinds(one: Kind, other: Kind) -> bool | None:
    """The two come in the alphabetical order of their kinds."""
    match one, other:
        case Clock(minutes), Quantity(number, units):
            if not units and minutes % 60 == 0:
                return number.value in (minutes // 60, minutes // 60 % 12 or 12)
            # `1:30` may also be a length of time.
            return None if number.value in (minutes, Fraction(minutes, 60)) else False
        case Expression(tree), Quantity(number):
            return same_expression(tree, Number(number.value))
        case Quantity(number, units), Ratio((top, bottom)):
            return not units and same_value(number, Reading("", top / bottom))
        case Quantity(number), Remainder(quotient):
            return None if quotient < number.value < quotient + 1 else number.value == quotient and not other.remainder
        case (Expression() | Quantity() | Range(), Relation()):
            return None
        case _, Words(text):
            return None if _HINTS_AT_A_NUMBER.search(text.lower()) or not isinstance(one, Quantity) else False
    return False


def _same_quantity(one: Quantity, other: Quantity) -> bool | None:
    if not (one.units and other.units):
        is_percent = any(each.number.text.endswith("%") and not each.units for each in (one, other))
        return not (is_percent and (one.units or other.units)) and same_value(one.number, other.number)
    factors = [theirs.size / ours.size for ours, theirs in product(one.units, other.units) if ours.kind == theirs.kind]
    if not factors:
        # Days and months have no exact rate.
        kinds = {each.units[0].kind for each in (one, other)}
        may_agree = kinds == {"time", "months"} and one.number.value != other.number.value
        return None if may_agree else False
    first, second = (_unscaled(each.number) for each in (one, other))
    return any(
        same_value(first, second if factor == 1 else Reading("", second.value * factor))
        or same_value(second, Reading("", first.value / factor))
        for factor in factors
    )


def _unscaled(number: Reading) -> Reading:
    """With a unit on both sides, 万 is a factor and never the unit."""
    step = number.step and number.step * number.scale
    return replace(number, written=number.value, step=step, scale=Fraction(1))
