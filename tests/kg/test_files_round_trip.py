"""What is written comes back."""

import csv
import json
import random
import warnings

import networkx as nx
import openpyxl
import pytest
from langchain_core.documents import Document

from kemrp.core.errors import InputError
from kemrp.kg import ConceptGraph, from_graph_documents, load_graph, save_graph, to_graph_document
from kemrp.kg.concepts import Concept, Relation, fold

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from langchain_community.graphs.graph_document import GraphDocument, Node, Relationship

LOSSLESS = ["folder", "graph.xlsx", "graph.json", "graph.graphml", "GraphDocument"]
PIECES = [
    *"=+-@'\",;|｜\\<>&_#，.aB分½😀",
    " x",
    "name",
    "head",
    "_x000D_",
    "007",
    "1e3",
    "true",
    "None",
    "]]>",
    "sep=;",
]
FORMULAS = ["=1+1", "+x", "-x is the opposite of x", "@home", "'=quoted"]


def contents(graph):
    return list(graph.concepts.values()), graph.relations


def there_and_back(graph, folder, name):
    if name == "GraphDocument":
        return from_graph_documents(to_graph_document(graph))
    save_graph(graph, folder / name, overwrite=True)
    return load_graph(folder / name)


def random_graph(seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 4))).strip()

    def texts():
        return tuple(text() for _ in range(chance.randrange(3)))

    def prose():
        return chance.choice(["\n", "\t", "  ", "\n\n"]).join(texts())

    names = list({fold(name): name for name in (text() for _ in range(chance.randint(1, 25)))}.values())
    concepts = [
        Concept(name, texts(), chance.choice([None, 0, 1, 12]), prose(), texts(), prose(), texts()) for name in names
    ]
    kinds = ["prerequisite", "composition", "related"]
    relations = [Relation(chance.choice(names), chance.choice(kinds), chance.choice(names)) for _ in names[1:] * 2]
    return ConceptGraph(concepts, dict.fromkeys(relations))


@pytest.mark.parametrize("name", LOSSLESS)
def test_any_graph_comes_back_unchanged_and_in_order(tmp_path, name):
    for graph in map(random_graph, range(15)):
        assert contents(there_and_back(graph, tmp_path, name)) == contents(graph)


@pytest.mark.parametrize("name", LOSSLESS)
def test_the_chinese_graph_comes_back_unchanged(tmp_path, name):
    graph = load_graph("zh")
    assert contents(there_and_back(graph, tmp_path, name)) == contents(graph)


@pytest.mark.parametrize("name", ["triples.csv", "triples.tsv"])
def test_triples_keep_relations_and_aliases_and_say_what_they_lose(tmp_path, caplog, name):
    concepts = [Concept("a", ("one", "both"), 3, "A rule."), Concept("b", ("both",)), Concept("alone")]
    graph = ConceptGraph(concepts, [Relation("a", "prerequisite", "b")])
    assert contents(there_and_back(graph, tmp_path, name)) == ([Concept("a", ("one",)), Concept("b")], graph.relations)
    assert "grades (1), rules (1), shared aliases (2), isolated concepts (1)" in caplog.text


def test_any_relations_come_back_from_triples(tmp_path):
    for graph in map(random_graph, range(15)):
        if graph.relations:
            assert there_and_back(graph, tmp_path, "triples.csv").relations == graph.relations


def test_cells_like_formulas_are_text_in_a_spreadsheet(tmp_path):
    graph = ConceptGraph(
        [Concept(text, (text,), None, text, (text,), text, (text,)) for text in FORMULAS],
        [Relation(text, "related", text) for text in FORMULAS],
    )
    for name in ("folder", "graph.xlsx"):
        assert contents(there_and_back(graph, tmp_path, name)) == contents(graph)
    for name in ("concepts.csv", "relations.csv"):
        rows = list(csv.reader((tmp_path / "folder" / name).read_text("utf-8-sig").splitlines()))
        assert [row[0] for row in rows[1:]] == [f"'{text}" for text in FORMULAS]
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    book = openpyxl.load_workbook(tmp_path / "graph.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value} == {"s"}


def test_networkx_reads_our_json_and_graphml(tmp_path):
    graph = ConceptGraph([Concept("a", grade=3), Concept("b")], [Relation("a", "prerequisite", "b")])
    save_graph(graph, tmp_path / "graph.json")
    save_graph(graph, tmp_path / "graph.graphml")
    from_json = nx.node_link_graph(json.loads((tmp_path / "graph.json").read_text("utf-8")))
    for network in (from_json, nx.read_graphml(tmp_path / "graph.graphml")):
        assert list(network.edges(data="relation")) == [("a", "b", "prerequisite")]
        assert network.nodes["a"]["grade"] == 3


@pytest.mark.parametrize("name", ["folder", "graph.xlsx"])
def test_saving_replaces_nothing_unasked(tmp_path, name):
    save_graph(ConceptGraph([Concept("first")], []), tmp_path / name)
    with pytest.raises(InputError, match="already exists"):
        save_graph(ConceptGraph([Concept("second")], []), tmp_path / name)
    assert list(load_graph(tmp_path / name).concepts) == ["first"]


def test_an_unknown_suffix_names_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"end it in \.xlsx, \.graphml"):
        save_graph(ConceptGraph([Concept("a")], []), tmp_path / "graph.pdf")


def test_documents_from_several_texts_become_one_graph():
    area, length, unit = Node(id="area", properties={"grade": 3}), Node(id="length"), Node(id="unit")
    documents = [
        GraphDocument(nodes=nodes, relationships=[edge], source=Document("A text"))
        for nodes, edge in [
            ([area, length], Relationship(source=area, target=length, type="REQUIRES")),
            ([area], Relationship(source=unit, target=area, type="PART_OF")),
        ]
    ]
    with pytest.raises(InputError, match=r"REQUIRES \(1\)"):
        from_graph_documents(documents)
    assert contents(from_graph_documents(documents, relations={"REQUIRES": "prerequisite:reverse"})) == (
        [Concept("area", grade=3), Concept("length"), Concept("unit")],
        [("length", "prerequisite", "area"), ("unit", "composition", "area")],
    )


def test_a_document_from_a_later_release_is_refused():
    document = to_graph_document(ConceptGraph([Concept("a")], []))
    document.source.metadata["kemrp_format"] += 1
    with pytest.raises(InputError, match="upgrade KEMRP"):
        from_graph_documents(document)
