"""Worksheets: reading one, mending what was misread, and solving it."""

from functools import partial
from sqlite3 import Connection

from starlette.responses import Response

from kemrp.classroom.book import assignments, worksheets
from kemrp.classroom.book.classes import no_longer_kept
from kemrp.classroom.book.worksheets import KeptSheet, Row, Sheet
from kemrp.classroom.errors import TranslatableError
from kemrp.core.messages import translatable
from kemrp.core.threads import stop_if_cancelled
from kemrp.pages.rendering import render, worksheet_page
from kemrp.pages.site.jobs import Job
from kemrp.pages.site.solving import file_of_traces
from kemrp.pages.site.visit import Upload, Visit, download
from kemrp.problems.parts import flags_of, items_of
from kemrp.problems.reader import BadRow, read_file
from kemrp.traces.spans import Trace
from kemrp.worksheets.solving import Worksheet, default_jobs, image_reader

_MOST_PROBLEMS = 500
_TEXT_FIELDS = ("id", "problem", "gold", "solution", "points", "topic", "form")


def listing(visit: Visit) -> Response:
    job = visit.jobs.to_show("/worksheets")
    with visit.book.reading() as db:
        return visit.page("worksheets.html", job, sheets=worksheets.list_worksheets(db))


def read(visit: Visit) -> Response:
    if not (upload := visit.upload("worksheet")):
        raise TranslatableError(translatable("Choose a file."))

    def work(job: Job) -> None:
        sheet = sheet_in(upload, visit)
        stop_if_cancelled()
        with visit.book.writing() as db:
            job.address = f"/worksheets/{worksheets.add_worksheet(db, upload.title, sheet)}/review"

    visit.jobs.start("/worksheets", Job(translatable("Reading the file")), work)
    return visit.back()


def sheet_in(upload: Upload, visit: Visit) -> Sheet:
    reading = upload.read(partial(read_file, image_reader=partial(image_reader, visit.solver)))
    _refuse_too_many(len(reading.rows))
    return Sheet.from_reading(reading)


def review(visit: Visit, number: int) -> Response:
    with visit.book.reading() as db:
        kept = worksheets.worksheet_by_id(db, number)
    flags, faults = {}, {}
    for place, problem in kept.sheet.problems().items():
        flags[place] = flags_of(problem)
        key_faults = (item.key_fault for item in items_of(problem))
        faults[place] = problem.error if isinstance(problem, BadRow) else next(filter(None, key_faults), "")
    return visit.page(
        "review.html", kept=kept, flags=flags, faults=faults, topics=visit.graph(kept.sheet.language).concepts
    )


def picture(visit: Visit, number: int, place: int) -> Response:
    with visit.book.reading() as db:
        return Response(_row_at(worksheets.worksheet_by_id(db, number), place).picture, media_type="image/png")


def mend(visit: Visit, number: int, place: int) -> Response:
    """A form sends only the field that changed, so that two tabs cannot undo each other's mends."""
    with visit.book.writing() as db:
        row = _row_at(kept := worksheets.worksheet_by_id(db, number), place)
        if "problem" in visit.form and visit.text("problem").split() != row.problem.split():
            row.flags, row.accepted = [], False
        if "accepted" in visit.form:
            row.accepted = visit.text("accepted") == "yes"
        for name in visit.form.keys() & _TEXT_FIELDS:
            setattr(row, name, visit.text(name).strip())
        for letter in row.options:
            row.options[letter] = visit.text(f"option-{letter}").strip() or row.options[letter]
        worksheets.mend_worksheet(db, number, kept.sheet)
    return visit.back()


def add_row(visit: Visit, number: int) -> Response:
    with visit.book.writing() as db:
        kept = worksheets.worksheet_by_id(db, number)
        _refuse_too_many(len(kept.sheet.rows) + 1)
        kept.sheet.rows.append(Row(id=str(len(kept.sheet.rows) + 1)))
        worksheets.mend_worksheet(db, number, kept.sheet)
    return visit.back()


def rename(visit: Visit, number: int) -> Response:
    with visit.book.writing() as db:
        worksheets.rename_worksheet(db, number, visit.text("title"))
    return visit.back()


