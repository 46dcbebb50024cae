"""Text that is outside a page's flow: headers, footers, and what lies beyond the sealing line of a Chinese paper."""

import re
from collections import Counter
from collections.abc import Sequence

from kemrp.problems.documents.pages.geometry import Box, Span
from kemrp.problems.line_kinds import PART, STARTS_A_PROBLEM, may_ask

_SEAL = "密弥封线装订"
_SEAL_WITHIN = 0.16
"""How near the left or right edge a sealing line is, as a part of the page's width."""
_HEADER_END = 0.085
"""A header lies above this part of the page's height."""
_FOOTER_START = 0.9
"""A footer lies below this part of the page's height."""
_PAGE_NUMBER = re.compile(
    r"第\s?\d+\s?页|^[-–—·\s]*(?:page )?\d{1,3}(?: ?(?:/|of) ?\d{1,3})?[-–—·\s]*$|\bpage \d", re.I
)


def inside_the_seal(glyphs: Sequence[Span], page: Box) -> Box:
    """The page without the strips beyond its sealing lines, whose characters stand one above the other."""
    body = Box(page.left, page.top, page.right, page.bottom)
    seals = [
        each for each in glyphs if each.text in _SEAL and min(each.x, page.right - each.x) < _SEAL_WITHIN * page.width
    ]
    for seal in [each for each in seals if each.text in "封订"]:
        column = [each for each in seals if abs(each.x - seal.x) < 0.6 * seal.size]
        is_in_a_word = any(
            each is not seal and abs(each.y - seal.y) < 2 and abs(each.x - seal.x) < 1.1 * seal.size for each in glyphs
        )
        if len({each.text for each in column}) > 1 and not is_in_a_word:
            if seal.x < page.x:
                body.left = max(body.left, seal.x + 0.5 * seal.size)
            else:
                body.right = min(body.right, seal.x - 0.5 * seal.size)
    return body


def running_lines(pages: Sequence[tuple[Sequence[Span], float]]) -> set[Span]:
    """Page numbers, and what stands at the top or the bottom of several pages. Each page comes with its height."""
    outer = [
        [
            span
            for span in spans
            if not _HEADER_END < span.y / height < _FOOTER_START and span.kind in ("paragraph", "picture")
        ]
        for spans, height in pages
    ]
    counts = Counter(key for spans in outer for key in set(map(_without_numbers, spans)))
    running: set[Span] = set()
    for (spans, height), near_edge in zip(pages, outer, strict=True):
        last = max((span.baseline for span in spans), default=0)
        for span in spans:
            is_last = span.baseline == last and span.y > 0.8 * height and span.left > 0.3 * height
            is_alone = (
                not any(
                    each is not span and span.touches(each, 3 * span.size) and abs(each.y - span.y) < span.size
                    for each in spans
                )
                if span in near_edge or is_last
                else False
            )
            if (
                _PAGE_NUMBER.search(span.text)
                and (is_alone or re.search(r"第\s?\d+\s?页\s?[(（]?共", span.text))
                and not may_ask(span.text)
            ):
                running.add(span)
        for span in near_edge:
            is_content = (
                STARTS_A_PROBLEM.match(span.text) or PART.match(span.text) or not re.search(r"[^\W\d]{2}", span.text)
            )
            is_repeated = counts[_without_numbers(span)] > max(1, len(pages) // 3)
            if is_repeated and (span.kind == "picture" or not (is_content or may_ask(span.text))):
                running.add(span)
        footers = [span.baseline for span in near_edge if span in running and span.y > _FOOTER_START * height]
        running |= {span for span in near_edge if any(abs(span.baseline - each) < 2 for each in footers)}
    return running


def _without_numbers(span: Span) -> tuple[str, int]:
    return re.sub(r"\d+", "0", span.text), round(span.y / 8)
