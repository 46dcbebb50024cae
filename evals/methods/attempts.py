"""One method's attempt at one problem: its calls are counted, and its replies are kept even if it fails."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import BaseMessage

from kemrp.core.errors import KemrpError
from kemrp.core.solution import Usage
from kemrp.evals.records import Result
from kemrp.models.chat import Completion, Request, add_usage
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.templates import Prompt
from kemrp.prompts.workflow import SECOND_OPINION, SECOND_OPINION_SMALL

Replies = dict[str, tuple[Completion, Usage, float]]
"""The replies on one problem, by request, with their cost and seconds."""


class Stopped(KemrpError):
    """The run may make no more calls."""


class Budget:
    """The calls that a run may still make, shared by its threads."""

    def __init__(self, calls: int | None = None) -> None:
        self.left: float = math.inf if calls is None else calls
        self._lock = threading.Lock()

    def spend(self, calls: int = 1) -> None:
        with self._lock:
            if self.left <= 0:
                raise Stopped("--max-calls is reached.")
            self.left -= calls

    def charge(self, calls: int) -> None:
        """For calls that are known only after they were made."""
        with self._lock:
            self.left -= calls

    def close(self) -> None:
        with self._lock:
            self.left = 0


@dataclass(frozen=True, kw_only=True)
class Attempt(Toolkit):
    result: Result
    """Filled in as the work goes on. It has no gold answer until it is graded."""
    budget: Budget = field(default_factory=Budget)
    earlier: Replies | None = None
    """None where no reply is to be used again."""

    def send(self, request: Request) -> Completion:
        """A reply that is used again counts as it did the first time, so each method's cost stays its own."""
        if self.earlier is None or request.temperature:
            self.budget.spend()
            return super().send(request)
        if (key := repr(replace(request, name=""))) in self.earlier:
            completion, usage, seconds = self.earlier[key]
            self.result.seconds += seconds
            add_usage(self.usage, usage)
            return completion
        self.budget.spend()
        usage, started = Usage(), time.monotonic()
        try:
            completion = self.resources.chat.complete(request, usage)
        finally:
            add_usage(self.usage, usage)
        self.earlier[key] = completion, usage, time.monotonic() - started
        return completion

    def complete(self, prompt: Prompt[Any], messages: Sequence[BaseMessage], *rest: Any, **more: Any) -> Completion:
        completion = super().complete(prompt, messages, *rest, **more)
        if issubclass(prompt.reply, Reasoning) and prompt not in (SECOND_OPINION, SECOND_OPINION_SMALL):
            self.keep(completion)
        return completion

    def free_text(self, name: str, messages: Sequence[BaseMessage], **fields: Any) -> Completion:
        """A call with the same token cap as the workflow's. `fields` are those of a `Request`."""
        fields = self.options.model_dump(include={"temperature", "max_tokens", "timeout", "think"}) | fields
        return self.send(Request(messages=messages, name=f"{name} call", **fields))

    def keep(self, completion: Completion) -> None:
        if completion.cut_off:
            self.result.cut_off.append(len(self.result.replies))
        self.result.replies.append(completion.text)
