"""Marking a class into the book, for the first time or again."""

import json
from collections.abc import Sequence
from sqlite3 import Connection

from kemrp.classroom.book import assignments, classes, pupils, worksheets
from kemrp.classroom.book.assignments import QUESTIONS, Assignment
from kemrp.classroom.book.database import Book
from kemrp.classroom.book.rulings import carried_over
from kemrp.classroom.errors import TranslatableError
from kemrp.classroom.marking import Given, Marker, Marking
from kemrp.classroom.marks import NO_ANSWER, SLIP_PERCENT, ClassMarks, total
from kemrp.classroom.responses import Response, Responses
from kemrp.core.messages import translatable, translate
from kemrp.kg.concepts import fold
from kemrp.problems.parts import Item, as_answered

_REPLACED = translatable(
    "These pupils have new answers, which replace the earlier ones and any ruling on them: {names}."
)
_NAMESAKES = translatable(
    "Pupils share these names and have no ID, so only the order of the rows tells them apart: {names}."
)


def mark_into_book(
    book: Book,
    class_name: str,
    title: str,
    worksheet: worksheets.KeptSheet,
    responses: Responses,
    marker: Marker,
    slip_percent: int | None = None,
) -> tuple[Assignment, ClassMarks]:
    """The same title marks again: the new answers join those that are kept, and the rulings stay.

    A worksheet whose id is 0 is added to the book. The book is not locked while the answers are diagnosed.
    """
    title, items = classes.clean_name(title), worksheet.sheet.items()
    kept, earlier, names = dict[str, dict[str, Response]](), None, list(responses.by_pupil)
    with book.reading() as db:
        if found := classes.find_class(db, class_name):
            roster = pupils.pupils_of(db, found.id)
            names += [spelling for each in roster for spelling in each.spellings]
            if assignment := assignments.find_assignment(db, found.id, title):
                earlier, kept = assignments.marks_of(db, assignment), _responses_to(db, assignment.id)
                known = pupils.recognise(roster, responses.by_pupil, responses.ids)
                again = {pupil.name: responses.by_pupil[name] for name, pupil in known.items()}
                if assignment.worksheet_id != worksheet.id:
                    _refuse_another_worksheet(earlier, as_answered(items, kept.values()), kept, again)
                kept = {name: given | again.get(name, {}) for name, given in kept.items()}
    given = [*kept.values(), *responses.by_pupil.values()]
    marking = marker.mark(as_answered(items, given), given, names, earlier.questions if earlier else ())
    if not marking.questions:
        raise TranslatableError(translatable("None of the answers is to a question of this worksheet."))
    with book.writing() as db:
        class_id = classes.add_class(db, class_name).id
        worksheet_id = worksheet.id or worksheets.add_worksheet(db, worksheet.title, worksheet.sheet)
        assignment = _store_questions(db, class_id, worksheet_id, title, marking, marker.trust_key, slip_percent)
        notes = [*responses.notes, *marking.notes, *_store_answers(db, assignment, responses, marking)]
        was_mended_meanwhile = worksheets.worksheet_by_id(db, worksheet_id).sheet != worksheet.sheet
        query = "UPDATE assignments SET notes = ?, is_outdated = ? WHERE id = ?"
        db.execute(query, [json.dumps(notes, ensure_ascii=False), was_mended_meanwhile, assignment.id])
        return assignment, assignments.rescore(db, assignment.id)


def _responses_to(db: Connection, assignment_id: int) -> dict[str, dict[str, Response]]:
    answers = assignments.answers_to(db, assignment_id)
    return {pupil: {question: each.response for question, each in given.items()} for pupil, given in answers.items()}


def _refuse_another_worksheet(earlier: ClassMarks, items: Sequence[Item], kept: Given, again: Given) -> None:
    """Next week's file may have last week's name. Its questions are new, and so are the pupils' answers."""
    texts = {item.id: item.question for item in items}
    same_questions = [texts.get(each.id, "").startswith(each.text) for each in earlier.questions]
    same_answers = [
        kept[pupil].get(question) == response
        for pupil, given in again.items()
        if pupil in kept
        for question, response in given.items()
    ]
    if 2 * sum(same_questions) < len(same_questions) and 2 * sum(same_answers) <= len(same_answers):
        message = translatable("The class already has “{title}”, with other questions. Give this one another title.")
        raise TranslatableError(message, title=earlier.title)


def _store_questions(
    db: Connection,
    class_id: int,
    worksheet_id: int,
    title: str,
    marking: Marking,
    trust_key: bool,
    slip_percent: int | None,
) -> Assignment:
    """Unless a rule for part marks is given, an assignment keeps its own, and a new one takes the class's latest."""
    if slip_percent is None:
        earlier = assignments.find_assignment(db, class_id, title)
        model = earlier or next(reversed(assignments.assignments_of(db, class_id)), None)
        slip_percent = model.slip_percent if model else SLIP_PERCENT
    values = {
        "worksheet_id": worksheets.worksheet_by_id(db, worksheet_id).id,
        "language": marking.language,
        "out_of": total(each.points for each in marking.questions),
        "slip_percent": slip_percent,
        "trust_key": trust_key,
        "questions": QUESTIONS.dump_json(marking.questions).decode(),
    }
    updates = ", ".join(f"{each} = excluded.{each}" for each in values)
    db.execute(
        f"""INSERT INTO assignments (class_id, title, folded_title, notes, {", ".join(values)})
        VALUES (?, ?, ?, '[]'{", ?" * len(values)})
        ON CONFLICT (class_id, folded_title) DO UPDATE SET {updates}""",
        [class_id, title, fold(title), *values.values()],
    )
    return assignments.assignment_titled(db, class_id, title)


def _store_answers(db: Connection, assignment: Assignment, responses: Responses, marking: Marking) -> list[str]:
    """Returns what the teacher should know about it."""
    namesakes = pupils.namesakes_without_ids(
        pupils.pupils_of(db, assignment.class_id), responses.by_pupil, responses.ids
    )
    before, rulings = assignments.answers_to(db, assignment.id), assignments.rulings_on(db, assignment.id)
    ids = pupils.enrol(db, assignment.class_id, list(responses.by_pupil), responses.ids)
    names = {each.id: each.name for each in pupils.pupils_of(db, assignment.class_id)}
    after, replaced = {pupil: dict(given) for pupil, given in before.items()}, dict[str, None]()
    for name, given in responses.by_pupil.items():
        answers = after.setdefault(pupil := names[ids[name]], {})
        for question, response in given.items():
            if any(old := answers.get(question, NO_ANSWER).response) and old != response:
                replaced[pupil] = None
            answers[question] = NO_ANSWER._replace(response=response)
    for answers in after.values():
        answers |= {
            question: marking.answers.get((question, each.response), each) for question, each in answers.items()
        }

    pupil_ids = {name: id_ for id_, name in names.items()}
    rows = (
        (assignment.id, pupil_ids[pupil], question, *response, diagnosis.model_dump_json(exclude_defaults=True))
        for pupil, answers in after.items()
        for question, (response, diagnosis) in answers.items()
    )
    db.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", rows)
    db.execute("DELETE FROM rulings WHERE assignment_id = ?", [assignment.id])
    assignments.add_rulings(db, assignment, carried_over(rulings, before, after))
    notes = {_REPLACED: list(replaced), _NAMESAKES: namesakes}
    return [translate(note, marking.language, names=", ".join(names)) for note, names in notes.items() if names]
