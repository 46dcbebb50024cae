"""Answer keys. One is recognised by its title, or by problem numbers that come again with no question."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kemrp.problems.blocks import Block
from kemrp.problems.flags import UNSURE_KEY, Flag
from kemrp.problems.line_kinds import (
    EXTRA,
    OWN_KEY,
    PART,
    QUESTION,
    SECTION_LABEL,
    SOLUTION,
    asks,
    heading_words,
    is_bare,
    is_filler,
    is_sum,
    is_task,
    is_title,
)
from kemrp.problems.points import without_points
from kemrp.problems.structure.drafts import Draft, may_be_heading
from kemrp.problems.structure.numbering import Number, number_of, problem_starts
from kemrp.problems.structure.own_answers import key_and_solution

_KEY_WORDS = re.compile(
    r"\b(?:answers|answer (?:key|sheet|section)|key$|^key\b(?! \w)|solutions|mark(?:ing)? (?:scheme|guide))"
    r"|^(?:question|q|no\.?|#)\tanswer$|答案|解析|评分标准",
    re.I,
)
_TITLE_BEFORE_ENTRIES = re.compile(r"([^:：]{2,30})[:：]\s*(?=\(?(?:q ?)?\d+ ?[-.、．)].)", re.IGNORECASE)
_NUMBER = re.compile(
    r"(?:^|(?<=[\s;；,，]))(?:q|question |problem |第|#|[(（](?=\d+[)）]))?(\d{1,6})"
    r"(?: ?\(?([a-h])[)）]|([a-h])[.:]|题[.:：]?|[)）、．]|[.:：](?!\d)|(?<=[a-z#]\d)(?=\s|$)|(?<=[a-z] \d)(?=\s|$))",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"^(?:q|#)?(\d{1,6})(?: [-–=|→] |\t| +(?![\d/]*/|\([a-h]\))(?=\S))", re.IGNORECASE)
_RUN_OF_LETTERS = re.compile(r"(\d{1,3}) ?[-–—~～] ?(\d{1,3})[\s.:：、．]*((?:[A-D√×][\s,、]*)+)")
_LOOKAHEAD = 200


@dataclass
class _Entry:
    label: str
    section: str
    lines: list[str]
    blocks: list[Block]


def split_off_keys(blocks: Sequence[Block]) -> tuple[list[Block], list[tuple[int, list[Block]]]]:
    """The blocks that are no key, and each key with the number of those blocks that come before it."""
    starts = problem_starts(blocks)
    body, keys = list[Block](), list[tuple[int, list[Block]]]()
    asked: list[Number] = []
    has_asked, place = False, 0
    while place < len(blocks):
        block = blocks[place]
        is_titled = (has_asked or bool(asked)) and _is_key_title(blocks, place, asked)
        if is_titled or (place in starts and _is_untitled_key(blocks, place, starts, asked, body)):
            key = [] if is_titled else _title_above(body)
            end = _end_of_key(blocks, place, starts, asked)
            keys.append((len(body), [*key, *blocks[place:end]]))
            place = end
            continue
        body.append(block)
        has_asked = has_asked or asks(block.text)
        if place in starts:
            asked.append(starts[place])
        place += 1
    return body, keys


def _is_key_title(blocks: Sequence[Block], place: int, asked: Sequence[Number]) -> bool:
    """Whether a key begins here. Before the next question, a line such as 答案： is only a space for the pupil."""
    block = blocks[place]
    if not _KEY_WORDS.search(block.text[:120]) or block.kind == "table" or number_of(block.text):
        return False
    inline = _TITLE_BEFORE_ENTRIES.match(block.text)
    title = inline[1] if inline else block.text
    is_line_of_a_problem = OWN_KEY.fullmatch(block.text) or SOLUTION.match(block.text)
    if not _KEY_WORDS.search(title) or is_task(heading_words(title)) or re.search("[?？。]|填|选择|序号", title):
        return False
    if inline:
        return len(_numbers_in(block.text[inline.end() :], True)) > 1
    if len(title) > 80 or (is_line_of_a_problem and re.search(r"[:：】]\s*\S", title)):
        return False
    following = [block.text for block in blocks[place + 1 : place + 6]]
    first = next(filter(None, (number_of(SECTION_LABEL.sub("", text, 1).strip()) for text in following)), None)
    if first and first.style == "bracketed" and is_line_of_a_problem and asked and asked[-1].style != "bracketed":
        return False
    if first and asked and first.value == asked[-1].value + 1 and not first.may_be_decimal and first.style != "bare":
        return False
    is_restated = first and any(_squeezed(first.rest).startswith(_squeezed(each.rest)[:20]) for each in asked[:1])
    if first and asks(first.rest) and not (is_restated or re.search("[=＝].", first.rest)):
        return False
    return bool(first or not is_line_of_a_problem or any(map(_RUN_OF_LETTERS.search, following))) and bool(following)


def _is_untitled_key(
    blocks: Sequence[Block], place: int, starts: dict[int, Number], asked: Sequence[Number], body: Sequence[Block]
) -> bool:
    """The numbers start again and end where they ended before, and this time nothing is asked."""
    if len(asked) < 2 or starts[place].value != asked[0].value:
        return False
    above = [block.text for block in body[-3:] if not number_of(block.text)][-2:]
    labels = {found[0] for text in above if (found := SECTION_LABEL.match(text))}
    if any(is_task(text) and not QUESTION.search(text) for text in above[-1:]):
        return False
    if any(not any(block.text.startswith(label) for block in body[:-3]) for label in labels):
        return False  # A section that has not come before.
    again: list[Number] = []
    for later in range(place, min(place + _LOOKAHEAD, len(blocks))):
        if later in starts and (not again or starts[later].value > again[-1].value):
            again.append(starts[later])
        elif later in starts:
            break
    before = [each for at, each in enumerate(asked[: len(again) + 1]) if not at or each.value > asked[at - 1].value]
    is_in_a_row = len(again) == 1 and len(_numbers_in(blocks[place].text, True)) > 1
    is_as_long = len(again) == len(before) or is_in_a_row or place + _LOOKAHEAD < len(blocks)
    were_questions = all(not is_bare(each.rest) or is_sum(each.rest) or asks(each.rest) for each in before)
    return is_as_long and were_questions and all(_is_answer(each.rest) for each in again)


def _is_answer(text: str) -> bool:
    if re.search(r"[=＝] ?[-$£]?[\d./]+[^\d?？_]{0,12}$", text):
        return not re.search(r"[?？_]|\d[a-z]\b|\b[a-z] ?[-+*/×÷]|[-+*/×÷] ?[a-z]\b|[(（] [)）]", text)
    return bool(text) and len(text) < 40 and not (asks(text) or is_sum(text) or text.endswith("。"))


def _title_above(body: list[Block]) -> list[Block]:
    """Takes a key's title, and the heading of its first section, off the end of the body."""
    taken: list[Block] = []
    while body and len(taken) < 2 and not (number_of(body[-1].text) and not may_be_heading(body[-1])):
        is_set_off = may_be_heading(body[-1]) or body[-1].kind == "rule"
        if not (
            is_set_off or (is_title(body[-1].text) and not PART.match(body[-1].text) and not is_bare(body[-1].text))
        ):
            break
        taken.insert(0, body.pop())
    return taken


