"""Recording a solve through LangChain's callbacks, which are also what LangSmith listens to."""

import os
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig
from pydantic_core import to_jsonable_python

from kemrp.core.errors import KemrpError
from kemrp.core.solution import Event, Solution
from kemrp.models.providers import PROVIDERS
from kemrp.solver import Solver
from kemrp.traces.spans import Call, Message, Span, Trace

_KEY_VARIABLES = (*(each.key_variable for each in PROVIDERS.values()), "LANGSMITH_API_KEY", "HF_TOKEN")
_SHORTEST_KEY = 12
"""Servers that need no key are given a word such as `none`, which may also be a word of the problem."""
_ROLES = {"human": "user", "ai": "assistant"}


class Recorder(BaseCallbackHandler):
    """Solves one problem and keeps its trace, whole or not. `watch` gets each span as it starts, and may raise."""

    raise_error = True

    def __init__(self, problem: str, watch: Callable[[Span], None] = lambda _: None) -> None:
        self._problem, self._watch = problem, watch
        self._started, self._clock = datetime.now(UTC), time.perf_counter()
        self._root: Span | None = None
        self._open: dict[UUID, Span] = {}
        self._solution: Solution | None = None
        self._error: str | None = None
        self._lock = threading.Lock()

    def solve(self, solver: Solver, on_event: Callable[[Event], object] | None = None) -> Solution:
        """`on_event` is called with each stage and token."""
        problem, config = self._problem, RunnableConfig(callbacks=[self])
        try:
            self._solution = (
                solver._solve_streaming(problem, on_event, config) if on_event else solver.solve(problem, config=config)
            )
        except BaseException as error:
            self._error = _error_text(error)
            raise
        finally:
            for run_id in list(self._open):  # A call that timed out is abandoned, and may never end.
                self._end(run_id, "No reply came in time.")
        return self._solution

    def trace(self) -> Trace:
        with self._lock:
            fields = Trace(
                problem=self._problem,
                started=self._started,
                solution=self._solution,
                error=self._error,
                root=self._root,
            ).model_dump()
        keys = [key for name in _KEY_VARIABLES if len(key := os.environ.get(name, "").strip()) >= _SHORTEST_KEY]
        return Trace.model_validate(_redacted(keys, fields))

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **run: Any) -> None:
        parent = self._open.get(run["parent_run_id"])
        span = Span(name=run.get("name") or "step", kind="step", start=self._now())
        if parent is None or parent.kind == "graph":
            span.kind = "node" if parent else "graph"
        self._begin(span, run_id, run["parent_run_id"])

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **run: Any
    ) -> None:
        prompt = [Message(role=_ROLES.get(one.type, one.type), content=str(one.text)) for one in messages[0]]
        span = Span(name=run.get("name") or "model", kind="model", start=self._now(), call=Call(prompt=prompt))
        self._begin(span, run_id, run["parent_run_id"])

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        if (span := self._end(run_id)) and span.kind != "graph":  # The graph's output is the solution.
            span.output = to_jsonable_python(outputs, fallback=repr)
            if isinstance(span.output, dict):
                span.output.pop("as_left", None)  # A copy of other keys, for noticing edits.

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if (span := self._end(run_id)) and span.call:
            generation = response.generations[0][0]
            tokens = getattr(getattr(generation, "message", None), "usage_metadata", None) or {}
            span.call.reply = str(generation.text)
            span.call.input_tokens = tokens.get("input_tokens", 0)
            span.call.output_tokens = tokens.get("output_tokens", 0)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, _error_text(error))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, _error_text(error))

    def _begin(self, span: Span, run_id: UUID, parent_id: UUID | None) -> None:
        with self._lock:
            if self._root is None:
                self._root = span
            elif parent_id in self._open:
                self._open[parent_id].children.append(span)
            self._open[run_id] = span
        self._watch(span)

    def _end(self, run_id: UUID, error: str | None = None) -> Span | None:
        with self._lock:
            if span := self._open.pop(run_id, None):
                span.seconds, span.error = round(self._now() - span.start, 4), error
        return span

    def _now(self) -> float:
        return round(time.perf_counter() - self._clock, 4)


def _error_text(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Stopped with Ctrl-C."
    return str(error) if isinstance(error, KemrpError) else f"{type(error).__name__}: {error}"


def _redacted(keys: list[str], value: Any) -> Any:
    """No request's settings are recorded, so a key could only be in text that quotes it."""
    if isinstance(value, dict):
        return {name: _redacted(keys, item) for name, item in value.items()}
    if isinstance(value, list):
        return [_redacted(keys, item) for item in value]
    if isinstance(value, str):
        for key in keys:
            value = value.replace(key, "[key]")
        return value.encode(errors="replace").decode()  # Half of a surrogate pair could not be saved.
    return value
