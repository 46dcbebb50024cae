"""A concept graph in memory."""

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from kemrp.core.errors import InputError
from kemrp.core.language import Language, detect_language

if TYPE_CHECKING:
    import networkx as nx

RelationKind = Literal["prerequisite", "composition", "related"]


class Mistake(NamedTuple):
    """A misconception. docs/reference/graphs.md says how its formulas are written."""

    name: str
    right: str
    wrong: str
    explanation: str = ""
    remedy: str = ""
    example: str = ""
    right_answer: str = ""
    wrong_answer: str = ""


class Story(NamedTuple):
    """A solved problem. docs/reference/graphs.md says how its row is written."""

    problem: str
    steps: tuple[str, ...]
    answer: str
    level: int = 1
    vary: str = ""
    """Which of the problem's numbers may change, and within what bounds."""


LEVELS = (1, 2, 3)


@dataclass(frozen=True, slots=True)
class Concept:
    name: str
    aliases: tuple[str, ...] = ()
    grade: int | None = None
    rule: str = ""
    cues: tuple[str, ...] = ()
    example: str = ""
    equations: tuple[str, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    problems: tuple[Story, ...] = ()


class Relation(NamedTuple):
    head: str
    relation: RelationKind
    tail: str


def fold(name: str) -> str:
    """A name without the differences of case, width and spacing that people do not mean.

    >>> fold(" Unit  ＲＡＴＥ")
    'unit rate'
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class ConceptGraph:
    """Concepts with distinct names, and relations whose ends are among them. Aliases are folded into their concept."""

    def __init__(self, concepts: Iterable[Concept], relations: Iterable[Relation]) -> None:
        self.concepts = {concept.name: concept for concept in concepts}
        self.relations = list(relations)

    @cached_property
    def walkable(self) -> "nx.DiGraph[str]":
        """The steps that a path may take: `prerequisite` and `composition` forward, `related` both ways."""
        import networkx as nx  # Slow to load, and not needed to read or count a graph.

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.concepts)
        for head, relation, tail in self.relations:
            if relation != "related":
                graph.add_edge(head, tail, relation=relation)
        for head, relation, tail in self.relations:
            if relation == "related":
                steps = [step for step in ((head, tail), (tail, head)) if not graph.has_edge(*step)]
                graph.add_edges_from(steps, relation=relation)
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        return graph

    @cached_property
    def language(self) -> Language:
        return detect_language(" ".join(self.concepts))

    @cached_property
    def stories(self) -> list[tuple[str, Story]]:
        """The table of problems, each with its concept."""
        return [(name, story) for name, concept in self.concepts.items() for story in concept.problems]

    @cached_property
    def _names_by_spelling(self) -> dict[str, str]:
        aliases = {fold(alias): concept.name for concept in self.concepts.values() for alias in concept.aliases}
        return aliases | {fold(name): name for name in self.concepts}

    def resolve(self, name: str) -> str | None:
        """The concept that has this name or alias."""
        return name if name in self.concepts else self._names_by_spelling.get(fold(name))

    def neighbours(self, name: str) -> list[str]:
        """The concepts one edge away, in either direction."""
        return sorted({*self.walkable.succ[name], *self.walkable.pred[name]} - {name})

    def prerequisites(self, name: str) -> list[str]:
        """The concepts that come directly before this one, the most advanced first."""
        before = (head for head, edge in self.walkable.pred[name].items() if edge["relation"] == "prerequisite")
        return sorted(before, key=lambda head: (-(self.concepts[head].grade or 0), head))

    def named(self, name: str) -> str:
        """As `resolve`, but an unknown name is an error that suggests the nearest."""
        if known := self.resolve(name):
            return known
        advice = f" Did you mean {near!r}?" if (near := self.nearest_spelling(name, 0.5)) else ""
        raise InputError(f"The graph has no concept {name!r}.{advice}")

    def nearest_spelling(self, name: str, least: float) -> str | None:
        """The concept with a name or alias that is this alike, from 0 to 1."""
        near = difflib.get_close_matches(fold(name)[:200], self._names_by_spelling, n=1, cutoff=least)
        return self._names_by_spelling[near[0]] if near else None

    def relation_between(self, first: str, second: str) -> RelationKind | None:
        edge = self.walkable.get_edge_data(first, second) or self.walkable.get_edge_data(second, first)
        return edge["relation"] if edge else None

    def relations_among(self, names: Iterable[str]) -> list[Relation]:
        part = self.walkable.subgraph(names)
        steps = {Relation(head, edge["relation"], tail) for head, tail, edge in part.edges(data=True)}
        return sorted(step for step in steps if not _is_return(step, steps))

    def up_to_grade(self, grade: int) -> "ConceptGraph":
        """The part taught by this grade. A concept with no grade stays."""
        kept = {name: concept for name, concept in self.concepts.items() if (concept.grade or 0) <= grade}
        return ConceptGraph(kept.values(), (edge for edge in self.relations if edge.head in kept and edge.tail in kept))


def _is_return(step: Relation, steps: set[Relation]) -> bool:
    """A `related` edge is walked both ways, and listed once."""
    return step.relation == "related" and step.head > step.tail and (step.tail, "related", step.head) in steps
