"""How a node gets into a workflow, and where it gets its toolkit from."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from kemrp.core.settings import Options, Settings
from kemrp.core.threads import stop_if_cancelled
from kemrp.nodes.modes import mode_named
from kemrp.nodes.resources import Resources
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.templates import overridden_by

Update = TypeVar("Update")
Builder = StateGraph[Any, Any, Any, Any]
Node = Callable[[State, Toolkit], State]
_resources_lock = threading.Lock()


def add_nodes(builder: Builder, *nodes: Node) -> None:
    for node in nodes:
        builder.add_node(node.__name__, _metered(node))


def add_plain_nodes(builder: Builder, *nodes: Callable[[Any, Toolkit], Any]) -> None:
    """For a workflow whose state keeps no count of model calls."""

    def step(node: Callable[[Any, Toolkit], Any]) -> Any:
        return lambda state, runtime: _called(node, state, toolkit_of(runtime))

    for node in nodes:
        builder.add_node(node.__name__, step(node))


def toolkit_of(runtime: Runtime[Any]) -> Toolkit:
    """A Solver passes its own. For a server or a host graph, models and files come from the environment alone."""
    if isinstance(context := runtime.context, Toolkit):
        return context
    options = context if isinstance(context, Options) else Options.read()  # A host's own context is ignored.
    with _resources_lock:  # Runs that start together must not load a model each.
        return Toolkit(_resources(Settings.read().model_dump_json()), options, mode_named, streams=True)


@lru_cache(1)
def _resources(settings: str) -> Resources:
    return Resources(Settings.model_validate_json(settings))


def _called(node: Callable[[Any, Toolkit], Update], state: object, toolkit: Toolkit) -> Update:
    stop_if_cancelled()
    with overridden_by(toolkit.resources.settings.prompts):
        return node(state, toolkit)


def _metered(node: Node) -> Any:
    """The node as LangGraph calls it, with its model calls added to the state."""

    def step(state: State, runtime: Runtime[Any]) -> State:
        toolkit = toolkit_of(runtime)
        before = toolkit.usage.model_dump()
        update = _called(node, state, toolkit)
        if toolkit.usage.calls > before["calls"]:
            total = (state | update)["usage"]
            update["usage"] = {name: total[name] + count - before[name] for name, count in toolkit.usage}
            update["model"] = str(toolkit.resources.chat.choice)
        return update

    return step
