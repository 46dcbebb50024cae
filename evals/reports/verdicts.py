"""Finds the runs to compare, names them apart, and keeps of each result what a comparison needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.evals.data.other_systems import read_other_system
from kemrp.evals.prices import listed_price
from kemrp.evals.records import MANIFEST, RESULTS, Manifest, Result, read_manifest, read_results
from kemrp.evals.reports.replay import regraded, unrepaired
from kemrp.maths.answers.grading import grade

POOLED = "pooled"
_FOLDERS_DEEP = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    data: str
    id: str
    topic: str
    problem: str
    gold: str
    answer: str
    correct: bool
    unsure: bool
    failure: str | None
    status: str | None
    confidence: str | None
    was_shown: bool
    """Whether the model was shown a concept or a solved problem."""
    right_as_stated: bool | None
    """Of a corrected answer: whether the model's own was right."""
    right_before_repair: bool | None
    """Of a repaired answer: whether the first reply, checked, would have been right."""
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    cost: float | None
    """None if the model's price is not known."""


@dataclass(frozen=True)
class Entry:
    """One method on one data set, or pooled over all of them."""

    data: str
    name: str
    manifest: Manifest
    verdicts: dict[tuple[str, str], Verdict]
    """By data set and id."""
    folder: str = ""


def read_entries(folders: Iterable[str | Path], regrade: bool = False) -> list[Entry]:
    """The runs in or below these folders, and other systems' results in any files, grouped by data set."""
    paths = list(map(Path, folders))
    files = [path for path in paths if path.is_file() and path.name not in (MANIFEST, RESULTS)]
    files += [
        path for path in paths if path.name == RESULTS and path.is_file() and not path.with_name(MANIFEST).exists()
    ]
    found = list(dict.fromkeys(run.resolve() for path in paths if path not in files for run in _runs_in(path)))
    manifests = [read_manifest(folder) for folder in found]
    results: list[Iterable[Result]] = [_results(*run, regrade) for run in zip(found, manifests, strict=True)]
    for file in files:
        for manifest, own in read_other_system(file, [folder for folder in found if folder.is_dir()]):
            found, manifests, results = [*found, file], [*manifests, manifest], [*results, own]
    sets = _set_names(manifests)
    entries = [
        Entry(
            data,
            name,
            manifest,
            {(data, result.id): _verdict(data, result, manifest) for result in own},
            "/".join(folder.parts[-2:]),
        )
        for folder, manifest, own, data, name in zip(
            found, manifests, results, sets, _run_names(manifests, sets), strict=True
        )
    ]
    return sorted(entries, key=lambda entry: sets.index(entry.data))


def _results(folder: Path, manifest: Manifest, regrade: bool) -> Iterator[Result]:
    return (regraded(result, manifest) if regrade else result for result in read_results(folder))


def _runs_in(folder: Path) -> list[Path]:
    if folder.is_file() and (folder.parent / MANIFEST).is_file():
        folder = folder.parent
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder: give the --out folder of `kemrp eval`, or a file of results.")
    runs = [path.parent for depth in range(_FOLDERS_DEEP) for path in sorted(folder.glob("*/" * depth + MANIFEST))]
    if not runs:
        raise InputError(f"{folder} holds no run: there is no {MANIFEST} in it or in its subfolders.")
    return runs


def _set_names(manifests: Sequence[Manifest]) -> list[str]:
    """Ids pair only within the same questions, so the hash decides what is one data set, and not the file's name."""
    keys = [(manifest.data_hash or manifest.dataset, manifest.split) for manifest in manifests]
    names: dict[object, str] = {}
    for key, manifest in zip(keys, manifests, strict=True):
        names.setdefault(key, " ".join(filter(None, [manifest.dataset, manifest.split])))
    names = dict(zip(names, _numbered([POOLED, *names.values()])[1:], strict=True))
    return [names[key] for key in keys]


def _run_names(manifests: Sequence[Manifest], sets: Sequence[str]) -> list[str]:
    """The method, and as much more as it takes to tell runs apart. A name means the same on every data set."""
    rivals: dict[tuple[str, str, str], list[dict[str, object]]] = defaultdict(list)
    for manifest, data in zip(manifests, sets, strict=True):
        rivals[manifest.method, manifest.model, data].append(_choices(manifest))
    differing_keys: dict[str, set[str]] = defaultdict(set)
    for (method, _, _), group in rivals.items():
        differing_keys[method] |= {
            key for one in group for key in one if any(one[key] != other.get(key) for other in group)
        }
    several_models = len({manifest.model for manifest in manifests if manifest.model}) > 1
    names = []
    for manifest in manifests:
        details = [manifest.model] if several_models else []
        details += [f"{key}={_choices(manifest).get(key)}" for key in sorted(differing_keys[manifest.method])]
        names.append(f"{manifest.method} ({', '.join(details)})" if details else manifest.method)
    return _numbered(names, sets)


def _choices(manifest: Manifest) -> dict[str, object]:
    return {**manifest.settings, "seed": manifest.seed}


def _numbered(names: Sequence[str], groups: Sequence[str] = ()) -> list[str]:
    seen: Counter[tuple[str, str]] = Counter()
    numbered = []
    for key in zip(names, groups or [""] * len(names), strict=True):
        seen[key] += 1
        numbered.append(key[0] if seen[key] == 1 else f"{key[0]} #{seen[key]}")
    return numbered


def _verdict(data: str, result: Result, manifest: Manifest) -> Verdict:
    def right(answer: str) -> bool:
        return grade(answer, result.gold, result.options, result.problem)

    price = manifest.price or listed_price(manifest.model)
    return Verdict(
        data=data,
        id=result.id,
        topic=result.topic or "",
        problem=result.problem,
        gold=result.gold,
        answer=result.answer,
        correct=result.correct,
        unsure=result.verdict == "unsure",
        failure=result.failure,
        status=result.status,
        was_shown=bool(result.shown or result.similar),
        confidence=result.confidence,
        right_as_stated=right(result.stated_answer) if result.status == "corrected" else None,
        right_before_repair=right(unrepaired(result, manifest)) if result.repaired and result.replies else None,
        calls=result.calls,
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        seconds=result.seconds,
        cost=price.of(result.input_tokens, result.output_tokens) if price else None,
    )
