"""From what is on one page of a PDF to its spans of text, tables and figures."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kemrp.problems.blocks import UNREAD
from kemrp.problems.documents.emphasis import is_red
from kemrp.problems.documents.pages.geometry import Box, Span, around, clusters
from kemrp.problems.documents.pages.layout import BREAKING_HYPHEN, Page, usual_size
from kemrp.problems.documents.pages.margins import inside_the_seal
from kemrp.problems.documents.pages.spans import spans_of
from kemrp.problems.documents.pdf.drawings import is_closed, merged_lines, place_signs, table_in, with_figures
from kemrp.problems.documents.pdf.stacks import Stacks
from kemrp.problems.documents.symbols import in_font, plain
from kemrp.problems.flags import GUESSED_LETTER, HAS_A_PICTURE, UNSURE_SCAN, Flag

_MOST_DRAWN = 3_000
"""With more lines or shapes than this, they are taken together as one figure. It keeps the time in bounds."""
# TeX's font of large signs has no names for them. These are the codes of each size of bracket, and of the root.
_TEX_SIGNS = {
    code: sign
    for sign, codes in {
        "(": b"\x00\x10\x12\x20",
        ")": b"\x01\x11\x13\x21",
        "[": b"\x02\x14\x22\x68",
        "]": b"\x03\x15\x23\x69",
        "{": b"\x08\x1a\x28\x6e",
        "}": b"\x09\x1b\x29\x6f",
        "√": b"\x70\x71\x72\x73",
        "⎪": b"\x38\x3a\x3c\x3e",
    }.items()
    for code in codes
}
_TEX_MATH_SIGNS = dict(zip("0fgjp", "′{}|√", strict=True))
_TEX_FONT = re.compile(r"(?:^|\+)(?:CM[A-Z]{1,4}\d|LMRoman|LMSans|SF[A-Z]{2}\d)")
_TEX_TEXT_SIGNS = dict(zip("$\x88£°×÷¼½¾¿", "$•£°×÷¼½¾€", strict=True))
"""TeX may take these from a bitmap font, which has neither a name nor names for them."""
_STAND_IN_LETTERS = "xyzabcmnpq"
"""The names that nameless letters get, in this order."""
_NAMELESS_LETTER = "\ud835"
"""WPS stores only the first half of the code of a letter in a formula."""
_ADOBE_PIECES = str.maketrans("\uf8eb\uf8ec\uf8ed\uf8f6\uf8f7\uf8f8\uf8f1\uf8f2\uf8f3\uf8f4", "⎛⎜⎝⎞⎟⎠⎧⎨⎩⎪")


def read_page(number: int, contents: dict[str, Any]) -> Page:
    whole = Box(0, 0, contents["width"], contents["height"])
    letters: list[Span] = []
    is_tex = any(map(_TEX_FONT.search, {each["font"] for each in contents["glyphs"]}))
    pairs = [(each, _glyph(each, letters, is_tex)) for each in _without_repeats(contents["glyphs"])]
    pairs = [(each, glyph) for each, glyph in pairs if glyph.text.strip()]
    body = inside_the_seal([glyph for _, glyph in pairs], whole)
    lines, shapes, fills, images = (
        [box for each in contents[name] if body.holds(box := Box(*each))]
        for name in ("lines", "shapes", "fills", "images")
    )
    if len(lines) + len(shapes) + len(fills) > _MOST_DRAWN:
        lines, shapes, fills = _simplified(lines, shapes, fills)
    glyphs, outside = list[Span](), list[Span]()
    for each, glyph in pairs:
        is_pale = min(each["colour"][:3]) > 200 or each["colour"][3] < 90
        is_unseen = is_pale and not any(
            box.holds(glyph) for box in (*fills, *shapes, *images) if box.height < whole.height / 2
        )
        (glyphs if body.holds(glyph) and each["is_upright"] and not is_unseen else outside).append(glyph)
    size = usual_size(glyphs)
    stacks = Stacks(glyphs, size)
    spans = _spans(stacks, size, lines, shapes, fills, images)
    outside_text = ["".join(glyph.text for glyph in outside), *(span.text for span in stacks.struck)]
    return Page(number, whole.height, spans, list(filter(None, outside_text)))


def _simplified(lines: list[Box], shapes: list[Box], fills: list[Box]) -> tuple[list[Box], list[Box], list[Box]]:
    """One shape for all that is drawn in each square inch, and the long lines."""
    level, upright, _ = merged_lines(lines)
    long = sorted([*level, *upright], key=lambda line: -max(line.width, line.height))[: _MOST_DRAWN // 3]
    squares: dict[tuple[float, float], list[Box]] = {}
    for box in (*shapes, *fills):
        squares.setdefault((box.x // 72, box.y // 72), []).append(box)
    return long, [around(boxes) for boxes in squares.values()], []


def _without_repeats(glyphs: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Bold may be faked by printing twice, and Word names each letter of a formula twice. A ligature is no repeat."""
    kept: dict[object, dict[str, Any]] = {}
    for place, each in enumerate(glyphs):
        x, y = (round(value / 1.2) for value in each["origin"])
        is_repeat = any((each["text"], x + step, y) in kept for step in (-1, 0, 1)) and each["size"] > 7
        if each["text"] in "ft.·il," or not is_repeat:
            kept[place if each["text"] in "ft.·il," else (each["text"], x, y)] = each
    return list(kept.values())


