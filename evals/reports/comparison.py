"""Which runs are set against which, and on what problems."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.evals.reports.verdicts import POOLED, Entry, Verdict, read_entries

_USUAL_BASELINE = "cot"

Flip = tuple[Verdict, Verdict]
"""One problem: the method's verdict, and the baseline's."""


@dataclass(frozen=True)
class Pair:
    entry: Entry
    baseline: Entry
    in_common: list[Flip]

    @cached_property
    def shared(self) -> list[Flip]:
        """A provider's failure says nothing of a method, so such a problem is no part of the difference."""
        return [flip for flip in self.in_common if all(verdict.failure != "provider" for verdict in flip)]

    @property
    def no_reply(self) -> int:
        return len(self.in_common) - len(self.shared)

    @cached_property
    def gained(self) -> list[Flip]:
        return [(ours, theirs) for ours, theirs in self.shared if ours.correct and not theirs.correct]

    @cached_property
    def lost(self) -> list[Flip]:
        return [(ours, theirs) for ours, theirs in self.shared if theirs.correct and not ours.correct]


@dataclass(frozen=True)
class Comparison:
    runs: list[Entry]
    pooled: list[Entry]
    pairs: list[Pair]
    notes: list[str]
    """What a reader must know before trusting the figures."""

    @property
    def entries(self) -> list[Entry]:
        return self.runs + self.pooled


def compare(folders: Iterable[str | Path], baselines: Sequence[str] = (), regrade: bool = False) -> Comparison:
    """Each baseline is a method, or a run's name in the tables. The default is `cot`, or else the first run."""
    found = read_entries(folders, regrade)
    runs = [entry for entry in found if entry.verdicts]
    if not runs:
        raise InputError("These runs have no results yet.")
    known = list(dict.fromkeys(name for entry in runs for name in (entry.manifest.method, entry.name)))
    if unknown := [name for name in baselines if name not in known]:
        raise InputError(f"No run is named {unknown[0]!r}. The baseline can be: {', '.join(known)}.")
    pooled = _pooled(runs)
    pairs = [
        pair
        for data in dict.fromkeys(entry.data for entry in runs + pooled)
        for pair in _pairs([entry for entry in runs + pooled if entry.data == data], baselines)
    ]
    notes = [*_run_notes(found), *_pair_notes(pairs), *_set_notes(runs, pooled), *_unsure_notes(runs)]
    return Comparison(runs, pooled, [pair for pair in pairs if pair.shared], notes)


def _unsure_notes(runs: Sequence[Entry]) -> Iterator[str]:
    for entry in runs:
        if ids := [verdict.id for verdict in entry.verdicts.values() if verdict.unsure]:
            listed = ", ".join(ids[:10]) + (", …" if len(ids) > 10 else "")
            yield f"{entry.name} on {entry.data}: the grader is unsure of {len(ids)}, counted as wrong: {listed}."


def _pooled(runs: Sequence[Entry]) -> list[Entry]:
    """Only what ran on every data set, since a method that missed the hard one would look better than it is."""
    sets = {entry.data for entry in runs}
    groups = [[entry for entry in runs if entry.name == name] for name in dict.fromkeys(entry.name for entry in runs)]
    return [
        Entry(POOLED, group[0].name, group[0].manifest, {key: one for e in group for key, one in e.verdicts.items()})
        for group in groups
        if len(group) == len(sets) > 1
    ]


def _pairs(entries: Sequence[Entry], baselines: Sequence[str]) -> Iterator[Pair]:
    usual = any(entry.manifest.method == _USUAL_BASELINE for entry in entries)
    paired: set[frozenset[str]] = set()
    for name in baselines or [_USUAL_BASELINE if usual else entries[0].name]:
        candidates = [entry for entry in entries if name in (entry.name, entry.manifest.method)]
        for entry in entries if candidates else []:
            same_model = (each for each in candidates if each.manifest.model == entry.manifest.model)
            if (baseline := next(same_model, entry)) is entry:
                baseline = candidates[0]
            if baseline is not entry and (names := frozenset([entry.name, baseline.name])) not in paired:
                paired.add(names)
                shared = [key for key in entry.verdicts if key in baseline.verdicts]
                # Results are stored as they come; the report should not depend on that order.
                shared.sort(key=in_order)
                yield Pair(entry, baseline, [(entry.verdicts[key], baseline.verdicts[key]) for key in shared])


def in_order(key: tuple[str, str]) -> tuple[str, int, str]:
    """Sorts a data set's id 9 before its id 10."""
    return key[0], len(key[1]), key[1]


def _run_notes(runs: Sequence[Entry]) -> Iterator[str]:
    for run in runs:
        if len(run.verdicts) < run.manifest.problems:
            yield f"{run.name} on {run.data} is unfinished: {len(run.verdicts):,} of {run.manifest.problems:,} done."
        if failed := sum(verdict.failure == "provider" for verdict in run.verdicts.values()):
            yield (
                f"{run.name} on {run.data} got no reply to {failed:,} of its problems, which count as wrong in its "
                "accuracy and are left out of its differences. Resuming the run tries them again."
            )


def _pair_notes(pairs: Sequence[Pair]) -> Iterator[str]:
    for pair in (pair for pair in pairs if pair.entry.data != POOLED):
        both = f"{pair.entry.name} and {pair.baseline.name} on {pair.entry.data}"
        caps = [each.manifest.settings.get("max_tokens") for each in (pair.entry, pair.baseline)]
        if not pair.in_common:
            yield f"{both} share no problem, so they are not paired."
        elif len(pair.in_common) < max(len(pair.entry.verdicts), len(pair.baseline.verdicts)):
            yield f"{both} did not run the same problems: their difference is on the {len(pair.in_common):,} in common."
        if all(caps) and caps[0] != caps[1]:
            yield f"{both} had different token caps: {caps[0]} and {caps[1]}."


def _set_notes(runs: Sequence[Entry], pooled: Sequence[Entry]) -> Iterator[str]:
    names = Counter({run.data: (run.manifest.dataset, run.manifest.split) for run in reversed(runs)}.values())
    for name, _ in (key for key, versions in names.items() if versions > 1):
        yield f"The problems or gold answers of {name} changed between runs, so each version is a data set of its own."
    left_out = dict.fromkeys(run.name for run in runs if run.name not in {entry.name for entry in pooled})
    if left_out and len({run.data for run in runs}) > 1:
        yield f"Not pooled, since they did not run on every data set: {', '.join(left_out)}."
