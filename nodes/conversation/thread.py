"""A thread is only its messages. Each reply of ours carries the solution that it is about."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal, NamedTuple

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.graph.message import add_messages
from pydantic import BaseModel, Field, ValidationError
from typing_extensions import TypedDict

from kemrp.core.solution import Solution
from kemrp.maths.reading.question import numbers_written

NAME = "kemrp"
Intent = Literal["solve", "hint", "what_if", "explain", "invite"]
_KEPT = {"problem", "language", "mode", "answer", "stated_answer", "status", "analyze", "steps", "equations"}
_KEPT |= {"concepts", "shown", "route", "path", "rules"}
_HINT = re.compile(
    r"(?:(?:just|only|give me|please|can i have|another|next|an?) )*\b(?:hint|clue)s?\b(?: please| for)?|提示", re.I
)
_WHAT_IF = re.compile(
    r"^\W*(?:(?:and|but|now|so) )?(?:what (?:if|about)|if|suppose)\b|\binstead\b"
    r"|改[成为]|换成|^那?么?(?:如果|假如|要是|若)",
    re.I,
)
_ASKS_WHY = re.compile(
    r"^\W*(?:(?:and|but|so) )?(?:why|how (?:did|do|does|come)|where|(?:can|could) you|explain|what does|is (?:it|that))"
    r"|^i (?:do ?n|can ?n?'?t|still|am lost|got|get|thought)|\bstep\b|为什么|为何|怎么|解释|什么意思|第.步|不懂|不明白",
    re.IGNORECASE,
)
_GREETING = re.compile(r"\W*(?:hi|hello|hey|thanks|thank you|ok|help|你好|您好|谢谢)?\W*", re.IGNORECASE)
_MORE = re.compile(r"\W*(?:another(?: one)?|next|more|go on|再来一个|下一个|继续)(?: please)?\W*", re.IGNORECASE)
_LONGEST_FOLLOW_UP = 160


class Thread(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Topic(BaseModel):
    solution: Solution
    hints: int = Field(default=0, ge=0, description="How many have been given.")


class Turn(NamedTuple):
    text: str
    intent: Intent
    topic: Topic | None
    problem: str
    """The problem to solve first, if the thread has no solution of it."""
    hints: int = 0
    """How many were asked for since the last solution that the thread holds."""


def reply(text: str, topic: Topic | None) -> Thread:
    kept = {NAME: topic.model_dump(include={"solution": _KEPT, "hints": True})} if topic else {}
    return {"messages": [AIMessage(text, name=NAME, response_metadata=kept)]}


def turn_in(messages: Sequence[AnyMessage]) -> Turn:
    """A client may send back our replies as bare text, so the problem is also followed through the questions."""
    turn, topic, problem = Turn("", "invite", None, ""), None, ""
    # The last solution stands for all that came before it.
    start = next((at for at in reversed(range(len(messages))) if _topic_of(messages[at])), 0)
    hints = 0
    for message in messages[start:]:
        if found := _topic_of(message):
            topic, problem = found, found.solution.problem
        elif message.type == "human":
            intent = intent_of(text := str(message.text).strip(), problem, topic.solution.analyze if topic else "")
            if intent == "solve" or (intent == "hint" and _is_problem(without_request(text), problem)):
                topic, problem, hints = None, without_request(text), 0
            turn, hints = Turn(text, intent, topic, "" if topic else problem, hints), hints + (intent == "hint")
    return turn


def intent_of(text: str, problem: str, working: str = "") -> Intent:
    """
    >>> [intent_of(text, "A coat is $68 at 15% off.") for text in ("Why?", "What if it were 20%?", "Just a hint")]
    ['explain', 'what_if', 'hint']
    """
    if _GREETING.fullmatch(text):
        return "invite"
    if _HINT.search(text) or (problem and _MORE.fullmatch(text)):
        return "hint" if problem or _is_problem(without_request(text), "") else "invite"
    if not problem:
        return "solve"
    numbers, is_short = numbers_written(text), len(text.encode()) < _LONGEST_FOLLOW_UP
    new = numbers - numbers_written(f"{problem} {working}")
    if is_short and _ASKS_WHY.search(text) and not _WHAT_IF.search(text):
        return "explain"
    if is_short and numbers and _WHAT_IF.search(text) and _is_a_change(text):
        return "what_if"
    return "solve" if (new and _is_problem(text, problem)) or _is_story(text) else "explain"


def without_request(text: str) -> str:
    return _HINT.sub("", text).strip(" :：,，")


def _is_a_change(text: str) -> bool:
    """`If 5 pens cost $20, what do 7 cost?` is a problem of its own."""
    is_plain = re.search(r"what (?:if|about)|instead|改[成为]|换成|呢", text, re.IGNORECASE)
    return bool(is_plain) or len(re.findall(r"\d+(?:\.\d+)?", text)) == 1


def _is_problem(text: str, problem: str) -> bool:
    return bool(re.search(r"\d", text)) and (len(numbers_written(text)) > 1 or len(text.encode()) > 25 or not problem)


def _is_story(text: str) -> bool:
    return len(numbers_written(text)) > 1 and bool(re.search(r"\w[.。，] ?\D.*[?？]", text))


def _topic_of(message: AnyMessage) -> Topic | None:
    with suppress(ValidationError):
        if message.type == "ai" and NAME in message.response_metadata:
            return Topic.model_validate(message.response_metadata[NAME])
    return None
