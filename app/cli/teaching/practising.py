"""`kemrp practice`."""

import json
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import check_table, claim, files_in_settings, save
from kemrp.cli.terminal import say
from kemrp.core.errors import InputError
from kemrp.core.language import Language

if TYPE_CHECKING:
    from kemrp.kg.exercises import Exercise

commands = typer.Typer()
_PROBLEMS_PER_TOPIC = 5


@commands.command()
def practice(
    topics: Annotated[list[str] | None, typer.Argument(help="Topics, as you would name them.")] = None,
    class_name: Annotated[
        str | None, typer.Option("--for", help="Practise what this class got wrong, and keep the sheet in its book.")
    ] = None,
    like: Annotated[Path | None, typer.Option(help="A worksheet: make a fresh problem for each question.")] = None,
    count: Annotated[int | None, typer.Option(min=1, max=200, help="Problems for each topic. Default: 5.")] = None,
    level: Annotated[int | None, typer.Option(min=1, max=3, help="From 1, the easiest, to 3. Default: all.")] = None,
    versions: Annotated[int, typer.Option(min=1, max=8, help="Sheets with the same stories and other numbers.")] = 1,
    seed: Annotated[int, typer.Option(help="Another seed gives other problems.")] = 0,
    prerequisites: Annotated[bool, typer.Option("--prerequisites", help="Begin with what comes before.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write a worksheet with its answers: .xlsx, .csv or .tsv.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write a page to print. Its key is on a sheet of its own.")] = None,
    kg: options.Graph = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Make fresh problems on a topic, with exact answers and no chat model.

    Example: kemrp practice "reverse percentage" --count 6 --html practice.html
    """
    from kemrp.classroom.book.database import Book, book_path

    if not (topics or class_name or like):
        raise InputError("Name a topic, a worksheet with --like, or a class with --for.")
    check_table(out)
    letters = list(ascii_uppercase[:versions]) if versions > 1 else [""]
    outputs = {
        option: [_lettered(path, letter) for letter in letters] if path else None
        for option, path in (("--out", out), ("--html", html))
    }
    claim(outputs, [book_path(), like, *files_in_settings({"kg": kg})], force=force)
    from kemrp.classroom.next_sheet import language_of_class, set_next_sheet
    from kemrp.classroom.practice import Topics, prerequisites_of
    from kemrp.classroom.practice import practice as make_practice
    from kemrp.core.language import detect_language
    from kemrp.core.settings import Settings
    from kemrp.nodes.resources import Resources
    from kemrp.problems.parts import items_of
    from kemrp.problems.reader import read_rows

    items = [item for row in read_rows(like, need_gold=False) for item in items_of(row)] if like else []
    texts = [*(topics or []), *(item.question for item in items)]
    language = language_of_class(Book(), class_name) if class_name else detect_language(" ".join(texts[:50]))
    resources = Resources(Settings.read(kg=kg).model_copy(update={"examples": None}))
    graph, per_topic = resources.graph(language), count or _PROBLEMS_PER_TOPIC
    finder = Topics(graph, lambda: resources.retriever(language, None))
    named, alike = finder.named(topics or []), list(finder.of_worksheet(items))
    if not (concepts := list(dict.fromkeys([*named, *alike]))) and (topics or like):
        raise InputError("No topic with problems was found.")
    if class_name:
        kept = set_next_sheet(Book(), class_name, graph, versions, per_topic, seed, concepts, level)
        sheets = [(version.title, version.exercises) for version in kept]
        for title, _ in sheets:
            say(f"Kept as the worksheet “{title}”: `kemrp mark` takes this title in place of a file.", err=True)
    else:
        wanted = prerequisites_of(graph, concepts) if prerequisites else []
        wanted += [name for name in (concepts if count else named) for _ in range(per_topic)] + ([] if count else alike)
        if not (made := make_practice(graph, wanted, seed, level, versions, {item.question for item in items})):
            raise InputError("No problem could be made: try another --level, or fewer --versions.")
        title = ", ".join(concepts)
        sheets = [(f"{title} {letter}".strip(), sheet) for letter, sheet in zip(letters, made, strict=True)]
    for letter, (title, exercises) in zip(letters, sheets, strict=True):
        _show(exercises, letter, graph.language, as_json)
        _save(exercises, title, graph.language, out and _lettered(out, letter), html and _lettered(html, letter))


def _lettered(path: Path, letter: str) -> Path:
    return path.with_stem(f"{path.stem}-{letter}") if letter else path


def _show(exercises: "Sequence[Exercise]", letter: str, language: Language, as_json: bool) -> None:
    from kemrp.core.messages import translate

    if as_json:
        version = {"version": letter} if letter else {}
        say("\n".join(json.dumps(each._asdict() | version, ensure_ascii=False) for each in exercises))
        return
    if letter:
        say(("" if letter == "A" else "\n") + translate("Version {letter}", language, letter=letter))
    say("\n".join(f"{number}. {each.problem}" for number, each in enumerate(exercises, 1)))
    say(f"\n{translate('Answers', language)}")
    say("\n".join(f"{number}. {each.answer}" for number, each in enumerate(exercises, 1)))


def _save(exercises: "Sequence[Exercise]", title: str, language: Language, out: Path | None, html: Path | None) -> None:
    from kemrp.core.io.files import write_file
    from kemrp.core.io.tables import write_table
    from kemrp.pages.rendering import render

    rows = (
        [at, each.problem, each.answer, "\n".join(each.steps), each.concept] for at, each in enumerate(exercises, 1)
    )
    save(
        (out, lambda path: write_table(path, ["id", "problem", "answer", "solution", "topic"], rows)),
        (html, lambda path: write_file(path, render("practice.html", language, exercises=exercises, title=title))),
    )
