"""What the model is shown of the graph."""

from collections.abc import Sequence
from typing import NamedTuple

from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.state import State

_MOST_SHOWN = 3


class Briefing(NamedTuple):
    """The values of a solving prompt."""

    concepts: Sequence[Concept] = ()
    paths: Sequence[list[str]] = ()
    example: Concept | None = None


def briefing_in(state: State, graph: ConceptGraph) -> Briefing:
    concepts = [graph.concepts.get(name, Concept(name)) for name in state["shown"]]
    return Briefing(concepts, state["shown_paths"], graph.concepts.get(state["example"] or ""))


def show_confident(state: State, retriever: Retriever) -> State:
    """Only concepts that the problem's wording points to, since a small model uses even a wrong one that it sees."""
    shown = [name for name in state["concepts"] if name in state["confident"]][:_MOST_SHOWN]
    # From the text alone, so that a small model's own keywords and verdicts cannot spoil it.
    closest = _closest_example(state, retriever, [found.name for found in retriever.find(state["problem"])])
    return show(state, retriever, shown, state["paths"] if shown else []) | {"spare": closest}


def show(state: State, retriever: Retriever, names: Sequence[str], paths: list[list[str]]) -> State:
    """These concepts and paths, with the closest of the concepts' worked examples."""
    return {"shown": list(names), "shown_paths": paths, "example": _closest_example(state, retriever, names)}


def _closest_example(state: State, retriever: Retriever, names: Sequence[str]) -> str | None:
    concepts = retriever.graph.concepts
    worked = [name for name in names if name in concepts and concepts[name].example]
    return max(worked, key=lambda name: retriever.index.example_similarity(state["problem"], name), default=None)


def rules_and_edges(state: State, graph: ConceptGraph) -> State:
    """The rules of every concept that the state names, and the edges among them."""
    named = (*state["concepts"], *state["shown"], *(name for path in state["paths"] for name in path), *state["path"])
    names = [name for name in dict.fromkeys(named) if name in graph.concepts]
    return {
        "rules": {name: rule for name in names if (rule := graph.concepts[name].rule)},
        "edges": [relation._asdict() for relation in graph.relations_among(names)],
    }
