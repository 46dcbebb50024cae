"""What a model and its server can do. The setting `profile` overrides any field."""

import re
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kemrp.core.errors import InputError
from kemrp.core.settings import Settings, StyleName


class Profile(BaseModel):
    """The defaults are those of a caller's own LangChain model."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    style: StyleName = "json"
    json_mode: bool = True
    """Whether the server takes `response_format`."""
    patterns: bool = False
    """Whether the runtime can make a reply match a regular expression."""
    thinking_on: dict[str, Any] | None = None
    """The request's fields that turn thinking on; None if that cannot be done. A field of None is left out."""
    thinking_off: dict[str, Any] = {}
    cap_field: str = "max_tokens"
    """The name under which `max_tokens` is sent."""
    streams_only: bool = False
    """Whether the server answers only as a stream."""
    at_once: int = Field(default=8, ge=1, le=512)
    """Calls that may be in flight together."""
    batches: bool = False
    """Whether several calls at once are known to be quicker and allowed, so that a worksheet uses them unasked."""
    english_only: bool = False
    """Whether a Chinese problem gets a warning."""
    sees: bool = False
    """Whether it takes pictures, and so can read a photo of a worksheet."""

    @property
    def small(self) -> bool:
        """A model that needs plain steps is also a poor judge of concepts, and cannot mend its own reply."""
        return self.style == "steps"

    def but(self, **changes: Any) -> Self:
        return self.model_validate(self.model_dump() | changes)

    def overridden(self, settings: Settings) -> Self:
        try:
            return self.but(**settings.profile_overrides)
        except ValidationError as error:
            fault, fields = error.errors()[0], ", ".join(Profile.model_fields)
            raise InputError(f"Bad {fault['loc'][0]!r} in the profile: {fault['msg']}. It has: {fields}.") from None


_EFFORT_ON = {"reasoning_effort": "medium"}
_EFFORT_OFF = {"reasoning_effort": "none"}
_TEMPLATE_OFF = {"chat_template_kwargs": {"enable_thinking": False}}
_TEMPLATE_ON = {"chat_template_kwargs": {"enable_thinking": True}}
NO_THINKING: dict[str, Any] = _EFFORT_OFF | _TEMPLATE_OFF
"""For a server of unknown make that thinks unasked."""
_BY_PROVIDER = {
    "deepseek": Profile(
        thinking_on={"thinking": {"type": "enabled"}},
        thinking_off={"thinking": {"type": "disabled"}},
    ),
    "qwen": Profile(
        thinking_on={"enable_thinking": True},
        thinking_off={"enable_thinking": False},
        cap_field="max_completion_tokens",
    ),
    "openai": Profile(
        thinking_on=_EFFORT_ON | {"temperature": None},
        thinking_off=_EFFORT_OFF,
        cap_field="max_completion_tokens",
        sees=True,
    ),
    "azure": Profile(
        thinking_on=_EFFORT_ON | {"temperature": None}, thinking_off=_EFFORT_OFF, cap_field="max_completion_tokens"
    ),
    "openrouter": Profile(thinking_on={"reasoning": {"enabled": True}}, thinking_off={"reasoning": {"effort": "none"}}),
    "ollama": Profile(thinking_on=_EFFORT_ON, thinking_off=_EFFORT_OFF),
    "vllm": Profile(thinking_on=_TEMPLATE_ON, thinking_off=_TEMPLATE_OFF, batches=True),
    "llamacpp": Profile(thinking_on=_TEMPLATE_ON, thinking_off=_TEMPLATE_OFF),
    "lmstudio": Profile(json_mode=False, thinking_on=_EFFORT_ON, thinking_off=_EFFORT_OFF),
    "compatible": Profile(thinking_on=_TEMPLATE_ON),
    "local": Profile(style="steps", patterns=True, thinking_on={}, batches=True),
}


def profile_of(provider: str, name: str) -> Profile:
    profile = _BY_PROVIDER[provider]
    if provider == "deepseek":
        return profile.but(sees=name == "deepseek-flash")
    runs_gpt = provider in ("openai", "azure")
    if runs_gpt and name.startswith(("gpt-3", "gpt-4")):
        # These refuse even the field that turns thinking off.
        return profile.but(thinking_on=None, thinking_off={}, sees=name.startswith(("gpt-4o", "gpt-4.1")))
    if runs_gpt and ("astra" in name or name.startswith(("gpt-6.1-sol", "gpt-6.2-sol"))):
        no_temperature = {"temperature": None}  # These always think, and so take no temperature.
        return profile.but(thinking_on=no_temperature, thinking_off=no_temperature)
    if runs_gpt and re.match(r"o\d|gpt-5(?:$|-)(?!chat)", name):
        # Before gpt-5.1, thinking can be made short but not turned off.
        return profile.but(thinking_off={"reasoning_effort": "low", "temperature": None})
    if provider == "qwen" and name.startswith(("qwq", "qvq")):
        return profile.but(streams_only=True, json_mode=False, thinking_on={}, thinking_off={})
    if provider == "local" and "smollm2" in name.lower():
        return profile.but(english_only=True)
    return profile.but(cap_field="max_tokens") if name.startswith(("qwen-", "qwen2")) else profile
