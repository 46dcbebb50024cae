"""A PDF as lines. A page with no text is a scan, and is read as a picture."""

import io
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pdfplumber
from PIL.Image import Image

from kemrp.core import limits
from kemrp.core.errors import InputError, KemrpError
from kemrp.problems.documents.layout import Box, lines_of

_SCAN_PIXELS = 2200
_FEWEST_CHARACTERS = 5
_SMALLEST_FIGURE = 40
# A font may name a radical in place of the character that looks like it, such as ⽶ for 米. Unicode relates only some.
_LOOK_ALIKES = {code: normalize("NFKC", chr(code)) for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))}
_LOOK_ALIKES |= {
    ord(radical): character
    for radical, character in zip(
        "⺟⺠⻁⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "母民虎西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
        strict=True,
    )
}
Character = dict[str, Any]


def read_pdf(path: Path, content: bytes, read_picture: Callable[[Image], list[str]]) -> list[str]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # It warns of fonts and boxes, which are not read.
    lines: list[str] = []
    try:
        with pdfplumber.open(io.BytesIO(content)) as pdf:
            if len(pdf.pages) > limits.DOCUMENT_PAGES:
                raise InputError(f"{path} has {len(pdf.pages):,} pages: the limit is {limits.DOCUMENT_PAGES}.")
            for page in pdf.pages:
                if len(page.chars) >= _FEWEST_CHARACTERS:
                    lines += lines_of([*_words(page), *_figures(page)])
                elif page.images or page.curves:
                    lines += read_picture(page.to_image(72 * _SCAN_PIXELS / max(page.width, page.height)).original)
                page.close()
    except KemrpError:
        raise
    except Exception as error:  # A damaged file or a password fails in pdfminer or pdfium, each in its own way.
        raise InputError(f"{path} is not a readable PDF ({error or 'it may have a password'}).") from None
    return lines


def _figures(page: Any) -> Iterator[Box]:
    """Not a picture behind the text, nor a logo in the margin."""
    for image in page.images:
        is_inside = 0.12 < (image["top"] + image["bottom"]) / 2 / page.height < 0.92
        if is_inside and min(image["width"], image["height"]) > _SMALLEST_FIGURE and image["height"] < page.height / 2:
            yield Box("[figure]", image["x0"], image["bottom"] - 10, image["x0"] + 10, image["bottom"])


def _words(page: Any) -> Iterator[Box]:
    characters = _with_fractions(page.dedupe_chars().chars, [*page.lines, *page.rects])
    word: list[Character] = []
    text, is_raised = "", False
    for character in characters:
        last = word[-1] if word else character
        base = max(word, key=lambda each: each["size"], default=character)
        gap, rise = character["x0"] - last["x1"], base["bottom"] - character["bottom"]
        if word and (character["text"].isspace() or abs(gap) > base["size"] / 5 or abs(rise) > base["size"] * 0.8):
            yield _box(text + ")" * is_raised, word)
            word, text, is_raised = [], "", False
        if character["text"].isspace():
            continue
        raised = bool(word) and character["size"] < 0.9 * base["size"] and rise > base["size"] / 5
        text += ("^(" if raised and not is_raised else ")" if is_raised and not raised else "") + character["text"]
        word, is_raised = [*word, character], raised
    if word:
        yield _box(text + ")" * is_raised, word)


def _box(text: str, word: list[Character]) -> Box:
    text = re.sub(r"\^\((\d+|\w)\)", r"^\1", re.sub(r"\^\((st|nd|rd|th)\)", r"\1", text))
    base = max(word, key=lambda each: each["size"])
    return Box(text.translate(_LOOK_ALIKES), word[0]["x0"], base["top"], word[-1]["x1"], base["bottom"])


def _with_fractions(characters: list[Character], rules: list[Character]) -> list[Character]:
    """A short rule with characters close above and below it is a fraction, and becomes one piece of text."""
    replaced: dict[int, Character | None] = {}
    for rule in [each for each in rules if each["height"] < 2 and 2 < each["width"] < 60][:500]:
        near = [
            each
            for each in characters
            if rule["x0"] - 1 < each["x0"] and each["x1"] < rule["x1"] + 1 and not each["text"].isspace()
            if abs((each["top"] + each["bottom"]) / 2 - rule["top"]) < each["size"]
        ]
        sides = [
            [each for each in near if (each["top"] + each["bottom"] > 2 * rule["top"]) == side]
            for side in (False, True)
        ]
        widest = max((side[-1]["x1"] - side[0]["x0"] for side in sides if side), default=0)
        if all(sides) and widest > rule["width"] - near[0]["size"]:  # A table's border is wider than its cells' text.
            texts = ["".join(each["text"] for each in side) for side in sides]
            text, half = "/".join(each if each.isalnum() else f"({each})" for each in texts), near[0]["size"] / 2
            place = {"x0": rule["x0"], "x1": rule["x1"], "top": rule["top"] - half, "bottom": rule["top"] + half}
            replaced |= dict.fromkeys(map(id, near)) | {id(near[0]): place | {"text": text, "size": 2 * half}}
    kept: list[Character] = []
    for character in characters:
        if id(character) not in replaced:
            kept.append(character)
        elif fraction := replaced[id(character)]:
            kept += [fraction | {"text": " "}, fraction, fraction | {"text": " "}]
    return kept
