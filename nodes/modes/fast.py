"""`fast`: as `full`, but the concepts are found with no model call."""

from dataclasses import replace

from kemrp.kg.retrieval.retriever import Match
from kemrp.nodes.modes import full
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Filtered, Toolkit, skip


def _by_similarity(state: State, toolkit: Toolkit, before: list[Match]) -> Filtered:
    kept = toolkit.retriever(state).find(state["problem"])
    return Filtered([found for found in kept if found.name not in state["concepts"]], kept)


MODE = replace(
    full.MODE,
    keywords=skip,
    wants_another_round=lambda _: False,
    filter=_by_similarity,
    endpoints=skip,
    calls=lambda _: {},
)
