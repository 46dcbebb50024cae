"""The concept graph. Each name is imported on first use, since some need libraries that are slow to load."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kemrp.kg.concepts import ConceptGraph
    from kemrp.kg.files.exporting import save_graph
    from kemrp.kg.files.graph_documents import from_graph_documents, to_graph_document
    from kemrp.kg.files.loading import load_graph

__all__ = ["ConceptGraph", "from_graph_documents", "load_graph", "save_graph", "to_graph_document"]

_MODULES = {
    "ConceptGraph": "concepts",
    "from_graph_documents": "files.graph_documents",
    "load_graph": "files.loading",
    "save_graph": "files.exporting",
    "to_graph_document": "files.graph_documents",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
