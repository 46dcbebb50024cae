"""From keywords, and the problem's own wording, to concepts of the graph."""

from collections.abc import Sequence
from dataclasses import replace

from kemrp.kg.retrieval.retriever import Match, Retriever, ranked
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Toolkit, progress, span

_LOGICAL_MATCHES = 3
"""Algorithm 1 gives dozens for a word such as 问题, so only the nearest are taken."""
_KEYWORD_WEIGHT = 0.5
"""Puts a keyword's score on the scale of the text's, so that a concept found both ways comes first."""


def match(state: State, toolkit: Toolkit) -> State:
    progress("Matching concepts")
    retriever, problem, keywords = toolkit.retriever(state), state["problem"], state["keywords"]

    def search() -> list[Match]:
        named = ranked(found for keyword in keywords for found in _match_keyword(retriever, keyword))
        return named if state["mode"] == "paper" else _merge(retriever.match_problem(problem), named)

    matches = span("concept search", search, problem=problem, keywords=keywords)
    return holding(matches) | {"confident": [found.name for found in matches if found.confident]}


def holding(matches: Sequence[Match]) -> State:
    """The state of a set of concepts."""
    return {
        "concepts": [found.name for found in matches],
        "scores": {found.name: round(found.score, 4) for found in matches},
        "why": {found.name: found.why for found in matches},
    }


def held(state: State, retriever: Retriever) -> list[Match]:
    """The set of concepts in the state, which a person may have edited between two steps."""
    names = dict.fromkeys(filter(None, map(retriever.graph.resolve, state["concepts"])))
    return [Match(name, state["scores"].get(name, 1.0), state["why"].get(name, "added by hand")) for name in names]


def _match_keyword(retriever: Retriever, keyword: str) -> list[Match]:
    return [*retriever.match_keyword(keyword, 1), *retriever.match_logically(keyword)[:_LOGICAL_MATCHES]]


def _merge(in_text: list[Match], named: list[Match]) -> list[Match]:
    merged = {found.name: found for found in in_text}
    for found in named:
        score, why = _KEYWORD_WEIGHT * found.score, f"keyword: {found.why}"
        if other := merged.get(found.name):
            merged[found.name] = replace(other, score=other.score + score, why=f"{other.why}; {why}")
        else:
            merged[found.name] = Match(found.name, score, why)
    return ranked(merged.values())
