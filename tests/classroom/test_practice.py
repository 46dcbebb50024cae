"""`kemrp practice`."""

import json
import random
import re
from itertools import islice

import pytest

from kemrp.classroom.practice import exercises_for
from kemrp.classroom.variation import variations
from kemrp.kg import load_graph
from kemrp.kg.concepts import Concept
from tests.kg.test_bundled_graphs import PROBLEM_TYPES


def made(example, *equations):
    return list(islice(variations(Concept("c", example=example, equations=equations), random.Random(0)), 15))


def test_answers_follow_the_new_numbers_and_a_week_keeps_seven_days():
    exercises = made("Al reads 15 pages a day for 3 weeks. How many? 15*7*3 = 315. Answer: 315", "answer = 15*7*3")
    assert len({each.problem for each in exercises}) > 10
    for each in exercises:
        pages, weeks = map(int, re.findall(r"\d+", each.problem))
        assert int(each.answer) == pages * 7 * weeks


def test_a_digit_stays_a_digit():
    example = "In a sum, a tens digit 3 was read as 8, which gave 150. What is the sum? 150 - 50 = 100. Answer: 100"
    exercises = made(example, "answer = 150 - (8 - 3)*10")
    assert exercises and all(re.search(r"digit \d was read as \d,", each.problem) for each in exercises)


def test_what_was_whole_stays_whole_and_positive():
    example = "50 pens less 14 go into bags of 4. How many bags? 36 / 4 = 9. Answer: 9"
    for each in made(example, "answer = (50 - 14)/4") or pytest.fail("none was made"):
        pens, lost, size = map(int, re.findall(r"\d+", each.problem))
        assert pens > lost and pens - lost == int(each.answer) * size


@pytest.mark.parametrize("equation", ["answer = 9*8/2", "answer = 72/2"])
def test_a_number_that_was_worked_out_in_the_head_is_never_left_stale(equation):
    assert made("Each of 9 teams plays the others. How many games? 72 / 2 = 36. Answer: 36", equation) == []


def test_the_command_is_seeded_and_its_worksheet_can_be_marked(cli, tmp_path):
    asked = ["practice", "Reverse Percentage", "--count", 3, "--json"]
    first = cli(*asked, "--out", "sheet.csv", "--html", "sheet.html")
    rows = list(map(json.loads, first.out.splitlines()))
    assert [list(row) for row in rows] == [["concept", "problem", "answer", "equations"]] * 3
    assert cli(*asked).out == first.out != cli(*asked, "--seed", 1).out
    assert cli(*asked, "--prerequisites").out.endswith(first.out) and cli(*asked, "--prerequisites").out != first.out
    (tmp_path / "class.csv").write_text(f"Name,1,2,3\nAnn,{rows[0]['answer']},{rows[1]['answer']},1\n")
    assert cli("mark", "sheet.csv", "class.csv").out.startswith("Ann: right 2, wrong 1")
    assert "Did you mean 'reverse percentage'" in cli("practice", "revers percentage").err


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
def test_250_concepts_have_practice_and_so_has_each_standard_type(language):
    graph = load_graph(language)
    assert sum(any(variations(each, random.Random(0))) for each in graph.concepts.values()) >= 250
    assert [name for name in PROBLEM_TYPES[language] if not any(exercises_for(graph, graph.named(name)))] == []
