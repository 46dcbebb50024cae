"""Follows each result into the calculations that use it, to find what the working gives without its slips."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from kemrp.maths.answers.rewriting import in_form_of
from kemrp.maths.limits import Deadline
from kemrp.maths.text.formulas import calculate
from kemrp.maths.text.numerals import with_digits
from kemrp.maths.units import conversion_factors
from kemrp.maths.values import show
from kemrp.maths.working.chains import NUMBER, Side
from kemrp.maths.working.equalities import (
    LITERAL,
    carries_on,
    is_calculation,
    is_written_as,
    may_be_miswritten,
    percent_scale,
    with_one_digit_changed,
)
from kemrp.maths.working.marking import Mark, lines_of, written_like
from kemrp.maths.working.steps import in_symbols

_OPERAND = re.compile(rf"(?<![\d.])(?:\d+/\d+(?![\d.])|{LITERAL.pattern})(?: ?%)?")
# The numbers that a problem gives without writing them.
_IMPLIED = {
    2: r"twice|double|half|pair|couple|both|leg|wheel|average|triangle|perimeter|diameter|radius|round.trip"
    r"|[两双半对倍腿脚]|周长|直径",
    3: r"triple|thrice|third|triang|tricycle|cone|三角|圆锥",
    4: r"quarter|quadr|fourth|square|leg|wheel|month|season|正方|[腿脚轮季]",
    5: r"weekday|fifth|finger|pentagon|school|work",
    6: r"leg|cube|hexagon|dozen|dice|\bdie\b|正方体|[腿脚]",
    7: r"week|星期|周",
    8: r"leg|octo|octa|[腿脚]",
    10: r"tenth|decade|digit|[折成]|位数",
    12: r"dozen|year|annual|month|[年月打]",
    30: r"month|half|[月半]",
    31: r"month|january|march|may|july|august|october|december|月",
    100: r"%|percent|per cent|百分",
    180: r"angle|角",
    360: r"angle|circle|[角圆]",
}


@dataclass(frozen=True)
class Result:
    """A result in the working."""

    written: Side
    value: Fraction | None
    """What it is once every slip is mended. None if that cannot be proved."""
    equation: str
    """Its calculation, with earlier results by name."""
    mended: str | None = None
    """Its calculation with the right numbers, if that differs."""
    is_proved: bool = True
    """False if its calculation was not found right, though it may be."""
    given: tuple[str, ...] = ()
    """The equations that it was solved from."""

    @property
    def as_answers(self) -> dict[Fraction, Fraction | None]:
        """What an answer that states it may say, with the right value for each: 25% is also stated as 25."""
        scales = (1, 100) if self.written.text.endswith("%") else (1, -1) if "±" in self.written.text else (1,)
        return {(self.written.value or Fraction(0)) * scale: self.value and self.value * scale for scale in scales}

    @property
    def is_changed(self) -> bool:
        return self.value != self.written.value


def numbers_written(text: str) -> set[Fraction]:
    """Each number in digits or words. A percent or a fraction also counts as its value."""
    text = re.sub(r"[A-Za-z][A-Za-z -]*", lambda words: with_digits(words[0]), with_digits(in_symbols(text)))
    pieces = [*re.findall(NUMBER, text), *re.findall(r"(?<![\d.])(?:\d{1,9}/\d{1,9}|[\d.]{1,9} ?%)", text)]
    return {value for piece in pieces if (value := calculate(piece.replace(",", ""))) is not None}


def implied_numbers(problem: str) -> set[Fraction]:
    cued = {Fraction(number) for number, cue in _IMPLIED.items() if re.search(cue, problem, re.IGNORECASE)}
    return cued | conversion_factors(problem) | {Fraction(0), Fraction(1)}


class Trail:
    """The results of some working, in order."""

    def __init__(self, marks: Sequence[Mark], steps: Sequence[str], problem: str, deadline: Deadline) -> None:
        self.results: list[Result] = []
        self._given = numbers_written(problem)
        self._implied = implied_numbers(problem)
        self._steps, self._stated = steps, lines_of(problem)
        self._operands = {number for mark in marks for number in numbers_written(mark.left.text)}
        self._first_seen: dict[Fraction, int] = {}
        for place, step in reversed(list(enumerate(steps))):
            self._first_seen |= dict.fromkeys(numbers_written(step), place)
        seen: list[Mark] = []
        for _, group in groupby(marks, key=lambda mark: id(mark.chain)):
            deadline.left()
            seen += (in_chain := list(group))
            for calculation in _calculations(in_chain):
                self.results.append(self._calculated(calculation))
            if solved := self._solved(in_chain[0], seen):
                self.results = [*(each for each in self.results if each.written is not solved.written), solved]

    def _calculated(self, marks: Sequence[Mark]) -> Result:
        first, written = marks[0].left, marks[-1].right
        assert first.value is not None
        equation = _OPERAND.sub(lambda found: self._named(found[0], first.step), first.text)
        is_proved = all(mark.verdict == "right" for mark in marks)
        scale = percent_scale(first, written)
        holds = is_written_as(first.value * scale, written)
        has_slip = not holds and any(mark.verdict == "wrong" for mark in marks)
        text = self._with_right_numbers(first)
        if text == first.text and not has_slip:
            return Result(written, written.value, equation, None, is_proved)
        known = self._given | {each.written.value for each in self.results if each.written.value is not None}
        follows = holds or (has_slip and not self._may_be_right(marks, known))
        if not (text and first.sure and follows) or (value := calculate(text)) is None:
            return Result(written, None, equation, None, is_proved)
        if is_written_as(value := value * scale, written):
            value = written.value or value
        result = written_like(written, value)
        return Result(written, value, equation, f"{text} = {result}".replace("*", "×"), is_proved)

    def _may_be_right(self, marks: Sequence[Mark], known: set[Fraction]) -> bool:
        """Whether the result of a false calculation may be the right one for the problem."""
        first, written = marks[0].left, marks[-1].right
        for side in (mark.left for mark in marks[1:]):  # It was put in another way, from the problem's own numbers.
            if (
                is_calculation(side)
                and _literals(side.text) <= known
                and is_written_as(side.value or Fraction(0), written)
            ):
                return True
        strangers = [each for each in LITERAL.finditer(first.text) if Fraction(each[0]) not in known | self._implied]
        miscopied = (text for each in strangers[:4] if self._given for text in with_one_digit_changed(first.text, each))
        if any(value is not None and is_written_as(value, written) for value in map(calculate, miscopied)):
            return True
        return may_be_miswritten(first, written, known | self._implied, known - self._operands)

    def _sources(self, number: Fraction | None) -> list[Result]:
        return [each for each in self.results if each.written.value == number]

    def _has_other_source(self, number: Fraction, source: Result, step: int) -> bool:
        """Whether the number may stand for something else than this result, and be equal by chance."""
        if number in self._given or self._first_seen.get(number, len(self._steps)) < source.written.step:
            return True
        counted = [
            set(re.findall(rf"(?<![\d.]){number} ?([^\W\d]+)", self._steps[each]))
            for each in (source.written.step, step)
        ]
        return number in self._implied and not (step != source.written.step and counted[0] & counted[1])

    def _named(self, operand: str, step: int) -> str:
        number = calculate(operand)
        sources = self._sources(number)
        if number is None or not sources:
            return "/".join(self._named(part, step) for part in operand.split("/")) if "/" in operand else operand
        is_exact = sources[-1].is_changed or sources[-1].is_proved
        if len(sources) > 1 or not is_exact or self._has_other_source(number, sources[0], step):
            return operand
        return f"step_{self.results.index(sources[0]) + 1}"

    def _with_right_numbers(self, side: Side) -> str | None:
        """None if one of its numbers may or may not come from a slip."""
        slips = [each.written.step for each in self.results if each.is_changed]
        doubts = []

        def mended(operand: str) -> str:
            number = calculate(operand)
            if "/" in operand and not any(
                each.is_changed and "/" in each.written.text for each in self._sources(number)
            ):
                return "/".join(map(mended, operand.split("/")))
            if number is None or not slips:
                return operand
            if not (sources := self._sources(number)):  # It may come from a slip, by a step that was not read.
                is_new = number not in self._given | self._implied and self._first_seen.get(number, 0) > slips[0]
                doubts.append(is_new and bool(self._given))
                return operand
            if not any(each.is_changed for each in sources):
                return operand
            value = sources[0].value
            doubts.append(any(each.value != value for each in sources))
            if value is None or self._has_other_source(number, sources[0], side.step):
                doubts.append(True)
                return operand
            return show(value) if value >= 0 and "/" not in show(value) else f"({show(value)})"

        text = _OPERAND.sub(lambda found: mended(found[0]), side.text)
        return None if any(doubts) else text

    def _solved(self, mark: Mark, seen: Sequence[Mark]) -> Result | None:
        """The value that a line such as `x = 7` gives, if `x` was solved for from an equation of its own."""
        if not (mark.line and mark.line.is_solved and mark.line.is_equation):
            return None
        written, names = mark.chain.sides[-1] if mark.left.value is None else mark.left, mark.line.names
        lines = [each for each in seen if each.line and each.line.names & names]
        chains = {id(each.chain) for each in lines}
        origin = next((line for line in self._stated if line.names == names), lines[0].line)
        if not origin or (origin.is_solved and mark.verdict == "unread") or written.value is None:
            return None
        name, given = min(names), (f"{origin.left.text} = {origin.right.text}",)
        numbers = _literals(f"{origin.left.text} {origin.right.text}")
        is_tainted = any(each.is_changed for number in numbers for each in self._sources(number))
        if not (is_tainted or any(each.verdict == "wrong" for each in seen if id(each.chain) in chains)):
            is_new = (mark.verdict == "right" and written is mark.right) or mark.left is written
            return Result(written, written.value, name, None, mark.verdict == "right", given) if is_new else None
        roots = origin.region.roots if origin.region and origin.is_equation else []
        known = self._given | self._implied | {each.written.value for each in self.results}
        is_sure = all(each.line and each.line.names == names and each.left.sure for each in lines)
        if is_tainted or len(roots) != 1 or not is_sure or (self._given and not numbers <= known):
            return Result(written, None, name)
        return Result(written, roots[0], name, f"{name} = {in_form_of(written.text, roots[0])}", True, given)


def _literals(text: str) -> set[Fraction]:
    return set(map(Fraction, LITERAL.findall(text)))


def _calculations(marks: Sequence[Mark]) -> Iterator[list[Mark]]:
    """Each stretch of a chain from a calculation to its result. `3 + 4 = 7 * 2 = 14` ends in that of `7 * 2`."""
    stretch: list[Mark] = []
    for mark in marks:
        if mark.line or (carries_on(mark.left, mark.right) and mark.left.value != mark.right.value):
            stretch = []
        elif stretch or is_calculation(mark.left):
            stretch.append(mark)
    if stretch and not {"<", ">", "<=", ">="} & set(marks[0].chain.signs) and not marks[0].chain.divisor:
        yield stretch
