"""`kemrp mark`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import check_table, claim, files_in_settings, save
from kemrp.cli.terminal import no_passing_lines, say
from kemrp.core.errors import InputError
from kemrp.core.progress import waiting

if TYPE_CHECKING:
    from kemrp.classroom.book.worksheets import KeptSheet
    from kemrp.classroom.marks import ClassMarks
    from kemrp.kg.concepts import ConceptGraph

commands = typer.Typer()
Table = Annotated[Path | None, typer.Option(help="Write the marks as .xlsx, or each answer as .csv or .tsv.")]
Page = Annotated[Path | None, typer.Option(help="Write the class's page.")]
Sheets = Annotated[Path | None, typer.Option(help="A new folder for each pupil's own sheet.")]


@commands.command()
@options.with_settings(options.SOLVING)
def mark(
    given: options.Given,
    worksheet: Annotated[
        Path,
        typer.Argument(help="The questions, with your answers or solutions if you have them: a file, or a kept title."),
    ],
    class_file: Annotated[Path, typer.Argument(help="A row for each pupil, or a row for each answer.")],
    class_name: Annotated[str | None, typer.Option("--class", help="Keep the marks in this class's book.")] = None,
    title: Annotated[
        str | None, typer.Option(help="The same title marks it again. Default: the worksheet's name.")
    ] = None,
    part_marks: Annotated[
        int | None, typer.Option(min=0, max=100, help="Percent of the points for a sound method with one slip: 50.")
    ] = None,
    out: Table = None,
    html: Page = None,
    sheets: Sheets = None,
    trust_key: Annotated[
        bool, typer.Option("--trust-key", help="Solve only the questions that have no answer.")
    ] = False,
    suggest: options.Suggest = False,
    accept: options.Accept = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Mark a class: each pupil's points and mistakes, what to teach first, and practice.

    Example: kemrp mark worksheet.csv answers.csv --class 5B --title "Week 1" --html class.html
    """
    claim_reports(out, html, sheets, [worksheet, class_file, *files_in_settings(given)], force)
    with waiting("Starting"):
        from kemrp.classroom.book.classes import clean_name
        from kemrp.classroom.book.database import Book
        from kemrp.classroom.book.entering import mark_into_book
        from kemrp.classroom.book.worksheets import KeptSheet, Sheet
        from kemrp.classroom.marking import Marker, mark_class
        from kemrp.classroom.marks import SLIP_PERCENT
        from kemrp.classroom.responses import read_responses
        from kemrp.cli.teaching.class_text import say_doubtful_names
        from kemrp.problems.parts import accepting, as_answered, items_of
        from kemrp.problems.reader import read_file
        from kemrp.solver import Solver
        from kemrp.worksheets.solving import image_reader

    solver, kept = Solver(**given), _kept_worksheet(worksheet)
    reading = kept.sheet.reading() if kept else read_file(worksheet, image_reader=lambda: image_reader(solver))
    reading.rows = accepting(reading.rows, accept or [])
    items = [item for row in reading.rows for item in items_of(row)]
    responses = read_responses(class_file, items)
    for place, text in [] if kept else reading.passed[:20]:
        say(f"Passed over, {place}: {text}", err=True)
    name, marker = kept.title if kept else worksheet.stem, Marker(solver._toolkit(), trust_key, suggest)
    with no_passing_lines():
        if class_name is None:
            percent = SLIP_PERCENT if part_marks is None else part_marks
            items = as_answered(items, responses.by_pupil.values())
            marks = mark_class(title or name, items, responses, marker, percent)
        else:
            if accept or not kept:
                kept = KeptSheet(0, clean_name(title or name), Sheet.from_reading(reading))
            _, marks = mark_into_book(Book(), class_name, title or name, kept, responses, marker, part_marks)
    report(marks, marker.toolkit.resources.graph(marks.language), as_json, out, html, sheets)
    if class_name is not None:
        say_doubtful_names(class_name)


def _kept_worksheet(title: Path) -> "KeptSheet | None":
    """The book's worksheet of this title, where there is no such file."""
    from kemrp.classroom.book.database import Book, book_path
    from kemrp.classroom.book.worksheets import find_worksheet

    if title.exists() or not book_path().exists():
        return None
    with Book().reading() as db:
        return find_worksheet(db, title.as_posix())


def claim_reports(out: Path | None, html: Path | None, sheets: Path | None, inputs: list[Path], force: bool) -> None:
    from kemrp.classroom.book.database import book_path

    check_table(out)
    claim({"--out": out, "--html": html}, [*inputs, book_path()], force=force)
    if sheets and sheets.exists() and not (sheets.is_dir() and not any(sheets.iterdir())):
        raise InputError(f"--sheets {sheets} is not an empty folder: choose another name.")


def report(
    marks: "ClassMarks", graph: "ConceptGraph", as_json: bool, out: Path | None, html: Path | None, sheets: Path | None
) -> None:
    from kemrp.cli.teaching.class_text import marks_text

    if as_json:
        for record in marks.records():
            say(json.dumps(record, ensure_ascii=False))
    else:
        say(marks_text(marks, graph))
    for note in marks.notes:
        say(f"warning: {note}", err=True)
    if not (out or html or sheets):
        return
    from kemrp.classroom.reports.workbook import write_marks
    from kemrp.core.io.files import write_file
    from kemrp.pages.classes import class_page, pupil_sheets

    def write_sheets(folder: Path) -> None:
        for name, page in pupil_sheets(marks, graph):
            write_file(folder / name, page)

    save(
        (out, lambda path: write_marks(path, marks, graph, marks.language)),
        (html, lambda path: write_file(path, class_page(marks, graph))),
        (sheets, write_sheets),
    )
