"""Where the methods run. This file's engine runs them in this process; remote.py's sends them to a server."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Protocol

from kemrp.core.language import Language
from kemrp.core.solution import Solution
from kemrp.evals.methods import baselines
from kemrp.evals.methods.attempts import Attempt, Budget, Replies
from kemrp.evals.methods.catalogue import Method
from kemrp.evals.methods.controls import altered
from kemrp.evals.methods.mindmap import mindmap
from kemrp.evals.records import Result
from kemrp.evals.running import fingerprints
from kemrp.graph.running import solve_problem
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.resources import Resources
from kemrp.nodes.state import State

_BASELINES = {
    "io": baselines.answer_directly,
    "cot": baselines.step_by_step,
    "retrieval": baselines.with_retrieval,
    "mindmap": mindmap,
}
_PROBLEMS_IN_FLIGHT = 512
_FINDINGS = {"concepts", "shown", "paths", "notes"}
_SOLVED = {"answer", "stated_answer", "repaired", "second_opinion", "equations", "path", "links"}


class Engine(Protocol):
    @property
    def jobs(self) -> int:
        """How many problems to work on at once, unless the user says."""

    def describe(self, method: Method, languages: Sequence[Language]) -> dict[str, Any]:
        """The manifest's `model`, `settings` and hashes of prompts and graph."""

    def warm_up(self, method: Method, languages: Sequence[Language]) -> None:
        """Load what the method needs, so that no problem's time includes it."""

    def attempt(self, method: Method, result: Result, budget: Budget, seed: int, samples: int) -> None:
        """Fill in the result, which holds the question. What was learned before a ModelError stays in it."""


class LocalEngine:
    def __init__(self, resources: Resources, reuse_replies: bool = False) -> None:
        self.resources = resources
        # Methods take a problem in turn, so only the problems in flight need their replies kept.
        self._replies_on: Callable[[str], Replies | None] = lru_cache(_PROBLEMS_IN_FLIGHT)(
            lambda _: {} if reuse_replies else None
        )

    @property
    def jobs(self) -> int:
        return self.resources.chat.parallel_calls

    def describe(self, method: Method, languages: Sequence[Language]) -> dict[str, Any]:
        chat, settings = self.resources.chat, self.resources.settings
        used = {"extra_body", *(["embedder"] if method.uses_graph else [])}
        return {
            "model": str(chat.choice),
            "settings": fingerprints.method_settings(method) | settings.model_dump(include=used, exclude_none=True),
            "prompt_hash": fingerprints.prompt_hash(method, chat.small, languages),
            "graph_hash": fingerprints.graph_hash(map(self.resources.graph, languages)) if method.uses_graph else None,
        }

    def warm_up(self, method: Method, languages: Sequence[Language]) -> None:
        for language in languages if method.uses_graph else []:
            self.resources.retriever(language, method.options.max_grade).match_problem("1 + 1")

    def attempt(self, method: Method, result: Result, budget: Budget, seed: int, samples: int) -> None:
        def alter(state: State, retriever: Retriever) -> State:
            update = altered(method.kind, state, retriever, seed)
            note_findings(result, state | update)
            return update

        attempt = Attempt(
            self.resources,
            method.options,
            use_graph=method.uses_graph,
            alter=alter,
            result=result,
            budget=budget,
            earlier=self._replies_on(result.id),
        )
        try:
            if method.runs_workflow:
                note_solution(result, solve_problem(result.problem, attempt))
            elif method.kind == "self-consistency":
                baselines.self_consistency(attempt, samples, seed)
            else:
                _BASELINES[method.kind](attempt)
        finally:
            note_usage(result, attempt.usage.model_dump())


def note_findings(result: Result, state: Mapping[str, Any]) -> None:
    for name in _FINDINGS & state.keys():
        setattr(result, name, state[name])


def note_solution(result: Result, solution: Solution) -> None:
    for name in _FINDINGS | _SOLVED:
        setattr(result, name, getattr(solution, name))
    result.status = None if solution.mode == "paper" else solution.status


def note_usage(result: Result, usage: Mapping[str, int]) -> None:
    for name in ("calls", "input_tokens", "output_tokens"):
        setattr(result, name, usage.get(name, 0))
