"""Running calls in threads: many at once, one under a time limit, or one that may be cancelled."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_stops: contextvars.ContextVar[tuple[threading.Event, ...]] = contextvars.ContextVar("stops", default=())
_POLL_SECONDS = 0.1


class Cancelled(BaseException):
    """Ends work that nobody waits for. Like Ctrl-C it is no Exception, so that nothing retries or logs it."""


@contextmanager
def stopped_by(stop: threading.Event) -> Iterator[None]:
    """Once the event is set, the work in this block, and in the threads that it starts, makes no further call."""
    token = _stops.set((*_stops.get(), stop))
    try:
        yield
    finally:
        _stops.reset(token)


def stop_if_cancelled(_: object = None) -> None:
    if any(stop.is_set() for stop in _stops.get()):
        raise Cancelled


async def in_thread(call: Callable[[], Result]) -> Result:
    """As `asyncio.to_thread`, but cancelling the task stops the work too."""
    try:
        with stopped_by(stop := threading.Event()):
            return await asyncio.wrap_future(start(call, daemon=True))
    finally:
        stop.set()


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
        running |= {start(partial(work, item), daemon=False): item for item in islice(waiting, max(0, room))}
        if not running:
            return
        wait(running, timeout=1, return_when=FIRST_COMPLETED)  # On Windows, Ctrl-C cannot end an endless wait.
        for future in [future for future in running if future.done()]:
            yield running.pop(future), future


def within(seconds: float, call: Callable[[], Result]) -> Result | None:
    """The call's result, or None if it is late. An HTTP timeout would limit only the silence between two bytes."""
    future, end = start(call, daemon=True), time.monotonic() + seconds
    while not wait([future], min(_POLL_SECONDS, end - time.monotonic())).done:
        stop_if_cancelled()
        if time.monotonic() >= end:
            return None
    return future.result()


def start(call: Callable[[], Result], daemon: bool) -> Future[Result]:
    """The thread gets the caller's context, so that its model calls appear in the caller's trace."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=daemon).start()
    return future
