"""Reading a teacher's graph."""

import csv
import json
import random

import networkx as nx
import openpyxl
import pytest

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.kg import load_graph
from kemrp.kg.concepts import Concept
from kemrp.kg.files.fields import read_grade

CONCEPTS = [
    ["name", "aliases", "grade", "rule", "cues"],
    ["速度", "speed|速率", "4", "路程÷时间, 如 km/h; 不为负", "每小时|# km ... hours"],
    ["除法", "", "3", 'It "undoes" multiplying.\nNever by 0.', ""],
]
RELATIONS = [["head", "relation", "tail"], ["除法", "prerequisite", "速度"]]
EXPECTED = (
    [
        Concept("速度", ("speed", "速率"), 4, "路程÷时间, 如 km/h; 不为负", ("每小时", "# km ... hours")),
        Concept("除法", (), 3, 'It "undoes" multiplying.\nNever by 0.'),
    ],
    [("除法", "prerequisite", "速度")],
)
CHINESE_HEADERS = {
    "name": "知识点",
    "aliases": "别名",
    "grade": "年级",
    "head": "起点",
    "relation": "关系",
    "tail": "终点",
}
LAYOUTS = {
    "clean": lambda rows: rows,
    "title": lambda rows: [["Class 4, spring term"], [], *rows],
    "empty rows": lambda rows: [line for row in rows for line in (row, [""] * len(row))],
    "padded capitals": lambda rows: [[f" {name.upper()} " for name in rows[0]], *rows[1:]],
    "chinese headers": lambda rows: [[CHINESE_HEADERS.get(name, name) for name in rows[0]], *rows[1:]],
    "moved columns": lambda rows: [["", *reversed(row), ""] for row in rows],
}


def contents(graph):
    return list(graph.concepts.values()), graph.relations


def save(path, rows, encoding="utf-8", separator=","):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def save_book(path, sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([float(cell) if cell.isdigit() else cell for cell in row])
    book.save(path)
    return path


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    ("suffix", "encoding", "separator"),
    [(".csv", "utf-8-sig", ","), (".CSV", "gbk", ","), (".txt", "utf-16", "\t"), (".csv", "utf-8", ";")],
)
def test_files_as_excel_and_wps_save_them_give_the_same_graph(tmp_path, layout, suffix, encoding, separator):
    save(tmp_path / f"Concepts{suffix}", layout(CONCEPTS), encoding, separator)
    save(tmp_path / f"relations{suffix}", layout(RELATIONS), encoding, separator)
    assert contents(load_graph(tmp_path)) == EXPECTED


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("titles", [("Concepts ", "RELATIONS"), ("概念", "关系"), ("Sheet1", "Sheet2")])
def test_a_workbook_gives_the_same_graph(tmp_path, layout, titles):
    sheets = {"Notes": [["Ask Grade 5"]], titles[1]: layout(RELATIONS), titles[0]: layout(CONCEPTS)}
    assert contents(load_graph(save_book(tmp_path / "graph.xlsx", sheets))) == EXPECTED


def test_the_lock_file_of_an_open_workbook_is_passed_over(tmp_path):
    save_book(tmp_path / "concepts.xlsx", {"Sheet1": CONCEPTS})
    (tmp_path / "~$concepts.xlsx").write_bytes(b"locked")
    save(tmp_path / "relations.csv", RELATIONS)
    assert contents(load_graph(tmp_path)) == EXPECTED


def test_relations_alone_are_a_graph(tmp_path):
    rows = [RELATIONS[0], ["Ratio", "Part of", "rate"], ["rate", "alias", "speed"], ["speed", "相关", "ratio"]]
    save(tmp_path / "relations.csv", rows)
    graph = load_graph(tmp_path)
    assert graph.concepts == {"rate": Concept("rate", ("speed",)), "Ratio": Concept("Ratio")}
    assert graph.relations == [("Ratio", "composition", "rate"), ("rate", "related", "Ratio")]


def test_a_relation_may_name_its_end_by_an_alias_in_any_case(tmp_path):
    save(tmp_path / "concepts.csv", CONCEPTS)
    save(tmp_path / "relations.csv", [RELATIONS[0], ["除法", "Prerequisite", "ＳＰＥＥＤ"]])
    assert contents(load_graph(tmp_path)) == EXPECTED


@pytest.mark.parametrize(
    ("cell", "grade"),
    [
        *[(cell, 3) for cell in ("3", "3.0", "３", "Grade 3", "3rd grade", "三年级", "小学三年级上册")],
        *[("初一", 7), ("初中七年级", 7), ("高二", 11), ("K", 0), ("", None)],
    ],
)
def test_a_grade_as_people_write_it(cell, grade):
    assert read_grade(cell) == grade


@pytest.mark.parametrize("cell", ["3-4", "3.5", "-1", "2024-03-04", "easy"])
def test_a_doubtful_grade_is_not_guessed(cell):
    with pytest.raises(ValueError, match=cell):
        read_grade(cell)


