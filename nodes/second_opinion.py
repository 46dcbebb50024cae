"""An independent solution, which sees neither the graph nor the first one."""

from kemrp.core.errors import AccessError, ModelError
from kemrp.maths.answers.choices import options_in, picked
from kemrp.maths.exact_check import same_answer
from kemrp.nodes.small_model import read_formulas
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.workflow import SECOND_OPINION, SECOND_OPINION_SMALL, SECOND_OPINION_SMALL_PATTERN


def second_opinion(state: State, toolkit: Toolkit) -> State:
    progress("Asking for a second opinion")
    try:
        reply = _solve_again(state, toolkit)
    except AccessError:
        raise
    except ModelError as error:
        return noted(state, f"No second opinion: {error}")
    first, options = state["answer"] or "", options_in(state["problem"])
    if chosen := picked(first, options):
        agrees = bool(chosen & picked(reply.answer, options))
    else:
        agrees = same_answer(reply.answer, first)
    return {"second_opinion": {"answer": reply.answer, "agrees": agrees, "analyze": reply.analyze}}


def _solve_again(state: State, toolkit: Toolkit) -> Reasoning:
    if not toolkit.resources.chat.small:
        return toolkit.ask(SECOND_OPINION, state["language"], problem=state["problem"])
    # Asked for steps again, a small model mostly makes the same mistake again. The formulas are solved, never run.
    messages = SECOND_OPINION_SMALL.messages(state["language"], problem=state["problem"])
    completion = toolkit.complete(SECOND_OPINION_SMALL, messages, SECOND_OPINION_SMALL_PATTERN)
    return read_formulas(completion.text, completion.cut_off)
