"""Reading the solution, solving its equations exactly, and deciding whether to ask for a repair."""

from kemrp.core.errors import ReplyError
from kemrp.maths.sentences import sentence
from kemrp.nodes.explanation import explained
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress


def check(state: State, toolkit: Toolkit) -> State:
    progress("Checking the arithmetic")
    style = toolkit.style(state)
    may_repair = toolkit.options.repair and not state["fault"] and style.can_repair(state)
    try:
        update, fault = (style.read_repair(state), "") if len(state["replies"]) > 1 else style.read(state)
    except ReplyError as error:
        if may_repair:
            return {"fault": str(error) if state["language"] == "en" else sentence(error.kind, state["language"])}
        if state["answer"] is None and toolkit.options.samples > 1:
            return State(fault="") | noted(state, f"The first try failed: {error}")
        if state["answer"] is None:
            raise ReplyError(f"{toolkit.resources.chat.choice} gave no usable answer. {error}", error.kind) from None
        return State(fault="") | noted(state, f"The repair failed: {error}")
    return update | explained(state | update, toolkit) | {"fault": fault if may_repair else ""}
