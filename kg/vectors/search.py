"""Cosine search, in this process or on a shared Chroma server."""

import hashlib
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kemrp.core.errors import AccessError
from kemrp.kg.vectors.cache import Vectors
from kemrp.kg.vectors.chroma_server import ChromaServer

if TYPE_CHECKING:
    from chromadb import Collection
    from chromadb.api import ClientAPI
    from chromadb.api.collection_configuration import CreateCollectionConfiguration

_BATCH = 2_000
_COSINE: "CreateCollectionConfiguration" = {"hnsw": {"space": "cosine", "ef_search": 500}}


class VectorSearch:
    """Exact search among unit vectors."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors

    def nearest(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        """Row numbers with their cosines, best first."""
        cosines = np.einsum("ij,j->i", self._vectors, vector)
        least = np.partition(cosines, -count)[-count] if count < len(cosines) else -np.inf
        rows = np.flatnonzero(cosines >= least)
        return [(int(row), float(cosines[row])) for row in rows[np.argsort(-cosines[rows], kind="stable")[:count]]]


class SharedSearch:
    """A collection named after its vectors: workers with the same graph share it, and an edit makes a new one."""

    def __init__(self, vectors: Vectors, server: ChromaServer) -> None:
        self._vectors, self._server = vectors, server
        self._name = f"kemrp-search-{hashlib.sha256(vectors.tobytes()).hexdigest()[:32]}"

    def nearest(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        size = len(self._vectors)

        def search_if_whole(client: "ClientAPI") -> list[tuple[int, float]]:
            collection = self._open(client)
            return _query(collection, vector, min(count, size)) if collection.count() == size else []

        # Checked every time: the server may have come back empty, or a worker may have died while filling it.
        for _ in range(3):
            if found := self._server.ask(search_if_whole):
                return found
            for start in range(0, size, _BATCH):
                self._server.ask(partial(self._fill, start))
        raise AccessError(f"The collection {self._name} on the Chroma server is damaged: delete it.")

    def _fill(self, start: int, client: "ClientAPI") -> None:
        _add(self._open(client), self._vectors, start)

    def _open(self, client: "ClientAPI") -> "Collection":
        return client.get_or_create_collection(self._name, configuration=_COSINE, embedding_function=None)


def _add(collection: "Collection", vectors: Vectors, start: int) -> None:
    batch = vectors[start : start + _BATCH]
    collection.add([str(row) for row in range(start, start + len(batch))], embeddings=batch)


def _query(collection: "Collection", vector: Vectors, count: int) -> list[tuple[int, float]]:
    found = collection.query(vector, n_results=count, include=["distances"])
    distances = (found["distances"] or [[]])[0]
    return [(int(row), 1 - distance) for row, distance in zip(found["ids"][0], distances, strict=True)]
