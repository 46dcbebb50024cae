"""Reading the solution, solving its equations exactly, and deciding whether to ask for a repair."""

import itertools
import re

from kemrp.core.errors import ReplyError
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.check import Check, check_answer
from kemrp.nodes.briefing import described
from kemrp.nodes.second_opinion import second_opinion
from kemrp.nodes.small_model import SOUND, plain_steps, read_steps, second_try, standing
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.reading import read_reply
from kemrp.prompts.replies import Reasoning

_TRUST = {None: 0, "unchecked": 1, "corrected": 2, "checked": 3}


def check(state: State, toolkit: Toolkit) -> State:
    progress("Checking the arithmetic")
    may_repair = toolkit.options.repair and not state["fault"]
    if toolkit.resources.chat.small:  # It is asked afresh, which needs a prompt that differs.
        may_repair = may_repair and plain_steps(state, toolkit) and bool(state["shown"] or state["spare"])
    update = State(fault="")
    try:
        reply = _read(state, toolkit)
    except ReplyError as error:
        if may_repair:
            return {"fault": str(error)}
        if state["answer"] is None:
            raise ReplyError(f"{toolkit.resources.chat.choice} gave no usable answer. {error}", error.kind) from None
        update |= noted(state, f"The repair failed: {error}")
    else:
        verdict = _verdict(reply, state)
        if state["answer"] is None or _improves(reply, verdict, state, toolkit):
            update |= _solution(reply, verdict, state, toolkit)
        if may_repair and (fault := _fault(reply, verdict, state, toolkit)):
            return update | {"fault": fault}
    return update | second_opinion(state | update, toolkit) if toolkit.options.second_opinion else update


def _read(state: State, toolkit: Toolkit) -> Reasoning:
    text, cut_off = state["replies"][-1]["text"], state["replies"][-1]["finish_reason"] == "length"
    if plain_steps(state, toolkit):
        return read_steps(text, cut_off, state["problem"], state["language"])
    return read_reply(text, Reasoning, cut_off)


def _fault(reply: Reasoning, verdict: Check, state: State, toolkit: Toolkit) -> str:
    if plain_steps(state, toolkit):
        sound = standing(reply.equations, reply.answer, state["problem"]) == SOUND
        return "" if sound else "The calculations do not lead to one of the options."
    calculated = reply.equations or re.search(r"\d", reply.answer)
    return verdict.reason if calculated and verdict.status != "checked" and state["mode"] != "paper" else ""


def _improves(repair: Reasoning, verdict: Check, state: State, toolkit: Toolkit) -> bool:
    """A repair that is less sure than the first reply is not taken."""
    if plain_steps(state, toolkit):
        first = standing(state["equations"], state["stated_answer"], state["problem"])
        return standing(repair.equations, repair.answer, state["problem"]) > first
    return _TRUST[verdict.status] >= _TRUST[state["status"]]


def _verdict(reply: Reasoning, state: State) -> Check:
    if state["mode"] == "paper":
        return Check("unchecked", reply.answer, None, "The paper's method has no check.")
    return check_answer(reply.equations, reply.answer)


def _solution(reply: Reasoning, verdict: Check, state: State, toolkit: Toolkit) -> State:
    graph = toolkit.retriever(state).graph if toolkit.use_graph else ConceptGraph([], [])
    path = [name for name, _ in itertools.groupby(graph.resolve(name) or name for name in reply.path)]
    solution = State(
        answer=verdict.answer,
        status=verdict.status,
        stated_answer=reply.answer,
        status_reason="" if verdict.status == "checked" else verdict.reason,
        analyze=reply.analyze,
        interpret=reply.interpret,
        equations=reply.equations,
        path=path,
        links=[
            {"head": head, "tail": tail, "relation": graph.relation_between(head, tail)}
            for head, tail in itertools.pairwise(path)
        ],
        repaired=len(state["replies"]) > 1,
    )
    if solution["repaired"] and plain_steps(state, toolkit):
        solution["shown"] = second_try(state)
    return solution | described(state | solution, graph)
