"""Bringing a graph in from another layout."""

from collections.abc import Sequence
from pathlib import Path

from kemrp.core.errors import InputError
from kemrp.core.io.tables import write_table
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.files.assembly import Assembly
from kemrp.kg.files.dialect import Dialect
from kemrp.kg.files.exporting import FOLDER_FILES, refuse_overwrite, require_folder, save_graph
from kemrp.kg.files.faults import Fault
from kemrp.kg.files.fields import read_name
from kemrp.kg.files.inspection import check_graph
from kemrp.kg.files.loading import assemble, locate

REPORT = "import-report.csv"
_MENDS = {
    "no-name": "The row is left out.",
    "bad-grade": "The grade is left empty.",
    "repeated-name": "The rows are merged.",
    "dangling": "The relation is left out.",
    "repeated-relation": "It is kept once.",
}


def mended(assembly: Assembly, option: str) -> list[Fault]:
    """Every fault, with what was done about it. A relation of unknown meaning cannot be mended, and is refused."""
    if unknown := assembly.unknown_relations:
        listed = ", ".join(
            f"{read_name(name)[:40] or 'unnamed'} ({count:,})" for name, count in unknown.most_common(20)
        )
        first = next(fault for fault in assembly.faults if fault.kind == "unknown-relation")
        raise InputError(
            f"{first.place}: relations of unknown meaning: {listed}. Give each one as {option}, where KIND is "
            "prerequisite, composition, related, alias or skip. The NAME * covers the rest and the unnamed."
        )
    unread = [fault for fault in assembly.faults if fault.kind == "unread"]
    if not assembly.graph.concepts or (unread and not assembly.graph.relations):
        raise InputError(
            f"No {'relations' if assembly.graph.concepts else 'concepts'} were found."
            + "".join(f" {fault}" for fault in (unread or assembly.faults)[:3])
        )
    return [
        fault._replace(cause=f"{fault.cause} {_MENDS.get(fault.kind, '')}".strip()) for fault in check_graph(assembly)
    ]


def import_files(
    sources: Sequence[str], out: Path, dialect: Dialect, *, overwrite: bool = False
) -> tuple[ConceptGraph, list[Fault]]:
    """Write the sources to the folder `out` as one graph, with a report of all that was changed or left out."""
    require_folder(out)
    for path in map(locate, sources):
        ours = (out / name for name in ("", REPORT, *FOLDER_FILES))
        if any(target.exists() and target.samefile(path) for target in ours):
            raise InputError(f"Importing into {out} would replace the source {path}: choose another --out.")
    if not overwrite:
        refuse_overwrite(out)
        refuse_overwrite(out / REPORT)
    assembly = assemble(sources, dialect)
    faults = mended(assembly, "--relation NAME=KIND")
    # The report goes first, which also makes the folder, so that a dot in its name is not taken for a suffix.
    write_table(
        out / REPORT, ["file", "row", "kind", "cause"], ([*place, kind, cause] for place, kind, cause in faults)
    )
    save_graph(assembly.graph, out, overwrite=True)
    return assembly.graph, faults
