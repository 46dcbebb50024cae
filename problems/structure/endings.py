"""Where a numbered problem ends, and where text begins that belongs to later problems or to none."""

import re
from collections.abc import Sequence

from kemrp.problems.blocks import Block
from kemrp.problems.line_kinds import (
    ANSWER_FORM,
    BLANK,
    BULLET,
    EXTRA,
    FOR_SEVERAL,
    OWN_KEY,
    PART,
    QUESTION,
    SOLUTION,
    asks,
    count_numbers,
    is_about_the_sheet,
    is_bare,
    is_story,
    is_task,
    is_title,
    may_ask,
    problems_named,
)
from kemrp.problems.points import noted_points, without_points
from kemrp.problems.structure.drafts import is_heading, may_be_heading, text_of

_CONDITION = re.compile(r"\W?(?:note|assum|suppos|ignor)|注[:：]", re.IGNORECASE)
_LOOKAHEAD = 30


def own_length(blocks: Sequence[Block], following: str | None, *, is_under_heading: bool, has_story_above: bool) -> int:
    """How many of the blocks from a number on are that problem's.

    `following` is the text of the next problem. `has_story_above` says that a shared story gives this one its facts.
    """
    has_asked = is_answered = False
    for place, block in enumerate(blocks):
        if place and (is_heading(block) and not (is_under_heading and block.level > blocks[0].level)):
            return place
        if place and EXTRA.match(block.text):
            return place
        if place and (
            has_asked or is_bare(blocks[0].text) or _may_be_instruction(blocks[place : place + 2], following)
        ):
            rest = _up_to_heading(blocks[place : place + _LOOKAHEAD])
            own = blocks[max(0, place - _LOOKAHEAD) : place]
            if _starts_something_else(rest, own, following, is_answered, has_story_above):
                return place
        elif place and problems_named(block.text):
            return place
        has_asked = has_asked or may_ask(block.text)
        is_answered = is_answered or bool(OWN_KEY.match(block.text) or SOLUTION.match(block.text))
    return len(blocks)


def _may_be_instruction(rest: Sequence[Block], following: str | None) -> bool:
    """Whether all that is left may be a heading, or the instruction for a next problem that has none."""
    text = rest[0].text
    is_instruction = following and not may_ask(following) and FOR_SEVERAL.search(text) and is_task(text)
    return len(rest) == 1 and bool(is_instruction or (following and may_be_heading(rest[0]) and not may_ask(text)))


def _up_to_heading(blocks: Sequence[Block]) -> Sequence[Block]:
    return blocks[: next((at for at, block in enumerate(blocks) if at and is_heading(block)), len(blocks))]


def _starts_something_else(
    rest: Sequence[Block], own: Sequence[Block], following: str | None, is_answered: bool, has_story_above: bool
) -> bool:
    block, text, own_text = rest[0], rest[0].text, text_of(own)
    if problems_named(text) or EXTRA.match(text):
        return True
    if PART.match(text) and not may_be_heading(block):
        return False
    has_more = any(PART.match(each.text) or OWN_KEY.match(each.text) or SOLUTION.match(each.text) for each in rest)
    asks_more = any(QUESTION.search(each.text) for each in rest)
    is_complete = bool(re.search(r"\d", own_text) or count_numbers(own_text)) and not own[-1].text.endswith((":", "："))
    if block.kind == "rule":
        return not has_more and is_complete
    if may_be_heading(block):
        has_own_facts = count_numbers(text_of(rest[1:])) > 1 and not re.match("part", text, re.IGNORECASE)
        is_subheading = OWN_KEY.match(text) or SOLUTION.match(text) or any(PART.match(each.text) for each in rest[1:2])
        return not is_subheading and (not (asks_more or has_more) or has_own_facts or _is_extra(text))
    if _is_extra(text) and len(rest) > 1:
        return True
    if block.kind == "picture" and len(rest) > 1 and rest[1].is_boxed and block.regions and rest[1].regions:
        is_beside_box = block.regions[0].top > rest[1].regions[0].top - 10
        return is_beside_box and _starts_something_else(rest[1:], own, following, is_answered, has_story_above)
    if has_more or block.kind in ("table", "picture", "formula") or noted_points(text):
        return False
    if following is not None and is_complete and _is_instruction_for_next(rest, own, following):
        return True
    if asks_more or is_answered or BULLET.match(text):
        return False
    if (
        block.is_boxed
        and not own[-1].is_boxed
        and is_complete
        and not re.search(f"{BLANK.pattern}|请", text_of(rest))
        and not (text.isascii() and asks(text))
    ):
        return True
    is_after_question = QUESTION.search(own[-1].text) and not noted_points(text_of(rest))
    is_new_story = (block.is_apart or is_after_question) and is_story(text) and not is_task(text)
    if (
        following is not None
        and is_new_story
        and (is_complete or (is_after_question and len(own) == 1 and has_story_above))
    ):
        return count_numbers(following) < 2 and not re.search(r"[.。，] ?\D", following)
    return (_is_closing(rest, is_last=following is None) and is_complete) or _is_label(rest)


def _is_extra(text: str) -> bool:
    text = without_points(text)
    return bool(EXTRA.fullmatch(f"{text}:") or EXTRA.fullmatch(text))


def _is_instruction_for_next(rest: Sequence[Block], own: Sequence[Block], following: str) -> bool:
    text = rest[0].text
    if not (is_task(text) or QUESTION.search(text)) or is_bare(text) or any(is_bare(each.text) for each in rest):
        return False
    is_needed = is_bare(following) or not may_ask(following)
    is_among_sums = is_bare(text_of(own)) and (is_bare(following) or (is_needed and rest[0].is_apart))
    is_finished = QUESTION.search(own[-1].text) or is_bare(own[-1].text) or rest[0].is_apart or rest[0].is_bold
    is_for_several = FOR_SEVERAL.search(text) and (is_needed or rest[0].is_apart or rest[0].is_bold)
    is_whole = is_needed and count_numbers(own[0].text) > 0 and not own[0].text.endswith(":")
    return is_among_sums or bool(
        (is_finished or is_whole) and is_for_several and (is_needed or not QUESTION.search(text))
    )


def _is_closing(rest: Sequence[Block], is_last: bool) -> bool:
    """Such as `Well done!`: it stands apart, and gives the problem nothing."""
    texts = [block.text for block in rest if block.kind != "picture"]
    gives_something = any(
        (re.search(r"\d", text) and not is_about_the_sheet(text)) or ANSWER_FORM.search(text) or is_task(text)
        for text in texts
    )
    if _CONDITION.match(rest[0].text) and not re.search(r"\bwork\b|\bworking\b", rest[0].text):
        return False
    is_remark = re.search(r"[!！]$", rest[0].text) or is_about_the_sheet(rest[0].text)
    return bool((is_last and rest[0].is_apart) or is_remark) and not gives_something


def _is_label(rest: Sequence[Block]) -> bool:
    """A heading in plain text, such as `Decimals`."""
    text = rest[0].text
    is_alone = len(rest) == 1 or all(is_task(block.text) and FOR_SEVERAL.search(block.text) for block in rest[1:])
    return is_alone and rest[0].is_apart and is_title(text) and not (re.search(r"\d", text) or is_task(text))
