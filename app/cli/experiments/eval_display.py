"""What `kemrp eval` prints: progress to standard error, tables to standard output."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from kemrp.cli.terminal import say
from kemrp.evals.prices import Price, listed_price
from kemrp.evals.records import Result
from kemrp.evals.running.estimates import Estimate
from kemrp.evals.running.ledger import Entry, Ledger
from kemrp.problems.reader import Problem

_LOG_SECONDS = 30
Listener = Callable[[str, Result], None]


@contextmanager
def watching(sample: Sequence[Problem]) -> Iterator[Callable[[dict[str, Ledger]], Listener]]:
    """A bar for each method, or in a log a line now and then; and the summary, however the run ends."""
    console = Console(stderr=True)
    times = TimeElapsedColumn(), TimeRemainingColumn()
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.fields[score]}"), *times
    bars = Progress(TextColumn("{task.description}"), *columns, console=console, disable=not console.is_terminal)
    watched: dict[str, Ledger] = {}

    def watch(ledgers: dict[str, Ledger]) -> Listener:
        watched.update(ledgers)
        counts = {
            name: Counter(_verdict(ledger.entries[each.id]) for each in sample if ledger.is_done(each.id))
            for name, ledger in ledgers.items()
        }
        tasks = {
            name: bars.add_task(name, total=len(sample), completed=count.total(), score=_score(count))
            for name, count in counts.items()
        }
        logged = dict.fromkeys(ledgers, -math.inf)
        bars.start()

        def listen(name: str, result: Result) -> None:
            (count := counts[name]).update([_verdict(result)])
            bars.update(tasks[name], advance=1, score=_score(count))
            if bars.disable and time.monotonic() - logged[name] > _LOG_SECONDS:
                logged[name] = time.monotonic()
                say(f"{name}: {count.total()}/{len(sample)}, {_score(count)}", err=True)

        return listen

    try:
        yield watch
    finally:
        if not bars.disable:
            bars.stop()
        if any(ledger.entries for ledger in watched.values()):
            show_summary(watched, sample)


def show_summary(ledgers: dict[str, Ledger], problems: Sequence[Problem]) -> None:
    rows = [
        ["method", "problems", "accuracy", "right", "wrong", "unusable reply", "provider failure", "calls", "tokens"]
    ]
    failures, costs = 0, []
    for name, ledger in ledgers.items():
        entries = [ledger.entries[each.id] for each in problems if each.id in ledger.entries]
        count = Counter(map(_verdict, entries))
        accuracy = f"{count['right'] / len(entries):.1%}" if entries else "-"
        calls = sum(entry.calls for entry in entries)
        tokens = sum(entry.input_tokens + entry.output_tokens for entry in entries)
        figures = [count["right"], count["wrong"], count["reply"], count["provider"], calls, tokens]
        rows.append([name, f"{len(entries):,}", accuracy, *(f"{figure:,}" for figure in figures)])
        failures += count["provider"]
        if ledger.manifest and ledger.manifest.hides_cost(entry.calls for entry in entries if not entry.failure):
            rows[-1][-2:] = ["unknown", "unknown"]
        elif price := ledger.manifest and (ledger.manifest.price or listed_price(ledger.manifest.model)):
            costs.append(_money(sum(price.of(entry.input_tokens, entry.output_tokens) for entry in entries)))
    if len(costs) == len(ledgers):
        rows = [[*row, cost] for row, cost in zip(rows, ["cost", *costs], strict=True)]
    _show_table(rows)
    if failures:
        say("warning: Provider failures count as not right; the same command tries them again.", err=True)


def show_estimates(estimates: Sequence[Estimate], price: Price | None) -> None:
    rows = [["method", "problems left", "calls", "input tokens", "output tokens", "from"]]
    for each in estimates:
        rows.append([each.method, *(f"{figure:,.0f}" for figure in each[1:5]), "results" if each.measured else "guess"])
    rows.append(["total", "", *(f"{sum(column):,.0f}" for column in list(zip(*estimates, strict=True))[2:5]), ""])
    if price:
        costs = [price.of(each.input_tokens, each.output_tokens) for each in estimates]
        for row, cell in zip(rows, ["cost", *map(_money, [*costs, sum(costs)])], strict=True):
            row.insert(-1, cell)
    _show_table(rows)
    if not all(each.measured for each in estimates):
        say("A guess is rough. Run a few problems into this folder first, and their cost is used instead.", err=True)


def _money(amount: float) -> str:
    return f"{amount:,.{2 if amount >= 1 else 4}f}"


def _show_table(rows: list[list[str]]) -> None:
    """Prints the rows in columns. They are not fitted to the terminal's width, which would cut figures short."""
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        say("  ".join([name.ljust(first), *map(str.rjust, cells, others)]).rstrip())


def _verdict(result: Result | Entry) -> str:
    return result.failure or ("right" if result.correct else "wrong")


def _score(count: Counter[str]) -> str:
    failed = f", {count['provider']} provider failures" if count["provider"] else ""
    return f"{count['right'] / count.total():.1%} right{failed}" if count else ""
