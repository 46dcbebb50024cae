"""What can be wrong with a graph, and how it is told."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

ERRORS = frozenset({"no-name", "bad-grade", "repeated-name", "unknown-relation", "dangling"})
"""The kinds of fault that leave the file's meaning in doubt, and so stop a solve. The others are warnings."""
MOST_COMPARISONS = 200_000
"""A suggestion compares one name with all of them, so a large graph with many typos gets only the first few."""


class Place(NamedTuple):
    file: str
    row: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, row {self.row}" if self.row else self.file

    def seen_from(self, other: "Place") -> str:
        return f"row {self.row}" if self.file == other.file else str(self)


class Fault(NamedTuple):
    place: Place
    kind: str
    cause: str

    @property
    def severity(self) -> str:
        return "error" if self.kind in ERRORS else "warning"

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"

    def as_record(self) -> dict[str, object]:
        return self.place._asdict() | {"severity": self.severity, "kind": self.kind, "cause": self.cause}


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    if len(word) > 200:  # Comparing costs the square of the length, and this is no longer a mistyped word.
        return None
    return next(iter(difflib.get_close_matches(word, choices, n=1, cutoff=cutoff)), None)


def did_you_mean(choice: str | None) -> str:
    return f" Did you mean {choice!r}?" if choice else ""


def first_of_each_kind(faults: list[Fault], most: int) -> Iterator[tuple[Fault, str]]:
    """Faults with their lines of text, errors first, and a count in place of all but `most` of a kind."""
    totals = Counter(fault.kind for fault in faults)
    seen: Counter[str] = Counter()
    order = {kind: place for place, kind in enumerate(sorted(totals, key=lambda kind: kind not in ERRORS))}
    for fault in sorted(faults, key=lambda fault: order[fault.kind]):
        seen[fault.kind] += 1
        if seen[fault.kind] <= most:
            yield fault, str(fault)
        elif seen[fault.kind] == most + 1:
            yield fault, f"... and {totals[fault.kind] - most:,} more of the kind '{fault.kind}'."
