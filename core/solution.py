"""What a run gives back."""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from kemrp.core.language import Language
from kemrp.core.messages import translatable, translate
from kemrp.core.verdicts import Confidence, Status, Step

_MOST_KEY_CONCEPTS = 3
STATUS_MEANINGS: dict[Status, str] = {
    "checked": translatable(
        "The equations give this answer. That proves the arithmetic, not that the equations fit the story."
    ),
    "corrected": translatable(
        "The model stated another answer; this is what its equations give. They may not fit the story."
    ),
    "unchecked": translatable("This is the model's own answer, and the check could not confirm it."),
}


def marked_step(step: Step, language: Language) -> str:
    """Its text, and a warning if it is false."""
    if step.verdict != "wrong":
        return step.text
    if not step.right_value:
        return translate("{step} [This step is false.]", language, step=step.text)
    return translate("{step} [False: it should give {value}.]", language, step=step.text, value=step.right_value)


class Usage(BaseModel):
    """Replies received from the model, unusable ones included, and their tokens."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Link(BaseModel):
    """A step from one concept to another."""

    head: str
    tail: str
    relation: str | None = Field(description="The graph's relation between the two; None for the model's own link.")


class Round(BaseModel):
    """One round of expanding and filtering the concepts."""

    added: list[str] = Field(description="The neighbours that joined the set.")
    kept: list[str] = Field(description="The set after filtering.")
    dropped: list[str]


class Vote(BaseModel):
    """One try at the problem."""

    kind: str = Field(description="How it was asked: first, independent, or with or without the graph's knowledge.")
    answer: str = Field(description="After its own check; empty if the reply was unusable.")
    status: Status | None
    weight: float = Field(description="From 0 to 1: less if the check or the story casts doubt on it.")
    agrees: bool = Field(description="Whether its answer is the one that won.")
    analyze: str


class Rival(BaseModel):
    """An answer that lost the vote."""

    answer: str
    tries: int
    our_step: str = Field(description="The winner's first step with a result that the rival does not have.")
    its_step: str = Field(description="The rival's first step with a result that the winner does not have.")


class Example(BaseModel):
    """A solved problem, from the graph or from the user's library."""

    problem: str
    steps: list[str]
    answer: str
    equations: list[str] = []


def opinion_as_note(stored: Any) -> Any:
    """Records of earlier releases may hold a `second_opinion`. It is kept as a note."""
    if not (isinstance(stored, dict) and isinstance(opinion := stored.get("second_opinion"), dict)):
        return stored
    verdict = "agrees" if opinion.get("agrees") else "disagrees"
    note = f"A second opinion {verdict}: {opinion.get('answer')}. {opinion.get('analyze', '')}".strip()
    return stored | {"notes": [*stored.get("notes", []), note]}


class Findings(BaseModel):
    """The concepts and paths found for a problem."""

    format: int = Field(1, description="The version of this record's layout.")
    problem: str
    language: Language
    mode: str
    model: str | None = Field(None, description="None when no chat model was called.")
    keywords: list[str] = []
    rounds: list[Round] = []
    concepts: list[str] = Field([], description="The concepts found, best first.")
    shown: list[str] = Field([], description="Those of them that are sure enough to be shown to the model.")
    similar: Example | None = Field(None, description="The solved problem that is shown too, if one is close.")
    rules: dict[str, str] = Field({}, description="The rule of each concept that has one.")
    why: dict[str, str] = Field({}, description="What led to each concept.")
    head: str | None = None
    tail: str | None = None
    paths: list[list[str]] = Field([], description="The path through the head, then the path through the tail.")
    edges: list[Link] = Field([], description="The graph's edges among all the concepts that this record names.")
    notes: list[str] = Field([], description="What was missing or went wrong on the way.")
    usage: Usage = Usage()


class Solution(Findings):
    """An answer, and how it was reached."""

    answer: str
    status: Status
    stated_answer: str = Field(description="The model's own answer; it differs from `answer` when corrected.")
    status_reason: str = Field("", description="Why the answer is corrected or unchecked.")
    analyze: str = Field("", description="The steps.")
    steps: list[Step] = Field([], description="Each line of `analyze`, with its exact verdict.")
    route: list[str] = Field([], description="The concepts of `steps`, in order. `edges` has the edges among them.")
    interpret: str = Field("", description="What the concepts mean in this problem.")
    equations: list[str] = []
    path: list[str] = Field([], description="The chain of concepts that the model says it used.")
    links: list[Link] = Field([], description="Each step of `path`, as an edge of the graph or the model's own.")
    repaired: bool = Field(False, description="Whether the model was asked again, and its second reply was used.")
    confidence: Confidence | None = Field(None, description="How far the tries agree; None with one sample.")
    confidence_reason: str = ""
    votes: list[Vote] = []
    rivals: list[Rival] = Field([], description="The other answers, strongest first.")

    _keep_opinion = model_validator(mode="before")(opinion_as_note)

    def working(self, language: Language | None = None) -> str:
        """The steps as they are shown to a person, with each false one marked."""
        if all(step.verdict != "wrong" for step in self.steps):
            return self.analyze
        return "\n".join(marked_step(step, language or self.language) for step in self.steps)

    @property
    def key_concepts(self) -> list[str]:
        """What to point a pupil to: the concepts that the problem points to and the steps use."""
        used = self.route or [name for name in self.path if name in self.rules]
        both = [name for name in self.concepts if name in used]
        return list(dict.fromkeys(both or used or self.path))[:_MOST_KEY_CONCEPTS]


class Event(BaseModel):
    """Something that happens during a solve. The last event has the solution."""

    kind: Literal["stage", "token", "solution"]
    text: str = Field(default="", description="The stage that begins, or the next words of the steps, still unchecked.")
    solution: Solution | None = None
