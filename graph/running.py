"""Running the workflow in this process."""

from dataclasses import replace
from functools import cache
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from kemrp.core.problem import clean_problem
from kemrp.core.solution import Findings, Solution
from kemrp.graph.solve import MOST_STEPS, wire
from kemrp.nodes.toolkit import Toolkit


def solve_problem(problem: str, toolkit: Toolkit, config: RunnableConfig | None = None) -> Solution:
    problem = clean_problem(problem)
    _ = toolkit.resources.chat  # A missing key is told at once, not after the graph is embedded.
    return Solution.model_validate(_run(problem, toolkit, config))


def find_concepts(problem: str, toolkit: Toolkit, config: RunnableConfig | None = None) -> Findings:
    return Findings.model_validate(_run(clean_problem(problem), replace(toolkit, solving=False), config))


def _run(problem: str, toolkit: Toolkit, config: RunnableConfig | None) -> dict[str, Any]:
    config = (config or RunnableConfig()) | RunnableConfig(recursion_limit=MOST_STEPS)
    # A host's "sync" would make LangGraph wait for checkpoints that we never write; the `durability` argument warns.
    config["configurable"] = config.get("configurable", {}) | {"__pregel_durability": "exit"}
    return _workflow(toolkit.solving).invoke({"problem": problem}, config, context=toolkit)


@cache
def _workflow(solving: bool) -> CompiledStateGraph[Any, Any, Any, Any]:
    # Inside a host agent, the state must stay out of the host's checkpointer, and an interrupt would stop the host.
    return wire(Toolkit, lambda toolkit: toolkit, solving=solving).compile(checkpointer=False, name="kemrp")
