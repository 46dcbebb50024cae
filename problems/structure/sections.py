"""What a section gives each of its problems: an instruction, a passage or a table, and points."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kemrp.core.language import HAN
from kemrp.problems.blocks import Block
from kemrp.problems.flags import NEAR_A_PICTURE, NEEDS_A_FIGURE, Flag, flags_in
from kemrp.problems.line_kinds import (
    ANSWER_FORM,
    BULLET,
    FOR_SEVERAL,
    QUESTION,
    SECTION_LABEL,
    TIP,
    count_numbers,
    heading_words,
    is_about_the_sheet,
    is_bare,
    is_story,
    is_sum,
    is_task,
    may_ask,
    problems_named,
)
from kemrp.problems.points import noted_points, points_in_section
from kemrp.problems.structure.drafts import Draft, text_of

_NOT_FOR_SOLVING = re.compile(
    r"(?:worked )?examples?\b|instructions?\b|directions\b|information\b|advice\b|(?:learning )?(?:objectives?"
    r"|goals?)\b"
    r"|(?:top )?tips?\b|hints?\b|remember\b|reminders?\b|vocabulary\b|materials\b|(?:teacher'?s? )?notes?\b"
    r"|key (?:facts|words)"
    r"|success criteria|注意事项|考生须知|例题?\b|学习目标|知识(?:要?点|梳理)|温馨提示"
    r"|how (?:to|it works)|steps\b|strateg|rules\b|summary|recap|next (?:time|lesson|steps)|key (?:idea|concept|point)"
    r"|self[- ]?(?:check|assess)|reflect|自我评价",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"(?:(?:guided|independent|extra|mixed|more|number|maths?) )?(?:practice|exercises?|questions|problems|warm[- ]?up"
    r"|starter|challenge|extension|homework|review|bonus|easy|medium|hard|(?:level|set|week|day) \w+|\w+day)\W*"
    r"|(?:填空|选择|练习)题?\W*|",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}[.!])\s+(?=[A-Z])|(?<=[。！])")
_LOWEST_RANK = 9
_LONGEST_CHINESE_TASK = 50


class Sections:
    """Follows the headings and the text between problems, and gives each problem what applies to it."""

    def __init__(self) -> None:
        self.label, self.is_for_solving = "", True
        self.name = ""
        """The label of the current section, or else its heading."""
        self._headings: list[Block] = []
        self._title: Block | None = None
        self._for_all: list[Block] = []
        self._lead_in: list[Block] = []
        self._named: dict[int, list[Block]] = {}
        self._points: dict[int, float] = {}
        self._for_next: list[list[Block]] = []
        self._members: list[Draft] = []
        self._points_note = ""
        self._has_picture = self._has_had_a_problem = False
        self._lead_in_was_needed = False
        """Whether the last problem made no sense without the text above it."""

    @property
    def has_task(self) -> bool:
        return any(is_task(heading_words(each.text)) for each in self._headings[-1:])

    @property
    def has_story(self) -> bool:
        return any(is_story(block.text) and not _is_instruction(block) for block in self._lead_in)

    def enter(self, heading: Block) -> None:
        self.close()
        rank = heading.level or _LOWEST_RANK
        if not self._has_had_a_problem:
            self._for_all += [
                each for each in self._lead_in if ANSWER_FORM.search(each.text) and not is_story(each.text)
            ]
            self._for_all += [each for each in self._lead_in if "π" in each.text and each not in self._for_all]
        self._title = self._title or (None if self._has_had_a_problem else heading)
        self._headings = [*(each for each in self._headings if (each.level or _LOWEST_RANK) < rank), heading]
        self._lead_in, self._has_picture, self._points_note = [], False, heading.text
        words = heading_words(heading.text)
        if found := SECTION_LABEL.match(heading.text):
            self.label = next(filter(None, found.groups()))
        self.name = self.label if found else words.strip(":：")[:30]
        self.is_for_solving = not any(_NOT_FOR_SOLVING.match(heading_words(each.text)) for each in self._headings)

    def lead_in(self, blocks: Sequence[Block]) -> None:
        """Takes the text that stands above the next problems, in place of that of the earlier ones."""
        blocks = [block for block in blocks if block.kind != "rule" and not TIP.match(block.text)]
        for block in list(blocks):
            named, points = problems_named(block.text), points_in_section(block.text, 1)
            if isinstance(named, list) and points and not ANSWER_FORM.search(block.text):
                self._points |= dict.fromkeys(named, points[0])
                blocks.remove(block)
        self._points_note += text_of(blocks)
        self._lead_in_was_needed = False
        self._has_picture = self._has_picture or any(block.kind == "picture" for block in blocks)
        start = next((at for at, block in enumerate(blocks) if problems_named(block.text)), None)
        if start is None:
            useful = _useful(blocks, self.is_for_solving)
            has_instruction = any(is_task(block.text) for block in useful)
            instructions = [block for block in self._lead_in if _is_instruction(block) and not has_instruction]
            self._lead_in = [*instructions, *useful] if useful else self._lead_in
            return
        passage = [*_useful(blocks[:start], self.is_for_solving), *blocks[start:]]
        named = problems_named(blocks[start].text)
        self._lead_in = [block for block in self._lead_in if _is_instruction(block)]
        if isinstance(named, int):
            self._for_next = [passage] * named
        else:
            self._named |= dict.fromkeys(named or (), passage)

    def apply_to(self, draft: Draft) -> None:
        """Gives the problem its section's label, shared text and points."""
        text = draft.own_text
        number = int(found[0]) if (found := re.match(r"\d+", draft.label)) else 0
        passage = self._named.get(number, []) if draft.label[-1:].isalpha() else self._named.pop(number, [])
        passage = passage or (self._for_next.pop() if self._for_next else [])
        is_complete = may_ask(text) and not is_bare(text) and (count_numbers(text) > 1 or QUESTION.search(text))
        if is_complete and self._lead_in_was_needed:  # The instruction was for the bare problems above it.
            self._lead_in = [
                each for each in self._lead_in if not _is_instruction(each) or ANSWER_FORM.search(each.text)
            ]
        self._lead_in_was_needed = is_bare(text) or not may_ask(text)
        shared = [*self._for_all, *self._lead_in, *passage]
        draft.shared = [*self._tasks_in_headings(text, shared), *shared]
        draft.section = self.label
        draft.points = f"{self._points.pop(number):g}" if number in self._points else ""
        has_own_picture = any(block.kind == "picture" for block in draft.blocks)
        if self._has_picture and not has_own_picture and not re.search(r"\d", draft.text):
            draft.flags.append(Flag(NEAR_A_PICTURE))
        self._has_picture, self._has_had_a_problem = self._has_picture or has_own_picture, True
        self._members.append(draft)

    def _tasks_in_headings(self, text: str, shared: Sequence[Block]) -> list[Block]:
        """A heading is part of a problem that does not say itself what to do, or if it sets the answer's form."""
        lacks_task = (is_bare(text) or not may_ask(text)) and not any(is_task(block.text) for block in shared)
        tasks: list[Block] = []
        for heading in reversed(self._headings):
            words = heading_words(heading.text)
            is_only_a_name = heading is self._title and is_sum(text) and not is_task(words)
            says_what = is_task(words) or (is_bare(text) and not (_SAYS_NOTHING.fullmatch(words) or is_only_a_name))
            if (ANSWER_FORM.search(words) and is_task(words)) or (lacks_task and says_what and not tasks):
                tasks.insert(0, replace(heading, text=words))
        return tasks

    def close(self) -> None:
        """Gives the problems of the section that ends here the points that its heading names."""
        if self._members:
            for draft, points in zip(
                self._members, points_in_section(self._points_note, len(self._members)), strict=False
            ):
                draft.points = "" if noted_points(draft.own_text) else f"{points:g}"
        self._members = []


