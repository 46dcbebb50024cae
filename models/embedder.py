"""The embedding model that runs in this process."""

import hashlib
import importlib.util
import threading
from functools import cache
from typing import Any

from langchain_core.embeddings import Embeddings

from kemrp.core.errors import AccessError
from kemrp.models import hub

_lock = threading.Lock()


class HubEmbedder(Embeddings):
    """A sentence-transformers model, downloaded and loaded when it is first needed."""

    def __init__(self, model: str) -> None:
        self.model = model

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        with _lock:
            return [item.embedding for item in _load(self.model).embed_query(texts)]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


def embedder_identity(embedder: Embeddings) -> str:
    """A name that changes when the vectors would. A caller's embedder is known by what it makes of a fixed text."""
    if isinstance(embedder, HubEmbedder):
        return embedder.model
    sample = [round(float(value), 2) + 0.0 for value in embedder.embed_query("the sum of two numbers 两数之和")]
    name = getattr(embedder, "model_name", None) or getattr(embedder, "model", None)
    digest = hashlib.sha256(repr(sample).encode()).hexdigest()
    return f"{type(embedder).__qualname__} {name if isinstance(name, str) else ''} {digest}"


@cache
def _load(model: str) -> Any:
    if importlib.util.find_spec("embed_anything") is None:
        raise AccessError(
            "The embedder's runtime, embed-anything, has no build for this platform and Python. Use Python 3.12, or "
            "pass any LangChain Embeddings as Solver(embedder=...)."
        )
    hub.download(model)  # The runtime reads the same cache, but its own download shows no progress.
    from embed_anything import EmbeddingModel

    try:
        return EmbeddingModel.from_pretrained_hf(model)
    except ValueError as error:
        cause = str(error).strip().partition("\n")[0]
        raise AccessError(f"Could not load the embedder {model}: {cause}") from None
