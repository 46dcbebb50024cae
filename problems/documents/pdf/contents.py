"""What is on each page of a PDF: characters, lines, shapes and pictures, measured from the top left corner.

It runs in a process of its own, so that a file that exhausts memory or crashes PDFium harms nothing else.
It reads one line of JSON, and writes one for the document and one for each page.
"""

import base64
import ctypes
import json
import math
import re
import sys
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_THICKEST_LINE = 2.6
_UPRIGHT = math.radians(8)
_BOLD = re.compile(r"bold|black|heavy|demi|bx\d|simhei", re.IGNORECASE)
_UNSEEN_ANNOTATIONS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_TEXT)
# UTF-16 writes the letters of a formula's font as surrogate pairs.
_HIGH_SURROGATES = range(0xD800, 0xDC00)
_LOW_SURROGATES = range(0xDC00, 0xE000)
_MOST_OBJECTS = 200_000


def contents(page: Any, most_characters: int) -> dict[str, Any]:
    """A page with more characters than that has only their `count`."""
    left, bottom, right, top = page.get_bbox()
    turn = pdfium.PdfMatrix(1, 0, 0, -1, -left, top)
    width, height = right - left, top - bottom
    for _ in range(page.get_rotation() // 90):
        turn, width, height = turn.multiply(pdfium.PdfMatrix(0, 1, -1, 0, height, 0)), height, width
    text = page.get_textpage()
    found: dict[str, Any] = {"width": width, "height": height, "count": text.count_chars()}
    if found["count"] > most_characters or raw.FPDFPage_CountObjects(page) > _MOST_OBJECTS:
        return found
    found |= {"glyphs": list(_glyphs(text, turn)), "lines": [], "shapes": [], "fills": [], "images": []}
    for each in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]):
        outer, form = pdfium.PdfMatrix(), each.container
        while form:
            outer, form = outer.multiply(form.get_matrix()), form.container
        outer = outer.multiply(turn)
        box = outer.on_rect(*each.get_bounds())
        if each.type == raw.FPDF_PAGEOBJ_IMAGE:  # TeX may draw a line as a picture of one pixel.
            found["lines" if _is_thin(box) else "images"].append(box)
        else:
            for kind, piece in _pieces(each, each.get_matrix().multiply(outer)):
                found[kind].append(piece)
    found["shapes"] += [turn.on_rect(*box) for box in _annotations(page)]
    return found


def _glyphs(text: Any, turn: Any) -> Iterator[dict[str, Any]]:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    font, colour = ctypes.create_string_buffer(128), [ctypes.c_uint() for _ in range(4)]
    codes = [raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars())]
    for index, (before, code, after) in enumerate(zip([0, *codes], codes, [*codes[1:], 0], strict=False)):
        if code in _HIGH_SURROGATES and after in _LOW_SURROGATES:
            continue
        if before in _HIGH_SURROGATES and code in _LOW_SURROGATES:
            code = 0x10000 + (before - _HIGH_SURROGATES.start) * 0x400 + code - _LOW_SURROGATES.start
        ink = turn.on_rect(*text.get_charbox(index))
        is_empty = min(ink[2] - ink[0], ink[3] - ink[1]) < 0.05
        if raw.FPDFText_IsGenerated(text, index) or (code in (9, 10, 13, 32, 0xA0, 0x3000) and is_empty):
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
        raw.FPDFText_GetFillColor(text, index, *colour)
        placed = pdfium.PdfMatrix(matrix.a, matrix.b, matrix.c, matrix.d).multiply(turn)
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
        name, size = font.value.decode(errors="replace"), raw.FPDFText_GetFontSize(text, index)
        is_mapped = not raw.FPDFText_HasUnicodeMapError(text, index)
        ends_line = raw.FPDFText_IsHyphen(text, index) == 1
        yield {
            "text": "-" if ends_line else chr(min(code, sys.maxunicode)),
            "ends_line": ends_line,
            "is_mapped": is_mapped,
            "origin": turn.on_point(x.value, y.value),
            "ink": ink,
            "right": turn.on_rect(*text.get_charbox(index, loose=True))[2],
            "size": abs(size * (placed.a * placed.d - placed.b * placed.c)) / (math.hypot(placed.a, placed.b) or 1),
            "is_upright": abs(math.atan2(placed.b * size, placed.a * size)) < _UPRIGHT,
            "font": name,
            "is_bold": bool(_BOLD.search(name)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            "is_visible": mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE,
            "colour": [each.value for each in colour],
        }


def _pieces(path: Any, matrix: Any) -> Iterator[tuple[str, tuple[float, ...]]]:
    """A path as level and upright `lines`, filled rectangles, and other `shapes`. White ones are not seen."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    is_stroked = stroke.value and _is_seen(path, raw.FPDFPageObj_GetStrokeColor)
    if not (is_stroked or (fill.value and _is_seen(path, raw.FPDFPageObj_GetFillColor))):
        return
    strokes: list[list[tuple[float, float]]] = []
    curved: set[int] = set()
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not strokes:
            strokes.append([])
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            curved.add(len(strokes) - 1)
        strokes[-1].append(matrix.on_point(x.value, y.value))
        if raw.FPDFPathSegment_GetClose(segment):
            strokes[-1].append(strokes[-1][0])
    if not strokes:
        return
    whole = _around([point for points in strokes for point in points])
    if _is_thin(whole):  # Also a dotted or a wavy line.
        yield "lines", whole
        return
    sides = [[_around(points[at : at + 2]) for at in range(len(points) - 1)] for points in strokes]
    if curved or not all(min(box[2] - box[0], box[3] - box[1]) < 1 for boxes in sides for box in boxes):
        yield "shapes", whole
        return
    for points, boxes in zip(strokes, sides, strict=True):
        if _is_thin(box := _around(points)):
            yield "lines", box
        elif is_stroked or len(strokes) == 2:  # A frame may be filled as one rectangle with another cut out.
            yield from (("lines", side) for side in boxes)
        else:
            yield "fills", box


def _is_seen(path: Any, get_colour: Any) -> bool:
    red, green, blue, opacity = colour = [ctypes.c_uint() for _ in range(4)]
    return not get_colour(path, *colour) or (opacity.value > 20 and min(red.value, green.value, blue.value) < 250)


def _around(points: list[tuple[float, float]]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _is_thin(box: tuple[float, ...]) -> bool:
    return min(box[2] - box[0], box[3] - box[1]) < _THICKEST_LINE


def _annotations(page: Any) -> Iterator[tuple[float, float, float, float]]:
    """What someone wrote or drew on the page afterwards."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        if raw.FPDFAnnot_GetSubtype(annotation) not in _UNSEEN_ANNOTATIONS and raw.FPDFAnnot_GetRect(annotation, box):
            yield box.left, box.bottom, box.right, box.top
        raw.FPDFPage_CloseAnnot(annotation)


def main() -> None:
    request = json.loads(sys.stdin.readline())
    try:
        document = pdfium.PdfDocument(base64.b64decode(request["content"]))
        print(json.dumps({"pages": len(document)}), flush=True)
        for page in document:
            print(json.dumps(contents(page, request["most_characters"])), flush=True)
            page.close()
    except pdfium.PdfiumError as error:
        print(json.dumps({"error": str(error)}), flush=True)


if __name__ == "__main__":
    main()
