"""A model's own chat template, made to give the same prompt on any day."""

import json
import re
from datetime import date
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

_DAY = date(2025, 7, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_TRAINING_MARK = re.compile(r"\{%(-?) *(?:end)?generation *(-?)%\}")


def undated(template: str) -> str:
    """The template with a fixed day wherever it asks for today.

    >>> undated('Today: {{ strftime_now("%d %B %Y") }}')
    'Today: {{ "01 July 2025" }}'
    """
    return _TODAY.sub(lambda call: json.dumps(_DAY.strftime(call[2])), template)


def can_think(template: str) -> bool:
    return "enable_thinking" in template or "<think>" in template


class ChatTemplate:
    def __init__(self, source: str, bos_token: str, eos_token: str) -> None:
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

    def prompt(self, messages: list[dict[str, Any]], think: bool) -> str:
        try:
            return self._template.render(messages=messages, add_generation_prompt=True, enable_thinking=think)
        except TemplateError:
            if len(messages) < 2 or messages[0]["role"] != "system":
                raise
        # Some models have no system role.
        system, first, *rest = messages
        return self.prompt([first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest], think)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