def _glyph(each: dict[str, Any], letters: list[Span], is_tex: bool) -> Span:
    """`letters` gathers one of each nameless letter."""
    text, font = each["text"].translate(_ADOBE_PIECES), each["font"]
    if re.search("cmex|mathextension", font, re.IGNORECASE) and ord(text) < 0x80:
        text = text if each["is_mapped"] and text in "()[]{}" else _TEX_SIGNS.get(ord(text), UNREAD)
    elif "CMSY" in font and not each["is_mapped"]:
        text = _TEX_MATH_SIGNS.get(text, UNREAD)
    elif is_tex and not font and not each["is_mapped"] and text in _TEX_TEXT_SIGNS:
        text = _TEX_TEXT_SIGNS[text]
    elif each["ends_line"] and _TEX_FONT.search(font):
        text = BREAKING_HYPHEN
    elif text == "¿" and "OpenSymbol" in font:  # LibreOffice puts it after a formula that ends in `=`.
        text = ""
    elif "\uf000" <= text <= "\uf0ff":
        text = in_font(text, "Wingdings" if "wingding" in font.lower() else font)
    elif text in " \xa0\u3000":
        text = ""
    elif not text.isprintable() or (not each["is_mapped"] and not (text.isascii() and text.isalnum())):
        text = "" if text in "\u200b\ufeff\xad" else UNREAD
    (x, baseline), (ink_left, top, ink_right, bottom), size = each["origin"], each["ink"], each["size"] or 1
    is_mark = each["right"] - x < 0.1 * size or not each["is_upright"]  # It takes no room, so only its ink has a place.
    left, right = (ink_left, ink_right) if is_mark else (x, each["right"])
    text = plain(text)
    red = text if is_red(*each["colour"][:3]) else ""
    glyph = Span(left, top, right, bottom, text, baseline, size, each["is_bold"], red=red)
    glyph.flags = () if each["is_visible"] else (Flag(UNSURE_SCAN),)  # A scanner's own reading, behind its picture.
    if each["text"] == _NAMELESS_LETTER:
        _name_letter(glyph, letters)
    return glyph


def _name_letter(glyph: Span, letters: list[Span]) -> None:
    """Letters of one shape get one name, so that the equation is the same whatever they were called."""

    def shape(each: Span) -> tuple[float, ...]:
        return each.width / each.size, each.height / each.size, (each.bottom - each.baseline) / each.size

    same = next((each for each in letters if math.dist(shape(each), shape(glyph)) < 0.012), None)
    glyph.text = same.text if same else _STAND_IN_LETTERS[len(letters) : len(letters) + 1] or UNREAD
    glyph.flags += (Flag(GUESSED_LETTER, glyph.text),)
    if not same:
        letters.append(replace(glyph))


def _spans(
    stacks: Stacks, size: float, lines: list[Box], shapes: list[Box], fills: list[Box], images: list[Box]
) -> list[Span]:
    level, upright, dots = merged_lines(lines)
    grids = [group for group in clusters([*level, *upright], 1.5) if any(line in upright for line in group)]
    ruled = {line for group in grids for line in group}
    stacks.place_marks(dots)
    stacks.join_brackets()
    closed = [
        group
        for group in grids
        if len(group) <= 8
        and is_closed(group)
        and len({round(each.x / 3) for each in group if each in upright}) == 2
        and len({round(each.y / 3) for each in group if each not in upright}) == 2
    ]
    boxes = place_signs([around(group) for group in closed], stacks, size, "□")
    loose = stacks.read_lines([line for line in level if line not in ruled])
    stacks.join_systems()
    drawings = place_signs(shapes, stacks, size, UNREAD) + place_signs(images, stacks, size, UNREAD)
    drawings += place_signs([each for each in fills if each.width < size], stacks, size, "□")
    tables: list[Span] = []
    for group in grids:
        box = around(group)
        if group in closed or len(group) == 1:
            continue
        inside = stacks.near(box, 0, 0)
        if inside and (table := table_in(group, inside)):
            table.flags = tuple({flag for glyph in inside for flag in glyph.flags})
            if any(box.holds(each) for each in drawings):
                table.flags += (Flag(HAS_A_PICTURE),)
            drawings = [each for each in drawings if not box.holds(each)]
            stacks.replace(inside, None)
            tables.append(table)
        else:
            drawings.append(box)
    shaded = [fill for fill in fills if fill.width >= size and not any(table.holds(fill) for table in tables)]
    drawings += [fill for fill in shaded if not stacks.near(fill, 0, 0) and fill.width < 20 * size]
    boxes += [fill for fill in shaded if fill.height > 2.5 * size and fill not in drawings]
    text = spans_of(stacks.glyphs)
    drawings += [line for line in loose if _has_labelled_end(line, text)]
    return with_figures([*text, *tables], drawings, boxes, size)


def _has_labelled_end(line: Box, spans: Sequence[Span]) -> bool:
    """As a segment from A to B has. Any other line divides the page, or is there to write on."""
    ends = [Box(x, line.top, x, line.bottom) for x in (line.left, line.right)]
    return any(re.fullmatch("[A-Z]", span.text) and end.holds(span, 1.5 * span.size) for span in spans for end in ends)
