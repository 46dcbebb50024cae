"""The lines of a typed text at which a numbered problem begins."""

import re

from kemrp.problems.line_kinds import ARITHMETIC, ASKS, is_heading, is_title, without_markup

_NUMBER = re.compile(
    r"(?:(?:problem|question|exercise|q|#(?=\d)) ?(?P<named>\d{1,6})(?P<named_letter>[a-h])?\b ?[.:)：]?"
    r"|第 ?(?P<ordinal>\d{1,6}) ?题[.:：、．]?|[(（](?P<bracketed>\d{1,6})[)）](?! *[-+*/×÷=])"
    r"|(?P<dotted>\d{1,6})(?P<dotted_letter>[a-h])? ?(?:(?:\.|(?<![0-9])．)(?P<digit>(?=\d++(?!\.\d)))?|[．、])"
    r"|(?P<closed>\d{1,6})(?P<closed_letter>[a-h])?[)）]|(?P<chinese>[一二三四五六七八九十]{1,3})[、．.])\s*",
    re.IGNORECASE,
)
_STYLES = ("named", "ordinal", "bracketed", "dotted", "closed", "chinese")
_BARE_NUMBER = re.compile(r"(\d{1,6})(?:[:：]\s*(?!\d)|\s+(?=[A-Z][a-z ]))")

Starts = dict[int, tuple[str, str]]
"""By the place of a line: the problem's number, and the rest of the line."""


def problem_starts(lines: list[str]) -> Starts:
    """
    >>> problem_starts(["Week 3", "1. A bag holds", "2.5 kg. How much do 4 hold?", "2. What is 3 + 4?"])
    {1: ('1', 'A bag holds'), 3: ('2', 'What is 3 + 4?')}
    """
    numbered = [_NUMBER.match(without_markup(line)) for line in lines]
    kinds = [next(name for name in _STYLES if found[name]) if found else "" for found in numbered]
    # 一、 heads a section, unless the problems themselves are numbered so.
    has_sections = any(kind not in ("", "bracketed", "chinese") for kind in kinds)
    starts: Starts = {}
    style, above, spaced, last, has_asked, in_list = "", "", True, 0, False, False
    for place, (line, found, kind) in enumerate(zip(lines, numbered, kinds, strict=True)):
        rest = found.string[found.end() :] if found else ""
        if kind == "chinese" and (has_sections or is_title(rest) or is_heading(line)):
            found = None
        # `2.5 kg` is a decimal, unless problem 2 comes next and the author leaves no space after a number.
        if found and found["digit"] is not None:
            follows = next((each for each in numbered[place + 1 : place + 20] if each and each["dotted"]), None)
            is_first = not starts and found[kind] == "1" and follows and follows[0] == "2." and follows["digit"] is None
            is_due = starts and not spaced and int(found[kind]) == last + 1
            found = found if is_first or (is_due and (ASKS.search(above) or re.search(r"[。．）)_]$", above))) else None
        if found and kind == (style or kind):
            if not starts and kind == "bracketed" and re.search(r"\d", above) and above[-1] in ".。，:：":
                return {}  # These are the parts of the problem above them.
            letter = found.groupdict().get(f"{kind}_letter") or ""
            # A list that starts again at 1, before the problem has asked anything, is inside that problem.
            in_list = not has_asked and (in_list or bool(starts and found[kind] == "1" and not letter))
            if not in_list:
                style, spaced, has_asked = kind, found[0][-1].isspace(), False
                last = len(starts) + 1 if kind == "chinese" else int(found[kind])
                starts[place] = f"{last}{letter}".lower(), rest
        has_asked = has_asked or bool(ASKS.search(line) or ARITHMETIC.search(line) or is_heading(line))
        above = line
    return starts if style not in ("", "bracketed") else _bare_starts(lines) or starts


def _bare_starts(lines: list[str]) -> Starts:
    """Numbers with no full stop count only if they run from 1."""
    starts: Starts = {}
    for place, found in enumerate(map(_BARE_NUMBER.match, lines)):
        if found and int(found[1]) == len(starts) + 1:
            starts[place] = found[1], lines[place][found.end() :]
    return starts if len(starts) > 1 else {}
