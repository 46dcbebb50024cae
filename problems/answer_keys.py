"""The list of answers at the end of a typed worksheet."""

import re
from collections.abc import Sequence

from kemrp.problems.line_kinds import KEY_HEADING, PART

_NUMBER = re.compile(
    r"(?:^|(?<=[\s;；,，]))(?:q|question |第|#|[(（](?=\d+[)）]))?(\d{1,6})"
    r"(?:\(?([a-h])[.)）]|题[.:：]?|[)）、．]|[.:：](?!\d)|\t)",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"^(?:q|#)?(\d{1,6})(?: [-–=|] | +(?![\d/]*/)(?=\S))", re.IGNORECASE)
_SECTION = re.compile(r"^[一二三四五六七八九十]+[、．.]\s*")

Line = tuple[int, str]


def keys_in(lines: Sequence[Line], labels: Sequence[str]) -> tuple[dict[int, str], list[Line]]:
    """The answers by their problem's place, and the lines that were not used whole.

    Each answer goes to the next problem with its number, since numbers may start again in each section.

    >>> keys_in([(7, "1. 4  2. 5"), (8, "9. 6")], ["1", "2"])
    ({0: '4', 1: '5'}, [(8, '9. 6')])
    """
    waiting: dict[str, list[int]] = {}
    for place, name in reversed(list(enumerate(labels))):
        waiting.setdefault(name, []).append(place)
    keys, unused = dict[int, str](), list[Line]()
    current, label = None, 0
    for number, line in lines:
        text = _SECTION.sub("", KEY_HEADING.sub("", line).replace("**", "").strip())
        text = re.sub(rf"^({label + 1}|1)\.(?=\d)", r"\1. ", text)  # `2.11` after answer 1 is no decimal.
        text = text if _NUMBER.match(text) else _BARE_NUMBER.sub(r"\1. ", text)
        has_parts = current is not None and bool(PART.match(keys[current]))
        entries = _entries(text, not label or (text[1:].startswith(str(label + 1)) and not has_parts))
        is_whole = bool(entries) and entries[0].start() == 0
        if current is not None and not is_whole and PART.match(text):
            keys[current] += f" {text}"
            continue
        for found, end in zip(entries, [*(each.start() for each in entries[1:]), len(text)], strict=False):
            letter, answer = (found[2] or "").lower(), text[found.end() : end].strip(" \t;；,，|")
            if waiting.get(found[1] + letter):
                current, letter = waiting[found[1] + letter].pop(), ""
            elif not (letter and int(found[1]) == label):
                current = waiting[found[1]].pop() if waiting.get(found[1]) else None
            if current is not None:
                keys[current] = f"{keys.get(current, '')} ({letter}) {answer}".strip() if letter else answer
            label, is_whole = int(found[1]), is_whole and current is not None
        unused += [(number, line)] * (not is_whole)
    return keys, unused


def _entries(text: str, is_numbered_in_brackets: bool) -> list[re.Match[str]]:
    """The numbers on a line of the key. After the first, one that is out of order is part of an answer."""
    entries: list[re.Match[str]] = []
    for found in _NUMBER.finditer(text):
        in_brackets = found[0][0] in "(（"
        if not entries:
            entries += [found] * (is_numbered_in_brackets or not in_brackets)
        elif in_brackets == (entries[0][0][0] in "(（") and int(found[1]) - int(entries[-1][1]) in (
            1,
            int(not found[2]),
        ):
            entries.append(found)
    return entries
