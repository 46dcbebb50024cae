"""KEMRP solves math word problems with a concept graph, and checks the arithmetic exactly.

Each name is imported on first use, so that `import kemrp` loads no model and no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kemrp.agents.tools import as_concepts_tool, as_tool
    from kemrp.core.errors import AccessError, InputError, KemrpError, ModelError
    from kemrp.core.solution import Findings, Solution
    from kemrp.solver import Solver, asolve, solve

__all__ = [
    "AccessError",
    "Findings",
    "InputError",
    "KemrpError",
    "ModelError",
    "Solution",
    "Solver",
    "as_concepts_tool",
    "as_tool",
    "asolve",
    "solve",
]

_MODULES = {
    "core.errors": ("AccessError", "InputError", "KemrpError", "ModelError"),
    "core.solution": ("Findings", "Solution"),
    "solver": ("Solver", "asolve", "solve"),
    "agents.tools": ("as_concepts_tool", "as_tool"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
