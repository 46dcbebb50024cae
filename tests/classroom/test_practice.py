"""`kemrp practice`."""

import json
import re

import pytest

from kemrp.kg import load_graph
from kemrp.kg.exercises import exercises_for
from tests.kg.test_bundled_graphs import PROBLEM_TYPES


def rows_of(result):
    return list(map(json.loads, result.out.splitlines()))


def story_of(row):
    return re.sub(r"[\d.,]", "", row["problem"])


def test_the_command_is_seeded_and_its_worksheet_can_be_marked(cli, tmp_path):
    asked = ["practice", "Reverse Percentage", "--count", 3, "--json"]
    rows = rows_of(first := cli(*asked, "--out", "sheet.csv", "--html", "sheet.html"))
    assert [list(row) for row in rows] == [["concept", "problem", "answer", "equations", "steps", "level"]] * 3
    assert cli(*asked).out == first.out != cli(*asked, "--seed", 1).out
    assert cli(*asked, "--prerequisites").out.endswith(first.out) and cli(*asked, "--prerequisites").out != first.out
    (tmp_path / "class.csv").write_text(f"Name,1,2,3\nAnn,{rows[0]['answer']},{rows[1]['answer']},1\n")
    assert cli("mark", "sheet.csv", "class.csv").out.startswith("Ann: right 2, wrong 1")


def test_six_problems_hold_five_stories_unless_a_level_is_chosen(cli):
    asked = ["practice", "discount", "--count", 6, "--json"]
    assert len(set(map(story_of, rows_of(cli(*asked))))) >= 5
    assert [row["level"] for row in rows_of(cli(*asked, "--level", 3))] == [3] * 6


def test_a_topic_in_a_teachers_words_is_named_and_an_unknown_one_stops_nothing(cli):
    result = cli("practice", "Reverse percentages (year 8)", "photosynthesis", "--count", 1, "--json")
    assert [row["concept"] for row in rows_of(result)] == ["reverse percentage"]
    assert "is taken as “reverse percentage”" in result.err and "no topic “photosynthesis”" in result.err
    assert "The nearest that have problems" in result.err and cli("practice", "photosynthesis").code == 2


def test_versions_have_the_same_stories_with_other_numbers_in_files_of_their_own(cli, tmp_path):
    rows = rows_of(cli("practice", "折扣", "--count", 3, "--versions", 2, "--json", "--out", "sheet.csv"))
    first, second = ([row for row in rows if row["version"] == letter] for letter in "AB")
    assert list(map(story_of, first)) == list(map(story_of, second)) and len({row["problem"] for row in rows}) == 6
    assert second[0]["problem"] in (tmp_path / "sheet-B.csv").read_text("utf-8")


def test_a_sheet_like_another_has_a_problem_for_each_question_whose_topic_is_given_or_sure(cli, tmp_path):
    (tmp_path / "old.csv").write_text(
        "problem,topic\nAna and Ben share $45 in the ratio 2:3. How much does each get?,\n"
        "Who is the tallest?,\nA bus goes 90 km in 2 hours. How fast is it?,Unit rate\n"
    )
    result = cli("practice", "--like", "old.csv", "--json")
    assert [row["concept"] for row in rows_of(result)] == ["sharing in a ratio", "unit rate"]
    assert "Question 2 is left out" in result.err


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_standard_type_has_practice(language):
    graph = load_graph(language)
    assert [name for name in PROBLEM_TYPES[language] if not any(exercises_for(graph, graph.named(name)))] == []
