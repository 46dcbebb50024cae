"""Solving from Python."""

import asyncio
import os
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from kemrp.core.settings import Settings
from kemrp.core.solution import Findings, Solution
from kemrp.graph.running import find_concepts, solve_problem
from kemrp.kg.concepts import ConceptGraph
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

    def _toolkit(self) -> Toolkit:
        return Toolkit(self._resources, self._resources.settings)


def solve(problem: str, **settings: Any) -> Solution:
    """Solve one problem. The settings are those of `Solver`."""
    return Solver(**settings).solve(problem)


async def asolve(problem: str, **settings: Any) -> Solution:
    return await asyncio.to_thread(solve, problem, **settings)
