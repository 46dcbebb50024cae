"""Running a workflow in this process."""

import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cache
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import StreamMode

from kemrp.core.problem import clean_problem
from kemrp.core.solution import Event, Findings, Solution
from kemrp.core.threads import stopped_by
from kemrp.graph.concepts import concepts_workflow
from kemrp.graph.solve import MOST_STEPS, solve_workflow
from kemrp.graph.steps import Builder
from kemrp.nodes.toolkit import Toolkit

Workflow = Callable[[type], Builder]


def solve_problem(problem: str, toolkit: Toolkit, config: RunnableConfig | None = None) -> Solution:
    problem = clean_problem(problem)
    _ = toolkit.resources.chat  # A missing key is reported at once, not after the graph is embedded.
    return Solution.model_validate(run(solve_workflow, {"problem": problem}, toolkit, config))


def solve_streaming(
    problem: str, toolkit: Toolkit, on_event: Callable[[Event], object], config: RunnableConfig | None = None
) -> Solution:
    """As `solve_problem`, and `on_event` is called with each stage and token. If it raises an error, the work stops."""
    problem = clean_problem(problem)
    _ = toolkit.resources.chat

    def on_part(mode: str, part: Any) -> None:
        if mode == "custom":
            on_event(Event(kind="stage", text=part["stage"]))
        elif part[0].text:
            on_event(Event(kind="token", text=str(part[0].text)))

    state = streamed(solve_workflow, {"problem": problem}, replace(toolkit, streams=True), on_part, config)
    return Solution.model_validate(state)


def streamed(
    workflow: Workflow,
    state: Mapping[str, Any],
    toolkit: Toolkit,
    on_part: Callable[[str, Any], object],
    config: RunnableConfig | None = None,
) -> Mapping[str, Any]:
    """As `run`, and `on_part` gets each part of the `messages` and `custom` streams."""
    modes: list[StreamMode] = ["messages", "custom", "values"]
    parts: Any = _compiled(workflow).stream(state, _own_config(config), context=toolkit, stream_mode=modes)
    with stopped_by(stop := threading.Event()), closing(parts):
        try:
            for mode, part in parts:
                if mode == "values":
                    state = part
                else:
                    on_part(mode, part)
        finally:
            stop.set()  # Closing the stream waits for the node that is running.
    return state


def find_concepts(problem: str, toolkit: Toolkit, config: RunnableConfig | None = None) -> Findings:
    # Naming the mode keeps a small model in `full`, whose further calls do improve the concepts.
    toolkit = replace(toolkit, options=toolkit.options.model_copy(update={"mode": toolkit.options.mode}))
    return Findings.model_validate(run(concepts_workflow, {"problem": clean_problem(problem)}, toolkit, config))


def run(
    workflow: Workflow, state: Mapping[str, Any], toolkit: Toolkit, config: RunnableConfig | None = None
) -> dict[str, Any]:
    return _compiled(workflow).invoke(state, _own_config(config), context=toolkit)


def _own_config(config: RunnableConfig | None) -> RunnableConfig:
    config = (config or RunnableConfig()) | RunnableConfig(recursion_limit=MOST_STEPS)
    # Under a host's durability="sync", LangGraph would wait for checkpoints that we never write. This key is private,
    # but the public `durability` argument warns when there is no checkpointer.
    config["configurable"] = config.get("configurable", {}) | {"__pregel_durability": "exit"}
    return config


@cache
def _compiled(workflow: Workflow) -> CompiledStateGraph[Any, Any, Any, Any]:
    # Inside a host agent, the state must stay out of the host's checkpointer, and an interrupt would stop the host.
    return workflow(Toolkit).compile(checkpointer=False, name="kemrp")
