"""A PDF as blocks. A page with no text is a scan, and is read as a picture."""

import base64
import json
import re
import threading
import time
import zlib
from collections.abc import Generator
from contextlib import closing, suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import psutil
import pypdfium2 as pdfium
from PIL.Image import Image

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.files import refuse_oversize
from kemrp.core.processes import Child
from kemrp.problems.blocks import Block, Document, Region
from kemrp.problems.documents.pages.layout import Page, blocks_of
from kemrp.problems.documents.pdf.page import read_page
from kemrp.problems.documents.pictures import PictureReader

_SCAN_PIXELS = 2000
"""The longer side of a scanned page as it is rendered for reading."""
_PIECE_SCALE = 2
"""Pixels to a point, for the piece of a page that is shown beside a problem."""
_FEWEST_CHARACTERS = 5
"""A page with fewer legible characters has no text of its own."""
_FEWEST_ON_A_PICTURE = 60
"""The same for a page that is mostly one picture, where a few characters may be only a stamp or a footer."""
_STREAM = re.compile(rb"(?<!end)stream\r?\n(?=[\x08-\x78])")
_RENDERING = threading.Lock()
"""PDFium must not be called from two threads at once."""


def read_pdf(path: Path, content: bytes, pictures: PictureReader) -> Document:
    _refuse_oversize_streams(path, content)
    pages: list[Page | Region] = []
    with closing(_contents(path, content)) as all_contents:
        for number, contents in enumerate(all_contents, 1):
            whole = Region(number, 0, 0, contents["width"], contents["height"])
            pages.append(whole if _is_scan(contents) else read_page(number, contents))
    blocks: list[Block] = []
    for _, group in groupby(pages, type):
        run = list(group)
        blocks += blocks_of([page for page in run if isinstance(page, Page)])
        for scan in (page for page in run if isinstance(page, Region)):
            scale = _SCAN_PIXELS / max(scan.right, scan.bottom)
            blocks += pictures.blocks(_rendered(content, scan, scale), scan.page, scale)
    return Document(blocks, partial(_rendered, content), pictures.read_by)


def _is_scan(contents: dict[str, Any]) -> bool:
    """Also a page whose letters are outlines, or in a font that does not say what they are."""
    glyphs, area = contents["glyphs"], contents["width"] * contents["height"]
    legible = sum(each["is_upright"] and each["is_mapped"] and each["text"].isprintable() for each in glyphs)
    is_a_picture = any((right - left) * (bottom - top) > area / 2 for left, top, right, bottom in contents["images"])
    if legible < (_FEWEST_ON_A_PICTURE if is_a_picture else _FEWEST_CHARACTERS):
        return bool(is_a_picture or len(contents["shapes"]) > 50 or len(glyphs) > 2 * _FEWEST_CHARACTERS)
    return 2 * legible < len(glyphs)


def _refuse_oversize_streams(path: Path, content: bytes) -> None:
    """Unpacks a piece at a time and keeps none. Pictures are left out: they are unpacked only to show a page."""
    size, view = 0, memoryview(content)
    for found in _STREAM.finditer(content):
        if (
            b"/Image"
            in content[max(0, found.start() - 400) : found.start()].rpartition(b" obj")[2].partition(b"/Resources")[0]
        ):
            continue
        unpacker, position = zlib.decompressobj(), found.end()
        with suppress(zlib.error):
            while not unpacker.eof and position < len(content):
                size += len(unpacker.decompress(view[position : position + 4096]))
                position += 4096
                refuse_oversize(path, size)


def _contents(path: Path, content: bytes) -> Generator[dict[str, Any], None, None]:
    child = Child(Path(__file__).with_name("contents.py"), keep_log=False)
    threading.Thread(target=_stop_if_too_large, args=(child,), daemon=True).start()

    def reply() -> dict[str, Any]:
        if not (line := child.receive()).endswith("}"):
            raise InputError(
                f"{path} is too large when unpacked, or damaged: "
                f"the limit is {limits.PDF_MEMORY_BYTES // 10**6} MB of memory to read it."
            )
        found: dict[str, Any] = json.loads(line)
        if "error" in found:
            raise InputError(f"{path} is not a readable PDF ({found['error']}).")
        return found

    try:
        child.send({"content": base64.b64encode(content).decode(), "most_characters": limits.PAGE_CHARACTERS})
        if (count := reply()["pages"]) > limits.DOCUMENT_PAGES:
            raise InputError(f"{path} has {count:,} pages: the limit is {limits.DOCUMENT_PAGES}.")
        for number in range(1, count + 1):
            if "glyphs" not in (contents := reply()):
                raise InputError(
                    f"{path}, page {number} holds too much: the limit is {limits.PAGE_CHARACTERS:,} characters."
                )
            yield contents
    finally:
        child.stop()


def _stop_if_too_large(child: Child) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(child.process.pid)
        while child.is_running:
            if process.memory_info().rss > limits.PDF_MEMORY_BYTES:
                child.process.kill()
            time.sleep(0.02)


def _rendered(content: bytes, region: Region, scale: float = _PIECE_SCALE) -> Image:
    with _RENDERING, closing(pdfium.PdfDocument(content)) as document:
        page = document[region.page - 1]
        width, height = page.get_size()
        margins = (region.left, height - region.bottom, width - region.right, region.top)
        scale = min(scale, _SCAN_PIXELS / max(region.right - region.left, region.bottom - region.top))
        picture: Image = page.render(scale, crop=[max(0, each) for each in margins]).to_pil().convert("RGB")
        return picture
