"""Running calls in threads: many at once, or one under a time limit."""

import contextvars
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def as_they_end(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | Callable[[], int]
) -> Iterator[tuple[Item, Future[Result]]]:
    """Do the work on `jobs` items at once, and give each item with its finished future.

    An item is begun only when there is room for it, so leaving the loop begins no more. `jobs` may be a function, for
    a number that changes on the way.

    >>> sorted((number, future.result()) for number, future in as_they_end(abs, [-1, 2, -3], jobs=2))
    [(-3, 3), (-1, 1), (2, 2)]
    """
    waiting, running = iter(items), dict[Future[Result], Item]()
    while True:
        room = (jobs() if callable(jobs) else jobs) - len(running)
        running |= {_start(partial(work, item), daemon=False): item for item in islice(waiting, max(0, room))}
        if not running:
            return
        wait(running, timeout=1, return_when=FIRST_COMPLETED)  # On Windows, Ctrl-C cannot end an endless wait.
        for future in [future for future in running if future.done()]:
            yield running.pop(future), future


def within(seconds: float, call: Callable[[], Result]) -> Result | None:
    """The call's result, or None if it is late. An HTTP timeout would limit only the silence between two bytes."""
    future = _start(call, daemon=True)
    return future.result() if wait([future], seconds).done else None


def _start(call: Callable[[], Result], daemon: bool) -> Future[Result]:
    """The thread gets the caller's context, so that its model calls appear in the caller's trace."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=daemon).start()
    return future
