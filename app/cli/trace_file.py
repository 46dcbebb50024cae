"""The file of `--trace`. A run replaces an earlier run's, and runs that overlap all append to it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from kemrp.cli.outputs import partial_path
from kemrp.core.io import journal
from kemrp.core.io.files import read_bytes, write_file
from kemrp.core.io.written import remember_growing
from kemrp.core.settings import cache_folder


class TraceFile:
    def __init__(self, path: Path, is_in_use: bool) -> None:
        self._path, self._is_in_use, self._stamp = path, is_in_use, _stamp(path)
        self._writing = _lock(path, "writing")
        self._draft: Path | None = None
        """Where the traces wait while the file is an earlier run's, which a failed run must not replace."""

    @property
    def _is_from_earlier_run(self) -> bool:
        return self._path.exists() and not self._is_in_use and _stamp(self._path) == self._stamp

    def add(self, trace: BaseModel, indent: int | None = None) -> None:
        with self._writing:
            if not self._draft and self._is_from_earlier_run:
                write_file(draft := partial_path(self._path), "", private=True)
                self._draft = draft
            _append(self._draft or self._path, (trace.model_dump_json(indent=indent) + "\n").encode())

    def complete(self) -> None:
        with self._writing:
            if self._draft and self._is_from_earlier_run:
                self._draft.replace(os.path.realpath(self._path))
            elif self._draft:
                _append(self._path, read_bytes(self._draft))
                self._draft.unlink()


@contextmanager
def trace_file(path: Path | None) -> Iterator[TraceFile | None]:
    with ExitStack() as held:
        is_in_use = False
        try:
            if path:
                held.enter_context(_lock(path, "running").acquire(timeout=0))
        except Timeout:
            is_in_use = True
        yield TraceFile(path, is_in_use) if path else None


def _append(path: Path, lines: bytes) -> None:
    is_new = not (path.exists() and path.stat().st_size)
    if is_new:
        write_file(path, lines, private=True)
        if lines.startswith(b'{"'):  # An indented trace has a first line like any JSON file's.
            remember_growing(path)
    else:
        journal.append_lines(path, lines)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _lock(path: Path, purpose: str) -> FileLock:
    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:16]
    return FileLock(cache_folder() / "writing" / f"{name}.{purpose}.lock")
