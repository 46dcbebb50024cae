"""The manual's examples run, its links lead somewhere, and its reference agrees with the code."""

import doctest
import inspect
import os
import re
import shlex
from collections import Counter
from pathlib import Path

import pytest
import typer.main

from kemrp import compare_answers
from kemrp.cli import app
from kemrp.core.settings import Settings
from kemrp.models.profiles import Profile
from tests.support import script

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "reference"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHARED_PANELS = ("Model", "Method")
RUN_UNTIL_STOPPED = ("web", "serve", "mcp")


def text_of(page):
    return page.read_text("utf-8")


def blocks_in(page, *languages):
    blocks = BLOCK.findall(text_of(page))
    return [(language, code.replace("\\\n", "")) for language, code in blocks if language in languages]


def pages_with(*languages):
    pages = [page for page in PAGES if blocks_in(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def commands_in(code):
    lines = re.findall(r"^(?:\$ |uv run (?:--extra \w+ )?)?kemrp (.*)", code, re.MULTILINE)
    assert [line for line in lines if "$" in re.sub("'.*?'", "", line)] == [], "A shell would expand the $."
    return [shlex.split(line, comments=True) for line in lines]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


def help_contexts(command, name="kemrp", parent=None):
    """A context for each command that has no subcommands."""
    context = command.context_class(command, info_name=name, parent=parent)
    if not hasattr(command, "commands"):
        yield context
    for subname, subcommand in getattr(command, "commands", {}).items():
        yield from help_contexts(subcommand, subname, context)


def option_rows(context):
    """Each line of `--help` as a row of a table, with the panel that it is in."""
    for parameter in context.command.params:
        if record := parameter.get_help_record(context):
            usage, meaning = record
            usage = re.sub(r"<(?:list\[)?(\w+).*>", lambda kind: kind[1].upper(), usage)
            meaning = re.sub(r"[*<|]", r"\\\g<0>", " ".join(meaning.split()))
            yield f"| `{usage}` | {meaning} |", parameter


def command_reference():
    contexts = list(help_contexts(typer.main.get_command(app)))
    uses = Counter(
        row for each in contexts for row, option in option_rows(each) if option.rich_help_panel in SHARED_PANELS
    )
    shared = [row for row, count in uses.items() if count > 1]
    header = "| Option | Meaning |\n|---|---|"
    parts = [
        "# Commands",
        "This page is generated from `--help`. Results go to standard output, and progress to standard error.",
    ]
    for context in contexts:
        summary, *rest = inspect.cleandoc(context.command.help).split("\n\n")
        rows = dict(option_rows(context))
        parts += [f"## {context.command_path}", summary]
        parts += [
            f"```bash\n{example.partition(': ')[2]}\n```" if example.startswith("Example") else example
            for example in rest
        ]
        if own := [row for row in rows if row not in shared]:
            parts.append("\n".join([header, *own]))
        if names := [f"`{option.opts[0]}`" for row, option in rows.items() if row in shared]:
            parts.append(f"[Shared options](#shared-options): {', '.join(names)}.")
    return "\n\n".join([*parts, "## Shared options", "\n".join([header, *shared])]) + "\n"


@pytest.fixture
def checkout(cli, server, monkeypatch):
    """An empty folder with the examples in it, and a scripted model as the default."""
    Path("examples").symlink_to(ROOT / "examples")
    workflow = script(read_message="new")
    server.respond = lambda messages: workflow(messages) if messages[0]["role"] == "system" else "answer = 2 + 2"
    monkeypatch.setenv("KEMRP_MODEL", "compatible:test")
    monkeypatch.setenv("KEMRP_BASE_URL", server.url)


def test_the_command_reference_is_what_help_says():
    page = REFERENCE / "commands.md"
    if os.environ.get("RECORD"):
        page.write_text(command_reference(), "utf-8")
    assert text_of(page) == command_reference(), "Run this test with RECORD=1 to write the page again."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", text_of(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_source_names_only_pages_that_exist():
    folders = [folder for folder in ROOT.glob("[a-z]*/") if folder.name != "build"]
    sources = [ROOT / ".env.example", *(path for folder in folders for path in folder.rglob("*.py"))]
    named = {name for path in sources for name in re.findall(r"\bdocs/[\w/.-]+\.md", text_of(path))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


@pages_with("sh", "bash", "console")
def test_every_command_has_only_options_that_exist(page):
    for _, code in blocks_in(page, "sh", "bash", "console"):
        for arguments in commands_in(code):
            command = typer.main.get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            assert command.make_context("kemrp", arguments).args == []


@pytest.mark.slow
@pages_with("sh", "console", "python")
def test_the_examples_run_and_print_what_is_shown(page, cli, checkout):
    names = {}
    for language, code in blocks_in(page, "sh", "console", "python"):
        if language == "python":
            exec(code, names)
        for arguments in commands_in(code):
            if arguments[0] in RUN_UNTIL_STOPPED:
                continue
            done = cli(*arguments)
            assert done.code == 0, (arguments, done.err)
            if language == "console":
                shown = code.partition("\n")[2]
                assert doctest.OutputChecker().check_output(shown, done.out, doctest.ELLIPSIS), done.out


def test_the_table_of_comparisons_is_true():
    table = text_of(REFERENCE / "verdicts.md").partition("| Rule | `same` | `different` |\n|---|---|---|\n")[2]
    rows = [row.split("|")[2:4] for row in table.partition("\n\n")[0].splitlines()]
    assert rows
    for row in rows:
        for verdict, cell in zip(("same", "different"), row, strict=True):
            assert {compare_answers(*pair).verdict for pair in re.findall("`(.*?)` for `(.*?)`", cell)} == {verdict}


def test_the_reference_names_every_setting_and_every_field_of_a_profile():
    page = text_of(REFERENCE / "settings.md")
    assert [name for name in Settings.model_fields if f"| `{name}` |" not in page] == []
    assert [name for name in Profile.model_fields if f"`{name}`" not in page] == []
