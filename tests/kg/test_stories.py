"""A teacher's own table of problems: reading it, its faults, its variants, and the topics that it gives."""

import random
import re
from fractions import Fraction
from itertools import islice

import pytest

from kemrp import Solver
from kemrp.kg import load_graph, save_graph
from kemrp.kg.concepts import Story
from kemrp.kg.exercises import exercises_for
from kemrp.kg.files.inspection import check_graph
from kemrp.kg.files.loading import assemble
from kemrp.kg.variation import variants
from tests.support import HashEmbedder

HEADER = "Topic;Level;Question;Solution;Answer;Vary\n"
BAGS = (
    'bags;2;50 pens less 14 go into bags of 4. How many bags?;"50 - 14 = 36\n36 ÷ 4 = 9";9 bags;"50: 20..90; 4: 3..8"\n'
)


@pytest.fixture
def own(tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "concepts.csv").write_text("name,prerequisites\ngaps,\nbags,gaps\n")
    (folder / "problems.csv").write_text(HEADER + BAGS, encoding="utf-8")
    return folder


def made(problem, steps, answer, vary):
    found = list(islice(variants(Story(problem, tuple(steps), answer, 1, vary), random.Random(0)), 12))
    return [(each, *map(Fraction, re.findall(r"\d+(?:\.\d+)?", each.problem))) for each in found]


@pytest.mark.parametrize("name", ["folder", "graph.xlsx", "graph.json", "graph.graphml"])
def test_problems_go_through_every_format(own, tmp_path, name):
    save_graph(graph := load_graph(own), tmp_path / name)
    assert graph.concepts["bags"].problems[0][1:] == (
        ("50 - 14 = 36", "36 ÷ 4 = 9"),
        "9 bags",
        2,
        "50: 20..90; 4: 3..8",
    )
    assert load_graph(tmp_path / name).concepts == graph.concepts


def test_a_bad_row_is_reported_by_its_number_stops_nothing_and_is_never_set(own):
    rows = ["bagz;1;A?;;1;", "bags;7;B?;;1;", "gaps;1;Add 2 and 3.;2 + 3 = 6;6;", "gaps;1;Add 2 and 5.;2 + 5 = 7;8;"]
    rows += ["bags;1;Add 4 and 5.;4 + 5 = 9;9;4 to 8", "bags;1;Add 4 and 6.;4 + 6 = 10;10;5: 1..9"]
    (own / "problems.csv").write_text(HEADER + "\n".join(rows))
    causes = {fault.place.row: fault.cause for fault in check_graph(assemble([own]))}
    expected = [
        "Did you mean 'bags'",
        "level is '7'",
        "step 1 is false",
        "answer is not among",
        "'4 to 8'",
        "5 is not a",
    ]
    assert [words in causes[row] for row, words in enumerate(expected, 2)] == [True] * 6
    assert list(exercises_for(load_graph(own), "gaps")) == []


def test_a_worksheet_named_problems_beside_a_graph_does_not_stop_it(own):
    (own / "problems.csv").write_text("id,question\n1,What is 2 + 2?\n")
    assert load_graph(own).stories == []


def test_what_was_whole_stays_whole_and_only_the_named_numbers_change(own):
    exercises = list(islice(exercises_for(load_graph(own), "bags"), 12))
    assert len({each.problem for each in exercises}) == 12
    for each in exercises:
        pens, lost, size = map(int, re.findall(r"\d+", each.problem))
        assert lost == 14 and 20 <= pens <= 90 and each.answer == f"{Fraction(pens - lost, size)} bags" != "1 bags"


def test_money_keeps_two_places_and_a_condition_holds():
    steps = ["4.75 - 1.25 = 3.5"]
    found = made(
        "Al has $4.75, and Bo $1.25. The gap?", steps, "$3.50", "4.75: 1..9 by 0.25; 1.25: 1..9 by 0.25; 4.75 > 1.25"
    )
    assert len(found) == 12
    for story, first, second in found:
        assert Fraction(story.answer[1:]) == first - second > 0 and re.fullmatch(r"\$\d+(\.\d\d)?", story.answer)


def test_a_remainder_and_a_percent_follow_the_new_numbers():
    for story, pens in made("Bag 50 pens in eights.", ["50 ÷ 8 = 6 R 2"], "6 bags, 2 over", "50: 20..99") or [None]:
        assert story.answer == f"{pens // 8} bags, {pens % 8} over"
    for story, part in made("Write 18 out of forty.", ["18 ÷ 40 = 45%"], "45%", "18: 2..38") or [None]:
        assert story.answer == f"{part * 100 / 40}%"


def test_an_article_still_fits_its_number():
    found = made("A 6 km walk is done twice. How far?", ["6 × 2 = 12"], "12 km", "6: 7..11")
    assert sorted(length for _, length in found) == [7, 9, 10]


@pytest.mark.parametrize(
    ("problem", "reference", "topic"),
    [
        (
            "A jug has 3/4 cup of milk and 2/3 cup of water. How much in all?",
            "3/4 + 2/3 = 17/12",
            "adding and subtracting fractions",
        ),
        ("Share $45 in the ratio 2:3. What is the larger share?", "45 ÷ 5 = 9\n9 × 3 = 27", "sharing in a ratio"),
        ("Work out 47 × 23.", "1081", "multiplication"),
    ],
)
def test_a_questions_topic_is_a_bare_operation_only_if_it_is_only_that(problem, reference, topic):
    assert Solver(embedder=HashEmbedder()).diagnose(problem, answer="1000", reference=reference).concept == topic


def test_a_topic_has_the_questions_kinds_of_number(tmp_path):
    (tmp_path / "concepts.csv").write_text("name,cues\npercents,band\nfractions,band\n")
    (tmp_path / "problems.csv").write_text(
        "concept,problem,answer\npercents,20% of a band of 30 sing.,6\nfractions,1/5 of a band of 30 sing.,6\n"
    )
    solver = Solver(kg=tmp_path, embedder=HashEmbedder())
    for share, topic in (("Three sevenths", "fractions"), ("Fifty percent", "percents")):
        assert solver.diagnose(f"{share} of a band of 28 sing.", answer="1", reference="12").concept == topic


def test_the_teachers_topic_overrules_and_its_rule_is_shown_only_if_the_solution_uses_it():
    def found(topic):
        problem = "A jug has 3/4 cup of milk and 2/3 cup of water. How much in all?"
        return Solver(embedder=HashEmbedder()).diagnose(problem, answer="9", reference="3/4 + 2/3 = 17/12", topic=topic)

    rules = {name: concept.rule for name, concept in load_graph("en").concepts.items()}
    assert rules["adding and subtracting fractions"] in found("Adding fractions (year 5)").hint
    assert found("dividing fractions").concept == "dividing fractions" and found("Week 3").concept == "Week 3"
    assert rules["dividing fractions"] not in found("dividing fractions").hint
