"""From pieces of text at places on a page to lines in reading order. PDFs and pictures share it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from kemrp.core.language import HAN
from kemrp.problems.line_kinds import PART

_STARTS_A_PROBLEM = re.compile(r"\d{1,3}[a-h]? ?[.．、)](?!\d)")
_ENDS_A_SENTENCE = tuple(".?!:。？！：．_")


class Box(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


def lines_of(boxes: Sequence[Box]) -> list[str]:
    """A line that only wrapped is joined again, so that a number at its start is not taken for a problem's."""
    return [line for column in _columns(boxes) for line in _unwrapped([_joined(row) for row in _rows(column)])]


def _rows(boxes: Sequence[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        first = rows[-1][0] if rows else None
        if first and min(first.bottom, box.bottom) - max(first.top, box.top) > min(first.height, box.height) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def _columns(boxes: Sequence[Box]) -> list[list[Box]]:
    """Two, if numbered problems start in line at the middle of the page. What lies above them comes first."""
    if not boxes:
        return []
    left, right = min(box.left for box in boxes), max(box.right for box in boxes)
    starts = [
        box for box in boxes if _STARTS_A_PROBLEM.match(box.text) and 0.4 < (box.left - left) / (right - left) < 0.8
    ]
    for start in starts:
        edge = start.left - start.height
        in_line = [box for box in starts if abs(box.left - start.left) < start.height]
        top = max((box.bottom for box in boxes if box.left < edge < box.right and box.bottom < start.top), default=0)
        crossing = [box for box in boxes if box.left < edge < box.right and box.top >= top]
        if len(in_line) > 1 and len(crossing) < 2:
            sides = [[box for box in boxes if box.top >= top and (box.left >= edge) == side] for side in (False, True)]
            return [each for each in ([box for box in boxes if box.top < top], *sides) if each]
    return [list(boxes)]


def _joined(row: list[Box]) -> Box:
    text = row[0].text
    for before, box in pairwise(row):
        is_wide = box.left - before.right > 1.5 * box.height and not _STARTS_A_PROBLEM.fullmatch(text)
        text += (
            " | " if is_wide and not PART.match(box.text) and not PART.fullmatch(text) else _space(text, box.text)
        ) + box.text
    return Box(text, row[0].left, row[0].top, row[-1].right, row[0].bottom)


def _space(before: str, after: str) -> str:
    both_digits = before[-1:].isdigit() and after[:1].isdigit()
    return "" if HAN.search(before[-3:] + after[:3]) and not both_digits and not before.endswith(".") else " "


def _unwrapped(lines: list[Box]) -> Iterator[str]:
    margin, height = max(line.right for line in lines), median(line.height for line in lines)
    text = lines[0].text
    for above, line in pairwise(lines):
        # The next word would not have fitted on the line above.
        word = 2 if HAN.search(line.text[:9]) else len(line.text.split()[0]) + 2
        is_full = margin - above.right < word * height * (1 if HAN.search(line.text[:9]) else 0.6)
        is_close = line.top - above.bottom < height
        is_new = _STARTS_A_PROBLEM.match(line.text) and (
            line.left < above.left - height / 2 or not above.text[-1].isalpha() or HAN.match(above.text[-1])
        )
        if (
            is_full
            and is_close
            and len(above.text) > 20
            and not (above.text.endswith(_ENDS_A_SENTENCE) or is_new or PART.match(line.text) or " | " in line.text)
        ):
            text += _space(text, line.text) + line.text
        else:
            yield text
            yield from [""] * (not is_close)
            text = line.text
    yield text
