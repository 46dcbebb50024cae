"""A Chroma server that workers share. All that it holds can be made again, so it may restart, even empty."""

import importlib.util
import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from kemrp.core.errors import AccessError, InputError
from kemrp.core.threads import within

if TYPE_CHECKING:
    from chromadb.api import ClientAPI

PATIENCE = 60.0
"""Seconds that one request may take, with the wait for a restart."""

Result = TypeVar("Result")
log = logging.getLogger("kemrp")


class ChromaServer:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or "@" in parts.netloc or parts.query:
            raise InputError("KEMRP_CHROMA_URL must look like http://localhost:8000, with no password or key in it.")
        if importlib.util.find_spec("chromadb") is None:
            raise AccessError("Chroma has no build for this platform and Python: unset KEMRP_CHROMA_URL.")
        self._url = parts.geturl().rstrip("/")
        self._client: ClientAPI | None = None

    def ask(self, request: "Callable[[ClientAPI], Result]") -> Result:
        """The request's result. After a failure it is sent again, so it must be safe to repeat."""
        deadline, cause = time.monotonic() + PATIENCE, ""
        while (left := deadline - time.monotonic()) > 0:
            try:
                # Chroma's client has no time limit. The list tells a result of None from no result.
                if answered := within(left, lambda: [request(self._connected())]):
                    return answered[0]
            except Exception as error:  # Its client raises a bare Exception for a proxy's error page.
                if not cause:
                    log.warning("Waiting up to %g s for the Chroma server at %s.", PATIENCE, self._url)
                cause = " ".join(str(error).split())[:120] or type(error).__name__
                time.sleep(0.5)
        raise AccessError(
            f"The Chroma server at {self._url} gave no usable answer in {PATIENCE:g} s ({cause or 'silence'}). "
            "Start it, or unset KEMRP_CHROMA_URL."
        )

    def _connected(self) -> "ClientAPI":
        import chromadb
        from chromadb.config import Settings

        if self._client is None:
            self._client = chromadb.HttpClient(self._url, settings=Settings(anonymized_telemetry=False))
        return self._client
