"""`kemrp practice`."""

import json

import pytest

from kemrp.kg import load_graph
from kemrp.kg.exercises import exercises_for
from tests.kg.test_bundled_graphs import PROBLEM_TYPES


def test_the_command_is_seeded_and_its_worksheet_can_be_marked(cli, tmp_path):
    asked = ["practice", "Reverse Percentage", "--count", 3, "--json"]
    first = cli(*asked, "--out", "sheet.csv", "--html", "sheet.html")
    rows = list(map(json.loads, first.out.splitlines()))
    assert [list(row) for row in rows] == [["concept", "problem", "answer", "equations", "steps", "level"]] * 3
    assert cli(*asked).out == first.out != cli(*asked, "--seed", 1).out
    assert cli(*asked, "--prerequisites").out.endswith(first.out) and cli(*asked, "--prerequisites").out != first.out
    (tmp_path / "class.csv").write_text(f"Name,1,2,3\nAnn,{rows[0]['answer']},{rows[1]['answer']},1\n")
    assert cli("mark", "sheet.csv", "class.csv").out.startswith("Ann: right 2, wrong 1")
    assert "Did you mean 'reverse percentage'" in cli("practice", "revers percentage").err


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_standard_type_has_practice(language):
    graph = load_graph(language)
    assert [name for name in PROBLEM_TYPES[language] if not any(exercises_for(graph, graph.named(name)))] == []
