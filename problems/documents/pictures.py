"""A photo or a scan as lines, read by a chat model that sees or else by RapidOCR."""

import io
import math
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.problems.documents.layout import Box, lines_of

_LONGEST_SIDE = 2000
OCR = "RapidOCR"

Eyes = Callable[[], tuple[str, Callable[[bytes], str]] | None]
"""Gives a model's name and a function from a JPEG to its text, or None if the model does not see."""


class PictureReader:
    def __init__(self, eyes: Eyes | None = None) -> None:
        self._eyes, self.read_by = eyes, ""

    def lines(self, picture: Image.Image) -> list[str]:
        picture = picture.convert("RGBA")
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        if model := self._eyes and self._eyes():
            picture.save(content := io.BytesIO(), "JPEG", quality=90)
            self.read_by = model[0]
            return model[1](content.getvalue()).splitlines()
        self.read_by = OCR
        return _recognised(picture)


def open_picture(path: Path, content: bytes) -> list[Image.Image]:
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
    try:
        from rapidocr import RapidOCR
    except ImportError:
        raise InputError(
            "To read a picture, install the extra `ocr` (`uv sync --extra ocr`), or use a model that sees."
        ) from None
    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def _recognised(picture: Image.Image) -> list[str]:
    found = _engine()(picture)
    if not found.txts:
        return []
    corners = np.asarray(found.boxes, float)
    edges = corners[:, 1] - corners[:, 0]
    long_edges = edges[edges[:, 0] >= np.median(edges[:, 0])]
    tilt = median(math.atan2(rise, run) for run, rise in long_edges)
    level = corners @ np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
    boxes = [
        Box(text.strip(), box[:, 0].min(), box[:2, 1].mean(), box[:, 0].max(), box[2:, 1].mean())
        for text, box in zip(found.txts, level, strict=True)
        if text.strip()
    ]
    return lines_of(boxes)
