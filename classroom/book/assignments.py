"""A worksheet that a class has answered: its answers, its rulings, and the marks that follow from them."""

import json
from collections.abc import Iterable
from functools import cache
from sqlite3 import Connection
from typing import NamedTuple

from pydantic import TypeAdapter

from kemrp.classroom.book.classes import clean_name, no_longer_kept
from kemrp.classroom.book.pupils import IN_ORDER
from kemrp.classroom.errors import TranslatableError
from kemrp.classroom.marks import Answer, ClassMarks, Question, Ruling, score
from kemrp.classroom.responses import Response
from kemrp.core.language import Language
from kemrp.core.messages import translatable
from kemrp.core.verdicts import Diagnosis
from kemrp.kg.concepts import fold

QUESTIONS = TypeAdapter(list[Question])


class Assignment(NamedTuple):
    id: int
    class_id: int
    worksheet_id: int | None
    title: str
    added_on: str
    language: Language
    out_of: float
    slip_percent: int
    trust_key: bool
    is_outdated: bool
    """Whether its worksheet has been mended since it was marked."""


_SELECT = f"SELECT {', '.join(Assignment._fields)} FROM assignments"


def assignments_of(db: Connection, class_id: int) -> list[Assignment]:
    """In the order in which they were first marked."""
    return [Assignment(*row) for row in db.execute(f"{_SELECT} WHERE class_id = ? ORDER BY id", [class_id])]


def assignments_on(db: Connection, worksheet_id: int) -> list[Assignment]:
    return [Assignment(*row) for row in db.execute(f"{_SELECT} WHERE worksheet_id = ? ORDER BY id", [worksheet_id])]


def assignment_by_id(db: Connection, assignment_id: int) -> Assignment:
    if row := db.execute(f"{_SELECT} WHERE id = ?", [assignment_id]).fetchone():
        return Assignment(*row)
    raise no_longer_kept()


def find_assignment(db: Connection, class_id: int, title: str) -> Assignment | None:
    values = [class_id, fold(clean_name(title))]
    row = db.execute(f"{_SELECT} WHERE class_id = ? AND folded_title = ?", values).fetchone()
    return Assignment(*row) if row else None


def assignment_titled(db: Connection, class_id: int, title: str) -> Assignment:
    if found := find_assignment(db, class_id, title):
        return found
    titles = ", ".join(each.title for each in assignments_of(db, class_id)) or "-"
    message = translatable("The class has no assignment “{title}”. It has: {titles}.")
    raise TranslatableError(message, title=title, titles=titles)


def marks_of(db: Connection, assignment: Assignment) -> ClassMarks:
    notes, stored = db.execute("SELECT notes, questions FROM assignments WHERE id = ?", [assignment.id]).fetchone()
    questions = QUESTIONS.validate_json(stored)
    marks = score(questions, answers_to(db, assignment.id), rulings_on(db, assignment.id), assignment.slip_percent)
    return ClassMarks(
        assignment.title, assignment.language, questions, marks, json.loads(notes), assignment.slip_percent
    )


def answers_to(db: Connection, assignment_id: int) -> dict[str, dict[str, Answer]]:
    """By pupil, in the order of the class's list, and then by the question's id."""
    rows = db.execute(
        f"""SELECT name, question, answer, working, diagnosis FROM answers JOIN pupils ON pupils.id = pupil_id
        WHERE assignment_id = ? ORDER BY {IN_ORDER}""",
        [assignment_id],
    )
    answers, read = dict[str, dict[str, Answer]](), cache(Diagnosis.model_validate_json)
    for pupil, question, answer, working, diagnosis in rows:
        answers.setdefault(pupil, {})[question] = Answer(Response(answer, working), read(diagnosis))
    return answers


def rulings_on(db: Connection, assignment_id: int) -> list[Ruling]:
    """The earliest first."""
    rows = db.execute(
        """SELECT question, answer_group, name, share, comment, overrules, rulings.id
        FROM rulings LEFT JOIN pupils ON pupils.id = pupil_id WHERE assignment_id = ? ORDER BY rulings.id""",
        [assignment_id],
    )
    return [Ruling(*row) for row in rows]


def add_rulings(db: Connection, assignment: Assignment, rulings: Iterable[Ruling]) -> None:
    db.executemany(
        """INSERT INTO rulings (assignment_id, question, answer_group, pupil_id, share, comment, overrules) VALUES
        (:assignment, :question, :group, (SELECT id FROM pupils WHERE class_id = :class AND name = :pupil), :share,
        :comment, :overrules)""",
        (each._asdict() | {"assignment": assignment.id, "class": assignment.class_id} for each in rulings),
    )


def rescore(db: Connection, assignment_id: int, question_id: str | None = None) -> ClassMarks:
    """Brings the table of marks up to date, for one question or for all. Every change to an assignment ends here."""
    marks = marks_of(db, assignment := assignment_by_id(db, assignment_id))
    pupils = dict(db.execute("SELECT name, id FROM pupils WHERE class_id = ?", [assignment.class_id]))
    if question_id is None:
        db.execute("DELETE FROM marks WHERE assignment_id = ?", [assignment_id])
    rows = (
        (assignment_id, pupils[pupil], each.id, each.concept, given[each.id].outcome, given[each.id].points)
        for pupil, given in marks.marks.items()
        for each in marks.questions
        if question_id in (None, each.id)
    )
    db.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", rows)
    return marks


def set_slip_percent(db: Connection, assignment_id: int, percent: float) -> None:
    if not 0 <= percent <= 100:
        raise TranslatableError(translatable("Part marks must be from 0 to 100 percent."))
    db.execute("UPDATE assignments SET slip_percent = ? WHERE id = ?", [round(percent), assignment_id])
    rescore(db, assignment_id)


def delete_assignment(db: Connection, assignment_id: int) -> None:
    db.execute("DELETE FROM assignments WHERE id = ?", [assignment_id])
