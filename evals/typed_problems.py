"""Finds where each problem begins in a text that someone typed."""

import re
import unicodedata
from dataclasses import dataclass

_NUMBER = re.compile(
    r"(?:(?:problem|question|exercise|q) ?(?P<named>\d{1,6}) ?[.:)：]?|第 ?(?P<ordinal>\d{1,6}) ?题[.:：、．]?"
    r"|[(（](?P<bracketed>\d{1,6})[)）](?! *[-+*/×÷=])"
    r"|(?P<dotted>\d{1,6}) ?[.．、](?P<digit>(?=\d))?|(?P<closed>\d{1,6})[)）])\s*",
    re.IGNORECASE,
)
_STYLES = ("named", "ordinal", "bracketed", "dotted", "closed")
_PART = re.compile(r"[(（]?[A-Ha-h][)）]|[A-H][.．、]|[(（]\d[)）](?! *[-+*/×÷=])|[①-⑩]")
_ASKS = re.compile(r"[?？]|求|多少|几|计算|\b(?:find|calculate|compute|solve|work out|how|what)\b", re.IGNORECASE)
_HEADING = re.compile(r"#+ |[一二三四五六七八九十]+[、．.]|(?:part|section) \w+\b[^?]*$", re.IGNORECASE)

Line = tuple[int, str]


@dataclass
class Typed:
    line: int
    label: str
    """The number that the author gave it, if any."""
    lines: list[str]


def split_problems(lines: list[Line]) -> list[Typed]:
    """By the author's numbers, else by blank lines, else one a line. `lines` leaves the blank ones out."""
    lines = [(number, line) for number, line in lines if not (_HEADING.match(line) and not re.search("[?？]", line))]
    return _numbered(lines) or _unnumbered(lines)


def _numbered(lines: list[Line]) -> list[Typed]:
    problems: list[Typed] = []
    style = ""
    for number, line in lines:
        found = _NUMBER.match(line)
        kind = next(name for name in _STYLES if found[name]) if found else ""
        label = unicodedata.normalize("NFKC", found[kind]) if found else ""
        # `2.5 kg` is a decimal, unless it stands where problem 2 is due.
        due = bool(problems) and label == str(int(problems[-1].label) + 1) and _ASKS.search(problems[-1].lines[-1])
        if found and kind == (style or kind) and (found["digit"] is None or due):
            style = kind
            problems.append(Typed(number, label, [line[found.end() :]]))
        elif problems:
            problems[-1].lines.append(line)
        elif re.search(r"[?？]", line) or (re.search(r"\d", line) and re.search(r"[.。，:：]$", line)):
            return []  # This is a problem and no title, so numbers below it mark its parts.
    return problems


def _unnumbered(lines: list[Line]) -> list[Typed]:
    paragraphs: list[list[Typed]] = []
    previous = -1
    for number, line in lines:
        if paragraphs and _PART.match(line):
            paragraphs[-1][-1].lines.append(line)
        elif number == previous + 1:
            paragraphs[-1].append(Typed(number, "", [line]))
        else:
            paragraphs.append([Typed(number, "", [line])])
        previous = number
    problems = []
    for paragraph in paragraphs:
        if len(paragraphs) == 1 or all(_ASKS.search(" ".join(each.lines)) for each in paragraph):
            problems += paragraph
        else:
            problems.append(Typed(paragraph[0].line, "", [line for each in paragraph for line in each.lines]))
    return problems
