"""A Word file as blocks, with the numbers that Word adds, its tables, text boxes and equations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element

from kemrp.core.errors import InputError
from kemrp.problems.blocks import DOT_ABOVE, UNDERLINE, UNREAD, Block, Kind, grouped, marked, table_text, tidy
from kemrp.problems.documents.emphasis import is_red, red_flags, without_struck
from kemrp.problems.documents.notation import fraction, settled
from kemrp.problems.documents.symbols import in_font, plain
from kemrp.problems.documents.word.formulas import eq_field, equation
from kemrp.problems.documents.word.package import Numbering, Package, Styles, inherited, setting
from kemrp.problems.flags import HAS_A_PICTURE, Flag

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "footnoteReference": UNREAD}
_UNSEEN = ("del", "moveFrom", "pPr", "rPr", "sectPr", "Fallback", "sdtPr", "m_ctrlPr", "delInstrText")
_OFF = ("0", "false", "off", "none", None)
# These markers enclose raised and lowered text until the whole paragraph is known.
_RAISED = "\x01"
_LOWERED = "\x02"
_END = "\x03"
_STRUCK = "\x05"
"""It encloses text that is struck out until what stands beside that is known."""
_POINT = 12_700
"""Word's drawings are measured in units of which a point has this many."""
_TALLEST_IN_A_LINE = 36 * _POINT
_MOST_COLUMNS = 63
"""Word's limit for a table."""
_EQ = re.compile(r"\s*eq\b(.*)", re.IGNORECASE | re.DOTALL)
_SHAPES = {"rect": "□", "ellipse": "○", "triangle": "△"}


def read_word(path: Path, content: bytes) -> list[Block]:
    try:
        package = Package(path, content)
        reader = _Reader(Styles(package.parts("styles")), Numbering(package.parts("numbering")))
        body = list(reader.blocks(package.parts(r"document\d?")[0]))
        margins = {block.text: block for part in package.parts(r"(head|foot)er\d*") for block in reader.blocks(part)}
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in zipfile, zlib or XML, each in its own way.
        raise InputError(f"{path} is not a readable Word file ({error}): save it again as .docx or PDF.") from None
    return [*(Block("margin", text, "header or footer") for text in margins if text), *body]


@dataclass
class _Paragraph:
    """What is gathered beside a paragraph's text."""

    styles: list[Element]
    floating: list[Block] = field(default_factory=list)
    """Pictures, and the text of boxes."""
    struck: list[str] = field(default_factory=list)
    red: str = ""
    is_bold: bool = True


@dataclass
class _Field:
    code: str = ""
    is_in_code: bool = True
    """False once its stored result has begun."""


