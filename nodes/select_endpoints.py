"""The first and the last concept that a solution needs."""

from kemrp.core.errors import ReplyError
from kemrp.kg.retrieval.paths import teaching_order
from kemrp.nodes.match import held, holding
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.workflow import ENDPOINTS, endpoints_pattern

_LEADING = 3


def select_endpoints(state: State, toolkit: Toolkit) -> State:
    retriever = toolkit.retriever(state)
    update = holding(held(state, retriever))
    if not (names := update["concepts"]):
        return update | noted(state, "No concept of the graph fits this problem.")
    order = teaching_order(retriever.graph, [name for name in names if name in state["confident"]] or names[:_LEADING])
    update |= {"head": order[0], "tail": order[-1]}
    if state["mode"] == "fast" or len(names) == 1:
        return update
    progress("Choosing the first and last concept")
    try:
        reply = toolkit.ask(
            ENDPOINTS, state["language"], endpoints_pattern(names), problem=state["problem"], concepts=names
        )
    except ReplyError as error:
        return update | noted(state, f"Head and tail follow prerequisite order: {error}")
    notes = []
    for end, given in (("head", reply.head), ("tail", reply.tail)):
        if (name := retriever.graph.resolve(given)) in names:
            update |= {"head": name} if end == "head" else {"tail": name}
        else:
            notes.append(f"The model's {end}, “{given[:80]}”, is not in the set, so prerequisite order chose it.")
    return update | noted(state, *notes)
