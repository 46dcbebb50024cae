"""A thread is only its messages. Each reply of ours carries the problem that it is about, and its solution."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, get_args
from uuid import uuid4

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.graph.message import add_messages
from pydantic import BaseModel, Field, ValidationError, model_validator
from typing_extensions import TypedDict

from kemrp.core.language import Language, detect_language
from kemrp.core.messages import translate
from kemrp.core.solution import Solution
from kemrp.maths.hints import HINTS_BEFORE_THE_ANSWER

NAME = "kemrp"
HIDE = "hide_solution"
"""The key in a message's `additional_kwargs` that keeps the solution out of the reply, whatever the message asks."""
_KEPT = {"problem", "language", "mode", "answer", "stated_answer", "status", "status_reason", "analyze", "steps"}
_KEPT |= {"equations", "concepts", "shown", "route", "path", "rules", "confidence", "confidence_reason"}
_MOST_HELD_BACK = 1000
_FEWEST_ENGLISH_WORDS = 3
"""Fewer, as in `80 km` or `ok`, may as well be typed in a Chinese thread."""

_held_back: dict[str, Solution] = {}
"""Hidden solutions, by ticket. They stay in this process, since a client can read all that a reply carries."""
_held_back_lock = threading.Lock()


class Thread(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Topic(BaseModel):
    """The problem under discussion."""

    problem: str
    solution: Solution | None = None
    hints: int = Field(default=0, ge=0, description="How many have been given.")
    hidden: bool = Field(default=False, description="The user is working on it, and has not asked for the answer.")
    ticket: str = Field(default="", description="Names the solution while it is held back.")

    @model_validator(mode="before")
    @classmethod
    def _problem_of_the_solution(cls, stored: Any) -> Any:
        """Replies of earlier releases name the problem only in their solution."""
        if isinstance(stored, dict) and "problem" not in stored:
            return stored | {"problem": Solution.model_validate(stored.get("solution")).problem}
        return stored


class Turn(NamedTuple):
    """The user's last message, and what it follows."""

    text: str
    topic: Topic | None
    must_hide: bool
    follows_a_hint: bool

    @property
    def hides(self) -> bool:
        return self.must_hide or bool(self.topic and self.topic.hidden)

    @property
    def language(self) -> Language:
        own, words = detect_language(self.text), sum(word.strip("?!.,").isalpha() for word in self.text.split())
        is_clear = own == "zh" or words >= _FEWEST_ENGLISH_WORDS
        return own if is_clear or not self.topic else detect_language(self.topic.problem)


def reply(text: str, topic: Topic | None, must_hide: bool = False) -> Thread:
    if topic and topic.solution and (must_hide or topic.hidden):
        topic = topic.model_copy(update={"solution": None, "ticket": _hold_back(topic.solution, topic.ticket)})
    fields: dict[str, Any] = dict.fromkeys(Topic.model_fields, True) | {"solution": _KEPT}
    kept = {NAME: topic.model_dump(include=fields)} if topic else {}
    return {"messages": [AIMessage(text, name=NAME, response_metadata=kept)]}


def _hold_back(solution: Solution, ticket: str) -> str:
    with _held_back_lock:
        if _held_back.get(ticket) is not solution:
            _held_back[ticket := str(uuid4())] = solution
        if len(_held_back) > _MOST_HELD_BACK:
            del _held_back[next(iter(_held_back))]
    return ticket


def problem_heading(problem: str, language: Language) -> str:
    """The first paragraph of every reply that takes up a problem."""
    return translate("Problem: {problem}", language, problem="\n".join(filter(str.strip, problem.splitlines())))


def turn_in(messages: Sequence[AnyMessage]) -> Turn:
    asked = next((message for message in reversed(messages) if message.type == "human"), None)
    replies = [message for message in messages if message.type == "ai"]
    return Turn(
        text=str(asked.text).strip() if asked else "",
        topic=_topic_in(replies),
        must_hide=bool(asked and asked.additional_kwargs.get(HIDE)),
        follows_a_hint=bool(replies and _hint_in(str(replies[-1].text))),
    )


def _topic_in(replies: Sequence[AnyMessage]) -> Topic | None:
    """A client may send our replies back as bare text. Their words then tell the problem and the hints given."""
    hints = 0
    for place in reversed(range(len(replies))):
        if topic := _carried_by(replies[place]):
            solutions = _solutions_of(topic, replies[:place])
            return topic.model_copy(update={"solution": next(solutions, None), "hints": max(hints, topic.hints)})
        hints = max(hints, _hint_in(text := str(replies[place].text)))
        if problem := _problem_in(text):
            shown = (translate("Answer: {answer} ({status}).", each).partition("{")[0] for each in get_args(Language))
            is_answered = hints > HINTS_BEFORE_THE_ANSWER or any(f"\n\n{label}" in text for label in shown)
            return Topic(problem=problem, hints=hints, hidden=not is_answered)
    return None


def _carried_by(message: AnyMessage) -> Topic | None:
    with suppress(ValidationError):
        return Topic.model_validate(message.response_metadata.get(NAME))
    return None


def _solutions_of(topic: Topic, earlier: Sequence[AnyMessage]) -> Iterator[Solution]:
    yield from filter(None, [topic.solution, _held_back.get(topic.ticket)])
    for each in filter(None, map(_carried_by, reversed(earlier))):
        if each.solution and each.problem == topic.problem:
            yield each.solution


def _problem_in(text: str) -> str:
    heading = text.partition("\n\n")[0]
    labels = (problem_heading("", language) for language in get_args(Language))
    return next((heading.removeprefix(label) for label in labels if heading.startswith(label)), "")


def _hint_in(text: str) -> int:
    """The number of the hint that a reply gives, or 0."""
    for number in range(1, HINTS_BEFORE_THE_ANSWER + 2):
        labels = tuple(translate("Hint {number}: {text}", each, number=number, text="") for each in get_args(Language))
        if any(paragraph.startswith(labels) for paragraph in text.split("\n\n")):
            return number
    return 0
