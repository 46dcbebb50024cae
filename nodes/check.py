"""Reading the solution, solving its equations exactly, and deciding whether to ask for a repair."""

import itertools
import re

from kemrp.core.errors import AccessError, ModelError, ReplyError
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.check import Check, check_answer, same_answer
from kemrp.maths.final_answer import final_answer
from kemrp.maths.steps import equations_in
from kemrp.nodes.briefing import described
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.reading import read_reply, read_text
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.workflow import PATH_LABELS, SECOND_OPINION, SECOND_OPINION_PATTERN

_TRUST = {None: 0, "unchecked": 1, "corrected": 2, "checked": 3}


def check(state: State, toolkit: Toolkit) -> State:
    progress("Checking the arithmetic")
    # A small model repeats its reply, or the complaint, when it is asked to repair it.
    may_repair = toolkit.options.repair and not state["fault"] and not toolkit.resources.chat.small
    latest, update = state["replies"][-1], State(fault="")
    try:
        reply = _read(latest["text"], latest["finish_reason"] == "length", state, toolkit)
    except ReplyError as error:
        if may_repair:
            return {"fault": str(error)}
        if state["answer"] is None:
            raise ReplyError(f"{toolkit.resources.chat.choice} gave no usable answer. {error}", error.kind) from None
        update |= noted(state, f"The repair failed: {error}")
    else:
        verdict = _verdict(reply, state)
        # A repair that is less sure than the first reply is not taken.
        if _TRUST[verdict.status] >= _TRUST[state["status"]]:
            update |= _solution(reply, verdict, state, toolkit)
        calculated = reply.equations or re.search(r"\d", reply.answer)
        if may_repair and calculated and verdict.status != "checked" and state["mode"] != "paper":
            return update | {"fault": verdict.reason}
    return update | _second_opinion(state | update, toolkit) if toolkit.options.second_opinion else update


def _read(text: str, cut_off: bool, state: State, toolkit: Toolkit) -> Reasoning:
    if state["mode"] == "paper" or not toolkit.resources.chat.small:
        return read_reply(text, Reasoning, cut_off)
    steps, _, path = read_text(text, cut_off).partition(PATH_LABELS[state["language"]])
    if not (answer := final_answer(steps, state["problem"])):
        raise ReplyError("The reply states no answer.", "wrong_shape")
    return Reasoning(answer=answer, analyze=steps, equations=equations_in(steps, answer, state["problem"]), path=[path])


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
    return solution | described(state | solution, graph)


def _second_opinion(state: State, toolkit: Toolkit) -> State:
    progress("Asking for a second opinion")
    try:
        reply = toolkit.ask(SECOND_OPINION, state["language"], SECOND_OPINION_PATTERN, problem=state["problem"])
    except AccessError:
        raise
    except ModelError as error:
        return noted(state, f"No second opinion: {error}")
    agrees = same_answer(reply.answer, state["answer"] or "")
    return {"second_opinion": {"answer": reply.answer, "agrees": agrees, "analyze": reply.analyze}}
