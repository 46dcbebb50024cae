"""A comparison as text, Markdown, CSV, SVG and a page. Only the page holds the problems' text."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len

from kemrp.core.io.files import write_file
from kemrp.core.io.tables import write_table
from kemrp.evals.reports.comparison import Comparison, in_order
from kemrp.evals.reports.sections import headline
from kemrp.evals.reports.table_values import Estimate, Section
from kemrp.evals.reports.verdicts import POOLED

_FLIPS_SHOWN = 30
_LABEL_CHARACTERS = 90
_VERDICT_FIELDS = (
    "correct",
    "failure",
    "status",
    "right_as_stated",
    "right_before_repair",
    "calls",
    "input_tokens",
    "output_tokens",
)
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def as_text(sections: Sequence[Section]) -> str:
    blocks = []
    for section in sections:
        if section.rows and section.name not in ("topics", "runs"):
            lines = ("  ".join(cells).rstrip() for cells in _padded([section.columns, *section.shown], section.numeric))
            blocks.append("\n".join([section.title, *lines]))
    return "\n\n".join(blocks)


def _padded(rows: Sequence[Sequence[str]], to_the_right: Sequence[bool]) -> Iterator[list[str]]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        yield [gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, to_the_right, strict=True)]


def report_files(sections: Sequence[Section], folder: Path) -> list[Path]:
    """Those that `write_report` replaces or deletes."""
    names = ["report.html", "report.md", "verdicts.csv", "accuracy.svg", "differences.svg"]
    return [folder / name for name in (*names, *(f"tables/{section.name}.csv" for section in sections))]


def write_report(
    comparison: Comparison, sections: Sequence[Section], folder: Path, typeset: Callable[[str], str] = str
) -> None:
    """`typeset` may turn a problem into markup."""
    by_name = {section.name: section for section in sections}
    models = list(dict.fromkeys(run.manifest.model for run in comparison.runs))
    plots = {"accuracy": _plot(by_name["accuracy"], "Accuracy %", "Accuracy (%)", models)}
    if comparison.pairs:
        plots["differences"] = _plot(by_name["differences"], "Difference", "Difference (points)", models)
    context = {
        "sections": [section for section in sections if section.rows],
        "headline": headline(comparison),
        "typeset": typeset,
        "models": models,
        "notes": comparison.notes,
        "pairs": [pair for pair in comparison.pairs if pair.entry.data != POOLED],
        "plots": plots,
        "most": _FLIPS_SHOWN,
    }
    write_file(folder / "report.html", _render("report.html", **context))
    write_file(folder / "report.md", _render("report.md", **context))
    write_table(folder / "verdicts.csv", ["data", "id", "method", *_VERDICT_FIELDS], _verdict_rows(comparison))
    # Delete an earlier comparison's files, which would look like part of this one.
    (folder / "differences.svg").unlink(missing_ok=True)
    for name, plot in plots.items():
        write_file(folder / f"{name}.svg", plot)
    for section in sections:
        path = folder / "tables" / f"{section.name}.csv"
        if section.rows:
            write_table(path, *section.plain())
        else:
            path.unlink(missing_ok=True)


def _verdict_rows(comparison: Comparison) -> Iterator[list[object]]:
    for run in comparison.runs:
        for key in sorted(run.verdicts, key=in_order):
            values = (getattr(run.verdicts[key], name) for name in _VERDICT_FIELDS)
            yield [*key, run.name, *(int(value) if isinstance(value, bool) else value for value in values)]


def _plot(section: Section, column: str, title: str, models: Sequence[str]) -> str:
    """A dot and its interval for each row, under the name of its data set."""
    points = [
        (str(row["Data"]), " vs ".join(str(row[key]) for key in ("Method", "Baseline") if key in row), estimate)
        for row in section.rows
        if isinstance(estimate := row[column], Estimate)
    ]
    sizes: dict[object, set[object]] = defaultdict(set)
    for row in section.rows:
        sizes[row["Data"]].add(row.get("Problems") or row["Shared"])
    ticks = range(0, 101, 20)
    if signed := points[0][2].signed:
        low, high = min(0, *(each.low for *_, each in points)), max(0, *(each.high for *_, each in points))
        step = next(step for step in (1, 2, 5, 10, 20, 50) if (high - low) / step <= 6)
        ticks = range(math.floor(low / step) * step, math.ceil(high / step) * step + 1, step)
    return _render(
        "intervals.svg",
        title=f"{title}, with 95% intervals",
        models=models,
        sizes=sizes,
        groups=[
            (data, [(label[:_LABEL_CHARACTERS], estimate) for _, label, estimate in group])
            for data, group in groupby(points, lambda point: point[0])
        ],
        rows=len(points),
        label_cells=max(cell_len(label[:_LABEL_CHARACTERS]) for _, label, _ in points),
        ticks=ticks,
        signed=signed,
        pooled=POOLED,
    )


def _render(template: str, **context: object) -> str:
    return _NOT_XML.sub("", _templates().get_template(f"{template}.jinja").render(context))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("kemrp.evals.reports"),
        autoescape=lambda name: name != "report.md.jinja",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["md"] = lambda text: re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(text.split()))
    return environment
