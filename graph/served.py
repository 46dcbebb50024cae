"""The workflow for a LangGraph server or a host graph. Models and files come only from the process's environment."""

import threading
from collections.abc import AsyncIterator, Iterator
from functools import lru_cache
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from pydantic import ConfigDict

from kemrp.core.settings import Options, Settings
from kemrp.graph.solve import MOST_STEPS, wire
from kemrp.nodes.resources import Resources
from kemrp.nodes.toolkit import Toolkit

_resources_lock = threading.Lock()


def _show_own_defaults(schema: dict[str, Any]) -> None:
    """Studio fills its form from the schema and sends every field, which would override the `KEMRP_*` variables."""
    for name, value in Options.read():
        schema["properties"][name]["default"] = value


class Context(Options):
    """How a problem is solved. The model and the concept graph are the server's choice."""

    model_config = ConfigDict(json_schema_extra=_show_own_defaults)

    def __init__(self, /, **given: Any) -> None:
        # A client gets one line, not pydantic's report.
        super().__init__(**Options.read(**given).model_dump(exclude_unset=True))


class _Workflow(CompiledStateGraph[Any, Any, Any, Any]):
    """Keeps its own recursion limit. A subgraph is handed its host's, which beats even `with_config`."""

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        return super().stream(input, _with_own_limit(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        return super().astream(input, _with_own_limit(config), **options)


def _with_own_limit(config: RunnableConfig | None) -> RunnableConfig:
    return (config or RunnableConfig()) | RunnableConfig(recursion_limit=MOST_STEPS)


def _toolkit_for(context: object) -> Toolkit:
    options = context if isinstance(context, Options) else Options.read()  # A host's context is not for us.
    with _resources_lock:  # Runs that start together must not load a model each.
        return Toolkit(_resources(Settings.read().model_dump_json()), options)


@lru_cache(1)
def _resources(settings: str) -> Resources:
    return Resources(Settings.model_validate_json(settings))


graph: CompiledStateGraph[Any, Any, Any, Any] = _Workflow(
    **vars(wire(Context, _toolkit_for).compile(name="kemrp").copy())
)
