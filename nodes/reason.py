"""The call that solves the problem, and the one that repairs it."""

import logging

from kemrp.core.errors import AccessError, ModelError
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.briefing import briefing_in, show
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress

log = logging.getLogger("kemrp")


def reason(state: State, toolkit: Toolkit) -> State:
    update = State() if state["concepts"] == state["settled"] else _after_edit(state, toolkit.retriever(state))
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


def _after_edit(state: State, retriever: Retriever) -> State:
    """A set that a person chose is shown whole, with names that the graph lacks, and without the old set's paths."""
    names = list(dict.fromkeys(retriever.graph.resolve(name) or name for name in state["concepts"]))
    why = {name: state["why"].get(name, "added by hand") for name in names}
    update = State(concepts=names, settled=names, why=why, head=None, tail=None, paths=[], spare=None)
    return update | show(state, retriever, names, []) | noted(state, "The concepts were edited by hand.")
