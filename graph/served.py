"""The workflow for a LangGraph server or a host graph. Models and files come only from the process's environment."""

from functools import lru_cache

from kemrp.core.settings import Options, Settings
from kemrp.graph.wiring import wire
from kemrp.nodes.resources import Resources
from kemrp.nodes.toolkit import Toolkit


def _toolkit_for(context: object) -> Toolkit:
    options = context if isinstance(context, Options) else Options.read()
    return Toolkit(_resources(Settings.read().model_dump_json()), options)


@lru_cache(1)
def _resources(settings: str) -> Resources:
    return Resources(Settings.model_validate_json(settings))


graph = wire(Options, _toolkit_for).compile(name="kemrp")
