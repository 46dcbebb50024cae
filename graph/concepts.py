"""The workflow that finds a problem's concepts and paths. Other workflows begin with its nodes."""

from typing import Literal

from langgraph.graph import END, START, StateGraph

from kemrp.graph.steps import Builder, add_nodes
from kemrp.nodes.expand_and_filter import expand_and_filter
from kemrp.nodes.extract import extract
from kemrp.nodes.match import match
from kemrp.nodes.score_paths import score_paths
from kemrp.nodes.select_endpoints import select_endpoints
from kemrp.nodes.state import Input, Output, State


def concepts_workflow(context: type) -> Builder:
    builder = StateGraph(State, context_schema=context, input_schema=Input, output_schema=Output)
    add_concept_nodes(builder)
    return builder


def add_concept_nodes(builder: Builder, *, after: str = START, before: str = END) -> None:
    """Put the five nodes between two of the builder's own. They read `problem`, and write the keys of `State`."""
    add_nodes(builder, extract, match, expand_and_filter, select_endpoints, score_paths)
    builder.add_edge(after, "extract")
    builder.add_edge("extract", "match")
    builder.add_conditional_edges("match", next_round)
    builder.add_conditional_edges("expand_and_filter", next_round)
    builder.add_edge("select_endpoints", "score_paths")
    builder.add_edge("score_paths", before)


def next_round(state: State) -> Literal["expand_and_filter", "select_endpoints"]:
    return "expand_and_filter" if state.get("another_round") and state["concepts"] else "select_endpoints"
