"""One class's answers to one worksheet, and the points that they earn under the teacher's rulings."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kemrp.classroom.responses import Response
from kemrp.core.language import Language
from kemrp.core.verdicts import Diagnosis, Mark
from kemrp.nodes.diagnosis.state import Reference

Outcome = Mark | Literal["blank"]
OUTCOMES: tuple[Outcome, ...] = ("right", "wrong", "unsure", "blank")
SLIP_PERCENT = 50
"""The part of a question's points that a sound method with one slip earns, until the teacher changes it."""


class Question(BaseModel):
    """A question or a part of one, as it was marked."""

    id: str
    text: str
    """With the story and the earlier parts that it needs."""
    points: float
    reference: Reference
    concept: str | None = None
    is_concept_guessed: bool = False
    """True unless the teacher gave the topic."""
    source: str = ""
    """Identifies the text, key and model that our own solution came from, so that it is not paid for again."""


class Ruling(NamedTuple):
    """The teacher's mark for a group of equal answers, or with `pupil` for that pupil's answer alone."""

    question: str
    group: str
    pupil: str | None
    share: float
    """Of the question's points, so that full marks stay full when the question's worth is mended."""
    comment: str = ""
    overrules: Outcome = "unsure"
    """What KEMRP had made of the answer when the teacher ruled."""
    id: int = 0


class Answer(NamedTuple):
    response: Response
    diagnosis: Diagnosis

    @property
    def verdict(self) -> Outcome:
        return self.diagnosis.verdict if any(self.response) and not self.diagnosis.blank else "blank"

    @property
    def text(self) -> str:
        """The answer without its working, where one could be read."""
        return self.response.answer or self.diagnosis.answer or self.response.working

    @property
    def group(self) -> str:
        """The same for equal answers with the same verdict, however they were typed."""
        if self.verdict == "blank":
            return "blank"
        return f"{self.verdict} {self.diagnosis.answer_group or ' '.join(self.text.casefold().split())}"


class Marked(NamedTuple):
    answer: Answer
    outcome: Outcome
    points: float
    ruling: Ruling | None = None

    @property
    def sign(self) -> str:
        """The outcome, or `part` for a wrong answer that earns something."""
        return "part" if self.outcome == "wrong" and self.points else self.outcome

    @property
    def is_ruling_stale(self) -> bool:
        """Whether marking again has changed the verdict that the teacher ruled on."""
        return self.ruling is not None and self.ruling.overrules != self.answer.verdict


@dataclass
class ClassMarks:
    title: str
    language: Language
    questions: list[Question]
    marks: dict[str, dict[str, Marked]]
    """By pupil, and then by the question's id."""
    notes: list[str] = field(default_factory=list)
    slip_percent: int = SLIP_PERCENT

    @property
    def out_of(self) -> float:
        return total(question.points for question in self.questions)

    def points_of(self, pupil: str) -> float:
        return total(marked.points for marked in self.marks[pupil].values())

    def records(self) -> Iterator[dict[str, object]]:
        worth = {question.id: question.points for question in self.questions}
        for pupil, marks in self.marks.items():
            for question, marked in marks.items():
                yield {
                    "pupil": pupil,
                    "id": question,
                    **marked.answer.diagnosis.model_dump(),
                    "blank": marked.answer.verdict == "blank",
                    "mark": marked.outcome,
                    "points": plain_number(marked.points),
                    "out_of": plain_number(worth[question]),
                    "comment": marked.ruling.comment if marked.ruling else "",
                }


NO_ANSWER = Answer(Response(), Diagnosis(verdict="unsure", reason=""))


def score(
    questions: list[Question],
    answers: Mapping[str, Mapping[str, Answer]],
    rulings: Iterable[Ruling] = (),
    slip_percent: int = SLIP_PERCENT,
) -> dict[str, dict[str, Marked]]:
    """Every pupil's mark for every question. A pupil's own ruling beats the group's, and a later one an earlier."""
    latest = {(each.question, each.pupil, "" if each.pupil else each.group): each for each in rulings}
    marks: dict[str, dict[str, Marked]] = {pupil: {} for pupil in answers}
    for pupil, given in answers.items():
        for question in questions:
            answer = given.get(question.id, NO_ANSWER)
            ruling = latest.get((question.id, pupil, "")) or latest.get((question.id, None, answer.group))
            marks[pupil][question.id] = _marked(answer, question.points, ruling, slip_percent)
    return marks


def _marked(answer: Answer, worth: float, ruling: Ruling | None, slip_percent: int) -> Marked:
    outcome = answer.verdict
    if ruling:
        share = ruling.share
        if share or outcome != "blank":
            outcome = "right" if share == 1 else "wrong"
    elif outcome == "wrong" and answer.diagnosis.only_a_slip:
        share = slip_percent / 100
    else:
        share = outcome == "right"
    return Marked(answer, outcome, total([share * worth]), ruling)


def total(points: Iterable[float]) -> float:
    """Without the noise of binary fractions: 0.1 and 0.2 make 0.3."""
    return round(sum(points), 6)


def plain_number(points: float) -> int | float:
    """As a teacher writes it: 2, and not 2.0."""
    rounded = round(float(points), 2)
    return int(rounded) if rounded.is_integer() else rounded
