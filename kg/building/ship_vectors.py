"""Writes the vectors that come with the package. Run it after editing a bundled graph:

uv run python -m kemrp.kg.building.ship_vectors
"""

from kemrp.core.settings import Settings
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.index import texts_of
from kemrp.kg.vectors.shipped import write_shipped
from kemrp.models.embedding.embedder import HubEmbedder

if __name__ == "__main__":
    texts = sorted({text for name in ("en", "zh") for text in texts_of(load_graph(name))})
    write_shipped(texts, HubEmbedder(Settings.model_fields["embedder"].default))
