"""Which model a `--model` value means, with its key and address."""

import os
from dataclasses import dataclass, field

from kemrp.core.addresses import read_url
from kemrp.core.environment import refuse_redirected_key
from kemrp.core.errors import InputError
from kemrp.core.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Provider:
    key_variable: str
    base_url: str = ""
    domain: str = ""
    """Set for a provider that is the default when its key is set. Another such provider's key is never sent there."""
    default_model: str = ""
    needs_key: bool = True


PROVIDERS = {
    "deepseek": Provider(
        key_variable="DEEPSEEK_API_KEY",
        base_url="https://api.deepseek.com",
        domain="deepseek.com",
        default_model="deepseek-flash",
    ),
    "qwen": Provider(
        key_variable="DASHSCOPE_API_KEY",
        base_url="https://dashscope.aliyuncs.com/compatible-mode/v1",
        domain="aliyuncs.com",
        default_model="qwen3.8-flash",
    ),
    "openai": Provider(
        key_variable="OPENAI_API_KEY",
        base_url="https://api.openai.com/v1",
        domain="openai.com",
        default_model="gpt-6-luna",
    ),
    "azure": Provider(key_variable="AZURE_OPENAI_API_KEY"),
    "openrouter": Provider(key_variable="OPENROUTER_API_KEY", base_url="https://openrouter.ai/api/v1"),
    "ollama": Provider(key_variable="OLLAMA_API_KEY", base_url="http://localhost:11434/v1", needs_key=False),
    "vllm": Provider(key_variable="VLLM_API_KEY", base_url="http://localhost:8000/v1", needs_key=False),
    "llamacpp": Provider(key_variable="LLAMA_API_KEY", base_url="http://localhost:8080/v1", needs_key=False),
    "lmstudio": Provider(key_variable="LMSTUDIO_API_KEY", base_url="http://localhost:1234/v1", needs_key=False),
    "compatible": Provider(key_variable="KEMRP_API_KEY", needs_key=False),
}
PAPER_MODELS = {"gpt-4o": "openai", "gpt-3.5-turbo": "openai", "deepseek-chat": "deepseek", "qwen-turbo": "qwen"}
_CHOICES = (
    "deepseek, qwen or openai (each with an optional :NAME), azure, openrouter, ollama, vllm, llamacpp, lmstudio or "
    f"compatible (each with :NAME), local, {', '.join(PAPER_MODELS)}"
)


@dataclass(frozen=True, kw_only=True)
class ModelChoice:
    provider: str
    name: str
    base_url: str = ""
    key: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}" if self.name else self.provider


def choose_model(settings: Settings) -> ModelChoice:
    """The model that the settings name, with its key and address. Nothing is loaded and no call is made."""
    provider_name, name = provider_and_name(settings)
    if provider_name == "local":
        return ModelChoice(provider="local", name=name)
    provider = PROVIDERS[provider_name]
    if not (name := name or provider.default_model):
        raise InputError(f"Name the server's model: {provider_name}:NAME.")
    key = os.environ.get(provider.key_variable, "").strip()
    if not key and provider.needs_key:
        raise InputError(f"{provider.key_variable} is not set. Set it, or use --model local, which needs no key.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{provider.key_variable} holds a character that no key has: copy the key again.")
    url = _base_url(provider_name, settings)
    if url != provider.base_url and url == os.environ.get("KEMRP_BASE_URL", "").strip():
        refuse_redirected_key(provider.key_variable, "KEMRP_BASE_URL")
    return ModelChoice(provider=provider_name, name=name, base_url=url, key=key)


def _default_provider(settings: Settings) -> str:
    if settings.base_url:  # Guessing could send a provider's key to a server that is not theirs.
        raise InputError("A base URL needs a model too, such as --model compatible:NAME.")
    keyed = (name for name, each in PROVIDERS.items() if each.domain and os.environ.get(each.key_variable, "").strip())
    return next(keyed, "local")


def provider_and_name(settings: Settings) -> tuple[str, str]:
    """The name is empty where the provider's default is meant. No key is needed for this."""
    model = settings.model or _default_provider(settings)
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
    if provider_name != "compatible" and usual_model and url == os.environ.get("KEMRP_BASE_URL", "").strip():
        usual_provider = usual_model.partition(":")[0].lower()
        if PAPER_MODELS.get(usual_provider, usual_provider) not in (provider_name, "local"):
            url = None
    if not (url := url or provider.base_url):
        example = (
            "https://RESOURCE.openai.azure.com/openai/v1" if provider_name == "azure" else "http://localhost:11434/v1"
        )
        raise InputError(f"{provider_name}:NAME needs --base-url, such as {example}.")
    parts = read_url(url, "the base URL", "http://localhost:11434/v1", key_variable=provider.key_variable, query=True)
    for owner, other in PROVIDERS.items():
        if (
            provider.domain
            and other.domain not in ("", provider.domain)
            and f".{parts.hostname}".endswith(f".{other.domain}")
        ):
            raise InputError(f"{parts.hostname} belongs to {owner}, so {provider.key_variable} is not sent there.")
    return url
