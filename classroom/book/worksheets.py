"""The book's worksheets, as the teacher mended them."""

from dataclasses import replace
from sqlite3 import Connection
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from kemrp.classroom.book.classes import clean_name, no_longer_kept
from kemrp.core.language import Language, detect_language
from kemrp.kg.concepts import fold
from kemrp.problems.flags import Flag
from kemrp.problems.parts import Item, items_of
from kemrp.problems.reader import BadRow, Problem, Reading, Record, Source, rows_of


class Row(BaseModel):
    """A problem in the fields that the teacher can mend."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    id: str = ""
    problem: str = ""
    options: dict[str, str] = {}
    gold: str = ""
    solution: str = ""
    points: str = ""
    topic: str = ""
    form: str = ""
    flags: list[Flag] = []
    accepted: bool = False
    source: str = ""
    """The lines of the file that it was read from."""
    picture: bytes | None = None
    """Its piece of the page, as a PNG."""


class Sheet(BaseModel):
    rows: list[Row]
    passed: list[str] = []
    """The lines of the file that were no problem."""
    read_by: str = ""

    @classmethod
    def from_reading(cls, reading: Reading) -> "Sheet":
        rows = [_row_of(problem, reading.source_of(problem)) for problem in reading.rows]
        return cls(rows=rows, passed=[text for _, text in reading.passed], read_by=reading.read_by)

    @property
    def language(self) -> Language:
        return detect_language(" ".join(row.problem for row in self.rows[:50]))

    def problems(self) -> dict[int, Problem | BadRow]:
        """By their place in `rows`. A row that the teacher has emptied keeps its place, and is no problem."""
        rows = {place: row for place, row in enumerate(self.rows) if row.problem.strip()}
        records = (Record(row.id, row.model_dump(exclude={"picture"}), from_table=True) for row in rows.values())
        return {place: _as_reviewed(each, rows[place]) for place, each in zip(rows, rows_of(records), strict=True)}

    def reading(self) -> Reading:
        return Reading(list(self.problems().values()), [("", text) for text in self.passed], self.read_by)

    def items(self) -> list[Item]:
        return [item for problem in self.problems().values() for item in items_of(problem)]


class KeptSheet(NamedTuple):
    id: int
    title: str
    sheet: Sheet


class SheetListing(NamedTuple):
    id: int
    title: str
    added_on: str


def add_worksheet(db: Connection, title: str, sheet: Sheet, class_id: int | None = None) -> int:
    """Or the id of the worksheet that is the same. One with a `class_id` is deleted with that class."""
    values = [clean_name(title), sheet.model_dump_json(), class_id]
    same = db.execute("SELECT id FROM worksheets WHERE title = ? AND content = ?", values[:2]).fetchone()
    query = "INSERT INTO worksheets (title, content, class_id) VALUES (?, ?, ?) RETURNING id"
    return int((same or db.execute(query, values).fetchone())[0])


def mend_worksheet(db: Connection, worksheet_id: int, sheet: Sheet) -> None:
    query = "UPDATE worksheets SET content = :content WHERE id = :id AND content != :content"
    if db.execute(query, {"content": sheet.model_dump_json(), "id": worksheet_id}).rowcount:
        db.execute("UPDATE assignments SET is_outdated = 1 WHERE worksheet_id = ?", [worksheet_id])


def rename_worksheet(db: Connection, worksheet_id: int, title: str) -> None:
    db.execute("UPDATE worksheets SET title = ? WHERE id = ?", [clean_name(title), worksheet_id])


def list_worksheets(db: Connection) -> list[SheetListing]:
    """The newest first."""
    return [SheetListing(*row) for row in db.execute("SELECT id, title, added_on FROM worksheets ORDER BY id DESC")]


def made_for(db: Connection, class_id: int) -> list[SheetListing]:
    """The sheets that were made from the class's mistakes and that it has not answered yet, the newest first."""
    query = """SELECT id, title, added_on FROM worksheets WHERE class_id = :class AND id NOT IN
        (SELECT worksheet_id FROM assignments WHERE class_id = :class AND worksheet_id IS NOT NULL) ORDER BY id DESC"""
    return [SheetListing(*row) for row in db.execute(query, {"class": class_id})]


def worksheet_by_id(db: Connection, worksheet_id: int | None) -> KeptSheet:
    if row := db.execute("SELECT id, title, content FROM worksheets WHERE id = ?", [worksheet_id]).fetchone():
        return KeptSheet(row[0], row[1], Sheet.model_validate_json(row[2]))
    raise no_longer_kept()


def find_worksheet(db: Connection, title: str) -> KeptSheet | None:
    """The newest with this title."""
    found = (each.id for each in list_worksheets(db) if fold(each.title) == fold(title))
    return next((worksheet_by_id(db, each) for each in found), None)


def delete_worksheet(db: Connection, worksheet_id: int) -> None:
    """The marks that were given against it stay."""
    db.execute("DELETE FROM worksheets WHERE id = ?", [worksheet_id])


def keep_solution(db: Connection, worksheet_id: int, question: str, trace: str) -> None:
    query = "INSERT OR REPLACE INTO solutions SELECT id, ?, ? FROM worksheets WHERE id = ?"
    db.execute(query, [question, trace, worksheet_id])


def solutions_of(db: Connection, worksheet_id: int) -> list[str]:
    """Each solved question's trace, as JSON."""
    return [trace for (trace,) in db.execute("SELECT trace FROM solutions WHERE worksheet_id = ?", [worksheet_id])]


def _row_of(problem: Problem | BadRow, source: Source) -> Row:
    row = Row(id=problem.id, problem=problem.text, source=source.text, picture=source.picture)
    if isinstance(problem, BadRow):
        return row.model_copy(update={"flags": [Flag("{detail}", problem.error)]})
    options = {letter.upper() if problem.capitals else letter: text for letter, text in problem.options.items()}
    same = {name: getattr(problem, name) for name in ("solution", "points", "topic", "form", "accepted")}
    return row.model_copy(update=same | {"gold": problem.key, "options": options, "flags": list(problem.flags)})


def _as_reviewed(problem: Problem | BadRow, row: Row) -> Problem | BadRow:
    if isinstance(problem, BadRow):
        return problem
    return replace(problem, capitals=any(map(str.isupper, row.options)), flags=tuple(row.flags), accepted=row.accepted)
