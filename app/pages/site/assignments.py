"""An assignment: marking it, ruling on its answers, and its downloads."""

import io
import zipfile
from functools import partial
from sqlite3 import Connection

from starlette.responses import Response

from kemrp.classroom.book import assignments, classes, pupils, rulings, worksheets
from kemrp.classroom.book.entering import mark_into_book
from kemrp.classroom.book.worksheets import KeptSheet
from kemrp.classroom.errors import TranslatableError
from kemrp.classroom.marking import Marker
from kemrp.classroom.reports.summary import summarise
from kemrp.classroom.reports.workbook import write_marks
from kemrp.classroom.responses import Responses, read_responses
from kemrp.core.messages import translatable
from kemrp.pages.classes import class_page, findings, practice_key, pupil_sheets, sheets_page
from kemrp.pages.site.jobs import Job
from kemrp.pages.site.visit import Upload, Visit, download, table_download
from kemrp.pages.site.worksheets import sheet_in, traces_of

_MOST_ANSWERS = 20_000


def mark(visit: Visit) -> Response:
    class_name, title = classes.clean_name(visit.text("class")), visit.text("title").strip()
    upload, answers, chosen = visit.upload("worksheet"), visit.upload("answers"), visit.text("kept")
    if not (answers and (upload or chosen.isdecimal())):
        raise TranslatableError(translatable("Choose a worksheet, and the file with the pupils' answers."))

    def work(job: Job) -> None:
        if upload:
            kept = KeptSheet(0, title or upload.title, sheet_in(upload, visit))
        else:
            with visit.book.reading() as db:
                kept = worksheets.worksheet_by_id(db, int(chosen))
        job.address = f"/assignments/{_mark(visit, job, class_name, title or kept.title, kept, answers)}"

    visit.jobs.start("/classes", Job(translatable("Marking")), work)
    return visit.back()


def mark_again(visit: Visit, number: int) -> Response:
    """Against the worksheet as it is now, and with any late answers."""
    answers = visit.upload("answers")
    with visit.book.reading() as db:
        assignment = assignments.assignment_by_id(db, number)
        kept, name = worksheets.worksheet_by_id(db, assignment.worksheet_id), _class_of(db, assignment).name
    job = Job(translatable("Marking"))
    visit.jobs.start(
        f"/assignments/{number}", job, lambda job: _mark(visit, job, name, assignment.title, kept, answers)
    )
    return visit.back()


def _mark(visit: Visit, job: Job, class_name: str, title: str, kept: KeptSheet, answers: Upload | None) -> int:
    """Returns the assignment's id."""
    read = partial(read_responses, items=kept.sheet.items(), language=visit.language)
    responses = answers.read(read) if answers else Responses()
    if responses.count() > _MOST_ANSWERS:
        message = translatable("There are too many answers for the page: the limit is {most:,}. Use `kemrp mark`.")
        raise TranslatableError(message, most=_MOST_ANSWERS)
    with visit.book.reading() as db:
        solutions = {each.problem: each.solution for each in traces_of(db, kept.id) if each.solution}
    marker = Marker(visit.solver._toolkit(), bool(visit.text("trust_key")), watch=job.hear_count, solutions=solutions)
    return mark_into_book(visit.book, class_name, title, kept, responses, marker)[0].id


def stop(visit: Visit) -> Response:
    visit.jobs.stop(visit.text("job"))
    return visit.back()


def show(visit: Visit, number: int) -> Response:
    job = visit.jobs.to_show(f"/assignments/{number}")
    with visit.book.reading() as db:
        assignment = assignments.assignment_by_id(db, number)
        marks, owner = assignments.marks_of(db, assignment), _class_of(db, assignment)
        doubts = len(pupils.doubtful_pairs(pupils.pupils_of(db, owner.id)))
    values = findings(marks, visit.graph(marks.language)) | {"doubts": doubts}
    return visit.page("assignment.html", job, assignment=assignment, owner=owner, **values)


def show_question(visit: Visit, number: int, place: int) -> Response:
    with visit.book.reading() as db:
        assignment = assignments.assignment_by_id(db, number)
        marks, owner = assignments.marks_of(db, assignment), _class_of(db, assignment)
    if not 1 <= place <= len(marks.questions):
        raise classes.no_longer_kept()
    summary, rows = summarise(marks, marks.questions[place - 1]), {name: n for n, name in enumerate(marks.marks, 1)}
    values = {"marks": marks, "summary": summary, "rows": rows}
    return visit.page("question.html", assignment=assignment, owner=owner, **values)


def rule(visit: Visit, number: int) -> Response:
    """A button gives its own points or undoes. Otherwise the points are those that were typed."""
    question, group, pupil = visit.text("question"), visit.text("group"), visit.text("pupil") or None
    with visit.book.writing() as db:
        assignment = assignments.assignment_by_id(db, number)
        if "undo" in visit.form:
            rulings.undo(db, assignment, question, group=group, pupil=pupil)
        else:
            points = visit.number("award" if "award" in visit.form else "points")
            rulings.rule(db, assignment, question, points, visit.text("comment"), group=group, pupil=pupil)
    return visit.back()


def set_part_marks(visit: Visit, number: int) -> Response:
    with visit.book.writing() as db:
        assignments.set_slip_percent(db, number, visit.number("percent"))
    return visit.back()


def file(visit: Visit, number: int, kind: str) -> Response:
    with visit.book.reading() as db:
        marks = assignments.marks_of(db, assignments.assignment_by_id(db, number))
    graph, language = visit.graph(marks.language), visit.chosen_language or marks.language
    if kind == "table":
        return table_download(marks.title, ".xlsx", lambda path: write_marks(path, marks, graph, language))
    if kind == "zip":
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, sheet in pupil_sheets(marks, graph, language):
                archive.writestr(name, sheet)
        return download(marks.title, ".zip", content.getvalue())
    if page := {"page": class_page, "sheets": sheets_page, "key": practice_key}.get(kind):
        return download(marks.title, ".html" if kind == "page" else f"-{kind}.html", page(marks, graph, language))
    raise classes.no_longer_kept()


def delete(visit: Visit, number: int) -> Response:
    visit.jobs.stop(f"/assignments/{number}")
    with visit.book.writing() as db:
        class_id = assignments.assignment_by_id(db, number).class_id
        assignments.delete_assignment(db, number)
    visit.book.compact()
    return visit.go(f"/classes/{class_id}")


def _class_of(db: Connection, assignment: assignments.Assignment) -> classes.Class:
    return classes.class_by_id(db, assignment.class_id)
