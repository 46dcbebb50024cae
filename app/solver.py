"""Solving from Python."""

import asyncio
import os
import queue
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, cast

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from kemrp.core.errors import AccessError, InputError, KemrpError
from kemrp.core.settings import Settings
from kemrp.core.solution import Event, Findings, Solution
from kemrp.core.threads import as_they_end, in_thread, start, stopped_by
from kemrp.core.verdicts import Diagnosis
from kemrp.graph.context import context_bound_to
from kemrp.graph.diagnosing import diagnose_attempt
from kemrp.graph.running import find_concepts, solve_problem, solve_streaming
from kemrp.graph.served import compiled
from kemrp.graph.solve import solve_workflow
from kemrp.kg.concepts import ConceptGraph
from kemrp.models.chat import ChatRunnable
from kemrp.nodes.diagnosis.state import Attempt
from kemrp.nodes.modes import mode_named
from kemrp.nodes.resources import Resources
from kemrp.nodes.toolkit import Toolkit


class Solver:
    """Keeps a model and a graph loaded. One Solver serves many threads.

    `model`, `embedder` and `kg` take a name, as on the command line, or an object: for `model`, any chat runnable.
    The other settings are in docs/reference/settings.md; one that is left out comes from its `KEMRP_*` variable.
    """

    def __init__(
        self,
        model: str | ChatRunnable | None = None,
        *,
        embedder: str | Embeddings | None = None,
        kg: str | os.PathLike[str] | ConceptGraph | None = None,
        **settings: Any,
    ) -> None:
        self._resources = Resources(
            Settings.read(
                model=None if isinstance(model, Runnable) else model,
                embedder=None if isinstance(embedder, Embeddings) else embedder,
                kg=None if isinstance(kg, ConceptGraph) else kg,
                **settings,
            ),
            model if isinstance(model, Runnable) else None,
            embedder if isinstance(embedder, Embeddings) else None,
            kg if isinstance(kg, ConceptGraph) else None,
        )
        mode_named(self._resources.settings.mode)

    @cached_property
    def graph(self) -> CompiledStateGraph[Any, Any, Any, Any]:
        """The solving workflow, as `kemrp.graph.graph`, but with this Solver's model, concept graph and settings."""
        return compiled(solve_workflow, "kemrp", context_bound_to(self._resources))

    def solve(self, problem: str, *, config: RunnableConfig | None = None) -> Solution:
        """The solution, or a KemrpError. `config` carries LangChain callbacks, tags and metadata."""
        return solve_problem(problem, self._toolkit(), config)

    async def asolve(self, problem: str, *, config: RunnableConfig | None = None) -> Solution:
        """Cancelling it stops the work."""
        return await in_thread(lambda: self.solve(problem, config=config))

    def batch(
        self, problems: Iterable[str], *, config: RunnableConfig | None = None, return_exceptions: bool = False
    ) -> list[Solution | KemrpError]:
        """In order, several at once. With `return_exceptions`, a problem that fails gives its error in its place."""
        if isinstance(problems, str):
            raise InputError("batch takes a list of problems. For one, use solve.")
        results: dict[int, Solution | KemrpError] = {}
        jobs = (config or {}).get("max_concurrency") or self._toolkit().profile.at_once
        with stopped_by(stop := threading.Event()):
            try:
                for (place, _), done in as_they_end(
                    lambda each: self.solve(each[1], config=config), enumerate(problems), jobs
                ):
                    is_kept = return_exceptions and isinstance(error := done.exception(), KemrpError)
                    results[place] = (
                        cast(KemrpError, error) if is_kept and not isinstance(error, AccessError) else done.result()
                    )
            finally:
                stop.set()
        return [results[place] for place in sorted(results)]

    def stream(self, problem: str, *, config: RunnableConfig | None = None) -> Iterator[Event]:
        """Each stage and token as it comes, and last the solution. Closing the iterator stops the work."""
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        with stopped_by(stop := threading.Event()):
            solving = start(lambda: self._solve_streaming(problem, events.put, config), daemon=True)
        solving.add_done_callback(lambda _: events.put(None))
        try:
            yield from iter(events.get, None)
            yield Event(kind="solution", solution=solving.result())
        finally:
            stop.set()

    async def astream(self, problem: str, *, config: RunnableConfig | None = None) -> AsyncIterator[Event]:
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def on_event(event: Event) -> None:
            loop.call_soon_threadsafe(events.put_nowait, event)

        solving = asyncio.ensure_future(in_thread(lambda: self._solve_streaming(problem, on_event, config)))
        solving.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
            yield Event(kind="solution", solution=solving.result())
        finally:
            solving.cancel()

    def concepts(self, problem: str, *, config: RunnableConfig | None = None) -> Findings:
        """The concepts, rules and paths, with no answer. In `fast` mode no chat model is needed."""
        return find_concepts(problem, self._toolkit(), config)

    async def aconcepts(self, problem: str, *, config: RunnableConfig | None = None) -> Findings:
        return await in_thread(lambda: self.concepts(problem, config=config))

    def diagnose(
        self,
        problem: str,
        working: str | Sequence[str] = "",
        answer: str = "",
        reference: str = "",
        *,
        key: str = "",
        form: str = "",
        topic: str = "",
        suggest: bool = False,
        config: RunnableConfig | None = None,
    ) -> Diagnosis:
        """Marks a pupil's answer or working. `reference` is a right solution; with it, no chat model is needed.

        Without it KEMRP solves the problem, and must agree with `key`, the teacher's answer, if there is one. With
        `suggest`, the model guesses at a cause that cannot be reproduced. `form` and `topic` overrule the form of
        answer and the concept that are read from the problem.
        """
        steps = list(working) if isinstance(working, tuple) else cast(str, working)
        attempt = Attempt(problem=problem, working=steps, answer=answer, reference=reference, key=key)
        attempt.update({"form": form, "topic": topic, "suggest": suggest})
        return diagnose_attempt(attempt, self._toolkit(), config)

    def _solve_streaming(
        self, problem: str, on_event: Callable[[Event], object], config: RunnableConfig | None = None
    ) -> Solution:
        return solve_streaming(problem, self._toolkit(), on_event, config)

    def _toolkit(self) -> Toolkit:
        return Toolkit(self._resources, self._resources.settings, mode_named)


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
    form: str = "",
    topic: str = "",
    suggest: bool = False,
    **settings: Any,
) -> Diagnosis:
    """As `Solver.diagnose`. The settings are those of `Solver`."""
    solver = Solver(**settings)
    return solver.diagnose(problem, working, answer, reference, key=key, form=form, topic=topic, suggest=suggest)


async def asolve(problem: str, **settings: Any) -> Solution:
    return await in_thread(lambda: solve(problem, **settings))
