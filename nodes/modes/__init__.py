"""Modes: how each stage of the workflow is done. Each file here that defines `MODE` is a mode, under its own name."""

import pkgutil
from functools import cache
from importlib import import_module

from kemrp.core.errors import InputError
from kemrp.nodes.toolkit import Mode


@cache
def known_modes() -> dict[str, Mode]:
    modules = {file.name: import_module(f"{__name__}.{file.name}") for file in pkgutil.iter_modules(__path__)}
    return {name: module.MODE for name, module in modules.items() if hasattr(module, "MODE")}


def mode_named(name: str) -> Mode:
    if name not in (modes := known_modes()):
        raise InputError(f"Bad value {name!r} for mode (or KEMRP_MODE). The modes are: {', '.join(modes)}.")
    return modes[name]
