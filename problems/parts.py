"""A worksheet's problem as the questions to solve: one for each part, each with its own key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kemrp.core.errors import InputError
from kemrp.core.language import Language, detect_language
from kemrp.problems.fields import read_key
from kemrp.problems.flags import NEEDS_A_FIGURE, UNREAD_POINTS, Flag
from kemrp.problems.line_kinds import ASKS, PART
from kemrp.problems.points import noted_points, points_in_cell, without_points
from kemrp.problems.reader import BadRow, Problem

FIGURE = "[figure]"
"""Stands where a document has a picture."""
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
    """Why it is neither solved nor marked: its row is bad, or it has flags that nobody has accepted."""
    solution: str = ""
    """The teacher's working."""
    form: str = ""
    """The form that the answer must have, where the teacher names it."""
    topic: str = ""
    points: float | None = None


def accepting(rows: Sequence[Problem | BadRow], ids: Sequence[str]) -> list[Problem | BadRow]:
    """The rows, with those accepted that `ids` names. The word `all` names them all."""
    named = {name.strip() for each in ids for name in each.split(",")}
    if unknown := named - {"all", *(row.id for row in rows)}:
        raise InputError(f"--accept {min(unknown)}: the worksheet has no problem with this id.")
    return [
        replace(row, accepted=True) if isinstance(row, Problem) and named & {"all", row.id} else row for row in rows
    ]


def flags_of(row: Problem | BadRow) -> list[Flag]:
    """Every reason to look at it, accepted or not."""
    if isinstance(row, BadRow):
        return []
    flags = list(row.flags)
    if _FIGURE.search(row.text):
        flags.append(Flag(NEEDS_A_FIGURE))
    if row.points and not _points_in_column(row.points, len(_part_labels(row)) or 1):
        flags.append(Flag(UNREAD_POINTS, row.points[:40]))
    return list(dict.fromkeys(flags))


def items_of(row: Problem | BadRow, language: Language | None = None) -> list[Item]:
    """The questions of a row. Its flags become their `error`, in `language` or else the problem's own.

    >>> problem = Problem("2", "Pens cost $2. a) What do 3 cost? b) And 4? [2 marks]", key="a) 6 b) 8")
    >>> [(item.id, item.gold, item.points) for item in items_of(problem)]
    [('2(a)', '6', 1.0), ('2(b)', '8', 1.0)]
    """
    if isinstance(row, BadRow):
        return [Item(row.id, row.text, error=row.error)]
    flags = [] if row.accepted else flags_of(row)
    error = " ".join(flag.text(language or detect_language(row.text)) for flag in flags)
    plain = replace(row, text=without_points(row.text))
    items = _parts(plain, labels) if (labels := _part_labels(plain)) else [_whole(plain)]
    forms, topics = (_for_each_part(cell, len(items)) for cell in (row.form, row.topic))
    return [
        replace(item, error=error, form=form, topic=topic, points=points)
        for item, form, topic, points in zip(items, forms, topics, _points(row, len(items)), strict=True)
    ]


def _whole(row: Problem) -> Item:
    whole = Item(row.id, row.as_written, "", row.key, row.gold, row.options, row.key_fault, solution=row.solution)
    labels = [] if row.options else _labels_in(row.text)
    texts = _texts_after(labels, row.text)
    if not (labels and _are_options(labels, texts, stem := row.text[: labels[0].start()].strip())):
        return whole
    listed = (f"({_name(label)}) {text}" for label, text in zip(labels, texts, strict=True))
    options = dict(zip("abcdefgh", texts, strict=False))
    return _with_key(replace(whole, question="\n".join([stem, *listed]), options=options), row.key)


def _part_labels(row: Problem) -> list[re.Match[str]]:
    """Options are no parts, and nor are numbered facts that lead up to one question."""
    if row.options or not (labels := _labels_in(row.text)):
        return []
    texts, stem = _texts_after(labels, row.text), row.text[: labels[0].start()].strip()
    is_asked = all(map(ASKS.search, texts)) or (ASKS.search(stem) and not re.search(r"[?？]", stem)) or not stem
    return labels if is_asked and not _are_options(labels, texts, stem) else []


def _parts(row: Problem, labels: list[re.Match[str]]) -> list[Item]:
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


def _for_each_part(cell: str, count: int) -> list[str]:
    """A cell gives one value for all the parts, or one for each."""
    labelled = _texts_after(_labels_in(cell), cell)
    listed = [each.strip() for each in re.split(r"[;；|\n]", cell)]
    return next((values for values in (labelled, listed) if len(values) == count > 1), [cell] * count)


def _points(row: Problem, count: int) -> Sequence[float | None]:
    """Each part's points. One number for the whole problem is shared equally."""
    if in_column := _points_in_column(row.points, count):
        return in_column
    if not (noted := noted_points(row.text)):
        return [None] * count
    own = [noted_points(text) for text in _texts_after(_labels_in(row.text), row.text)]
    if len(own) == count and all(own):
        return [each[0] for each in own]
    if len(own) == count and any(own[:-1]):
        return [each[0] if each else None for each in own]
    is_total_given = len(noted) > 1 and 2 * max(noted) == sum(noted) and len(set(noted)) > 1
    return [(max(noted) if is_total_given else sum(noted)) / count] * count


def _points_in_column(cell: str, count: int) -> list[float]:
    if (total := points_in_cell(cell)) is not None and not (count == 2 and "," in cell):
        return [total / count] * count
    listed = _texts_after(_labels_in(cell), cell) or re.split(r"[;；,，、+|\n]", cell)
    points = [number for each in listed if (number := points_in_cell(each)) is not None]
    if len(points) < len(listed):
        return []
    return [sum(points)] if count == 1 else points if len(points) == count else []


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
