"""One method's folder, open for writing. Whenever the process dies, what is there can be resumed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from kemrp.core.errors import InputError
from kemrp.core.io import journal
from kemrp.evals.records import MANIFEST, RESULTS, Failure, Manifest, Result, read_manifest, read_results

_HASHED = {"data_hash": "the data", "prompt_hash": "its prompts", "graph_hash": "the graph"}


class Entry(NamedTuple):
    """What stays in memory of a result."""

    position: int
    correct: bool
    failure: Failure | None
    calls: int
    input_tokens: int
    output_tokens: int


class Ledger:
    """Results are appended. The latest of a problem counts, and `tidy` drops those before it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path, self._lock = folder, folder / RESULTS, threading.Lock()
        self.entries: dict[str, Entry] = {}
        self._lines = 0
        for result in read_results(folder):
            self._enter(result)
        self.manifest = read_manifest(folder) if self._lines or (folder / MANIFEST).exists() else None

    def is_done(self, problem_id: str) -> bool:
        return problem_id in self.entries and self.entries[problem_id].failure != "provider"

    def check(self, wanted: Manifest) -> None:
        """Refuse to mix two experiments. A folder with no answer yet can be used for any."""
        if self.manifest and any(map(self.is_done, self.entries)) and (change := _change(self.manifest, wanted)):
            raise InputError(f"{self.folder} holds another run: {change}. Go back to that, or choose another --out.")

    def begin(self, wanted: Manifest) -> None:
        if self.manifest and not _change(self.manifest, wanted):
            kept = {
                "problems": max(wanted.problems, self.manifest.problems),
                "price": wanted.price or self.manifest.price,
            }
            wanted = self.manifest.model_copy(update=kept)
        elif self.entries:  # Only provider failures under other settings: `check` refuses anything else.
            self._path.unlink()
            self.entries, self._lines = {}, 0
        self.save_manifest(wanted)
        if journal.is_torn(self._path):
            self.rewrite()

    def save_manifest(self, manifest: Manifest) -> None:
        if manifest != self.manifest:
            journal.rewrite(self.folder / MANIFEST, [manifest.model_dump_json(indent=2)])
            self.manifest = manifest

    def add(self, result: Result) -> None:
        with self._lock:
            journal.append(self._path, result)
            self._enter(result)

    def note_model(self, model: str) -> None:
        """A server names its model only in its answers, and may come back from a restart with another."""
        if self.manifest:
            wanted = self.manifest.model_copy(update={"model": model})
            if self.manifest.model:
                self.check(wanted)
            self.save_manifest(wanted)

    def tidy(self) -> None:
        if self._lines > len(self.entries):
            self.rewrite()

    def rewrite(self, change: Callable[[Result], Result] = lambda result: result) -> None:
        with self._lock:
            latest = (
                change(result).model_dump_json()
                for position, result in enumerate(read_results(self.folder))
                if self.entries[result.id].position == position
            )
            journal.rewrite(self._path, latest)
            self.entries, self._lines = {}, 0
            for result in read_results(self.folder):
                self._enter(result)

    def _enter(self, result: Result) -> None:
        cost = result.calls, result.input_tokens, result.output_tokens
        self.entries[result.id] = Entry(self._lines, result.correct, result.failure, *cost)
        self._lines += 1


@contextmanager
def locked(folder: Path) -> Iterator[Ledger]:
    """The lock is the operating system's, so a killed process leaves none behind."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is writing to {folder}: wait for it, or choose another --out.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        yield Ledger(folder)
    finally:
        lock.release()


def _change(stored: Manifest, wanted: Manifest) -> str:
    """The first difference that bears on results. Settings that the stored run lacks are not compared."""
    if "server" in stored.settings.keys() ^ wanted.settings.keys():
        return f"it ran {'with' if 'server' in stored.settings else 'without'} --server"
    for name in ("method", "split", "seed", *(["model"] if wanted.model else [])):
        if (old := getattr(stored, name)) != (new := getattr(wanted, name)):
            return f"its {name} is {old}, not {new}"
    for name in (*stored.settings, "extra_body", "think", "profile", "samples", "examples"):
        old, new = stored.settings.get(name), wanted.settings.get(name)
        if old != new and (old, new) != (False, None):  # A switch that was off may since have been removed.
            return f"its {name} is {old}, not {new}"
    changed = (what for name, what in _HASHED.items() if getattr(stored, name) != getattr(wanted, name))
    return next((f"{what} changed since it began" for what in changed), "")
