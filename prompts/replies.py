"""The shape of each reply. They accept the forms that models really send: a list for a text, a text for a list."""

import re
from collections.abc import Callable
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

_VERDICTS = {"是": True, "对": True, "有": True, "否": False, "不是": False, "没有": False}


def _joined(separator: str) -> Callable[[object], str]:
    def join(value: object) -> str:
        if isinstance(value, dict):
            value = list(value.values())
        if isinstance(value, list):
            return separator.join(filter(None, map(join, value)))
        if isinstance(value, bool):
            return str(value).lower()
        return "" if value is None else str(value).strip()

    return join


def _listed(separators: str) -> Callable[[object], list[str]]:
    def split(value: object) -> list[str]:
        if isinstance(value, dict):
            value = [f"{name} = {item}" for name, item in value.items()]
        items = value if isinstance(value, list) else re.split(separators, _joined("")(value))
        return [text for item in items if (text := _joined(" = ")(item))]

    return split


def _verdict(value: object) -> object:
    return _VERDICTS.get(word := value.strip(" .。"), word) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_joined("\n"))]
Names = Annotated[list[str], BeforeValidator(_listed(r"[,，、;；\n]"))]
Verdict = Annotated[bool, BeforeValidator(_verdict)]
Answer = Annotated[str, BeforeValidator(_joined(", ")), Field(min_length=1)]
_ARROW = r"-{1,2}>|=>|[>→⟶⇒]"


class Keywords(BaseModel):
    keywords: Names


class Judgement(BaseModel):
    judge: Verdict


class Kept(BaseModel):
    keep: Names


class Endpoints(BaseModel):
    head: Text
    tail: Text


class Reasoning(BaseModel):
    answer: Answer
    analyze: Text = ""
    equations: Annotated[list[str], BeforeValidator(_listed(r"[;；\n]"))] = []
    path: Annotated[list[str], BeforeValidator(_listed(_ARROW))] = []
    interpret: Text = ""
    preamble: str = Field(default="", exclude=True, description="Free text before the JSON, which may hold the steps.")

    @model_validator(mode="after")
    def _tidy(self) -> Self:
        self.analyze = self.analyze or self.preamble
        self.path = [name for step in self.path for name in _listed(_ARROW)(step)]
        return self


class IndependentTry(Reasoning):
    """A try for a vote, which sees neither the graph nor another try."""


class FreeText(BaseModel):
    """A reply that is used as it is written."""
