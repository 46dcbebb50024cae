"""Where the methods run. LocalEngine runs them in this process, and remote.py sends them to a server."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Protocol

from kemrp.core.errors import InputError
from kemrp.core.language import Language
from kemrp.core.solution import Solution
from kemrp.evals.methods.attempts import Attempt, Budget, Replies
from kemrp.evals.methods.catalogue import Method
from kemrp.evals.methods.controls import WithoutGraph, after_briefing
from kemrp.evals.records import Result
from kemrp.evals.running import fingerprints
from kemrp.evals.running.leaks import ProblemsUnderTest
from kemrp.kg.retrieval.library import Library
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.maths.reasons import Why
from kemrp.nodes.resources import Resources
from kemrp.nodes.state import State
from kemrp.problems.reader import Problem
from kemrp.prompts.templates import overridden_by

_PROBLEMS_IN_FLIGHT = 512
_SPEED_ONLY = ("at_once", "batches", "streams_only")
_FINDINGS = {"concepts", "shown", "paths", "notes"}
_SOLVED = {"answer", "stated_answer", "repaired", "equations", "path", "links", "confidence", "votes"}
log = logging.getLogger("kemrp")


class Engine(Protocol):
    @property
    def jobs(self) -> int:
        """How many problems to work on at once, unless the user says."""

    def hold_out(self, problems: Sequence[Problem]) -> None:
        """See that none of these problems is shown as a solved example."""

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
        return self.resources.chat.profile.at_once

    def hold_out(self, problems: Sequence[Problem]) -> None:
        if not (library := self.resources.library):
            return
        under_test = ProblemsUnderTest(text for each in problems for text in (each.text, each.question))
        kept = [example for example in library.examples if example.problem not in under_test]
        if left_out := len(library.examples) - len(kept):
            log.warning("%d of the examples are problems under test, and are left out.", left_out)
            self.resources.library = Library(kept) if kept else None

    def describe(self, method: Method, languages: Sequence[Language]) -> dict[str, Any]:
        chat, settings = self.resources.chat, self.resources.settings
        used = {"extra_body", *(["embedder"] if method.uses_graph else [])}
        chosen = fingerprints.method_settings(method) | settings.model_dump(include=used, exclude_none=True)
        if (library := self.resources.library) and method.uses_graph and not method.baseline:
            chosen["examples"] = fingerprints.library_hash(library.examples)
        elif method.kind == "random-examples" and not any(self.resources.graph(each).stories for each in languages):
            raise InputError("random-examples draws from solved problems, and the graph has none: add --examples FILE.")
        overrides = {name: value for name, value in settings.profile_overrides.items() if name not in _SPEED_ONLY}
        with overridden_by(settings.prompts):
            prompt_hash = fingerprints.prompt_hash(method, chat.profile, languages)
        return {
            "model": str(chat.choice),
            "settings": chosen | ({"profile": overrides} if overrides else {}),
            "prompt_hash": prompt_hash,
            "graph_hash": fingerprints.graph_hash(map(self.resources.graph, languages)) if method.uses_graph else None,
        }

    def warm_up(self, method: Method, languages: Sequence[Language]) -> None:
        for language in languages if method.uses_graph else []:
            self.resources.retriever(language, method.options.max_grade).match_problem("1 + 1")

    def attempt(self, method: Method, result: Result, budget: Budget, seed: int, samples: int) -> None:
        def keep_findings(state: State, _: Retriever) -> State:
            result.similar = (state["similar"] or {}).get("problem")
            note_findings(result, state)  # Now, since a solve that fails later returns nothing.
            return {}

        mode = after_briefing(after_briefing(method.mode(seed, self.resources.library), _hold_out_story), keep_findings)
        attempt = (Attempt if method.uses_graph else WithoutGraph)(
            self.resources,
            method.options,
            lambda _: mode,
            result=result,
            budget=budget,
            seed=seed,
            samples=samples,
            earlier=self._replies_on(result.id),
        )
        try:
            if method.baseline:
                with overridden_by(self.resources.settings.prompts):
                    method.baseline.run(attempt)
            else:
                note_solution(result, attempt.solve())
        finally:
            note_usage(result, attempt.usage.model_dump())


def _hold_out_story(state: State, _: Retriever) -> State:
    """The graph's own table of problems may hold the problem under test, with its answer."""
    similar = state["similar"]
    return State(similar=None) if similar and similar["problem"] in ProblemsUnderTest([state["problem"]]) else {}


def note_findings(result: Result, state: Mapping[str, Any]) -> None:
    for name in _FINDINGS & state.keys():
        setattr(result, name, state[name])


def note_solution(result: Result, solution: Solution) -> None:
    for name in _FINDINGS | _SOLVED:
        setattr(result, name, getattr(solution, name))
    result.status = None if solution.status_reason == Why.NO_CHECK.text(solution.language) else solution.status


def note_usage(result: Result, usage: Mapping[str, int]) -> None:
    for name in ("calls", "input_tokens", "output_tokens"):
        setattr(result, name, usage.get(name, 0))
