"""The embedding model that runs in this process."""

import hashlib
import threading
from collections.abc import Callable
from functools import cache

from langchain_core.embeddings import Embeddings

from kemrp.core.errors import AccessError
from kemrp.core.progress import waiting
from kemrp.models.downloads import hub

Embed = Callable[[list[str]], list[list[float]]]
_lock = threading.Lock()


class HubEmbedder(Embeddings):
    """A sentence-transformers model, downloaded and loaded when it is first needed. After that it needs no network."""

    def __init__(self, model: str) -> None:
        self.model = model

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        with _lock:
            return _load(self.model)(texts)

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


def embedder_identity(embedder: Embeddings) -> str:
    """A name that changes when the vectors would. A caller's embedder is known by what it makes of a fixed text."""
    if isinstance(embedder, HubEmbedder):
        return f"{embedder.model} 2"  # The number changes with the code that computes them.
    sample = [round(float(value), 2) + 0.0 for value in embedder.embed_query("the sum of two numbers 两数之和")]
    name = getattr(embedder, "model_name", None) or getattr(embedder, "model", None)
    digest = hashlib.sha256(repr(sample).encode()).hexdigest()
    return f"{type(embedder).__qualname__} {name if isinstance(name, str) else ''} {digest}"


@cache
def _load(model: str) -> Embed:
    folder = hub.model_folder(model)
    with waiting("Loading the embedder"):
        from kemrp.models.embedding.bert import Bert, is_bert

        try:
            if is_bert(folder):
                return Bert(folder).embed
        except (ValueError, KeyError, OSError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise AccessError(f"Could not load the embedder {model} ({cause}). If damaged, delete {folder}.") from None
    raise AccessError(
        f"{model} is not a BERT model. Choose one that is, or pass any LangChain Embeddings as Solver(embedder=...)."
    )
