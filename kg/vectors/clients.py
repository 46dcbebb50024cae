"""Chroma's two clients. Importing Chroma is slow, so it happens only here, when one is opened."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from kemrp.core.errors import InputError

if TYPE_CHECKING:
    from chromadb.api.client import Client


def open_client(place: Path | str) -> "Client":
    """An embedded client for a folder, or an HTTP client for an address."""
    try:
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient
        from chromadb.config import Settings
    except UnicodeDecodeError:  # Importing Chroma reads the current folder's .env.
        raise InputError("The .env file is not UTF-8: save it as UTF-8.") from None

    # Defaults only: the CHROMA_* variables and the .env file are for a host's own Chroma.
    settings = Settings.model_construct(anonymized_telemetry=False)
    if isinstance(place, str):
        return cast("Client", chromadb.HttpClient(place, settings=settings))
    try:
        return cast("Client", chromadb.PersistentClient(place, settings))
    except BaseException:
        # Chroma keeps what it failed to start, and would hand it out again. Its public reset would drop a host's too.
        SharedSystemClient._identifier_to_system.pop(str(place), None)
        raise
