"""`direct`: as `fast`, but the first try sees nothing of the graph. The concepts still give the route and the hints."""

from dataclasses import replace

from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.briefing import show
from kemrp.nodes.modes import fast
from kemrp.nodes.state import State


def _show_nothing(state: State, retriever: Retriever) -> State:
    """The closest worked example is still noted, for a repair or a vote. One from the user's library is shown."""
    return fast.MODE.brief(state, retriever) | show(state, retriever, [], []) | State(similar=state.get("similar"))


MODE = replace(fast.MODE, brief=_show_nothing)
