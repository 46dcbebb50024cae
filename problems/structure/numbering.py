"""The blocks at which a numbered problem begins."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kemrp.problems.blocks import Block
from kemrp.problems.line_kinds import count_numbers, has_section_label, is_bare, is_title, may_ask
from kemrp.problems.structure.drafts import is_heading, may_be_heading

_NUMBER = re.compile(
    r"[*★☆]{0,3}(?:(?:problem|question|exercise|task|q\.?|no\.|#(?=\d)|题目?"
    r"|练习) ?#?(?P<named>\d{1,6})(?P<named_letter>[a-h])?"
    r"(?!\d|\.\d)(?![a-z])\s?(?:[.:)：、．]|[-–—] )?"
    r"|第 ?(?P<ordinal>\d{1,6}) ?题[.:：、．]?|[(（](?P<bracketed>\d{1,6})[)）](?! *[+/×÷=]|\*| +[-*] )"
    r"|(?P<circled>[①-⑳])"
    r"|(?P<dotted>\d{1,6})(?P<dotted_letter>[a-h])? ?(?:\.\)|[.．](?P<digit>(?=\d++(?!\.\d)))?|、)"
    r"|(?P<closed>\d{1,6})(?P<closed_letter>[a-h])?[)）]|(?P<chinese>[一二三四五六七八九十]{1,3})[、．.]"
    r"|(?P<bare>\d{1,3})(?:[:：]\s*(?!\d)|\t|\s+(?=(?-i:[A-Z][a-z ])|\(a\))|$))\s*",
    re.IGNORECASE,
)
_STYLES = ("named", "ordinal", "bracketed", "circled", "dotted", "closed", "chinese", "bare")
_STYLES_OF_PARTS = ("bracketed", "circled")
_CHINESE_DIGITS = "一二三四五六七八九"
_LOOKAHEAD = 60
"""How many blocks ahead a number is looked for. It keeps the time linear."""


class Number(NamedTuple):
    style: str
    value: int
    letter: str
    rest: str
    """The text after it."""
    is_spaced: bool
    may_be_decimal: bool
    """As in `2.5 kg`."""

    @property
    def label(self) -> str:
        return f"{self.value}{self.letter}"


def number_of(text: str) -> Number | None:
    if not (found := _NUMBER.match(text)):
        return None
    style = next(name for name in _STYLES if found[name])
    digits, letter = found[style], found.groupdict().get(f"{style}_letter") or ""
    if style == "chinese":
        tens, ten, ones = digits.rpartition("十")
        value = _CHINESE_DIGITS.find(ones) + 1 if ones else 0
        if ten:  # With no digit before it, 十 is one ten.
            value += 10 * (_CHINESE_DIGITS.find(tens) + 1)
    else:
        value = ord(digits) - ord("①") + 1 if style == "circled" else int(digits)
    return Number(style, value, letter.lower(), text[found.end() :], found[0][-1].isspace(), found["digit"] is not None)


def problem_starts(blocks: Sequence[Block]) -> dict[int, Number]:
    """By the block's place in the list.

    >>> lines = ["Week 3", "1. A bag holds", "2.5 kg. How much do 4 hold?", "2. What is 3 + 4?"]
    >>> {at: each.rest for at, each in problem_starts([Block("paragraph", line, "") for line in lines]).items()}
    {1: 'A bag holds', 3: 'What is 3 + 4?'}
    """
    return _Numbering(blocks).starts()


def _may_head_a_section(block: Block, number: Number) -> bool:
    is_named_so = re.match(r"exercise|task|练习", block.text, re.IGNORECASE)
    is_set_off = block.kind == "heading" and number.style not in ("named", "ordinal")
    return bool(is_named_so or is_set_off) and is_title(number.rest)


class _Numbering:
    """Walks down the blocks. The first number of a section sets the style, and numbers in other styles are parts."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._numbers = [None if block.kind in ("table", "picture") else number_of(block.text) for block in blocks]
        self._drop_numbered_headings()
        self._drop_false_numbers()
        self._drop_lone_number()
        dotted = [each for each in self._numbers if each and each.style == "dotted" and not each.may_be_decimal]
        self._is_always_spaced = all(each.is_spaced or not each.rest for each in dotted)
        self._starts: dict[int, Number] = {}
        self._last: Number | None = None
        self._style, self._level = "", 0
        self._has_asked = False
        self._inner: Number | None = None
        """The last number of a list inside the current problem."""

    def _drop_numbered_headings(self) -> None:
        """`Exercise 4` and `2. Decimals` head sections if most such titles have numbered problems below them."""
        numbered = [(place, each) for place, each in enumerate(self._numbers) if each and not each.may_be_decimal]
        titles = {place for place, number in numbered if _may_head_a_section(self._blocks[place], number)}
        heads = [
            place
            for (place, _), (below, number) in pairwise(numbered)
            if place in titles and below not in titles and number.style not in (*_STYLES_OF_PARTS, "bare")
        ]
        if 2 * len(heads) > len(titles):
            for place in titles:
                self._numbers[place] = None

    def _drop_lone_number(self) -> None:
        """With no other number, `12、15和18` starts a list of values."""
        numbers = [each for each in self._numbers if each and not each.may_be_decimal]
        if len(numbers) == 1 and numbers[0].value > 1 and numbers[0].rest[:1].isdigit() and not numbers[0].is_spaced:
            self._numbers = [None if each is numbers[0] else each for each in self._numbers]

    def _drop_false_numbers(self) -> None:
        """一、 heads a section, unless the problems are numbered so. Numbers with no full stop must run from 1."""
        styles = {each.style for each in self._numbers if each and not each.may_be_decimal}
        has_digits = bool(styles - {*_STYLES_OF_PARTS, "chinese", "bare"})
        bare: list[int] = []
        last = 0
        for place, (block, number) in enumerate(zip(self._blocks, self._numbers, strict=True)):
            if is_heading(block) and not number:
                last = -abs(last)  # After a heading, the numbers may go on or start again.
            if number and number.style == "chinese":
                if has_digits or is_title(number.rest) or has_section_label(block.text):
                    self._numbers[place] = None
            elif number and number.style == "bare":
                is_due = number.value == abs(last) + 1 or (number.value == 1 and last < 0)
                if is_due and (not is_bare(number.rest) or may_ask(number.rest) or block.is_bold or not bare):
                    bare.append(place)
                    last = number.value
                else:
                    self._numbers[place] = None
        others = sum(each.style not in (*_STYLES_OF_PARTS, "bare") for each in self._numbers if each)
        is_asked = any(
            may_ask(block.text.lstrip("0123456789 \t")) for place in bare for block in self._blocks[place : place + 2]
        )
        if len(bare) < max(2, others) or not is_asked:
            for place in bare:
                self._numbers[place] = None

    def starts(self) -> dict[int, Number]:
        for place, (block, number) in enumerate(zip(self._blocks, self._numbers, strict=True)):
            if number and self._is_start(place, number):
                self._starts[place] = self._last = number
                self._style, self._level, self._has_asked, self._inner = number.style, block.level, False, None
            elif number and not number.may_be_decimal:
                self._inner = number
            elif is_heading(block) or (may_be_heading(block) and self._has_asked and self._last_is_no_heading()):
                self._style, self._inner = "", None
            self._has_asked = self._has_asked or may_ask(number.rest if number else block.text)
        return self._starts

    def _last_is_no_heading(self) -> bool:
        return self._style not in ("named", "ordinal")

    def _is_start(self, place: int, number: Number) -> bool:
        is_next = self._last is not None and number.value == self._last.value + 1
        if number.may_be_decimal:
            return (is_next or (number.value == 1 and not self._style)) and self._is_no_decimal(place, number)
        if not self._style:
            return number.style not in _STYLES_OF_PARTS or self._stands_alone(place, number)
        goes_on_inside = self._inner and (self._inner.style, self._inner.value + 1) == (number.style, number.value)
        if number.style != self._style:  # Authors mix 1. and 2) without meaning anything.
            is_outer = self._style in _STYLES_OF_PARTS and number.style not in _STYLES_OF_PARTS
            return is_outer or (is_next and not goes_on_inside and number.style not in _STYLES_OF_PARTS)
        if self._blocks[place].kind == "item" and self._blocks[place].level > self._level and not is_next:
            return False
        if goes_on_inside:
            return is_next and self._has_asked and not self._comes_again(place, number)
        if number.value == 1 and not number.letter:
            return self._has_asked and not self._resumes_after_list(place)
        above = self._blocks[place - 1].text
        is_wrapped = (
            not self._has_asked and re.search(r"\b[a-z]{2,}$|[$=+×÷]$", above) and self._blocks[place].kind != "item"
        )
        return is_next or not is_wrapped or bool(number.letter)

    def _ahead(self, place: int) -> list[Number]:
        """The numbers that follow in this section, in the style of the one at `place`."""
        found, style = list[Number](), getattr(self._numbers[place], "style", "")
        for later in range(place + 1, min(place + _LOOKAHEAD, len(self._blocks))):
            number = self._numbers[later]
            if not number and may_be_heading(self._blocks[later]):
                break
            if number and number.style == style and not number.may_be_decimal:
                found.append(number)
        return found

    def _comes_again(self, place: int, number: Number) -> bool:
        """Whether this number comes once more before the numbering has moved on."""
        return any(each.value == number.value for each in self._ahead(place)[:1])

    def _resumes_after_list(self, place: int) -> bool:
        """Whether the list that starts here at 1 is followed by the number that was due."""
        values = [each.value for each in self._ahead(place)]
        after = next((value for count, value in enumerate(values, 2) if value != count), None)
        return self._last is not None and after == self._last.value + 1

    def _is_no_decimal(self, place: int, number: Number) -> bool:
        """`2.5 kg` starts problem 2 only if the author leaves no space after a number, and no other line does."""
        is_between = self._style and [each.value for each in self._ahead(place)[:1]] == [number.value + 1]
        if is_between and self._has_asked:
            return True
        if self._is_always_spaced or self._comes_again(place, number):
            is_first = not self._style and [each.value for each in self._ahead(place)[:1]] == [2]
            return is_first and not self._comes_again(place, number) and not self._ahead(place)[0].is_spaced
        if not self._style:
            return not is_bare(number.rest) or [each.value for each in self._ahead(place)[:1]] == [number.value + 1]
        if is_bare(number.rest) and self._last and not is_bare(self._last.rest):
            return False
        return self._has_asked or bool(re.search(r"[。．）)_]$", self._blocks[place - 1].text))

    def _stands_alone(self, place: int, number: Number) -> bool:
        """Whether a number such as (1) is a problem's, and not that of a part of the story above it."""
        if not place or is_heading(above := self._blocks[place - 1]):
            return True
        is_story = count_numbers(above.text) and above.text.endswith(tuple(".。，:：")) and not may_ask(above.text)
        return number.value == 1 and not (is_story or re.search("[?？]", above.text) or above.kind == "table")
