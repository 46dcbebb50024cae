"""Proposing relations from the steps that a model took, in checked solutions, where the graph has no edge."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kemrp.core.errors import InputError
from kemrp.core.io.tables import write_table
from kemrp.core.language import Language, detect_language
from kemrp.core.solution import Link
from kemrp.core.verdicts import Confidence, Status
from kemrp.kg.concepts import ConceptGraph, fold
from kemrp.kg.files.exporting import refuse_overwrite
from kemrp.kg.files.fields import read_name, read_prose, write_list

_LONGEST_NAME = 100


class Solved(BaseModel):
    """What is read of a saved Solution, a worksheet's line or a run's result."""

    problem: str
    status: Status | Literal["failed"] | None
    answer: str | None = None
    analyze: str = ""
    equations: list[str] = []
    confidence: Confidence | None = None
    links: list[Link] = []
    correct: bool | None = None
    """None where there is no gold answer."""
    matches: bool | None = None
    """The same, from a worksheet."""

    @property
    def language(self) -> Language:
        return detect_language(self.problem)


class Proposal(NamedTuple):
    head: str
    relation: str
    tail: str
    problems: int
    head_first: int
    tail_first: int
    new_concepts: list[str]
    example: str


def propose_relations(solutions: Iterable[Solved], graph: ConceptGraph) -> list[Proposal]:
    """The commonest first. A problem counts once, however often it was solved.

    Each is `related`: that one concept was used before another does not show that it must be learnt first.
    """
    new_names: dict[str, str] = {}
    problems: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for solution in solutions:
        problem = fold(solution.problem)
        for link in solution.links:
            ends = read_name(link.head), read_name(link.tail)
            if link.relation or not all(0 < len(end) <= _LONGEST_NAME for end in ends):
                continue
            head, tail = (graph.resolve(end) or new_names.setdefault(fold(end), end) for end in ends)
            # The graph may have gained the edge since the problem was solved.
            if head != tail and not graph.relation_between(head, tail):
                problems[head, tail].setdefault(problem, solution.problem)
    proposals = []
    for (head, tail), forward in problems.items():
        backward = problems.get((tail, head), {})
        if (-len(forward), head) < (-len(backward), tail):
            new = [end for end in (head, tail) if end not in graph.concepts]
            count, example = len(forward | backward), read_prose(min(forward.values(), key=len))
            proposals.append(Proposal(head, "related", tail, count, len(forward), len(backward), new, example))
    return sorted(proposals, key=lambda one: (-one.problems, len(one.new_concepts), one.head, one.tail))


def sort_out(solutions: Iterable[Solved], language: Language | None) -> tuple[list[Solved], Counter[str]]:
    """The solutions to learn from, and how many are left out for each reason."""
    kept = []
    left_out: Counter[str] = Counter()
    for solution in solutions:
        if solution.status != "checked":
            left_out["not checked"] += 1
        elif False in (solution.correct, solution.matches):
            left_out["graded wrong"] += 1
        elif solution.confidence == "unsure" and True not in (solution.correct, solution.matches):
            left_out["unsure"] += 1
        elif language not in (None, solution.language):
            left_out["in another language"] += 1
        else:
            kept.append(solution)
    return kept, left_out


def check_target(out: Path, graph: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    if out.suffix.lower() not in (".csv", ".tsv", ".xlsx") or out.is_dir():
        raise InputError(f"--out names a .csv, .tsv or .xlsx file, not {out}.")
    places = {out, out.parent, out.resolve().parent}
    if any(place.exists() and place.samefile(graph) for place in places):
        raise InputError(f"{out} would change the graph {graph}: choose an --out outside it.")
    if out.exists() and any(map(out.samefile, inputs)):
        raise InputError(f"{out} holds the solutions: choose another --out.")
    if not overwrite:
        refuse_overwrite(out)


def save_proposals(proposals: Iterable[Proposal], out: Path) -> None:
    """Its first columns are those of relations.csv, so that `kemrp kg import` takes the reviewed file as it is."""
    rows = ([write_list(cell) if isinstance(cell, list) else cell for cell in proposal] for proposal in proposals)
    write_table(out, Proposal._fields, rows)
