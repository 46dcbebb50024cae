"""The tables of a comparison."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import get_args

from kemrp.core.verdicts import Confidence, Status
from kemrp.evals.reports.comparison import Comparison, Pair
from kemrp.evals.reports.statistics import holm, mcnemar
from kemrp.evals.reports.table_values import Figure, PValue, Row, Section, difference, share
from kemrp.evals.reports.verdicts import POOLED, Entry, Verdict

_PAPER_SETS = ("mawps", "mathqa", "math23k", "ape210k", "cm17k")
_PAPER_ACCURACY = {
    ("DeepSeek-v3", "CoT"): (95.42, 70.22, 93.30, 83.34, 77.00),
    ("DeepSeek-v3", "KEMRP"): (96.35, 83.18, 94.80, 87.98, 80.28),
    ("DeepSeek-v3", "KEMRP without concepts"): (95.24, 82.37, 93.00, 81.88, 79.05),
    ("DeepSeek-v3", "KEMRP without paths"): (95.38, 81.81, 92.90, 82.40, 77.99),
    ("GPT-4o", "CoT"): (95.52, 76.01, 89.70, 77.84, 74.77),
    ("GPT-4o", "KEMRP"): (95.65, 81.54, 93.60, 83.04, 83.27),
    ("Qwen-Turbo", "CoT"): (93.62, 56.88, 75.20, 65.12, 53.29),
    ("Qwen-Turbo", "KEMRP"): (93.57, 60.43, 82.60, 71.12, 60.15),
    ("GPT-3.5-Turbo", "CoT"): (76.93, 32.83, 61.90, 49.08, 36.50),
    ("GPT-3.5-Turbo", "KEMRP"): (82.62, 34.08, 66.90, 43.74, 32.10),
}

Verdicts = Sequence[Verdict]


def sections(comparison: Comparison, with_paper: bool = False) -> list[Section]:
    """Every table, in the report's order. One that does not apply to these runs has no rows."""

    def each(rows: Callable[[Verdicts], Iterable[Row]], entries: Sequence[Entry] = comparison.entries) -> list[Row]:
        return [_named(entry) | row for entry in entries for row in rows(list(entry.verdicts.values()))]

    return [
        Section(
            "accuracy",
            "Accuracy",
            "With 95% Wilson intervals. A problem with no reply, or an unusable one, counts as wrong.",
            each(_accuracy),
        ),
        Section(
            "differences",
            "Paired differences",
            "Method minus baseline on the problems that both got a reply to, in points, with a 95% interval. p is "
            "the exact McNemar test; Holm p allows for the number of comparisons, and below 0.05 is evidence of a "
            "difference.",
            _differences([pair for pair in comparison.pairs if pair.entry.data != POOLED])
            + _differences([pair for pair in comparison.pairs if pair.entry.data == POOLED]),
        ),
        Section(
            "cost",
            "Cost",
            "On how many problems the model was shown a concept, and the mean cost of one problem. Money is for 1,000 "
            "problems, at the price given to `eval` or else the listed one in US dollars.",
            [_named(entry) | _cost(entry) for entry in comparison.entries],
        ),
        Section(
            "status",
            "Accuracy by check status",
            "The check proves the arithmetic, not that the equations fit the story. Coverage is over all problems.",
            each(_by_status),
        ),
        Section(
            "confidence",
            "Accuracy by confidence",
            "How far the tries of a vote agreed. Coverage is over all problems.",
            each(_by_confidence),
        ),
        Section(
            "corrections",
            "Corrections",
            "Answers that the check replaced with the value of the model's equations. Mended: wrong before and right "
            "after. Broken: the reverse. The gain is in points of accuracy over all problems.",
            each(lambda verdicts: _effect(verdicts, "Corrected", lambda verdict: verdict.right_as_stated)),
        ),
        Section(
            "repairs",
            "Repairs",
            "Answers taken from a second reply, set against what the first reply would have given after the check.",
            each(lambda verdicts: _effect(verdicts, "Repaired", lambda verdict: verdict.right_before_repair)),
        ),
        Section("topics", "Accuracy by topic", "Topics are the data's own.", _topics(each(_by_topic, comparison.runs))),
        Section(
            "paper",
            "The paper's figures",
            "Accuracy in percent as the KEMRP paper reports it, with its own graphs, prompts and grading. These were "
            "not measured here.",
            _paper(comparison.runs) if with_paper else [],
        ),
        Section("runs", "Runs", "What each run was made from; hashes are shortened.", list(map(_run, comparison.runs))),
    ]


def _named(entry: Entry) -> Row:
    return {"Data": entry.data, "Method": entry.name}


def _right(verdicts: Verdicts) -> int:
    return sum(verdict.correct for verdict in verdicts)


def _scored(verdicts: Verdicts) -> Row:
    return {"Problems": len(verdicts), "Right": _right(verdicts), "Accuracy %": share(_right(verdicts), len(verdicts))}


def _accuracy(verdicts: Verdicts) -> Iterator[Row]:
    failures = [verdict.failure for verdict in verdicts]
    yield _scored(verdicts) | {"No reply": failures.count("provider"), "Unusable": failures.count("reply")}


