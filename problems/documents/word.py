"""A Word file as lines, with the numbers that Word adds, its tables and its equations."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx

from kemrp.core.errors import InputError
from kemrp.core.io.files import refuse_oversize

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_SYMBOL_FONT = {"F0B4": "×", "F0B8": "÷", "F070": "π", "F0B0": "°", "F0A3": "≤", "F0B3": "≥", "F02D": "-", "F0D0": "∠"}
_PICTURES = (f"{_W}drawing", f"{_W}pict", f"{_W}object")
_UNSEEN = (f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", _FALLBACK)
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]


def read_word(path: Path, content: bytes) -> tuple[list[str], list[str]]:
    """The lines of the body, and those of the headers and footers."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            refuse_oversize(path, sum(member.file_size for member in archive.infolist()))
        document = docx.Document(io.BytesIO(content))
        parts = {relation.reltype.rpartition("/")[2]: relation for relation in document.part.rels.values()}
        numbering = _Numbering(parts["numbering"].target_part.element if "numbering" in parts else None, document)
        around = (each.target_part for each in document.part.rels.values() if re.search("(head|foot)er$", each.reltype))
        margins = [line for part in around for line in _lines(part.element, numbering) if line.strip()]
        return list(_lines(document.element.body, numbering)), list(dict.fromkeys(margins))
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in zipfile, XML or python-docx, each in its own way.
        raise InputError(f"{path} is not a readable Word file ({error}): save it again as .docx or PDF.") from None


def _setting(element: Any, path: str) -> str | None:
    found = None if element is None else element.find("/".join(_W + tag for tag in path.split("/")))
    return None if found is None else str(found.get(f"{_W}val", ""))


class _Numbering:
    """Word stores no numbers, only the list and level of each paragraph."""

    def __init__(self, definitions: Any, document: Any) -> None:
        self._styles = {style.get(f"{_W}styleId"): style for style in document.styles.element.iter(f"{_W}style")}
        found = [] if definitions is None else list(definitions)
        self._lists = {each.get(f"{_W}numId"): each for each in found if each.tag == f"{_W}num"}
        self._formats = {each.get(f"{_W}abstractNumId"): each for each in found if each.tag == f"{_W}abstractNum"}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str | None, int]] = set()

    def label(self, paragraph: Any) -> str:
        style = self._styles.get(_setting(paragraph, "pPr/pStyle"))
        owners = [paragraph, style, self._styles.get(_setting(style, "basedOn"))]
        name, depth = (
            next(filter(None, (_setting(each, f"pPr/numPr/{tag}") for each in owners)), None)
            for tag in ("numId", "ilvl")
        )
        if name not in self._lists or (shared := _setting(self._lists[name], "abstractNumId")) not in self._formats:
            return ""
        levels = {int(each.get(f"{_W}ilvl")): each for each in self._formats[shared].iter(f"{_W}lvl")}
        level, counts = int(depth or 0), self._counts[shared]
        if _setting(levels.get(level), "numFmt") in ("bullet", None):
            return "• "
        restart = self._lists[name].find(f"{_W}lvlOverride[@{_W}ilvl='{level}']")
        start = _setting(restart, "startOverride") if (name, level) not in self._begun else None
        counts[level] = int(start or counts.get(level, int(_setting(levels[level], "start") or 1) - 1) + 1)
        self._begun.add((name, level))
        for deeper in [each for each in counts if each > level]:
            del counts[deeper]

        def numeral(found: re.Match[str]) -> str:
            return _numeral(counts.get(int(found[1]) - 1, 1), _setting(levels.get(int(found[1]) - 1), "numFmt") or "")

        label = re.sub(r"%(\d)", numeral, _setting(levels[level], "lvlText") or "")
        return f"{label}{'.' * label.isalnum()} " if label else ""


