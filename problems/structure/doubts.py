"""The flags that the structure of a document calls for."""

import re
from collections.abc import Sequence
from itertools import pairwise

from kemrp.problems.flags import (
    GUESSED_LETTER,
    HAS_A_PICTURE,
    MAY_HOLD_ITS_ANSWER,
    NO_QUESTION,
    NUMBERING_GAP,
    UNSURE_END,
    UNSURE_LAYOUT,
    Flag,
)
from kemrp.problems.labels import labelled_in, options_in
from kemrp.problems.line_kinds import (
    ANSWER_FORM,
    BULLET,
    GAP,
    PART,
    QUESTION,
    count_numbers,
    is_bare,
    is_story,
    is_sum,
    is_task,
    may_ask,
)
from kemrp.problems.structure.drafts import Draft, text_of

_NUMBER_INSIDE = re.compile(r"(?:[?？。_]\s*+|\t)(?=((\d+)(?:[)、．]|\.\s)\s*\S.*))")
_TICKED = re.compile(r"(?:[✓✔✅]|\(correct\))(?=$|\t)|\[[xX]\] ", re.MULTILINE)
_VALUE_AT_THE_END = re.compile(r"[?？]\s*([(（\[]?[-$£€]?\d[\d.,/: ]*\s?[^\d\n?？_=]{0,12})$")


def flag_gaps(drafts: Sequence[Draft]) -> None:
    """Both neighbours of a gap are flagged, since either may hold what is missing."""
    numbered = [(int(found[1]), draft) for draft in drafts if (found := re.fullmatch(r"([1-9]\d*)[a-h]?", draft.label))]
    for (last, before), (number, after) in pairwise(numbered):
        if number not in (1, last + 1) and not (number == last and after.label != before.label):
            for draft in (before, after):
                draft.flags.append(Flag(NUMBERING_GAP, f"{before.label} → {after.label}"))
    for (number, draft), following in zip(numbered, [*(each for each, _ in numbered[1:]), None], strict=False):
        inside = next((each for each in _NUMBER_INSIDE.finditer(draft.own_text) if each[2] == str(number + 1)), None)
        if inside and following != number + 1:
            draft.flags.append(Flag(UNSURE_END, inside[1][:60]))


def flag_doubts(draft: Draft, is_last: bool, is_typed: bool) -> None:
    """With `is_typed`, each line is as its author meant it, so a missing question is no sign of a misreading."""
    blocks, text = [*draft.shared, *draft.blocks], draft.text
    draft.flags += [flag for block in blocks for flag in block.flags]
    if re.search("方程|equation", text) and not re.search(r"圆|circle|(?<![a-z])[a-wyz](?![a-z])", text):
        # Any name suits a lone unknown.
        draft.flags = [flag for flag in draft.flags if flag.sentence != GUESSED_LETTER]
    if any(block.kind == "picture" for block in blocks):
        draft.flags.append(Flag(HAS_A_PICTURE))
    has_something = re.search(r"[\d=+_(（]|\b[b-z]\b|[\u3400-\u9fff]", text) or count_numbers(text)
    is_only_a_task = not QUESTION.search(text) and (
        not has_something or (text.endswith((":", "：")) and not re.search(r"\d", text))
    )
    is_told = any(is_task(each.text) for each in draft.shared)
    is_only_a_value = is_bare(draft.own_text) and not (is_sum(draft.own_text) or is_told)
    is_asked = may_ask(text) or any(is_sum(block.text) for block in draft.blocks) or options_in(text)
    if not is_typed and (is_only_a_task or not is_asked or (is_only_a_value and not re.search(r"[?？_]", text))):
        draft.flags.append(Flag(NO_QUESTION))
    ticked = _TICKED.search(draft.own_text)
    if value := (ticked[0] if ticked else _value_after_question(draft)):
        draft.flags.append(Flag(MAY_HOLD_ITS_ANSWER, value))
    elif stray := _stray_ending(draft, is_last) or ("" if is_typed else _fact_after_question(draft)):
        draft.flags.append(Flag(UNSURE_END, stray[:60]))
    if _has_stray_labels(draft) or _is_set_in_columns(draft):
        draft.flags.append(Flag(UNSURE_LAYOUT))


def _value_after_question(draft: Draft) -> str:
    """One value that ends a question which has its own numbers, as in a teacher's copy."""
    found = _VALUE_AT_THE_END.search(draft.own_text[-200:])
    if not found or draft.key or ANSWER_FORM.search(found[1]) or not count_numbers(draft.own_text[: -len(found[0])]):
        return ""
    return "" if options_in(draft.own_text) or re.search(r"\d\s+\d+(?![\d/])|, ", found[1]) else found[1]


def _fact_after_question(draft: Draft) -> str:
    """A sentence with numbers below a complete question may be a note, an answer, or the next problem's story."""
    last = max((at for at, block in enumerate(draft.blocks) if QUESTION.search(block.text)), default=None)
    below = [] if last is None else draft.blocks[last + 1 :]
    if not below or count_numbers(text_of([*draft.shared, *draft.blocks[: -len(below)]])) < 2:
        return ""
    text = below[0].text
    is_its_own = PART.match(text) or BULLET.match(text) or ANSWER_FORM.search(text) or may_ask(text_of(below))
    return text if below[0].kind == "paragraph" and is_story(text.replace("!", ".")) and not is_its_own else ""


def _stray_ending(draft: Draft, is_last: bool) -> str:
    """Text that stands apart below a complete problem: another story, or something at the foot of the sheet."""
    if is_last and draft.shared and len(draft.blocks) == 2 and is_bare(draft.blocks[0].text):
        text = draft.blocks[1].text
        if not (is_bare(text) or count_numbers(text) or PART.match(text)):
            return text
    for place, block in enumerate(draft.blocks[:50]):
        is_another = QUESTION.search(block.text) and count_numbers(block.text) > 2
        if not (place and (block.is_apart or is_another) and block.kind == "paragraph") or PART.match(block.text):
            continue
        above, below = text_of(draft.blocks[:place]), draft.blocks[place:]
        is_complete = QUESTION.search(draft.blocks[place - 1].text) and count_numbers(above) > 1
        goes_on = any(PART.match(each.text) for each in below) or ANSWER_FORM.search(block.text) or is_bare(block.text)
        if is_complete and not goes_on and (count_numbers(block.text) > 1 or (is_last and not may_ask(block.text))):
            return block.text
    return ""


def _has_stray_labels(draft: Draft) -> bool:
    """A part whose label is out of order would be taken into the part before it."""
    names = [label["letter"] or label["digit"] for block in draft.blocks if (label := PART.match(block.text))]
    kinds = [[name for name in names if name and test(name)] for test in (str.isdigit, lambda name: name in "abcdefgh")]
    known = {label.name for label in labelled_in(draft.own_text)}
    return any(
        len(names) > 1 and names[0] in ("1", "a") and names[0] in known and set(names) - known for names in kinds
    ) or any(len(names) > 1 and not known for names in kinds)


def _is_set_in_columns(draft: Draft) -> bool:
    """As sums that are written one number above the other, or sentences side by side."""
    for block in draft.blocks:
        cells = GAP.split(block.text) if block.kind == "paragraph" and block.regions else []
        if len(cells) > 1 and all(re.match(r"[-+×÷−x] ?\d", cell) for cell in cells):
            return True
        if sum(len(cell.split()) > 4 and not PART.match(cell) for cell in cells) > 1:
            return True
    return False
