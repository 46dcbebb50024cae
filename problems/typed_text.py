"""Finds the problems and the answer key in a text that someone typed. Every line is used, or listed as passed over."""

import re
from dataclasses import dataclass, field

from kemrp.problems.line_kinds import (
    ARITHMETIC,
    ASKS,
    BULLET,
    FILLER,
    HEADING,
    KEY_HEADING,
    OWN_KEY,
    PART,
    QUESTION,
    is_heading,
    is_story,
    is_title,
    problems_named,
    without_markup,
)

_NUMBER = re.compile(
    r"(?:(?:problem|question|exercise|q) ?(?P<named>\d{1,6})(?P<named_letter>[a-h])?\b ?[.:)：]?"
    r"|第 ?(?P<ordinal>\d{1,6}) ?题[.:：、．]?|[(（](?P<bracketed>\d{1,6})[)）](?! *[-+*/×÷=])"
    r"|(?P<dotted>\d{1,6})(?P<dotted_letter>[a-h])? ?[.．、](?P<digit>(?=\d))?"
    r"|(?P<closed>\d{1,6})(?P<closed_letter>[a-h])?[)）]"
    r"|(?P<chinese>[一二三四五六七八九十]{1,3})[、．.])\s*",
    re.IGNORECASE,
)
_STYLES = ("named", "ordinal", "bracketed", "dotted", "closed", "chinese")
_KEY_NUMBER = re.compile(
    r"(?:^|(?<=[\s;；,，]))(?:q|question |第|[(（](?=\d+[)）]))?(\d{1,6})"
    r"(?:\(?([a-h])[.)）]|题[.:：]?|[)）、．]|[.:：](?!\d)|\t)",
    re.IGNORECASE,
)

Line = tuple[int, str]


@dataclass
class Typed:
    line: int
    label: str
    """The number that the author gave it, if any."""
    lines: list[str]
    key: str = ""


@dataclass
class TypedSheet:
    problems: list[Typed] = field(default_factory=list)
    passed: list[Line] = field(default_factory=list)


def split_problems(lines: list[Line]) -> TypedSheet:
    """By the author's numbers, else by blank lines, else one a line. `lines` leaves the blank ones out.

    >>> sheet = split_problems([(1, "Week 3"), (2, "1. What is 3 + 4?"), (4, "Answers"), (5, "1. 7")])
    >>> sheet.problems, sheet.passed
    ([Typed(line=2, label='1', lines=['What is 3 + 4?'], key='7')], [(1, 'Week 3'), (4, 'Answers')])
    """
    cut = next((place for place, (_, line) in enumerate(lines) if place and KEY_HEADING.match(line)), len(lines))
    fillers = [each for each in lines[:cut] if FILLER.fullmatch(each[1])]
    body = [each for each in lines[:cut] if not FILLER.fullmatch(each[1])]
    sheet = _numbered(body) or _unnumbered(body)
    for problem in sheet.problems:
        if keys := [found for line in problem.lines[1:] if (found := OWN_KEY.fullmatch(line))]:
            problem.key = "; ".join(found[1] for found in keys)
            problem.lines[1:] = [line for line in problem.lines[1:] if not OWN_KEY.fullmatch(line)]
    _read_key(lines[cut:], sheet)
    sheet.passed = sorted(sheet.passed + fillers)
    return sheet


def _numbered(lines: list[Line]) -> TypedSheet | None:
    starts = _starts(lines)
    if not starts:
        return None
    sheet, between = TypedSheet(), lines[: min(starts)]
    if any(QUESTION.search(line) and not problems_named(line) for _, line in between):
        return None  # The text above asks a question, so it is not a title.
    passages: list[tuple[list[Line], int]] = []
    for start, end in zip(starts, [*list(starts)[1:], len(lines)], strict=True):
        passages += [(between, len(sheet.problems))] * bool(between)
        label, text = starts[start]
        own = [(lines[start][0], text)] * bool(text) + lines[start + 1 : end]
        length = _own_length([line for _, line in own], is_last=end == len(lines))
        texts, between = [line for _, line in own[:length]], own[length:]
        last = sheet.problems[-1] if sheet.problems else None
        if last and label[:-1] == last.label and label[-1].isalpha():  # 2a and 2b are the parts of a problem 2.
            last.lines += [f"({label[-1]}) {' '.join(texts[:1])}", *texts[1:]]
        else:
            sheet.problems.append(Typed(lines[start][0], label, texts))
    _share(sheet, [*passages, (between, len(sheet.problems))])
    return sheet