class _Reader:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self._styles, self._numbering = styles, numbering
        self._count, self._is_apart = 0, False
        self._fields: list[_Field] = []
        """Those that are open, the innermost last."""

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            if element.tag == "p":
                yield from self._paragraph(element)
            elif element.tag == "tbl":
                yield from self._table(element)
            elif element.tag == "altChunk":
                yield Block("paragraph", UNREAD, self._place)
            elif element.tag not in _UNSEEN:
                yield from self.blocks(element)

    @property
    def _place(self) -> str:
        return f"paragraph {self._count}"

    def _paragraph(self, element: Element) -> Iterator[Block]:
        self._count += 1
        paragraph, place = _Paragraph(self._styles.chain(setting(element, "pPr/pStyle"))), self._place
        text, struck = without_struck(self._text(element, paragraph).replace(_STRUCK * 2, "").split(_STRUCK))
        owners, text = [element, *paragraph.styles], _with_scripts(text)
        is_deleted = not text and element.find("pPr/rPr/del") is not None
        label, depth = ("", 0) if is_deleted else self._numbering.label(owners)
        rank = _heading_rank(owners)
        is_formula = element.find("m_oMathPara") is not None and element.find("r/t") is None
        kind: Kind = "heading" if rank else "item" if label else "formula" if is_formula else "paragraph"
        is_boxed = element.find("pPr/pBdr/left") is not None or element.find("pPr/framePr") is not None
        for at, line in enumerate(f"{label}{text}".split("\n")):
            if line := tidy(line):
                flags = (*red_flags(line, paragraph.red), *struck)
                own_kind = "paragraph" if at and kind == "item" else kind
                is_bold = paragraph.is_bold and not is_formula
                yield Block(own_kind, line, place, rank or depth, self._is_apart, is_bold, is_boxed, flags=flags)
            self._is_apart = not line
        yield from (Block("margin", text, place) for text in paragraph.struck if text.strip())
        yield from paragraph.floating

    def _table(self, element: Element) -> Iterator[Block]:
        """A table inside a table shows that the outer one only lays the page out."""
        place = f"paragraph {self._count + 1}"
        cells = [[(cell, list(self.blocks(cell))) for cell in _children(row, "tc")] for row in _children(element, "tr")]
        blocks = [block for row in cells for _, own in row for block in own]
        has_picture = any(block.kind == "picture" for block in blocks)
        self._is_apart = False
        if any(block.kind == "table" for block in blocks) or all(len(row) == 1 for row in cells):
            is_box = len(cells) == 1 and len(cells[0]) == 1
            yield from (replace(block, is_boxed=is_box) for block in blocks)
            return
        rows = tuple(tuple(text for cell, own in row for text in _cell_texts(cell, own)) for row in cells if row)
        flags = [flag for block in blocks for flag in block.flags]
        if has_picture:
            flags.append(Flag(HAS_A_PICTURE))
        yield from (block for block in blocks if block.kind == "margin")
        if any(map(any, rows)):
            yield Block("table", table_text(rows), place, rows=rows, flags=tuple(dict.fromkeys(flags)))
        elif has_picture or len(rows) > 2:  # An empty grid is something to shade or to count.
            yield Block("picture", "", place)

    def _text(self, element: Element, paragraph: _Paragraph) -> str:
        tag = element.tag
        if tag in _UNSEEN:
            return ""
        if tag in ("r", "m_r"):
            return self._run(element, paragraph)
        if tag == "fldSimple" and (code := _EQ.match(element.get("instr", ""))):
            return eq_field(code[1])
        if tag.startswith("m_") and (text := equation(element, lambda each: self._text(each, paragraph))) is not None:
            return text
        texts = [self._text(child, paragraph) for child in element]
        for place in range(1, len(texts)):
            if element[place].tag.startswith("m_oMath") and _needs_space(
                element[place - 1], texts[place - 1], texts[place]
            ):
                texts[place] = f" {texts[place]}" if element[place - 1].tag == "r" else f", {texts[place]}"
        return "".join(texts)

    def _run(self, run: Element, paragraph: _Paragraph) -> str:
        owners = [run, *self._styles.chain(setting(run, "rPr/rStyle")), *paragraph.styles]
        properties = {each.tag: each for owner in reversed(owners) for each in owner.findall("rPr/*")}

        def value(name: str) -> str | None:
            return properties[name].get("val", "") if name in properties else None

        font = properties["rFonts"].get("ascii", "") if "rFonts" in properties else ""
        text = "".join(self._content(child, font, value("vertAlign"), paragraph) for child in run)
        if any(value(name) not in _OFF for name in ("strike", "dstrike", "vanish")):
            paragraph.struck.append(text)
            return f"{_STRUCK}{text}{_STRUCK}" if value("vanish") in _OFF else ""
        if text.strip():
            paragraph.is_bold = paragraph.is_bold and value("b") not in _OFF
            if re.fullmatch("[0-9A-Fa-f]{6}", colour := value("color") or "") and is_red(*bytes.fromhex(colour)):
                paragraph.red += text
        if value("u") not in _OFF:
            return marked(text, UNDERLINE).replace(f"\n{UNDERLINE}", "\n")
        return _scripted(text, value("vertAlign"))

    def _content(self, element: Element, font: str, position: str | None, paragraph: _Paragraph) -> str:
        """The text of one child of a run."""
        tag, text = element.tag, element.text or ""
        if tag == "fldChar":
            return self._field(element.get("fldCharType"))
        if tag == "sym":
            text = in_font(chr(int(element.get("char", "0"), 16)), element.get("font", ""))
        elif font.lower() == "symbol" or font.lower().startswith(("wingdings", "webdings")):
            text = "".join(in_font(character, font) for character in text)
        if self._fields and (self._fields[-1].is_in_code or _EQ.match(self._fields[-1].code)):
            if self._fields[-1].is_in_code and tag in ("instrText", "sym", "t"):
                self._fields[-1].code += _scripted(plain(text), position)
            return ""
        if tag in ("drawing", "pict", "object", "AlternateContent"):
            return self._drawing(element, paragraph)
        if tag == "ruby":
            above, base = (
                "".join(each.text or "" for each in element.iterfind(f"{name}//t")) for name in ("rt", "rubyBase")
            )
            return marked(base, DOT_ABOVE) if above.strip() in ("·", ".", "•", "˙") else base
        return plain(text) if tag in ("t", "m_t", "sym") else _SIGNS.get(tag, "")

    def _field(self, event: str | None) -> str:
        """A field shows its stored result, but an EQ field is drawn from its code."""
        if event == "begin":
            self._fields.append(_Field())
        elif self._fields and event == "separate":
            self._fields[-1].is_in_code = False
        elif self._fields and (code := _EQ.match(self._fields.pop().code)):
            if not (self._fields and self._fields[-1].is_in_code):
                return eq_field(code[1])
            self._fields[-1].code += code[1]
        return ""

    def _drawing(self, element: Element, paragraph: _Paragraph) -> str:
        element = next(element.iterfind("Choice"), element)
        tags = {each.tag for each in element.iter()}
        extent = element.find(".//extent")
        width, height = (0, 0) if extent is None else (int(extent.get("cx", 0)), int(extent.get("cy", 0)))
        place, is_picture = self._place, bool(tags & {"blip", "imagedata", "chart", "relIds", "wgp", "group", "wpc"})
        boxed = [block for box in _children(element, "txbxContent") for block in self.blocks(box)]
        is_vertical = any(
            each.get("vert", "horz") != "horz" or "vertical" in each.get("style", "").replace("-vertical", "")
            for each in element.iter()
        )
        paragraph.floating += [
            replace(block, is_boxed=True, kind="margin" if is_vertical else block.kind) for block in boxed
        ]
        shape = setting(element, ".//prstGeom", "prst") or ("line" if "line" in tags else "")
        if element.tag == "object" or (
            is_picture and "inline" in tags and height < _TALLEST_IN_A_LINE and width < 6 * height
        ):
            return UNREAD  # An equation of MathType, or a picture of one.
        if is_picture or not (boxed or _is_straight_line(element, shape, width, height)):
            if not is_picture and shape in _SHAPES and "inline" in tags and max(width, height) < _TALLEST_IN_A_LINE:
                return _SHAPES[shape]
            paragraph.floating.append(Block("picture", "", place))
        elif not boxed and any(each.get("hr") for each in element.iter()):
            paragraph.floating.append(Block("rule", "", place))
        return ""


