"""What a run gives back."""

from pydantic import BaseModel, Field

from kemrp.core.language import Language
from kemrp.core.verdicts import Status, Step

STATUS_MEANINGS: dict[Language, dict[Status, str]] = {
    "en": {
        "checked": "The equations give this answer. That proves the arithmetic, not that the equations fit the story.",
        "corrected": "The model stated another answer; this is what its equations give. They may not fit the story.",
        "unchecked": "This is the model's own answer; its arithmetic was not checked.",
    },
    "zh": {
        "checked": "方程的精确解就是这个答案。这只证明计算无误，不证明方程符合题意。",
        "corrected": "模型给出了另一个答案；这里是其方程的精确解。方程未必符合题意。",
        "unchecked": "这是模型自己的答案，计算未经验算。",
    },
}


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


class SecondOpinion(BaseModel):
    """An independent solution that did not see the first."""

    answer: str
    agrees: bool
    analyze: str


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
    interpret: str = Field("", description="What the concepts mean in this problem.")
    equations: list[str] = []
    path: list[str] = Field([], description="The chain of concepts that the model says it used.")
    links: list[Link] = Field([], description="Each step of `path`, as an edge of the graph or the model's own.")
    repaired: bool = Field(False, description="Whether the model was asked again, and its second reply was used.")
    second_opinion: SecondOpinion | None = None