def _differences(pairs: Sequence[Pair]) -> list[Row]:
    p_values = [mcnemar(len(pair.gained), len(pair.lost)) for pair in pairs]
    return [
        _named(pair.entry)
        | {
            "Baseline": pair.baseline.name,
            "Shared": len(pair.shared),
            "Gained": len(pair.gained),
            "Lost": len(pair.lost),
            "Difference": difference(len(pair.gained), len(pair.lost), len(pair.shared)),
            "p": PValue(p_value),
            "Holm p": PValue(adjusted),
        }
        for pair, p_value, adjusted in zip(pairs, p_values, holm(p_values), strict=True)
    ]


def headline(comparison: Comparison) -> str:
    """Who won, over all the data, and whether that is evidence."""
    pairs = comparison.pairs
    adjusted = holm([mcnemar(len(pair.gained), len(pair.lost)) for pair in pairs])
    is_pooled = any(pair.entry.data == POOLED for pair in pairs)
    sentences = []
    for pair, p_value in zip(pairs, adjusted, strict=True):
        if is_pooled and pair.entry.data != POOLED:
            continue
        lead, names = len(pair.gained) - len(pair.lost), [pair.entry.name, pair.baseline.name]
        winner, loser = names if lead >= 0 else names[::-1]
        place = f"{len(pair.shared):,} problems"
        if not is_pooled:
            place += f" of {pair.entry.data}"
        if pair.no_reply:
            place += f", leaving out {pair.no_reply:,} on which a provider failed"
        outcome = f"{winner} got {abs(lead):,} more right than {loser}" if lead else f"{winner} and {loser} are level"
        verdict = "that is evidence of a real difference" if p_value < 0.05 else "that is no evidence of a difference"
        sentences.append(f"On {place}, {outcome}: {verdict} (Holm p {PValue(p_value)}).")
    return " ".join(sentences) or "No two runs got replies to the same problems, so nothing is compared."


def _cost(entry: Entry) -> Row:
    verdicts = list(entry.verdicts.values())
    costs = [verdict.cost for verdict in verdicts if verdict.cost is not None]
    row: Row = {
        "Shown a concept": sum(verdict.was_shown for verdict in verdicts),
        "Calls": Figure(fmean(verdict.calls for verdict in verdicts), 2),
        "Input tokens": Figure(fmean(verdict.input_tokens for verdict in verdicts), 0),
        "Output tokens": Figure(fmean(verdict.output_tokens for verdict in verdicts), 0),
        "Seconds": Figure(fmean(verdict.seconds for verdict in verdicts), 1),
    }
    if entry.manifest.hides_cost(verdict.calls for verdict in verdicts if not verdict.failure):
        row |= dict.fromkeys(("Calls", "Input tokens", "Output tokens"), "unknown")
    elif len(costs) == len(verdicts):
        row["Cost of 1,000"] = Figure(1000 * fmean(costs), 3)
    return row


def _by_status(verdicts: Verdicts) -> Iterator[Row]:
    for status in get_args(Status):
        if group := [verdict for verdict in verdicts if verdict.status == status]:
            yield {"Status": status, "Coverage %": Figure(100 * len(group) / len(verdicts), 1)} | _scored(group)


def _by_confidence(verdicts: Verdicts) -> Iterator[Row]:
    for level in get_args(Confidence):
        if group := [verdict for verdict in verdicts if verdict.confidence == level]:
            yield {"Confidence": level, "Coverage %": share(len(group), len(verdicts))} | _scored(group)


def _effect(verdicts: Verdicts, name: str, before: Callable[[Verdict], bool | None]) -> Iterator[Row]:
    if changes := [(before(verdict), verdict.correct) for verdict in verdicts if before(verdict) is not None]:
        mended, broken = changes.count((False, True)), changes.count((True, False))
        yield {
            "Problems": len(verdicts),
            name: len(changes),
            "Mended": mended,
            "Broken": broken,
            "Gain": difference(mended, broken, len(verdicts)),
        }


def _by_topic(verdicts: Verdicts) -> Iterator[Row]:
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[verdict.topic].append(verdict)
    if any(groups):
        yield from ({"Topic": topic or "(none)"} | _scored(group) for topic, group in groups.items())


def _topics(rows: list[Row]) -> list[Row]:
    """Puts the methods side by side under each topic."""
    sets = list(dict.fromkeys(row["Data"] for row in rows))
    ordered = sorted(rows, key=lambda row: (sets.index(row["Data"]), str(row["Topic"])))
    return [{"Data": row["Data"], "Topic": row["Topic"]} | row for row in ordered]


def _paper(runs: Sequence[Entry]) -> list[Row]:
    ours = {run.manifest.dataset for run in runs}
    shown = ours.intersection(_PAPER_SETS) or set(_PAPER_SETS)
    return [
        {"The paper's model": model, "The paper's method": method}
        | {name: Figure(figure, 2) for name, figure in zip(_PAPER_SETS, figures, strict=True) if name in shown}
        for (model, method), figures in _PAPER_ACCURACY.items()
    ]


def _run(run: Entry) -> Row:
    manifest = run.manifest
    hashes = {"Data hash": manifest.data_hash, "Prompt hash": manifest.prompt_hash, "Graph hash": manifest.graph_hash}
    return (
        _named(run)
        | {"Model": manifest.model, "Seed": str(manifest.seed), "Release": manifest.version, "Folder": run.folder}
        | {name: (value or "-")[:8] for name, value in hashes.items()}
    )
