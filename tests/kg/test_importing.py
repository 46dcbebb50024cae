"""`kemrp kg import`, and the other commands that read and write a graph's files."""

import csv
import json
import re
import shlex
from collections import Counter
from pathlib import Path

import pytest

from kemrp.kg import load_graph
from kemrp.kg.concepts import Concept

MANUAL = (Path(__file__).parents[2] / "docs" / "reference" / "graphs.md").read_text("utf-8")


@pytest.fixture
def run(cli):
    return lambda line: cli("kg", *shlex.split(line))


@pytest.fixture
def printed(run):
    def printed(line):
        result = run(f"{line} --json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    return printed


def report(folder):
    with Path(folder, "import-report.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_columns_relations_and_direction_are_options(printed):
    Path("edges.csv").write_text("After,Kind,Before\nb,Needs,a\nc,has,d\na,quiz,q\nb,see also,c\n")
    printed(
        "import edges.csv --column head=after --column tail=before --column relation=kind --out mine "
        "--relation needs=prerequisite:reverse --relation has=composition --relation quiz=skip --relation *=related"
    )
    assert load_graph("mine").relations == [
        ("a", "prerequisite", "b"),
        ("c", "composition", "d"),
        ("b", "related", "c"),
    ]
    assert [row["kind"] for row in report("mine")] == ["filtered"]


def test_pairs_without_a_header_are_reversed(printed):
    Path("pairs.txt").write_text("Right_angle,Angle\n")
    printed("import pairs.txt --no-header --reverse --underscores-as-spaces --relation *=prerequisite --out mine")
    assert load_graph("mine").relations == [("Angle", "prerequisite", "Right angle")]


def test_all_that_is_mended_is_reported_and_the_result_loads(printed):
    Path("concepts.csv").write_text(
        "id,name,grade,rule,subject\n1,a,3,First.,math\n2,a,4,,math\n,a,2,Second.,math\n3,b,soon,,math\n4,cell,,,biology"
    )
    Path("relations.csv").write_text("head,tail\n1,2\n2,1\n3,3\n1,3\n1,3\n1,4\n1,9\n")
    printed("import concepts.csv relations.csv --where subject=Math --relation *=prerequisite --out mine")
    graph = load_graph("mine")
    assert list(graph.concepts.values()) == [Concept("a", (), 2, "First."), Concept("a (2)", (), 4), Concept("b")]
    assert [(head, tail) for head, _, tail in graph.relations] == [
        ("a", "a (2)"),
        ("a (2)", "a"),
        ("b", "b"),
        ("a", "b"),
    ]
    assert [(row["kind"], row["row"]) for row in report("mine")] == [
        *[("renamed", "3"), ("repeated-name", "4"), ("bad-grade", "5"), ("filtered", "")],
        *[("repeated-relation", "6"), ("dangling", "7"), ("dangling", "8"), ("merged", "2")],
        *[("cycle", "3"), ("self-loop", "4")],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out mine", r"unknown meaning: needs \(2\), is a \(1\)\."),
        ("--relation needs=prerequsite --out mine", "Did you mean 'prerequisite'"),
        ("--relation needs --out mine", "takes two names joined by '='"),
        ("--column colour=head --out mine", "Unknown field 'colour'"),
        ("--column head=before --out mine", "no column headed 'before'"),
        ("--where relatoin=needs --out mine", "Did you mean 'relation'"),
        ("--out mine.xlsx", "names a folder"),
        ("--relation *=related --out . --force", "would replace the source"),
    ],
)
def test_a_refused_import_names_the_cause_and_writes_nothing(run, options, message):
    Path("relations.csv").write_text('head,relation,tail\na,needs,b\nb,needs,c\nc,"is\na",d\n')
    result = run(f"import relations.csv {options}")
    assert result.code == 2
    assert re.search(message, result.err)
    assert list(Path().iterdir()) == [Path("relations.csv")]


def test_export_stats_and_check_agree_on_a_part_of_a_graph(printed):
    part = load_graph("en").up_to_grade(2)
    sizes = {"concepts": len(part.concepts), "relations": len(part.relations)}
    for line in ("export --kg en --max-grade 2 --out low.xlsx", "stats --kg low.xlsx", "check low.xlsx"):
        assert printed(line).items() >= sizes.items()


def test_check_fails_on_errors_and_when_strict_on_warnings(run, printed):
    Path("loop.csv").write_text("head,relation,tail\na,related,b\na,related,a\n")
    assert [(fault["row"], fault["kind"]) for fault in printed("check loop.csv")["faults"]] == [(3, "self-loop")]
    assert run("check loop.csv --strict").code == 1
    Path("bad.csv").write_text("head,relation,tail\na,related,\n")
    result = run("check bad.csv")
    assert result.code == 2
    assert result.out.startswith("error: bad.csv, row 2: the relation has no tail.")


def test_draw_takes_the_graph_of_the_concepts_language_and_replaces_nothing_unasked(run, printed):
    printed("draw 鸡兔同笼 --out picture.svg")
    assert "already exists" in run("draw speed --out picture.svg").err
    assert "<title>鸡兔同笼</title>" in Path("picture.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "rows", "edge", "reported"),
    [
        ("al-cpl", 524 + 699, ("Circle", "prerequisite", "Arc (geometry)"), {"cycle": 0}),
        (
            "marble",
            3_221,
            ("Counting in 2s", "prerequisite", "Odd and even numbers"),
            {"dangling": 66, "renamed": 25, "cycle": 0},
        ),
        ("rcae", 10_227, ("认识基本图形", "prerequisite", "从侧面观察物体"), {"renamed": 121, "self-loop": 16}),
        ("k12-kgraph", 23_278, ("锐角", "composition", "角"), {"cycle": 3}),
    ],
)
def test_the_manuals_import_of_a_public_graph_accounts_for_every_row(printed, shared_data, name, rows, edge, reported):
    for file in (shared_data / "graphs" / name).iterdir():
        Path(file.name).write_bytes(file.read_bytes())
    printed(re.search(rf"^kemrp kg (import .* --out {name})$", MANUAL.replace("\\\n", ""), re.MULTILINE)[1])
    graph, faults = load_graph(name), report(name)
    kinds = Counter(fault["kind"] for fault in faults)
    counted = [re.match(r"([\d,]+) relations? ", fault["cause"]) for fault in faults if fault["kind"] == "filtered"]
    filtered = sum(int(found[1].replace(",", "")) for found in counted if found)
    assert len(graph.relations) + kinds["dangling"] + kinds["repeated-relation"] + filtered == rows
    assert {kind: kinds[kind] for kind in reported} == reported
    assert edge in graph.relations
    assert re.search(rf"\| {name} \|.* {len(graph.concepts):,} \| {len(graph.relations):,} \|", MANUAL)
