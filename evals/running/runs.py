"""Running methods problem by problem, so that a stopped run has the same problems for every method."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path
from typing import Any

from kemrp.core.errors import AccessError, InputError, KemrpError, ModelError, ReplyError
from kemrp.core.language import Language, detect_language
from kemrp.core.threads import as_they_end
from kemrp.evals.methods.attempts import Budget, Stopped
from kemrp.evals.methods.baselines import read_answer
from kemrp.evals.methods.catalogue import Method
from kemrp.evals.prices import Price, listed_price
from kemrp.evals.records import Manifest, Result
from kemrp.evals.running.engines import Engine
from kemrp.evals.running.fingerprints import data_hash
from kemrp.evals.running.ledger import Ledger, locked
from kemrp.models.profiles import Profile
from kemrp.problems.reader import Problem

FAILURES_IN_A_ROW = 20
"""Provider failures, beyond one for each job, after which the provider counts as down."""

log = logging.getLogger("kemrp")
Ledgers = dict[str, Ledger]


@dataclass(frozen=True, kw_only=True)
class Experiment:
    dataset: str
    split: str | None = None
    problems: Sequence[Problem]
    methods: Sequence[Method]
    out: Path
    limit: int | None = None
    seed: int = 0
    price: Price | None = None
    """One that the user gave."""

    @cached_property
    def sample(self) -> list[Problem]:
        """In an order that only the seed and the ids decide, so that a larger sample begins with the smaller."""
        shuffled = sorted(self.problems, key=lambda each: hashlib.sha256(f"{self.seed} {each.id}".encode()).digest())
        return shuffled[: self.limit]

    @cached_property
    def languages(self) -> list[Language]:
        return _languages(self.problems)


def run(
    experiment: Experiment,
    engine: Engine,
    jobs: int | None = None,
    max_calls: int | None = None,
    watch: Callable[[Ledgers], Callable[[str, Result], None]] = lambda _: lambda *_: None,
    max_cost: float | None = None,
) -> Ledgers:
    """Fill in what the folder lacks. `watch` is given the folders when work starts, and returns a listener."""
    common: dict[str, Any] = {"dataset": experiment.dataset, "split": experiment.split, "seed": experiment.seed}
    common |= {"version": version("kemrp"), "problems": len(experiment.sample), "price": experiment.price}
    common["data_hash"] = data_hash(experiment.problems)
    engine.hold_out(experiment.problems)
    manifests = {
        method.name: Manifest(method=method.name, **common | engine.describe(method, experiment.languages))
        for method in experiment.methods
    }
    model = next(iter(manifests.values())).model
    price = experiment.price or listed_price(model) if max_cost is not None else None
    if max_cost is not None and not price:
        raise InputError(f"The price of {model or 'the model on a server'} is not known: give it with --price IN,OUT.")
    budget = Budget(max_calls, max_cost, price)
    with ExitStack() as stack:
        ledgers: Ledgers = {}
        # Those that exist come first, so that a refusal leaves nothing new behind.
        for name in sorted(manifests, key=lambda name: not (experiment.out / name).exists()):
            ledgers[name] = stack.enter_context(locked(experiment.out / name))
            ledgers[name].check(manifests[name])
        ledgers = {name: ledgers[name] for name in manifests}
        for method in experiment.methods:
            ledger = ledgers[method.name]
            ledger.begin(manifests[method.name])
            engine.warm_up(method, _languages([each for each in experiment.sample if not ledger.is_done(each.id)]))
        try:
            _Runner(experiment, engine, ledgers, jobs or engine.jobs, budget, watch(ledgers)).run()
        except KemrpError as error:
            if isinstance(error, InputError):
                raise
            raise type(error)(f"{error} The results so far are saved, and the same command goes on.") from None
        finally:
            for ledger in ledgers.values():
                with suppress(KemrpError):  # With no room for a tidy copy, the file still reads rightly.
                    ledger.tidy()
    return ledgers


def regrade(experiment: Experiment) -> Ledgers:
    """Grade the saved replies again, against the gold answers as they are now. No call is made."""
    problems, ledgers = {problem.id: problem for problem in experiment.problems}, {}
    for method in experiment.methods:
        if not (folder := experiment.out / method.name).is_dir():
            raise InputError(f"{folder} holds no run to regrade.")
        with locked(folder) as ledger:
            if not ledger.manifest:
                raise InputError(f"{folder} holds no run to regrade.")
            ledgers[method.name], changed = ledger, _regrade(ledger, method, problems)
            ledger.save_manifest(ledger.manifest.model_copy(update={"data_hash": data_hash(experiment.problems)}))
            log.info("%s: %d of %d verdicts changed.", method.name, changed, len(ledger.entries))
    return ledgers


def _regrade(ledger: Ledger, method: Method, problems: Mapping[str, Problem]) -> int:
    def again(result: Result) -> Result:
        if result.id not in problems or problems[result.id].question != result.problem:
            raise InputError(f"{ledger.folder} holds a run on other data: its problem {result.id} is not in these.")
        return _graded(result, method, problems[result.id])

    before = ledger.entries
    ledger.rewrite(again)
    return sum(entry.correct != before[name].correct for name, entry in ledger.entries.items())


def _graded(result: Result, method: Method, problem: Problem) -> Result:
    if method.baseline and not method.own and result.failure != "provider" and (result.replies or not result.failure):
        try:
            result.answer, result.failure, result.error = read_answer(result), None, ""
        except ReplyError as error:
            result.answer, result.failure, result.error = "", "reply", str(error)
        result.stated_answer = result.answer
    result.gold, result.topic = problem.gold, problem.topic or None
    result.options = problem.options or None
    result.grade()
    return result


def _languages(problems: Sequence[Problem]) -> list[Language]:
    return sorted({detect_language(problem.question) for problem in problems})


class _Runner:
    def __init__(
        self,
        experiment: Experiment,
        engine: Engine,
        ledgers: Ledgers,
        jobs: int,
        budget: Budget,
        listener: Callable[[str, Result], None],
    ) -> None:
        self.experiment, self.engine, self.ledgers, self.jobs, self.budget = experiment, engine, ledgers, jobs, budget
        self._listener, self._lock = listener, threading.Lock()
        self._failures_in_a_row, self._answered, self._last_error = 0, False, ""

    def run(self) -> None:
        ledgers = self.ledgers.values()
        waiting = [each for each in self.experiment.sample if not all(ledger.is_done(each.id) for ledger in ledgers)]
        # Problems that failed before come last: a content filter's refusals must not look like an outage at the start.
        waiting.sort(key=lambda each: all(each.id in ledger.entries for ledger in ledgers))
        cost = sum(sum(method.calls(Profile()).values()) for method in self.experiment.methods)
        errors: list[BaseException] = []

        def jobs() -> int:
            """Near the end of a budget fewer problems run at once, so that those that are begun can be finished."""
            return int(min(self.jobs, max(1, self.budget.left / cost)))

        try:
            for _, outcome in as_they_end(self._solve, takewhile(lambda _: not errors, waiting), jobs):
                if error := outcome.exception():
                    errors.append(error)
                    self.budget.close()  # Replies that are on their way are paid for, so they are awaited and saved.
        finally:
            self.budget.close()
        if errors:
            raise min(errors, key=lambda error: isinstance(error, Stopped))
        if self._last_error and not self._answered:
            raise KemrpError(f"Every problem that was tried failed. The last: {self._last_error}")

    def _solve(self, problem: Problem) -> None:
        for method in self.experiment.methods:
            if (ledger := self.ledgers[method.name]).is_done(problem.id):
                continue
            result = _graded(self._attempt(method, problem), method, problem)
            with self._lock:
                if result.model:
                    ledger.note_model(result.model)
                ledger.add(result)
                self._listener(method.name, result)
                self._watch_provider(result)

    def _attempt(self, method: Method, problem: Problem) -> Result:
        question, started = problem.question, time.monotonic()
        result = Result(id=problem.id, problem=question, language=detect_language(question), gold="", correct=False)
        result.options = problem.options or None
        try:
            self.engine.attempt(method, result, self.budget, self.experiment.seed, self._samples(method, problem))
        except AccessError:
            raise
        except ModelError as error:
            result.failure, result.error = "reply" if isinstance(error, ReplyError) else "provider", str(error)
        result.seconds = round(result.seconds + time.monotonic() - started, 3)
        return result

    def _samples(self, method: Method, problem: Problem) -> int:
        if not method.follows:
            return method.samples or 1
        if not (followed := self.ledgers[method.follows]).is_done(problem.id):
            raise ModelError(f"The provider failed for {method.follows}, whose number of calls this method takes.")
        return max(1, followed.entries[problem.id].calls)

    def _watch_provider(self, result: Result) -> None:
        if result.failure != "provider":
            self._failures_in_a_row, self._answered = 0, True
            return
        self._failures_in_a_row, self._last_error = self._failures_in_a_row + 1, result.error
        if self._failures_in_a_row >= FAILURES_IN_A_ROW + self.jobs:
            raise KemrpError(f"The provider failed {self._failures_in_a_row} times in a row. The last: {result.error}")
