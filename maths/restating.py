"""Putting other numbers of a problem into its equations. A number changes only if it is plain where it stands."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import product

from kemrp.maths.reading.question import numbers_written, read_question
from kemrp.maths.values import decimal

IN_TEXT = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?")
_LITERAL = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_FIXED_BEFORE = re.compile(r"(?:\d:|\^\(?|\ban \$?|第|[A-Za-z_]|(?:pi as |deck of |取|[时元])(?:[\d.]+/)?)$")
_FIXED_AFTER = re.compile(
    r":\d\d|st\b|nd\b|rd\b|th\b| ?[ap]\.?m\b| o'clock|-(?:digit|sided)| bill\b| ?(?:位数|月|日|时|点|年级|边形)"
)
_CONSTANTS = set(map(Fraction, ("0", "1", "2", "0.5", "3.14", "100")))
_OFTEN_CONSTANTS = set(map(Fraction, (3, 4, 6, 10, 12, 24, 60, 90, 180, 360, 1000)))
_PERCENT = re.compile(r" ?(?:%|percent)")
_KMH_TO_MS = re.compile(r"(?<=\*)5/18\b")

Numbers = dict[Fraction, Fraction]
"""Each number of a problem, and the one that takes its place."""
Forms = dict[Fraction, list[tuple[Fraction, Fraction]]]


def with_numbers(equations: Sequence[str], forms: Forms, numbers: Numbers) -> list[str]:
    """
    >>> equations = ["answer = 68 / 0.85"]
    >>> with_numbers(equations, changeable("It is $68 at 15% off.", equations), {Fraction(15): Fraction(20)})
    ['answer = 68 / 0.8']
    """
    new = {offset + scale * old: offset + scale * numbers[old] for old in numbers for offset, scale in forms[old]}

    def replaced(found: re.Match[str]) -> str:
        value = new.get(Fraction(found[0]))
        return found[0] if value is None else decimal(value) if value >= 0 else f"({decimal(value)})"

    return [_LITERAL.sub(replaced, line) for line in equations]


def changeable(problem: str, equations: Sequence[str]) -> Forms:
    """For each number that may change, the ways in which the equations write it, as `offset + scale * number`."""
    literals = Counter(Fraction(each) for line in equations for each in _LITERAL.findall(_KMH_TO_MS.sub("1", line)))
    found = list(IN_TEXT.finditer(problem))
    written = Counter(map(value_in, (each[0] for each in found)))
    held = _CONSTANTS | numbers_written(IN_TEXT.sub(" ", problem))
    held |= {Fraction(5), Fraction(18)} if any(map(_KMH_TO_MS.search, equations)) else set()
    # A number that the story implies, as 7 in a week, is the problem's own if the equations have it only once.
    implied = read_question(problem).implied
    held |= {each for each in implied if literals[each] > 1 or each not in written}
    # A constant such as 7 may also be 4 + 3, worked out in the head.
    constants = literals.keys() - written.keys() - _CONSTANTS
    for one, other in product(written, [*written, Fraction(1)]):
        held |= {one, other} if one != other and {one + other, one - other} & constants else set()
    forms, explained = {}, held | written.keys() | numbers_written(_PERCENT.sub("", problem)) | _discounts(problem)
    for each in found:
        value, ways = value_in(each[0]), [(Fraction(0), Fraction(1))]
        if _PERCENT.match(problem, each.end()):
            ways += [(Fraction(offset), Fraction(scale, 100)) for offset, scale in ((0, 1), (1, 1), (1, -1))]
            ways += [(Fraction(100), Fraction(sign)) for sign in (1, -1) if value not in literals]
        ways = [(offset, scale) for offset, scale in ways if offset + scale * value in literals]
        spellings = {offset + scale * value for offset, scale in ways}
        is_fixed = _FIXED_BEFORE.search(problem[: each.start()]) or _FIXED_AFTER.match(problem[each.end() :])
        is_ambiguous = written[value] > 1 or (value in _OFTEN_CONSTANTS and literals[value] > 1) or spellings & held
        if ways and not (is_fixed or is_ambiguous or (spellings - {value}) & explained):
            forms[value] = ways
        explained |= spellings
    # A number from nowhere may have been worked out from the others.
    return forms if literals.keys() <= explained | _OFTEN_CONSTANTS else {}


def _discounts(problem: str) -> set[Fraction]:
    """八五折 is 0.85, and 二成 more is 1.2 times."""
    shares = [each.value for each in read_question(problem).quantities if each.scale == Fraction(1, 10)]
    return {value for share in shares for value in (share, 1 + share, 1 - share)}


def value_in(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))
