"""The order in which a page is read: its columns, facing pages, and grids of problems."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kemrp.problems.documents.pages.geometry import Span, around
from kemrp.problems.line_kinds import PART, SECTION_LABEL, STARTS_A_PROBLEM, is_bare, is_filler, is_task

_PROSE_WIDTH = 11
"""In font sizes: a span as wide as this is a line of sentences."""
_PROSE_LINES = 4
"""With this many lines of sentences, one side of a gutter is a column of its own."""
_MOST_EDGES = 24
"""How many of the commonest left edges are tried as a gutter. It bounds the time."""
_MOST_NESTED_SPLITS = 40
"""It bounds the recursion."""


class _Split(NamedTuple):
    above: list[Span]
    left: list[Span]
    right: list[Span]
    below: list[Span]

    @property
    def height(self) -> float:
        return around([*self.left, *self.right]).height


def columns_of(spans: Sequence[Span], depth: int = 0) -> Iterator[list[Span]]:
    """Groups of spans in reading order. Each is read from top to bottom."""
    split = (
        max(_splits(spans), key=lambda each: round(each.height / 20), default=None)
        if depth < _MOST_NESTED_SPLITS
        else None
    )
    if not split:
        yield from [list(spans)] if spans else []
        return
    for group in (split.above, *_strips(split.left, split.right), split.below):
        yield from columns_of(group, depth + 1)


def _number(span: Span) -> int | None:
    text = span.text[label.end() :] if (label := SECTION_LABEL.match(span.text)) else span.text  # 一、1. in a key
    found = STARTS_A_PROBLEM.match(text) or (span.is_bold and re.fullmatch(r"\d\d?", span.text))
    return int(re.sub(r"\D", "", found[0])) if found and span.kind == "paragraph" else None


def _is_prose(span: Span) -> bool:
    is_long = span.width > _PROSE_WIDTH * span.size and span.kind == "paragraph"
    return is_long and not (PART.match(span.text) or is_bare(span.text) or is_filler(span.text))


def _splits(spans: Sequence[Span]) -> Iterator[_Split]:
    """Each band of the page with a gutter that has problems or sentences of its own on both sides."""
    if not spans:
        return
    numbers = {span: _number(span) for span in spans}
    prose = {span for span in spans if _is_prose(span)}
    margin = min(span.left for span in spans)
    leaders = [span for span in spans if numbers[span] or span in prose or SECTION_LABEL.match(span.text)]
    edges = Counter(int(span.left) - 1 for span in leaders if span.left - margin > 4 * span.size)
    for edge in sorted(edge for edge, _ in edges.most_common(_MOST_EDGES)):
        crossing = sorted(span.y for span in spans if span.left < edge < span.right and span.kind != "picture")
        for top, bottom in zip([float("-inf"), *crossing], [*crossing, float("inf")], strict=True):
            band = [span for span in spans if top + span.size / 2 < span.y < bottom - span.size / 2]
            left, right = ([span for span in band if (span.x > edge) == is_right] for is_right in (False, True))
            if not (left and right and any(0 <= span.left - edge < 4 * span.size for span in right)):
                continue
            starts = [[span for span in side if numbers[span]] for side in (left, right)]
            lines = [sum(span in prose for span in side) for side in (left, right)]
            starts_at_edge = any(span.left - edge < 4 * span.size for span in starts[1])
            is_wide = (
                around(left).width > 3 * left[0].size
                and around(left).top < around(right).bottom
                and around(right).top < around(left).bottom
            )
            is_whole_page = not crossing and min(around(left).width, around(right).width) > 22 * left[0].size
            has_problems = starts_at_edge and (starts[0] or lines[0] >= _PROSE_LINES)
            if is_wide and (has_problems or min(lines) >= _PROSE_LINES or (is_whole_page and min(lines))):
                outside = list(set(spans) - set(band))
                outside.sort(key=lambda span: (span.y, span.left))
                middle = around(band).y
                yield _Split(
                    [each for each in outside if each.y < middle],
                    left,
                    right,
                    [each for each in outside if each.y >= middle],
                )


def _strips(left: list[Span], right: list[Span]) -> Iterator[list[Span]]:
    """Left and then right, in strips from top to bottom. A strip ends where the numbers come back to the left."""
    left_starts, right_starts = (
        sorted(((span, number) for span in side if (number := _number(span))), key=lambda each: each[0].y)
        for side in (left, right)
    )
    top, previous = float("-inf"), None
    if left_starts and right_starts and abs(left_starts[0][0].y - right_starts[0][0].y) < left[0].size:
        cut = left_starts[0][0].y - left[0].size
        if not any(
            span.y < cut and _is_prose(span) and not SECTION_LABEL.match(span.text) for span in right
        ) and not any(span.y < cut and SECTION_LABEL.match(span.text) for span in right):
            yield [span for span in (*left, *right) if span.y < cut]
            top = cut
    for start, number in left_starts:
        cut = start.y - start.size
        beside = [each for span, each in right_starts if top <= span.y < cut]
        following = next((each for span, each in right_starts if span.y >= cut), None)
        goes_on_at_right = beside and previous and min(beside) == previous + 1 != number
        if goes_on_at_right and (number == max(beside) + 1 or (number == 1 and following != max(beside) + 1)):
            cut = _above_lead_in(start, left, right, top)
            yield from ([span for span in side if top <= span.y < cut] for side in (left, right))
            top = cut
        previous = number
    bottom = _above_closing(left, right, top)
    yield from ([span for span in side if top <= span.y < bottom] for side in (left, right))
    yield [span for span in left if span.y >= bottom]


def _above_lead_in(start: Span, left: list[Span], right: list[Span], top: float) -> float:
    """A height that leaves the heading or instruction of the problem at `start` below it."""
    cut = start.y - start.size
    floor = max(span.y for span in right if top <= span.y < cut)
    lead_in = [span for span in left if floor + span.size < span.y < cut and _leads_in(span, start)]
    return min((span.y - span.size / 2 for span in lead_in), default=cut)


def _above_closing(left: list[Span], right: list[Span], top: float) -> float:
    """In a grid, a heading below both columns comes after them, though it is too short to cross the gutter."""
    starts = [[span for span in side if span.y >= top and _number(span)] for side in (left, right)]
    if not all(starts):
        return float("inf")
    floor, first = max(span.y for span in right), min(starts[1], key=lambda span: span.y)
    last = max(starts[0], key=lambda span: span.y)
    beside = max((_number(span) or 0 for span in starts[0] if span.y < floor + span.size), default=0)
    starts_lower = any(span.y < first.y - first.size for span in left)  # A page's column would start at the top.
    if beside and _number(first) == beside + 1 and (starts_lower or _number(last) != beside):
        last = max(
            (span for span in starts[0] if _number(span) and span.y < floor + span.size), key=lambda span: span.y
        )
    closing = [span for span in left if span.y > max(floor, last.y) + span.size and _leads_in(span, last)]
    goes_on_at_right = any(top <= span.y < min(each.y for each in starts[1]) - span.size for span in right)
    return float("inf") if goes_on_at_right else min((span.y - span.size / 2 for span in closing), default=float("inf"))


def _leads_in(span: Span, start: Span) -> bool:
    is_set_off = span.is_bold or span.size > 1.1 * start.size or SECTION_LABEL.match(span.text) or is_task(span.text)
    return (
        span.kind == "paragraph"
        and span.left < start.left + span.size / 2
        and bool(is_set_off)
        and (span.is_bold or not PART.match(span.text))
    )
