"""Reading the solution, solving its equations exactly, and deciding whether to ask for a repair."""

import itertools

from kemrp.core.errors import ReplyError
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.sentences import sentence
from kemrp.nodes.briefing import rules_and_edges
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress


def check(state: State, toolkit: Toolkit) -> State:
    progress("Checking the arithmetic")
    style = toolkit.style(state)
    may_repair = toolkit.options.repair and not state["fault"] and style.can_repair(state)
    try:
        update, fault = (style.read_repair(state), "") if len(state["replies"]) > 1 else style.read(state)
    except ReplyError as error:
        if may_repair:
            return {"fault": str(error) if state["language"] == "en" else sentence(error.kind, state["language"])}
        if state["answer"] is None:
            raise ReplyError(f"{toolkit.resources.chat.choice} gave no usable answer. {error}", error.kind) from None
        return State(fault="") | noted(state, f"The repair failed: {error}")
    return update | _path_in_graph(state | update, toolkit.graph(state)) | {"fault": fault if may_repair else ""}


def _path_in_graph(state: State, graph: ConceptGraph) -> State:
    """The model's path under the graph's own names, with the relation of each step."""
    path = [name for name, _ in itertools.groupby(graph.resolve(name) or name for name in state["path"])]
    update = State(
        path=path,
        links=[
            {"head": head, "tail": tail, "relation": graph.relation_between(head, tail)}
            for head, tail in itertools.pairwise(path)
        ],
    )
    return update | rules_and_edges(state | update, graph)
