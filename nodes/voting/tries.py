"""A further try at a problem. Tries are asked in different ways, since the same prompt tends to repeat a mistake."""

import zlib

from kemrp.nodes.briefing import briefing_in, other_knowledge
from kemrp.nodes.state import State
from kemrp.nodes.styles import STYLES
from kemrp.nodes.toolkit import Toolkit

INDEPENDENT = "independent"
"""It sees neither the graph nor another try. A small model writes it as formulas, which we solve."""
_TEMPERATURE = 0.7


def kind_of(number: int, state: State) -> str:
    """Try 0 is the first. The tries after it take turns: independent, with other knowledge, as the first."""
    if number % 3 == 1:
        return INDEPENDENT
    briefed = _briefed(number, state)
    return "with knowledge" if briefed["shown"] or briefed.get("similar") else "without knowledge"


def _briefed(number: int, state: State) -> State:
    return state | other_knowledge(state) if number % 3 == 2 else state


def make_try(number: int, state: State, toolkit: Toolkit) -> State:
    """The checked solution, or a ModelError. A prompt that was sent before is sent again at some temperature."""
    problem, language = state["problem"], state["language"]
    varied = {
        "temperature": toolkit.options.temperature or _TEMPERATURE,
        "seed": zlib.crc32(f"{problem} {number}".encode()) >> 1,
    }
    if kind_of(number, state) == INDEPENDENT:
        style = STYLES[toolkit.profile.style]  # The model's own style, even in a mode that solves in another.
        reply = toolkit.sample(
            style.independent_prompt.question(language, problem=problem), **varied if number > 1 else {}
        )
        return style.read_independent(reply, problem) | State(shown=[], shown_paths=[], example=None, similar=None)
    style, briefed = toolkit.style(state), _briefed(number, state)
    is_new = number == 2 and kind_of(2, state) != kind_of(0, state) and len(state["replies"]) == 1
    question = style.question(problem, language, briefing_in(briefed, toolkit.graph(state)))
    reply = toolkit.sample(question, **{} if is_new else varied)
    solution, _ = style.read(state | State(replies=[reply.for_the_state()]))
    return solution | State(
        shown=briefed["shown"],
        shown_paths=briefed["shown_paths"],
        example=briefed["example"],
        similar=briefed.get("similar"),
    )
