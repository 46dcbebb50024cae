"""Writing a graph to disk."""

import io
import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.core.io.files import replacing_together, write_file
from kemrp.core.io.tables import write_table, write_workbook
from kemrp.kg.concepts import ConceptGraph, fold
from kemrp.kg.files.fields import (
    CONCEPT_FIELDS,
    MISTAKE_FIELDS,
    PROBLEM_FIELDS,
    RELATION_FIELDS,
    concept_cells,
    node_fields,
    story_cells,
)
from kemrp.kg.files.sources import FORMAT, graph_files

FOLDER_FILES = ("concepts.csv", "relations.csv", "mistakes.csv", "problems.csv")
_ALWAYS_WRITTEN = ("concepts", "relations")
_log = logging.getLogger("kemrp")


def refuse_overwrite(path: Path) -> None:
    existing = graph_files(path) if path.is_dir() else [path] if path.exists() else []
    if existing:
        raise InputError(f"{existing[0]} already exists: choose another --out, or add --force to replace it.")


def require_folder(out: Path) -> None:
    if out.is_file() or out.suffix.lower() in (".xlsx", ".csv", ".tsv", ".json", ".graphml"):
        raise InputError(f"--out names a folder, not a file such as {out}. `kemrp kg export` writes the other formats.")


def files_written(path: Path) -> list[Path]:
    """Those that `save_graph` writes for this path."""
    return [path / name for name in FOLDER_FILES] if path.is_dir() or not path.suffix else [path]


def save_graph(graph: ConceptGraph, path: str | Path, *, overwrite: bool = False) -> None:
    """Write a workbook, GraphML, node-link JSON or triples, by the suffix; with no suffix, a folder of CSV files."""
    path = Path(path)
    write = _write_folder if path.is_dir() else _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(
            f"Cannot tell the format of {path}: end it in {', '.join(filter(None, _WRITERS))}, or nothing."
        )
    if not overwrite:
        refuse_overwrite(path)
    write(graph, path)


def _tables(graph: ConceptGraph) -> dict[str, tuple[Sequence[str], Sequence[Sequence[object]]]]:
    """Each table's header and rows."""
    concepts = graph.concepts.values()
    return {
        "concepts": (CONCEPT_FIELDS, [list(concept_cells(each).values()) for each in concepts]),
        "relations": (RELATION_FIELDS, graph.relations),
        "mistakes": (MISTAKE_FIELDS, [[each.name, *mistake] for each in concepts for mistake in each.mistakes]),
        "problems": (
            PROBLEM_FIELDS,
            [[each.name, *story_cells(story).values()] for each in concepts for story in each.problems],
        ),
    }


def _write_folder(graph: ConceptGraph, folder: Path) -> None:
    for file in graph_files(folder) if folder.is_dir() else []:
        if file.name not in FOLDER_FILES:
            raise InputError(f"{file} would clash with the CSV files written beside it: choose another folder.")
    with replacing_together(folder) as drafts:
        for name, (header, rows) in _tables(graph).items():
            if rows or name in _ALWAYS_WRITTEN or (folder / f"{name}.csv").exists():
                write_table(drafts / f"{name}.csv", header, rows)


def _write_workbook(graph: ConceptGraph, path: Path) -> None:
    tables = _tables(graph).items()
    write_workbook(path, {name: [header, *rows] for name, (header, rows) in tables if rows or name in _ALWAYS_WRITTEN})


def _write_triples(graph: ConceptGraph, path: Path) -> None:
    concepts = graph.concepts.values()
    uses = Counter(fold(word) for concept in concepts for word in (concept.name, *concept.aliases))
    # An alias of two concepts would fold them into one when the file is read.
    aliases = [(one.name, "alias", alias) for one in concepts for alias in one.aliases if uses[fold(alias)] == 1]
    triples = [*graph.relations, *aliases]
    write_table(path, RELATION_FIELDS, triples)
    lost = {
        "grades": sum(concept.grade is not None for concept in concepts),
        "rules": sum(bool(concept.rule) for concept in concepts),
        "cues": sum(len(concept.cues) for concept in concepts),
        "examples": sum(bool(concept.example or concept.equations) for concept in concepts),
        "mistakes": sum(len(concept.mistakes) for concept in concepts),
        "problems": sum(len(concept.problems) for concept in concepts),
        "shared aliases": sum(len(concept.aliases) for concept in concepts) - len(aliases),
        "isolated concepts": len(graph.concepts.keys() - {end for head, _, tail in triples for end in (head, tail)}),
    }
    if counts := ", ".join(f"{what} ({count:,})" for what, count in lost.items() if count):
        _log.warning("A triples file has no place for %s. Every other format keeps them.", counts)


def _write_json(graph: ConceptGraph, path: Path) -> None:
    document = {
        "directed": True,
        "multigraph": True,
        "graph": {"kemrp_format": FORMAT},
        "nodes": [{"id": name} | node_fields(concept, join_lists=False) for name, concept in graph.concepts.items()],
        "edges": [{"source": head, "target": tail, "relation": kind} for head, kind, tail in graph.relations],
    }
    write_file(path, json.dumps(document, ensure_ascii=False, indent=1) + "\n")


def _write_graphml(graph: ConceptGraph, path: Path) -> None:
    import networkx as nx

    network: nx.MultiDiGraph[str] = nx.MultiDiGraph(kemrp_format=FORMAT)
    for name, concept in graph.concepts.items():
        network.add_node(name, **{key: value for key, value in node_fields(concept).items() if value not in ("", None)})
    for number, (head, kind, tail) in enumerate(graph.relations):
        network.add_edge(head, tail, key=number, relation=kind)
    content = io.BytesIO()
    nx.write_graphml(network, content, named_key_ids=True)
    write_file(path, content.getvalue())


_WRITERS = {
    "": _write_folder,
    ".xlsx": _write_workbook,
    ".graphml": _write_graphml,
    ".json": _write_json,
    ".csv": _write_triples,
    ".tsv": _write_triples,
}
