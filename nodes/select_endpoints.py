"""The first and the last concept that a solution needs."""

from kemrp.core.errors import ReplyError
from kemrp.kg.retrieval.paths import teaching_order
from kemrp.nodes.match import matches_in
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.workflow import ENDPOINTS

_LEADING_CONCEPTS = 3
"""Where no concept is sure, the endpoints are chosen among this many of the best matches."""


def select_endpoints(state: State, toolkit: Toolkit) -> State:
    retriever = toolkit.retriever(state)
    if not (names := [found.name for found in matches_in(state, retriever)]):
        return noted(state, "No concept of the graph fits this problem.")
    order = teaching_order(
        retriever.graph, [name for name in names if name in state["confident"]] or names[:_LEADING_CONCEPTS]
    )
    update = State(head=order[0], tail=order[-1])
    return update | toolkit.mode(state).endpoints(state | update, toolkit) if len(names) > 1 else update


def ask_endpoints(state: State, toolkit: Toolkit) -> State:
    progress("Choosing the first and last concept")
    names = state["concepts"]
    try:
        reply = toolkit.ask(ENDPOINTS.question(state["language"], names, problem=state["problem"], concepts=names))
    except ReplyError as error:
        return noted(state, f"Head and tail follow prerequisite order: {error}")
    update, notes = State(), []
    for end, given in (("head", reply.head), ("tail", reply.tail)):
        if (name := toolkit.graph(state).resolve(given)) in names:
            update |= {"head": name} if end == "head" else {"tail": name}
        else:
            notes.append(f"The model's {end}, “{given[:80]}”, is not in the set, so prerequisite order chose it.")
    return update | noted(state, *notes)
