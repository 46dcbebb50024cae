"""What the model is shown of the graph."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.core.solution import Example
from kemrp.kg.concepts import Concept, ConceptGraph, Story
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.state import State

_MOST_SHOWN = 3


class Briefing(NamedTuple):
    """The values of a solving prompt."""

    concepts: Sequence[Concept] = ()
    paths: Sequence[list[str]] = ()
    example: Concept | None = None
    similar: Example | None = None
    """It takes the place of `example`."""
    paths_are_chosen: bool = False
    """Whether a person chose them, so that even a style with no paths shows them."""

    @property
    def owner_of_similar(self) -> Concept | None:
        """None if `similar` comes from the user's library, and not from the graph."""
        problem = self.similar and self.similar.problem
        return next((each for each in self.concepts if any(story.problem == problem for story in each.problems)), None)

    def as_notes(self, language: Language) -> dict[str, Any]:
        """The values of the template `notes`."""
        if not self.similar:
            return {"concepts": self.concepts, "paths": self.paths, "example": self.example}
        title, answer = translate("A similar problem", language), translate("Answer:", language)
        text = " ".join([self.similar.problem, *self.similar.steps, answer, self.similar.answer])
        return {"concepts": [*self.concepts, Concept(title, rule=text)], "paths": self.paths, "example": None}


def briefing_in(state: State, graph: ConceptGraph) -> Briefing:
    concepts = [graph.concepts.get(name, Concept(name)) for name in state["shown"]]
    similar = Example.model_validate(state["similar"]) if state.get("similar") else None
    chosen = not state.get("edited", {}).keys().isdisjoint(("paths", "shown_paths", "head", "tail"))
    return Briefing(concepts, state["shown_paths"], graph.concepts.get(state["example"] or ""), similar, chosen)


def other_knowledge(state: State) -> State:
    """What a further try is shown: nothing if the first try saw something, and otherwise the fallback example."""
    name = None if state["shown"] or state.get("similar") else state.get("fallback_example")
    return State(shown=[name] if name else [], shown_paths=[], example=name, similar=None)


def show_confident(state: State, retriever: Retriever) -> State:
    """The concepts that the problem's wording points to, and the graph's nearest solved problem with its concept.

    A small model uses even a wrong concept that it sees, so no other is shown.
    """
    shown = [name for name in state["concepts"] if name in state["confident"]][:_MOST_SHOWN]
    # From the text alone, so that a small model's own keywords and verdicts cannot spoil it.
    closest = _closest_example(state, retriever, [found.name for found in retriever.find(state["problem"])])
    update = show(state, retriever, shown, state["paths"] if shown else []) | State(fallback_example=closest)
    if not state.get("similar") and (near := retriever.nearest_story(state["problem"], state["concepts"])):
        return update | show_story(shown, *near)
    return update


def show_story(shown: Sequence[str], concept: str, story: Story) -> State:
    similar = Example(problem=story.problem, steps=list(story.steps), answer=story.answer)
    return State(shown=list(dict.fromkeys([*shown, concept])), similar=similar.model_dump(), example=None)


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
    names = [name for name in dict.fromkeys((*named, *state.get("route", ()))) if name in graph.concepts]
    return {
        "rules": {name: rule for name in names if (rule := graph.concepts[name].rule)},
        "edges": [relation._asdict() for relation in graph.relations_among(names)],
    }
