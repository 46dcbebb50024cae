"""The values in a comparison's tables: each has a form for people, and plain numbers for a CSV file."""

import re
from dataclasses import dataclass
from functools import cached_property

from kemrp.evals.reports.statistics import paired_interval, wilson


@dataclass(frozen=True)
class Estimate:
    """In percent or percentage points, with its 95% interval."""

    value: float
    low: float
    high: float
    signed: bool = False

    def __str__(self) -> str:
        value, low, high = (format(each, "+z.1f" if self.signed else ".1f") for each in self.numbers)
        return f"{value} ({low} to {high})"

    @property
    def numbers(self) -> tuple[float, float, float]:
        return self.value, self.low, self.high


def share(hits: int, total: int) -> Estimate | None:
    if not total:
        return None
    low, high = wilson(hits, total)
    return Estimate(100 * hits / total, 100 * low, 100 * high)


def difference(gained: int, lost: int, total: int) -> Estimate:
    low, high = paired_interval(gained, lost, total)
    return Estimate(100 * (gained - lost) / total, 100 * low, 100 * high, signed=True)


@dataclass(frozen=True)
class Figure:
    value: float
    places: int

    def __str__(self) -> str:
        return f"{self.value:,.{self.places}f}"


@dataclass(frozen=True)
class PValue:
    value: float

    def __str__(self) -> str:
        return "<0.0001" if self.value < 0.0001 else f"{self.value:.4f}"


Cell = str | int | Estimate | Figure | PValue | None
Row = dict[str, Cell]


@dataclass(frozen=True)
class Section:
    name: str
    """Of its CSV file."""
    title: str
    caption: str
    rows: list[Row]

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @cached_property
    def numeric(self) -> list[bool]:
        return [not any(isinstance(row.get(column), str) for row in self.rows) for column in self.columns]

    @cached_property
    def shown(self) -> list[list[str]]:
        return [[_shown(row.get(column)) for column in self.columns] for row in self.rows]

    def plain(self) -> tuple[list[str], list[list[object]]]:
        """The header and rows of its CSV file, in which an estimate takes three columns."""
        wide = {column for column in self.columns if any(isinstance(row.get(column), Estimate) for row in self.rows)}
        ends = {column: ["", "_low", "_high"] if column in wide else [""] for column in self.columns}
        header = [_identifier(column) + end for column in self.columns for end in ends[column]]
        return header, [
            [each for name in self.columns for each in _plain(row.get(name), len(ends[name]))] for row in self.rows
        ]


def _identifier(column: str) -> str:
    return "_".join(re.findall(r"\w+", column.lower().replace("'s", "")))


def _shown(cell: Cell) -> str:
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else " ".join(str(cell).split())


def _plain(cell: Cell, width: int) -> list[object]:
    if isinstance(cell, Estimate):
        return [round(each, 4) for each in cell.numbers]
    if isinstance(cell, Figure):
        return [round(cell.value, 4)]
    return [float(f"{cell.value:.6g}")] if isinstance(cell, PValue) else [cell] * width
