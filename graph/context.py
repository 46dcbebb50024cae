"""What the caller of a compiled workflow may choose, and the models and graphs that it then runs with."""

import threading
from functools import lru_cache
from typing import Any, ClassVar

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from kemrp.core.settings import Options, Settings
from kemrp.nodes.modes import known_modes, mode_named
from kemrp.nodes.resources import Resources

_resources_lock = threading.Lock()


def _show_own_defaults(schema: dict[str, Any], context: "type[Context]") -> None:
    """Studio fills its form from the schema and sends every field, which would override the owner's settings."""
    settings, fields = context.own_settings(), schema["properties"]
    for name in Options.model_fields:
        fields[name]["default"] = getattr(settings, name)
    fields["mode"]["enum"] = list(known_modes())
    if offered := settings.offered_models:
        fields["model"] = {"description": fields["model"]["description"], "enum": offered, "type": "string"}
    else:
        del fields["model"]


class Context(Options):
    """How a problem is solved. The concept graph, and the models on offer, are the owner's choice."""

    model_config = SettingsConfigDict(json_schema_extra=_show_own_defaults)
    bound: ClassVar[Resources | None] = None
    """A Solver's models and graphs. Without them, they come from the process's environment."""

    model: str | None = Field(None, description="One of the models on offer.")

    def __init__(self, /, **given: Any) -> None:
        settings = self.own_settings()
        model = given.pop("model", None) if settings.offered_models else None
        own = settings.model_dump(include=set(Options.model_fields), exclude_unset=True) if self.bound else {}
        chosen = {name: value for name, value in given.items() if value is not None}
        # Through `read`, so that a client gets one line and not pydantic's report.
        fields = Options.read(**own | chosen).model_dump(exclude_unset=True)
        fields["model"] = model
        super().__init__(**fields)
        mode_named(self.mode)

    @classmethod
    def own_settings(cls) -> Settings:
        return cls.bound.settings if cls.bound else Settings.read()

    @classmethod
    def resources(cls) -> Resources:
        with _resources_lock:  # Runs that start together must not load a model each.
            return cls.bound or _from_environment(Settings.read().model_dump_json())


def context_bound_to(resources: Resources) -> type[Context]:
    class BoundContext(Context):
        """How a problem is solved. The defaults are the Solver's settings."""

        bound = resources

    return BoundContext


@lru_cache(1)
def _from_environment(settings: str) -> Resources:
    return Resources(Settings.model_validate_json(settings))
