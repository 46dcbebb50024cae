"""Reading the solution, solving its equations exactly, and deciding whether to ask for a repair."""

import itertools
import re

from kemrp.core.errors import ReplyError
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.exact_check import Check, check_answer
from kemrp.models.chat import RUNAWAY
from kemrp.nodes.briefing import described
from kemrp.nodes.second_opinion import second_opinion
from kemrp.nodes.small_model import asks_for_option, misses_options, plain_steps, read_pick, read_steps, second_try
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.reply_parsing import read_reply, without_thinking

_TRUST = {None: 0, "unchecked": 1, "corrected": 2, "checked": 3}


def check(state: State, toolkit: Toolkit) -> State:
    progress("Checking the arithmetic")
    may_repair = toolkit.options.repair and not state["fault"]
    if toolkit.resources.chat.small and not asks_for_option(state, toolkit):  # A fresh try needs a prompt that differs.
        may_repair = may_repair and plain_steps(state, toolkit) and bool(state["shown"] or state["spare"])
    update, fault = State(fault=""), ""
    try:
        if len(state["replies"]) > 1 and asks_for_option(state, toolkit):
            update |= _guess(state)
        else:
            reply = _read(state, toolkit)
            verdict = _verdict(reply, state)
            if _TRUST[verdict.status] >= _TRUST[state["status"]]:  # A repair that is less sure is not taken.
                update |= _solution(reply, verdict, state, toolkit)
            fault = _fault(reply, verdict, state, toolkit)
    except ReplyError as error:
        if may_repair:
            return {"fault": str(error)}
        if state["answer"] is None:
            raise ReplyError(f"{toolkit.resources.chat.choice} gave no usable answer. {error}", error.kind) from None
        update |= noted(state, f"The repair failed: {error}")
    if may_repair and fault:
        return update | {"fault": fault}
    return update | second_opinion(state | update, toolkit) if toolkit.options.second_opinion else update


def _read(state: State, toolkit: Toolkit) -> Reasoning:
    text, cut_off = state["replies"][-1]["text"], state["replies"][-1]["finish_reason"] == "length"
    if state["replies"][-1]["finish_reason"] == RUNAWAY:
        raise ReplyError("The reply went in circles, and was stopped.", "cut_off")
    if plain_steps(state, toolkit):
        return read_steps(text, cut_off, state["problem"], state["language"])
    return read_reply(text, Reasoning, cut_off)


def _fault(reply: Reasoning, verdict: Check, state: State, toolkit: Toolkit) -> str:
    if plain_steps(state, toolkit):
        return "The answer is none of the options." if misses_options(verdict.answer, state["problem"]) else ""
    calculated = reply.equations or re.search(r"\d", reply.answer)
    return verdict.reason if calculated and verdict.status != "checked" and state["mode"] != "paper" else ""


def _guess(state: State) -> State:
    """The option that the model picked after steps that led to none. It is never passed off as calculated."""
    first, pick = state["replies"]
    option = read_pick(pick["text"], pick["finish_reason"] != "stop", state["problem"])
    ending = f"end in “{state['answer']}”, which is no option" if state["answer"] else "reach no answer"
    return State(
        answer=option,
        stated_answer=option,
        status="unchecked",
        status_reason=f"This is a guess. The steps {ending}, so the model was asked to pick one.",
        analyze=state["analyze"] or without_thinking(first["text"]),
        equations=[],
        repaired=True,
    )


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
