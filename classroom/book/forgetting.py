"""Deleting a pupil wholly."""

import json
from sqlite3 import Connection

from kemrp.classroom.book.assignments import answers_to, assignments_of, rulings_on
from kemrp.classroom.book.pupils import Pupil, is_mentioned


def delete_pupil(db: Connection, class_id: int, pupil: Pupil) -> None:
    """With their answers, the rulings on answers that only they gave, and the notes and comments that name them."""
    db.execute("DELETE FROM pupils WHERE id = ?", [pupil.id])
    for assignment in assignments_of(db, class_id):
        (notes,) = db.execute("SELECT notes FROM assignments WHERE id = ?", [assignment.id]).fetchone()
        kept = [note for note in json.loads(notes) if not is_mentioned(pupil, note)]
        query = "UPDATE assignments SET notes = ? WHERE id = ?"
        db.execute(query, [json.dumps(kept, ensure_ascii=False), assignment.id])
        answers = answers_to(db, assignment.id).values()
        groups = {(question, each.group) for given in answers for question, each in given.items()}
        for ruling in rulings_on(db, assignment.id):
            if not ruling.pupil and ruling.group != "blank" and (ruling.question, ruling.group) not in groups:
                db.execute("DELETE FROM rulings WHERE id = ?", [ruling.id])
            elif is_mentioned(pupil, ruling.comment):
                db.execute("UPDATE rulings SET comment = '' WHERE id = ?", [ruling.id])
