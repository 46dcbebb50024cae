"""The workflows for a LangGraph server or a host graph. Models and files come only from the process's environment."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from kemrp.graph.chatting import chat_workflow
from kemrp.graph.context import Context
from kemrp.graph.diagnosing import diagnose_workflow
from kemrp.graph.running import Workflow
from kemrp.graph.solve import MOST_STEPS, solve_workflow


class _Workflow(CompiledStateGraph[Any, Any, Any, Any]):
    """Keeps its own recursion limit. A subgraph is handed its host's, which beats even `with_config`."""

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        return super().stream(input, _with_own_limit(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        return super().astream(input, _with_own_limit(config), **options)


def _with_own_limit(config: RunnableConfig | None) -> RunnableConfig:
    return (config or RunnableConfig()) | RunnableConfig(recursion_limit=MOST_STEPS)


def compiled(workflow: Workflow, name: str, context: type[Context] = Context) -> CompiledStateGraph[Any, Any, Any, Any]:
    # LangGraph has no public way to compile into a subclass, so this one is made from the compiled graph's attributes.
    return _Workflow(**vars(workflow(context).compile(name=name).copy()))


graph = compiled(solve_workflow, "kemrp")
chat = compiled(chat_workflow, "kemrp_chat")
diagnose = compiled(diagnose_workflow, "kemrp_diagnose")
