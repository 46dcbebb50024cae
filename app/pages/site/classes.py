"""Classes: their pupils, their totals, the term's view, and the next sheet."""

from starlette.responses import Response

from kemrp.classroom.book import assignments, classes, forgetting, pupils, term, worksheets
from kemrp.classroom.next_sheet import language_of_class, set_next_sheet
from kemrp.classroom.reports.lessons import first_lesson
from kemrp.classroom.reports.summary import FEW
from kemrp.classroom.reports.workbook import write_gradebook
from kemrp.pages.classes import SHADE_BOUNDS, shade, term_picture
from kemrp.pages.site.visit import Visit, table_download

_LATEST_ASSIGNMENTS = 6
"""The columns on a class's own page. The term's view has them all."""


def listing(visit: Visit) -> Response:
    job = visit.jobs.to_show("/classes")
    with visit.book.reading() as db:
        values = {"classes": classes.list_classes(db), "sheets": worksheets.list_worksheets(db)}
    return visit.page("classes.html", job, asked=visit.request.query_params, **values)


def show(visit: Visit, number: int) -> Response:
    with visit.book.reading() as db:
        owner, every = classes.class_by_id(db, number), assignments.assignments_of(db, number)
        gradebook = term.gradebook(db, number, every[-_LATEST_ASSIGNMENTS:])
        latest = assignments.marks_of(db, every[-1]) if every else None
        sheets = worksheets.made_for(db, number)[:_LATEST_ASSIGNMENTS]
    lesson = first_lesson(latest, visit.graph(latest.language)) if latest else None
    values = {"gradebook": gradebook, "doubts": pupils.doubtful_pairs(gradebook.pupils), "sheets": sheets}
    return visit.page("class.html", owner=owner, every=every, lesson=lesson, **values)


def term_view(visit: Visit, number: int, pupil: int | None = None) -> Response:
    with visit.book.reading() as db:
        owner, one = classes.class_by_id(db, number), None if pupil is None else pupils.pupil_by_id(db, number, pupil)
        gradebook, concepts = term.gradebook(db, number), term.term_of(db, number, pupil)
    graph = visit.graph(concepts.assignments[-1].language if concepts.assignments else visit.language)
    values = {"picture": term_picture(concepts, graph, visit.language), "bounds": SHADE_BOUNDS, "few": FEW}
    return visit.page("term.html", owner=owner, pupil=one, gradebook=gradebook, term=concepts, shade=shade, **values)


def export(visit: Visit, number: int, kind: str) -> Response:
    with visit.book.reading() as db:
        owner, gradebook = classes.class_by_id(db, number), term.gradebook(db, number)
    suffix = ".csv" if kind == "csv" else ".xlsx"
    return table_download(owner.name, suffix, lambda path: write_gradebook(path, gradebook, visit.language))


def next_sheet(visit: Visit, number: int) -> Response:
    with visit.book.reading() as db:
        name = classes.class_by_id(db, number).name
    set_next_sheet(visit.book, name, visit.graph(language_of_class(visit.book, name)))
    return visit.back() if visit.text("from") == "class" else visit.go(f"/classes/{number}")


def settle(visit: Visit, number: int, pupil: int) -> Response:
    with visit.book.writing() as db:
        new, other = pupils.pupil_by_id(db, number, pupil), pupils.pupil_named(db, number, visit.text("other"))
        if "apart" in visit.form:
            pupils.keep_apart(db, new, other)
        else:
            pupils.merge(db, new, other)
    return visit.back() if visit.text("from") == "class" else visit.go(f"/classes/{number}/pupils/{other.id}")


def rename_pupil(visit: Visit, number: int, pupil: int) -> Response:
    with visit.book.writing() as db:
        pupils.rename(db, number, pupils.pupil_by_id(db, number, pupil), visit.text("name"))
    return visit.back()


def delete_pupil(visit: Visit, number: int, pupil: int) -> Response:
    with visit.book.writing() as db:
        forgetting.delete_pupil(db, number, pupils.pupil_by_id(db, number, pupil))
    visit.book.compact()
    return visit.go(f"/classes/{number}")


def delete(visit: Visit, number: int) -> Response:
    with visit.book.writing() as db:
        classes.delete_class(db, number)
    visit.book.compact()
    return visit.go("/classes")
