"""Sending problems to a LangGraph Server, which holds the model, the graph and the keys."""

import os
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

import httpx
from langgraph_sdk import get_sync_client
from pydantic import ValidationError
from tenacity import RetryError, Retrying, retry_if_exception, wait_fixed

from kemrp.core.addresses import read_url
from kemrp.core.errors import AccessError, InputError, ModelError, ReplyError
from kemrp.core.language import Language
from kemrp.core.solution import Solution, Usage
from kemrp.evals.methods.attempts import Budget
from kemrp.evals.methods.catalogue import Method
from kemrp.evals.records import Result
from kemrp.evals.running.engines import note_findings, note_solution, note_usage
from kemrp.evals.running.fingerprints import method_settings
from kemrp.evals.running.leaks import ProblemsUnderTest
from kemrp.models.chat import Completion
from kemrp.problems.reader import Problem

GRAPH = "kemrp"
KEY_VARIABLE = "LANGGRAPH_API_KEY"
_PAUSE = 1.0
_ERRORS = {"AccessError": AccessError, "InputError": AccessError, "ReplyError": ReplyError}
"""The problems were checked before they were sent, so an InputError there means that the server is set up wrongly."""


class ServerEngine:
    jobs = 8

    def __init__(self, url: str) -> None:
        self.url = url.strip()
        read_url(self.url, "--server", "http://127.0.0.1:2024", key_variable=KEY_VARIABLE)
        # Left to itself, the client would send LANGSMITH_API_KEY to any address.
        key = os.environ.get(KEY_VARIABLE, "").strip() or None
        if key and not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has: copy the key again.")
        self._client = get_sync_client(url=self.url, api_key=key, timeout=(5, 60, 60, 60))
        try:
            found = self._client.assistants.search(graph_id=GRAPH, limit=1)
        except httpx.TransportError:
            raise AccessError(f"No server answers at {self.url}: start it, or correct --server.") from None
        except httpx.HTTPStatusError as error:
            raise self._refusal(error) from None
        except ValueError:
            found = []
        if not found:
            raise AccessError(f"The server at {self.url} serves no graph named {GRAPH}.")

    def hold_out(self, problems: Sequence[Problem]) -> None:
        """The server's examples are its own. Each is looked at when it has been shown."""

    def describe(self, method: Method, languages: Sequence[Language]) -> dict[str, Any]:
        if method.kind != "kemrp":
            raise InputError(f"A server runs only the modes. Run {method.name} without --server.")
        return {"model": "", "settings": {"server": True} | method_settings(method)}

    def warm_up(self, method: Method, languages: Sequence[Language]) -> None:
        """The server loads what it needs."""

    def attempt(self, method: Method, result: Result, budget: Budget, seed: int, samples: int) -> None:
        """While the server is away, the problem is sent again for as long as --timeout."""
        first_failure = cache(time.monotonic)
        retrying = Retrying(
            retry=retry_if_exception(_is_transient),
            wait=wait_fixed(_PAUSE),
            stop=lambda _: time.monotonic() > first_failure() + method.options.timeout,
        )
        try:
            for sending in retrying:
                budget.spend(0)
                state: dict[str, Any] = {}
                with sending:
                    self._stream(method, result, state)
                budget.charge(usage := Usage(**state.get("usage", {})), usage.calls)
        except httpx.HTTPStatusError as error:
            raise self._refusal(error) from None
        except RetryError:
            raise AccessError(f"The server at {self.url} stopped answering (--timeout).") from None

    def _stream(self, method: Method, result: Result, state: dict[str, Any]) -> None:
        """Each node's result is read: the output and `updates` lack the raw replies, and a failure has no output."""
        parts = self._client.runs.stream(
            None,
            GRAPH,
            input={"problem": result.problem},
            context=method.options.model_dump(),
            stream_mode="tasks",
            stream_resumable=True,
            on_disconnect="cancel",
        )
        failure = None
        for event, data, *_ in parts:
            if event == "error":
                failure = _ERRORS.get(data.get("error", ""), ModelError)(f"The server says: {data.get('message')}")
            elif event == "tasks":
                state |= data.get("result") or {}
        if (similar := state.get("similar")) and similar["problem"] in ProblemsUnderTest([result.problem]):
            raise AccessError(f"The server's --examples hold problem {result.id}, with its answer: take it out.")
        replies = state.get("replies", [])
        result.model, result.replies = state.get("model"), [reply["text"] for reply in replies]
        result.cut_off = [position for position, reply in enumerate(replies) if Completion(**reply).cut_off]
        note_findings(result, state)
        note_usage(result, state.get("usage", {}))
        if failure:
            raise failure
        awaits_vote = method.options.samples > 1 and not state.get("confidence")
        if state.get("answer") is None or state.get("fault") or awaits_vote:
            raise httpx.ReadError("The stream ended before the run did.")
        try:
            note_solution(result, Solution.model_validate(state))
        except ValidationError:
            raise AccessError(f"The graph at {self.url} does not answer as this release of KEMRP does.") from None

    def _refusal(self, error: httpx.HTTPStatusError) -> AccessError:
        status = error.response.status_code
        advice = f"Check {KEY_VARIABLE}." if status in (401, 403) else f"Is it a LangGraph Server that serves {GRAPH}?"
        return AccessError(f"The server at {self.url} answered {status}. {advice}")


def _is_transient(error: BaseException) -> bool:
    if not isinstance(error, httpx.HTTPStatusError):
        return isinstance(error, httpx.TransportError)
    status = error.response.status_code
    forgotten = status == 404 and error.request.method == "GET"  # The client rejoined a run that a restart lost.
    return forgotten or status in (408, 429) or status >= 500
