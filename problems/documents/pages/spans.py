"""From characters to spans of text with their powers, and from spans to rows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from kemrp.core.language import HAN
from kemrp.problems.blocks import grouped
from kemrp.problems.documents.notation import FRACTION_EDGE, fraction, settled
from kemrp.problems.documents.pages.geometry import Span, around

# All are multiples of the font's size.
_SPACE = 0.15
"""A wider gap is a space."""
WIDE_GAP = 1.25
"""A gap this wide ends a span, and is written as a tab."""
_GAP_BETWEEN_CELLS = 0.85
"""Between two numbers, this narrower gap is a tab too."""
_SAME_LINE = 0.27
"""Baselines that are closer than this are one line."""
_HIGHEST_SCRIPT = 0.85
"""How far above the baseline an exponent may be."""
_LOWEST_SCRIPT = 0.45
"""How far below the baseline a subscript may be."""
_LARGEST_SCRIPT = 0.9
"""An exponent or a subscript is smaller than this."""
_WIDE_CHARACTER = re.compile(r"[\u3000-\u9fff\uff00-\uffef“”]")


def spans_of(glyphs: Iterable[Span]) -> list[Span]:
    """Joins what follows on along a line, up to a wide gap. Text that is printed over other text stays apart."""
    lines: list[list[Span]] = []
    by_height: dict[int, list[list[Span]]] = {}
    for word in sorted(_words(glyphs), key=lambda word: word.left):
        band = round(word.baseline / 10)
        near = [line for step in range(-2, 3) for line in by_height.get(band + step, ()) if _goes_on(line, word)]
        if line := min(near, key=lambda line: abs(line[0].baseline - word.baseline), default=None):
            line.append(word)
        else:
            lines.append([word])
            by_height.setdefault(band, []).append(lines[-1])
    return [_with_scripts(line) for line in lines]


def _words(glyphs: Iterable[Span]) -> list[Span]:
    """Characters that the file has one after the other, in one size and with no gap."""
    words: list[list[Span]] = []
    for glyph in glyphs:
        last = words[-1][-1] if words else None
        is_alike = last and abs(glyph.baseline - last.baseline) < 0.1 * glyph.size and abs(glyph.size - last.size) < 0.3
        if last and is_alike and glyph.left >= last.left and glyph.left - last.right < _SPACE * glyph.size:
            words[-1].append(glyph)
        else:
            words.append([glyph])
    return [joined(word) for word in words]


def _goes_on(line: list[Span], word: Span) -> bool:
    first, last = line[0], line[-1]
    size, gap, rise = max(first.size, word.size), word.left - last.right, first.baseline - word.baseline
    if abs(rise) < _SAME_LINE * size:
        return -0.6 * size < gap < WIDE_GAP * size
    is_script = word.size < _LARGEST_SCRIPT * first.size and -_LOWEST_SCRIPT * size < rise < _HIGHEST_SCRIPT * size
    return is_script and -0.3 * size < gap < 0.4 * size


def _with_scripts(line: list[Span]) -> Span:
    main = max(line, key=lambda word: (round(word.size), word.width))
    groups: list[tuple[int, list[Span]]] = []
    for word in line:
        rise = (main.baseline - word.baseline) / main.size
        is_small = bool(groups) and word.size < _LARGEST_SCRIPT * main.size and re.search(r"\w|[-+−()]", word.text)
        position = 1 if is_small and rise > 0.18 else -1 if is_small and rise < -0.06 else 0
        if groups and groups[-1][0] == position:
            groups[-1][1].append(word)
        else:
            groups.append((position, [word]))
    pieces = [(position, joined(words)) for position, words in groups]
    for place, (position, piece) in enumerate(pieces):
        slash, below = (*pieces[place + 1 : place + 3], None, None)[:2]
        if position == 1 and slash and below and slash[1].text == "/" and below[0] == -1:
            piece.text, slash[1].text, below[1].text = fraction(piece.text, below[1].text), "", ""
        elif position == 1 and piece.text == "o":
            piece.text = "°"
        elif position and piece.text and piece.text not in ("st", "nd", "rd", "th"):
            before = pieces[place - 1][1]
            before.text = re.sub(f"{FRACTION_EDGE}([^{FRACTION_EDGE}]*){FRACTION_EDGE}$", r"(\1)", before.text)
            is_before_digit = slash and slash[1].text[:1].isdigit()
            piece.text = f"{'^' if position > 0 else '_'}{grouped(settled(piece.text))}"
            if is_before_digit:
                piece.text += " "
            piece.left = min(piece.left, before.right)
    return replace(joined([piece for _, piece in pieces]), baseline=main.baseline, size=main.size)


def joined(spans: Sequence[Span]) -> Span:
    """As one span, with a space or a tab for each gap."""
    first, text = spans[0], spans[0].text
    if len(spans) == 1:
        return first
    for before, span in pairwise(spans):
        gap = (span.left - before.right) / max(before.size, span.size)
        # A bold number with no space after it is no decimal, as in 3.2025年.
        ends_label = before.is_bold and not span.is_bold and re.fullmatch(r"\d+[.．]", text)
        is_between_numbers = text[-1:].isdigit() and re.match(r"[-−]?\d", span.text)
        if gap >= (_GAP_BETWEEN_CELLS if is_between_numbers else WIDE_GAP):
            text += "\t"
        elif ends_label or (gap > _SPACE and (_takes_space(text, span.text) or gap > 0.8)):
            text += " "
        text += span.text
    box, widest = around(spans), max(spans, key=lambda span: span.width)
    return Span(
        *(box.left, box.top, box.right, box.bottom, text, widest.baseline, widest.size),
        is_bold=all(span.is_bold for span in spans if re.search(r"[^\W\d_]", span.text))
        and any(span.is_bold for span in spans),
        is_boxed=widest.is_boxed,
        red="".join(span.red for span in spans),
        flags=tuple(dict.fromkeys(flag for span in spans for flag in span.flags)),
    )


def _takes_space(before: str, after: str) -> bool:
    """Chinese is set with small gaps around its digits and signs, which mean nothing."""
    is_label = re.fullmatch(r"\(?\w{1,3}[.)．]", before) and not HAN.search(before)
    return bool(is_label) or not (_WIDE_CHARACTER.match(before[-1:]) or _WIDE_CHARACTER.match(after))


def rows_of(spans: Iterable[Span]) -> list[list[Span]]:
    """Spans on one baseline, from left to right. A table or a picture is a row of its own."""
    rows: list[list[Span]] = []
    current: list[Span] = []
    for span in sorted(spans, key=lambda span: span.baseline):
        is_level = current and span.baseline - current[0].baseline < 0.42 * max(span.size, current[0].size)
        overlaps = is_level and any(
            min(each.right, span.right) - max(each.left, span.left) > span.size for each in current
        )
        if span.kind != "paragraph":
            rows.append([span])
        elif is_level and not overlaps:
            current.append(span)
        else:
            rows.append(current := [span])
    return [sorted(row, key=lambda span: span.left) for row in rows]


def text_in(glyphs: Sequence[Span]) -> str:
    """The lines of a cell, or of one side of a fraction."""
    return "\n".join(joined(row).text for row in rows_of(spans_of(glyphs)))
