"""The call that solves the problem, and the one that repairs it."""

import logging

from kemrp.core.errors import AccessError, ModelError
from kemrp.nodes.briefing import briefing_in
from kemrp.nodes.score_paths import score_paths
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress

log = logging.getLogger("kemrp")


def reason(state: State, toolkit: Toolkit) -> State:
    update = score_paths(state, toolkit) if state.get("outdated") else State()
    if toolkit.profile.english_only and state["language"] == "zh" and not state["replies"]:
        model = toolkit.resources.chat.choice
        log.warning(warning := f"{model} is an English model: do not trust its answer to a Chinese problem.")
        update |= noted(state | update, warning)
    state, style, graph = state | update, toolkit.style(state), toolkit.graph(state)
    if earlier := state["replies"][:1] if state["fault"] else []:
        progress("Repairing the solution")
        question = style.repair_question(state, graph)
    else:
        progress("Solving")
        question = style.question(state["problem"], state["language"], briefing_in(state, graph))
    try:
        completion = toolkit.complete(question)
    except ModelError as error:
        if isinstance(error, AccessError) or not (earlier and state["answer"]):
            raise
        return update | noted(state, f"The repair failed: {error}")
    return update | {"replies": [*earlier, completion.for_the_state()]}