def _is_straight_line(element: Element, shape: str, width: int, height: int) -> bool:
    """One that is long and level, or upright, divides the page or is there to write on."""
    is_thin = min(width, height) < 3 * _POINT and max(width, height) > _TALLEST_IN_A_LINE
    return is_thin or any(each.get("hr") for each in element.iter()) or (shape == "line" and not width)


def _children(parent: Element, tag: str) -> Iterator[Element]:
    """Those with this tag, through any wrappers, but not those inside one another."""
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _children(child, tag)


def _cell_texts(cell: Element, blocks: list[Block]) -> list[str]:
    """A cell that spans columns is followed by empty ones, so that the columns stay in line."""
    text = "\n".join(block.text for block in blocks if block.text and block.kind != "margin")
    return [text, *[""] * (min(int(setting(cell, "tcPr/gridSpan") or 1), _MOST_COLUMNS) - 1)]


def _heading_rank(owners: list[Element]) -> int:
    name = (setting(owners[1], "name") or "").lower() if len(owners) > 1 else ""
    if found := re.fullmatch(r"(?:sub)?title|heading (\d)", name):
        return int(found[1] or 0) + 1
    outline = int(inherited(owners, "pPr/outlineLvl") or 9)
    return outline + 2 if outline < 9 else 0


def _needs_space(before: Element, text_before: str, text: str) -> bool:
    """Two equations in a row must not run into one number, nor an equation into the word before it."""
    if before.tag == "m_oMath":
        return (
            all(re.search("[=<>]", each) for each in (text_before, text))
            and text_before[-1].isalnum()
            and text[0].isalnum()
        )
    return bool(re.search("[A-Za-z]{2}$", text_before) and re.match(r"\w", text))


def _scripted(text: str, position: str | None) -> str:
    start = {"superscript": _RAISED, "subscript": _LOWERED}.get(position or "")
    return f"{start}{text}{_END}" if start and text.strip() else text


def _with_scripts(text: str) -> str:
    """Raised text becomes a power, unless a slash and lowered text after it make it a fraction."""
    if _END in text:
        for start in (_RAISED, _LOWERED):
            text = re.sub(
                f"(?:{start}[^{_END}]*{_END})+",
                lambda found: found[0][0] + re.sub("[\x01-\x03]", "", found[0]) + _END,
                text,
            )
        text = re.sub(
            f"{_RAISED}([^{_END}/]*)(?:{_END} ?/ ?|/{_END}){_LOWERED}([^{_END}]*){_END}",
            lambda found: fraction(found[1], found[2]),
            text,
        )
        text = re.sub(f"([{_RAISED}{_LOWERED}])([^{_END}]*){_END}", _script, text)
    return settled(re.sub("[\x01-\x03]", "", text))


def _script(found: re.Match[str]) -> str:
    text = found[2].strip()
    space = " " if found[2].endswith(" ") else ""
    if found[1] == _RAISED and text in ("o", "°", "。"):
        return f"°{space}"
    if text in ("st", "nd", "rd", "th") or not re.search(r"\w", text):
        return found[2]
    is_followed_by_digit = found.string[found.end() : found.end() + 1].isdigit()
    if is_followed_by_digit:
        space = " "
    return f"{'^' if found[1] == _RAISED else '_'}{grouped(text)}{space}"
