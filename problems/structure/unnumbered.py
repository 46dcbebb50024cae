"""Telling problems apart where the author gave them no numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kemrp.problems.blocks import Block
from kemrp.problems.flags import UNSURE_END, Flag
from kemrp.problems.line_kinds import (
    ANSWER_FORM,
    BULLET,
    EXTRA,
    OWN_KEY,
    PART,
    QUESTION,
    SOLUTION,
    TIP,
    count_numbers,
    is_bare,
    is_sum,
    is_title,
    may_ask,
)
from kemrp.problems.structure.drafts import text_of
from kemrp.problems.structure.grids import sums_in

Group = list[Block]


def group_problems(blocks: Sequence[Block], is_typed: bool) -> list[Group]:
    """By bullets and blank lines, or else one a line. A story with no question goes with the question after it.

    In typed text it does so only if that question lacks facts, as a list may have one problem on each line.
    """
    paragraphs = _paragraphs(blocks)
    groups = paragraphs[0] if len(paragraphs) == 1 else [group for each in paragraphs for group in _joined(each)]
    merged: list[Group] = []
    for group in groups:
        text = text_of(group)
        lacks_facts = may_ask(text) and count_numbers(text) < 2 and not is_bare(text)
        is_new = EXTRA.match(text) or is_bare(text) or (group[0].kind == "item" and not lacks_facts)
        if merged and (lacks_facts or not is_typed) and not is_new and _is_story(merged[-1]):
            if not lacks_facts and count_numbers(text) > 1 and count_numbers(text_of(merged[-1][-20:])) > 1:
                group[0] = replace(group[0], flags=(*group[0].flags, Flag(UNSURE_END, text[:60])))
            merged[-1] += group
        else:
            merged.append(group)
    return merged


def _is_story(group: Group) -> bool:
    text = text_of(group[-20:])
    return (
        bool(count_numbers(text))
        and not is_title(text)
        and not (may_ask(text) or (is_bare(text) and group[-1].kind != "table"))
    )


def _paragraphs(blocks: Sequence[Block]) -> list[list[Group]]:
    """Each paragraph's lines. A line that can only go on from the one above is with that one."""
    paragraphs: list[list[Group]] = []
    is_in_list = False
    for place, block in enumerate(blocks):
        line, above = block.text, blocks[place - 1].text if place else ""
        bullet, sums = BULLET.match(line), sums_in(block)
        # A list that a colon opens belongs to the problem, and so does the question after it.
        opens_list = above.endswith((":", "：")) and not may_ask(above)
        is_item = bool(bullet) and not QUESTION.search(line) and (is_in_list or opens_list)
        if EXTRA.match(line):
            paragraphs.append([[block]])
        elif paragraphs and (is_item or (is_in_list and not bullet) or _goes_on(block, blocks[place - 1])):
            paragraphs[-1][-1].append(block)
        elif len(sums) > 1:
            paragraphs += [[[each]] for each in sums]
        elif bullet:
            paragraphs.append([[replace(block, text=line[bullet.end() :])]])
        elif paragraphs and not block.is_apart and not (sums and is_sum(above)):
            paragraphs[-1].append([block])
        else:
            paragraphs.append([[block]])
        is_in_list = is_item
    return paragraphs


def _goes_on(block: Block, above: Block) -> bool:
    line = block.text
    is_wrapped = not block.is_apart and re.match(r"[a-z,，] (?:[a-z]{2}|(?<=， ))", f"{above.text[-1:]} {line}")
    is_its_object = above.text.endswith((":", "：")) and is_bare(line) and not BULLET.match(line)
    is_attached = PART.match(line) or OWN_KEY.fullmatch(line) or SOLUTION.match(line) or TIP.match(line)
    return bool(is_wrapped or is_its_object or is_attached) or block.kind in ("table", "picture", "formula")


def _joined(paragraph: list[Group]) -> list[Group]:
    """A paragraph is one problem, unless it goes on after a question with another problem that is complete."""
    parts: list[Group] = []
    has_asked = False
    for group in paragraph:
        if parts and not has_asked:
            parts[-1] += group
        else:
            parts.append(group)
        last = group[-1].text
        is_ended = re.search(r"[?？.。．]$", last) or OWN_KEY.fullmatch(last) or (len(group) > 1 and is_bare(last))
        has_asked = bool(is_ended) and may_ask(text_of(group))
    problems = parts[:1]
    for part in parts[1:]:
        text = text_of(part)
        only_says_how = ANSWER_FORM.search(text) and count_numbers(text) < 2 and not QUESTION.search(text)
        if may_ask(text) and re.search(r"\d|[.。，]\s*\S", text) and not only_says_how:
            problems.append(part)
        else:
            problems[-1] += part
    return problems
