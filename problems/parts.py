"""A worksheet's problem as the questions to solve: one for each part, each with its own key."""

import re
from dataclasses import dataclass, field, replace

from kemrp.core.errors import InputError
from kemrp.core.language import detect_language
from kemrp.problems.fields import read_key
from kemrp.problems.line_kinds import ASKS, PART
from kemrp.problems.reader import BadRow, Problem

FIGURE = "[figure]"
"""Stands where a document has a picture."""
NEEDS_A_FIGURE = "It refers to a figure, which KEMRP cannot see. Put what the figure shows into words."
_FIGURE = re.compile(
    r"\[figure\]|\b(?:the|this) (?:figure|diagram|picture|drawing|graph|chart)s? (?:below|above|shown|shows|on the)"
    r"|\b(?:shown|see|look at|use) (?:in |on )?(?:the )?(?:figure|diagram|picture|drawing)\b|\bfig(?:ure|\.) ?\d"
    r"|\bin the (?:figure|diagram)\b|如[左右上下]?图|(?<![以留剩买])[下右左]图(?!书)|(?<![地幅])图中|看图|图示",
    re.IGNORECASE,
)
_LABEL = re.compile(rf"(?:^|(?<=[\s.?:;。？：；．])|(?=[（①-⑩]))(?:{PART.pattern})", re.IGNORECASE | re.MULTILINE)
_ORDERS = ("abcdefgh", "123456789", "①②③④⑤⑥⑦⑧⑨⑩", ("i", "ii", "iii", "iv"))
_ONLY = {"en": "Give the answer to the last part only.", "zh": "只回答最后一问。"}


@dataclass(frozen=True)
class Item:
    """One question to solve, or to report as unusable."""

    id: str
    question: str
    """All that the model may see."""
    printed: str = ""
    """What a page shows, if that is less: a later part needs no repeat of its story."""
    key: str = ""
    """As the teacher wrote it."""
    gold: str = ""
    options: dict[str, str] = field(default_factory=dict)
    key_fault: str = ""
    """Why the key cannot be compared."""
    error: str = ""
    solution: str = ""
    """The teacher's working."""
    form: str = ""
    """The form that the answer must have, where the teacher names it."""
    topic: str = ""
    points: float | None = None


def items_of(row: Problem | BadRow) -> list[Item]:
    """
    >>> problem = Problem("2", "Pens cost $2. a) What do 3 cost? b) And 4?", key="a) 6 b) 8")
    >>> [(item.id, item.gold) for item in items_of(problem)]
    [('2(a)', '6'), ('2(b)', '8')]
    """
    if isinstance(row, BadRow):
        return [Item(row.id, row.text, error=row.error)]
    whole = Item(row.id, row.as_written, key=row.key, gold=row.gold, options=row.options, key_fault=row.key_fault)
    whole = replace(whole, solution=row.solution)
    if _FIGURE.search(row.text):
        return [replace(whole, error=NEEDS_A_FIGURE)]
    labels = [] if row.options else _labels_in(row.text)
    texts = _texts_after(labels, row.text)
    stem = row.text[: labels[0].start()].strip() if labels else ""
    if labels and _are_options(labels, texts, stem):
        options = dict(zip("abcdefgh", texts, strict=False))
        listed = (f"({_name(label)}) {text}" for label, text in zip(labels, texts, strict=True))
        return [_with_key(replace(whole, question="\n".join([stem, *listed]), options=options), row.key)]
    # Numbered facts that lead up to one question are no parts.
    if not (
        labels and (all(map(ASKS.search, texts)) or (ASKS.search(stem) and not re.search(r"[?？]", stem)) or not stem)
    ):
        return [whole]
    keys, items = _keys_of_parts(row.key, len(labels)), []
    solutions = _texts_after(_labels_in(row.solution), row.solution)
    for place, (label, end) in enumerate(zip(labels, [*(each.start() for each in labels[1:]), None], strict=True)):
        question = row.text[:end].strip()
        part = Item(
            f"{row.id}({_name(label)})", question, solution=solutions[place] if len(solutions) == len(labels) else ""
        )
        if place:  # A later part may build on the earlier ones.
            printed = row.text[label.start() : end].strip()
            part = replace(part, question=f"{question}\n{_ONLY[detect_language(question)]}", printed=printed)
        fault = f"The key must give an answer for each of the {len(labels)} parts, as in (a) 5 (b) 7."
        items.append(
            _with_key(part, keys[place]) if keys else replace(part, key=row.key, key_fault=fault * bool(row.key))
        )
    return items


def _name(label: re.Match[str]) -> str:
    return next(filter(None, label.groups()))


def _labels_in(text: str) -> list[re.Match[str]]:
    """Two or more labels that run in order from the first."""
    found = list(_LABEL.finditer(text))
    for order in _ORDERS:
        labels: list[re.Match[str]] = []
        for label in found:
            labels += [label] * (len(labels) < len(order) and _name(label).lower() == order[len(labels)])
        if len(labels) > 1:
            return labels
    return []


def _texts_after(labels: list[re.Match[str]], text: str) -> list[str]:
    ends = [*(label.start() for label in labels[1:]), len(text)]
    return [text[label.end() : end].strip(" \t\n,;，；") for label, end in zip(labels, ends, strict=False)]


def _are_options(labels: list[re.Match[str]], texts: list[str], stem: str) -> bool:
    if _name(labels[0]) not in "aA" or labels[0]["named"] or not stem or any(map(ASKS.search, texts)):
        return False
    is_choice = re.search(r"\bwhich\b|哪|[(（]\s*[)）]", stem, re.IGNORECASE)
    is_sum = all(re.search(r"[\d)a-z] ?[+*×÷=]|\d - \d", text) for text in texts)
    is_lettered_as_options = _name(labels[0]) == "A" or (len(labels) > 2 and not re.search(r"[:：]$", stem))
    return bool(is_choice or (is_lettered_as_options and not is_sum)) and all(len(text) < 80 for text in texts)


def _keys_of_parts(key: str, count: int) -> list[str]:
    labelled = _texts_after(_labels_in(key), key)
    listed = [each.strip() for each in re.split(r"[;；\n，、]|, | and ", key) if each.strip()]
    return next((keys for keys in (labelled, listed) if len(keys) == count), [])


def _with_key(item: Item, key: str) -> Item:
    try:
        return replace(item, key=key, gold=read_key(key, item.options) if key else "", key_fault="")
    except InputError as error:
        return replace(item, key=key, gold="", key_fault=str(error))
