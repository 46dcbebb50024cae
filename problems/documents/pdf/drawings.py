"""What the lines, shapes and pictures of a page are: a table, a frame around text, a sign, or a figure."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from kemrp.problems.blocks import UNREAD, table_text, tidy
from kemrp.problems.documents.notation import settled, with_whole_signs
from kemrp.problems.documents.pages.geometry import Box, Span, around, clusters, span_at
from kemrp.problems.documents.pages.spans import joined, rows_of, text_in
from kemrp.problems.documents.pdf.stacks import Stacks
from kemrp.problems.flags import HAS_A_PICTURE, Flag
from kemrp.problems.line_kinds import PART, STARTS_A_PROBLEM

_TOUCHING = 2.0
_TALLEST_IN_A_LINE = 4
_LARGEST_SIGN = 2.6
"""In font sizes. A larger shape is no part of a line of text."""


def merged_lines(lines: Sequence[Box]) -> tuple[list[Box], list[Box], list[Box]]:
    """The level lines, the upright ones and the dots. Pieces that lie end to end become one line."""
    level = [each for each in lines if each.width >= each.height]
    upright = [Box(each.top, each.left, each.bottom, each.right) for each in lines if each.width < each.height]
    level, upright = (
        _end_to_end(level),
        [Box(each.top, each.left, each.bottom, each.right) for each in _end_to_end(upright)],
    )
    dots = [each for each in (*level, *upright) if max(each.width, each.height) < 2.6]
    return [each for each in level if each not in dots], [each for each in upright if each not in dots], dots


def _end_to_end(lines: list[Box]) -> list[Box]:
    merged: list[Box] = []
    for line in sorted(lines, key=lambda line: (round(line.y), line.left)):
        last = merged[-1] if merged else None
        is_dash = last and line.width < 4 and line.left - last.right < 4
        if last and abs(last.y - line.y) < 0.7 and line.left >= last.left and (line.left - last.right < 0.7 or is_dash):
            merged[-1] = around([last, line])
        else:
            merged.append(line)
    return merged


def place_signs(shapes: Sequence[Box], stacks: Stacks, size: float, sign: str) -> list[Box]:
    """A small shape in a line of text becomes a bullet, `sign`, or a problem's number. The others are returned."""
    others: list[Box] = []
    for shape in shapes:
        is_small = shape.height < _LARGEST_SIGN * size and shape.width < 2 * _LARGEST_SIGN * size
        beside = [
            each for each in stacks.near(shape, 2 * size, 0.4 * size) if is_small and abs(each.y - shape.y) < 0.7 * size
        ]
        inside = [each for each in beside if shape.holds(each)]
        outside = [each for each in beside if each not in inside]
        is_first = not any(each.x < shape.x for each in outside)
        is_round = 0.7 < shape.width / (shape.height or 1) < 1.4
        if inside and is_first and re.fullmatch(r"\d{1,2}|[a-h]", label := text_in(inside)) and (outside or is_round):
            stacks.replace(
                inside, span_at(shape, f"{label}{'.' if label.isdigit() else ')'} ", inside[0].baseline, size)
            )
        elif inside and sign == "□":
            continue
        elif outside:
            main = min(outside, key=lambda each: abs(each.x - shape.x))
            text = "• " if is_first and shape.width < 0.6 * size else sign if is_round or sign == "□" else UNREAD
            middle = shape.y + 0.35 * size  # Beside a fraction, the nearest character is not on the line's baseline.
            baseline = min((each.baseline for each in outside), key=lambda each: abs(each - middle))
            baseline = baseline if abs(baseline - middle) < 0.35 * size or sign != "□" else middle
            stacks.replace([], span_at(shape, UNREAD if inside else text, baseline, main.size))
        else:
            others.append(shape)
    return others


def is_closed(lines: Sequence[Box]) -> bool:
    box = around(lines)
    level = [each for each in lines if each.width > 0.9 * box.width]
    return len(level) > 1 and sum(each.height > 0.9 * box.height for each in lines) > 1


