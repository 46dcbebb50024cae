"""A photo or a scan as blocks, read by a chat model that takes pictures, or else by RapidOCR."""

import io
import math
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.extras import require_extra
from kemrp.core.io.json_rows import filled_lines
from kemrp.problems.blocks import Block, Document, Region
from kemrp.problems.documents.pages.geometry import Span
from kemrp.problems.documents.pages.layout import Page, blocks_of
from kemrp.problems.documents.text import text_blocks
from kemrp.problems.flags import SCANNED_FORMULA, UNSURE_SCAN, Flag
from kemrp.problems.line_kinds import ARITHMETIC, STARTS_A_PROBLEM, is_bare

_LONGEST_SIDE = 2000
_LEAST_CONFIDENCE = 0.9
OCR = "RapidOCR"

ImageReaderLoader = Callable[[], tuple[str, Callable[[bytes], str]] | None]
"""Gives a model's name and a function from a JPEG to its text, or None if the model takes no pictures."""


class PictureReader:
    def __init__(self, image_reader: ImageReaderLoader | None = None) -> None:
        self._image_reader, self.read_by = image_reader, ""

    def blocks(self, picture: Image.Image, page: int, scale: float = 1) -> list[Block]:
        """`scale` is the picture's pixels to each unit of the blocks' regions."""
        whole = Region(page, 0, 0, picture.width / scale, picture.height / scale)
        if model := self._image_reader and self._image_reader():
            name, transcribe = model
            picture.save(content := io.BytesIO(), "JPEG", quality=90)
            self.read_by, text = name, transcribe(content.getvalue())
            blocks = text_blocks(text, filled_lines(text, self.read_by), is_markdown=True)
            return [replace(block, place=f"page {page}", regions=(whole,)) for block in blocks]
        self.read_by = OCR
        spans, tilt = _recognised(picture)
        blocks = list(map(_with_formula_flag, blocks_of([Page(page, picture.height, spans, [])], has_fonts=False)))
        return [replace(block, regions=tuple(_tilted(each, tilt, scale) for each in block.regions)) for block in blocks]


def _with_formula_flag(block: Block) -> Block:
    """OCR reads 2³ as 23, and is sure of it. Numbers in a sentence are seldom raised or stacked."""
    text = block.text[label.end() :] if (label := STARTS_A_PROBLEM.match(block.text)) else block.text
    is_formula = is_bare(text) or ARITHMETIC.search(text) or re.search(r"\d\s?=|[a-z]\d|fraction|分数|循环", text)
    return replace(block, flags=(*block.flags, Flag(SCANNED_FORMULA))) if is_formula else block


def read_picture(path: Path, content: bytes, reader: PictureReader) -> Document:
    pages = [_on_white(page) for page in _open_picture(path, content)]

    def picture_of(region: Region) -> Image.Image:
        page = pages[region.page - 1]
        return page.crop(
            (max(0, region.left), max(0, region.top), min(page.width, region.right), min(page.height, region.bottom))
        )

    blocks = [block for number, page in enumerate(pages, 1) for block in reader.blocks(page, number)]
    return Document(blocks, picture_of, reader.read_by)


def _on_white(picture: Image.Image) -> Image.Image:
    picture = picture.convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def _open_picture(path: Path, content: bytes) -> list[Image.Image]:
    """Each page of it, the right way up."""
    too_large = InputError(f"{path} is too large: the limit is {limits.PICTURE_PIXELS // 10**6} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(content))
        pages = []
        for number in range(getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1):
            picture.seek(number)
            if picture.width * picture.height > limits.PICTURE_PIXELS:
                raise too_large
            if number == limits.DOCUMENT_PAGES:
                raise InputError(f"{path} has too many pages: the limit is {limits.DOCUMENT_PAGES}.")
            pages.append(ImageOps.exif_transpose(picture))
            pages[-1].thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        return pages
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError) as error:
        raise InputError(f"{path} is not a readable picture ({error}): save it as JPEG or PNG.") from None


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or onnxruntime reports to its maker.
    require_extra("ocr", "Reading a picture without a model that sees")
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def _recognised(picture: Image.Image) -> tuple[list[Span], float]:
    """The spans as they would be on a level page, and the angle by which the picture is tilted."""
    found = _engine()(picture)
    if not found.txts:
        return [], 0
    corners = np.asarray(found.boxes, float)
    edges = corners[:, 1] - corners[:, 0]
    long_edges = edges[edges[:, 0] >= np.median(edges[:, 0])]
    tilt = median(math.atan2(rise, run) for run, rise in long_edges)
    level = corners @ _rotation(tilt)
    size = 0.8 * float(np.median(level[:, 2:, 1].mean(1) - level[:, :2, 1].mean(1)))
    spans = []
    for text, score, box in zip(found.txts, found.scores, level, strict=True):
        top, bottom = box[:2, 1].mean(), box[2:, 1].mean()
        # A line that is far taller than the others holds something stacked, such as a fraction.
        is_unsure = score < _LEAST_CONFIDENCE or (bottom - top > 2 * size and re.search(r"\d", text))
        span = Span(box[:, 0].min(), top, box[:, 0].max(), bottom, text.strip(), (top + bottom) / 2 + 0.3 * size, size)
        span.flags = (Flag(UNSURE_SCAN),) if is_unsure else ()
        spans.append(span)
    return [span for span in spans if span.text], tilt


def _rotation(angle: float) -> Any:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _tilted(region: Region, tilt: float, scale: float) -> Region:
    corners = np.array([(x, y) for x in (region.left, region.right) for y in (region.top, region.bottom)])
    corners = corners @ _rotation(-tilt) / scale
    return Region(region.page, *map(float, corners.min(0)), *map(float, corners.max(0)))
