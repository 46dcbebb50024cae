"""One way to call any chat model: one retry policy under one deadline."""

import itertools
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Self, cast

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential, wait_random

from kemrp.core.errors import InputError, ModelError, ReplyError
from kemrp.core.progress import log, retry_watcher, waiting
from kemrp.core.settings import Options
from kemrp.core.solution import Usage
from kemrp.core.threads import stop_if_cancelled, within
from kemrp.models.endings import BrokenOff, finish_reason
from kemrp.models.failures import FEW_ATTEMPTS, TransientFault, explain
from kemrp.models.profiles import Profile
from kemrp.models.providers import ModelChoice

ChatRunnable = Runnable[Any, Any]
FIRST_WAIT = 0.5
"""Seconds before the second try; each later wait is twice the last."""

RUNAWAY = "runaway"
"""The finish reason of a reply that was stopped because it went in circles."""
_usage_lock = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Request:
    messages: Sequence[BaseMessage]
    name: str = "model"
    """What the call is named in a trace."""
    json_only: bool = False
    pattern: str | None = None
    """A regular expression for the whole reply, for a runtime that can enforce one."""
    temperature: float
    max_tokens: int
    timeout: float
    seed: int | None = None
    think: bool = False
    streamed: bool = field(default=False, repr=False)
    """Whether its tokens may go to a caller who listens."""

    @classmethod
    def under(cls, options: Options, **fields: Any) -> Self:
        """A request that takes from the options what `fields` do not give."""
        return cls(**options.model_dump(include={"temperature", "max_tokens", "timeout", "think"}) | fields)


@dataclass(frozen=True)
class Completion:
    text: str
    finish_reason: str = "stop"
    """`stop`, `length` or RUNAWAY."""

    @property
    def cut_off(self) -> bool:
        return self.finish_reason != "stop"

    def for_the_state(self) -> dict[str, str]:
        return {"text": self.text, "finish_reason": self.finish_reason}


def add_usage(total: Usage, part: Usage) -> None:
    with _usage_lock:
        for name, count in part:
            setattr(total, name, getattr(total, name) + count)


class Chat:
    """A LangChain chat model or a runnable around one, used as its owner set it up."""

    def __init__(self, model: ChatRunnable, choice: ModelChoice | None = None, profile: Profile | None = None) -> None:
        self.model, self.profile, self.choice = model, profile or Profile(), choice or _choice_of(model)

    def complete(self, request: Request, usage: Usage) -> Completion:
        """A reply that is neither blank nor broken off. `usage` counts every reply received on the way."""
        if request.think and self.profile.thinking_on is None:
            raise InputError(f"KEMRP cannot make {self.choice} think: leave out --think.")
        deadline, blanks = time.monotonic() + self._seconds_allowed(request), itertools.count(1)

        def attempt() -> Completion:
            nonlocal request
            stop_if_cancelled()
            try:
                completion = self._try_once(request, deadline - time.monotonic(), usage)
            except BrokenOff:
                request = replace(request, streamed=False)  # Some servers never say that a stream has ended.
                raise
            if completion.text.strip() or completion.cut_off:
                return completion
            if next(blanks) == FEW_ATTEMPTS:
                raise ReplyError(f"{self.choice} sent an empty reply {FEW_ATTEMPTS} times.", "empty")
            raise TransientFault(f"{self.choice} sent an empty reply.")

        def give_up(tries: RetryCallState) -> NoReturn:
            count = tries.attempt_number
            raise ModelError(f"{_fault(tries)} Gave up after {count} tries; --timeout is {request.timeout:g} s.")

        backoff = wait_exponential(FIRST_WAIT) + wait_random(0, FIRST_WAIT)
        return Retrying(
            retry=retry_if_exception_type(TransientFault),
            wait=lambda tries: max(_fault(tries).wait, backoff(tries)),
            stop=lambda tries: (
                tries.attempt_number >= _fault(tries).attempts or time.monotonic() + tries.upcoming_sleep >= deadline
            ),
            before_sleep=_report_retry,
            retry_error_callback=give_up,
        )(attempt)

    def _seconds_allowed(self, request: Request) -> float:
        return request.timeout

    def _try_once(self, request: Request, seconds: float, usage: Usage) -> Completion:
        # `nostream` keeps the raw tokens, which may be JSON or thinking, out of LangGraph's message streams.
        config = RunnableConfig(run_name=request.name, tags=["nostream"])
        try:
            message = self._send(request, config, seconds)
        except Exception as error:
            raise explain(error, self.choice) from None
        tokens = getattr(message, "usage_metadata", None) or {}
        read, written = tokens.get("input_tokens", 0), tokens.get("output_tokens", 0)
        add_usage(usage, Usage(calls=1, input_tokens=read, output_tokens=written))
        if refusal := message.additional_kwargs.get("refusal"):
            raise ReplyError(f"{self.choice} refused: {' '.join(str(refusal).split())[:240]}", "empty")
        reason = finish_reason(message.response_metadata, self.choice)
        # Half of a surrogate pair could be neither printed nor saved.
        return Completion(str(message.text).encode(errors="replace").decode(), reason)

    def _send(self, request: Request, config: RunnableConfig, seconds: float) -> BaseMessage:
        arguments = self._arguments(request, seconds)
        with waiting("Waiting for the model", one_problem=True):
            message = within(seconds, lambda: self.model.invoke(request.messages, config, **arguments))
        if message is None:
            raise ModelError(f"{self.choice} timed out: no answer within {request.timeout:g} s (--timeout).")
        return AIMessage(message) if isinstance(message, str) else message

    def _arguments(self, request: Request, seconds: float) -> dict[str, Any]:
        return {}


def _choice_of(model: ChatRunnable) -> ModelChoice:
    """Named after the model inside any retries, fallbacks and bindings. A configurable one is not built for this."""
    fields = vars(model)
    if isinstance(inner := fields.get("bound", fields.get("runnable")), Runnable):
        return _choice_of(inner)
    name = fields.get("model_name") or fields.get("model") or fields.get("_default_config", {}).get("model")
    return ModelChoice(provider=type(model).__name__.lstrip("_"), name=name if isinstance(name, str) else "")


def _report_retry(tries: RetryCallState) -> None:
    log.info("Try %d failed, and another follows: %s", tries.attempt_number, _fault(tries), extra={"passing": True})
    if watcher := retry_watcher.get():
        watcher(tries.attempt_number, tries.upcoming_sleep)


def _fault(tries: RetryCallState) -> TransientFault:
    return cast(TransientFault, tries.outcome and tries.outcome.exception())
