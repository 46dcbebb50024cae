"""`kemrp kg`: the commands that read and write a graph's files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kemrp.cli.options import AsJson, ForceOut
from kemrp.cli.outputs import claim_graph, files_of_graph
from kemrp.cli.terminal import say
from kemrp.core.errors import InputError, KemrpError
from kemrp.core.language import detect_language

if TYPE_CHECKING:
    from kemrp.kg.concepts import ConceptGraph
    from kemrp.kg.files.faults import Fault

commands = typer.Typer()

Graph = Annotated[str | None, typer.Option("--kg", envvar="KEMRP_KG", help="en, zh, or the path of a graph.")]
MaxGrade = Annotated[
    int | None,
    typer.Option("--max-grade", envvar="KEMRP_MAX_GRADE", min=0, help="Leave out concepts above this grade."),
]


@commands.command()
def stats(kg: Graph = None, max_grade: MaxGrade = None, as_json: AsJson = False) -> None:
    """Count a graph's concepts and relations.

    Example: kemrp kg stats --kg zh --max-grade 6
    """
    from kemrp.kg.files.inspection import graph_stats

    counts = graph_stats(_load(kg or "en", max_grade))
    if as_json:
        say(json.dumps(counts, ensure_ascii=False))
        return
    for name, value in counts.items():
        shown = ", ".join(f"{key}: {count}" for key, count in value.items()) if isinstance(value, dict) else value
        say(f"{name.replace('_', ' '):<19}{shown}")


@commands.command()
def check(
    path: Annotated[str | None, typer.Argument(help="The graph; the same as --kg.")] = None,
    kg: Graph = None,
    max_grade: MaxGrade = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List a graph's faults, with file, row and cause. Errors stop a solve; warnings do not.

    Example: kemrp kg check my-graph.xlsx
    """
    from kemrp.kg.files.inspection import check_graph
    from kemrp.kg.files.loading import assemble

    source = path or kg or "en"
    assembly = assemble([source])
    graph = assembly.graph if max_grade is None else assembly.graph.up_to_grade(max_grade)
    faults = check_graph(assembly, max_grade)
    errors = sum(fault.severity == "error" for fault in faults)
    counts = _sizes(graph) | {"errors": errors, "warnings": len(faults) - errors}
    if as_json:
        say(json.dumps(counts | {"faults": [fault.as_record() for fault in faults]}, ensure_ascii=False))
    else:
        _list_faults(faults)
        say(f"{source}: {_in_words(counts)}.")
    if errors or not assembly.graph.concepts:
        raise InputError(f"{source} cannot be used: it has {'errors' if errors else 'no concepts'}.")
    if strict and faults:
        raise KemrpError(f"{source} has warnings, and --strict allows none.")


@commands.command("import")
def import_graph(
    sources: Annotated[list[str], typer.Argument(help="Folders, CSV or TSV files, workbooks, GraphML or JSON.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=COLUMN",
            help="The column for id, name, aliases, grade, rule, cues, example, equations, prerequisites, head, "
            "relation or tail.",
        ),
    ] = None,
    relation: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=KIND",
            help="What a relation means: prerequisite, composition, related, alias or skip. KIND:reverse swaps its "
            "ends. NAME may be several, with commas, or * for the rest.",
        ),
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only the rows with this value.")
    ] = None,
    reverse: Annotated[bool, typer.Option("--reverse", help="Swap the ends of every relation.")] = False,
    no_header: Annotated[
        bool, typer.Option("--no-header", help="Every row is head,relation,tail or head,tail.")
    ] = False,
    underscores_as_spaces: Annotated[
        bool, typer.Option("--underscores-as-spaces", help="Read a name such as Line_segment as Line segment.")
    ] = False,
    force: ForceOut = False,
    as_json: AsJson = False,
) -> None:
    """Turn a graph in another layout into KEMRP's, and report all that is mended or left out.

    Example: kemrp kg import edges.csv --column head=before --column tail=after --relation "*=prerequisite" --out mine
    """
    from kemrp.kg.files.dialect import Dialect, read_pairs
    from kemrp.kg.files.importing import REPORT, import_files

    dialect = Dialect(
        columns=read_pairs("--column", column or []),
        relations=read_pairs("--relation", relation or []),
        where=read_pairs("--where", where or []),
        reverse=reverse,
        header=not no_header,
        underscores_as_spaces=underscores_as_spaces,
    )
    graph, faults = import_files(sources, out, dialect, overwrite=force)
    if as_json:
        records = [fault.as_record() | {"severity": "warning"} for fault in faults]
        say(json.dumps(_sizes(graph) | {"out": str(out), "faults": records}, ensure_ascii=False))
        return
    _list_faults(faults, importing=True)
    report = f" {out / REPORT} lists every warning." if faults else ""
    say(f"Wrote {out}: {_in_words(_sizes(graph) | {'warnings': len(faults)})}.{report}")


