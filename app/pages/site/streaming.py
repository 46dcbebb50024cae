"""Work in a thread whose events are sent to the page as JSON lines, and which stops when the page leaves."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from kemrp.core.errors import KemrpError
from kemrp.core.progress import retry_watcher
from kemrp.core.threads import Cancelled, stop_if_cancelled, stopped_by
from kemrp.pages.labels import Words
from kemrp.pages.messages import for_the_reader
from kemrp.prompts.reply_parsing import steps_so_far
from kemrp.traces.spans import Span


class Channel:
    def __init__(self, words: Words) -> None:
        self._words, self._loop, self._reader_left = words, asyncio.get_running_loop(), threading.Event()
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._reply = ""

    def send(self, **event: object) -> None:
        if not self._reader_left.is_set():
            self._loop.call_soon_threadsafe(self._lines.put_nowait, json.dumps(event) + "\n" if event else None)

    def tell_of_token(self, token: str) -> None:
        """An empty token stands for the start of another stage."""
        self._reply = token and self._reply + token
        if steps := steps_so_far(self._reply):
            self.send(writing=steps)

    def tell_of_step(self, span: Span) -> None:
        if span.kind == "node":
            self.send(step=self._words.span(span.name))

    async def lines(self, work: Callable[[], None]) -> AsyncIterator[str]:
        def tell_of_retry(attempt: int, seconds: float) -> None:
            stop_if_cancelled()
            self.send(
                retry=self._words(
                    "The model's server has failed. Try {} follows in {:.0f} s.", attempt + 1, max(1, seconds)
                )
            )

        def run() -> None:
            retry_watcher.set(tell_of_retry)
            try:
                with suppress(Cancelled), stopped_by(self._reader_left):
                    work()
            except KemrpError as error:
                self.send(error=for_the_reader(str(error), self._words.language))
            finally:
                self.send()

        threading.Thread(target=run, name="kemrp solve", daemon=True).start()
        try:
            while line := await self._lines.get():
                yield line
        finally:
            self._reader_left.set()