def _is_instruction(block: Block) -> bool:
    return (
        block.kind != "table"
        and is_task(block.text)
        and (not is_story(block.text) or bool(ANSWER_FORM.search(block.text) or FOR_SEVERAL.search(block.text)))
    )


def _useful(blocks: Sequence[Block], is_for_solving: bool) -> list[Block]:
    """The instructions, facts and tables among them. From the first fact on, all belongs to the passage."""
    useful: list[Block] = []
    is_in_passage = False
    for block in blocks:
        if _NOT_FOR_SOLVING.match(block.text) and re.match(r"(?:worked )?ex|例", block.text, re.IGNORECASE):
            is_for_solving = is_in_passage = False
        shows_figure = Flag(NEEDS_A_FIGURE) in flags_in(block.text) and block.kind != "picture"
        is_data = block.kind in ("table", "formula") and bool(count_numbers(block.text))
        is_fact = is_story(block.text) or is_data or shows_figure
        is_in_passage = is_for_solving and (is_in_passage or is_fact)
        if is_in_passage and not (is_about_the_sheet(block.text) and not is_data and not shows_figure):
            useful.append(block)
        elif block.kind not in ("table", "picture") and (instruction := _instruction_in(block.text, is_for_solving)):
            useful.append(replace(block, text=instruction))
    return useful


def _tells_what_to_do(sentence: str) -> bool:
    """In a long Chinese sentence, a word such as 计算 is more likely part of a story."""
    is_long_chinese = len(HAN.findall(sentence)) > _LONGEST_CHINESE_TASK and not re.search(
        "请|下列|下面|各题", sentence
    )
    return is_task(sentence) and not is_long_chinese


def _instruction_in(text: str, is_for_solving: bool) -> str:
    """The sentences that say what to do, without those about the sheet, such as `Show your working.`"""
    text = re.sub(
        r"^(?:instructions?|directions)\s?[:.]\s*",
        "",
        BULLET.sub("", text, 1) if BULLET.match(text) else text,
        flags=re.I,
    )
    kept = [
        sentence
        for sentence in _SENTENCE_END.split(text)
        if ANSWER_FORM.search(sentence)
        or (
            is_for_solving
            and (_tells_what_to_do(sentence) or QUESTION.search(sentence))
            and not is_about_the_sheet(sentence)
        )
    ]
    return " ".join(kept) if not re.search(r"_{3}", text) else ""
