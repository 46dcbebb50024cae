"""A Chroma server that workers share. All that it holds can be made again, so it may restart, even empty."""

import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from tenacity import RetryCallState, Retrying, stop_before_delay, wait_fixed

from kemrp.core.addresses import read_url
from kemrp.core.errors import AccessError
from kemrp.core.threads import within
from kemrp.kg.vectors.clients import open_client

if TYPE_CHECKING:
    from chromadb.api import ClientAPI

PATIENCE = 60.0
"""Seconds that one request may take, with the wait for a restart."""

Result = TypeVar("Result")
log = logging.getLogger("kemrp")


class ChromaServer:
    is_usable = True

    def __init__(self, url: str) -> None:
        parts = read_url(url, "KEMRP_CHROMA_URL", "http://localhost:8000")
        self._url = parts.geturl().rstrip("/")
        self._client: ClientAPI | None = None

    def ask(self, request: "Callable[[ClientAPI], Result]", *, writes: bool = False) -> Result:
        """The request's result. After a failure it is sent again, so it must be safe to repeat."""
        deadline, cause = time.monotonic() + PATIENCE, ""

        def note(tries: RetryCallState) -> None:
            nonlocal cause
            if error := tries.outcome and tries.outcome.exception():
                if not cause:
                    log.warning("Waiting up to %g s for the Chroma server at %s.", PATIENCE, self._url)
                cause = " ".join(str(error).split())[:120] or type(error).__name__

        # Any Exception is retried, since the client raises a bare one for a proxy's error page.
        retrying = Retrying(
            stop=stop_before_delay(PATIENCE), wait=wait_fixed(0.5), after=note, retry_error_callback=lambda _: None
        )
        # The client has no time limit of its own. The list tells a result of None from no result.
        if answered := retrying(lambda: within(deadline - time.monotonic(), lambda: [request(self._connected())])):
            return answered[0]
        raise AccessError(
            f"The Chroma server at {self._url} gave no usable answer in {PATIENCE:g} s ({cause or 'silence'}). "
            "Start it, or unset KEMRP_CHROMA_URL."
        )

    def _connected(self) -> "ClientAPI":
        if self._client is None:
            self._client = open_client(self._url)
        return self._client
