"""Prompts: from a template file to the messages of one question."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment
from langchain_core.messages import BaseMessage, convert_to_messages

from kemrp.core.errors import InputError
from kemrp.core.io.files import read_text
from kemrp.core.language import Language
from kemrp.prompts.reply_parsing import Reply

FOLDER = Path(__file__).parent
_overrides: ContextVar[str | None] = ContextVar("overrides", default=None)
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
        with _naming_errors(name := f"{language}/{self.name}.jinja"):
            rendered = [(role, body.render(values).strip()) for role, body in _load(name, _overrides.get())]
        messages = convert_to_messages((role, text) for role, text in rendered if text)
        return Question(self, messages, self.pattern_for(language, choices))

    def pattern_for(self, language: Language, choices: Sequence[str] = ("a", "b")) -> str | None:
        """With the default choices, it serves to tell whether the pattern was edited."""
        return self.pattern(choices, language) if callable(self.pattern) else self.pattern

    def sources(self, language: Language) -> list[str]:
        """The template's text, then that of each template that it includes."""
        return list(_sources(f"{language}/{self.name}.jinja", _overrides.get()))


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


@contextmanager
def overridden_by(folder: str | None) -> Iterator[None]:
    """Inside the block, a template in the folder takes the place of ours of the same name."""
    token = _overrides.set(folder)
    try:
        yield
    finally:
        _overrides.reset(token)


def check_overrides(folder: str | None) -> None:
    """A misnamed template would otherwise be passed over, and the run would silently use ours."""
    if folder is None:
        return
    if not (files := sorted(Path(folder).expanduser().rglob("*.jinja"))):
        raise InputError(f"{folder} holds no template: copy those to change from {FOLDER}, as in en/reason.jinja.")
    for file in files:
        name = file.relative_to(Path(folder).expanduser()).as_posix()
        if not (FOLDER / name).is_file():
            known = ", ".join(sorted(each.stem for each in FOLDER.glob("en/*.jinja")))
            raise InputError(f"{file} replaces nothing. Name it en/NAME.jinja or zh/NAME.jinja, after one of: {known}.")
        if _ROLE_LINE.search(_source(name, None)) and not _load(name, folder):
            raise InputError(f"{file} has no message: begin each with a line such as `--- user`.")


def _source(name: str, folder: str | None) -> str:
    own = Path(folder).expanduser() / name if folder else FOLDER / name
    return read_text(own if own.is_file() else FOLDER / name)


@cache
def _environment(folder: str | None) -> Environment:
    loader = FunctionLoader(partial(_source, folder=folder))
    return SandboxedEnvironment(  # A user's templates may have come with someone else's files.
        loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_as_data
    )


@cache
def _load(name: str, folder: str | None) -> list[tuple[str, Template]]:
    # Split before rendering, so that no value can start a message of its own.
    parts = _ROLE_LINE.split(_source(name, folder))[1:]
    with _naming_errors(name):
        return [
            (role, _environment(folder).from_string(body)) for role, body in zip(parts[::2], parts[1::2], strict=True)
        ]


@contextmanager
def _naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except TemplateError as error:
        raise InputError(f"The template {name} cannot be used: {error}") from None


def _sources(name: str, folder: str | None) -> Iterator[str]:
    yield (source := _source(name, folder))
    for included in filter(None, meta.find_referenced_templates(_environment(folder).parse(source))):
        yield from _sources(included, folder)
