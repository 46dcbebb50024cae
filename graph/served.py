"""The workflows for a LangGraph server or a host graph. Models and files come only from the process's environment."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from pydantic_settings import SettingsConfigDict

from kemrp.core.settings import Options
from kemrp.graph.chatting import chat_workflow
from kemrp.graph.diagnosing import diagnose_workflow
from kemrp.graph.running import Workflow
from kemrp.graph.solve import MOST_STEPS, solve_workflow
from kemrp.nodes.modes import known_modes, mode_named


def _show_own_defaults(schema: dict[str, Any]) -> None:
    """Studio fills its form from the schema and sends every field, which would override the `KEMRP_*` variables."""
    for name, value in Options.read():
        schema["properties"][name]["default"] = value
    schema["properties"]["mode"]["enum"] = list(known_modes())


class Context(Options):
    """How a problem is solved. The model and the concept graph are the server's choice."""

    model_config = SettingsConfigDict(json_schema_extra=_show_own_defaults)

    def __init__(self, /, **given: Any) -> None:
        # A client gets one line, not pydantic's report.
        super().__init__(**Options.read(**given).model_dump(exclude_unset=True))
        mode_named(self.mode)


class _Workflow(CompiledStateGraph[Any, Any, Any, Any]):
    """Keeps its own recursion limit. A subgraph is handed its host's, which beats even `with_config`."""

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        return super().stream(input, _with_own_limit(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        return super().astream(input, _with_own_limit(config), **options)


def _with_own_limit(config: RunnableConfig | None) -> RunnableConfig:
    return (config or RunnableConfig()) | RunnableConfig(recursion_limit=MOST_STEPS)


def _served(workflow: Workflow, name: str) -> CompiledStateGraph[Any, Any, Any, Any]:
    # LangGraph has no public way to compile into a subclass, so this one is made from the compiled graph's attributes.
    return _Workflow(**vars(workflow(Context).compile(name=name).copy()))


graph = _served(solve_workflow, "kemrp")
chat = _served(chat_workflow, "kemrp_chat")
diagnose = _served(diagnose_workflow, "kemrp_diagnose")
