"""A diagnosis's state: plain JSON at every step."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from kemrp.core.language import Language
from kemrp.core.verdicts import Mark
from kemrp.maths.mistakes.attempts import RightWork, Work, read_right_work, read_work
from kemrp.maths.reading.question import read_question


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
    reason_code: str
    blank: bool
    answer: str
    answer_group: str
    right_answer: str
    steps: list[dict[str, Any]]
    first_wrong_step: int | None
    suspected_step: int | None
    step_is_proved: bool
    only_a_slip: bool
    mistake: str
    calculation: str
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
    given_answer: str
    form: str
    topic: str
    suggest: bool
    language: Language
    solution: Reference | None


def pupil_in(case: Case) -> Work:
    return read_work(read_question(case["problem"], case["form"]), case["working"], case["given_answer"])


def reference_in(case: Case) -> RightWork:
    solution = case["solution"]
    assert solution
    question = read_question(case["problem"], case["form"])
    return read_right_work(question, solution["working"], solution["answer"], tuple(solution["equations"]))
