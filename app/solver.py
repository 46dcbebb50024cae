"""Solving from Python."""

import asyncio
import os
from collections.abc import Sequence
from typing import Any, cast

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from kemrp.core.settings import Settings
from kemrp.core.solution import Findings, Solution
from kemrp.core.verdicts import Diagnosis
from kemrp.graph.diagnosing import diagnose_attempt
from kemrp.graph.running import find_concepts, solve_problem
from kemrp.kg.concepts import ConceptGraph
from kemrp.nodes.diagnosis.state import Attempt
from kemrp.nodes.resources import Resources
from kemrp.nodes.toolkit import Toolkit


class Solver:
    """Keeps a model and a graph loaded. One Solver serves many threads.

    `model`, `embedder` and `kg` take a name, as on the command line, or an object. The other settings are those of
    docs/settings.md; one that is left out comes from its `KEMRP_*` variable.
    """

    def __init__(
        self,
        model: str | BaseChatModel | None = None,
        *,
        embedder: str | Embeddings | None = None,
        kg: str | os.PathLike[str] | ConceptGraph | None = None,
        **settings: Any,
    ) -> None:
        self._resources = Resources(
            Settings.read(
                model=None if isinstance(model, BaseChatModel) else model,
                embedder=None if isinstance(embedder, Embeddings) else embedder,
                kg=None if isinstance(kg, ConceptGraph) else kg,
                **settings,
            ),
            model if isinstance(model, BaseChatModel) else None,
            embedder if isinstance(embedder, Embeddings) else None,
            kg if isinstance(kg, ConceptGraph) else None,
        )

    def solve(self, problem: str, *, config: RunnableConfig | None = None) -> Solution:
        """The solution, or a KemrpError. `config` carries LangChain callbacks, tags and metadata."""
        return solve_problem(problem, self._toolkit(), config)

    async def asolve(self, problem: str, *, config: RunnableConfig | None = None) -> Solution:
        return await asyncio.to_thread(self.solve, problem, config=config)

    def concepts(self, problem: str, *, config: RunnableConfig | None = None) -> Findings:
        """The concepts, rules and paths, with no answer. In `fast` mode no chat model is needed."""
        return find_concepts(problem, self._toolkit(), config)

    def diagnose(
        self,
        problem: str,
        working: str | Sequence[str] = "",
        answer: str = "",
        reference: str = "",
        *,
        key: str = "",
        suggest: bool = False,
        config: RunnableConfig | None = None,
    ) -> Diagnosis:
        """Marks a pupil's answer or working. `reference` is a right solution; with it, no chat model is needed.

        Without it KEMRP solves the problem, and must agree with `key`, the teacher's answer, if there is one. With
        `suggest`, the model guesses at a cause that cannot be reproduced.
        """
        steps = list(working) if isinstance(working, tuple) else cast(str, working)
        attempt = Attempt(problem=problem, working=steps, answer=answer, reference=reference, key=key, suggest=suggest)
        return diagnose_attempt(attempt, self._toolkit(), config)

    def _toolkit(self) -> Toolkit:
        return Toolkit(self._resources, self._resources.settings)


def solve(problem: str, **settings: Any) -> Solution:
    """Solve one problem. The settings are those of `Solver`."""
    return Solver(**settings).solve(problem)


def diagnose(
    problem: str,
    working: str | Sequence[str] = "",
    answer: str = "",
    reference: str = "",
    *,
    key: str = "",
    suggest: bool = False,
    **settings: Any,
) -> Diagnosis:
    """As `Solver.diagnose`. The settings are those of `Solver`."""
    return Solver(**settings).diagnose(problem, working, answer, reference, key=key, suggest=suggest)


async def asolve(problem: str, **settings: Any) -> Solution:
    return await asyncio.to_thread(solve, problem, **settings)
