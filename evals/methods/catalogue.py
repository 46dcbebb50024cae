"""The methods by name, and what each one uses. docs/experiments.md describes them."""

import re
from dataclasses import dataclass
from typing import Any, get_args

from kemrp.core.errors import InputError
from kemrp.core.settings import Mode, Options
from kemrp.prompts import workflow
from kemrp.prompts.templates import Prompt

BASELINES = ("io", "cot", "retrieval", "mindmap")
MODES = get_args(Mode)
ABLATIONS = ("no-concepts", "no-paths")
CONTROLS = ("no-graph", "placebo", "self-consistency")

_NAME = re.compile(rf"(?:({'|'.join(MODES)})\+)?(?:({'|'.join(ABLATIONS + CONTROLS)})|m([0-9]|10))")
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

    @property
    def runs_workflow(self) -> bool:
        return self.kind not in (*BASELINES, "self-consistency")

    @property
    def uses_graph(self) -> bool:
        return self.kind not in ("io", "cot", "self-consistency", "no-graph")

    @property
    def follows(self) -> str | None:
        """The method whose number of calls this one takes."""
        return self.options.mode if self.kind == "self-consistency" and self.samples is None else None

    def templates(self, small: bool) -> list[str]:
        """The prompts that it may send, to a small model or another."""
        if self.kind == "io":
            return ["io"]
        if self.kind == "mindmap":
            return ["mindmap_extract", "mindmap_evidence", "mindmap_answer"]
        if not self.runs_workflow:
            return ["reason_small" if small else "cot"]
        mode = self.options.mode
        usual = workflow.REASON_SMALL if small else workflow.REASON
        prompts: list[Prompt[Any]] = [workflow.REASON_PAPER if mode == "paper" else usual]
        if self.uses_graph and mode != "fast":
            prompts += [workflow.EXTRACT, workflow.JUDGE if mode == "paper" else workflow.FILTER, workflow.ENDPOINTS]
        if self.options.second_opinion:
            prompts.append(workflow.SECOND_OPINION_SMALL if small else workflow.SECOND_OPINION)
        repair = "pick_option" if small else "repair"
        return [prompt.name for prompt in prompts] + ([repair] if self.options.repair else [])


def parse_methods(names: str, options: Options) -> list[Method]:
    """The methods of a list such as `cot,full,paper+m1`, each after the one that it follows."""
    distinct = dict.fromkeys(filter(None, re.split(r"[,，\s]+", names.lower().replace("_", "-"))))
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

    if name in BASELINES:
        return Method(name, name, options())
    if name in MODES:
        return Method(name, "kemrp", options(mode=name))
    if fixed := _FIXED_VOTE.fullmatch(name):
        return Method(name, "self-consistency", options(), int(fixed[1]))
    if not (found := _NAME.fullmatch(name)):
        raise InputError(
            f"Unknown method {name!r}. The methods are: {', '.join(BASELINES + MODES + ABLATIONS + CONTROLS)}, "
            "and forms such as fast+placebo, paper+m2 and self-consistency-5."
        )
    mode, kind, rounds = found.groups()
    mode = mode or (given.mode if kind in CONTROLS else "paper")
    if rounds:
        return Method(name, "kemrp", options(mode=mode, rounds=int(rounds)))
    return Method(name, kind, options(mode=mode))
