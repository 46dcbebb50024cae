"""The state machine. All three modes are this one graph."""

from collections.abc import Callable
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from kemrp.nodes.check import check
from kemrp.nodes.expand_and_filter import expand_and_filter, needs_round
from kemrp.nodes.extract import extract
from kemrp.nodes.match import match
from kemrp.nodes.reason import reason
from kemrp.nodes.score_paths import score_paths
from kemrp.nodes.select_endpoints import select_endpoints
from kemrp.nodes.state import Input, Output, State
from kemrp.nodes.toolkit import Toolkit

MOST_STEPS = 25
"""Above what the longest run takes: ten rounds and a repair."""

Node = Callable[[State, Toolkit], State]
ToolkitFor = Callable[[Any], Toolkit]


def wire(context: type, toolkit_for: ToolkitFor, *, solving: bool = True) -> StateGraph[State, Any, Input, Output]:
    """The workflow, for runs whose context has this type and leads to a toolkit in this way."""

    def after_extract(state: State, runtime: Runtime[Any]) -> Literal["match", "reason"]:
        return "match" if toolkit_for(runtime.context).use_graph else "reason"

    def next_round(state: State, runtime: Runtime[Any]) -> Literal["expand_and_filter", "select_endpoints"]:
        return "expand_and_filter" if needs_round(state, toolkit_for(runtime.context).options) else "select_endpoints"

    def after_check(state: State) -> Literal["reason", "__end__"]:
        return "reason" if state["fault"] else "__end__"

    builder: StateGraph[State, Any, Input, Output] = StateGraph(
        State, context_schema=context, input_schema=Input, output_schema=Output
    )
    for node in (extract, match, expand_and_filter, select_endpoints, score_paths, reason, check):
        builder.add_node(node.__name__, _metered(node, toolkit_for))
    builder.add_edge(START, "extract")
    builder.add_conditional_edges("extract", after_extract)
    builder.add_conditional_edges("match", next_round)
    builder.add_conditional_edges("expand_and_filter", next_round)
    builder.add_edge("select_endpoints", "score_paths")
    builder.add_edge("score_paths", "reason" if solving else END)
    builder.add_edge("reason", "check")
    builder.add_conditional_edges("check", after_check)
    return builder


def _metered(node: Node, toolkit_for: ToolkitFor) -> Any:
    """The node as LangGraph calls it, with its model calls added to the state."""

    def step(state: State, runtime: Runtime[Any]) -> State:
        toolkit = toolkit_for(runtime.context)
        before = toolkit.usage.model_dump()
        update = node(state, toolkit)
        if toolkit.usage.calls > before["calls"]:
            total = (state | update)["usage"]
            update["usage"] = {name: total[name] + count - before[name] for name, count in toolkit.usage}
            update["model"] = str(toolkit.resources.chat.choice)
        return update

    return step
