"""Finds the problems and the answer key in a text that someone typed. Every line is used, or listed as passed over."""

import re
from dataclasses import dataclass, field

from kemrp.problems.answer_keys import keys_in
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
    SOLUTION,
    is_heading,
    is_story,
    is_title,
    problems_named,
)
from kemrp.problems.numbering import problem_starts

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
    # Before the last question, a line such as 答案： is only a space for the pupil.
    last = max((place for place, (_, line) in enumerate(lines) if QUESTION.search(line)), default=0)
    cut = next((place for place in range(last + 1, len(lines)) if KEY_HEADING.match(lines[place][1])), len(lines))
    fillers = [each for each in lines[:cut] if FILLER.fullmatch(each[1])]
    body = [each for each in lines[:cut] if not FILLER.fullmatch(each[1])]
    sheet = _numbered(body) or _unnumbered(body)
    for problem in sheet.problems:
        _take_answers(problem, sheet)
    keys, unused = keys_in(lines[cut:], [each.label or str(place) for place, each in enumerate(sheet.problems, 1)])
    for place, key in keys.items():
        problem = sheet.problems[place]
        sheet.passed += [(problem.line, key)] * bool(problem.key)  # It has an answer below it already.
        problem.key = problem.key or key
    sheet.passed = sorted([*sheet.passed, *fillers, *unused], key=lambda each: each[0])
    return sheet


def _take_answers(problem: Typed, sheet: TypedSheet) -> None:
    """An answer or a worked solution below a problem must not reach the model."""
    kept, is_solution = problem.lines[:1], False
    for line in problem.lines[1:]:
        is_solution = bool(SOLUTION.match(line)) or (is_solution and not (PART.match(line) or QUESTION.search(line)))
        if key := OWN_KEY.fullmatch(line):
            problem.key = "; ".join(filter(None, [problem.key, key[1]]))
        elif is_solution:
            sheet.passed.append((problem.line, line))
        else:
            kept.append(line)
    problem.lines = kept


def _numbered(lines: list[Line]) -> TypedSheet | None:
    if not (starts := problem_starts([line for _, line in lines])):
        return None
    sheet, between = TypedSheet(), lines[: min(starts)]
    if any(QUESTION.search(line) and not (problems_named(line) or "__" in line) for _, line in between):
        if lines[min(starts)][1][0] in "(（" or not any(ASKS.search(line) for _, line in lines[min(starts) :]):
            return None  # The numbers mark the parts or the options of the question above them.
        sheet, between = _unnumbered(between), []
        for problem in sheet.problems:
            problem.label = "0"
    passages: list[tuple[list[Line], int]] = []
    for start, end in zip(starts, [*list(starts)[1:], len(lines)], strict=True):
        passages += [(between, len(sheet.problems))] * bool(between)
        label, text = starts[start]
        own = [(lines[start][0], text)] * bool(text) + lines[start + 1 : end]
        has_facts = bool(re.search(r"\d", text) or (passages and any(is_story(line) for _, line in passages[-1][0])))
        length = _own_length(own, starts[end][1] if end in starts else None, has_facts)
        texts, between = [line for _, line in own[:length]], own[length:]
        last = sheet.problems[-1] if sheet.problems else None
        if last and label[:-1] == last.label and label[-1].isalpha():  # 2a and 2b are the parts of a problem 2.
            last.lines += [f"({label[-1]}) {' '.join(texts[:1])}", *texts[1:]]
        else:
            sheet.problems.append(Typed(lines[start][0], label, texts))
    _share(sheet, [*passages, (between, len(sheet.problems))])
    return sheet


def _own_length(lines: list[Line], following: str | None, has_facts: bool) -> int:
    """How many of the lines below a number are that problem's. A heading or a later problem's passage ends it."""
    has_asked = False
    lacks_facts = following and len(re.findall(r"\d+|[.。，] ?\D", following)) < 2
    for place, (number, line) in enumerate(lines):
        asking = QUESTION if has_asked else ASKS
        later = [each for _, each in lines[place + 1 : place + 30] if not problems_named(each)]
        if place and not any(map(asking.search, later)):
            stands_apart = has_asked and number > lines[place - 1][0] + 1
            is_passage = problems_named(line) or (stands_apart and has_facts and lacks_facts and is_story(line))
            is_label = stands_apart and not later and is_title(line) and not re.search(r"\d", line)
            if is_heading(line) or (following is not None and (is_passage or (is_label and len(line.split()) < 4))):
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