def end_review(visit: Visit, number: int) -> Response:
    """Unlike a link, this waits its turn behind a mend that is still being sent."""
    with visit.book.reading() as db:
        outdated = [each.id for each in assignments.assignments_on(db, number) if each.is_outdated]
    return visit.go(f"/assignments/{outdated[0]}" if len(outdated) == 1 else f"/worksheets/{number}")


def show(visit: Visit, number: int) -> Response:
    job = visit.jobs.to_show(f"/worksheets/{number}")
    with visit.book.reading() as db:
        kept, marked = worksheets.worksheet_by_id(db, number), assignments.assignments_on(db, number)
        sheet, traces = _as_solved(db, kept)
    waiting = sum(not item.error for place, item in enumerate(sheet.items) if place not in sheet.done)
    values = {"traces": traces, "reading": kept.sheet.reading(), "waiting": waiting, "solved": len(sheet.done)}
    flagged = sum(bool(item.error) for item in sheet.items)
    return visit.page("worksheet.html", job, kept=kept, marked=marked, flagged=flagged, **values)


def solve(visit: Visit, number: int) -> Response:
    """Each answer is kept as it comes, so a worksheet that was stopped goes on where it was."""
    with visit.book.reading() as db:
        sheet, _ = _as_solved(db, worksheets.worksheet_by_id(db, number))

    def work(job: Job) -> None:
        job.hear_count(f"{len(sheet.done):,} / {len(sheet.items):,}")
        for trace in sheet.solve(visit.solver, default_jobs(visit.solver), stop_if_cancelled):
            if trace.root:
                with visit.book.writing() as db:
                    worksheets.keep_solution(db, number, trace.problem, trace.model_dump_json())
            job.hear_count(f"{len(sheet.done):,} / {len(sheet.items):,}")

    visit.jobs.start(f"/worksheets/{number}", Job(translatable("Solving")), work)
    return visit.go(f"/worksheets/{number}") if visit.text("from") == "review" else visit.back()


def file(visit: Visit, number: int, kind: str) -> Response:
    with visit.book.reading() as db:
        sheet, traces = _as_solved(db, kept := worksheets.worksheet_by_id(db, number))
    if not traces:
        raise TranslatableError(translatable("The worksheet holds no problems."))
    if kind == "page":
        page = worksheet_page(traces, kept.title, kept.sheet.reading(), visit.chosen_language)
        return download(kept.title, ".html", page)
    if kind == "key":
        answers = [(item.id, item.key, item.solution) for item in sheet.items]
        page = render("key.html", visit.chosen_language or kept.sheet.language, title=kept.title, answers=answers)
        return download(kept.title, "-key.html", page)
    return file_of_traces(visit, kind, kept.title, traces, is_worksheet=True)


def delete(visit: Visit, number: int) -> Response:
    visit.jobs.stop(f"/worksheets/{number}")
    with visit.book.writing() as db:
        worksheets.delete_worksheet(db, number)
    return visit.go("/worksheets")


def traces_of(db: Connection, worksheet_id: int) -> list[Trace]:
    return [Trace.model_validate_json(each) for each in worksheets.solutions_of(db, worksheet_id)]


def _as_solved(db: Connection, kept: KeptSheet) -> tuple[Worksheet, list[Trace]]:
    """The worksheet with its kept solutions, and a trace for every question. One that waits has no error."""
    sheet = Worksheet(kept.sheet.reading().rows)
    entered = {each.position: each for each in sheet.take_over(traces_of(db, kept.id))}
    sheet.done = {place: each for place, each in sheet.done.items() if each.solution}  # A failure is tried again.
    return sheet, [
        entered.get(place) or each.model_copy(update={"error": sheet.items[place].error or None})
        for place, each in enumerate(sheet.results())
    ]


def _row_at(kept: KeptSheet, place: int) -> Row:
    if place >= len(kept.sheet.rows):
        raise no_longer_kept()
    return kept.sheet.rows[place]


def _refuse_too_many(count: int) -> None:
    if count > _MOST_PROBLEMS:
        message = translatable("There are too many problems for the page: the limit is {most}. Use `kemrp solve`.")
        raise TranslatableError(message, most=_MOST_PROBLEMS)
