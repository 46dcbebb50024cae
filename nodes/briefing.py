"""What the model is shown of the graph. A small model uses all that it is shown, so doubt means showing less."""

from collections.abc import Sequence

from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.kg.examples import read_example
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.state import State, noted

Notes = dict[str, object]
_MOST_SHOWN = 3


def brief(state: State, retriever: Retriever) -> State:
    if state["mode"] == "paper":
        return {"shown": state["concepts"], "shown_paths": state["paths"], "example": None}
    sure = [name for name in state["concepts"] if name in state["confident"]]
    shown = sure[:_MOST_SHOWN]
    # From the text alone, so that a small model's own keywords and verdicts cannot spoil it.
    spare = _closest_example(state, retriever, [found.name for found in retriever.find(state["problem"])])
    return showing(state, retriever, shown, state["paths"] if shown else []) | {"spare": spare}


def showing(state: State, retriever: Retriever, names: Sequence[str], paths: list[list[str]]) -> State:
    """The concepts and paths, with the concepts' closest worked example."""
    return {"shown": list(names), "shown_paths": paths, "example": _closest_example(state, retriever, names)}


def _closest_example(state: State, retriever: Retriever, names: Sequence[str]) -> str | None:
    concepts = retriever.graph.concepts
    worked = [name for name in names if name in concepts and concepts[name].example and state["mode"] != "paper"]
    return max(worked, key=lambda name: retriever.index.example_similarity(state["problem"], name), default=None)


def notes_for(concepts: Sequence[Concept], paths: list[list[str]], example: Concept | None, small: bool) -> Notes:
    """A template's values. A small model gets no paths, and its example as an earlier turn of its own."""
    if not small:
        return {"concepts": concepts, "paths": paths, "example": example}
    if not (example and (worked := read_example(example.example))):
        return {"concepts": concepts, "paths": [], "example": example, "worked": None}
    if len(worked.steps) == 1:  # After an example of one line, it would solve in one line too.
        worked = worked._replace(steps=[example.rule, *worked.steps])
    return {"concepts": [each for each in concepts if each != example], "paths": [], "example": None, "worked": worked}


def after_edit(state: State, retriever: Retriever) -> State:
    """A set that a person chose is shown whole, with names that the graph lacks, and without the old set's paths."""
    names = list(dict.fromkeys(retriever.graph.resolve(name) or name for name in state["concepts"]))
    why = {name: state["why"].get(name, "added by hand") for name in names}
    update = State(concepts=names, settled=names, why=why, head=None, tail=None, paths=[], spare=None)
    return update | showing(state, retriever, names, []) | noted(state, "The concepts were edited by hand.")


def described(state: State, graph: ConceptGraph) -> State:
    """The rules of every concept that the state names, and the edges among them."""
    named = (*state["concepts"], *state["shown"], *(name for path in state["paths"] for name in path), *state["path"])
    names = [name for name in dict.fromkeys(named) if name in graph.concepts]
    return {
        "rules": {name: rule for name in names if (rule := graph.concepts[name].rule)},
        "edges": [relation._asdict() for relation in graph.relations_among(names)],
    }