@commands.command()
def export(
    out: Annotated[Path, typer.Option(help="A .xlsx, .graphml or .json file, .csv or .tsv for triples, or a folder.")],
    kg: Graph = None,
    max_grade: MaxGrade = None,
    force: ForceOut = False,
    as_json: AsJson = False,
) -> None:
    """Write a graph in the format that the suffix of --out names.

    Example: kemrp kg export --kg zh --out my-graph.xlsx
    """
    from kemrp.kg.files.exporting import save_graph
    from kemrp.kg.files.loading import assemble, sound_graph

    claim_graph(out, files_of_graph(kg or "en"), force=force)
    assembly = assemble([kg or "en"])
    graph = sound_graph(assembly, kg or "en")
    graph = graph if max_grade is None else graph.up_to_grade(max_grade)
    save_graph(graph, out, overwrite=force)
    _list_faults([fault for fault in assembly.faults if fault.kind in ("unused", "unread", "merged")], importing=True)
    _wrote(out, _sizes(graph), as_json)


@commands.command()
def draw(
    concept: Annotated[str, typer.Argument(help="A concept's name or alias.")],
    out: Annotated[Path, typer.Option(help="The .svg file to write.")],
    kg: Graph = None,
    depth: Annotated[int, typer.Option(min=1, max=3, help="How many relations away to go.")] = 1,
    max_grade: MaxGrade = None,
    force: ForceOut = False,
    as_json: AsJson = False,
) -> None:
    """Draw a concept and its neighbours.

    Example: kemrp kg draw 鸡兔同笼 --out picture.svg
    """
    from kemrp.core.io.files import write_file
    from kemrp.kg.drawing.svg import draw_neighbourhood

    if out.suffix.lower() != ".svg":
        raise InputError(f"The picture is SVG: end --out in .svg, not {out.name!r}.")
    claim_graph(out, files_of_graph(kg), force=force)
    write_file(out, draw_neighbourhood(_load(kg or detect_language(concept), max_grade), concept, depth))
    _wrote(out, {}, as_json)


def _load(source: str, max_grade: int | None) -> "ConceptGraph":
    from kemrp.kg.files.loading import load_graph

    graph = load_graph(source)
    return graph if max_grade is None else graph.up_to_grade(max_grade)


def _sizes(graph: "ConceptGraph") -> dict[str, int]:
    return {"concepts": len(graph.concepts), "relations": len(graph.relations)}


def _in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name[:-1] if count == 1 else name}" for name, count in counts.items())


def _wrote(out: Path, counts: dict[str, int], as_json: bool) -> None:
    words = f"Wrote {out}: {_in_words(counts)}." if counts else f"Wrote {out}."
    say(json.dumps(counts | {"out": str(out)}, ensure_ascii=False) if as_json else words)


def _list_faults(faults: "list[Fault]", *, importing: bool = False) -> None:
    """For `check`, faults are the result and go to stdout. When a file was written, they are warnings on stderr."""
    from kemrp.kg.files.faults import first_of_each_kind

    for fault, line in first_of_each_kind(faults, 5 if importing else 50):
        say(f"{'warning' if importing else fault.severity}: {line}", err=importing)
