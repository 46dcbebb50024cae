"""Reading a graph from disk."""

import csv
from pathlib import Path

from kemrp.kg.concepts import Concept, ConceptGraph, Relation


def load_graph(source: str | Path) -> ConceptGraph:
    """The bundled graph `en` or `zh`, or the one at a path."""
    folder = Path(__file__).parent / "data" / source if source in ("en", "zh") else Path(source)

    def split(cell: str) -> tuple[str, ...]:
        return tuple(filter(None, cell.split("|")))

    with (folder / "concepts.csv").open() as rows, (folder / "relations.csv").open() as edges:
        return ConceptGraph(
            (
                Concept(r["name"], split(r["aliases"]), int(r["grade"]), r["rule"], split(r["cues"]), r["example"], split(r["equations"]))
                for r in csv.DictReader(rows)
            ),
            (Relation(**row) for row in csv.DictReader(edges)),
        )
