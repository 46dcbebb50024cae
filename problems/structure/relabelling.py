"""Rewrites labels that are ambiguous without their neighbours in a form that cannot be mistaken."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from kemrp.problems.blocks import Block
from kemrp.problems.labels import labelled_in
from kemrp.problems.line_kinds import QUESTION, STARTS_A_PROBLEM

_DOTTED_PART = re.compile(r"(\d\d?\.\d\d?(?=\.\d)|\d\d?(?=\.\d\d?\.?\s+[A-Z][a-z ]\w))\.(1?\d)\.?\s+")
_CAPITAL = re.compile(r"([A-H]|I{1,3}|IV|VI{0,2})[.):]\s+")
_ORDERS = (tuple("ABCDEFGH"), ("I", "II", "III", "IV", "V", "VI", "VII"))
_FOLLOWING = {label: following for order in _ORDERS for label, following in pairwise(order)}
_LONGEST_LEAD_IN = 3


def with_lettered_sections(blocks: Sequence[Block]) -> list[Block]:
    """`A. Convert` becomes `Section A: Convert` if numbered problems come below it, and not the option B."""
    relabelled, due = list(blocks), "A"
    for place, block in enumerate(blocks):
        found = None if block.kind == "table" else _CAPITAL.match(block.text)
        if not found or found[1] not in (due, "A", "I") or QUESTION.search(block.text) or labelled_in(block.text):
            continue
        rest = block.text[found.end() :]
        is_row_of_a_key = bool(re.match(r"\d+[.)] ", rest))
        below = (each.text for each in blocks[place + 1 : place + 1 + _LONGEST_LEAD_IN])
        label = next((text for text in below if _CAPITAL.match(text) or STARTS_A_PROBLEM.match(text)), "")
        is_option = place and _CAPITAL.match(relabelled[place - 1].text)
        if is_row_of_a_key or (STARTS_A_PROBLEM.match(label) and not is_option):
            kind = block.kind if is_row_of_a_key else "heading"
            relabelled[place] = replace(block, kind=kind, text=f"Section {found[1]}: {rest}", source=block.text)
            due = _FOLLOWING.get(found[1], "")
    return relabelled


def with_dotted_parts(blocks: Sequence[Block]) -> Iterator[Block]:
    """3.1 and 3.2 become (1) and (2), and 3.2.1 becomes (a). Decimals are not followed by sentences, in order."""
    labels = [None if block.kind in ("table", "heading") else _DOTTED_PART.match(block.text) for block in blocks]
    known = {(found[1], int(found[2])) for found in labels if found}
    for block, found in zip(blocks, labels, strict=True):
        if found and all((found[1], each) in known for each in range(1, max(2, int(found[2])) + 1)):
            name = chr(ord("a") + int(found[2]) - 1) if "." in found[1] else found[2]
            yield replace(block, text=f"({name}) {block.text[found.end() :]}")
        else:
            yield block
