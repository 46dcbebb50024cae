"""Vectors of texts, computed once and cached by embedder and text."""

import hashlib
import logging
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from filelock import FileLock
from langchain_core.embeddings import Embeddings
from numpy.typing import ArrayLike, NDArray

from kemrp.core.errors import KemrpError
from kemrp.core.settings import cache_folder
from kemrp.models.embedder import embedder_identity

Vectors = NDArray[np.float32]
_BATCH = 64
log = logging.getLogger("kemrp")


def normalise(vectors: ArrayLike) -> Vectors:
    array = np.asarray(vectors, dtype=np.float32)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12), dtype=np.float32)


def cached_vectors(texts: Sequence[str], embedder: Embeddings) -> Vectors:
    """One unit vector a text. Only texts that the cache lacks are embedded."""
    identity = hashlib.sha256(embedder_identity(embedder).encode()).hexdigest()
    path = cache_folder() / f"vectors-{identity[:16]}.sqlite"
    try:
        with FileLock(f"{path}.lock"):  # Of processes that start together, one embeds and the others read.
            try:
                found = _read_or_embed(path, set(texts), embedder)
            except sqlite3.DatabaseError:
                log.warning("The vector cache is damaged, and is being rebuilt.")
                path.unlink(missing_ok=True)
                found = _read_or_embed(path, set(texts), embedder)
    except (sqlite3.Error, PermissionError) as error:
        raise KemrpError(f"Cannot write the vector cache {path} ({error}): set KEMRP_CACHE_DIR.") from None
    return np.stack([np.frombuffer(found[text], dtype=np.float32) for text in texts])


def _read_or_embed(path: Path, texts: set[str], embedder: Embeddings) -> dict[str, bytes]:
    with closing(sqlite3.connect(path)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB, checksum INTEGER)")
        found = {
            text: vector
            for text in texts
            for vector, checksum in cache.execute("SELECT vector, checksum FROM vectors WHERE text = ?", (text,))
            if isinstance(vector, bytes) and zlib.crc32(vector) == checksum
        }
        missing = sorted(texts - found.keys(), key=lambda text: (len(text), text))  # Like lengths need less padding.
        for start in range(0, len(missing), _BATCH):
            log.info("Embedding the graph, once: %d of %d texts", start, len(missing), extra={"passing": True})
            batch = missing[start : start + _BATCH]
            rows = {
                text: row.tobytes() for text, row in zip(batch, normalise(embedder.embed_documents(batch)), strict=True)
            }
            with cache:
                entries = ((text, row, zlib.crc32(row)) for text, row in rows.items())
                cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", entries)
            found |= rows
    return found