def table_in(lines: Sequence[Box], glyphs: Sequence[Span]) -> Span | None:
    """The table that these lines rule, unless they only lay problems out or are mostly empty."""
    box = around(lines)
    heights = _distinct([box.top, box.bottom, *(each.y for each in lines if each.width > each.height)])
    upright = [each for each in lines if each.width < each.height]
    edges = _distinct([box.left, box.right, *(each.x for each in upright)])
    if len(edges) < 3 or len(heights) * len(edges) > 20_000:
        return None
    bands: list[list[Span]] = [[] for _ in heights[1:]]
    for glyph in glyphs:
        bands[min(max(bisect(heights, glyph.y) - 1, 0), len(bands) - 1)].append(glyph)
    rows: list[tuple[str, ...]] = []
    for (top, bottom), band in zip(pairwise(heights), bands, strict=True):
        walls = [edges[0], *sorted(each.x for each in upright if each.top < (top + bottom) / 2 < each.bottom)]
        cells: list[list[Span]] = [[] for _ in edges[1:]]
        for glyph in band:
            wall = max((each for each in walls if each < glyph.x), default=edges[0])
            cells[min(bisect(edges, wall + _TOUCHING) - 1, len(cells) - 1)].append(glyph)
        rows.append(tuple("\n".join(map(tidy, with_whole_signs(settled(text_in(cell))).split("\n"))) for cell in cells))
    filled = [cell for row in rows for cell in row if cell]
    if 4 * len(filled) < len(rows) * len(rows[0]) or any(
        STARTS_A_PROBLEM.match(cell) and " " in cell for cell in filled
    ):
        return None
    rows = [tuple(map(_unwrapped, row)) for row in rows if any(row)]
    table = span_at(box, table_text(tuple(rows)), box.top + glyphs[0].size, glyphs[0].size, "table")
    table.rows = tuple(rows)
    return table


def _unwrapped(cell: str) -> str:
    return re.sub(
        r"(?<=[\u3400-\u9fff，])\n(?![A-D(（])",
        "",
        re.sub(r"(?<=[a-z,\d])\n(?=[a-z]{2}|[glm]\b)|(?<=[a-z,])\n(?=[\d$£]+\b(?![.)]))", " ", cell),
    )


def _distinct(values: list[float]) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > 2 * _TOUCHING:
            kept.append(value)
    return kept


def with_figures(spans: list[Span], drawings: Sequence[Box], empty_boxes: Sequence[Box], size: float) -> list[Span]:
    """The spans, and a picture for each figure, which takes its labels. A drawing around sentences only frames them."""
    figures: list[Box] = []
    for drawing in [*drawings, *empty_boxes]:
        inside = [span for span in spans if drawing.holds(span) and span.kind != "picture"]
        if any(_is_running_text(span, drawing) for span in inside):
            for span in inside:
                span.is_boxed = not any(STARTS_A_PROBLEM.match(each.text) for each in inside)
        elif drawing not in empty_boxes or any(drawing.holds(span, 1.5 * size) and _is_measure(span) for span in spans):
            figures.append(drawing)
    large = [each for each in figures if min(each.width, each.height) > 3 * size]
    small = [each for each in figures if not any(other.touches(each) for other in large)]
    for group in (*clusters(large, -size), *clusters(small, size)):
        box = around(group)
        if max(box.width, box.height) < size:
            continue
        labels = [span for span in spans if box.holds(span, 2 * size) and _is_label(span, spans, size)]
        picture = span_at(
            box,
            " | ".join(settled(joined(row).text).replace("\t", " | ") for row in rows_of(labels)),
            box.y,
            size,
            "picture",
        )
        picture.text = f"[figure: {picture.text}]" if picture.text else ""
        spans = [*(span for span in spans if span not in labels), picture]
        for span in spans if box.height < _TALLEST_IN_A_LINE * size else ():
            is_in_its_line = box.top - size < span.y < box.bottom + size and 0 <= box.left - span.right < 3 * size
            if is_in_its_line and span.kind == "paragraph":
                span.flags += (Flag(HAS_A_PICTURE),)
    return spans


def _is_running_text(span: Span, frame: Box) -> bool:
    is_long = span.width > 9 * span.size or (span.width > 0.5 * frame.width and len(span.text) > 3)
    return is_long or bool(STARTS_A_PROBLEM.match(span.text)) or (frame.height < 3 * span.size < 0.25 * frame.width)


def _is_measure(span: Span) -> bool:
    return bool(re.fullmatch(r"[\d./]+ ?(?:[cdmk]?m|in|ft|yd|[厘分]?米)|[A-Za-z]", span.text))


def _is_label(span: Span, spans: Sequence[Span], size: float) -> bool:
    """Short text that neither starts a problem or a part, nor is the last line of a paragraph."""
    if (
        span.kind != "paragraph"
        or span.width > 9 * size
        or span.text[0] in ")）"
        or STARTS_A_PROBLEM.match(span.text)
        or PART.match(span.text)
    ):
        return False
    return not any(
        (abs(each.left - span.left) < 2.5 * size and 0 < span.baseline - each.baseline < 2.6 * size)
        for each in spans
        if each.kind == "paragraph" and each.width > 12 * size
    )
