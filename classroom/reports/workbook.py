"""Marks as tables: one assignment in full, or a class's totals for a gradebook."""

from collections.abc import Sequence
from pathlib import Path

from kemrp.classroom.book.term import Gradebook
from kemrp.classroom.marks import OUTCOMES, ClassMarks, plain_number
from kemrp.classroom.reports.lessons import first_lesson, weakest
from kemrp.classroom.reports.summary import summaries
from kemrp.core import limits
from kemrp.core.io.tables import write_table, write_workbook
from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.kg.concepts import ConceptGraph

Rows = list[Sequence[object]]


def write_marks(path: Path, marks: ClassMarks, graph: ConceptGraph, language: Language) -> None:
    """A CSV or TSV file gets the table of answers alone."""
    if path.suffix.lower() != ".xlsx":
        header, *rows = _answers(marks, language)
        write_table(path, list(map(str, header)), rows)
        return
    sheets = {
        "Marks": _grid(marks, language),
        "Answers": _answers(marks, language),
        "Questions": _questions(marks, language),
        "Concepts": _concepts(marks, graph, language),
    }
    if marks.notes:
        sheets["Notes"] = [_labels(language, "Notes"), *([note] for note in marks.notes)]
    write_workbook(path, {translate(name, language): rows for name, rows in sheets.items()})


def write_gradebook(path: Path, gradebook: Gradebook, language: Language) -> None:
    """A row for each pupil and a column for each assignment. The cell of a pupil who did not answer is empty."""
    has_ids = any(pupil.school_id for pupil in gradebook.pupils)
    rows: Rows = []
    for pupil in gradebook.pupils:
        totals = (gradebook.totals.get((pupil.id, each.id)) for each in gradebook.assignments)
        points = [plain_number(total.points) if total else None for total in totals]
        rows.append([pupil.name, pupil.school_id or None, *points] if has_ids else [pupil.name, *points])
    header = _labels(language, "Pupil", "ID") if has_ids else _labels(language, "Pupil")
    write_table(path, [*header, *(each.title for each in gradebook.assignments)], rows)


def _labels(language: Language, *english: str) -> list[str]:
    return [translate(each, language) for each in english]


def _grid(marks: ClassMarks, language: Language) -> Rows:
    ids = [question.id for question in marks.questions]
    rows: Rows = [[*_labels(language, "Pupil"), *ids, *_labels(language, *OUTCOMES, "Points", "Out of")]]
    for pupil, given in marks.marks.items():
        outcomes = [marked.outcome for marked in given.values()]
        points = map(plain_number, (marks.points_of(pupil), marks.out_of))
        rows.append([pupil, *_labels(language, *outcomes), *map(outcomes.count, OUTCOMES), *points])
    return rows


def _answers(marks: ClassMarks, language: Language) -> Rows:
    header = ["Pupil", "Question", "Mark", "Answer", "Working", "Reason", "First wrong step", "Mistake", "Reproduced"]
    header += [
        "Concept",
        "To revisit",
        "Hint",
        "The model's suggestion",
        "Suspected step, not proved",
        "Points",
        "Comment",
    ]
    rows: Rows = [_labels(language, *header)]
    for pupil, given in marks.marks.items():
        for question, ((response, found), outcome, points, ruling) in given.items():
            reason = translate("The teacher set this mark.", language) if ruling else found.reason
            working = response.working[: limits.WORKING_CHARACTERS]
            step, suspected = (None if at is None else at + 1 for at in (found.first_wrong_step, found.suspected_step))
            cause = [step, found.mistake, translate("yes", language) if found.reproduced else "", found.concept]
            cause += [" | ".join(found.prerequisites), found.hint, found.suggestion, suspected]
            row: list[object] = [pupil, question, translate(outcome, language), found.answer, working, reason]
            row += [None] * len(cause) if outcome == "right" else cause
            rows.append([*row, plain_number(points), ruling and ruling.comment])
    return rows


def _questions(marks: ClassMarks, language: Language) -> Rows:
    header = ["Question", "Problem", "Answer", *OUTCOMES, "Warning", "Common wrong answers", "Points"]
    rows: Rows = [_labels(language, *header)]
    for each in summaries(marks):
        question, reference = each.question, each.question.reference
        warning = "\n".join(each.warnings(language))
        common = "\n".join(group.described(language) for group in each.common_mistakes)
        counts = [each.counts[outcome] for outcome in OUTCOMES]
        rows.append(
            [question.id, question.text, reference["answer"], *counts, warning, common, plain_number(question.points)]
        )
    return rows


def _concepts(marks: ClassMarks, graph: ConceptGraph, language: Language) -> Rows:
    rows: Rows = [_labels(language, "Concept", "wrong", "Answers", "Pupils")]
    rows += [[each.concept, each.wrong, each.answers, len(each.pupils)] for each in weakest(marks)]
    if lesson := first_lesson(marks, graph):
        rows += [
            [],
            [*_labels(language, "Teach first"), lesson.concept, lesson.misconception, ", ".join(lesson.pupils)],
        ]
    return rows
