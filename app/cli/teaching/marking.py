"""`kemrp mark`."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kemrp.cli import options
from kemrp.cli.outputs import check_table, claim, files_in_settings, save
from kemrp.cli.terminal import no_passing_lines, say
from kemrp.core.errors import InputError
from kemrp.core.progress import waiting

if TYPE_CHECKING:
    from kemrp.classroom.marking import ClassMarks

commands = typer.Typer()


@commands.command()
@options.with_settings(options.SOLVING)
def mark(
    given: options.Given,
    worksheet: Annotated[Path, typer.Argument(help="The questions, with your answers or solutions if you have them.")],
    class_file: Annotated[Path, typer.Argument(help="A row for each pupil, or a row for each answer.")],
    out: Annotated[Path | None, typer.Option(help="Write the marks as .xlsx, or each answer as .csv or .tsv.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write the class's page.")] = None,
    sheets: Annotated[Path | None, typer.Option(help="A new folder for each pupil's own sheet.")] = None,
    trust_key: Annotated[
        bool, typer.Option("--trust-key", help="Mark against your answers, and solve nothing.")
    ] = False,
    suggest: options.Suggest = False,
    accept: options.Accept = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Mark a class: each pupil's mistakes, the weak concepts, and practice.

    Example: kemrp mark worksheet.csv answers.csv --out marks.xlsx --html class.html
    """
    check_table(out)
    claim({"--out": out, "--html": html}, [worksheet, class_file, *files_in_settings(given)], force=force)
    if sheets and sheets.exists() and not (sheets.is_dir() and not any(sheets.iterdir())):
        raise InputError(f"--sheets {sheets} is not an empty folder: choose another name.")
    with waiting("Starting"):
        from kemrp.classroom.marking import mark_class
        from kemrp.classroom.responses import read_responses
        from kemrp.classroom.workbook import write_marks
        from kemrp.core.io.files import write_file
        from kemrp.pages.classes import class_page, pupil_sheets
        from kemrp.pages.labels import Words
        from kemrp.problems.parts import accepting, items_of
        from kemrp.problems.reader import read_file
        from kemrp.solver import Solver
        from kemrp.worksheets.solving import eyes_of

    solver = Solver(**given)
    reading = read_file(worksheet, eyes=lambda: eyes_of(solver))
    items = [item for row in accepting(reading.rows, accept or []) for item in items_of(row)]
    responses = read_responses(class_file, items)
    for place, text in reading.passed[:20]:
        say(f"Passed over, {place}: {text}", err=True)
    with no_passing_lines():
        marks = mark_class(worksheet.stem, items, responses, solver._toolkit(), trust_key=trust_key, suggest=suggest)
    for line in (json.dumps(record, ensure_ascii=False) for record in marks.records()) if as_json else _summary(marks):
        say(line)
    for note in marks.notes:
        say(f"warning: {note}", err=True)

    def write_sheets(folder: Path) -> None:
        for name, page in pupil_sheets(marks):
            write_file(folder / name, page)

    save(
        (out, lambda path: write_marks(path, marks, Words(marks.language))),
        (html, lambda path: write_file(path, class_page(marks))),
        (sheets, write_sheets),
    )


def _summary(marks: "ClassMarks") -> list[str]:
    from kemrp.classroom.summary import concept_results, first_lesson, questions_of, weakest
    from kemrp.pages.labels import Words

    word, results = Words(marks.language), concept_results(marks)

    def tally(counts: Counter[Any]) -> str:
        return ", ".join(f"{word(outcome)} {count}" for outcome, count in sorted(counts.items()))

    lines = [
        f"{pupil}: {tally(Counter(each.outcome for each in given.values()))}" for pupil, given in marks.marks.items()
    ]
    for question in questions_of(marks):
        lines += ["", f"{word('Question')} {question.item.id}: {tally(question.counts)}"]
        lines += [f"  {question.doubt}"] * bool(question.doubt)
        if question.against_key:
            lines.append(f"  {word('Most of the class answered {}. Check the key.', question.against_key.answer)}")
        for each in question.wrong_answers:
            guess = word("The model's suggestion") + ": " if each.is_suggestion else ""
            lines.append(f"  {each.answer[:40]} ({each.pupils})  {guess}{each.cause}".rstrip())
    lines.append("")
    lines += [
        f"{each.concept}: {word('{} wrong of {} answers', each.wrong, each.answers)}" for each in weakest(results)
    ]
    if lesson := first_lesson(results, marks.graph):
        lines.append(f"{word('Teach first')}: {lesson.concept}")
    return lines
