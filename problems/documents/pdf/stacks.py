"""What short lines and marks do to the characters near them: fractions, roots, blanks, bars, dots and strikes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from kemrp.problems.blocks import BLANK, DOT_ABOVE, OVERLINE, UNDERLINE, UNREAD
from kemrp.problems.documents.emphasis import struck_flags
from kemrp.problems.documents.notation import fraction, root, settled
from kemrp.problems.documents.pages.geometry import Box, Span, around, span_at
from kemrp.problems.documents.pages.spans import text_in

_AXIS = 0.27
"""How far a fraction's line is above the baseline, as a part of the font's size."""
# The characters that may stand above a recurring digit.
_DOTS = f"{UNREAD}˙{DOT_ABOVE}·.•"
_BARS = f"¯‾ˉ{OVERLINE}\u0304"
_TALL_BRACKETS = {"⎛⎜⎝": "(", "⎞⎟⎠": ")", "⎡⎢⎣": "[", "⎤⎥⎦": "]", "⎧⎨⎩⎪": "{"}


class Stacks:
    """The characters of a page, in the file's order, while groups of them are replaced by one."""

    def __init__(self, glyphs: Sequence[Span], size: float) -> None:
        self._order = {glyph: float(place) for place, glyph in enumerate(glyphs)}
        self._by_height = sorted(glyphs, key=lambda glyph: glyph.y)
        self._heights = [glyph.y for glyph in self._by_height]
        self._size, self.struck = size, list[Span]()

    @property
    def glyphs(self) -> list[Span]:
        return sorted(self._order, key=self._order.__getitem__)

    def near(self, box: Box, across: float, down: float) -> list[Span]:
        """Those whose centres are within these distances of the box, from left to right."""
        band = self._by_height[
            bisect_left(self._heights, box.top - down) : bisect_right(self._heights, box.bottom + down)
        ]
        found = (each for each in band if box.left - across <= each.x <= box.right + across and each in self._order)
        return sorted(found, key=lambda glyph: glyph.left)

    def replace(self, old: Sequence[Span], new: Span | None) -> None:
        place = min((self._order.pop(glyph) for glyph in old), default=len(self._by_height))
        if new:
            self._order[new] = place
            self._by_height.insert(at := bisect_left(self._heights, new.y), new)
            self._heights.insert(at, new.y)

    def place_marks(self, dots: Sequence[Box]) -> None:
        """A dot or a bar above a digit makes it recur. `dots` are those that are drawn, and are no characters."""
        for mark in [
            *dots,
            *(each for each in self.glyphs if each.text in _DOTS + _BARS and each.height < 0.3 * each.size),
        ]:
            below = [each for each in self.near(mark, 0.3 * self._size, self._size) if each.text.isalnum()]
            below = [
                each
                for each in below
                if -0.5 < each.top - mark.bottom < 0.4 * each.size and each.left - 1 < mark.x < each.right + 1
            ]
            is_full_stop = (
                isinstance(mark, Span) and mark.text == "." and len(self.near(mark, self._size, 0.4 * self._size)) > 2
            )
            if below and not is_full_stop:
                digit = min(below, key=lambda each: abs(each.x - mark.x))
                digit.text += OVERLINE if isinstance(mark, Span) and mark.text in _BARS else DOT_ABOVE
                self.replace([mark] if isinstance(mark, Span) else [], None)

    def join_brackets(self) -> None:
        """A tall bracket is built of pieces, or hangs from its baseline. It belongs to the line at its middle."""
        for pieces, bracket in _TALL_BRACKETS.items():
            for glyph in [each for each in self.glyphs if each.text in tuple(pieces)]:
                column = [each for each in self.near(glyph, 1, 4 * glyph.size) if each.text in tuple(pieces)]
                if glyph in column:
                    self.replace(column, span_at(around(column), bracket, glyph.baseline, glyph.size))
        for glyph in self.glyphs:
            if glyph.text in "()[]{}|" and (glyph.height > 1.3 * glyph.size or glyph.y > glyph.baseline):
                glyph.size = min(glyph.size, self._size)
                glyph.baseline = glyph.y + _AXIS * glyph.size

    def join_systems(self) -> None:
        """The equations to the right of a tall brace go on one line."""
        for brace in [each for each in self.glyphs if each.text == "{" and each.height > 1.6 * each.size]:
            inside, right = list[Span](), brace.right
            for glyph in self.near(Box(brace.right, brace.top, brace.right + 40 * brace.size, brace.bottom), 0, 0):
                if glyph is not brace and glyph.left < right + 1.2 * brace.size and glyph.text < "\u3000":
                    is_of_the_sentence = (
                        abs(glyph.baseline - brace.baseline) < 0.2 * brace.size and glyph.left > right + 1
                    )
                    if is_of_the_sentence and inside and brace.height < 3.2 * brace.size:
                        break
                    inside.append(glyph)
                    right = max(right, glyph.right)
            if inside and brace in self._order:
                text = settled(text_in(inside)).replace(",\n", "\n").replace("\n", ", ").replace("\t", " ")
                self.replace(
                    [brace, *inside], span_at(around([brace, *inside]), f" {text} ", brace.baseline, brace.size)
                )

    def read_lines(self, lines: Sequence[Box]) -> list[Box]:
        """Applies each level line, the shortest first, and returns those that belong to no text."""
        return [line for line in sorted(lines, key=lambda line: line.width) if not self._read_line(line, lines)]

    def _read_line(self, line: Box, lines: Sequence[Box]) -> bool:
        y, size = line.y, self._size
        close = self.near(line, 2.5 * size, 2.5 * size)
        within = [each for each in close if line.left - 0.5 <= each.x <= line.right + 0.5]
        beside = [
            each
            for each in close
            if each not in within and each.top - 0.3 * each.size < y < each.baseline + 0.4 * each.size
        ]
        struck = [each for each in within if each.baseline - 0.5 * each.size < y < each.baseline - 0.14 * each.size]
        above = _nearest_row([each for each in within if each.y < y and each not in struck], y)
        below = _nearest_row([each for each in within if each.y > y and each not in struck], y)
        radical = next(
            (
                each
                for each in close
                if each.text == "√" and abs(each.right - line.left) < 0.3 * size and abs(each.top - y) < 0.4 * size
            ),
            None,
        )
        if radical and below:
            self._root(
                radical,
                [each for each in within if y < each.y < radical.bottom and each is not radical] or below,
                close,
            )
        elif struck and around(struck).width > 0.7 * line.width:
            self.struck.append(span_at(line, text_in(struck), y, size))
            self.replace(struck, None)
            for glyph in beside:
                glyph.flags += struck_flags(self.struck[-1].text, "".join(each.text for each in beside))
        elif not self._fraction(line, above, below, close, beside, lines):
            return self._bar_or_blank(line, above, below, beside)
        return True

    def _root(self, radical: Span, inside: list[Span], close: list[Span]) -> None:
        main = max(inside, key=lambda each: each.size)
        index = [
            each
            for each in close
            if each.size < 0.8 * main.size and radical.holds(each, 1) and each is not radical and each not in inside
        ]
        whole = [radical, *index, *inside]
        self.replace(whole, span_at(around(whole), root(text_in(index), text_in(inside)), main.baseline, main.size))

    def _fraction(
        self,
        line: Box,
        above: list[Span],
        below: list[Span],
        close: list[Span],
        beside: list[Span],
        lines: Sequence[Box],
    ) -> bool:
        """Its line is level with the middle of the text beside it, and each side is centred and stands alone."""
        level = [each for each in lines if each is not line and abs(each.y - line.y) < 1] if above or below else []
        loose = [each for each in close if not any(other.left <= each.x <= other.right for other in level)]
        sides = [side if side and _stands_alone(side, line, loose) else [] for side in (above, below)]
        on_axis = [each for each in beside if 0.14 * each.size < each.baseline - line.y < 0.5 * each.size]
        glyphs = [glyph for side in sides for glyph in side]
        if not glyphs:
            return False
        texts = [text_in(side) for side in sides]
        is_snug = line.width - around(glyphs).width < 1.2 * glyphs[0].size
        is_plain = all(sides) and is_snug and not re.search(r"[A-Za-z]{4}|[\u3400-\u9fff]{3}", "".join(texts))
        if not (is_plain or (on_axis and line.width < around(glyphs).width + 6 * self._size)):
            return False
        size = max(each.size for each in on_axis or glyphs)
        size = size if on_axis or size < 0.6 * self._size else max(size, self._size)
        main = min(on_axis, key=lambda each: abs(each.x - line.x), default=None)
        baseline = main.baseline if main else line.y + _AXIS * size
        stack = span_at(
            around([line, *glyphs]), fraction(*(text.replace("\n", UNREAD) for text in texts)), baseline, size
        )
        stack.red = "".join(each.red for each in glyphs)
        self.replace(glyphs, stack)
        return True

    def _bar_or_blank(self, line: Box, above: list[Span], below: list[Span], beside: list[Span]) -> bool:
        underlined = [each for each in above if line.y - each.baseline < 0.4 * each.size]
        barred = below if below and min(each.top for each in below) - line.y < 0.28 * below[0].size else []
        if underlined and not (
            barred and abs(around(barred).width - line.width) < 1.5 and len(underlined) > len(barred)
        ):
            extent = around(underlined)
            for glyph in underlined:
                glyph.text = (
                    "".join(character + UNDERLINE for character in glyph.text) if len(glyph.text) == 1 else glyph.text
                )
            if beside and min(extent.left - line.left, line.right - extent.right) > 0.4 * underlined[0].size:
                underlined[0].text = f" {UNDERLINE}{underlined[0].text}"
                underlined[-1].text += f" {UNDERLINE}"
            return True
        if barred and abs(around(barred).width - line.width) < 0.4 * barred[0].size and len(barred) < 9:
            for glyph in barred:
                glyph.text += OVERLINE
            return True
        level = [each for each in beside if -0.5 * each.size < each.baseline - line.y < 0.5 * each.size]
        if not level or line.width < 0.4 * self._size:
            return False
        main = min(level, key=lambda each: abs(each.x - line.x))
        is_minus = line.width < main.size and main.baseline - line.y > 0.14 * main.size
        box = Box(line.left, main.baseline - 0.5 * main.size, line.right, main.baseline)
        self.replace([], span_at(box, "-" if is_minus else BLANK, main.baseline, main.size))
        return True


def _nearest_row(glyphs: list[Span], y: float) -> list[Span]:
    """Those on the baseline that is nearest to `y`, with their powers."""
    close = [each for each in glyphs if max(each.top - y, y - each.bottom) < 0.75 * each.size]
    nearest = min(close, key=lambda each: max(each.top - y, y - each.bottom) - 0.3 * each.size, default=None)
    return [each for each in glyphs if nearest and abs(each.baseline - nearest.baseline) < 0.6 * nearest.size]


def _stands_alone(side: list[Span], line: Box, others: list[Span]) -> bool:
    box, main = around(side), max(side, key=lambda each: each.size)
    is_centred = abs(box.x - line.x) < 0.35 * main.size + 0.05 * line.width and box.width < line.width + 0.4 * main.size
    has_gap = any(after.left - before.right > 2.5 * main.size for before, after in pairwise(side))
    goes_on = any(
        each not in side
        and abs(each.baseline - main.baseline) < 0.08 * main.size
        and box.touches(each, 0.7 * main.size)
        for each in others
    )
    return is_centred and not (has_gap or goes_on)
