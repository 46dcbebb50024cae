"""`kemrp practice`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import check_table, claim, files_in_settings, save
from kemrp.cli.terminal import say
from kemrp.core.errors import InputError

commands = typer.Typer()


@commands.command()
def practice(
    concepts: Annotated[list[str] | None, typer.Argument(help="Names or aliases of concepts.")] = None,
    class_name: Annotated[
        str | None, typer.Option("--for", help="Practise what this class got wrong, and keep the sheet in its book.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=200, help="Problems for each concept.")] = 5,
    seed: Annotated[int, typer.Option(help="Another seed gives other numbers.")] = 0,
    prerequisites: Annotated[bool, typer.Option("--prerequisites", help="Begin with what comes before.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write a worksheet with its answers: .xlsx, .csv or .tsv.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write a page to print. Its key is on a sheet of its own.")] = None,
    kg: options.Graph = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Make fresh problems for a concept, with exact answers and no model.

    Example: kemrp practice "reverse percentage" --count 6 --html practice.html
    """
    from kemrp.classroom.book.database import Book, book_path

    if not (concepts or class_name):
        raise InputError("Name a concept, or a class with --for.")
    check_table(out)
    claim({"--out": out, "--html": html}, [book_path(), *files_in_settings({"kg": kg})], force=force)
    from kemrp.classroom.next_sheet import language_of_class, set_next_sheet
    from kemrp.classroom.practice import practice as make_practice
    from kemrp.core.io.files import write_file
    from kemrp.core.io.tables import write_table
    from kemrp.core.language import detect_language
    from kemrp.core.settings import Settings
    from kemrp.kg.files.loading import load_graph
    from kemrp.pages.rendering import render

    title = ", ".join(concepts := concepts or [])
    language = language_of_class(Book(), class_name) if class_name else detect_language(title)
    graph = load_graph(Settings.read(kg=kg).kg or language)
    if class_name:
        [(_, title, exercises)] = set_next_sheet(Book(), class_name, graph, 1, count, seed, concepts)
        say(f"Kept as the worksheet “{title}”: `kemrp mark` takes this title in place of a file.", err=True)
    else:
        exercises = make_practice(graph, concepts, count, seed, prerequisites)
    if as_json:
        say("\n".join(json.dumps(each._asdict(), ensure_ascii=False) for each in exercises))
    else:
        say("\n".join(f"{number}. {each.problem}" for number, each in enumerate(exercises, 1)))
        say("\n答案" if graph.language == "zh" else "\nAnswers")
        say("\n".join(f"{number}. {each.answer}" for number, each in enumerate(exercises, 1)))
    rows = (
        [at, each.problem, each.answer, "\n".join(each.steps), each.concept] for at, each in enumerate(exercises, 1)
    )
    save(
        (out, lambda path: write_table(path, ["id", "problem", "answer", "solution", "topic"], rows)),
        (
            html,
            lambda path: write_file(path, render("practice.html", graph.language, exercises=exercises, title=title)),
        ),
    )
