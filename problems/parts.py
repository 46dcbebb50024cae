"""A worksheet's problem as the questions to solve: one for each part, each with its own key."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from kemrp.core.errors import InputError
from kemrp.core.language import Language, detect_language
from kemrp.core.messages import translatable, translate
from kemrp.problems.fields import LETTERS, read_key
from kemrp.problems.flags import (
    HAS_A_PICTURE,
    MAY_HOLD_ITS_ANSWER,
    NEAR_A_PICTURE,
    NEEDS_A_FIGURE,
    UNREAD_POINTS,
    Flag,
    flags_in,
)
from kemrp.problems.labels import Labelled, labelled_in, options_in, parts_in
from kemrp.problems.line_kinds import is_bare
from kemrp.problems.points import points_in_cell, points_of_parts, without_points
from kemrp.problems.reader import BadRow, Problem

_LAST_PART_ONLY = translatable("Give the answer to the last part only.")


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
    letters: dict[str, str] = field(default_factory=dict)
    """Where the author numbered the options: the letter for each way to write a number, such as `②`."""
    whole: "Item | None" = field(default=None, compare=False, repr=False)
    """For a part: its problem as one question, which is how a form with one box asks it."""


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
    flags = [*flags_in(row.text), *row.flags]
    if Flag(NEEDS_A_FIGURE) in flags:  # It says all that the others would.
        flags = [flag for flag in flags if flag.sentence not in (HAS_A_PICTURE, NEAR_A_PICTURE)]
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
    for flag in flags:
        if flag.sentence == MAY_HOLD_ITS_ANSWER:
            items = [_printed_without(item, flag.detail) for item in items]
    forms, topics = (_for_each_part(cell, len(items)) for cell in (row.form, row.topic))
    items = [
        replace(item, error=error, form=form, topic=topic, points=points)
        for item, form, topic, points in zip(items, forms, topics, _points(row, len(items)), strict=True)
    ]
    if not labels:
        return items
    form, topic = (values[0] if len(set(values)) == 1 else "" for values in (forms, topics))
    total = sum(1 if item.points is None else item.points for item in items)
    whole = replace(_whole(plain), error=error, form=form, topic=topic, points=total)
    return [replace(item, whole=whole) for item in items]


def as_answered(items: Sequence[Item], given: Iterable[Collection[str]]) -> list[Item]:
    """With a problem in place of its parts if only the whole was answered. `given` has each pupil's questions' ids."""
    answered = {question for questions in given for question in questions}
    answered -= {item.whole.id for item in items if item.whole and item.id in answered}
    asked = (item.whole if item.whole and item.whole.id in answered else item for item in items)
    return list({item.id: item for item in asked}.values())


def _printed_without(item: Item, answer: str) -> Item:
    before, _, after = (item.printed or item.question).rpartition(answer)
    return replace(item, printed=(before + after).strip())


def _whole(row: Problem) -> Item:
    whole = Item(row.id, row.as_written, "", row.key, row.gold, row.options, row.key_fault, solution=row.solution)
    if row.options or not (labels := options_in(row.text)):
        return whole
    letters: dict[str, str] = {}
    if labels[0].name not in "aA":  # Options are known by their letters, but people will write their numbers.
        for number, letter in enumerate(LETTERS.upper()[: len(labels)], 1):
            is_a_value = any(each.text == str(number) for each in labels)
            names = [f"({number})", f"（{number}）", chr(ord("①") + number - 1), *([] if is_a_value else [str(number)])]
            letters |= dict.fromkeys(names, letter)
        labels = [label._replace(name=letter) for letter, label in zip(LETTERS.upper(), labels, strict=False)]
    lines = [row.text[: labels[0].start].strip(), *(f"({label.name}) {label.text}" for label in labels)]
    options = {label.name.lower(): label.text for label in labels}
    whole = replace(whole, question="\n".join(lines), options=options, letters=letters)
    return _with_key(whole, letters.get(row.key, row.key))


def _part_labels(row: Problem) -> list[Labelled]:
    return [] if row.options else parts_in(row.text)


def _parts(row: Problem, labels: list[Labelled]) -> list[Item]:
    keys, solutions, items = _keys_of_parts(row.key, len(labels)), labelled_in(row.solution), []
    stem, are_independent = row.text[: labels[0].start], all(is_bare(label.text) for label in labels)
    for place, (label, end) in enumerate(zip(labels, [*(each.start for each in labels[1:]), None], strict=True)):
        question, own = row.text[:end].strip(), row.text[label.start : end].strip()
        if place:  # A later part may build on the earlier ones.
            question = (
                stem + own
                if are_independent
                else f"{question}\n{translate(_LAST_PART_ONLY, detect_language(question))}"
            )
        solution = solutions[place].text if len(solutions) == len(labels) else ""
        part = Item(f"{row.id}({label.name})", question, printed=own if place else "", solution=solution)
        fault = f"The key must give an answer for each of the {len(labels)} parts, as in (a) 5 (b) 7."
        items.append(
            _with_key(part, keys[place]) if keys else replace(part, key=row.key, key_fault=fault if row.key else "")
        )
    return items


def _listed(cell: str, separators: str) -> list[str]:
    """A cell's values, with labels or with separators between them."""
    labelled = [label.text for label in labelled_in(cell)]
    return labelled or [each.strip() for each in re.split(separators, cell) if each.strip()]


def _for_each_part(cell: str, count: int) -> list[str]:
    """A cell gives one value for all the parts, or one for each."""
    values = _listed(cell, r"[;；|\n]")
    return values if len(values) == count > 1 else [cell] * count


def _points(row: Problem, count: int) -> Sequence[float | None]:
    if in_column := _points_in_column(row.points, count):
        return in_column
    noted = points_of_parts(row.text, [label.text for label in labelled_in(row.text)] if count > 1 else [])
    return noted if len(noted) == count else [None] * count


def _points_in_column(cell: str, count: int) -> list[float]:
    """One number for the whole problem is shared equally."""
    if (total := points_in_cell(cell)) is not None and not (count == 2 and "," in cell):
        return [total / count] * count
    listed = _listed(cell, r"[;；,，、+|\n]")
    points = [number for each in listed if (number := points_in_cell(each)) is not None]
    if not points or len(points) < len(listed):
        return []
    return [sum(points)] if count == 1 else points if len(points) == count else []


def _keys_of_parts(key: str, count: int) -> list[str]:
    ways = [_listed(key, r"[;；\n]"), _listed(key, r"[;；\n，、\t]|, | and |  ")]
    if all(map(is_bare, key.split())) and not re.fullmatch(r"\d+ (?:\d+/\d+|\d{3})", key):  # That is one number.
        ways.append(key.split())
    return next((keys for keys in ways if len(keys) == count), [])


def _with_key(item: Item, key: str) -> Item:
    try:
        return replace(item, key=key, gold=read_key(key, item.options) if key else "", key_fault="")
    except InputError as error:
        return replace(item, key=key, gold="", key_fault=str(error))
