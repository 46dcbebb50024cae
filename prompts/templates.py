"""Prompts: from a template file to the messages of one question."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, meta
from langchain_core.messages import BaseMessage, convert_to_messages

from kemrp.core.language import Language
from kemrp.prompts.reply_parsing import Reply

FOLDER = Path(__file__).parent
_ROLE_LINE = re.compile(r"^--- (system|user|assistant)\n", re.MULTILINE)
_OUR_TAG = re.compile(r"<(?=\s*/?\s*(?:problem|concepts?|notes|pupil)\b)|<(?=\|)", re.IGNORECASE)


@dataclass(frozen=True)
class Prompt(Generic[Reply]):
    """The templates `en/NAME.jinja` and `zh/NAME.jinja`, in which a line such as `--- user` starts each message."""

    name: str
    reply: type[Reply]
    _: KW_ONLY
    json_only: bool = True
    """False where the reply has free text, so that a provider's JSON mode must stay off."""
    may_think: bool = False
    """Whether the `think` setting applies: it is for solving, and would be wasted on the other replies."""
    short: bool = False
    """Whether the reply is a few words. Estimates of cost use this."""
    pattern: str | Callable[[Sequence[str], Language], str] | None = None
    """A regular expression for the whole reply, or a function that makes one from the choices that it may name."""

    def question(self, language: Language, choices: Sequence[str] = (), **values: Any) -> "Question[Reply]":
        rendered = ((role, body.render(values).strip()) for role, body in _load(self.name, language))
        messages = convert_to_messages((role, text) for role, text in rendered if text)
        return Question(self, messages, self.pattern_for(language, choices))

    def pattern_for(self, language: Language, choices: Sequence[str] = ("a", "b")) -> str | None:
        """With the default choices, it serves to tell whether the pattern was edited."""
        return self.pattern(choices, language) if callable(self.pattern) else self.pattern

    def sources(self, language: Language) -> list[str]:
        """The template's text, then that of each template that it includes."""
        return list(_sources(f"{language}/{self.name}.jinja"))


@dataclass(frozen=True)
class Question(Generic[Reply]):
    """A prompt, filled in."""

    prompt: Prompt[Reply]
    messages: list[BaseMessage]
    pattern: str | None

    def request_fields(self) -> dict[str, Any]:
        """What it decides of a request to a chat model. The settings decide the rest."""
        fields = {"messages": self.messages, "pattern": self.pattern, "json_only": self.prompt.json_only}
        return fields | {"name": f"{self.prompt.name} call"} | ({} if self.prompt.may_think else {"think": False})


Calls = dict[Prompt[Any], int]
"""How often each prompt is sent for one problem. A prompt that is sent only after a fault has 0."""


def _as_data(value: object) -> str:
    """No problem or graph can close the tag around it, or write a chat model's `<|role|>` marker."""
    return _OUR_TAG.sub("＜", str(value))


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(FOLDER), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_as_data
)


@cache
def _load(name: str, language: Language) -> list[tuple[str, Template]]:
    # Split before rendering, so that no value can start a message of its own.
    parts = _ROLE_LINE.split((FOLDER / language / f"{name}.jinja").read_text(encoding="utf-8"))[1:]
    return [(role, _ENVIRONMENT.from_string(body)) for role, body in zip(parts[::2], parts[1::2], strict=True)]


def _sources(file: str) -> Iterator[str]:
    yield (source := (FOLDER / file).read_text(encoding="utf-8"))
    for included in filter(None, meta.find_referenced_templates(_ENVIRONMENT.parse(source))):
        yield from _sources(included)
