"""Finds the problems and their keys in a document's blocks. Every block is used, or listed as passed over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from kemrp.problems.blocks import Block
from kemrp.problems.labels import parts_in
from kemrp.problems.line_kinds import (
    EXTRA,
    PART,
    QUESTION,
    SOLUTION,
    asks,
    count_numbers,
    goes_on_from,
    is_about_the_sheet,
    is_bare,
    is_filler,
    is_sum,
    is_task,
    is_title,
    may_ask,
    problems_named,
)
from kemrp.problems.points import points_of_parts, without_points
from kemrp.problems.structure.answer_keys import assign_keys, split_off_keys
from kemrp.problems.structure.doubts import flag_doubts, flag_gaps
from kemrp.problems.structure.drafts import Draft, is_heading, may_be_heading, text_of
from kemrp.problems.structure.endings import own_length
from kemrp.problems.structure.grids import arrange_parts, in_order_of_numbers, spread
from kemrp.problems.structure.numbering import Number, number_of, problem_starts
from kemrp.problems.structure.own_answers import take_answers
from kemrp.problems.structure.sections import Sections
from kemrp.problems.structure.unnumbered import group_problems

# A number in brackets at the right margin, or alone on its line, gives the points in an English examination.
_BARE_POINTS = re.compile(
    r"(?:^|\t|(?<=[.…_?])\s?(?=\[)|(?<=[a-z%²³])\s(?=\[))"
    r"(?:\[(\d\d?)\]|\((\d\d?)\)|(\d\d?) marks?|(?<![\d\t])/ ?(\d\d?))$"
)
_FINISHED = re.compile(r"[=＝] ?[-$£]?\d")


@dataclass
class Found:
    problems: list[Draft] = field(default_factory=list)
    passed: list[Block] = field(default_factory=list)


def find_problems(blocks: Sequence[Block], is_typed: bool = False) -> Found:
    """By the author's numbers, else by blank lines, else one a line. `is_typed` is for a plain text file.

    >>> lines = ["Week 3", "1. What is 3 + 4?", "Answers", "1. 7"]
    >>> found = find_problems([Block("paragraph", line, "") for line in lines])
    >>> [(each.label, each.text, each.key) for each in found.problems], [block.text for block in found.passed]
    ([('1', 'What is 3 + 4?', '7')], ['Week 3', 'Answers'])
    """
    finder = _Finder(is_typed)
    body, keys = split_off_keys(list(spread(finder.without_margins(blocks))))
    finder.read(finder.without_fillers(body))
    drafts = in_order_of_numbers(finder.drafts)
    for draft in drafts:
        finder.passed += take_answers(draft)
        arrange_parts(draft)
    for _, key in keys:
        finder.passed += assign_keys(key, [each for each in drafts if len(keys) == 1 or not each.key], len(keys) == 1)
    flag_gaps(drafts)
    for draft in drafts:
        _take_points(draft)
        flag_doubts(draft, draft is drafts[-1], is_typed)
    _name_by_section(drafts)
    order = {place: at for at, place in enumerate(dict.fromkeys(block.place for block in blocks))}
    passed = sorted((block for block in finder.passed if block.text), key=lambda block: order[block.place])
    return Found(drafts, passed)


def _name_by_section(drafts: Sequence[Draft]) -> None:
    """Where the numbers start again, `B-1` is found on the paper more easily than a second `1`."""
    numbered = [draft for draft in drafts if re.fullmatch(r"\d+[a-h]?", draft.label)]
    names = [f"{draft.section}-{draft.label}" for draft in numbered if draft.section]
    if len({draft.label for draft in numbered}) < len(numbered) == len(set(names)):
        for draft, name in zip(numbered, names, strict=True):
            draft.label = name


def _take_points(draft: Draft) -> None:
    """The notes stay in the text if only some of the parts have one."""
    points = points_of_parts(draft.own_text, [part.text for part in parts_in(draft.text)])
    if known := [each for each in points if each is not None]:
        if len(known) < len(points):
            return
        draft.points = f"{sum(known):g}" if len(set(known)) == 1 else "; ".join(f"{each:g}" for each in known)
    blocks = (replace(block, text=without_points(block.text)) for block in draft.blocks)
    draft.blocks = [block for block in blocks if block.text or block.kind == "picture"]
    draft.shared = [replace(block, text=without_points(block.text)) for block in draft.shared]


class _Finder:
    def __init__(self, is_typed: bool) -> None:
        self._is_typed = is_typed
        self.drafts: list[Draft] = []
        self.passed: list[Block] = []
        self._sections = Sections()
        self._between: list[Block] = []
        self._has_numbers = False

    def without_margins(self, blocks: Sequence[Block]) -> list[Block]:
        self.passed += [block for block in blocks if block.kind == "margin"]
        return [block for block in blocks if block.kind != "margin"]

    def without_fillers(self, blocks: Sequence[Block]) -> list[Block]:
        kept: list[Block] = []
        for place, block in enumerate(blocks):
            points = _BARE_POINTS.search(block.text)
            if points and not (points[2] and block.kind == "item"):
                rest, note = block.text[: points.start()], f"[{next(filter(None, points.groups()))} marks]"
                block = replace(block, text=note if not rest or is_filler(rest) else f"{rest}\t{note}")
            is_space = block.kind not in ("picture", "rule") and is_filler(block.text)
            if is_space and not (_heads_working(blocks, place) or (kept and goes_on_from(kept[-1].text, block.text))):
                self.passed.append(block)
            else:
                kept.append(block)
        return kept

    def read(self, blocks: Sequence[Block]) -> None:
        starts = problem_starts(blocks)
        self._has_numbers = bool(starts)
        places = list(starts)
        self._read_between(blocks[: places[0]] if places else blocks, is_followed=bool(places))
        for start, end in zip(places, [*places[1:], len(blocks)], strict=False):
            number, following = starts[start], starts[end].rest if end in starts else None
            first = replace(blocks[start], text=number.rest, kind="paragraph")
            own = [first, *blocks[start + 1 : end]]
            length = own_length(
                own,
                following,
                is_under_heading=blocks[start].kind == "heading",
                has_story_above=self._sections.has_story,
            )
            self._add_numbered(number, blocks[start], own[:length])
            self._read_between(own[length:], is_followed=following is not None)
        self._sections.close()
        used = {block.place + block.text for draft in self.drafts for block in draft.shared}
        self.passed += [block for block in self._between if block.place + block.text not in used]

    def _add_numbered(self, number: Number, first: Block, blocks: list[Block]) -> None:
        text, last = text_of(blocks).partition("\nFor example")[0], self.drafts[-1] if self.drafts else None
        as_read = [first, *blocks[1:]]
        is_short = count_numbers(text) < 3 or (not self._sections.is_for_solving and _FINISHED.search(text))
        has_no_problem = is_short and not QUESTION.search(text) and not is_bare(text)
        is_rule_of_the_test = (
            not self.drafts and is_about_the_sheet(text) and not any(is_bare(each.text) for each in blocks)
        )
        if has_no_problem and (
            is_rule_of_the_test or not (self._sections.is_for_solving or _asks_for_a_calculation(text))
        ):
            self._between += as_read
            self._sections.lead_in(blocks)
        elif last and number.letter and last.label == str(number.value):  # 2a and 2b are the parts of a problem 2.
            last.blocks += [replace(blocks[0], text=f"({number.letter}) {number.rest}"), *blocks[1:]]
            last.as_read += as_read
        else:
            self._add(
                Draft(
                    number.label,
                    _with_inner_labels([block for block in blocks if block.text or block.kind == "picture"]),
                    as_read,
                )
            )

    def _add(self, draft: Draft) -> None:
        self._sections.apply_to(draft)
        self.drafts.append(draft)

    def _read_between(self, blocks: Sequence[Block], is_followed: bool) -> None:
        """Reads the headings, the problems with no number, and what leads up to the next numbered problem."""
        chunk: list[Block] = []
        for place, block in enumerate(blocks):
            if self._is_heading(blocks, place):
                self._read_chunk(chunk, is_followed=False)
                self._sections.enter(block)
                self._between.append(block)
                chunk = []
            elif block.kind != "rule":
                chunk.append(block)
        self._read_chunk(chunk, is_followed)

    def _is_heading(self, blocks: Sequence[Block], place: int) -> bool:
        block, text = blocks[place], blocks[place].text
        if is_heading(block) or may_be_heading(block):
            return not QUESTION.search(text)
        if block.kind != "paragraph" or not is_title(text) or PART.match(text) or number_of(text) or is_bare(text):
            return False
        if self._has_numbers:
            return not (text.endswith((":", "：")) and is_task(text)) and (
                place == 0 or EXTRA.match(f"{text}:") is not None
            )
        is_alone = (place == 0 or block.is_apart) and any(each.is_apart for each in blocks[place + 1 : place + 2])
        return is_alone and not may_ask(text) and not text.endswith((":", "："))

    def _read_chunk(self, blocks: list[Block], is_followed: bool) -> None:
        """The blocks of one section that belong to no numbered problem."""
        groups, lead_in, count = group_problems(_instructions_apart(blocks), self._is_typed), list[Block](), 0
        for place, group in enumerate(groups):
            following = text_of(groups[place + 1]) if place + 1 < len(groups) else None
            if not self._is_problem(group, following, is_followed):
                lead_in += group
                continue
            self._lead_in(lead_in)
            lead_in, count = [], count + 1
            extra = EXTRA.match(group[0].text) if self._has_numbers else None
            label = "" if not self._has_numbers else extra[1] if extra else self._sections.name or "0"
            label = f"{label}-{count}" if label and is_sum(text_of(group)) and not parts_in(text_of(group)) else label
            own = (
                [replace(group[0], text=group[0].text[extra.end() :]), *group[1:]]
                if extra and text_of(group)[0] == "【"
                else list(group)
            )
            self._add(Draft(label, own, list(group)))
        self._lead_in(lead_in)

    def _lead_in(self, blocks: list[Block]) -> None:
        self._between += blocks
        if blocks:
            self._sections.lead_in(blocks)

    def _is_problem(self, group: list[Block], following: str | None, is_followed: bool) -> bool:
        text = text_of([block for block in group if block.kind != "picture"])
        has_numbers = bool(count_numbers(text))
        if self._has_numbers and (extra := EXTRA.match(text)) and may_ask(text) and has_numbers:
            return self._sections.is_for_solving or "例" not in extra[1]
        if re.match(r"(?:worked )?example\b", text, re.IGNORECASE) and (self._has_numbers or following):
            return False
        if not text or problems_named(text) or (not self._sections.is_for_solving and self._has_numbers):
            return False
        if is_bare(text) and group[0].kind != "table":
            return (is_sum(text) or self._sections.has_task) and not is_followed if self._has_numbers else True
        is_instruction = is_task(text) and not QUESTION.search(text) and count_numbers(text) < 2
        if self._has_numbers:
            is_asked = QUESTION.search(text) or (asks(text) and not (is_followed or is_about_the_sheet(text)))
            is_for_next = is_followed and count_numbers(text) < 2 and re.search(r"\b(?:each|these)\b", text)
            return bool(is_asked and has_numbers and not is_for_next) and not (
                is_instruction and following and is_bare(following)
            )
        if (
            following is not None
            and is_instruction
            and len(group) == 1
            and (is_bare(following) or not re.search(r"\d", text))
        ):
            return False
        if following is None and self.drafts and re.search("[!！]", text) and not may_ask(text):
            return False
        is_remark = not (QUESTION.search(text) or is_sum(text)) and (is_about_the_sheet(text) or is_title(text))
        return not (is_remark and not (has_numbers and may_ask(text)) and (following is not None or self.drafts))


def _heads_working(blocks: Sequence[Block], place: int) -> bool:
    """`Solution:` is a space for the pupil, unless a finished calculation comes below it."""
    if not SOLUTION.fullmatch(blocks[place].text):
        return False
    below = takewhile(lambda block: not (number_of(block.text) or asks(block.text)), blocks[place + 1 : place + 5])
    return any(_FINISHED.search(block.text) for block in below)


def _asks_for_a_calculation(text: str) -> bool:
    is_about_all = is_about_the_sheet(text) or (count_numbers(text) < 2 and re.search(r"\banswers\b", text))
    is_worked = _FINISHED.search(text) and not re.search(r"\b[a-z]\b|\d[a-z]|_|□", text)
    return may_ask(text) and count_numbers(text) > 0 and not (is_about_all or is_worked)


def _instructions_apart(blocks: list[Block]) -> list[Block]:
    """Sets an instruction apart from the two or more sums below it, so that it applies to them all."""
    blocks = list(blocks)
    for place, block in enumerate(blocks[:-1]):
        below = [
            each.text for each in blocks[place + 1 : place + 3] if is_bare(each.text) and not PART.match(each.text)
        ]
        is_above_sums = len(below) == 2 or (below and "\t" in blocks[place + 1].text and is_sum(below[0]))
        is_system = re.search("together|simultaneous|system|方程组", block.text)
        if (
            is_above_sums
            and is_task(block.text)
            and not is_bare(block.text)
            and count_numbers(block.text) < 2
            and not is_system
        ):
            blocks[place] = replace(block, text=block.text.rstrip(":："), is_apart=True)
            blocks[place + 1] = replace(blocks[place + 1], is_apart=True)
    return blocks


def _with_inner_labels(blocks: list[Block]) -> list[Block]:
    """Questions that are numbered 1. and 2. inside a problem become its parts (1) and (2)."""
    inner = {
        at: number
        for at, block in enumerate(blocks)
        if at
        and (number := number_of(block.text))
        and number.style in ("dotted", "closed")
        and not number.may_be_decimal
    }
    if len(inner) < 2 or not all(may_ask(each.rest) or is_bare(each.rest) for each in inner.values()):
        return blocks
    lead_to_a_question = len(blocks) - 1 not in inner and QUESTION.search(blocks[-1].text)
    if lead_to_a_question and not all(QUESTION.search(each.rest) or is_bare(each.rest) for each in inner.values()):
        return blocks
    return [
        replace(block, text=f"({inner[at].value}) {inner[at].rest}") if at in inner else block
        for at, block in enumerate(blocks)
    ]
