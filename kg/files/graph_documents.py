"""Exchange with LangChain's `GraphDocument`, which graph stores and `LLMGraphTransformer` use."""

import logging
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from langchain_core.documents import Document
from pydantic import BaseModel

from kemrp.core.extras import require_extra
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.files.assembly import Assembly
from kemrp.kg.files.dialect import Dialect
from kemrp.kg.files.faults import first_of_each_kind
from kemrp.kg.files.fields import node_fields
from kemrp.kg.files.importing import mended
from kemrp.kg.files.sources import FORMAT, Sources, check_format

if TYPE_CHECKING:
    from langchain_community.graphs.graph_document import GraphDocument

_log = logging.getLogger("kemrp")


def to_graph_document(graph: ConceptGraph) -> "GraphDocument":
    """One `Concept` node for each concept, with its fields as properties, and one relationship for each relation."""
    require_extra("graph-documents", "A GraphDocument")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        from langchain_community.graphs.graph_document import GraphDocument, Node, Relationship

    nodes = {}
    for name, concept in graph.concepts.items():
        cells = node_fields(concept, join_lists=False)
        properties = {field: value for field, value in cells.items() if value not in (None, "", [])}
        nodes[name] = Node(id=name, type="Concept", properties=properties)
    return GraphDocument(
        nodes=list(nodes.values()),
        relationships=[
            Relationship(source=nodes[head], target=nodes[tail], type=kind.upper())
            for head, kind, tail in graph.relations
        ],
        source=Document("A KEMRP concept graph", metadata={"kemrp_format": FORMAT}),
    )


def from_graph_documents(
    documents: "GraphDocument | Iterable[GraphDocument]", *, relations: Mapping[str, str] | None = None
) -> ConceptGraph:
    """One graph from one or more documents. What is mended or left out is logged as a warning.

    `relations` gives the meaning of other relationship types: `{"REQUIRES": "prerequisite:reverse", "*": "related"}`.
    """
    parts = [documents] if isinstance(documents, BaseModel) else list(documents)
    for part in parts:
        check_format("The document", part.source.metadata)
    edges = [edge for part in parts for edge in part.relationships]
    nodes = [{"name": node.id} | node.properties | {"id": node.id} for part in parts for node in part.nodes]
    listed = {node["id"] for node in nodes}
    ends = {node.id: node for edge in edges for node in (edge.source, edge.target) if node.id not in listed}
    nodes += [{"name": node.id} | node.properties | {"id": node.id} for node in ends.values()]
    sources = Sources(Dialect(relations=relations or {}))
    # Documents made from different texts often repeat a node, which is no fault.
    sources.add_records("nodes", {repr(node): node for node in nodes}.values())
    sources.add_records(
        "relationships",
        (edge.properties | {"head": edge.source.id, "relation": edge.type, "tail": edge.target.id} for edge in edges),
    )
    assembly = Assembly(sources)
    for _, line in first_of_each_kind(mended(assembly, "relations={'NAME': KIND}"), 5):
        _log.warning("%s", line)
    return assembly.graph
