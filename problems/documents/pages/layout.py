"""From the spans on some pages to blocks in reading order. PDFs and pictures share it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kemrp.core.language import HAN
from kemrp.problems.blocks import Block, Kind, Region, tidy
from kemrp.problems.documents.emphasis import red_flags
from kemrp.problems.documents.notation import settled, with_whole_signs
from kemrp.problems.documents.pages.columns import columns_of
from kemrp.problems.documents.pages.geometry import Span
from kemrp.problems.documents.pages.margins import running_lines
from kemrp.problems.documents.pages.spans import joined, rows_of
from kemrp.problems.flags import HAS_A_PICTURE, UNSURE_LAYOUT, Flag
from kemrp.problems.line_kinds import (
    BULLET,
    EXTRA,
    OWN_KEY,
    PART,
    SECTION_LABEL,
    SOLUTION,
    STARTS_A_PROBLEM,
    TIP,
    count_numbers,
    goes_on_from,
    is_bare,
    is_filler,
)

_HEADING_SIZE = 1.14
"""Against the usual size of the text."""
_WIDEST_LEADING = 2.7
"""In font sizes. Chinese papers are set with more than double spacing."""
BREAKING_HYPHEN = "\u2010"
"""At the end of a line, from a program that breaks words."""
_UNFINISHED = re.compile(rf"(?:[\w,，、；“（(+×÷−{BREAKING_HYPHEN}-]|\d :)$")
_LABELS = (PART, BULLET, OWN_KEY, SOLUTION, TIP, EXTRA, SECTION_LABEL)


@dataclass
class Page:
    number: int
    height: float
    spans: list[Span]
    outside: list[str]
    """Text that is known to be no part of the flow."""


@dataclass
class _Line:
    span: Span
    page: int
    room: float
    """How much of the column is free to its right."""
    leading: float | None
    """How far it is below the line above, in font sizes. None at the top of a column."""


def usual_size(spans: Sequence[Span]) -> float:
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[round(span.size * 2) / 2] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=0) or 10.0


def blocks_of(pages: Sequence[Page], has_fonts: bool = True) -> list[Block]:
    """Without `has_fonts`, sizes are only estimates, and tell no heading."""
    running = running_lines([(page.spans, page.height) for page in pages])
    blocks, lines = list[Block](), list[_Line]()
    for page in pages:
        outside = [*page.outside, *(settled(span.text) for span in page.spans if span in running)]
        blocks += [Block("margin", text, f"page {page.number}") for text in outside]
        for column in columns_of([span for span in page.spans if span not in running]):
            lines += _lines(column, page)
    size = usual_size([line.span for line in lines if not line.span.is_bold] or [line.span for line in lines])
    is_all_bold = 2 * sum(line.span.is_bold for line in lines) > len(lines)
    leadings = sorted(line.leading for line in lines if line.leading and line.leading > 0.9)
    usual_leading = min(leadings[len(leadings) // 5], 2.3) if leadings else 1.2
    usual_leading = usual_leading if any(HAN.search(line.span.text) for line in lines) else min(usual_leading, 1.55)
    for paragraph in _paragraphs(lines, usual_leading):
        block = _block(paragraph, size if has_fonts else float("inf"), usual_leading)
        blocks.append(replace(block, is_bold=False) if is_all_bold else block)
    return blocks


def _lines(column: list[Span], page: Page) -> Iterator[_Line]:
    texts = [span for span in column if span.kind == "paragraph"]
    lines = [joined(row) for row in rows_of(column)]
    right = max((span.right for span in texts), default=0)
    pictures = [span for span in column if span.kind == "picture"]
    above: Span | None = None
    for line in lines:
        leading = (line.baseline - above.baseline) / min(line.size, above.size) if above else None
        if line.kind == "paragraph":
            line.text = tidy(with_whole_signs(settled(line.text)))
            if above and above.kind == "paragraph" and _are_stacked(above, line):
                above.flags, line.flags = ((*each.flags, Flag(UNSURE_LAYOUT)) for each in (above, line))
            if re.search(r"(?:^|\s|[a-z][.,?])[\^_][\d(]", line.text):  # An exponent or subscript with no base.
                line.flags += (Flag(UNSURE_LAYOUT),)
            if any(abs(line.y - each.y) < 0.3 * each.height for each in pictures):
                line.flags += (Flag(HAS_A_PICTURE),)
        edges = [each.left for each in pictures if each.top < line.y < each.bottom and each.left > line.x]
        yield _Line(line, page.number, min([right, *edges]) - line.right, leading)
        above = above if line.kind == "picture" else line


def _are_stacked(above: Span, line: Span) -> bool:
    """Lines that are closer than lines of text can be are the pieces of a formula that was not understood."""
    is_close = line.baseline - above.baseline < 0.8 * min(line.size, above.size) + 0.05 * max(line.size, above.size)
    smaller, larger = sorted((above, line), key=lambda each: each.size)
    is_tiny = smaller.size < 0.8 * larger.size and smaller.width < 4 * larger.size
    is_a_script = is_tiny and above.touches(line, 0.6 * larger.size) and not re.search(r"[^\W\d]{3}", smaller.text)
    overlaps = above.bottom - line.top > 0.4 * line.size and above.touches(line)
    is_stacked = (is_close and above.touches(line, line.size)) or is_a_script or overlaps
    return is_stacked and not (is_filler(above.text) or is_filler(line.text))


def _paragraphs(lines: Sequence[_Line], usual_leading: float) -> Iterator[list[_Line]]:
    """A line that only wrapped is joined again. A picture beside a paragraph comes after it."""
    paragraph, pictures = list[_Line](), list[list[_Line]]()
    for line in lines:
        if line.span.kind == "picture":
            pictures.append([line])
        elif paragraph and _is_wrapped(paragraph, line, usual_leading):
            paragraph.append(line)
        else:
            yield from [paragraph, *pictures] if paragraph else pictures
            paragraph, pictures = [line], []
    yield from [paragraph, *pictures] if paragraph else pictures


def _is_wrapped(paragraph: list[_Line], line: _Line, usual_leading: float) -> bool:
    above, span = paragraph[-1].span, line.span
    is_alike = (
        above.kind == span.kind == "paragraph" and above.is_boxed == span.is_boxed and above.is_bold == span.is_bold
    )
    if not is_alike or max(above.size, span.size) > 1.25 * min(above.size, span.size) or above.width < 8 * above.size:
        return False
    is_space = is_filler(span.text) and len(span.text) > 1 and not goes_on_from(above.text, span.text)
    if (line.leading or 0) > _WIDEST_LEADING or is_bare(above.text) or is_space:
        return False
    is_chinese, is_unfinished = bool(HAN.search(above.text)), bool(_UNFINISHED.search(above.text))
    # The next word would not have fitted on the line above.
    is_full = paragraph[-1].room < above.size * (2.5 if is_chinese else 0.55 * (len(span.text.split()[0]) + 2))
    is_full = is_full and above.width > 13 * above.size
    if STARTS_A_PROBLEM.match(span.text) or re.match(r"\d+\t|\d+\.(?=\d+ ?[\u3400-\u9fff])", span.text):
        is_in_line = span.left > paragraph[0].span.left + span.size * (
            0.5 if paragraph[0].span.text[0].isdigit() else -0.5
        )
        return (
            is_full
            and is_in_line
            and bool(re.search(r"\b[a-z]+$", above.text))
            and line.leading is not None
            and not _is_heading_like(above)
        )
    if any(label.match(span.text) for label in _LABELS) or ("\t" in span.text and not is_full):
        return False
    if is_unfinished and (
        re.match(r"[a-z]{2}|a ", span.text)
        or (is_chinese and not _is_heading_like(above) and above.width > 15 * above.size)
    ):
        return not is_bare(span.text) or is_full
    is_close = line.leading is None or line.leading < 1.2 * usual_leading
    if is_full and is_unfinished:
        return line.leading is not None or not _is_heading_like(above)
    return (
        is_full
        and is_close
        and line.leading is not None
        and not re.search(r"[?？:：_\]]$|分[)）]$|marks?\)$", above.text)
        and not is_bare(span.text)
    )


def _is_heading_like(span: Span) -> bool:
    return span.is_bold or bool(SECTION_LABEL.match(span.text))


def _block(paragraph: list[_Line], size: float, usual_leading: float) -> Block:
    first, text = paragraph[0].span, paragraph[0].span.text
    for above, line in pairwise(each.span.text for each in paragraph):
        has_no_space = HAN.search(above[-4:] + line[:4]) and not (above[-1].isdigit() and line[0].isdigit())
        if above.endswith(BREAKING_HYPHEN):  # It stays in twenty-five and 3-digit.
            is_in_a_number = count_numbers(f"{above.split()[-1]} {line.split()[0]}") > 0
            text = text[:-1] + ("-" if is_in_a_number else "") + line
        else:
            text += line if has_no_space or re.search(r"[a-z]-$", above) else f" {line}"
    kind: Kind = first.kind
    is_large = first.size > _HEADING_SIZE * size and not is_bare(text) and not re.search("[?？]|_{3}", text)
    if kind == "paragraph" and is_large and len(text) < 120 and "\t" not in text:
        kind = "heading"
    elif kind == "paragraph" and (STARTS_A_PROBLEM.match(text) or BULLET.match(text)):
        kind = "item"
    spans = [line.span for line in paragraph]
    flags = (*(flag for span in spans for flag in span.flags), *red_flags(text, "".join(span.red for span in spans)))
    leading = paragraph[0].leading
    return Block(
        kind,
        tidy(text) if first.kind == "paragraph" else text,
        f"page {paragraph[0].page}",
        level=max(1, 8 - round(4 * first.size / size - 4)) if kind == "heading" else 0,
        is_apart=leading is None or leading > 1.3 * usual_leading,
        is_bold=first.is_bold,
        is_boxed=first.is_boxed,
        rows=first.rows,
        flags=flags,
        regions=tuple(
            Region(line.page, line.span.left, line.span.top, line.span.right, line.span.bottom) for line in paragraph
        ),
    )
