"""A problem while its blocks are being gathered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kemrp.problems.blocks import Block
from kemrp.problems.flags import Flag
from kemrp.problems.line_kinds import PART, QUESTION, has_section_label, is_title


@dataclass
class Draft:
    label: str
    """The number that the author gave it, if any."""
    blocks: list[Block]
    """Its own, without the number."""
    as_read: list[Block]
    """The same with the number, and with any answer that is taken out later."""
    shared: list[Block] = field(default_factory=list)
    """The instruction, passage or table that it shares with other problems."""
    section: str = ""
    """The label of its section, such as `B` or `二`."""
    key: str = ""
    solution: str = ""
    points: str = ""
    flags: list[Flag] = field(default_factory=list)

    @property
    def own_text(self) -> str:
        return text_of(self.blocks)

    @property
    def text(self) -> str:
        return text_of([*self.shared, *self.blocks])

    @property
    def plain_text(self) -> str:
        """With no tabs. A wide gap between two numbers stays in sight, lest they be read as one."""
        return re.sub(r"(?<=\d)\t(?=[-−]?\d)", " | ", self.text).replace("\t", "  ")


def text_of(blocks: Sequence[Block]) -> str:
    return "\n".join(block.text for block in blocks if block.text)


def is_heading(block: Block) -> bool:
    """Whether it surely starts a section. `Part B` may also be a part of a problem."""
    if block.kind == "heading":
        return not QUESTION.search(block.text) and (
            not PART.match(block.text) or has_section_label(block.text) or is_title(block.text)
        )
    return block.kind != "table" and has_section_label(block.text) and not re.match("part|[iv]", block.text, re.I)


def may_be_heading(block: Block) -> bool:
    if block.kind not in ("paragraph", "item", "heading"):
        return False
    is_set_off = (
        block.is_bold
        and is_title(re.sub(r"^(\w+)\.$", r"\1", block.text))
        and "\t" not in block.text
        and not PART.match(block.text)
    )
    return is_heading(block) or has_section_label(block.text) or is_set_off
