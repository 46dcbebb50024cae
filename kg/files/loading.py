"""Reading a graph from disk."""

import logging
from collections.abc import Iterable
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.files.assembly import Assembly
from kemrp.kg.files.dialect import Dialect
from kemrp.kg.files.faults import ERRORS
from kemrp.kg.files.sources import Sources

_log = logging.getLogger("kemrp")
# The warnings that mean the graph is not what its author sees, and so are logged at every load.
_WARNED_AT_LOAD = ("misspelt-file", "misspelt-column", "error-cell", "undirected", "bad-mistake", "bad-problem")


def locate(source: str | Path) -> Path:
    """The path of `en`, of `zh`, or of a graph of one's own."""
    if isinstance(source, str) and source.lower() in ("en", "zh"):
        return Path(__file__).parents[1] / "data" / source.lower()
    try:
        path = Path(source).expanduser()
        if source and path.exists():
            return path
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot read {source}: {error}.") from None
    raise InputError(f"There is no graph at {str(source)!r}: give en, zh, or the path of a folder or file.")


def assemble(paths: Iterable[str | Path], dialect: Dialect | None = None) -> Assembly:
    """All that can be made of the files, with the faults found on the way."""
    sources = Sources(dialect or Dialect())
    for path in paths:
        sources.add(locate(path))
    return Assembly(sources)


def sound_graph(assembly: Assembly, source: object) -> ConceptGraph:
    """The graph, unless it has an error or is empty."""
    if errors := [fault for fault in assembly.faults if fault.kind in ERRORS]:
        others = f" `kemrp kg check` lists all {len(errors):,} errors." if len(errors) > 1 else ""
        raise InputError(f"{errors[0]}{others}")
    if not assembly.graph.concepts:
        raise InputError(f"{source} has no concepts.")
    for fault in [fault for fault in assembly.faults if fault.kind in _WARNED_AT_LOAD][:5]:
        _log.warning("%s", fault)
    if not assembly.graph.relations:
        _log.warning("%s has no relations, so no path joins its concepts.", source)
    return assembly.graph


def load_graph(source: str | Path) -> ConceptGraph:
    """The bundled graph `en` or `zh`, or the one in a folder or file. Raises InputError, naming file, row and cause."""
    return sound_graph(assemble([source]), source)