def _end_of_key(blocks: Sequence[Block], start: int, starts: dict[int, Number], asked: Sequence[Number]) -> int:
    """A key in the middle of a document ends before the next question that has not been asked."""
    known = {_squeezed(each.rest)[:12] for each in asked[-_LOOKAHEAD:]}
    heading = None
    for place in range(start + 1, len(blocks)):
        if number := starts.get(place):
            is_due = bool(asked) and number.value == asked[-1].value + 1
            is_new = _squeezed(number.rest)[:12] not in known and not re.search(r"[=＝] ?[-$£]?\d", number.rest)
            if is_new and asks(number.rest) and (is_due or (heading and number.value == 1)):
                return heading or place
            heading = None
        elif may_be_heading(blocks[place]):
            heading = heading or place
    return len(blocks)


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_]", "", text)


def assign_keys(blocks: Sequence[Block], drafts: Sequence[Draft], is_only_key: bool) -> list[Block]:
    """Gives each answer to the next problem with its number, and returns the blocks that were not used whole."""
    waiting: dict[tuple[str, str], list[Draft]] = {}
    sections: dict[str, list[Draft]] = {}
    for place, draft in reversed(list(enumerate(drafts, 1))):
        sections.setdefault(draft.section, []).append(draft)
        for section in {draft.section, ""}:
            waiting.setdefault((section, draft.label or str(place)), []).append(draft)
    entries, unused = _entries(blocks)
    served: set[int] = set()
    in_section = Counter((each.section, each.label) for each in entries)
    asked, answered = Counter(draft.label for draft in drafts), Counter(each.label for each in entries if each.label)
    for entry in entries:
        if not entry.label:  # The answers to a section's sums, which have no numbers.
            values, own = (
                re.split(r"\s+|[;；，、]", " ".join(entry.lines).strip()),
                sections.get(entry.section, [])[::-1],
            )
            pairs = (
                [(each, [value]) for each, value in zip(own, values, strict=False)] if len(own) == len(values) else []
            )
        else:
            queue = waiting.get((entry.section if entry.section in sections else "", entry.label), [])
            while queue and id(queue[-1]) in served:
                queue.pop()
            pairs = [(queue[-1], _without_question(entry.lines, queue[-1]))] if queue else _by_letter(entry, waiting)
        is_short = 0 < answered[entry.label] < asked[entry.label]
        is_unsure = (
            in_section[entry.section, entry.label] > 1 if entry.section and entry.section in sections else is_short
        )
        for draft, lines in pairs:
            served.add(id(draft))
            key, solution = key_and_solution(lines)
            if draft.key:  # It has an answer below it already.
                unused += entry.blocks
            elif is_only_key and is_unsure and len(pairs) == 1:
                draft.flags.append(Flag(UNSURE_KEY, key[:40]))
            draft.key, draft.solution = draft.key or key, draft.solution or solution
        kept = " ".join(f"{draft.key} {draft.solution}" for draft, _ in pairs)
        is_all_kept = pairs and (len(entry.lines) == 1 or all(line in kept for line in entry.lines))
        if not is_all_kept:
            unused += entry.blocks
    return unused


