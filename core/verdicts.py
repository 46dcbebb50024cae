"""What the check and the comparison give back."""

from typing import Literal

from pydantic import BaseModel, Field

Status = Literal["checked", "corrected", "unchecked"]
StepVerdict = Literal["right", "wrong", "unread"]
Confidence = Literal["confirmed", "likely", "unsure"]
Sameness = Literal["same", "different", "unsure"]


class Step(BaseModel):
    """A line of working."""

    text: str
    verdict: StepVerdict = Field(description="unread: it has no calculation, or one that could not be read for sure.")
    right_value: str | None = Field(default=None, description="For a wrong step, what it should have given.")
    mended: str | None = Field(default=None, description="Its calculation, if a slip here or earlier changes it.")
    concept: str | None = Field(default=None, description="In a solution, the graph's concept that it uses.")


class CheckedWorking(BaseModel):
    """Someone's working and answer, checked exactly."""

    status: Status
    answer: str = Field(description="The stated answer, unless the status is corrected.")
    stated_answer: str
    reason: str = Field(description="Why it has this status, in the problem's language.")
    steps: list[Step]


class Comparison(BaseModel):
    """An answer, set against the right one."""

    verdict: Sameness
    reason: str
