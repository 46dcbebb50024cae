"""Turning a template file into messages."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from langchain_core.messages import BaseMessage, convert_to_messages

from kemrp.core.language import Language
from kemrp.prompts.reply_parsing import Reply

FOLDER = Path(__file__).parent
_ROLE_LINE = re.compile(r"^--- (system|user|assistant)\n", re.MULTILINE)
_OUR_TAG = re.compile(r"<(?=\s*/?\s*(?:problem|concepts?|notes)\b)|<(?=\|)", re.IGNORECASE)


def _as_data(value: object) -> str:
    """No problem or graph can close the tag that holds it, or write a chat model's `<|role|>` marker."""
    return _OUR_TAG.sub("＜", str(value))


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(FOLDER), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_as_data
)


def render(name: str, language: Language, **values: Any) -> list[BaseMessage]:
    """The messages of `prompts/<language>/<name>.jinja`, in which a line such as `--- user` starts each one."""
    rendered = ((role, body.render(values).strip()) for role, body in _load(name, language))
    return convert_to_messages((role, text) for role, text in rendered if text)


@cache
def _load(name: str, language: Language) -> list[tuple[str, Template]]:
    # Split before rendering, so that no value can start a message of its own.
    parts = _ROLE_LINE.split((FOLDER / language / f"{name}.jinja").read_text(encoding="utf-8"))[1:]
    return [(role, _ENVIRONMENT.from_string(body)) for role, body in zip(parts[::2], parts[1::2], strict=True)]


@dataclass(frozen=True)
class Prompt(Generic[Reply]):
    """A template, in both languages, with the model of its reply."""

    name: str
    reply: type[Reply]
    steps_first: bool = False
    """The reply begins with free text, so a provider's JSON mode must stay off."""
    may_think: bool = False
    """Whether the `think` setting applies: it is for solving, and would be wasted on the short replies."""

    def messages(self, language: Language, **values: Any) -> list[BaseMessage]:
        return render(self.name, language, **values)
