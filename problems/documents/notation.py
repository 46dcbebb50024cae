"""Stacked mathematics written on one line, the same way for every format."""

import re

from kemrp.problems.blocks import BLANK, grouped

FRACTION_EDGE = "\x04"
"""Stands on both sides of a fraction until its neighbours are known. See `settled`."""


def fraction(above: str, below: str) -> str:
    sides = (grouped(settled(side)) if side.strip() else BLANK for side in (above, below))
    return FRACTION_EDGE + "/".join(sides) + FRACTION_EDGE


def power(base: str, exponent: str) -> str:
    exponent = settled(exponent).strip()
    if exponent in ("∘", "°", "o", "′", "'"):
        return base + exponent.replace("∘", "°").replace("o", "°")
    base = f"({settled(base).strip()})" if base.strip().endswith(FRACTION_EDGE) else base
    return f"{base}^{grouped(exponent)}"


def settled(text: str) -> str:
    """A fraction is kept apart from the 3 of a mixed number, and gets brackets where a slash would be misread.

    >>> [settled(text) for text in ("3" + fraction("1", "2"), "6÷" + fraction("1", "2"), fraction("1", "2") + "x")]
    ['3 1/2', '6÷(1/2)', '(1/2)x']
    """

    def set_off(found: re.Match[str]) -> str:
        before, after = text[max(0, found.start() - 2) : found.start()], text[found.end() : found.end() + 4]
        is_mixed = before[-1:].isdigit()
        if not is_mixed and (before.rstrip().endswith(("÷", "/")) or re.match(r"[\^(²³]|[a-zπ](?![a-z])|sqrt", after)):
            return f"({found[1]})"
        is_joined_before = re.search(rf"[0-9A-Za-z{FRACTION_EDGE}]$", before)
        space_before = " " if is_joined_before else ""
        space_after = " " if re.match(r"[0-9A-Za-z]", after) else ""
        return space_before + found[1] + space_after

    return re.sub(f"{FRACTION_EDGE}([^{FRACTION_EDGE}]*){FRACTION_EDGE}", set_off, text)


def with_whole_signs(text: str) -> str:
    """TeX builds ≠ of a slash and =, and ° of a raised ring."""
    return re.sub(r"(?<=\d) ?[◦∘]|[◦∘](?=[CF]\b)", "°", re.sub("\u0338 ?=|=\u0338", "≠", text))


def root(degree: str, radicand: str) -> str:
    radicand = settled(radicand).strip()
    return f"root({radicand}, {degree.strip()})" if degree.strip() not in ("", "2") else f"sqrt({radicand})"
