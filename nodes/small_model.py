"""Reading a small model's reply, which is plain steps, and choosing how to mend one that has no answer."""

from kemrp.core.errors import ReplyError
from kemrp.core.language import Language
from kemrp.maths.answers.choices import letters_named, options_in, picked
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.answers.stated_values import read_values
from kemrp.maths.exact_check import check_answer
from kemrp.maths.step_equations import equations_in
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.reply_parsing import read_text
from kemrp.prompts.workflow import PATH_LABELS


def plain_steps(state: State, toolkit: Toolkit) -> bool:
    return state["mode"] != "paper" and toolkit.resources.chat.small


def asks_for_option(state: State, toolkit: Toolkit) -> bool:
    """With options, a repair is one short question about the first reply. Without, it is a fresh second try."""
    return plain_steps(state, toolkit) and misses_options("", state["problem"])


def second_try(state: State) -> list[str]:
    """The concepts for a fresh start: the closest example if the first try had nothing of the graph, and else none."""
    return [state["spare"]] if state["spare"] and not state["shown"] else []


def read_steps(text: str, cut_off: bool, problem: str, language: Language) -> Reasoning:
    steps, _, path = read_text(text, cut_off).partition(PATH_LABELS[language])
    if not (answer := final_answer(steps, problem)):
        raise ReplyError("The reply states no answer.", "wrong_shape")
    return Reasoning(answer=answer, analyze=steps, equations=equations_in(steps, answer, problem), path=[path])


def read_formulas(text: str, cut_off: bool) -> Reasoning:
    """Lines such as `total = boxes * 12`. The model states no result, so it can make no slip."""
    lines = read_text(text, cut_off).splitlines()
    if (verdict := check_answer(lines, "")).computed is None:
        raise ReplyError(verdict.reason, "wrong_shape")
    return Reasoning(answer=verdict.computed, analyze="\n".join(lines))


def misses_options(answer: str, problem: str) -> bool:
    """Whether the problem has options and the answer is none of them. `(a) 2 days (b) 5 days` may be parts instead."""
    options = options_in(problem)
    are_parts = len(read_values(answer)) >= len(options) or not any(map(read_values, options.values()))
    return bool(options) and not are_parts and not picked(answer, options)


def read_pick(text: str, cut_off: bool, problem: str) -> str:
    """The option that a reply names, as `(b) 12`."""
    options = options_in(problem)
    if len(letters := letters_named(read_text(text, cut_off)) & options.keys()) != 1:
        raise ReplyError("The reply names no option.", "wrong_shape")
    return f"({(letter := letters.pop())}) {options[letter]}"