def _by_letter(entry: _Entry, waiting: dict[tuple[str, str], list[Draft]]) -> list[tuple[Draft, list[str]]]:
    """For problems that are numbered 2a and 2b, with no problem 2."""
    lettered = [(found[1], found[2]) for line in entry.lines if (found := re.match(r"\((\w)\) (.*)", line))]
    return [(queue.pop(), [text]) for letter, text in lettered if (queue := waiting.get(("", entry.label + letter)))]


def _without_question(lines: list[str], draft: Draft) -> list[str]:
    """The lines without the question, which a teacher's copy repeats before its answer."""
    kept = []
    marked = next((at for at, line in enumerate(lines) if OWN_KEY.match(line) or SOLUTION.match(line)), 0)
    start = _squeezed(without_points(draft.own_text))[:4]
    if marked and start and _squeezed(without_points(lines[0])).startswith(start):
        return lines[marked:]
    questions = [_squeezed(block.text) for block in draft.blocks if asks(block.text) or len(block.text) > 20]
    for line in lines:
        question = next((each for each in questions if each and _squeezed(line).startswith(each)), "")
        found = re.match(r"[\s_]*".join(["", *map(re.escape, question[:500]), ""]), line) if question else None
        kept.append(line[found.end() :].strip(" _") if found else line)
    return [line for line in kept if line]


