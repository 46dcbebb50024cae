"""Every setting. An argument beats its `KEMRP_*` variable, which beats the default."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from platformdirs import user_cache_path
from pydantic import Field, Json, TypeAdapter, ValidationError, field_validator, model_validator
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from kemrp.core.errors import InputError

MOST_SAMPLES = 15
StyleName = Literal["json", "steps", "paper"]
JsonObject = Json[dict[str, Any]] | dict[str, Any]
# Thinking is long, and at temperature 0 it tends to loop.
_DEFAULTS_FOR_THINKING = {"max_tokens": 8192, "timeout": 1800.0, "temperature": 0.6}


class _Variables(EnvSettingsSource):
    def prepare_field_value(self, field_name: str, field: FieldInfo, value: Any, value_is_complex: bool) -> Any:
        """A variable of blanks is not set. JSON is left to its field, whose errors name the setting."""
        return (value or "").strip() or None


class Options(BaseSettings):
    """How a problem is solved. These are safe for a client of a served graph to choose."""

    model_config = SettingsConfigDict(env_prefix="KEMRP_", frozen=True, allow_inf_nan=False)

    mode: str = Field(
        "full", description="paper: as published. full: few calls. fast: one call. direct: one, with no concept shown."
    )
    rounds: int = Field(3, ge=0, le=10, description="Rounds of expanding and filtering the concepts (the paper's m).")
    max_grade: int | None = Field(None, ge=0, description="Leave out concepts above this school grade.")
    path_candidates: int | None = Field(
        None, ge=1, le=500, description="Paths kept on each side before pairs are scored: 32 in paper mode, else 4."
    )
    repair: bool = Field(True, description="Ask once more when the equations are faulty or disagree with the answer.")
    samples: int = Field(1, ge=1, le=MOST_SAMPLES, description="Solve up to this many times, and take a vote.")
    think: bool = Field(False, description="Let the model think before it solves: slower, and better on hard problems.")
    temperature: float = Field(0.0, ge=0, lt=2, description="The model's sampling temperature.")
    max_tokens: int = Field(2048, ge=1, le=65_536, description="The most tokens that one reply may have.")
    timeout: float = Field(300.0, gt=0, le=86_400, description="Seconds for one model call, retries included.")

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, _Variables(settings_cls)

    @model_validator(mode="before")
    @classmethod
    def _defaults_for_thinking(cls, given: dict[str, Any]) -> dict[str, Any]:
        with suppress(ValidationError):  # The field itself reports a bad value.
            if "think" in given and TypeAdapter(bool).validate_python(given["think"]):
                return _DEFAULTS_FOR_THINKING | given
        return given

    @field_validator("mode", "style", mode="before", check_fields=False)
    @classmethod
    def _any_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    @classmethod
    def read(cls, **given: Any) -> Self:
        """The settings, or a one-line error that names the bad one. None means not given."""
        if unknown := sorted(given.keys() - cls.model_fields.keys()):
            raise InputError(f"Unknown setting {unknown[0]!r}. The settings are: {', '.join(cls.model_fields)}.")
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            source = name if given.get(name) is not None else f"KEMRP_{name.upper()}"
            raise InputError(f"Bad value {fault['input']!r} for {source}: {fault['msg']}.") from None


class Settings(Options):
    """The options, and what only the owner of the process may choose: models, addresses and files."""

    model: str | None = Field(None, description="The chat model; by default a provider whose key is set, else local.")
    models: str | None = Field(None, description="The models that a served run may choose, separated by commas.")
    base_url: str | None = Field(None, description="The address of the model's server.")
    extra_body: JsonObject | None = Field(
        None, description="Fields to add to each request; null removes one of KEMRP's."
    )
    style: StyleName | None = Field(None, description="How a solution is asked for; by default the profile says.")
    profile: JsonObject | None = Field(None, description="Fields of the model's profile to override.")
    kg: str | None = Field(None, description="en, zh, or the path of a graph; by default the problem's language.")
    examples: str | None = Field(None, description="A file of solved problems, of which a close one is shown.")
    prompts: str | None = Field(None, description="A folder of templates that take the place of ours.")
    embedder: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", description="The embedding model's hub name."
    )
    chroma_url: str | None = Field(None, description="A Chroma server that workers share, for their vectors.")

    @field_validator("kg", "examples", "prompts", mode="before")
    @classmethod
    def _path_as_text(cls, path: object) -> object:
        return os.fspath(path) if isinstance(path, os.PathLike) else path

    @field_validator("models", mode="before")
    @classmethod
    def _list_as_text(cls, names: object) -> object:
        return ",".join(map(str, names)) if isinstance(names, list | tuple) else names

    @model_validator(mode="before")
    @classmethod
    def _first_on_offer_is_the_default(cls, given: dict[str, Any]) -> dict[str, Any]:
        offered = _names_in(str(cls._list_as_text(given.get("models")) or ""))
        return given | {"model": offered[0]} if offered and not given.get("model") else given

    @property
    def offered_models(self) -> list[str]:
        return _names_in(self.models or "")

    @property
    def profile_overrides(self) -> dict[str, Any]:
        return (self.profile or {}) | ({"style": self.style} if self.style else {})


def _names_in(text: str) -> list[str]:
    return [name.strip() for name in text.replace("，", ",").split(",") if name.strip()]


def cache_folder() -> Path:
    """For what can be made again: vectors, quantised models and the answers of an unfinished worksheet."""
    folder = Path(os.environ.get("KEMRP_CACHE_DIR") or user_cache_path("kemrp")).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use the cache folder {folder} ({error.strerror}): set KEMRP_CACHE_DIR.") from None
    return folder
