"""Running one of the package's files in a process of its own."""

import json
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


class Child:
    """A process that reads lines of JSON and writes lines of text. It is stopped when this object or Python ends."""

    def __init__(self, script: str | Path, *, keep_log: bool = True, environment: Mapping[str, str] | None = None):
        self._log = tempfile.TemporaryFile() if keep_log else None  # noqa: SIM115 - it lives as long as the process
        # -P keeps the script's folder off the import path, where its modules could shadow the standard library's.
        command, pipe = [sys.executable, "-P", str(script)], subprocess.PIPE
        errors = self._log or subprocess.DEVNULL
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment)
        self.stop = weakref.finalize(self, _stop, self.process)

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def send(self, message: object) -> None:
        assert self.process.stdin
        with suppress(OSError):  # The process has ended, as `receive` will show.
            self.process.stdin.write(json.dumps(message).encode() + b"\n")
            self.process.stdin.flush()

    def receive(self) -> str:
        """The next line, or nothing if the process has ended."""
        assert self.process.stdout
        return self.process.stdout.readline().decode().strip()

    def failure(self) -> str:
        """Wait for the process to end, and say why it did."""
        if (status := self.process.wait()) == -9:
            return "killed, likely out of memory."
        lines = []
        if self._log:
            self._log.seek(0)
            lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1].strip() if lines else f"exit status {status}"


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
