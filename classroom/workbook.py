"""A class's marks as a workbook."""

from collections.abc import Callable, Sequence
from pathlib import Path

from kemrp.classroom.marking import OUTCOMES, ClassMarks
from kemrp.classroom.summary import concept_results, first_lesson, questions_of, weakest
from kemrp.core.io.tables import write_table, write_workbook


def write_marks(path: Path, marks: ClassMarks, word: Callable[[str], str]) -> None:
    """A CSV or TSV file gets the table of answers alone. `word` translates a label."""
    sheets = {"Marks": _grid(marks, word), "Answers": _answers(marks, word)}
    sheets |= {"Questions": _questions(marks, word), "Concepts": _concepts(marks, word)}
    sheets |= {"Notes": [["Notes"], *([note] for note in marks.notes)]} if marks.notes else {}
    tables = {word(name): [[word(str(cell)) for cell in header], *rows] for name, (header, *rows) in sheets.items()}
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, tables)
    else:
        header, *rows = tables[word("Answers")]
        write_table(path, list(map(str, header)), rows)


def _grid(marks: ClassMarks, word: Callable[[str], str]) -> list[Sequence[object]]:
    rows: list[Sequence[object]] = [["Pupil", *(item.id for item in marks.items), *OUTCOMES]]
    for pupil, given in marks.marks.items():
        outcomes = [marked.outcome for marked in given.values()]
        rows.append([pupil, *map(word, outcomes), *(outcomes.count(each) for each in OUTCOMES)])
    return rows


def _answers(marks: ClassMarks, word: Callable[[str], str]) -> list[Sequence[object]]:
    header = ["Pupil", "Question", "Mark", "Answer", "Working", "Reason", "First wrong step", "Mistake", "Reproduced"]
    rows: list[Sequence[object]] = [[*header, "Concept", "To revisit", "Hint", "The model's suggestion"]]
    for pupil, given in marks.marks.items():
        for question, marked in given.items():
            found, step = marked.diagnosis, marked.diagnosis.first_wrong_step
            reason = word("The teacher set this mark.") if marked.overruled else found.reason
            row = [pupil, question, word(marked.outcome), found.answer, marked.response.working[:8000], reason]
            cause = [None if step is None else step + 1, found.mistake, word("yes") * found.reproduced, found.concept]
            advice = [" | ".join(found.prerequisites), found.hint, found.suggestion]
            rows.append(row if marked.outcome == "right" else [*row, *cause, *advice])
    return rows


def _questions(marks: ClassMarks, word: Callable[[str], str]) -> list[Sequence[object]]:
    rows: list[Sequence[object]] = [["Question", "Problem", "Answer", *OUTCOMES, "Warning", "Common wrong answers"]]
    for each in questions_of(marks):
        against = (
            word("Most of the class answered {}. Check the key.").format(each.against_key.answer)
            if each.against_key
            else ""
        )
        suggested = word("The model's suggestion") + ": "
        common = (
            f"{one.answer[:100]} ({one.pupils}): {suggested * one.is_suggestion}{one.cause}"
            for one in each.wrong_answers
        )
        counts = (each.counts[outcome] for outcome in OUTCOMES)
        rows.append(
            [
                each.item.id,
                each.item.question,
                each.right_answer,
                *counts,
                f"{against} {each.doubt}".strip(),
                "\n".join(common),
            ]
        )
    return rows


def _concepts(marks: ClassMarks, word: Callable[[str], str]) -> list[Sequence[object]]:
    results = concept_results(marks)
    rows: list[Sequence[object]] = [["Concept", "wrong", "Answers", "Pupils"], *weakest(results)]
    if lesson := first_lesson(results, marks.graph):
        rows += [[], [word("Teach first"), lesson.concept]]
    return rows
