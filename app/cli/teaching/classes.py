"""`kemrp class`: the class book from the command line."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import check_table, claim, files_in_settings
from kemrp.cli.teaching import marking
from kemrp.cli.terminal import say
from kemrp.core.errors import InputError

if TYPE_CHECKING:
    from kemrp.core.language import Language
    from kemrp.kg.concepts import ConceptGraph

commands = typer.Typer(help="The class book, which `kemrp mark --class` and the page fill.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(help="The class.")]
OnePupil = Annotated[str | None, typer.Option("--pupil", help="A pupil's name or ID.")]


@commands.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List the classes."""
    from kemrp.classroom.book.classes import list_classes
    from kemrp.classroom.book.database import Book

    with Book().reading() as db:
        found = list_classes(db)
    for each in found:
        record = {"class": each.name, "pupils": each.pupils, "assignments": each.assignments}
        _say_result(as_json, [record], f"{each.name}: pupils {each.pupils}, assignments {each.assignments}")
    if not found:
        say("The book has no class yet: `kemrp mark WORKSHEET CLASS_FILE --class NAME` starts one.", err=True)


@commands.command()
def show(
    name: Name,
    title: Annotated[str | None, typer.Argument(help="An assignment, to show it as `kemrp mark` does.")] = None,
    out: marking.Table = None,
    html: marking.Page = None,
    sheets: marking.Sheets = None,
    kg: options.Graph = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Show each pupil's points, the concepts over time, and what to teach first.

    Example: kemrp class show 5B
    """
    from kemrp.classroom.book import assignments, classes, term
    from kemrp.classroom.book.database import Book
    from kemrp.classroom.reports.lessons import first_lesson
    from kemrp.cli.teaching.class_text import class_lines, lesson_lines, say_doubtful_names

    if title is None and (out or html or sheets):
        raise InputError("--out, --html and --sheets need an assignment's title. For totals, use `kemrp class export`.")
    marking.claim_reports(out, html, sheets, files_in_settings({"kg": kg}), force)
    with Book().reading() as db:
        found = classes.class_named(db, name)
        if title is None:
            gradebook, concepts = term.gradebook(db, found.id), term.term_of(db, found.id)
            marks = assignments.marks_of(db, gradebook.assignments[-1]) if gradebook.assignments else None
        else:
            marks = assignments.marks_of(db, assignments.assignment_titled(db, found.id, title))
    if marks and title is not None:
        marking.report(marks, graph_for(marks.language, kg), as_json, out, html, sheets)
    elif as_json:
        _say_result(as_json, gradebook.records(), "")
    elif marks:
        lesson = first_lesson(marks, graph_for(marks.language, kg))
        say("\n".join([*class_lines(gradebook, concepts, marks.language), "", *lesson_lines(lesson, marks.language)]))
    say_doubtful_names(name)


@commands.command()
def export(
    name: Name,
    out: Annotated[Path, typer.Option(help="The table to write: .xlsx, .csv or .tsv.")],
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Write a table for a gradebook: a row for each pupil, and a column for each assignment.

    Example: kemrp class export 5B --out gradebook.xlsx
    """
    from kemrp.classroom.book import classes, term
    from kemrp.classroom.book.database import Book, book_path
    from kemrp.classroom.reports.workbook import write_gradebook
    from kemrp.cli.teaching.class_text import say_doubtful_names

    check_table(out)
    claim({"--out": out}, [book_path()], force=force)
    with Book().reading() as db:
        gradebook = term.gradebook(db, classes.class_named(db, name).id)
    write_gradebook(out, gradebook, gradebook.assignments[-1].language if gradebook.assignments else "en")
    record = {"file": str(out), "pupils": len(gradebook.pupils), "assignments": len(gradebook.assignments)}
    _say_result(as_json, [record], str(out))
    for each in gradebook.assignments:
        if unsure := gradebook.unsure(each):
            say(f"warning: {each.title} has unsure answers, which earn nothing until you rule: {unsure}.", err=True)
        if each.is_outdated:
            say(f"warning: The worksheet of {each.title} has been mended since it was marked.", err=True)
    say_doubtful_names(name)


@commands.command()
def rule(
    name: Name,
    title: Annotated[str, typer.Argument(help="The assignment.")],
    question: Annotated[str, typer.Argument(help="The question's number, such as 3 or 3a.")],
    answer: Annotated[str | None, typer.Option(help="Rule for everyone who gave this answer, however typed.")] = None,
    pupil: OnePupil = None,
    points: Annotated[float | None, typer.Option(help="From 0 to what the question is worth.")] = None,
    comment: Annotated[str, typer.Option(help="It goes on the pupils' sheets.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest ruling for them.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Give points to a group of equal answers, or to one pupil, and print the totals that follow.

    Example: kemrp class rule 5B "Week 1" 4 --answer 0.7 --points 0.5 --comment "Give it exactly."
    """
    if (answer is None) == (pupil is None):
        raise InputError("Give either --answer or --pupil.")
    if (points is not None) == undo:
        raise InputError("Give either --points or --undo.")
    from kemrp.classroom.book import assignments, classes, pupils, rulings
    from kemrp.classroom.book.database import Book
    from kemrp.classroom.marks import plain_number
    from kemrp.cli.teaching.class_text import points_line

    with Book().writing() as db:
        found = classes.class_named(db, name)
        marks = assignments.marks_of(db, assignment := assignments.assignment_titled(db, found.id, title))
        asked = rulings.question_in(marks, question)
        one = None if pupil is None else pupils.pupil_named(db, found.id, pupil).name
        groups = [""] if answer is None else rulings.groups_answering(marks, asked, answer)
        for group in groups:
            if points is None:
                marks = rulings.undo(db, assignment, asked.id, group=group, pupil=one)
            else:
                marks = rulings.rule(db, assignment, asked.id, points, comment, group=group, pupil=one)
    for each in (each for each, given in marks.marks.items() if each == one or given[asked.id].answer.group in groups):
        totals = {"points": plain_number(marks.points_of(each)), "out_of": plain_number(marks.out_of)}
        _say_result(as_json, [{"pupil": each, "assignment": marks.title, **totals}], points_line(marks, each))


@commands.command()
def same(
    name: Name,
    pupil: Annotated[str, typer.Argument(help="The new or doubtful name.")],
    other: Annotated[str, typer.Argument(help="The pupil that it may be, whose name stays.")],
    no: Annotated[bool, typer.Option("--no", help="They are two pupils: stop asking.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Say that two names are one pupil, now and in later weeks.

    Example: kemrp class same 5B "Ann L" "Ann Lee"
    """
    from kemrp.classroom.book import classes, pupils
    from kemrp.classroom.book.database import Book

    with Book().writing() as db:
        found = classes.class_named(db, name)
        new, earlier = (pupils.pupil_named(db, found.id, each) for each in (pupil, other))
        if no:
            pupils.keep_apart(db, new, earlier)
        else:
            pupils.merge(db, new, earlier)
    record = {"pupil": new.name, "other": earlier.name, "same": not no}
    _say_result(as_json, [record], f"{new.name} is {'not ' if no else ''}{earlier.name}.")


@commands.command()
def delete(
    name: Name,
    pupil: OnePupil = None,
    title: Annotated[str | None, typer.Option(help="An assignment's title.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="At a terminal, do not ask first.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Delete a class, or one of its pupils or assignments, with every answer and ruling. It cannot be undone.

    Example: kemrp class delete 5B --pupil "Ann Lee"
    """
    import sys

    from kemrp.classroom.book import assignments, classes, forgetting, pupils
    from kemrp.classroom.book.database import Book

    if pupil is not None and title is not None:
        raise InputError("Give --pupil or --title, and not both.")
    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Delete {pupil or title or name} for good?", abort=True, err=True)
    with (book := Book()).writing() as db:
        found = classes.class_named(db, name)
        if pupil is not None:
            forgetting.delete_pupil(db, found.id, pupils.pupil_named(db, found.id, pupil))
        elif title is not None:
            assignments.delete_assignment(db, assignments.assignment_titled(db, found.id, title).id)
        else:
            classes.delete_class(db, found.id)
    book.compact()
    deleted = pupil or title or found.name
    _say_result(as_json, [{"deleted": deleted}], f"Deleted {deleted}.")


def graph_for(language: "Language", kg: str | None) -> "ConceptGraph":
    from kemrp.core.settings import Settings
    from kemrp.kg.files.loading import load_graph

    return load_graph(Settings.read(kg=kg).kg or language)


def _say_result(as_json: bool, records: Iterable[Mapping[str, object]], text: str) -> None:
    for line in (json.dumps(record, ensure_ascii=False) for record in records) if as_json else [text]:
        say(line)
