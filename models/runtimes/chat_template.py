"""A model's own chat template, made to give the same prompt on any day."""

import json
import re
from datetime import date
from pathlib import Path
from typing import Any, NoReturn, Self

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from kemrp.core.errors import AccessError

_DAY = date(2025, 7, 1)
_TRAINING_MARK = re.compile(r"\{%(-?) *(?:end)?generation *(-?)%\}")


class ChatTemplate:
    def __init__(self, source: str, bos_token: str, eos_token: str) -> None:
        self.thinks_in_tags = "<think>" in source
        self.can_think = self.thinks_in_tags or "enable_thinking" in source
        # A template comes with a downloaded file, so it runs in a sandbox.
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        known = {
            "bos_token": bos_token,
            "eos_token": eos_token,
            "strftime_now": _DAY.strftime,
            "raise_exception": _refuse,
        }
        self._template = environment.from_string(_TRAINING_MARK.sub(r"{#\1 \2#}", source), known)

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            settings = json.loads((folder / "tokenizer_config.json").read_bytes())
            own_file = folder / "chat_template.jinja"
            source = own_file.read_text("utf-8") if own_file.exists() else settings["chat_template"]
            if isinstance(source, list):
                source = {each["name"]: each["template"] for each in source}["default"]
            return cls(source, _text_of(settings.get("bos_token")), _text_of(settings.get("eos_token")))
        except (OSError, ValueError, KeyError, TemplateError) as error:
            raise AccessError(f"The model in {folder} has no chat template that can be read: {error!r}") from None

    def prompt(self, messages: list[dict[str, Any]], think: bool) -> str:
        try:
            return self._template.render(messages=messages, add_generation_prompt=True, enable_thinking=think)
        except TemplateError:
            if len(messages) < 2 or messages[0]["role"] != "system":
                raise
        # Some models have no system role.
        system, first, *rest = messages
        return self.prompt([first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest], think)


def _text_of(token: str | dict[str, str] | None) -> str:
    return token["content"] if isinstance(token, dict) else token or ""


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
