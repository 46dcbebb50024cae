"""KEMRP solves math word problems with a concept graph, and checks the arithmetic exactly.

Each name is imported on first use, so that `import kemrp` loads no model and no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kemrp.agents.tools import as_check_tool, as_concepts_tool, as_diagnose_tool, as_tool
    from kemrp.core.errors import AccessError, InputError, KemrpError, ModelError
    from kemrp.core.solution import Event, Findings, Solution
    from kemrp.core.verdicts import CheckedWorking, Comparison, Diagnosis
    from kemrp.maths.answers.grading import compare_answers
    from kemrp.maths.working.checking import check
    from kemrp.solver import Solver, asolve, diagnose, solve

__all__ = [
    "AccessError",
    "CheckedWorking",
    "Comparison",
    "Diagnosis",
    "Event",
    "Findings",
    "InputError",
    "KemrpError",
    "ModelError",
    "Solution",
    "Solver",
    "as_check_tool",
    "as_concepts_tool",
    "as_diagnose_tool",
    "as_tool",
    "asolve",
    "check",
    "compare_answers",
    "diagnose",
    "solve",
]

_MODULES = {
    "core.errors": ("AccessError", "InputError", "KemrpError", "ModelError"),
    "core.solution": ("Event", "Findings", "Solution"),
    "solver": ("Solver", "asolve", "diagnose", "solve"),
    "agents.tools": ("as_check_tool", "as_concepts_tool", "as_diagnose_tool", "as_tool"),
    "core.verdicts": ("CheckedWorking", "Comparison", "Diagnosis"),
    "maths.answers.grading": ("compare_answers",),
    "maths.working.checking": ("check",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
