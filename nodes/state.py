"""The workflow's state: plain JSON at every step."""

from typing import Any

from typing_extensions import TypedDict  # A LangGraph server cannot build schemas from `typing`'s on Python 3.11.

from kemrp.core.language import Language
from kemrp.core.solution import Usage
from kemrp.core.verdicts import Confidence, Status


class Input(TypedDict):
    problem: str


class Output(TypedDict, total=False):
    """The fields of a `Solution`, which describes them."""

    problem: str
    language: Language
    mode: str
    model: str | None
    keywords: list[str]
    rounds: list[dict[str, list[str]]]
    concepts: list[str]
    shown: list[str]
    similar: dict[str, Any] | None
    rules: dict[str, str]
    why: dict[str, str]
    head: str | None
    tail: str | None
    paths: list[list[str]]
    edges: list[dict[str, str]]
    notes: list[str]
    usage: dict[str, int]
    answer: str | None
    status: Status | None
    stated_answer: str
    status_reason: str
    analyze: str
    steps: list[dict[str, str | None]]
    route: list[str]
    interpret: str
    equations: list[str]
    path: list[str]
    links: list[dict[str, str | None]]
    repaired: bool
    confidence: Confidence | None
    confidence_reason: str
    votes: list[dict[str, Any]]
    rivals: list[dict[str, str | int]]


class State(Output, total=False):
    scores: dict[str, float]
    confident: list[str]
    """The concepts that the problem's own wording points to."""
    another_round: bool
    """Whether to expand and filter again. A router has only the state to go by, after an edit too."""
    shown_paths: list[list[str]]
    example: str | None
    """The concept whose worked example is shown."""
    fallback_example: str | None
    """The concept whose worked example is closest to the problem. Plain steps may show it in a second try."""
    replies: list[dict[str, str]]
    """The `text` and `finish_reason` of the model's solution, and of its repair."""
    fault: str
    """What the model is asked to repair; empty when it is not to be asked."""
    tries: list[dict[str, Any]]
    """For a vote: each try's `kind` and the `solution` that it gave."""
    another_vote: bool
    chosen_model: str | None
    """The model on offer that the run chose, which it keeps when it is resumed."""
    as_left: dict[str, Any]
    """The keys that a person may edit, as the last node left them."""
    edited: dict[str, Any]
    """The keys that a person has edited, with their values before that."""
    outdated: bool
    """Whether an edit has yet to reach the paths and what is shown."""


def fresh(problem: str, language: Language, mode: str) -> State:
    """Every key, so that nothing is left of an earlier problem on the same thread."""
    return unsolved() | unvoted() | State(
        problem=problem, language=language, mode=mode, model=None, notes=[], usage=Usage().model_dump(),
        keywords=[], rounds=[], another_round=False, concepts=[], scores={}, why={}, confident=[], rules={}, edges=[],
        head=None, tail=None, paths=[], shown=[], shown_paths=[], example=None, fallback_example=None, similar=None,
        replies=[], chosen_model=None, edited={}, outdated=False,
    )  # fmt: skip


def unsolved() -> State:
    return State(
        fault="", repaired=False, answer=None, status=None, stated_answer="", status_reason="",
        analyze="", steps=[], route=[], interpret="", equations=[], path=[], links=[],
    )  # fmt: skip


def unvoted() -> State:
    return State(another_vote=False, tries=[], votes=[], rivals=[], confidence=None, confidence_reason="")


def noted(state: State, *notes: str) -> State:
    return {"notes": [*state["notes"], *filter(None, notes)]}