@pytest.mark.parametrize("edges", ["edges", "links"])
def test_node_link_json_from_networkx(tmp_path, edges):
    network = nx.DiGraph([(1, 2, {"relation": "prerequisite"})])
    nx.set_node_attributes(network, {1: "counting", 2: "addition"}, "label")
    (tmp_path / "graph.json").write_text(json.dumps(nx.node_link_data(network, edges=edges)))
    assert load_graph(tmp_path / "graph.json").relations == [("counting", "prerequisite", "addition")]


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("concepts (1).csv", "name\na\nb\n", "not read, because of its name. Did you mean 'concepts.csv'?"),
        ("concepts.csv", "name,alaises\na,x\nb,y\n", "'alaises' is not read. Did you mean 'aliases'?"),
        ("concepts.csv", "name,rule\na,\nb,#NAME?\n", "row 3: #NAME? is a spreadsheet's error"),
    ],
)
def test_what_the_author_would_not_expect_is_told_at_load(tmp_path, caplog, name, content, warning):
    (tmp_path / "relations.csv").write_text("head,relation,tail\na,related,b\n")
    (tmp_path / name).write_text(content)
    assert list(load_graph(tmp_path).concepts) == ["a", "b"]
    assert warning in caplog.text


def test_undirected_graphml_is_read_with_a_warning(tmp_path, caplog):
    nx.write_graphml(nx.Graph([("a", "b", {"relation": "prerequisite"})]), tmp_path / "graph.graphml")
    assert load_graph(tmp_path / "graph.graphml").relations == [("a", "prerequisite", "b")]
    assert "undirected" in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no concepts.csv or relations.csv"),
        ({"concepts.csv": "name\n"}, "has no concepts"),
        ({"concepts.csv": "name\na", "concepts.tsv": "name\nb"}, "has both concepts.csv and concepts.tsv"),
        ({"concepts.et": "", "relations.csv": "head,relation,tail\na,related,b"}, "save it as .xlsx or CSV"),
        ({"concepts.csv": "name,grade\na,x\nb,y"}, r"concepts.csv, row 2: 'x' is not a grade.* all 2 errors"),
        ({"relations.csv": "head,tail\na,b"}, "row 2: the relation is not named"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_with_the_cause(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        load_graph(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"nodes": [', "not valid JSON"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.json", "3", "holds no concepts or relations"),
        ("a.json", '{"graph": {"kemrp_format": 2}}', "format 2.*upgrade KEMRP"),
        ("a.graphml", "<html/>", "not valid GraphML"),
        ("a.csv", "counting,addition\n", "no column headed 'head'.*kg import --help"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        load_graph(tmp_path / name)


def test_a_missing_graph_names_the_choices(tmp_path):
    with pytest.raises(InputError, match="give en, zh, or the path"):
        load_graph(tmp_path / "absent")


@pytest.mark.parametrize("suffix", [".csv", ".json"])
@pytest.mark.parametrize(("limit", "size"), [("CONCEPTS", 4), ("RELATIONS", 3)])
def test_a_graph_is_read_at_its_limit_and_refused_past_it(tmp_path, monkeypatch, suffix, limit, size):
    rows = [[head, "related", tail] for head, tail in ("ab", "bc", "cd")]
    save(tmp_path / "graph.csv", [RELATIONS[0], *rows])
    (tmp_path / "graph.json").write_text(json.dumps(rows))
    monkeypatch.setattr(limits, limit, size)
    assert len(load_graph(tmp_path / f"graph{suffix}").relations) == 3
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match=f"the limit is {size - 1}"):
        load_graph(tmp_path / f"graph{suffix}")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".graphml"])
def test_an_oversize_file_is_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    (tmp_path / f"graph{suffix}").write_bytes(b"x" * 11)
    with pytest.raises(InputError, match="too large"):
        load_graph(tmp_path / f"graph{suffix}")


def test_json_of_any_shape_is_a_whole_graph_or_a_one_line_error(tmp_path):
    chance = random.Random(0)
    keys = ["id", "name", "source", "target", "relation", "grade", "aliases", "nodes", "graph", ""]

    def value(depth):
        kind = chance.randrange(4) if depth else 0
        if kind == 0:
            return chance.choice([None, True, 3, 2.5, "", "a", "A", "b\nc", "related", "alias"])
        if kind == 1:
            return [value(depth - 1) for _ in range(chance.randrange(4))]
        return {key: value(depth - 1) for key in chance.sample(keys, chance.randrange(6))}

    loaded = 0
    for _ in range(400):
        document = {key: [value(2) for _ in range(chance.randrange(3))] for key in ("nodes", "edges")}
        (tmp_path / "graph.json").write_text(json.dumps(document))
        try:
            graph = load_graph(tmp_path / "graph.json")
        except InputError as error:
            assert "\n" not in str(error)
            assert "not valid JSON" not in str(error)
        else:
            loaded += 1
            assert {end for head, _, tail in graph.relations for end in (head, tail)} <= graph.concepts.keys()
    assert loaded > 20
