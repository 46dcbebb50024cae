import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest

from kemrp.core.errors import InputError
from kemrp.kg.concepts import Concept, ConceptGraph, Relation
from kemrp.kg.drawing.layout import brackets, top_to_bottom
from kemrp.kg.drawing.svg import draw_graph, draw_neighbourhood


def graph_of(*pairs):
    names = dict.fromkeys(name for pair in pairs for name in pair)
    return ConceptGraph(map(Concept, names), [Relation(head, "prerequisite", tail) for head, tail in pairs])


def nodes(svg):
    return [group for group in ElementTree.fromstring(svg).iterfind("{*}g") if "node" in group.get("class")]


def labels(svg):
    return [node.findtext("{*}title") for node in nodes(svg)]


def test_a_neighbourhood_runs_from_first_learnt_to_last():
    graph = graph_of(("乘法", "除法"), ("除法", "分数"), ("加法", "乘法"))
    assert labels(draw_neighbourhood(graph, "除法")) == ["乘法", "除法", "分数"]
    assert labels(draw_neighbourhood(graph, "除法", depth=2)) == ["加法", "乘法", "除法", "分数"]
    assert "先学" in draw_neighbourhood(graph, "除法")


def test_neighbours_that_do_not_fit_are_counted():
    svg = draw_neighbourhood(graph_of(*(("hub", f"spoke {number}") for number in range(50))), "hub")
    assert len(labels(svg)) == 41
    assert "10 more concepts are not shown." in svg


def test_a_mistyped_concept_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'fraction'"):
        draw_neighbourhood(graph_of(("fraction", "ratio")), "fracton")


def test_a_name_stays_text():
    name = '</text><b>x < y & "z"</b>'
    svg = draw_neighbourhood(graph_of((name, "b")), name)
    assert labels(svg) == [name, "b"]
    assert ElementTree.fromstring(svg).find(".//{*}b") is None


def test_any_graph_is_drawn_with_every_edge_and_nothing_overlapping():
    chance = random.Random(0)
    for _ in range(60):
        names = [f"{number} " + chance.choice(["long ", "分数"]) * chance.randrange(20) for number in range(12)]
        pairs = chance.sample(list(combinations(names, 2)), chance.randrange(30))
        edges = [(head, chance.choice(["prerequisite", "composition"]), tail) for head, tail in pairs]
        chance.shuffle(names)
        order = top_to_bottom(names, edges)
        assert all(order.index(head) < order.index(tail) for head, _, tail in edges)

        found = brackets(order, edges)
        drawn = [
            (order[one.hub], one.kind, order[spoke])[:: 1 if one.hub_is_head else -1]
            for one in found
            for spoke in one.spokes
        ]
        assert sorted(drawn) == sorted(edges)
        for first, second in combinations(found, 2):
            if first.side and (first.side, first.lane) == (second.side, second.lane):
                assert set(first.span).isdisjoint(second.span)

        boxes = [node.find("{*}rect").attrib for node in nodes(draw_graph(dict.fromkeys(names, ""), edges, title=""))]
        assert len(boxes) == len(names)
        assert all(float(upper["y"]) + float(upper["height"]) < float(lower["y"]) for upper, lower in pairwise(boxes))
