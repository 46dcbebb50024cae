"""The default embedder's vectors for the bundled graphs. They seed Chroma, so that a first start embeds nothing."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from kemrp.models.embedding.embedder import embedder_identity

FILE = Path(__file__).parents[1] / "data" / "vectors.npz"


def shipped_vectors(texts: Iterable[str], identity: str) -> dict[str, NDArray[np.float32]]:
    """Unit vectors for those of the texts that have one, so an edited copy of a bundled graph gains too."""
    with np.load(FILE) as stored:
        if stored["embedder"] != identity:
            return {}
        rows = {key: row for row, key in enumerate(stored["keys"].tolist())}
        found = {text: rows[key] for text in texts if (key := _key(text)) in rows}
        vectors = stored["vectors"][list(found.values())].astype(np.float32)
    return dict(zip(found, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))


def _key(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def write_shipped(texts: list[str], embedder: Embeddings) -> None:
    """At 8 bits a number, which moves a cosine by less than 0.002. Only the texts that are new are embedded."""
    known = shipped_vectors(texts, embedder_identity(embedder))
    new = [text for text in texts if text not in known]
    known |= zip(new, np.array(embedder.embed_documents(new), np.float32), strict=True)
    keys, exact = np.array(list(map(_key, texts)), np.uint64), np.stack([known[text] for text in texts])
    vectors = np.rint(127 * exact / np.abs(exact).max(axis=1, keepdims=True)).astype(np.int8)
    # An editable install links to the checkout, whose file is the one to replace.
    np.savez(FILE.resolve(), embedder=embedder_identity(embedder), keys=keys, vectors=vectors)
