"""An independent solution, which sees neither the graph nor the first one."""

from kemrp.core.errors import AccessError, ModelError
from kemrp.maths.answers.choices import options_in, picked
from kemrp.maths.answers.comparison import same_answer
from kemrp.nodes.state import State, noted
from kemrp.nodes.styles import STYLES
from kemrp.nodes.toolkit import Toolkit, progress


def second_opinion(state: State, toolkit: Toolkit) -> State:
    progress("Asking for a second opinion")
    style = STYLES[toolkit.profile.style]  # The model's own style, even in a mode that solves in another.
    question = style.opinion_prompt.question(state["language"], problem=state["problem"])
    try:
        reply = style.parse_opinion(toolkit.complete(question))
    except AccessError:
        raise
    except ModelError as error:
        return noted(state, f"No second opinion: {error}")
    first, options = state["answer"] or "", options_in(state["problem"])
    if chosen := picked(first, options):
        agrees = bool(chosen & picked(reply.answer, options))
    else:
        agrees = bool(same_answer(reply.answer, first, state["problem"]))
    return {"second_opinion": {"answer": reply.answer, "agrees": agrees, "analyze": reply.analyze}}
