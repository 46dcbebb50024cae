"""`kemrp solve --file`: what is printed and saved."""

import json
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer

from kemrp.cli.outputs import Outputs, save
from kemrp.cli.terminal import no_passing_lines, say
from kemrp.cli.trace_file import TraceFile
from kemrp.core.io.files import write_file
from kemrp.core.progress import waiting
from kemrp.kg.files.dialect import read_pairs
from kemrp.pages.rendering import pupils_page, worksheet_page
from kemrp.problems.parts import accepting, flags_of, items_of
from kemrp.problems.reader import BadRow, Problem, Reading, read_file
from kemrp.solver import Solver
from kemrp.traces.spans import Trace
from kemrp.worksheets.solving import Worksheet, default_jobs, image_reader, saved_answers
from kemrp.worksheets.table import write_answers

_MOST_LISTED = 200


def show_reading(file: Path, as_json: bool, columns: list[str], accepted: list[str]) -> None:
    """Each problem as it was read. No model is called, so a picture is read by OCR."""
    with waiting("Reading the worksheet"):
        reading = read_file(file, chosen=read_pairs("--column", columns))
    for row in accepting(reading.rows, accepted):
        items = items_of(row)
        text, key = (row.as_written, row.key) if isinstance(row, Problem) else (row.text, "")
        error, fault = items[0].error, next((item.key_fault for item in items if item.key_fault), "")
        parts = [{"id": item.id, "expected": item.key or None} for item in items] if len(items) > 1 else []
        points = round(sum(item.points or 0 for item in items), 2)
        if as_json:
            fields = {"id": row.id, "problem": text, "expected": key or None, "parts": parts, "points": points or None}
            say(json.dumps(fields | {"key_fault": fault or None, "error": error or None}, ensure_ascii=False))
            continue
        notes = {
            "Parts": ", ".join(str(part["id"]) for part in parts),
            "Points": f"{points:g}" if points else "",
            "Key": key,
            "Not compared": fault,
            "Not solved": error,
        }
        say(
            "\n   ".join(
                [*f"{row.id}. {text}".split("\n"), *(f"[{name}: {note}]" for name, note in notes.items() if note)]
            )
        )
    _say_how_it_was_read(reading, most=len(reading.passed))
    _say_how_to_accept(accepting(reading.rows, accepted))


def _say_how_to_accept(rows: Sequence[Problem | BadRow]) -> None:
    if flagged := [row.id for row in rows if isinstance(row, Problem) and not row.accepted and flags_of(row)]:
        listed = ", ".join(flagged[:_MOST_LISTED])
        say(f"Flagged, and so not solved: {listed}. Mend them, or take one as it was read with --accept ID.", err=True)


def _say_how_it_was_read(reading: Reading, most: int = _MOST_LISTED) -> None:
    if reading.read_by:
        say(f"The pictures were read by {reading.read_by}. Check the numbers against the page.", err=True)
    for place, text in reading.passed[:most]:
        say(f"Passed over, {place}: {text}", err=True)
    if rest := reading.passed[most:]:
        say(f"{len(rest):,} more lines were passed over: --dry-run lists them all.", err=True)


def solve_worksheet(
    file: Path,
    solver: Solver,
    outputs: Outputs,
    traces: TraceFile | None,
    columns: list[str],
    accepted: list[str],
    *,
    jobs: int | None,
    as_json: bool,
) -> None:
    with waiting("Reading the worksheet"):
        reading = read_file(file, image_reader=lambda: image_reader(solver), chosen=read_pairs("--column", columns))
    rows = accepting(reading.rows, accepted)
    sheet = Worksheet(rows, saved_answers(file, solver))
    _say_how_it_was_read(reading)
    _say_how_to_accept(rows)
    try:
        # Only someone who asks for --jobs expects the problems out of order.
        solved = sheet.solve(solver, jobs) if jobs else sheet.solve_in_order(solver, default_jobs(solver))
        with _stopping_on_sigterm(), no_passing_lines(), waiting("Solving the worksheet") as wait:
            wait.done = lambda: f"{len(sheet.done):,} of {len(sheet.items):,}"
            for result in solved:
                if traces:
                    traces.add(result)
                say(_as_json(result) if as_json else _as_line(result))
    finally:
        _save(sheet, reading, outputs, traces, file.stem)
    if not all(result.solution for result in sheet.results()):
        raise typer.Exit(1)


@contextmanager
def _stopping_on_sigterm() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _save(sheet: Worksheet, reading: Reading, outputs: Outputs, traces: TraceFile | None, title: str) -> None:
    results = sheet.results()
    is_solved = any(result.solution for result in results)
    is_good = sheet.is_complete and is_solved
    files = outputs if is_good else outputs.without_overwriting()
    try:
        if is_solved:
            save(
                (files.out, lambda path: write_answers(path, results)),
                (files.pupils, lambda path: write_file(path, pupils_page(results, title))),
                (files.html, lambda path: write_file(path, worksheet_page(results, title, reading))),
                (outputs.trace if is_good else None, lambda _: traces.complete() if traces else None),
            )
    finally:
        if sheet.done:
            say(_tally(results, len(sheet.done)), err=True)
    if sheet.is_complete:
        sheet.forget()
    elif is_solved:
        kept = " Earlier files are kept, and this run's have .partial in their names." if files != outputs else ""
        say(f"The same command goes on from here.{kept}", err=True)


def _as_json(result: Trace) -> str:
    fields = result.model_dump(include={"id", "problem", "error", "expected", "matches", "verdict", "key_fault"})
    outcome = result.solution.model_dump() if result.solution else {"answer": None, "status": "failed"}
    return json.dumps(fields | outcome, ensure_ascii=False)


def _as_line(result: Trace) -> str:
    outcome = f"failed: {result.error}"
    if solution := result.solution:
        outcome = f"{solution.answer} ({', '.join(filter(None, [solution.confidence, solution.status]))})"
    differs = f"; the worksheet has {result.expected}" if result.matches is False else ""
    if result.verdict == "unsure":
        differs += " (unsure if that is the same)"
    if result.key_fault:
        differs += f"; not compared with the key. {result.key_fault}"
    return " ".join(f"{result.id}. {outcome}{differs}".split())


def _tally(results: list[Trace], reached: int) -> str:
    counts = Counter(result.solution.status if result.solution else "failed" for result in results)
    counts.update({"failed": reached - len(results), "not reached": len(results) - reached})
    warnings = {
        "Answers that the vote left unsure": sum(
            each.solution.confidence == "unsure" for each in results if each.solution
        ),
        "Answers that differ from the worksheet's": sum(each.verdict == "different" for each in results),
        "Answers that a person must compare with it": sum(each.verdict == "unsure" for each in results),
        "Keys that could not be read": sum(bool(each.key_fault) for each in results),
    }
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    return f"{len(results):,} in all: {statuses}." + "".join(
        f" {what}: {count:,}." for what, count in warnings.items() if count
    )