def _numeral(number: int, form: str) -> str:
    if form.endswith("Letter") and 0 < number <= 26:
        return chr(ord("A" if form.startswith("upper") else "a") + number - 1)
    if form.endswith("Roman") and 0 < number <= 10:
        return _ROMAN[number - 1]
    if re.match("chinese|japaneseCounting|ideograph", form) and 0 < number <= 10:
        return "一二三四五六七八九十"[number - 1]
    return chr(ord("①") + number - 1) if "Circle" in form and 0 < number <= 20 else str(number)


def _lines(parent: Any, numbering: _Numbering) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}p":
            is_heading = (_setting(element, "pPr/pStyle") or "").startswith(("Heading", "Title"))
            text = numbering.label(element) + _text(element)
            yield from (f"# {text}" if is_heading and text.strip() else text).split("\n")
        elif element.tag == f"{_W}tr":
            cells = [
                [line for line in _lines(cell, numbering) if line.strip()]
                for cell in element.iter(f"{_W}tc")
                if cell.getparent() is element
            ]
            yield from _row(cells)
        elif element.tag not in _UNSEEN:
            yield from _lines(element, numbering)


def _row(cells: list[list[str]]) -> Iterator[str]:
    """A table of data keeps its rows. One that only lays problems out gives their lines in turn."""
    texts = [" ".join(cell) for cell in cells if cell]
    if len(texts) > 1 and re.fullmatch(r"\d+[.、)]?", texts[0]) and re.search("[?？。]", texts[1]):
        yield f"{texts[0].rstrip('.、)')}. {' '.join(texts[1:])}"
    elif any(re.match(r"\d+(?:[.)] |[、．])", text) for text in texts) or len(texts) == 1:
        yield from (line for cell in cells for line in cell)
    else:
        yield " | ".join(" ".join(cell) for cell in cells)


def _text(element: Any) -> str:
    tag = element.tag
    if tag in (f"{_W}t", f"{_M}t"):
        return str(element.text or "")
    if tag in _PICTURES:
        boxes = [_text(line) for box in element.iter(f"{_W}txbxContent") for line in box.iter(f"{_W}p")]
        return "".join(f"\n{line}" for line in boxes) or " [figure] "
    if tag == f"{_W}sym":
        return _SYMBOL_FONT.get(element.get(f"{_W}char", "").upper(), "�")
    if tag in _UNSEEN or _setting(element, "rPr/vanish") == "":
        return ""
    if tag.startswith(_M) and (formula := _formula(element)) is not None:
        return formula
    text = _SIGNS.get(tag, "") + "".join(map(_text, element))
    position = _setting(element, "rPr/vertAlign")
    if (
        position in ("superscript", "subscript")
        and re.fullmatch(r"[-−]?\w{1,4}", text)
        and text not in ("st", "nd", "rd", "th")
    ):
        return f"{'^' if position == 'superscript' else '_'}{_grouped(text)}"
    return text


def _formula(element: Any) -> str | None:
    """Word's equations as keyboard arithmetic; None for what is just the text of its parts."""

    def part(name: str) -> str:
        return " , ".join(_text(each) for each in element.findall(_M + name))

    def bracket(side: str, usual: str) -> str:
        found = element.find(f"{_M}dPr/{_M}{side}Chr")
        return usual if found is None else str(found.get(f"{_M}val"))

    match element.tag.removeprefix(_M):
        case "f":  # The space keeps the 3 of a mixed number apart from its fraction.
            return f" {_grouped(part('num'))}/{_grouped(part('den'))} "
        case "sSup":
            return f"{part('e')}^{_grouped(part('sup'))} "
        case "sSub":
            return f"{part('e')}_{part('sub')} "
        case "sSubSup":
            return f"{part('e')}_{part('sub')}^{_grouped(part('sup'))} "
        case "rad":
            return f"root({part('e')}, {part('deg')})" if part("deg") else f"sqrt({part('e')})"
        case "d":
            return f"{bracket('beg', '(')}{part('e')}{bracket('end', ')')}"
        case "eqArr" | "mr":
            return f"{part('e')} "
    return None


def _grouped(text: str) -> str:
    return text.strip() if re.fullmatch(r"[\d.]+|\w", text.strip()) else f"({text.strip()})"
