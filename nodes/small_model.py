"""Judging a small model's reply. It writes plain steps, and it repeats them when it is shown their fault."""

from kemrp.core.errors import ReplyError
from kemrp.core.language import Language
from kemrp.maths.check import check_answer
from kemrp.maths.choices import options_in, picked
from kemrp.maths.final_answer import final_answer, first_sentence
from kemrp.maths.steps import equations_in
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.reading import read_text
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.workflow import CONCLUSIONS, PATH_LABELS

NO_OPTION, GUESSED, SOUND = range(3)


def plain_steps(state: State, toolkit: Toolkit) -> bool:
    return state["mode"] != "paper" and toolkit.resources.chat.small


def second_try(state: State) -> list[str]:
    """The concepts for a fresh start: the closest example if the first try had nothing of the graph, and else none."""
    return [state["spare"]] if state["spare"] and not state["shown"] else []


def read_steps(text: str, cut_off: bool, problem: str, language: Language) -> Reasoning:
    steps, label, path = read_text(text, cut_off).partition(PATH_LABELS[language])
    if label:  # It could not stop at its answer, and may have filled the line with repeats and guesses.
        working, conclusion, rest = steps.partition(CONCLUSIONS[language])
        steps = working + conclusion + first_sentence(rest)
    if not (answer := final_answer(steps, problem)):
        raise ReplyError("The reply states no answer.", "wrong_shape")
    return Reasoning(answer=answer, analyze=steps, equations=equations_in(steps, answer, problem), path=[path])


def read_formulas(text: str, cut_off: bool) -> Reasoning:
    """Lines such as `total = boxes * 12`. The model states no result, so it can make no slip."""
    lines = read_text(text, cut_off).splitlines()
    if (verdict := check_answer(lines, "")).computed is None:
        raise ReplyError(verdict.reason, "wrong_shape")
    return Reasoning(answer=verdict.computed, analyze="\n".join(lines))


def standing(equations: list[str], stated: str, problem: str) -> int:
    """How far an answer meets its problem's options. When its steps reach none, a small model names any."""
    if not (options := options_in(problem)):
        return SOUND
    verdict = check_answer(equations, stated)
    if not (chosen := picked(verdict.answer, options)):
        return NO_OPTION
    return SOUND if verdict.computed and chosen & picked(verdict.computed, options) else GUESSED
