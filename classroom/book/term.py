"""A class over time: each pupil's totals, and how each concept has gone."""

from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from kemrp.classroom.book.assignments import Assignment, assignments_of
from kemrp.classroom.book.pupils import Pupil, pupils_of
from kemrp.classroom.marks import plain_number


class Total(NamedTuple):
    points: float
    unsure: int
    """Answers that earn nothing until the teacher rules on them."""


@dataclass
class Gradebook:
    pupils: list[Pupil]
    assignments: list[Assignment]
    totals: dict[tuple[int, int], Total]
    """By the ids of a pupil and an assignment. A pupil who did not answer it has none."""

    def records(self) -> Iterator[dict[str, object]]:
        for pupil in self.pupils:
            for assignment in self.assignments:
                found = self.totals.get((pupil.id, assignment.id))
                yield {
                    "pupil": pupil.name,
                    "id": pupil.school_id or None,
                    "assignment": assignment.title,
                    "points": plain_number(found.points) if found else None,
                    "out_of": plain_number(assignment.out_of),
                    "unsure": found.unsure if found else 0,
                }

    def overall(self, pupil: Pupil) -> tuple[float, float]:
        """The pupil's points, out of those of the assignments that they answered."""
        done = [each for each in self.assignments if (pupil.id, each.id) in self.totals]
        return sum(self.totals[pupil.id, each.id].points for each in done), sum(each.out_of for each in done)

    def unsure(self, assignment: Assignment) -> int:
        return sum(found.unsure for pupil in self.pupils if (found := self.totals.get((pupil.id, assignment.id))))


def gradebook(db: Connection, class_id: int, assignments: list[Assignment] | None = None) -> Gradebook:
    """For these assignments, or for all."""
    assignments = assignments_of(db, class_id) if assignments is None else assignments
    query = "SELECT pupil_id, sum(points), sum(outcome = 'unsure') FROM marks WHERE assignment_id = ? GROUP BY pupil_id"
    totals = {
        (pupil, each.id): Total(points, unsure)
        for each in assignments
        for pupil, points, unsure in db.execute(query, [each.id])
    }
    return Gradebook(pupils_of(db, class_id), assignments, totals)


class Tally(NamedTuple):
    right: int = 0
    answers: int = 0
    """Those marked right or wrong: a blank or an unsure answer says nothing about a concept."""

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.answers + other.answers)

    @property
    def share(self) -> float:
        return self.right / self.answers if self.answers else 0


@dataclass
class Term:
    assignments: list[Assignment]
    concepts: dict[str, Tally]
    """The weakest first."""
    by_assignment: dict[tuple[str, int], Tally]
    by_pupil: dict[tuple[str, int], Tally]


def term_of(db: Connection, class_id: int, pupil_id: int | None = None) -> Term:
    """For the class, or for one pupil."""
    term = Term(assignments_of(db, class_id), {}, {}, {})
    for assignment in term.assignments:
        rows = db.execute(
            """SELECT concept, pupil_id, sum(outcome = 'right'), count(*) FROM marks
            WHERE assignment_id = :assignment AND (:pupil IS NULL OR pupil_id = :pupil)
            AND concept IS NOT NULL AND outcome IN ('right', 'wrong') GROUP BY pupil_id, concept""",
            {"assignment": assignment.id, "pupil": pupil_id},
        )
        for concept, pupil, *counts in rows:
            tally, in_assignment = Tally(*counts), (concept, assignment.id)
            term.concepts[concept] = term.concepts.get(concept, Tally()).plus(tally)
            term.by_assignment[in_assignment] = term.by_assignment.get(in_assignment, Tally()).plus(tally)
            term.by_pupil[concept, pupil] = term.by_pupil.get((concept, pupil), Tally()).plus(tally)
    term.concepts = dict(sorted(term.concepts.items(), key=lambda each: (each[1].share, each[0])))
    return term
