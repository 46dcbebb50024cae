"""A solve as a tree of timed spans, and the file that keeps it."""

import json
import logging
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, JsonValue, ValidationError

from kemrp.core.errors import InputError
from kemrp.core.io.files import read_text
from kemrp.core.io.json_rows import json_values
from kemrp.core.language import Language, detect_language
from kemrp.core.solution import Solution
from kemrp.core.verdicts import Sameness

FORMAT = 1


class Message(BaseModel):
    role: str
    content: str


class Call(BaseModel):
    """One request to the model."""

    prompt: list[Message]
    reply: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class Span(BaseModel):
    name: str
    kind: Literal["graph", "node", "step", "model"]
    start: float = Field(ge=0, lt=1e9, description="Seconds after the solve began.")
    seconds: float = Field(default=0, ge=0, lt=1e9)
    error: str | None = None
    output: JsonValue = Field(default=None, description="What a node changed in the state, or what a step found.")
    call: Call | None = None
    children: list["Span"] = []

    def walk(self) -> Iterator["Span"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Trace(BaseModel):
    """One problem and what became of it: a solution or an error."""

    kemrp_trace: int = Field(default=FORMAT, description="The version of this record's layout.")
    id: str | None = Field(default=None, description="The problem's number or name in a worksheet.")
    position: int | None = Field(default=None, description="Its place in the worksheet, from 0.")
    problem: str
    printed: str | None = Field(default=None, description="For a later part of a problem: that part alone.")
    started: datetime | None = None
    solution: Solution | None = None
    error: str | None = None
    expected: str | None = Field(default=None, description="The answer that a worksheet gives.")
    key_fault: str | None = Field(default=None, description="Why that answer could not be compared.")
    matches: bool | None = Field(default=None, description="Whether the solution has that answer.")
    verdict: Sameness | None = Field(default=None, description="As `matches`, but it may also be unsure.")
    root: Span | None = Field(default=None, description="None when the workflow never began.")

    @property
    def agreement(self) -> Sameness | None:
        """The verdict, also for a trace that was saved without one."""
        return self.verdict or (None if self.matches is None else "same" if self.matches else "different")

    @property
    def text(self) -> str:
        """What a worksheet shows."""
        return self.printed or self.problem

    @property
    def language(self) -> Language:
        return self.solution.language if self.solution else detect_language(self.problem)


def read_traces(path: Path) -> list[Trace]:
    return parse_traces(read_text(path), path)


def parse_traces(text: str, source: object) -> list[Trace]:
    """The traces in a file: one for a problem, or one a line for a worksheet."""
    traces = []
    try:
        for record in json_values(text):
            if not isinstance(record, dict) or not isinstance(version := record.get("kemrp_trace"), int):
                raise InputError(f"{source} is not a trace: `kemrp solve --trace FILE` writes one.")
            if version > FORMAT:
                raise InputError(f"{source} has trace format {version}, and this KEMRP reads {FORMAT}: upgrade it.")
            traces.append(Trace.model_validate_json(json.dumps(record)))
    except InputError:
        raise
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{source} is damaged at {'.'.join(map(str, fault['loc']))!r}: {fault['msg']}.") from None
    except (ValueError, RecursionError) as error:
        if not (traces and isinstance(error, json.JSONDecodeError) and "\n" not in text[error.pos :].strip()):
            raise InputError(f"{source} is not a trace, or is cut short ({error}).") from None
        logging.getLogger("kemrp").warning("The last line of %s is cut short, and is left out.", source)
    if not traces:
        raise InputError(f"{source} is empty.")
    return sorted(traces, key=_sort_key) if all(map(_sort_key, traces)) else traces


def _sort_key(trace: Trace) -> tuple[int, ...]:
    """Problems that are solved at once are saved as they end. The first release saved only their ids."""
    if trace.position is not None:
        return (trace.position,)
    return (int(trace.id),) if trace.id and trace.id.isdecimal() and len(trace.id) < 10 else ()
