"""What every reader of a document yields: typed blocks, each with its place and with what could not be read."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from kemrp.problems.flags import Flag

if TYPE_CHECKING:
    from PIL.Image import Image

Kind = Literal["paragraph", "item", "heading", "table", "formula", "picture", "rule", "margin"]
"""A `rule` is a line across the page. A `margin` is a header, a footer, or other text that is outside the flow."""
BLANK = "____"
FIGURE = "[figure]"
UNREAD = "\ufffd"
# Combining characters.
UNDERLINE = "\u0332"
OVERLINE = "\u0305"
DOT_ABOVE = "\u0307"


class Region(NamedTuple):
    """A part of a page, measured from its top left corner."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    text: str
    """One line, with its number or bullet. A tab stands for a wide gap."""
    place: str
    """Such as `line 7` or `page 2`."""
    level: int = 0
    """A heading's rank, from 1, or the depth of a list's item, from 0."""
    is_apart: bool = False
    """Whether there is a blank line or more space than usual above it."""
    is_bold: bool = False
    is_boxed: bool = False
    rows: tuple[tuple[str, ...], ...] = ()
    """A table's cells. A cell may have several lines."""
    flags: tuple[Flag, ...] = ()
    regions: tuple[Region, ...] = ()
    source: str = ""
    """As it stands in the file, where that differs from `text`."""


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)
    picture_of: "Callable[[Region], Image] | None" = None
    read_by: str = ""
    """What read the pictures, if there were any."""


def table_text(rows: tuple[tuple[str, ...], ...]) -> str:
    return "\n".join(" | ".join(" ".join(cell.replace("\t", " | ").split()) for cell in row).strip() for row in rows)


def marked(text: str, mark: str) -> str:
    """With a combining mark, such as `UNDERLINE`, on each character."""
    return "".join(character + mark for character in text)


def grouped(text: str) -> str:
    """In brackets, unless it is one number, letter or bracket already."""
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|[^\W\d]|_+|[□?]|[(（][^()（）]*[)）]", text) else f"({text})"


def tidy(text: str) -> str:
    """With plain blanks and spaces. Underlining stays only where it picks out some of a number's digits.

    >>> tidy("Ann has " + marked("12", UNDERLINE) + " and" + marked("   ", UNDERLINE) + "(    ).")
    'Ann has 12 and____( ).'
    """
    text = re.sub(rf"(?:.{UNDERLINE})+", _underlined, text) if UNDERLINE in text else text
    text = re.sub(r"[\u200b\ufeff\xad\0]", "", text.replace("\xa0", " "))
    text = re.sub(r"([(（])\s+(?:([,，])\s+)?([)）])", lambda found: " ".join(filter(None, found.groups())), text)
    text = text.replace("\u3000   \u3000", BLANK)  # As question banks write a blank.
    return re.sub(r" *[\t\u3000][ \t\u3000]*", "\t", re.sub(" {3,}", "\t", text)).strip()


def _underlined(found: re.Match[str]) -> str:
    plain = found[0].replace(UNDERLINE, "")
    before, after = found.string[max(0, found.start() - 2) : found.start()], found.string[found.end() : found.end() + 2]
    if not plain.strip(" \t\xa0\u3000_"):
        return BLANK if plain != " " else plain
    if re.fullmatch(r"[\d.,]*\d[\d.,]*", plain) and (re.search(r"\d[., ]?$", before) or re.match(r"[.,]?\d", after)):
        return found[0]
    is_filled_blank = plain[0].isspace() and plain[-1].isspace()
    return f"__{plain.strip()}__" if is_filled_blank else plain
