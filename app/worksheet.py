"""Solving a file of problems, so that neither a bad one nor an interruption loses the others."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kemrp.core.errors import AccessError, KemrpError
from kemrp.core.threads import as_they_end
from kemrp.maths.answers.grading import compare
from kemrp.problems.reader import BadRow, Problem
from kemrp.solver import Solver
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import Trace

NOT_REACHED = "The run stopped before this problem was solved."


@dataclass
class Worksheet:
    rows: Sequence[Problem | BadRow]
    done: dict[str, Trace] = field(default_factory=dict)
    """By id, without their spans: those are most of a trace's size."""

    def solve(self, solver: Solver, jobs: int) -> Iterator[Trace]:
        """Each problem's trace as it ends. An error that every problem would meet is raised after its trace."""
        for _, outcome in as_they_end(lambda row: _solve(row, solver), self.rows, jobs):
            trace, fatal = outcome.result()
            if fatal and trace.root is None:  # There is no model, so there is nothing to record.
                raise fatal
            self.done[str(trace.id)] = trace.model_copy(update={"root": None})
            yield trace
            if fatal:
                raise fatal

    def solve_in_order(self, solver: Solver, jobs: int) -> Iterator[Trace]:
        """As `solve`, but in the file's order. When the run stops, the traces that were waiting their turn follow."""
        turns, ended = deque(row.id for row in self.rows), dict[str, Trace]()
        try:
            for trace in self.solve(solver, jobs):
                ended[str(trace.id)] = trace
                while turns and turns[0] in ended:
                    yield ended.pop(turns.popleft())
        except (KemrpError, KeyboardInterrupt):
            yield from (ended[turn] for turn in turns if turn in ended)
            raise

    def results(self) -> list[Trace]:
        """A trace for every row, in the file's order."""
        return [self.done.get(row.id) or _unsolved(row) for row in self.rows]


def default_jobs(solver: Solver) -> int:
    profile = solver._resources.chat.profile
    return profile.at_once if profile.batches else 1


def _solve(row: Problem | BadRow, solver: Solver) -> tuple[Trace, KemrpError | None]:
    if isinstance(row, BadRow):
        return _unsolved(row), None
    recorder, fatal = Recorder(row.question), None
    try:
        recorder.solve(solver)
    except Exception as error:  # Whatever it is, the trace has it, and the next problem may fare better.
        if isinstance(error, AccessError) or (isinstance(error, KemrpError) and recorder.trace().root is None):
            fatal = error
    trace = recorder.trace()
    trace.id, trace.expected = row.id, row.gold or None
    if trace.solution and row.gold:
        trace.verdict = compare(trace.solution.answer, row.gold, row.options, row.question).verdict
        trace.matches = trace.verdict == "same"
    return trace, fatal


def _unsolved(row: Problem | BadRow) -> Trace:
    if isinstance(row, BadRow):
        return Trace(id=row.id, problem=row.text, error=row.error)
    return Trace(id=row.id, problem=row.question, expected=row.gold or None, error=NOT_REACHED)
