"""The embedder in a process of its own. Its runtime holds Python's lock, which would stop every thread of a run."""

import json
import os
import signal
import subprocess
import sys
import threading
import weakref
from contextlib import suppress

from kemrp.core.errors import AccessError, KemrpError
from kemrp.models.embedder import HubEmbedder


class EmbedderProcess(HubEmbedder):
    """The process starts on first use, and ends when its input closes, so it does not outlive a killed run."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        with self._lock:
            if self.process is None:
                command = [sys.executable, "-P", "-m", __name__, self.model]
                self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                weakref.finalize(self, _stop, self.process)
            assert self.process.stdin and self.process.stdout
            try:
                self.process.stdin.write(json.dumps(texts).encode() + b"\n")
                self.process.stdin.flush()
                reply: list[list[float]] | str = json.loads(self.process.stdout.readline())
            except (OSError, ValueError):
                raise AccessError("The embedder's process ended; it may have run out of memory.") from None
        if isinstance(reply, str):
            raise AccessError(reply)
        return reply


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def _serve(embedder: HubEmbedder) -> None:
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # What a library prints must not pass for a reply.
        for line in sys.stdin:
            try:
                reply = json.dumps(embedder.embed_documents(json.loads(line)))
            except KemrpError as error:
                reply = json.dumps(str(error))
            print(reply, file=replies, flush=True)


if __name__ == "__main__":
    _serve(HubEmbedder(sys.argv[1]))
