"""The methods by name, and what each one uses. docs/researchers.md describes them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kemrp.core.errors import InputError
from kemrp.core.settings import Options
from kemrp.evals.methods import baselines, mindmap
from kemrp.evals.methods.attempts import Attempt
from kemrp.evals.methods.controls import changed_mode
from kemrp.evals.methods.own import OwnMethod, load_method
from kemrp.kg.retrieval.library import Library
from kemrp.models.profiles import Profile
from kemrp.nodes.modes import known_modes, mode_named
from kemrp.nodes.toolkit import Mode
from kemrp.prompts.baselines import COT, IO
from kemrp.prompts.templates import Calls


class Baseline(NamedTuple):
    run: Callable[[Attempt], None]
    calls: Callable[[Profile], Calls]
    uses_graph: bool = False


BASELINES = {
    "io": Baseline(baselines.answer_directly, lambda _: {IO: 1}),
    "cot": Baseline(baselines.step_by_step, baselines.cot_calls),
    "retrieval": Baseline(baselines.with_retrieval, baselines.cot_calls, uses_graph=True),
    "mindmap": Baseline(mindmap.mindmap, lambda _: mindmap.CALLS, uses_graph=True),
}
_VOTE = Baseline(baselines.self_consistency, baselines.cot_calls)
ABLATIONS = ("no-concepts", "no-paths")
CONTROLS = ("no-graph", "placebo", "self-consistency")
_ALL_CONTROLS = (*CONTROLS, "random-examples")

_NAME = re.compile(rf"(?:([\w-]+)\+)?(?:({'|'.join(ABLATIONS + _ALL_CONTROLS)})|m([0-9]|10))")
_FIXED_VOTE = re.compile(r"self-consistency-([1-9][0-9]?)")


@dataclass(frozen=True)
class Method:
    name: str
    """As the user wrote it; also the name of its folder."""
    kind: str
    """A baseline, an ablation, a control, or `kemrp` for the workflow as it is."""
    options: Options
    samples: int | None = None
    """For self-consistency: how many; None for as many as `options.mode` made calls on the same problem."""
    own: OwnMethod | None = None

    @property
    def baseline(self) -> Baseline | None:
        """None for a method that runs the workflow."""
        if self.own:
            return Baseline(self.own.run, lambda _: {COT: 1})
        return _VOTE if self.kind == "self-consistency" else BASELINES.get(self.kind)

    @property
    def uses_graph(self) -> bool:
        return self.baseline.uses_graph if self.baseline else self.kind != "no-graph"

    @property
    def follows(self) -> str | None:
        """The method whose number of calls this one takes."""
        return self.options.mode if self.kind == "self-consistency" and self.samples is None else None

    def mode(self, seed: int = 0, library: Library | None = None) -> Mode:
        return changed_mode(mode_named(self.options.mode), self.kind, seed, library)

    def calls(self, profile: Profile) -> Calls:
        """For one problem, with every round run and no repair."""
        workflow_calls = self.mode().all_calls(self.options, profile)
        if not self.baseline:
            return workflow_calls
        repeats = sum(workflow_calls.values()) if self.follows else self.samples or 1
        return {prompt: count * repeats for prompt, count in self.baseline.calls(profile).items()}


def parse_methods(names: str, options: Options) -> list[Method]:
    """The methods of a list such as `cot,full,paper+m1`, each after the one that it follows."""
    mode_named(options.mode)
    written = filter(None, re.split(r"[,，\s]+", names))
    distinct = dict.fromkeys(name if ":" in name else name.lower().replace("_", "-") for name in written)
    if not (methods := [_parse(name, options) for name in distinct]):
        raise InputError("Name at least one method, such as --method cot,fast.")
    for method in methods:
        if method.follows and method.follows not in distinct:
            raise InputError(
                f"{method.name} takes as many calls as {method.follows}: add {method.follows} to --method, "
                "or fix their number, as in self-consistency-5."
            )
    return sorted(methods, key=lambda method: method.follows is not None)


def _parse(name: str, given: Options) -> Method:
    def options(**changes: Any) -> Options:
        return Options.model_construct(**{field: getattr(given, field) for field in Options.model_fields} | changes)

    if ":" in name:  # A folder's name can hold neither a colon nor a slash.
        return Method(re.sub(r"(?:\.py)?:", ".", Path(name).name), "own", options(), own=load_method(name))
    if name in BASELINES:
        return Method(name, name, options())
    modes = {mode.replace("_", "-"): mode for mode in known_modes()}
    if name in modes:
        return Method(name, "kemrp", options(mode=modes[name]))
    if fixed := _FIXED_VOTE.fullmatch(name):
        return Method(name, "self-consistency", options(), int(fixed[1]))
    if not (found := _NAME.fullmatch(name)) or found[1] not in (None, *modes):
        raise InputError(
            f"Unknown method {name!r}. The methods are: {', '.join([*BASELINES, *modes, *ABLATIONS, *_ALL_CONTROLS])}, "
            "and forms such as fast+placebo, paper+m2, self-consistency-5 and module:function."
        )
    mode, kind, rounds = found.groups()
    mode = modes.get(mode) or (given.mode if kind in _ALL_CONTROLS else "paper")
    if rounds:
        return Method(name, "kemrp", options(mode=mode, rounds=int(rounds)))
    return Method(name, kind, options(mode=mode))