def _entries(blocks: Sequence[Block]) -> tuple[list[_Entry], list[Block]]:
    entries, unused = list[_Entry](), list[Block]()
    section, last, is_open = "", 0, False
    is_spaced = any(re.match(r"(?:[A-Za-z ]+: )?\d+(?:\.\s|[)、）]|．\D)", block.text) for block in blocks)
    is_named = any(re.match(r"(?:question|problem) \d", block.text, re.IGNORECASE) for block in blocks[:5])
    for block in [row for each in blocks for row in _rows_of(each)]:
        if "__" in block.text and is_filler(block.text):
            unused.append(block)
            continue
        text = block.text
        if extra := EXTRA.match(text.replace("\t", ": ", 1)):
            entries.append(_Entry(extra[1], "", [extra.string[extra.end() :]], [block]))
            is_open = True
            continue
        if is_named and is_open and (inner := number_of(text)) and inner.style == "dotted" and inner.is_spaced:
            entries[-1].lines.append(f"({inner.value}) {inner.rest}")
            entries[-1].blocks.append(block)
            continue
        title = _TITLE_BEFORE_ENTRIES.match(text)
        if title and (_KEY_WORDS.search(title[1]) or re.fullmatch(r"[A-Za-z ]+: 1[.)] .*", text)):
            text, last = text[title.end() :], 0
        elif label := SECTION_LABEL.match(text):
            section, last, is_open = next(filter(None, label.groups())), 0, False
            text = re.sub(r"^[^\d]*?(?=\d|$)", "", heading_words(text))
        elif may_be_heading(block) and not number_of(text) and not (OWN_KEY.match(text) or SOLUTION.match(text)):
            text, is_open = "", False
        text = _RUN_OF_LETTERS.sub(_numbered_letters, text)
        text = text if is_spaced else _with_spaces(text, last)
        if (bare := _BARE_NUMBER.match(text)) and int(bare[1]) == last + 1 and not _NUMBER.match(text):
            is_working = is_open and re.match(r"[-+*/×÷x] ", text[len(bare[1]) :].lstrip()) and "=" in text
            is_value = section and not last and len(text.split()) > 2
            text = text if is_working or is_value else f"{bare[1]}. {text[bare.end() :]}"
        has_parts = is_open and bool(entries[-1].lines) and bool(PART.match(entries[-1].lines[0]))
        numbers = _numbers_in(text, not last or (text[1:].startswith(str(last + 1)) and not has_parts))
        if not numbers or numbers[0].start():
            if text and (is_open or (section and re.match(r"[-\d]", text))):
                if not is_open:
                    entries.append(_Entry("", section, [], []))
                entries[-1].lines.append(text)
                entries[-1].blocks.append(block)
                is_open = True
            else:
                unused.append(block)
            continue
        for found, end in zip(numbers, [*(each.start() for each in numbers[1:]), len(text)], strict=True):
            letter, answer = (found[2] or found[3] or "").lower(), text[found.end() : end].strip(" \t;；,，|")
            if not (letter and is_open and int(found[1]) == last):
                entries.append(_Entry(found[1], section, [], []))
            if answer:
                entries[-1].lines.append(f"({letter}) {answer}" if letter else answer)
            entries[-1].blocks.append(block)
            last, is_open = int(found[1]), True
    return entries, unused


def _with_spaces(text: str, last: int) -> str:
    """In a key with no space after its numbers, `2.11` after answer 1 is answer 2 and no decimal."""
    due = last + 1

    def spaced(found: re.Match[str]) -> str:
        nonlocal due
        if int(found[1]) != due and (found.start() or found[1] != "1" or re.search("[=＝]", text)):
            return found[0]
        due = int(found[1]) + 1
        return f"{found[1]}. "

    return re.sub(r"(?<!\S)(\d{1,3})\.(?=\S)", spaced, text) if re.match(r"\d+\.", text) else text


def _rows_of(block: Block) -> list[Block]:
    """A table in a key has its numbers in the first column, or in every other row."""
    if block.kind != "table":
        return [block]
    rows = [[" ".join(cell.split()) for cell in row] for row in block.rows]
    numbers = [cell.rstrip(".") for cell in rows[0][1:]]
    if len(rows) % 2 == 0 and len(numbers) > 1 and all(map(str.isdigit, numbers)):
        rows = [list(pair) for pairs in zip(rows[::2], rows[1::2], strict=True) for pair in zip(*pairs, strict=False)]
    pairs = [row[at : at + 2] for row in rows for at in range(0, len(row), 2) if not at or len(row) % 2 == 0]
    lines = [f"{pair[0].rstrip('.)')}. {pair[-1]}" if pair[0][:1].isdigit() else " ".join(pair) for pair in pairs]
    return [replace(block, kind="heading" if not line[:1].isdigit() else "paragraph", text=line) for line in lines]


def _numbered_letters(found: re.Match[str]) -> str:
    """`1-3 ABD` as `1. A 2. B 3. D`."""
    letters, first = re.findall("[A-D√×]", found[3]), int(found[1])
    if len(letters) != int(found[2]) - first + 1:
        return found[0]
    return "".join(f"{number}. {letter} " for number, letter in enumerate(letters, first))


def _numbers_in(text: str, may_be_in_brackets: bool) -> list[re.Match[str]]:
    """The numbers on a line of the key. After the first, one that is out of order is part of an answer."""
    numbers: list[re.Match[str]] = []
    if first := _NUMBER.match(text):
        numbers = [first] if may_be_in_brackets or first[0][0] not in "(（" else []
    for found in _NUMBER.finditer(text, first.end()) if first and numbers else ():
        step, has_letter = int(found[1]) - int(numbers[-1][1]), bool(found[2] or found[3])
        is_alike = (found[0][0] in "(（") == (numbers[0][0][0] in "(（")
        has_answers = text[numbers[-1].end() : found.start()].strip() and text[found.end() :].strip()
        if is_alike and has_answers and (step == 1 or (step == 0 and has_letter)):
            numbers.append(found)
    return numbers
