"""The XML inside a Word file, with its styles and the numbers of its lists."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.files import refuse_oversize

_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"]
_PARAGRAPH = re.compile(rb"<(?:\w{1,9}:)?p[ />]")
_CHUNK = 1 << 20
_DEEPEST_STYLE = 10


class Package:
    def __init__(self, path: Path, content: bytes) -> None:
        self._path, self._archive = path, zipfile.ZipFile(io.BytesIO(content))
        refuse_oversize(path, sum(member.file_size for member in self._archive.infolist()))
        self._paragraphs = self._tags = 0

    def parts(self, pattern: str) -> list[Element]:
        """The parts whose names match. Tags lose their namespaces, but those of an equation start with `m_`."""
        return [
            self._parsed(name) for name in sorted(self._archive.namelist()) if re.fullmatch(f"word/{pattern}.xml", name)
        ]

    def _parsed(self, name: str) -> Element:
        for chunk in self._chunks(name):  # Counting is quick and takes no memory, unlike building the tree.
            self._paragraphs += len(_PARAGRAPH.findall(chunk))
            self._tags += chunk.count(b"<")
            if self._paragraphs > limits.DOCUMENT_PARAGRAPHS:
                raise InputError(f"{self._path} has too many paragraphs: the limit is {limits.DOCUMENT_PARAGRAPHS:,}.")
            if self._tags > limits.DOCUMENT_TAGS:
                raise InputError(f"{self._path} is too large: the limit is {limits.DOCUMENT_TAGS:,} XML tags.")
        parser = XMLParser(target=_WithoutNamespaces())
        for chunk in self._chunks(name):
            parser.feed(chunk)
        root: Element = parser.close()
        return root

    def _chunks(self, name: str) -> Iterator[bytes]:
        with self._archive.open(name) as part:
            yield from iter(lambda: part.read(_CHUNK), b"")


class _WithoutNamespaces:
    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self.data, self.close = self._builder.data, self._builder.close

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._builder.start(_short(tag), {_short(name).removeprefix("m_"): value for name, value in attributes.items()})

    def end(self, tag: str) -> None:
        self._builder.end(_short(tag))

    def doctype(self, *_: object) -> None:
        raise ValueError("it defines entities, which Word never does")


@cache
def _short(name: str) -> str:
    namespace, _, local = name.rpartition("}")
    return f"m_{local}" if namespace.endswith("/math") else local


def setting(element: Element | None, path: str, attribute: str = "val") -> str | None:
    found = None if element is None else element.find(path)
    return None if found is None else found.get(attribute, "")


class Styles:
    def __init__(self, definitions: list[Element]) -> None:
        self._styles = {style.get("styleId"): style for each in definitions for style in each.iter("style")}

    def chain(self, name: str | None) -> list[Element]:
        """The style, and then those that it is based on."""
        styles: list[Element] = []
        while name in self._styles and len(styles) < _DEEPEST_STYLE:
            styles.append(self._styles[name])
            name = setting(styles[-1], "basedOn")
        return styles


def inherited(owners: list[Element], path: str, attribute: str = "val") -> str | None:
    return next((value for owner in owners if (value := setting(owner, path, attribute)) is not None), None)


class Numbering:
    """Word stores no numbers, only the list and level of each paragraph."""

    def __init__(self, definitions: list[Element]) -> None:
        self._lists = {each.get("numId"): each for part in definitions for each in part.findall("num")}
        self._formats = {
            each.get("abstractNumId"): each for part in definitions for each in part.findall("abstractNum")
        }
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str | None, int]] = set()

    def label(self, owners: list[Element]) -> tuple[str, int]:
        """The next label and its depth, for a paragraph and its styles."""
        name, level = inherited(owners, "pPr/numPr/numId"), int(inherited(owners, "pPr/numPr/ilvl") or 0)
        if name not in self._lists or (shared := setting(self._lists[name], "abstractNumId")) not in self._formats:
            return "", 0
        definitions = [*self._formats[shared].iter("lvl"), *self._lists[name].iter("lvl")]
        levels, counts = {int(each.get("ilvl", 0)): each for each in definitions}, self._counts[shared]
        if level not in levels or setting(levels[level], ".//numFmt") == "none":
            return "", level
        if setting(levels[level], ".//numFmt") == "bullet":
            return "• " if (setting(levels[level], "lvlText") or "").strip() else "", level
        restart = self._lists[name].find(f"lvlOverride[@ilvl='{level}']")
        start = setting(restart, "startOverride") if (name, level) not in self._begun else None
        counts[level] = int(start or counts.get(level, int(setting(levels[level], "start") or 1) - 1) + 1)
        self._begun.add((name, level))
        for deeper in [each for each in counts if each > level]:
            del counts[deeper]

        def numeral(found: re.Match[str]) -> str:
            return _numeral(counts.get(int(found[1]) - 1, 1), setting(levels.get(int(found[1]) - 1), ".//numFmt") or "")

        label = re.sub(r"%(\d)", numeral, setting(levels[level], "lvlText") or "").strip()
        if level and re.fullmatch(r"\d+\.\d+\.?", label):  # 2.1 under problem 2 would pass for a decimal.
            label = f"({counts[level]})"
        if label.isascii() and label.isalnum():
            label += "."
        return f"{label} " if label else "", level


def _numeral(number: int, form: str) -> str:
    if form.endswith("Letter") and 0 < number <= 26:
        return chr(ord("A" if form.startswith("upper") else "a") + number - 1)
    if form.endswith("Roman") and 0 < number <= len(_ROMAN):
        return _ROMAN[number - 1].upper() if form.startswith("upper") else _ROMAN[number - 1]
    if re.match("chinese|japaneseCounting|ideograph|taiwanese", form) and 0 < number < 20:
        last = "十一二三四五六七八九"[number % 10]
        return f"十{last}" if number > 10 else last
    return chr(ord("①") + number - 1) if "Circle" in form and 0 < number <= 20 else str(number)
