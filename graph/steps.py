"""How a node gets into a workflow, and where it gets its toolkit from."""

from collections.abc import Callable
from typing import Any, TypeVar

from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from kemrp.core.settings import Options
from kemrp.core.threads import stop_if_cancelled
from kemrp.graph.context import Context
from kemrp.nodes.edits import accept_edits, watched_values, without_edited
from kemrp.nodes.extract import extract
from kemrp.nodes.modes import mode_named
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.templates import overridden_by

Update = TypeVar("Update")
Builder = StateGraph[Any, Any, Any, Any]
Node = Callable[[State, Toolkit], State]


def add_nodes(builder: Builder, *nodes: Node) -> None:
    for node in nodes:
        builder.add_node(node.__name__, _step(node, builder))


def add_plain_nodes(builder: Builder, *nodes: Callable[[Any, Toolkit], Any]) -> None:
    """For a workflow whose state is not a `State`."""

    def step(node: Callable[[Any, Toolkit], Any]) -> Any:
        return lambda state, runtime: _call_node(node, state, _toolkit(runtime.context, builder))

    for node in nodes:
        builder.add_node(node.__name__, step(node))


def _toolkit(context: object, builder: Builder, earlier_model: str | None = None) -> Toolkit:
    """A Solver's methods pass their own. Otherwise the workflow's `Context` says where the models come from."""
    if isinstance(context, Toolkit):
        return context
    schema = builder.context_schema
    own: type[Context] = schema if isinstance(schema, type) and issubclass(schema, Context) else Context
    options = context if isinstance(context, Options) else own()  # A host's own context is ignored.
    model = options.model if isinstance(options, Context) else None
    return Toolkit(own.resources().with_model(model or earlier_model), options, mode_named, streams=True)


def _call_node(node: Callable[[Any, Toolkit], Update], state: object, toolkit: Toolkit) -> Update:
    stop_if_cancelled()
    with overridden_by(toolkit.resources.settings.prompts):
        return node(state, toolkit)


def _step(node: Node, builder: Builder) -> Any:
    """The node as LangGraph calls it: a person's edits are kept, and its model calls are added to the state."""

    def step(state: State, runtime: Runtime[Any]) -> State:
        if node is extract:  # Nothing is left of an earlier problem on the same thread.
            state = State(problem=state.get("problem", ""))
        toolkit = _toolkit(runtime.context, builder, state.get("chosen_model"))
        before = toolkit.usage.model_dump()
        edits = accept_edits(state, toolkit)
        update = edits | without_edited(_call_node(node, state | edits, toolkit), state | edits)
        if toolkit.usage.calls > before["calls"]:
            total = (state | update)["usage"]
            update["usage"] = {name: total[name] + count - before[name] for name, count in toolkit.usage}
            update["model"] = str(toolkit.resources.chat.choice)
        if toolkit.resources.chosen_model:
            update["chosen_model"] = toolkit.resources.chosen_model
        return update | State(as_left=watched_values(state | update))

    return step
