"""Solving a file of problems, so that neither a bad one nor an interruption loses the others."""

import hashlib
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from kemrp.core.errors import AccessError, KemrpError, ReplyError
from kemrp.core.io import journal
from kemrp.core.settings import cache_folder
from kemrp.core.threads import as_they_end
from kemrp.maths.answers.grading import compare
from kemrp.problems.parts import Item, items_of
from kemrp.problems.reader import BadRow, Problem
from kemrp.prompts.pictures import transcription
from kemrp.prompts.reply_parsing import read_text
from kemrp.solver import Solver
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import Span, Trace

NOT_REACHED = "The run stopped before this problem was solved."


class Worksheet:
    def __init__(self, rows: Sequence[Problem | BadRow], saved: Path | None = None) -> None:
        """Each answer is added to the file `saved` as it comes, and one that is there already is not paid for again."""
        self.items, self._saved = [item for row in rows for item in items_of(row)], saved
        self.done: dict[int, Trace] = {}
        """By position, without their spans: those are most of a trace's size."""
        self._has_gaps = False

    @property
    def is_complete(self) -> bool:
        """False if it was stopped, or if a rerun might get a reply that this run did not."""
        return len(self.done) == len(self.items) and not self._has_gaps

    def solve(self, solver: Solver, jobs: int, watch: Callable[[Span], None] = lambda _: None) -> Iterator[Trace]:
        """Each item's trace as it ends. An error that every problem would meet is raised after its trace."""
        yield from self._resumed()
        waiting = (position for position in range(len(self.items)) if position not in self.done)
        for position, outcome in as_they_end(lambda at: _solve(self.items[at], solver, watch), waiting, jobs):
            trace, error = outcome.result()
            is_fatal = isinstance(error, AccessError) or (isinstance(error, KemrpError) and trace.root is None)
            if error and is_fatal and trace.root is None:  # There is no model, so there is nothing to record.
                raise error
            trace = self._enter(position, trace)
            if error and not isinstance(error, ReplyError):
                self._has_gaps = True
            elif self._saved and trace.root:
                self._saved.touch(0o600)
                journal.append(self._saved, trace)
            yield trace
            if error and is_fatal:
                raise error

    def solve_in_order(self, solver: Solver, jobs: int) -> Iterator[Trace]:
        """As `solve`, but in the file's order. When the run stops, the traces that were waiting their turn follow."""
        turns, ended = deque(range(len(self.items))), dict[int | None, Trace]()
        try:
            for trace in self.solve(solver, jobs):
                ended[trace.position] = trace
                while turns and turns[0] in ended:
                    yield ended.pop(turns.popleft())
        except (KemrpError, KeyboardInterrupt):
            yield from (ended[turn] for turn in turns if turn in ended)
            raise

    def results(self) -> list[Trace]:
        """A trace for every item, in the file's order."""
        return [
            self.done.get(position)
            or _with_place_and_verdict(Trace(problem=item.question, error=item.error or NOT_REACHED), item, position)
            for position, item in enumerate(self.items)
        ]

    def forget(self) -> None:
        if self._saved:
            self._saved.unlink(missing_ok=True)

    def take_over(self, earlier: Iterable[Trace]) -> Iterator[Trace]:
        """Enters earlier answers by their question, so that the worksheet may be mended between two runs."""
        positions: dict[str, list[int]] = {}
        for position, item in enumerate(self.items):
            if not item.error:
                positions.setdefault(item.question, []).append(position)
        for trace in earlier:
            for position in positions.pop(trace.problem, []):
                yield self._enter(position, trace)

    def _resumed(self) -> Iterator[Trace]:
        if not self._saved:
            return
        if journal.is_torn(self._saved):
            journal.rewrite(self._saved, (each.model_dump_json() for each in journal.read(self._saved, Trace)))
        yield from self.take_over(journal.read(self._saved, Trace))
        if self.done:
            logging.getLogger("kemrp").info("Going on: %d answers are from a run that was stopped.", len(self.done))

    def _enter(self, position: int, trace: Trace) -> Trace:
        trace = _with_place_and_verdict(trace, self.items[position], position)
        self.done[position] = trace.model_copy(update={"root": None})
        return trace


def saved_answers(file: Path, solver: Solver) -> Path:
    """Where an unfinished run of this file keeps its answers. Another model, server, setting or graph has its own."""
    settings, choice = solver._resources.settings, solver._resources.chat.choice
    named = [Path(name).expanduser() for name in (settings.kg, settings.examples, settings.prompts) if name]
    read = sorted(each for path in named for each in (path, *path.glob("*.csv"), *path.glob("*/*.jinja")))
    edits = [each.stat().st_mtime_ns for each in read if each.is_file()]
    source = (file.resolve(), str(choice), getattr(choice, "base_url", ""), edits)
    name = hashlib.sha256(f"{source!r} {settings.model_dump_json(exclude={'timeout'})}".encode()).hexdigest()[:32]
    (folder := cache_folder() / "unfinished").mkdir(exist_ok=True)
    folder.chmod(0o700)
    return folder / f"{name}.jsonl"


def default_jobs(solver: Solver) -> int:
    profile = solver._resources.chat.profile
    return profile.at_once if profile.batches else 1


def image_reader(solver: Solver) -> tuple[str, Callable[[bytes], str]] | None:
    """The model's name, and a function that has it read a picture, if the model accepts pictures."""
    toolkit = solver._toolkit()
    if not toolkit.profile.sees:
        return None

    def read(picture: bytes) -> str:
        reply = toolkit.sample(transcription(picture), max_tokens=max(4096, toolkit.options.max_tokens))
        return read_text(reply.text, reply.cut_off)

    return str(toolkit.resources.chat.choice), read


def _solve(item: Item, solver: Solver, watch: Callable[[Span], None]) -> tuple[Trace, Exception | None]:
    if item.error:
        return Trace(problem=item.question, error=item.error), None
    recorder = Recorder(item.question, watch)
    try:
        recorder.solve(solver)
    except Exception as error:  # Whatever it is, the trace has it, and the next problem may fare better.
        return recorder.trace(), error
    return recorder.trace(), None


def _with_place_and_verdict(trace: Trace, item: Item, position: int) -> Trace:
    """The trace with its place in the worksheet, and its answer compared with the worksheet's key."""
    verdict = None
    if trace.solution and item.gold:
        verdict = compare(trace.solution.answer, item.gold, item.options, item.question).verdict
    fields = {"id": item.id, "position": position, "printed": item.printed or None, "verdict": verdict}
    key = {"expected": item.key or None, "key_fault": item.key_fault or None, "matches": verdict and verdict == "same"}
    return trace.model_copy(update=fields | key)
