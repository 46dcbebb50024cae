"""What the check, the comparison and a diagnosis give back."""

from typing import Literal

from pydantic import BaseModel, Field

Status = Literal["checked", "corrected", "unchecked"]
StepVerdict = Literal["right", "wrong", "unread"]
Confidence = Literal["confirmed", "likely", "unsure"]
Mark = Literal["right", "wrong", "unsure"]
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
    reason_code: str = Field(default="", description="The same reason as a word for programs, such as `mended`.")
    steps: list[Step]


class Comparison(BaseModel):
    """An answer, compared with the right one."""

    verdict: Sameness
    reason: str


class Diagnosis(BaseModel):
    """A pupil's answer and working, compared with a right solution. Its sentences are in the problem's language."""

    verdict: Mark
    reason: str = Field(description="Why it has this verdict.")
    reason_code: str = Field(default="", description="The same reason as a word for programs, such as `wrong_form`.")
    blank: bool = Field(default=False, description="There is no attempt: nothing, or words such as `idk`.")
    answer: str = Field(default="", description="The pupil's: as given, or as the working ends.")
    answer_group: str = Field(default="", description="The same for equal answers to a question, however typed.")
    right_answer: str = ""
    steps: list[Step] = Field(default=[], description="A step that follows rightly from an earlier mistake is right.")
    first_wrong_step: int | None = Field(default=None, description="The first with a false calculation, from 0.")
    suspected_step: int | None = Field(default=None, description="Where the method may first go wrong. Not proved.")
    step_is_proved: bool = Field(default=False, description="A step is false, and no earlier one is suspected.")
    only_a_slip: bool = Field(default=False, description="With one calculation mended, the working is right.")
    mistake: str = Field(default="", description="What went wrong; empty if no cause was found.")
    calculation: str = Field(default="", description="The reference with that mistake. It gives the pupil's answer.")
    reproduced: bool = Field(default=False, description="Making this mistake gives exactly the pupil's answer.")
    other_causes: list[str] = Field(default=[], description="Other mistakes that give it too.")
    misconception: str | None = Field(default=None, description="Its name in the graph's table of mistakes.")
    suggestion: str = Field(default="", description="The chat model's guess at a cause. Nothing proves it.")
    concept: str | None = Field(default=None, description="That of the mistake, or else that of the problem.")
    prerequisites: list[str] = []
    hint: str = Field(default="", description="For the pupil. It does not hold the answer.")
