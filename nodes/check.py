"""Reading the solution, solving its equations exactly, and deciding whether to ask for a repair."""

from contextlib import suppress

from kemrp.core.errors import InputError, ReplyError
from kemrp.core.messages import translate
from kemrp.maths.reasons import Why
from kemrp.nodes.edits import SOLUTION_KEYS, without_edited
from kemrp.nodes.explanation import explained
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.replies import Reasoning


def check(state: State, toolkit: Toolkit) -> State:
    if state.get("outdated"):  # The reply is to a prompt that a person has since changed.
        return {}
    progress("Checking the arithmetic")
    if state.get("edited", {}).keys().isdisjoint(SOLUTION_KEYS):
        return _check_reply(state, toolkit) | {"another_vote": toolkit.options.samples > 1}
    update = State()
    if state["status"] is None and state["replies"]:
        with suppress(ReplyError):  # The edits may be a whole solution.
            update = without_edited(toolkit.style(state).read(state)[0], state)
    update |= _check_edited(state | update, toolkit)
    return update | explained(state | update, toolkit) | {"fault": ""}


def _check_edited(state: State, toolkit: Toolkit) -> State:
    """An edited answer stands, and is `checked` only if the working gives it. There is no repair, and no vote."""
    edited = state["edited"]
    if not (answer := state["answer"] if "answer" in edited else state["stated_answer"]):
        raise InputError("The model gave no usable answer, so edit the answer too.")
    equations = [] if "analyze" in edited and "equations" not in edited else state["equations"]
    solution = Reasoning(
        answer=answer, analyze=state["analyze"], equations=equations, path=state["path"], interpret=state["interpret"]
    )
    update = toolkit.style(state).checked(solution, state["problem"])
    if "answer" in edited and update["status"] == "corrected":
        reason = translate(
            "The answer was edited by hand. The working gives {value}.", state["language"], value=update["answer"]
        )
        update |= State(status="unchecked", status_reason=reason)
    return update


def _check_reply(state: State, toolkit: Toolkit) -> State:
    style = toolkit.style(state)
    may_repair = toolkit.options.repair and not state["fault"] and style.can_repair(state)
    try:
        update, fault = (style.read_repair(state), "") if len(state["replies"]) > 1 else style.read(state)
    except ReplyError as error:
        if may_repair:
            return {"fault": str(error) if state["language"] == "en" else Why[error.kind.upper()].text("zh")}
        if state["answer"] is None and toolkit.options.samples > 1:
            return State(fault="") | noted(state, f"The first try failed: {error}")
        if state["answer"] is None:
            raise ReplyError(f"{toolkit.resources.chat.choice} gave no usable answer. {error}", error.kind) from None
        return State(fault="") | noted(state, f"The repair failed: {error}")
    return update | explained(state | update, toolkit) | {"fault": fault if may_repair else ""}
