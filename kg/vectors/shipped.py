"""The default embedder's vectors for the bundled graphs, so that a first start need not compute them.

After editing a bundled graph, write them again: uv run python -m kemrp.kg.vectors.shipped
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).parents[1] / "data" / "vectors.npz"


def shipped_vectors(texts: Iterable[str], embedder_identity: str) -> dict[str, NDArray[np.float32]]:
    """Unit vectors for those of the texts that have one, so an edited copy of a bundled graph gains too."""
    with np.load(FILE) as stored:
        if stored["embedder"] != embedder_identity:
            return {}
        rows = {key: row for row, key in enumerate(stored["keys"].tolist())}
        found = {text: rows[key] for text in texts if (key := _key(text)) in rows}
        vectors = stored["vectors"][list(found.values())].astype(np.float32)
    return dict(zip(found, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))


def _key(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _write() -> None:
    from kemrp.core.settings import Settings
    from kemrp.kg.files.loading import load_graph
    from kemrp.kg.retrieval.index import texts_of
    from kemrp.models.embedding.embedder import HubEmbedder, embedder_identity

    embedder = HubEmbedder(Settings.model_fields["embedder"].default)
    texts = sorted({text for name in ("en", "zh") for text in texts_of(load_graph(name))})
    keys, vectors = np.array(list(map(_key, texts)), np.uint64), np.array(embedder.embed_documents(texts), np.float16)
    # An editable install links to the checkout, whose file is the one to replace.
    np.savez(FILE.resolve(), embedder=embedder_identity(embedder), keys=keys, vectors=vectors)


if __name__ == "__main__":
    _write()
