"""The call that solves the problem, and the one that repairs it."""

import logging

from kemrp.core.errors import AccessError, ModelError
from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.maths.answers.choices import options_in
from kemrp.models.chat import RUNAWAY
from kemrp.nodes.briefing import after_edit, notes_for
from kemrp.nodes.small_model import asks_for_option, plain_steps, second_try
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts import workflow
from kemrp.prompts.reply_parsing import without_thinking
from kemrp.prompts.templates import render

log = logging.getLogger("kemrp")


def reason(state: State, toolkit: Toolkit) -> State:
    chat, update = toolkit.resources.chat, State()
    if state["concepts"] != state["settled"]:
        update |= after_edit(state, toolkit.retriever(state))
    if chat.english_only and state["language"] == "zh" and not state["replies"]:
        log.warning(warning := f"{chat.choice} is an English model: do not trust its answer to a Chinese problem.")
        update |= noted(state | update, warning)
    state = state | update

    earlier = state["replies"][:1] if state["fault"] else []
    shown, example = state["shown"], state["example"]
    picking = bool(earlier) and asks_for_option(state, toolkit)
    if afresh := bool(earlier) and plain_steps(state, toolkit) and not picking:
        shown = second_try(state)
        example = shown[0] if shown else None
    graph = toolkit.retriever(state).graph if shown else ConceptGraph([], [])
    prompt, pattern = workflow.REASON, None
    if state["mode"] == "paper":
        prompt, pattern = workflow.REASON_PAPER, workflow.REASON_PAPER_PATTERN
    elif chat.small:
        prompt = workflow.REASON_SMALL  # With no concept, this is plain step by step.
    concepts = [graph.concepts.get(name, Concept(name)) for name in shown]
    notes = notes_for(concepts, state["shown_paths"], graph.concepts.get(example or ""), plain_steps(state, toolkit))
    messages = prompt.messages(state["language"], problem=state["problem"], **notes)
    if picking:
        prompt = workflow.PICK_OPTION
        pattern = workflow.option_pattern(state["language"], options_in(state["problem"]))
        messages += prompt.messages(state["language"], reply=without_thinking(earlier[0]["text"]))
    elif earlier and not afresh:
        cut_off = earlier[0]["finish_reason"] != "stop"
        reply = "…" if cut_off else earlier[0]["text"]  # A reply that ran on would only be continued.
        messages += render("repair", state["language"], reply=reply, fault=state["fault"], cut_off=cut_off)
    progress("Repairing the solution" if earlier else "Solving")
    try:
        completion = toolkit.complete(prompt, messages, pattern)
    except ModelError as error:
        if isinstance(error, AccessError) or not (earlier and state["answer"]):
            raise
        return update | noted(state, f"The repair failed: {error}")
    ending = RUNAWAY if completion.finish_reason == RUNAWAY else "length" if completion.cut_off else "stop"
    latest = {"text": completion.text, "finish_reason": ending}
    return update | {"replies": [*earlier, latest]}