def _starts(lines: list[Line]) -> dict[int, tuple[str, str]]:
    """The places at which a problem begins, each with its number and the rest of its line."""
    numbered = [_NUMBER.match(without_markup(line)) for _, line in lines]
    kinds = [next(name for name in _STYLES if found[name]) if found else "" for found in numbered]
    # 一、 heads a section, unless the problems themselves are numbered so.
    has_sections = any(kind not in ("", "bracketed", "chinese") for kind in kinds)
    starts: dict[int, tuple[str, str]] = {}
    style, above, spaced, last = "", "", True, 0
    for place, ((_, line), found, kind) in enumerate(zip(lines, numbered, kinds, strict=True)):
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
            style, spaced = kind, found[0][-1].isspace()
            last = len(starts) + 1 if kind == "chinese" else int(found[kind])
            starts[place] = f"{last}{found.groupdict().get(f'{kind}_letter') or ''}".lower(), rest
        above = line
    return starts


def _own_length(lines: list[str], is_last: bool) -> int:
    """How many of the lines below a number are that problem's. A heading or a later problem's passage ends it."""
    has_asked = False
    for place, line in enumerate(lines):
        asks_later = any(QUESTION.search(each) and not problems_named(each) for each in lines[place : place + 30])
        is_complete = has_asked or re.search(r"[.。．]$", lines[place - 1])
        if place and not asks_later and ((is_heading(line) and is_complete) or (problems_named(line) and not is_last)):
            return place
        has_asked = has_asked or bool(ASKS.search(line) or ARITHMETIC.search(line))
    return len(lines)


def _share(sheet: TypedSheet, passages: list[tuple[list[Line], int]]) -> None:
    """Puts each passage before the problems that it names. One that names none serves those up to the next passage."""
    by_number: dict[str, list[Typed]] = {}
    for (lines, first), (_, end) in zip(passages, [*passages[1:], ([], len(sheet.problems))], strict=True):
        named = next(filter(None, (problems_named(line) for _, line in lines)), None)
        start = next((at for at, (_, line) in enumerate(lines) if is_story(line) or problems_named(line)), len(lines))
        users = sheet.problems[first:end]
        if isinstance(named, int):
            users = users[:named]
        elif named:
            by_number.clear()
            for problem in sheet.problems[first : first + 100]:
                by_number.setdefault(problem.label.rstrip("abcdefgh"), []).append(problem)
            users = [each for number in named for each in by_number.get(str(number), ()) if _is_next(each, by_number)]
        sheet.passed += lines[:start] if users else lines
        for problem in users:
            problem.lines[:0] = [line for _, line in lines[start:]]


def _is_next(problem: Typed, by_number: dict[str, list[Typed]]) -> bool:
    """Numbers may start again in a later section."""
    return problem is next(each for each in by_number[problem.label.rstrip("abcdefgh")] if each.label == problem.label)


