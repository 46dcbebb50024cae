"""Work in a thread whose events are sent to the page as JSON lines, and which stops when the page leaves."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from kemrp.core.progress import retry_watcher
from kemrp.pages.labels import Words
from kemrp.traces.spans import Span


class Abandoned(BaseException):
    """Ends a solve that nobody waits for. Like Ctrl-C it is no Exception, so that nothing retries or logs it."""


class Channel:
    def __init__(self, words: Words) -> None:
        self._words, self._loop, self._reader_left = words, asyncio.get_running_loop(), threading.Event()
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()

    def send(self, **event: object) -> None:
        if not self._reader_left.is_set():
            self._loop.call_soon_threadsafe(self._lines.put_nowait, json.dumps(event) + "\n" if event else None)

    def stop_if_unwanted(self, _: object = None) -> None:
        if self._reader_left.is_set():
            raise Abandoned

    def tell_of_step(self, span: Span) -> None:
        self.stop_if_unwanted()
        if span.kind == "node":
            self.send(step=self._words.span(span.name))

    async def lines(self, work: Callable[[], None]) -> AsyncIterator[str]:
        def tell_of_retry(attempt: int, seconds: float) -> None:
            self.stop_if_unwanted()
            self.send(
                retry=self._words(
                    "The model's server has failed. Try {} follows in {:.0f} s.", attempt + 1, max(1, seconds)
                )
            )

        def run() -> None:
            retry_watcher.set(tell_of_retry)
            try:
                with suppress(Abandoned):
                    work()
            finally:
                self.send()

        threading.Thread(target=run, name="kemrp solve", daemon=True).start()
        try:
            while line := await self._lines.get():
                yield line
        finally:
            self._reader_left.set()
