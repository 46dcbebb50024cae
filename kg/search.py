"""Cosine search in Chroma."""

import threading
import uuid
import weakref

from kemrp.kg.vectors import Vectors

_BATCH = 5_000
_client_lock = threading.Lock()


class VectorSearch:
    """An in-memory collection, filled from the vector cache: Chroma's own files are not safe across processes."""

    def __init__(self, vectors: Vectors) -> None:
        import chromadb
        from chromadb.config import Settings

        with _client_lock:
            try:
                client = chromadb.EphemeralClient(Settings(anonymized_telemetry=False))
            except ValueError:  # A host made the process's one in-memory client first, with the default settings.
                client = chromadb.EphemeralClient()
        self._size = len(vectors)
        self._collection = client.create_collection(
            f"kemrp-{uuid.uuid4().hex}",
            configuration={"hnsw": {"space": "cosine", "ef_search": 500}},
            embedding_function=None,
        )
        weakref.finalize(self, client.delete_collection, self._collection.name).atexit = False
        for start in range(0, len(vectors), _BATCH):
            batch = vectors[start : start + _BATCH]
            self._collection.add([str(row) for row in range(start, start + len(batch))], embeddings=batch)

    def nearest(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        """Row numbers with their cosines, best first."""
        found = self._collection.query(vector, n_results=min(count, self._size), include=["distances"])
        distances = (found["distances"] or [[]])[0]
        return [(int(row), 1 - distance) for row, distance in zip(found["ids"][0], distances, strict=True)]
