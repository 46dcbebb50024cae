"""Running a workflow in this process."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from kemrp.core.problem import clean_problem
from kemrp.core.solution import Findings, Solution
from kemrp.graph.concepts import concepts_workflow
from kemrp.graph.solve import MOST_STEPS, solve_workflow
from kemrp.graph.steps import Builder
from kemrp.nodes.toolkit import Toolkit

Workflow = Callable[[type], Builder]


def solve_problem(problem: str, toolkit: Toolkit, config: RunnableConfig | None = None) -> Solution:
    problem = clean_problem(problem)
    _ = toolkit.resources.chat  # A missing key is reported at once, not after the graph is embedded.
    return Solution.model_validate(run(solve_workflow, {"problem": problem}, toolkit, config))


def find_concepts(problem: str, toolkit: Toolkit, config: RunnableConfig | None = None) -> Findings:
    # Naming the mode keeps a small model in `full`, whose further calls do improve the concepts.
    toolkit = replace(toolkit, options=toolkit.options.model_copy(update={"mode": toolkit.options.mode}))
    return Findings.model_validate(run(concepts_workflow, {"problem": clean_problem(problem)}, toolkit, config))


def run(
    workflow: Workflow, state: Mapping[str, Any], toolkit: Toolkit, config: RunnableConfig | None = None
) -> dict[str, Any]:
    config = (config or RunnableConfig()) | RunnableConfig(recursion_limit=MOST_STEPS)
    # Under a host's durability="sync", LangGraph would wait for checkpoints that we never write. This key is private,
    # but the public `durability` argument warns when there is no checkpointer.
    config["configurable"] = config.get("configurable", {}) | {"__pregel_durability": "exit"}
    return _compiled(workflow).invoke(state, config, context=toolkit)


@cache
def _compiled(workflow: Workflow) -> CompiledStateGraph[Any, Any, Any, Any]:
    # Inside a host agent, the state must stay out of the host's checkpointer, and an interrupt would stop the host.
    return workflow(Toolkit).compile(checkpointer=False, name="kemrp")
