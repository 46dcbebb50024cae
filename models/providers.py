"""Which model a `--model` value means, and what its provider needs in a request."""

import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from kemrp.core.errors import InputError
from kemrp.core.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Provider:
    key_variable: str
    base_url: str = ""
    domain: str = ""
    default_model: str = ""
    thinking_off: dict[str, Any] = field(default_factory=dict)
    thinking_on: dict[str, Any]
    cap_field: str = "max_completion_tokens"


PROVIDERS = {
    "deepseek": Provider(
        key_variable="DEEPSEEK_API_KEY",
        base_url="https://api.deepseek.com",
        domain="deepseek.com",
        default_model="deepseek-flash",
        thinking_off={"thinking": {"type": "disabled"}},
        thinking_on={"thinking": {"type": "enabled"}},
        cap_field="max_tokens",
    ),
    "qwen": Provider(
        key_variable="DASHSCOPE_API_KEY",
        base_url="https://dashscope.aliyuncs.com/compatible-mode/v1",
        domain="aliyuncs.com",
        default_model="qwen3.8-flash",
        thinking_off={"enable_thinking": False},
        thinking_on={"enable_thinking": True},
    ),
    "openai": Provider(
        key_variable="OPENAI_API_KEY",
        base_url="https://api.openai.com/v1",
        domain="openai.com",
        default_model="gpt-6-luna",
        thinking_off={"reasoning_effort": "none"},
        thinking_on={"reasoning_effort": "medium", "temperature": None},
    ),
    "compatible": Provider(
        key_variable="KEMRP_API_KEY",
        thinking_on={"chat_template_kwargs": {"enable_thinking": True}},
        cap_field="max_tokens",
    ),
}
PAPER_MODELS = {"gpt-4o": "openai", "gpt-3.5-turbo": "openai", "deepseek-chat": "deepseek", "qwen-turbo": "qwen"}
_CHOICES = f"deepseek, qwen or openai (each with an optional :NAME), compatible:NAME, local, {', '.join(PAPER_MODELS)}"


@dataclass(frozen=True, kw_only=True)
class ModelChoice:
    provider: str
    name: str
    base_url: str = ""
    key: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}" if self.name else self.provider

    @property
    def never_thinks(self) -> bool:
        return self.provider == "openai" and self.name.startswith(("gpt-3", "gpt-4"))

    def request_fields(self, temperature: float, max_tokens: int, think: bool = False) -> dict[str, Any]:
        provider = PROVIDERS[self.provider]
        cap_field = "max_tokens" if self.name.startswith(("qwen-", "qwen2")) else provider.cap_field
        fields = {cap_field: max_tokens, "temperature": temperature}
        if self.never_thinks:
            return fields  # These refuse the field that turns thinking off.
        if self.provider == "openai" and ("astra" in self.name or self.name.startswith(("gpt-6.1-sol", "gpt-6.2-sol"))):
            return {cap_field: max_tokens}  # These always think, and so take no temperature.
        return fields | (provider.thinking_on if think else provider.thinking_off)


def choose_model(settings: Settings) -> ModelChoice:
    """The model that the settings name, with its key and address. Nothing is loaded and no call is made."""
    provider_name, name = _split(settings.model or _default_provider(settings))
    if provider_name == "local":
        return ModelChoice(provider="local", name=name)
    provider = PROVIDERS[provider_name]
    if not (name := name or provider.default_model):
        raise InputError("Name the server's model: compatible:NAME.")
    key = os.environ.get(provider.key_variable, "").strip()
    if not key and provider.domain:
        raise InputError(f"{provider.key_variable} is not set. Set it, or use --model local, which needs no key.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{provider.key_variable} holds a character that no key has: copy the key again.")
    return ModelChoice(provider=provider_name, name=name, base_url=_base_url(provider_name, settings), key=key)


def _default_provider(settings: Settings) -> str:
    if settings.base_url:  # Guessing could send a provider's key to a server that is not theirs.
        raise InputError("A base URL needs a model too, such as --model compatible:NAME.")
    keyed = (name for name, each in PROVIDERS.items() if each.domain and os.environ.get(each.key_variable, "").strip())
    return next(keyed, "local")


def _split(model: str) -> tuple[str, str]:
    provider, _, name = (part.strip() for part in model.partition(":"))
    provider = provider.lower()
    if provider in PAPER_MODELS and not name:
        return PAPER_MODELS[provider], provider
    if provider != "local" and provider not in PROVIDERS:
        raise InputError(f"Unknown model {model!r}. Use {_CHOICES}.")
    return provider, name


def _base_url(provider_name: str, settings: Settings) -> str:
    provider, url = PROVIDERS[provider_name], settings.base_url
    # KEMRP_BASE_URL belongs to KEMRP_MODEL: an option that picks another provider must not send its key there.
    usual_model = os.environ.get("KEMRP_MODEL", "").strip()
    if provider.domain and usual_model and url == os.environ.get("KEMRP_BASE_URL", "").strip():
        usual_provider = usual_model.partition(":")[0].lower()
        if PAPER_MODELS.get(usual_provider, usual_provider) not in (provider_name, "local"):
            url = None
    if not (url := url or provider.base_url):
        raise InputError("A compatible model needs --base-url, such as http://localhost:11434/v1.")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("The base URL must look like http://localhost:11434/v1.")
    if parts.username or parts.password:
        raise InputError(f"Put the key in {provider.key_variable}, not in the base URL.")
    for owner, other in PROVIDERS.items():
        if (
            provider.domain
            and other.domain not in ("", provider.domain)
            and f".{parts.hostname}".endswith(f".{other.domain}")
        ):
            raise InputError(f"{parts.hostname} belongs to {owner}, so {provider.key_variable} is not sent there.")
    return url
