"""Red text, which in a teacher's copy is the answer, and text that is struck out."""

import re
from collections.abc import Sequence

from kemrp.problems.flags import MAY_HOLD_ITS_ANSWER, STRUCK_OUT, Flag


def is_red(red: int, green: int, blue: int) -> bool:
    return red > 170 and max(green, blue) < 80


def struck_flags(struck: str, neighbours: str) -> tuple[Flag, ...]:
    """Flags a struck-out number with no other beside it: that is no correction, and may be a price before a sale."""
    is_lost = re.search(r"\d", struck) and len(struck) < 15 and neighbours.strip() and not re.search(r"\d", neighbours)
    return (Flag(STRUCK_OUT, struck.strip()),) if is_lost else ()


def without_struck(pieces: Sequence[str]) -> tuple[str, tuple[Flag, ...]]:
    """The text that is not struck out, and its flags. Every second piece is a struck-out one."""
    places = range(1, len(pieces) - 1, 2)
    flags = (flag for at in places for flag in struck_flags(pieces[at], pieces[at - 1][-3:] + pieces[at + 1][:3]))
    return "".join(pieces[::2]), tuple(flags)


def red_flags(line: str, red: str) -> tuple[Flag, ...]:
    """For a line of which `red` is in red. A problem's number or its points in red are no answer."""
    red = red.strip()
    is_label = line.startswith(red) and red != line
    is_value = re.search(r"\d|^[A-D√×<>=]$", red) and not re.search(r"marks?|分[)）]", red)
    return (Flag(MAY_HOLD_ITS_ANSWER, red[:40]),) if is_value and not is_label and len(red) < 30 else ()