def _unnumbered(lines: list[Line]) -> TypedSheet:
    passed = [each for each in lines if HEADING.match(each[1]) and is_heading(each[1]) and not QUESTION.search(each[1])]
    paragraphs: list[list[Typed]] = []
    previous, above, in_list, headings = -1, "", False, set(passed)
    for number, line in (each for each in lines if each not in headings):
        wrapped = number == previous + 1 and re.match(r"[a-z,，] (?:[a-z]{2}|(?<=， ))", f"{above[-1]} {line}")
        bullet = BULLET.match(line)
        # A list that a colon opens belongs to the problem, and so does the question after it.
        is_item = (
            bullet
            and not QUESTION.search(line)
            and (in_list or (above.endswith((":", "：")) and not ASKS.search(above)))
        )
        if paragraphs and (
            wrapped or PART.match(line) or OWN_KEY.fullmatch(line) or is_item or (in_list and not bullet)
        ):
            paragraphs[-1][-1].lines.append(line)
        elif bullet:
            paragraphs.append([Typed(number, "", [line[bullet.end() :]])])
        elif number == previous + 1:
            paragraphs[-1].append(Typed(number, "", [line]))
        else:
            paragraphs.append([Typed(number, "", [line])])
        previous, above, in_list = number, line, bool(is_item)
    if len(paragraphs) > 1 and all(is_title(line) for each in paragraphs[0] for line in each.lines):
        passed += [(each.line + at, line) for each in paragraphs.pop(0) for at, line in enumerate(each.lines)]
    if len(paragraphs) == 1:
        return TypedSheet(paragraphs[0], passed)
    return TypedSheet([problem for paragraph in paragraphs for problem in _joined(paragraph)], passed)


def _joined(paragraph: list[Typed]) -> list[Typed]:
    """A paragraph is one problem, unless it goes on after a question with another problem that is complete."""
    parts: list[Typed] = []
    asked = False
    for each in paragraph:
        if parts and not asked:
            parts[-1].lines += each.lines
        else:
            parts.append(each)
        is_ended = re.search(r"[?？.。．]$", each.lines[-1]) or OWN_KEY.fullmatch(each.lines[-1])
        asked = bool(ASKS.search(" ".join(each.lines)) and is_ended)
    problems = parts[:1]
    for part in parts[1:]:
        if ASKS.search(text := " ".join(part.lines)) and re.search(r"\d|[.。，]\s*\S", text):
            problems.append(part)
        else:
            problems[-1].lines += part.lines
    return problems


def _read_key(lines: list[Line], sheet: TypedSheet) -> None:
    """Gives each answer to the next problem that has its number."""
    waiting: dict[str, list[Typed]] = {}
    for place, each in reversed(list(enumerate(sheet.problems, 1))):
        waiting.setdefault(each.label or str(place), []).append(each)
    problem, label = None, ""
    for number, line in lines:
        text = KEY_HEADING.sub("", line).replace("**", "").strip()
        text = re.sub(rf"^({int(label or 0) + 1})\.(?=\d)", r"\1. ", text)  # `2.11` after answer 1 is no decimal.
        entries = _entries(
            text,
            is_numbered_in_brackets=not label
            or (text.startswith(f"({int(label) + 1})") and "(1)" not in (problem.key if problem else "")),
        )
        is_whole = bool(entries) and entries[0].start() == 0
        if problem and not is_whole and PART.match(text):
            problem.key += f" {text}"
            continue
        for found, end in zip(entries, [*(each.start() for each in entries[1:]), len(text)], strict=False):
            letter, answer = (found[2] or "").lower(), text[found.end() : end].strip(" \t;；,，|")
            if waiting.get(found[1] + letter):
                problem, letter = waiting[found[1] + letter].pop(), ""
            elif not (letter and found[1] == label):
                problem = waiting[found[1]].pop() if waiting.get(found[1]) else None
            if problem and problem.key and not letter:  # It has an answer below it already.
                problem = None
            if problem:
                problem.key = f"{problem.key} ({letter}) {answer}".strip() if letter else answer
            label, is_whole = found[1], is_whole and bool(problem)
        sheet.passed += [(number, line)] * (not is_whole)


def _entries(text: str, is_numbered_in_brackets: bool) -> list[re.Match[str]]:
    """The numbers on a line of the key. After the first, one that is out of order is part of an answer."""
    entries: list[re.Match[str]] = []
    for found in _KEY_NUMBER.finditer(text):
        in_brackets = found[0][0] in "(（"
        if not entries:
            entries += [found] * (is_numbered_in_brackets or not in_brackets)
        elif in_brackets == (entries[0][0][0] in "(（") and int(found[1]) - int(entries[-1][1]) in (
            1,
            int(not found[2]),
        ):
            entries.append(found)
    return entries
