"""A diagnosis's state: plain JSON at every step."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from kemrp.core.language import Language
from kemrp.core.verdicts import Mark
from kemrp.maths.mistakes.cases import Work, solution_of, work_of


class Attempt(TypedDict):
    problem: str
    working: NotRequired[str | list[str]]
    answer: NotRequired[str]
    reference: NotRequired[str]
    key: NotRequired[str]
    form: NotRequired[str]
    topic: NotRequired[str]
    suggest: NotRequired[bool]


class Outcome(TypedDict, total=False):
    """The fields of a `Diagnosis`, which describes them."""

    verdict: Mark
    reason: str
    answer: str
    answer_group: str
    right_answer: str
    steps: list[dict[str, Any]]
    first_wrong_step: int | None
    step_is_proved: bool
    only_a_slip: bool
    mistake: str
    reproduced: bool
    other_causes: list[str]
    misconception: str | None
    suggestion: str
    concept: str | None
    prerequisites: list[str]
    hint: str


class Reference(TypedDict):
    working: str
    answer: str
    equations: list[str]
    doubt: str
    """Why no pupil may be judged against it."""
    caveat: str


class Case(Outcome, total=False):
    problem: str
    working: str | list[str]
    reference: str
    key: str
    suggest: bool
    language: Language
    solution: Reference | None
    kind: str
    """The kind of mistake, which chooses the hint."""
    reference_step: int | None
    """The step of the reference that the mistake changes."""


def pupil_in(case: Case) -> Work:
    working = case["working"]
    return work_of(case["problem"], working if isinstance(working, str) else tuple(working), case["answer"])


def reference_in(case: Case) -> Work:
    solution = case["solution"]
    assert solution
    return solution_of(case["problem"], solution["working"], solution["answer"], tuple(solution["equations"]))
