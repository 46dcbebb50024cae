"""Reads the numbers in a text as a person wrote them, and compares two numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from kemrp.maths.limits import EQUATION_CHARACTERS, EQUATIONS, EquationError
from kemrp.maths.solver.arithmetic import close, estimate, round_to
from kemrp.maths.text.notation import plain
from kemrp.maths.text.numerals import with_digits
from kemrp.maths.text.parser import SCALES, Doubt, Parser, Vocabulary
from kemrp.maths.text.tokens import tokenise
from kemrp.maths.tree import Number

ANSWER_CHARACTERS = 2_000
_PI: tuple[Doubt | None, ...] = (None, "3.14", "22/7")
_First = TypeVar("_First")
_Second = TypeVar("_Second")

_NUMBER = r"(?:(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.])\.\d+)(?:[eE][-+]?\d+)?"
_CONSTANT = r"(?<![A-Za-z])(?:pi|sqrt|cbrt)(?![A-Za-z])|root\([^,]+, \d+\)"
_SPAN = re.compile(rf"(?:{_NUMBER}|{_CONSTANT}|[-+*/^:()% ]|(?<=\d)!(?= *[-+*/)]))+")
_SCALES: dict[str, int | Fraction] = {**SCALES, "千": 10**3, "折": Fraction(1, 10), "成": Fraction(1, 10)}
# 千 before a measure is the prefix kilo-.
_SCALE = re.compile(rf" ?({'|'.join(SCALES)}|千(?=[元人个]|$)|折|成(?!人|本))", re.IGNORECASE)
_NOISE = re.compile(
    r"(?<=[^\W\d])(?<!pi) ?\^ ?(?:\( ?[23] ?\)|[23])"  # the exponent of a unit
    r"|(?<![A-Za-z])[kcdm]?m ?[23](?![\d./]|,\d)"  # the same, typed flat
    r"|(?<![A-Za-z\d])[A-Za-z]+_\(?\d+\)?|(?<![A-Za-z\d])[A-Za-z]\d(?= *=)"  # a subscript
    r"|(?:^|(?<=[,;\n]))\s*\(\d\) *(?=[^-+*/^:,;)\s])"  # the number of a part
    r"|(?<=\d):00(?![\d:])"  # a full hour
    r"|(?<![A-Za-z])(?:[Rr][Ss]|[Nn]o) ?\."
)


@dataclass(frozen=True)
class Reading:
    """One value in an answer."""

    text: str
    written: Fraction
    """The number before any `%` or `万`."""
    step: Fraction | None = None
    """The worth of its last digit, if it is a plain decimal."""
    scale: Fraction = Fraction(1)
    """1/100 for a percent, 10,000 for 万."""
    with_rough_pi: tuple[Fraction, ...] = ()
    """What `written` is if its π is taken as 3.14 or 22/7."""

    @property
    def value(self) -> Fraction:
        return self.written * self.scale

    def rounds(self, value: Fraction) -> bool:
        """Whether the number as written is `value`, rounded to as many places."""
        if self.step is None or self.written == 0:
            return close(self.written, value)
        # A program's float may be off in its last place.
        if abs(self.written) / self.step > 10**14 and self.step < 1:
            return abs(self.written - value) * 10**14 < abs(value)
        return round_to(value, self.step) == self.written


@lru_cache(maxsize=1024)  # Grading reads one answer again for each option, and a vote for each other answer.
def read_values(text: str) -> tuple[Reading, ...]:
    """Every value, in order, without units, names and working. Empty if any of them has no value, as `12/0`.

    >>> [str(each.value) for each in read_values("x = 3 + 4 = 7 cm, and 25%")]
    ['7', '1/4']
    """
    if len(text) > ANSWER_CHARACTERS:
        return ()
    try:
        text = _NOISE.sub(" ", re.sub(r"[^\S\n]+", " ", with_digits(plain(text))))
        text = re.sub(r"(?<=[\d)]) *(?:per ?cent)\b", "%", text)
        text = re.sub(r"(?<=\d) ?[xX] ?(?=\d)", "*", text)
        text = re.sub(r"(?<=[A-Za-z]{2})-(?=\d)|(?<=\d)-(?=[A-Za-z]{3})(?!sqrt)", " ", text)
        text = re.sub(r"(?<![^\s,;=])([^\s,;=±]*+) ?± ?([^,;=]+)", r"\1+\2, \1-\2", text)
        clauses = re.split(r"[;\n、。或和]|,(?!\d{3}(?!\d))|(?<=\d{4}),|\band\b|\bor\b", text)
        readings = [reading for clause in clauses for reading in _read_clause(clause)]
    except (EquationError, ValueError, RecursionError):
        return ()
    return tuple(readings) if len(readings) <= EQUATIONS else ()


def _read_clause(clause: str) -> list[Reading]:
    # Of `x = 3 + 4 = 7` only the end is the answer, but `x=3 y=4` holds two.
    parts = re.split(r"(?<=\d) +(?=[A-Za-z] *=)", clause)
    readings: list[Reading] = []
    for part in parts:
        result = next((side for side in reversed(part.split("=")) if re.search(rf"\d|{_CONSTANT}", side)), "")
        found_here: list[Reading] = []
        for found in _SPAN.finditer(result):
            scale = _SCALE.match(result, found.end())
            for reading in _read_span(found[0], scale[0].lower() if scale else ""):
                # `3/4 (75%)` and `10/3, about 3.33` in one breath give one value twice.
                aside = "(" in result[: found.end()] or re.search("about|approx|约|即", result[: found.end()])
                if not (aside and found_here and same_value(found_here[-1], reading)):
                    found_here.append(reading)
        readings += found_here
    return readings


def _read_span(span: str, scale_word: str) -> list[Reading]:
    if not re.search(r"\d|pi", span):
        return []
    if len(span := _trimmed(" ".join(span.split()))) > EQUATION_CHARACTERS:
        raise EquationError("it is too long")
    apart = re.split(r"(?<=[\d%]) +(?=\d|\([\d. %/]+\))", span)
    if len(apart) > 1:
        return [reading for part in apart for reading in _read_span(part, scale_word)]
    text, scale = span + scale_word, Fraction(_SCALES.get(scale_word.strip(), 1))
    if span.endswith("%") and span.count("%") == 1 and not re.search(r"\d *[-+*] *[\d.]+ *%", span):
        span, scale = span[:-1], Fraction(1, 100)
    if span.count(":") > 1:
        return [reading for term in span.split(":") for reading in _read_span(term, "")]
    trees = [
        Parser(tokenise(span), Vocabulary(other_reading=pi)).chain()[0][0] for pi in _PI[: 3 if "pi" in span else 1]
    ]
    written, *rough = (estimate(tree, {}) or Fraction(0) for tree in trees)
    step = trees[0].step if isinstance(trees[0], Number) else None
    if "折" in scale_word and written > 10:  # 七五折 is 7.5 tenths.
        written, step = written / 10, Fraction(1, 10)
    return [Reading(text, written, step, scale, tuple(rough))]


def _trimmed(span: str) -> str:
    """Without the punctuation of the sentence around it."""
    while True:
        before = span
        span = re.sub(r"\([ /^*%]*+\)", " ", span).lstrip(" */^:%)").rstrip("-+ */^:(")
        if span.count("(") > span.count(")"):
            head, _, tail = span.partition("(")
            span = f"{head} {tail}"
        elif span.count(")") > span.count("("):
            head, _, tail = span.rpartition(")")
            span = f"{head} {tail}"
        elif re.fullmatch(r"\([^()]*\)", span):
            span = span[1:-1]
        if span == before:
            return span


def same_value(first: Reading, second: Reading) -> bool:
    """Equal, or equal once rounded to the two or more places that one shows. `25%` is 0.25 and also 25."""
    if bool(first.with_rough_pi) != bool(second.with_rough_pi):
        exact, other = (first, second) if first.with_rough_pi else (second, first)
        if any(same_value(Reading("", rough, scale=exact.scale), other) for rough in exact.with_rough_pi):
            return True
    return _covers(first, second) or _covers(second, first)


def _covers(one: Reading, other: Reading) -> bool:
    targets = [other.value / one.scale]
    if one.scale == 1 or other.scale == 1:
        targets.append(other.written)
    is_percent = one.scale == Fraction(1, 100)
    may_round = one.step is not None and one.step <= Fraction(1, 100)
    # 33.3% shows the third place of 0.333.
    if is_percent and one.step is not None and one.step < 1 and one.rounds(targets[0]):
        return True
    return any(one.rounds(target) if may_round else close(one.written, target) for target in targets)


def pair_off(firsts: Sequence[_First], seconds: Sequence[_Second], matches: Callable[[_First, _Second], bool]) -> bool:
    """Whether each of `firsts` can have a match of its own among `seconds`."""
    candidates = [[index for index, second in enumerate(seconds) if matches(first, second)] for first in firsts]
    owner: dict[int, int] = {}

    def place(first: int, tried: set[int]) -> bool:
        for index in candidates[first]:
            if index not in tried:
                tried.add(index)
                if index not in owner or place(owner[index], tried):
                    owner[index] = first
                    return True
        return False

    return all(place(first, set()) for first in range(len(firsts)))


@lru_cache(maxsize=1024)
def bare_text(text: str) -> str:
    """The text without case, spaces and sentence punctuation."""
    return re.sub(r"[\s,;!?'\"。*]|\.(?!\d)", "", plain(text[:ANSWER_CHARACTERS])).casefold()
