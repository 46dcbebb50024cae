"""Sharing a server's slots and its one context among threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Slots:
    def __init__(self, count: int) -> None:
        self.count = count
        self.replies = 0
        """How many are being written now."""
        self._free, self._changed, self._head_of_line = count, threading.Condition(), threading.Lock()

    @contextmanager
    def taking(self, count: int) -> Iterator[None]:
        """A long reply takes several. Replies get their slots in turn, so short ones cannot keep a long one waiting."""
        count = min(count, self.count)
        with self._head_of_line, self._changed:
            self._changed.wait_for(lambda: self._free >= count)
            self._free, self.replies = self._free - count, self.replies + 1
        try:
            yield
        finally:
            with self._changed:
                self._free, self.replies = self._free + count, self.replies - 1
                self._changed.notify()
