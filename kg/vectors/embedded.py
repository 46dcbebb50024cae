"""Chroma in this process, on a folder of the cache that other processes use too.

Chroma alone is not safe for that: a client does not see what another process adds, and a damaged index can crash it
or give wrong vectors. So requests take turns under a lock, and each write ends by writing a stamp: the checksum of the
index, and a new random word. A process that finds a new stamp verifies the checksum, and opens the store again.
"""

import logging
import os
import shutil
import threading
import uuid
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from filelock import FileLock

from kemrp.core.errors import KemrpError
from kemrp.core.settings import cache_folder
from kemrp.kg.vectors.clients import open_client

if TYPE_CHECKING:
    from chromadb.api import ClientAPI
    from chromadb.api.client import Client

Result = TypeVar("Result")
_INDEX_FILES = "*/*"
"""All but the SQLite file, which reports its own damage."""
_DISK_FULL = ("disk is full", "No space left")
log = logging.getLogger("kemrp")


class EmbeddedChroma:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._client: Client | None = None
        self._opened_at: tuple[Path, bytes] | None = None
        """The folder and the stamp that the client is up to date with."""
        self._opened_by: int | None = None

    @property
    def is_usable(self) -> bool:
        """Not in a process that was forked from one that used it: Chroma would wait for threads that it lacks."""
        return self._opened_by in (None, os.getpid())

    def ask(self, request: "Callable[[ClientAPI], Result]", *, writes: bool = False) -> Result:
        """The request's result. If it fails, the store is emptied and it is sent once more."""
        folder = cache_folder() / "chroma"
        try:
            with self._lock, FileLock(folder.with_suffix(".lock")):
                try:
                    return self._send(request, folder, writes)
                except Exception as error:
                    if isinstance(error, KemrpError) or any(words in str(error) for words in _DISK_FULL):
                        raise
                    self._empty(folder)
                    return self._send(request, folder, writes)
        except KemrpError:
            raise
        except Exception as error:  # Chroma's errors share no narrower class.
            advice = "free some space, or set KEMRP_CACHE_DIR"
            raise KemrpError(f"Cannot use the store of vectors in {folder} ({error}): {advice}.") from None

    def close(self) -> None:
        with self._lock:
            self._close()

    def _send(self, request: "Callable[[ClientAPI], Result]", folder: Path, writes: bool) -> Result:
        stamp_file = folder / "stamp"
        stamp = stamp_file.read_bytes() if stamp_file.exists() else b""
        if self._client is None or self._opened_at != (folder, stamp):
            self._close()
            if (stamp or any(folder.glob(_INDEX_FILES))) and not stamp.startswith(_checksum(folder)):
                self._empty(folder)
                stamp = b""
            self._opened_by = os.getpid()
            self._client, self._opened_at = open_client(folder), (folder, stamp)
        before = _times_changed(folder)
        try:
            return request(self._client)
        finally:
            if writes or _times_changed(folder) != before:  # Reading a small index writes it again.
                stamp_file.write_bytes(stamp := _checksum(folder) + uuid.uuid4().hex.encode())
                self._opened_at = folder, stamp

    def _empty(self, folder: Path) -> None:
        self._close()
        shutil.rmtree(folder)
        log.warning("The store of vectors is damaged, and is being rebuilt.")

    def _close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def _times_changed(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.glob(_INDEX_FILES)}


def _checksum(folder: Path) -> bytes:
    checksum = 0
    for path in sorted(folder.glob(_INDEX_FILES)):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    return b"%08x " % checksum


EMBEDDED = EmbeddedChroma()
