"""Vectors of texts, computed once and kept in Chroma: in a collection for each embedder, under each text's hash."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np
from filelock import FileLock
from langchain_core.embeddings import Embeddings
from numpy.typing import ArrayLike, NDArray

from kemrp.core.progress import waiting
from kemrp.core.settings import cache_folder
from kemrp.kg.vectors.embedded import EMBEDDED
from kemrp.kg.vectors.server import ChromaServer
from kemrp.kg.vectors.shipped import shipped_vectors
from kemrp.models.embedding.embedder import embedder_identity

if TYPE_CHECKING:
    from chromadb.api import ClientAPI
    from chromadb.api.collection_configuration import CreateCollectionConfiguration

Vectors = NDArray[np.float32]
Result = TypeVar("Result")

_ROWS_A_REQUEST = 2_000
"""Chroma takes at most 5,461."""
_FEWEST_EMBEDDED_AT_ONCE = 64
_MOST_SAVES = 50
"""Embedding is saved as it goes, so that an interruption loses little. A save takes longer in a large store."""
_INDEX: "CreateCollectionConfiguration" = {"hnsw": {"space": "ip", "ef_search": 500}}
"""The inner product of unit vectors is their cosine. Chroma's own `cosine` would not give back the exact numbers."""


class Chroma(Protocol):
    @property
    def is_usable(self) -> bool:
        """If not, the vectors live only in this process."""

    def ask(self, request: "Callable[[ClientAPI], Result]", *, writes: bool = False) -> Result:
        """The request's result. After a failure it is sent again, so it must be safe to repeat."""


def normalise(vectors: ArrayLike) -> Vectors:
    array = np.asarray(vectors, dtype=np.float32)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12), dtype=np.float32)


class _Collection:
    """One embedder's vectors, by id."""

    def __init__(self, embedder: Embeddings, chroma_url: str | None) -> None:
        self._chroma: Chroma = ChromaServer(chroma_url) if chroma_url else EMBEDDED
        self._identity = embedder_identity(embedder)
        self._collection = f"kemrp-{_digest(self._identity)}"

    def _write(self, vectors: dict[str, Vectors]) -> None:
        def add(ids: list[str], client: "ClientAPI") -> None:
            collection = client.get_or_create_collection(
                self._collection, configuration=_INDEX, embedding_function=None
            )
            collection.add(ids, embeddings=np.stack([vectors[text_id] for text_id in ids]))

        for ids in self._batches(vectors):
            self._chroma.ask(partial(add, ids), writes=True)

    def _read(self, wanted: Iterable[str]) -> dict[str, Vectors]:
        def get(ids: list[str], client: "ClientAPI") -> dict[str, Vectors]:
            from chromadb.errors import NotFoundError

            try:
                rows = client.get_collection(self._collection, embedding_function=None).get(ids, include=["embeddings"])
            except NotFoundError:
                return {}
            return dict(zip(rows["ids"], np.asarray(rows["embeddings"], np.float32), strict=True))

        found: dict[str, Vectors] = {}
        for ids in self._batches(wanted):
            found |= self._chroma.ask(partial(get, ids))
        return found

    def _batches(self, ids: Iterable[str]) -> list[list[str]]:
        listed = list(ids) if self._chroma.is_usable else []
        return [listed[start : start + _ROWS_A_REQUEST] for start in range(0, len(listed), _ROWS_A_REQUEST)]


class TextVectors(_Collection):
    """A unit vector for each text, and a search among them. Only what Chroma and the package both lack is embedded."""

    def __init__(self, texts: Sequence[str], embedder: Embeddings, chroma_url: str | None = None) -> None:
        super().__init__(embedder, chroma_url)
        ids = list(map(_digest, texts))
        self._rows = defaultdict[str, list[int]](list)
        for row, text_id in enumerate(ids):
            self._rows[text_id].append(row)

        found = self._read(self._rows)
        if len(found) < len(self._rows):
            # Of processes that start on the same texts, one embeds and the others read. Other texts need not wait.
            with FileLock(cache_folder() / f"embedding-{_digest(repr(sorted(ids)))[:2]}.lock"):
                found |= self._read(self._rows.keys() - found.keys())
                missing = {text for text, text_id in zip(texts, ids, strict=True) if text_id not in found}
                shipped = shipped_vectors(missing, self._identity)
                found |= self._keep(shipped) | self._embed(missing - shipped.keys(), embedder)
        self.vectors: Vectors = np.stack([found[text_id] for text_id in ids])
        """In the order of the texts."""

    def nearest(self, vector: Vectors, count: int) -> list[tuple[int, float]]:
        """The texts' row numbers with their cosines, best first."""
        if not self._chroma.is_usable:
            ids = list(self._rows)
        elif not (ids := self._chroma.ask(partial(self._search, vector, count))):
            self._write({text_id: self.vectors[rows[0]] for text_id, rows in self._rows.items()})
            ids = self._chroma.ask(partial(self._search, vector, count, is_whole=True))
        cosines = {row: float(self.vectors[row] @ vector) for text_id in ids for row in self._rows[text_id]}
        return sorted(cosines.items(), key=lambda found: (-found[1], found[0]))[:count]

    def _search(self, vector: Vectors, count: int, client: "ClientAPI", is_whole: bool = False) -> list[str]:
        """Nothing if some of the texts are gone: the store may have been emptied since they were read."""
        from chromadb.errors import InternalError, NotFoundError

        try:
            collection = client.get_collection(self._collection, embedding_function=None)
            return collection.query(vector, ids=list(self._rows), n_results=count, include=[])["ids"][0]
        except (InternalError, NotFoundError):
            if is_whole:
                raise
            return []

    def _embed(self, texts: Iterable[str], embedder: Embeddings) -> dict[str, Vectors]:
        found: dict[str, Vectors] = {}
        by_length = sorted(texts, key=lambda text: (len(text), text))  # Texts of one length need least padding.
        size = max(_FEWEST_EMBEDDED_AT_ONCE, len(by_length) // _MOST_SAVES)
        with waiting("Embedding the graph, once") as wait:
            for start in range(0, len(by_length), size):
                wait.done = f"{start:,} of {len(by_length):,} texts"
                batch = by_length[start : start + size]
                found |= self._keep(dict(zip(batch, normalise(embedder.embed_documents(batch)), strict=True)))
        return found

    def _keep(self, by_text: dict[str, Vectors]) -> dict[str, Vectors]:
        """Stores the vectors, and returns them by id."""
        self._write(by_id := {_digest(text): by_text[text] for text in sorted(by_text)})
        return by_id


class MeanVectors(_Collection):
    """The unit mean of each group of texts. It is stored too, so that a start need not read every text's vector."""

    def __init__(self, groups: Sequence[Sequence[str]], embedder: Embeddings, chroma_url: str | None = None) -> None:
        super().__init__(embedder, chroma_url)
        ids = [f"mean-{_digest(repr(sorted(group)))}" for group in groups]
        found = self._read(set(ids))
        if missing := {mean_id: group for mean_id, group in zip(ids, groups, strict=True) if mean_id not in found}:
            vectors = TextVectors([text for group in missing.values() for text in group], embedder, chroma_url).vectors
            starts = np.cumsum([0, *map(len, missing.values())])[:-1]
            self._write(means := dict(zip(missing, normalise(np.add.reduceat(vectors, starts)), strict=True)))
            found |= means
        self.vectors: list[Vectors] = [found[mean_id] for mean_id in ids]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
