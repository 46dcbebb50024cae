"""`kemrp solve --file`: what is printed and saved."""

import json
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import typer

from kemrp.cli.terminal import no_passing_lines, say
from kemrp.core.io.files import write_file
from kemrp.core.progress import waiting
from kemrp.pages.rendering import worksheet_page
from kemrp.problems.reader import read_rows
from kemrp.solver import Solver
from kemrp.traces.spans import Trace
from kemrp.worksheet import Worksheet, default_jobs
from kemrp.worksheet_table import write_answers


def solve_worksheet(
    file: Path,
    solver: Solver,
    *,
    jobs: int | None,
    as_json: bool,
    out: Path | None,
    html: Path | None,
    trace: Path | None,
) -> None:
    sheet = Worksheet(read_rows(file, need_gold=False))
    try:
        # Only someone who asks for --jobs expects the problems out of order.
        solved = sheet.solve(solver, jobs) if jobs else sheet.solve_in_order(solver, default_jobs(solver))
        with no_passing_lines(), waiting("Solving the worksheet") as wait:
            wait.done = lambda: f"{len(sheet.done):,} of {len(sheet.rows):,}"
            for number, result in enumerate(solved):
                if trace:
                    _add(result, trace, first=number == 0)
                say(_as_json(result) if as_json else _as_line(result))
    finally:
        results = sheet.results()
        with ExitStack() as saving:  # Whichever of these fails, the others still happen.
            if sheet.done:
                saving.callback(say, _tally(results, len(sheet.done)), err=True)
            # A run that solved nothing, as with a wrong key, leaves an earlier run's answers in place.
            if any(result.solution for result in results):
                if html:
                    saving.callback(lambda: write_file(html, worksheet_page(results, file.stem)))
                if out:
                    saving.callback(write_answers, out, results)
    if not all(result.solution for result in results):
        raise typer.Exit(1)


def _add(result: Trace, path: Path, first: bool) -> None:
    if first:
        write_file(path, "")
    with path.open("a", encoding="utf-8") as file:
        file.write(result.model_dump_json() + "\n")


def _as_json(result: Trace) -> str:
    fields = result.model_dump(include={"id", "problem", "error", "expected", "matches", "verdict"})
    outcome = result.solution.model_dump() if result.solution else {"answer": None, "status": "failed"}
    return json.dumps(fields | outcome, ensure_ascii=False)


def _as_line(result: Trace) -> str:
    outcome = f"failed: {result.error}"
    if solution := result.solution:
        outcome = f"{solution.answer} ({', '.join(filter(None, [solution.confidence, solution.status]))})"
    differs = f"; the worksheet has {result.expected}" if result.matches is False else ""
    differs += " (unsure if that is the same)" * (result.verdict == "unsure")
    return " ".join(f"{result.id}. {outcome}{differs}".split())


def _tally(results: list[Trace], reached: int) -> str:
    counts = Counter(result.solution.status if result.solution else "failed" for result in results)
    counts.update({"failed": reached - len(results), "not reached": len(results) - reached})
    differing, unsure = (sum(result.verdict == each for result in results) for each in ("different", "unsure"))
    doubtful = sum(result.solution.confidence == "unsure" for result in results if result.solution)
    return (
        f"{len(results):,} in all: {', '.join(f'{count:,} {status}' for status, count in counts.items() if count)}."
        + f" Answers that the vote left unsure: {doubtful:,}." * bool(doubtful)
        + f" Answers that differ from the worksheet's: {differing:,}." * bool(differing)
        + f" Answers that a person must compare with it: {unsure:,}." * bool(unsure)
    )
