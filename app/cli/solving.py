"""`kemrp solve`, `kemrp concepts` and `kemrp chat`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import TABLES, Outputs, claim, files_in_settings, save
from kemrp.cli.terminal import StepPrinter, read_problem, say
from kemrp.core.errors import InputError
from kemrp.core.progress import waiting

if TYPE_CHECKING:
    from kemrp.cli.trace_file import TraceFile
    from kemrp.core.solution import Event
    from kemrp.solver import Solver
    from kemrp.traces.spans import Trace

commands = typer.Typer()
_WORKSHEET = "Worksheet"


@commands.command()
@options.with_settings(options.SOLVING)
def solve(
    given: options.Given,
    problem: Annotated[
        str | None, typer.Argument(help="The problem, in English or Chinese; - reads it from standard input.")
    ] = None,
    as_json: options.AsJson = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Also print the equations, the other concepts, notes and token counts.")
    ] = False,
    hint: Annotated[
        int | None,
        typer.Option("--hint", min=1, help="Print only the first N hints. The fourth is the answer."),
    ] = None,
    html: Annotated[Path | None, typer.Option("--html", help="Also write a page that opens offline.")] = None,
    pupils: options.Pupils = None,
    trace: Annotated[Path | None, typer.Option("--trace", help="Also save every step, prompt and reply.")] = None,
    file: Annotated[
        Path | None,
        typer.Option("--file", help="Word, PDF, a photo, text, a table or JSON lines.", rich_help_panel=_WORKSHEET),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", help="Write the answers as .xlsx, .csv or .tsv.", rich_help_panel=_WORKSHEET),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only print the problems as they were read.", rich_help_panel=_WORKSHEET)
    ] = False,
    column: options.Column = None,
    accept: options.Accept = None,
    force: options.Force = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", min=1, max=64, help="Problems at once. Default: 1; local, 16.", rich_help_panel=_WORKSHEET
        ),
    ] = None,
) -> None:
    """Solve a problem or a worksheet, and show the answer, the steps and the route.

    Example: kemrp solve "Two numbers add up to 30 and differ by 4. What are they?"

    Example: kemrp solve --file homework.txt --out answers.xlsx --html answers.html
    """
    if (problem is None) == (file is None):
        raise InputError("Give either a problem in quotes, or --file with a worksheet.")
    if out and not (file and out.suffix.lower() in TABLES):
        raise InputError("--out writes the answers to --file as .xlsx, .csv or .tsv. For a page, use --html.")
    if hint and file:
        raise InputError("--hint is for one problem, not for --file.")
    if dry_run and not file:
        raise InputError("--dry-run shows how a worksheet is read: give one with --file.")
    outputs = Outputs(out, html, pupils, trace)
    if any(outputs) and not dry_run:
        named = {f"--{name}": path for name, path in outputs._asdict().items()}
        claim(named, [file, *files_in_settings(given)], force=force)
    problem = "" if problem is None else read_problem(problem)
    with waiting("Starting"):
        from kemrp.cli.trace_file import trace_file
        from kemrp.solver import Solver

        if file:
            from kemrp.cli.worksheets import show_reading, solve_worksheet

    if file and dry_run:
        show_reading(file, as_json, column or [], accept or [])
        return
    with trace_file(trace) as traces:
        if file:
            solve_worksheet(
                file, Solver(**given), outputs, traces, column or [], accept or [], jobs=jobs, as_json=as_json
            )
        else:
            _solve_one(problem, Solver(**given), outputs, traces, as_json=as_json, hint=hint, verbose=verbose)


def _solve_one(
    problem: str,
    solver: "Solver",
    outputs: Outputs,
    traces: "TraceFile | None",
    *,
    as_json: bool,
    hint: int | None,
    verbose: bool,
) -> None:
    from kemrp.maths.hints import hints_for, hints_text
    from kemrp.plain_text import solution_text
    from kemrp.traces.recorder import Recorder

    recorder, steps = Recorder(problem), StepPrinter()
    is_watched = sys.stderr.isatty() and not hint

    def show_steps(event: "Event") -> None:
        steps.add(event.text if event.kind == "token" else "")

    try:
        solution = recorder.solve(solver, show_steps if is_watched else None)
        if hint:
            hints = {"hints": [each._asdict() for each in hints_for(solution)[:hint]]}
            say(json.dumps(hints, ensure_ascii=False, indent=2) if as_json else hints_text(solution, hint))
        else:
            say(solution.model_dump_json(indent=2) if as_json else solution_text(solution, verbose))
    finally:
        if any(outputs):
            _save(recorder.trace(), outputs, traces)


def _save(trace: "Trace", outputs: Outputs, traces: "TraceFile | None") -> None:
    from kemrp.core.io.files import write_file
    from kemrp.pages.rendering import pupils_page, trace_page

    def record(file: "TraceFile") -> None:
        file.add(trace, indent=2)
        if trace.solution:
            file.complete()

    _, html, pupils, _ = outputs if trace.solution else outputs.without_overwriting()
    save(
        (outputs.trace, lambda _: record(traces) if traces else None),
        (html, lambda path: write_file(path, trace_page(trace))),
        (pupils, lambda path: write_file(path, pupils_page([trace], ""))),
    )


@commands.command()
@options.with_settings(options.FINDING)
def concepts(
    given: options.Given,
    problem: options.Problem,
    as_json: options.AsJson = False,
) -> None:
    """Find a problem's concepts and paths, with no answer. With --mode fast, no chat model is needed.

    Example: kemrp concepts --mode fast 'A coat costs $68 after a 15% discount. What did it cost before?'
    """
    problem = read_problem(problem)
    from kemrp.plain_text import findings_text

    with waiting("Starting"):
        from kemrp.solver import Solver

    solver = Solver(**given)
    findings = solver.concepts(problem)
    say(findings.model_dump_json(indent=2) if as_json else findings_text(findings))


@commands.command()
@options.with_settings(options.SOLVING)
def chat(given: options.Given) -> None:
    """Talk about a problem: ask why, change it, try an answer, or ask for a hint or for practice. A line is a message.

    Example: kemrp chat --model deepseek
    """
    with waiting("Starting"):
        from langchain_core.messages import AnyMessage, HumanMessage

        from kemrp.graph.chatting import converse
        from kemrp.solver import Solver

    toolkit, steps, messages = Solver(**given)._toolkit(), StepPrinter(), list[AnyMessage]()
    _ = toolkit.resources.chat  # A missing key is reported now, not at the first message.
    if is_typed := sys.stdin.isatty():
        say("Type a problem, then ask about it. Ctrl-D or `quit` ends the chat.", err=True)

    def show_steps(event: dict[str, str]) -> None:
        if is_typed:
            steps.add(event.get("token", ""))

    while True:
        if is_typed:
            typer.echo("> ", nl=False, err=True)
        if not (line := sys.stdin.readline()) or line.strip().lower() in ("quit", "exit", "退出"):
            return
        if line.strip():
            messages.append(HumanMessage(line.strip()))
            messages.append(converse(messages, toolkit, show_steps))
            say(f"{messages[-1].text}\n")
