"""`full`: the model's keywords and the problem's wording, one call a round to filter, and only sure concepts shown."""

from dataclasses import replace

from kemrp.core.errors import ReplyError
from kemrp.kg.retrieval.retriever import Match, Retriever, ranked
from kemrp.nodes.briefing import show_confident
from kemrp.nodes.extract import ask_keywords
from kemrp.nodes.match import match_keywords
from kemrp.nodes.select_endpoints import ask_endpoints
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Filtered, Mode, Toolkit
from kemrp.prompts.workflow import ENDPOINTS, EXTRACT, FILTER

_CANDIDATES = 40
_SMALL_MODEL_CANDIDATES = 12
_KEYWORD_WEIGHT = 0.5
"""Puts a keyword's score on the scale of the text's, so that a concept found both ways comes first."""


def _match_text_and_keywords(state: State, retriever: Retriever) -> list[Match]:
    merged = {found.name: found for found in retriever.match_problem(state["problem"])}
    for found in match_keywords(state, retriever):
        score, why = _KEYWORD_WEIGHT * found.score, f"keyword: {found.why}"
        if other := merged.get(found.name):
            merged[found.name] = replace(other, score=other.score + score, why=f"{other.why}; {why}")
        else:
            merged[found.name] = Match(found.name, score, why)
    return ranked(merged.values())


def _kept_a_new_concept(state: State) -> bool:
    return not set(state["rounds"][-1]["added"]).isdisjoint(state["rounds"][-1]["kept"])


def _judge_together(state: State, toolkit: Toolkit, before: list[Match]) -> Filtered:
    retriever = toolkit.retriever(state)
    judged = {name for record in state["rounds"] for name in (*record["kept"], *record["dropped"])}
    most = _CANDIDATES
    if toolkit.profile.small:  # The problem's own wording is better evidence than this model's verdict.
        most, judged = _SMALL_MODEL_CANDIDATES, judged | set(state["confident"])
    waiting = [found for found in before if found.name not in judged][:most]
    neighbours = [found for found in retriever.neighbours(state["problem"], before) if found.name not in judged]
    added = neighbours[: most - len(waiting)]
    if not (names := [found.name for found in (*waiting, *added)]):
        return Filtered([], before)
    try:
        reply = toolkit.ask(FILTER.question(state["language"], names, problem=state["problem"], concepts=names))
    except ReplyError as error:
        return Filtered(added, before, f"The concepts were not filtered: {error}")
    chosen = set(map(retriever.graph.resolve, reply.keep)) | judged
    return Filtered(added, ranked(found for found in (*before, *added) if found.name in chosen))


MODE = Mode(
    keywords=ask_keywords,
    match=_match_text_and_keywords,
    wants_another_round=_kept_a_new_concept,
    filter=_judge_together,
    endpoints=ask_endpoints,
    # The score favours two long paths that are nearly the same, so with more candidates they stray from the problem.
    path_candidates=4,
    brief=show_confident,
    calls=lambda options: {EXTRACT: 1, FILTER: options.rounds, ENDPOINTS: 1},
)
