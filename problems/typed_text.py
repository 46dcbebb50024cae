"""Finds where each problem begins in a text that someone typed."""

import re
from dataclasses import dataclass

_NUMBER = re.compile(
    r"(?:(?:problem|question|exercise|q) ?(?P<named>\d{1,6})\b ?[.:)：]?|第 ?(?P<ordinal>\d{1,6}) ?题[.:：、．]?"
    r"|[(（](?P<bracketed>\d{1,6})[)）](?! *[-+*/×÷=])"
    r"|(?P<dotted>\d{1,6}) ?[.．、](?P<digit>(?=\d))?|(?P<closed>\d{1,6})[)）])\s*",
    re.IGNORECASE,
)
_STYLES = ("named", "ordinal", "bracketed", "dotted", "closed")
_PART = re.compile(r"[(（]?[A-Ha-h][)）]|[A-H][.．、]|[(（]\d[)）](?! *[-+*/×÷=])|[①-⑩]")
_BULLET = re.compile(r"(?:[-*]\s|[•·●])\s*(?=\S)")
_QUESTION = re.compile("[?？]|多少")
_ASKS = re.compile(r"[?？]|求|多少|几|计算|\b(?:find|calculate|compute|solve|work out|how|what)\b", re.IGNORECASE)
_HEADING = re.compile(r"#+ |[一二三四五六七八九十]+[、．.]|(?:Part|Section) (?:\d+|[A-Z]+) *(?:[:.–-]|$)")
_ARITHMETIC = re.compile(r"[\d)] *[-+*/×÷=] *[\d(]")

Line = tuple[int, str]


@dataclass
class Typed:
    line: int
    label: str
    """The number that the author gave it, if any."""
    lines: list[str]


def split_problems(lines: list[Line]) -> list[Typed]:
    """By the author's numbers, else by blank lines, else one a line. `lines` leaves the blank ones out."""
    lines = [(number, line) for number, line in lines if not _HEADING.match(line) or _QUESTION.search(line)]
    return _numbered(lines) or _unnumbered(lines)


def _numbered(lines: list[Line]) -> list[Typed]:
    problems: list[Typed] = []
    style, above, spaced = "", "", True
    for number, line in lines:
        found = _NUMBER.match(line)
        kind = next(name for name in _STYLES if found[name]) if found else ""
        # `2.5 kg` is a decimal, unless problem 2 comes next and the author leaves no space after a number.
        due = found and not spaced and int(found[kind]) == int(problems[-1].label) + 1 and _ASKS.search(above)
        if found and kind == (style or kind) and (found["digit"] is None or due):
            if not problems and kind == "bracketed" and re.search(r"\d", above) and above[-1] in ".。，:：":
                return []  # These are the parts of the problem above them.
            style, spaced = kind, found[0][-1].isspace()
            problems.append(Typed(number, str(int(found[kind])), [line[found.end() :]]))
        elif problems:
            problems[-1].lines.append(line)
        elif _QUESTION.search(line):
            return []  # The text above asks a question, so it is not a title.
        above = line
    return problems


def _unnumbered(lines: list[Line]) -> list[Typed]:
    paragraphs: list[list[Typed]] = []
    previous, above = -1, ""
    for number, line in lines:
        wrapped = number == previous + 1 and re.match(r"[a-z,，] (?:[a-z]{2}|(?<=， ))", f"{above[-1]} {line}")
        if paragraphs and (wrapped or _PART.match(line)):
            paragraphs[-1][-1].lines.append(line)
        elif bullet := _BULLET.match(line):
            paragraphs.append([Typed(number, "", [line[bullet.end() :]])])
        elif number == previous + 1:
            paragraphs[-1].append(Typed(number, "", [line]))
        else:
            paragraphs.append([Typed(number, "", [line])])
        previous, above = number, line
    if len(paragraphs) > 1 and all(_is_title(line) for each in paragraphs[0] for line in each.lines):
        del paragraphs[0]
    if len(paragraphs) == 1:
        return paragraphs[0]
    return [problem for paragraph in paragraphs for problem in _joined(paragraph)]


def _is_title(line: str) -> bool:
    return len(line) < 60 and not (
        _ASKS.search(line) or _ARITHMETIC.search(line) or re.search(r"\d.*\d|[.。．]$", line)
    )


def _joined(paragraph: list[Typed]) -> list[Typed]:
    """A paragraph is one problem, unless it goes on after a question with another problem that is complete."""
    parts: list[Typed] = []
    asked = False
    for each in paragraph:
        if parts and not asked:
            parts[-1].lines += each.lines
        else:
            parts.append(each)
        asked = bool(_ASKS.search(" ".join(each.lines)) and re.search(r"[?？.。．]$", each.lines[-1]))
    problems = parts[:1]
    for part in parts[1:]:
        if _ASKS.search(text := " ".join(part.lines)) and re.search(r"\d|[.。，]\s*\S", text):
            problems.append(part)
        else:
            problems[-1].lines += part.lines
    return problems
