"""Telling the user about a wait, through the package's log."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

log = logging.getLogger("kemrp")
retry_watcher: ContextVar[Callable[[int, float], None] | None] = ContextVar("retry_watcher", default=None)
"""Is called with the number of each try that failed, and the seconds until the next."""


@dataclass
class Wait:
    done: str | Callable[[], str] = ""
    """How far it has come, such as `3 of 16`. The work keeps it up to date, or gives a function that tells."""


@contextmanager
def waiting(what: str, *, one_problem: bool = False) -> Iterator[Wait]:
    """Log a line each second until the block ends. A command that solves many problems hides those of `one_problem`."""
    wait, ended = Wait(), threading.Event()

    def tick() -> None:
        seconds = 0
        while not ended.wait(1):
            seconds += 1
            extra = {"passing": True, "seconds": seconds, "always": not one_problem}
            done = wait.done() if callable(wait.done) else wait.done
            log.info("%s: %s%d s", what, f"{done}, " if done else "", seconds, extra=extra)

    if log.isEnabledFor(logging.INFO):
        threading.Thread(target=tick, daemon=True).start()
    try:
        yield wait
    finally:
        ended.set()
