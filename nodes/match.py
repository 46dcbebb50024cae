"""From keywords, and the problem's own wording, to concepts of the graph."""

from collections.abc import Sequence

from kemrp.kg.retrieval.retriever import Match, Retriever, ranked
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Toolkit, progress, span

_LOGICAL_MATCHES = 3
"""Algorithm 1 gives dozens for a word such as 问题, so only the nearest are taken."""


def match(state: State, toolkit: Toolkit) -> State:
    progress("Matching concepts")
    search, retriever = toolkit.mode(state).match, toolkit.retriever(state)
    matches = span(
        "concept search", lambda: search(state, retriever), problem=state["problem"], keywords=state["keywords"]
    )
    update = State(confident=[found.name for found in matches if found.confident])
    if "concepts" in state.get("edited", {}):
        return update
    return update | matches_as_state(matches) | {"another_round": toolkit.options.rounds > 0}


def match_keywords(state: State, retriever: Retriever) -> list[Match]:
    return ranked(
        found
        for keyword in state["keywords"]
        for found in (*retriever.match_keyword(keyword, 1), *retriever.match_logically(keyword)[:_LOGICAL_MATCHES])
    )


def matches_as_state(matches: Sequence[Match]) -> State:
    return {
        "concepts": [found.name for found in matches],
        "scores": {found.name: round(found.score, 4) for found in matches},
        "why": {found.name: found.why for found in matches},
    }


def matches_in(state: State, retriever: Retriever) -> list[Match]:
    """The set of concepts in the state, less any that a person added and the graph lacks."""
    names = [name for name in state["concepts"] if name in retriever.graph.concepts]
    return [Match(name, state["scores"].get(name, 1.0), state["why"][name]) for name in names]
