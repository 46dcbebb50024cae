"""A class's answers, from a grid of pupils by questions or from a row for each answer."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kemrp.classroom.columns import Questions, is_bookkeeping, is_name, is_other_identity
from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.tables import NoHeaderError, Row, Table, read_sheets
from kemrp.kg.concepts import fold
from kemrp.problems.parts import Item

_BLANK = re.compile(r"[-–—_/.?？\s]*|[(（](?:空|跳过)[)）]|n/?a|blank|未作答|未答", re.IGNORECASE)
_IS_WORKING = re.compile(
    r"\n|[\d)%] ?[-+*/×÷x−] ?[\d($][^=]*= ?[-$]?\d[^=]*=|^[^A-Za-z]*[\d)%] ?[-+*/×÷x−] ?[\d($][^=]*="
)


class Response(NamedTuple):
    answer: str = ""
    working: str = ""


@dataclass
class Responses:
    by_pupil: dict[str, dict[str, Response]] = field(default_factory=dict)
    """Each pupil's responses by the question's id. A pupil who answered twice is there twice, as `Ann (2)`."""
    notes: list[str] = field(default_factory=list)
    """All that was not used."""
    _spellings: dict[str, str] = field(default_factory=dict)
    repeats: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each name answered each question."""

    def add(self, pupil: str, question: str, answer: str, working: str) -> None:
        pupil = self._spellings.setdefault(fold(pupil), " ".join(pupil.split()))
        self.repeats[pupil, question] += 1
        if (count := self.repeats[pupil, question]) > 1:
            pupil = f"{pupil} ({count})"
        if len(self.repeats) > limits.CLASS_ANSWERS:
            raise _too_many()
        answer, working = ("" if _BLANK.fullmatch(text) else text for text in (answer, working))
        if not working and _IS_WORKING.search(answer[: limits.WORKING_CHARACTERS]):
            answer, working = "", answer
        self.by_pupil.setdefault(pupil, {})[question] = Response(answer, working)


def read_responses(path: Path, items: Sequence[Item]) -> Responses:
    responses, questions, failures = Responses(), Questions(items), list[InputError]()
    for sheet in read_sheets(path):
        try:
            if sheet.hidden:
                raise NoHeaderError(f"{sheet.source} is hidden.")
            _read_table(sheet.table(questions.headers, max_rows=limits.CLASS_ANSWERS), questions, items, responses)
        except NoHeaderError as error:
            failures.append(error)
            responses.notes += [f"Not marked: {error}"] * any(map(any, sheet.content))
    if not responses.by_pupil:
        raise failures[0] if failures else InputError(f"{path} holds no answers.")
    responses.notes = [note.replace(str(path), path.name) for note in responses.notes]  # A page may be passed on.
    if twice := list(dict.fromkeys(pupil for (pupil, _), count in responses.repeats.items() if count > 1)):
        responses.notes.append(f"These names come more than once, and each is marked: {_some(twice)}.")
    return responses


def _read_table(table: Table, questions: Questions, items: Sequence[Item], responses: Responses) -> None:
    asked = next((name for name in table.columns if name in ("question", "id", "ID", "Id", "no", "No")), None)
    is_row_each = bool({"answer", "working"} & set(table.columns)) and bool(asked or len(items) == 1)
    columns = {} if is_row_each else questions.in_columns(table.columns)
    if not (is_row_each or columns):
        raise NoHeaderError(
            f"No column of {table.source} names a question of the worksheet. Head each with its number "
            f"({_some([item.id for item in items])}) or its text. It has: {_some(table.columns)}."
        )
    if len(table.rows) * len({question for question, _ in columns.values()}) > limits.CLASS_ANSWERS:
        raise _too_many()
    used = {*columns, *([asked, "answer", "working"] if is_row_each else [])}
    others = [name for name in table.columns if name not in used]
    names = _name_columns(table, others)
    unread = [name for name in others if not (name in names or is_name(name) or is_other_identity(name))]
    if unread := [name for name in unread if not is_bookkeeping(name)]:
        responses.notes.append(
            f"{table.source}: these columns match no question, and are not marked: {_some(unread, 50)}."
        )
    if is_row_each:
        _read_rows(table, names, cache(lambda cell: _question_in(cell, questions, items)), asked or "", responses)
        return
    places = {place: header for header, place in columns.items()}
    for pupil, (_, cells) in _named(table, names, carry_down=False):
        for question in dict.fromkeys(question for question, _ in places):
            answer, working = (cells.get(places.get((question, kind), ""), "") for kind in (False, True))
            responses.add(pupil, question, answer, working)


def _question_in(cell: str, questions: Questions, items: Sequence[Item]) -> str | None:
    cell = re.sub(r"^(\d+)\.0+$", r"\1", cell)  # A column with a gap may be saved as decimals.
    return (
        questions.by_text(cell) or questions.by_number(cell) or (items[0].id if len(items) == 1 and not cell else None)
    )


def _read_rows(
    table: Table, names: list[str], question_in: Callable[[str], str | None], asked: str, responses: Responses
) -> None:
    unknown = []
    for pupil, (number, cells) in _named(table, names, carry_down=True):
        if question := question_in(cells.get(asked, "")):
            responses.add(pupil, question, cells.get("answer", ""), cells.get("working", ""))
        else:
            unknown.append(f"row {number} ({cells.get(asked, '')[:20]!r})")
    if unknown:
        note = (
            f"{table.source}: these rows name no question of the worksheet, and are not marked: {_some(unknown, 20)}."
        )
        if len(unknown) == len(table.rows):
            raise NoHeaderError(note)
        responses.notes.append(note)


def _name_columns(table: Table, others: list[str]) -> list[str]:
    """A form may have an empty column for the account's name beside its own question for it."""

    def distinct(column: str) -> int:
        return len({row.cells[column] for row in table.rows} - {"", "anonymous"})

    named = [name for name in others if is_name(name) and distinct(name)]
    if len(halves := [name for name in named if re.search("first|last|family|given|surname", name, re.I)]) == 2:
        return halves
    named = [name for name in named if not re.search(r"\b(?:id|number)\b", name, re.I)] or named
    named = named or [name for name in others if is_other_identity(name) and distinct(name)]
    named = named or [name for name in others[:1] if name == table.columns[0] and distinct(name)]
    return [max(named, key=distinct)] if named else []


def _named(table: Table, columns: list[str], carry_down: bool) -> Iterator[tuple[str, Row]]:
    """With a row for each answer, a name is often written only on the first of its rows."""
    last = ""
    for row in (row for row in table.rows if re.search(r"\w", "".join(row.cells.values()))):
        last = " ".join(filter(None, map(row.cells.get, columns))) or last * carry_down
        yield last or f"(row {row.number})", row


def _some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(name[:60] for name in names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _too_many() -> InputError:
    return InputError(f"The class file has too many answers: the limit is {limits.CLASS_ANSWERS:,}.")
