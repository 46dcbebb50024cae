"""What a run stores: `OUT/METHOD/manifest.json`, and one line a problem in `OUT/METHOD/results.jsonl`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError, model_validator

from kemrp.core.errors import InputError
from kemrp.core.io import journal
from kemrp.core.io.files import read_text
from kemrp.core.language import Language
from kemrp.core.solution import Link, Vote, opinion_as_note
from kemrp.core.verdicts import Confidence, Sameness, Status
from kemrp.evals.prices import Price
from kemrp.maths.answers.grading import compare

FORMAT = 1
MANIFEST = "manifest.json"
RESULTS = "results.jsonl"

Failure = Literal["provider", "reply"]
"""`provider`: no reply came, and a resumed run tries again. `reply`: one came, cut off or with no answer in it."""


class Manifest(BaseModel):
    """All that decides a run's results."""

    format: int = FORMAT
    version: str = Field(default="", description="The release of KEMRP that started the run.")
    method: str
    dataset: str = Field(description="A data set's name, or a file's.")
    split: str | None = None
    model: str = Field(description="Empty until a server's first answer names it.")
    seed: int = 0
    problems: int = Field(description="The size of the sample; a finished run has as many results.")
    settings: dict[str, Any] = {}
    price: Price | None = Field(default=None, description="One that the user gave. It has no bearing on the results.")
    data_hash: str = Field(default="", description="Of every problem with its gold answer, sampled or not.")
    prompt_hash: str | None = Field(default=None, description="Of the prompts that this method uses.")
    graph_hash: str | None = Field(default=None, description="None for a method that uses no graph.")

    def hides_cost(self, calls: Iterable[int]) -> bool:
        """A researcher's own method that answers with no call that we can see has likely used a client of its own."""
        return "own_method" in self.settings and not all(calls)


class Result(BaseModel):
    """One method's outcome on one problem. A failure is never correct."""

    id: str
    topic: str | None = None
    problem: str = Field(default="", description="The question, as the method saw it.")
    language: Language = "en"
    gold: str
    options: dict[str, str] | None = None
    answer: str = ""
    correct: bool
    verdict: Sameness | None = Field(default=None, description="None for a failure, and in runs of the first release.")
    failure: Failure | None = None
    error: str = ""
    status: Status | None = Field(default=None, description="None for a method that has no check.")
    stated_answer: str = Field(default="", description="The model's own answer, before the check.")
    repaired: bool = False
    confidence: Confidence | None = None
    votes: list[Vote] = []
    replies: list[str] = Field(default=[], description="The raw text of each reply that solves or repairs, in order.")
    cut_off: list[int] = Field(default=[], description="The positions in `replies`, from 0, of those cut off.")
    equations: list[str] = []
    concepts: list[str] = []
    shown: list[str] = Field(default=[], description="The concepts that the model was shown.")
    similar: str | None = Field(default=None, description="The library's problem that it was shown.")
    paths: list[list[str]] = Field(default=[], description="The paths that the search found.")
    path: list[str] = Field(default=[], description="The chain of concepts that the model says it used.")
    links: list[Link] = []
    notes: list[str] = []
    model: str | None = Field(default=None, description="What a server says that it used; otherwise None.")
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    _keep_opinion = model_validator(mode="before")(opinion_as_note)

    def grade(self) -> None:
        self.verdict = None if self.failure else compare(self.answer, self.gold, self.options, self.problem).verdict
        self.correct = self.verdict == "same"


class Run(NamedTuple):
    manifest: Manifest
    results: list[Result]


def read_run(folder: str | Path) -> Run:
    """One method's folder. It may be unfinished, or still being written."""
    folder = Path(folder)
    return Run(read_manifest(folder), list({result.id: result for result in read_results(folder)}.values()))


def read_manifest(folder: Path) -> Manifest:
    if not (path := folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not the folder of a run: it has no {MANIFEST}.")
    text = read_text(path)
    try:
        if (found := _Versioned.model_validate_json(text).format) > FORMAT:
            raise InputError(f"{path} has format {found}, from a later release: upgrade KEMRP.")
        return Manifest.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {journal.fault_of(error)}.") from None


def read_results(folder: Path) -> Iterator[Result]:
    return journal.read(folder / RESULTS, Result)


class _Versioned(BaseModel):
    format: int = FORMAT
