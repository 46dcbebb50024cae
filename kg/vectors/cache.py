"""Vectors of texts, computed once and cached by embedder and text."""

import hashlib
import logging
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock
from langchain_core.embeddings import Embeddings
from numpy.typing import ArrayLike, NDArray

from kemrp.core.errors import KemrpError
from kemrp.core.progress import waiting
from kemrp.core.settings import cache_folder
from kemrp.kg.vectors.chroma_server import ChromaServer
from kemrp.kg.vectors.shipped import shipped_vectors
from kemrp.models.embedding.embedder import embedder_identity

if TYPE_CHECKING:
    from chromadb.api import ClientAPI

Vectors = NDArray[np.float32]
_BATCH = 64
_UNREADABLE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
log = logging.getLogger("kemrp")


def normalise(vectors: ArrayLike) -> Vectors:
    array = np.asarray(vectors, dtype=np.float32)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12), dtype=np.float32)


def cached_vectors(texts: Sequence[str], embedder: Embeddings, server: ChromaServer | None = None) -> Vectors:
    """One unit vector a text. Only texts that the package, the cache and the server lack are embedded."""
    identity, wanted = embedder_identity(embedder), set(texts)
    cache, found = _Cache(_digest(identity)[:16]), shipped_vectors(wanted, identity)
    if len(found) < len(wanted):
        found |= cache.read(wanted - found.keys())
    if len(found) < len(wanted):
        # Of processes that start on one graph, one embeds and the others read. Other graphs need not wait.
        with waiting("Embedding the graph, once") as wait, cache.lock(_digest(repr(sorted(wanted)))[:2]):
            found |= cache.read(wanted - found.keys())
            missing = sorted(wanted - found.keys(), key=lambda text: (len(text), text))  # For even batches.
            for start in range(0, len(missing), _BATCH):
                wait.done = f"{start:,} of {len(missing):,} texts"
                batch = missing[start : start + _BATCH]
                rows = _embed_shared(batch, embedder, server, cache.name) if server else _embed(batch, embedder)
                cache.write(rows)
                found |= rows
    return np.stack([found[text] for text in texts])


def _embed(texts: list[str], embedder: Embeddings) -> dict[str, Vectors]:
    return dict(zip(texts, normalise(embedder.embed_documents(texts)), strict=True))


def _embed_shared(texts: list[str], embedder: Embeddings, server: ChromaServer, name: str) -> dict[str, Vectors]:
    """The server's vectors, after adding any that it lacks. Every worker then has exactly the same numbers."""
    text_of = {_digest(text): text for text in texts}

    def exchange(client: "ClientAPI", new: dict[str, Vectors]) -> dict[str, Vectors]:
        store = client.get_or_create_collection(f"kemrp-{name}", embedding_function=None)
        if new:
            store.add(list(map(_digest, new)), embeddings=np.stack(list(new.values())))
        rows = store.get(list(text_of), include=["embeddings"])
        return dict(zip(map(text_of.__getitem__, rows["ids"]), np.asarray(rows["embeddings"], np.float32), strict=True))

    found = server.ask(lambda client: exchange(client, {}))
    if lacking := [text for text in texts if text not in found]:
        new = _embed(lacking, embedder)
        found |= new | server.ask(lambda client: exchange(client, new))
    return found


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class _Cache:
    """One embedder's vectors on disk. A file that SQLite cannot read is deleted and filled again."""

    def __init__(self, identity: str) -> None:
        self.name = f"vectors-{identity}"
        self._path = cache_folder() / f"{self.name}.sqlite"

    def lock(self, purpose: str) -> FileLock:
        return FileLock(f"{self._path}.{purpose}.lock")

    def read(self, texts: Collection[str]) -> dict[str, Vectors]:
        rows = self._run("SELECT text, vector FROM vectors WHERE text = ?", [(text,) for text in texts])
        return {text: np.frombuffer(vector, dtype=np.float32) for text, vector in rows}

    def write(self, vectors: dict[str, Vectors]) -> None:
        rows = [(text, vector.tobytes()) for text, vector in vectors.items()]
        self._run("INSERT OR REPLACE INTO vectors (text, vector) VALUES (?, ?)", rows)

    def _run(self, statement: str, rows: Sequence[tuple[object, ...]], may_rebuild: bool = True) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
                return [found for row in rows for found in database.execute(statement, row)]
        except sqlite3.Error as error:
            if not may_rebuild or getattr(error, "sqlite_errorname", "") not in _UNREADABLE:
                advice = "free some space, or set KEMRP_CACHE_DIR"
                raise KemrpError(f"Cannot write the vector cache {self._path} ({error}): {advice}.") from None
        log.warning("The vector cache is damaged, and is being rebuilt.")
        self._path.unlink(missing_ok=True)
        return self._run(statement, rows, may_rebuild=False)
