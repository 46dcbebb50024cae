"""The workflow that solves a problem. Every mode is this one graph."""

from typing import Literal

from langgraph.graph import StateGraph

from kemrp.core.settings import MOST_SAMPLES
from kemrp.graph.concepts import add_concept_nodes
from kemrp.graph.steps import Builder, add_nodes
from kemrp.nodes.check import check
from kemrp.nodes.edits import needs_new_prompt, new_edits
from kemrp.nodes.reason import reason
from kemrp.nodes.state import Input, Output, State
from kemrp.nodes.voting.vote import vote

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
    builder.add_conditional_edges("check", after_solving)
    builder.add_conditional_edges("vote", after_solving)


def after_solving(state: State) -> Literal["reason", "check", "vote", "__end__"]:
    if needs_new_prompt(state):
        return "reason"
    if new_edits(state):
        return "check"
    if state["fault"]:
        return "reason"
    return "vote" if state.get("another_vote") else "__end__"
