"""The workflow that solves a problem. Every mode is this one graph."""

from typing import Any, Literal

from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from kemrp.core.settings import MOST_SAMPLES
from kemrp.graph.concepts import add_concept_nodes
from kemrp.graph.steps import Builder, add_nodes, toolkit_of
from kemrp.nodes.check import check
from kemrp.nodes.reason import reason
from kemrp.nodes.state import Input, Output, State
from kemrp.nodes.voting.vote import tries_wanted, vote

MOST_STEPS = 25 + MOST_SAMPLES
"""Above what the longest run takes: ten rounds, a repair and every sample."""


def solve_workflow(context: type) -> Builder:
    builder = StateGraph(State, context_schema=context, input_schema=Input, output_schema=Output)
    add_concept_nodes(builder, before="reason")
    add_solving_nodes(builder)
    return builder


def add_solving_nodes(builder: Builder) -> None:
    """They begin at `reason`, and end the workflow."""
    add_nodes(builder, reason, check, vote)
    builder.add_edge("reason", "check")
    builder.add_conditional_edges("check", after_check)
    builder.add_conditional_edges("vote", after_vote)


def after_check(state: State, runtime: Runtime[Any]) -> Literal["reason", "vote", "__end__"]:
    return "reason" if state["fault"] else after_vote(state, runtime)


def after_vote(state: State, runtime: Runtime[Any]) -> Literal["vote", "__end__"]:
    return "vote" if tries_wanted(state, toolkit_of(runtime).options.samples) else "__end__"
