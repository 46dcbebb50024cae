"""Red text. In a teacher's copy it is the answer."""

import re

from kemrp.problems.flags import MAY_HOLD_ITS_ANSWER, Flag


def is_red(red: int, green: int, blue: int) -> bool:
    return red > 170 and max(green, blue) < 80


def red_flags(line: str, red: str) -> tuple[Flag, ...]:
    """For a line of which `red` is in red. A problem's number or its points in red are no answer."""
    red = red.strip()
    is_label = line.startswith(red) and red != line
    is_value = re.search(r"\d|^[A-D√×<>=]$", red) and not re.search(r"marks?|分[)）]", red)
    return (Flag(MAY_HOLD_ITS_ANSWER, red[:40]),) if is_value and not is_label and len(red) < 30 else ()
