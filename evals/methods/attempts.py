"""One method's attempt at one problem: its calls are counted, and its replies are kept even if it fails."""

import math
import threading
import time
from dataclasses import dataclass, replace
from typing import Any

from kemrp.core.errors import KemrpError
from kemrp.core.solution import Solution, Usage
from kemrp.evals.prices import Price
from kemrp.evals.records import Result
from kemrp.graph.running import solve_problem
from kemrp.models.chat import Completion, Request, add_usage
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.templates import Question

Replies = dict[str, tuple[Completion, Usage, float]]
"""The replies on one problem, by request, with their cost and seconds."""


class Stopped(KemrpError):
    """The run may make no more calls."""


class Budget:
    """The calls that a run may still make and the money that it may still spend, shared by its threads."""

    def __init__(self, calls: int | None = None, money: float | None = None, price: Price | None = None) -> None:
        self._money, self._price = math.inf if money is None else money, price or Price(0, 0)
        self.left: float = math.inf if calls is None else calls
        self._lock = threading.Lock()

    def spend(self, calls: int = 1) -> None:
        with self._lock:
            if self.left <= 0:
                raise Stopped("--max-calls is reached.")
            if self._money <= 0:
                raise Stopped("--max-cost is reached.")
            self.left -= calls

    def charge(self, usage: Usage, calls: int = 0) -> None:
        """Deducts the cost of calls that have been made, and any `calls` that `spend` did not count."""
        with self._lock:
            self.left -= calls
            self._money -= self._price.of(usage.input_tokens, usage.output_tokens)

    def close(self) -> None:
        with self._lock:
            self.left = 0


@dataclass(frozen=True, kw_only=True)
class Attempt(Toolkit):
    result: Result
    """Filled in as the work goes on. It has no gold answer until it is graded."""
    budget: Budget
    seed: int
    samples: int
    """For self-consistency."""
    earlier: Replies | None
    """None where no reply is to be used again."""

    def solve(self) -> Solution:
        return solve_problem(self.result.problem, self)

    def complete(self, question: Question[Any], **fields: Any) -> Completion:
        """`fields` are those of a `Request`. A reply that is a solution is kept in the result."""
        completion = self.sample(question, **fields)
        if question.prompt.reply is Reasoning:
            if completion.cut_off:
                self.result.cut_off.append(len(self.result.replies))
            self.result.replies.append(completion.text)
        return completion

    def _send(self, request: Request) -> Completion:
        """A reply that is used again counts as it did the first time, so each method's cost stays its own."""
        earlier = {} if self.earlier is None or request.temperature else self.earlier
        if (key := repr(replace(request, name=""))) in earlier:
            completion, usage, seconds = earlier[key]
            self.result.seconds += seconds
            add_usage(self.usage, usage)
            return completion
        self.budget.spend()
        usage, started = Usage(), time.monotonic()
        try:
            completion = self.resources.chat.complete(request, usage)
        finally:
            add_usage(self.usage, usage)
            self.budget.charge(usage)
        earlier[key] = completion, usage, time.monotonic() - started
        return completion
