"""A 4-bit copy of a model, run in a process of its own, that any number of threads can ask for replies."""

import itertools
import json
import os
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from queue import Empty, SimpleQueue

from langchain_core.messages import convert_to_openai_messages

from kemrp.core.errors import AccessError, ModelError
from kemrp.core.processes import Child
from kemrp.core.progress import waiting
from kemrp.core.threads import stop_if_cancelled
from kemrp.models.chat import Request
from kemrp.models.failures import TransientFault
from kemrp.models.runtimes.chat_template import ChatTemplate
from kemrp.models.runtimes.protocol import REPLIES_AT_ONCE, Order, Piece

_POLL_SECONDS = 0.1
_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",  # By default, onnxruntime reports to its makers.
    "NUMPY_MADVISE_HUGEPAGE": "0",  # With huge pages, the cache's empty slots would take memory too.
}


class Runtime:
    replies_at_once = REPLIES_AT_ONCE

    def __init__(self, folder: Path) -> None:
        self._folder, self._template, self._start_lock = folder, ChatTemplate.read(folder), threading.Lock()
        self.can_think = self._template.can_think
        self.worker = Worker(folder)

    def write(self, request: Request) -> Generator[Piece]:
        """The reply as it is written. Closing the generator stops the model. Raises TimeoutError when late."""
        with self._start_lock:
            if not self.worker.is_running:
                self.worker = Worker(self._folder)
        prompt = self._template.prompt(convert_to_openai_messages(request.messages), request.think)
        # Under our instruction SmolLM3 skips its thinking, unless the reply is begun for it.
        begins = request.think and self._template.thinks_in_tags and not prompt.rstrip().endswith("<think>")
        opening = "<think>\n" if begins else ""
        order = Order(
            prompt=(prompt + opening).encode(errors="replace").decode(),
            max_tokens=request.max_tokens,
            timeout=request.timeout,
            temperature=request.temperature,
            seed=request.seed,
            pattern=request.pattern,
        )
        with closing(self.worker.write(order)) as pieces:
            for piece in pieces:
                if piece.finish_reason == "timeout":
                    raise TimeoutError
                if piece.finish_reason == "refused":
                    raise ModelError(f"The local model refused the request: {piece.text}.")
                yield replace(piece, text=opening + piece.text)
                opening = ""


class Worker(Child):
    """The caller's end of `worker.py`."""

    def __init__(self, folder: Path) -> None:
        super().__init__(Path(__file__).with_name("worker.py"), environment=os.environ | _ENVIRONMENT)
        with waiting("Loading the model"):
            self.send(str(folder))
            if not self.receive():
                raise AccessError(f"Could not load the model ({self.failure()}). If damaged, delete {folder}.")
        self._numbers = itertools.count()
        self._inboxes: dict[int, SimpleQueue[Piece]] = {}
        self._reader = threading.Thread(target=self._deliver, daemon=True)
        self._reader.start()

    def write(self, order: Order) -> Generator[Piece]:
        number = next(self._numbers)
        inbox = self._inboxes[number] = SimpleQueue()
        try:
            self.send([number, asdict(order)])
            while not (piece := self._next_piece(inbox)).finish_reason:
                yield piece
            yield piece
        finally:
            del self._inboxes[number]
            with suppress(ValueError):  # Python is ending, and has closed the pipe.
                self.send([number, None])

    def _next_piece(self, inbox: SimpleQueue[Piece]) -> Piece:
        while self._reader.is_alive() or not inbox.empty():
            stop_if_cancelled()
            with suppress(Empty):
                return inbox.get(timeout=_POLL_SECONDS)
        raise TransientFault(f"The local model's process ended: {self.failure()}", attempts=2)

    def _deliver(self) -> None:
        with suppress(ValueError):  # The process was stopped in the middle of a line, or its pipe was closed.
            while line := self.receive():
                number, piece = json.loads(line)
                if inbox := self._inboxes.get(number):
                    inbox.put(Piece(**piece))
