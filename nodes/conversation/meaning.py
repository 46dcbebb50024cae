"""What a message is. The model says, and its reading is used only as far as the message bears it out."""

from contextlib import suppress
from typing import get_args

from pydantic import BaseModel

from kemrp.core.errors import ReplyError
from kemrp.core.language import detect_language
from kemrp.core.problem import clean_problem
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.chains import read_passage
from kemrp.maths.reading.question import numbers_written, read_question
from kemrp.nodes.conversation.thread import Turn
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.prompts.conversation import CHANGE_PROBLEM, READ_MESSAGE, UNCLEAR, Kind
from kemrp.prompts.reply_parsing import read_text

_LONGEST_MESSAGE = 1000
"""Characters that the model is shown. They are enough to tell what a longer message is."""
_LONGEST_LABEL = 4
"""Words, as in `The label is hint`. A longer reply has answered the message, and may name a kind by chance."""
_FEWEST_NUMBERS = 2
"""Nearly every problem gives this many."""
_LONGEST_FRAGMENT = 40
"""Bytes: about 8 words in either language."""


class Meaning(BaseModel):
    kind: Kind
    brings_a_problem: bool = False
    """For a request for a hint: whether it is for a problem in the message itself."""


def meaning_of(turn: Turn, toolkit: Toolkit) -> Meaning:
    if not turn.text:
        return Meaning(kind="other")
    text, problem = clean_problem(turn.text), turn.topic.problem if turn.topic else ""
    kind, own_numbers = _label(turn, toolkit), numbers_written(text) - read_question(problem).numbers
    if kind == "hint":
        return Meaning(kind="hint", brings_a_problem=len(own_numbers) >= _FEWEST_NUMBERS)
    if kind == "new" or (not problem and own_numbers and kind != "practice"):
        return Meaning(kind="new")
    return Meaning(kind=kind if problem or kind == "practice" else "other")


def _possible_kinds(turn: Turn) -> list[Kind]:
    """A constrained reply names one of these. A small model would take `and in 5 hours?` for a new problem."""
    tokens = [token for token in read_passage(turn.text).tokens if token.kind != "stop"]
    numbers = [token for token in tokens if token.quantity]
    if not turn.topic or len(numbers) >= _FEWEST_NUMBERS or len(turn.text.encode()) >= _LONGEST_FRAGMENT:
        return list(get_args(Kind))
    if numbers and tokens == numbers:  # A value, with its unit, and nothing else.
        return ["check"]
    return [kind for kind in get_args(Kind) if kind != "new"]


def _label(turn: Turn, toolkit: Toolkit) -> Kind:
    """A reply that is no label counts as `other`, so that the user is asked."""
    if len(kinds := _possible_kinds(turn)) == 1:
        return kinds[0]
    progress("Reading the message")
    question = READ_MESSAGE.question(
        detect_language(turn.text),
        kinds,
        message=turn.text[:_LONGEST_MESSAGE],
        after_a_hint=turn.follows_a_hint,
    )
    with suppress(ReplyError):
        words = read_text(toolkit.sample(question, temperature=0.0).text).lower().split()
        named = (kind for word in words for kind in get_args(Kind) if word.strip("*`\"'.。") == kind)
        if len(words) <= _LONGEST_LABEL:
            return next(named, "other")
    return "other"


def changed_problem(problem: str, message: str, toolkit: Toolkit) -> str:
    """As the model rewrites it. Empty if it could not tell, changed nothing, or used none of the new numbers."""
    progress("Changing the problem")
    question = CHANGE_PROBLEM.question(detect_language(problem), problem=problem, message=message)
    written = toolkit.sample(question, temperature=0.0)
    # A model may put its problem in our tags, which would be taken for a repeated prompt.
    rewritten = read_text(written.text.replace("<problem>", "").replace("</problem>", ""), written.cut_off)
    if rewritten.strip('".。').lower() == UNCLEAR or rewritten.split() == problem.split():
        return ""
    before, offered = numbers_written(problem), numbers_written(message)
    return rewritten if numbers_written(rewritten) - before or offered <= before else ""


def own_answer(message: str, problem: str) -> str:
    """Without what the message goes on to say.

    >>> own_answer("My answer is 12 apples, is that right?", "Tom has 20 apples and gives away 8.")
    '12 apples'
    """
    answer = final_answer(message, problem)
    if not (parts := read_answer(answer, read_question(problem)).parts):
        return answer
    stops = (token.start for token in read_passage(answer).tokens if token.kind == "stop")
    return answer[: next((stop for stop in stops if stop >= parts[-1].span[1]), None)].strip()
