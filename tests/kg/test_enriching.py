"""A teacher's list of topics: importing it, and `kemrp kg enrich`."""

import json

import pytest

from kemrp.kg import load_graph

CURRICULUM = (
    "Unit,Topic,Year,Needs\nN,Percents,6,\nN,Reverse percentages,7,Percents; Halving twice\nN,Halving twice,4,\n"
)
DRAFT = {
    "rule": "Halving twice divides by 4.",
    "cues": ["half of half"],
    "example": "What is half of half of 20? 20 / 4 = 5. Answer: 5",
    "equations": ["answer = 20 / 4"],
    "mistake": "halves once",
    "right": "a / 4",
    "wrong": "a / 2",
}


@pytest.fixture
def topics(tmp_path):
    (path := tmp_path / "topics.csv").write_text(CURRICULUM.replace("Needs", "Requires"))
    return path


def test_a_curriculum_has_its_grades_and_each_prerequisite(cli, topics, tmp_path):
    (tmp_path / "other.csv").write_text(CURRICULUM)
    assert cli("kg", "import", "other.csv", "--column", "prerequisites=Needs", "--out", "mine").code == 0
    for graph in map(load_graph, (topics, tmp_path / "mine")):
        assert [each.grade for each in graph.concepts.values()] == [6, 7, 4]
        assert graph.prerequisites("Reverse percentages") == ["Percents", "Halving twice"]


def test_lightrags_separator_does_not_stay_in_a_rule(tmp_path):
    (tmp_path / "concepts.csv").write_text("name,description\nratio,It compares.<SEP>It scales.<SEP>It compares.\n")
    assert load_graph(tmp_path).concepts["ratio"].rule == "It compares. It scales."


@pytest.mark.parametrize("answer", ["5", "6"])
def test_topics_are_filled_from_the_bundled_graph_or_drafted_and_checked(cli, topics, server, tmp_path, answer):
    server.respond = lambda _: json.dumps(DRAFT | {"example": DRAFT["example"][:-1] + answer})
    model = ["--model", "compatible:test", "--base-url", server.url]
    done = cli("kg", "enrich", topics, "--out", "rich.xlsx", *model, KEMRP_CACHE_DIR=str(tmp_path))
    _, reverse, drafted = load_graph(tmp_path / "rich.xlsx").concepts.values()
    bundled = load_graph("en").concepts["reverse percentage"]
    assert (reverse.name, reverse.grade, reverse.rule, reverse.mistakes) == (
        "Reverse percentages",
        7,
        bundled.rule,
        bundled.mistakes,
    )
    assert drafted.mistakes[0].wrong == "a / 2" and bool(drafted.example) == (answer == "5")
    assert len(server.requests) == 1 and "Halving twice: model-written" in done.out
    found = cli(
        "concepts",
        "A coat costs $68 after a 15% discount. What was the original price?",
        "--kg",
        "rich.xlsx",
        "--mode",
        "fast",
        "--json",
    )
    assert json.loads(found.out)["concepts"][0] == "Reverse percentages"


def test_without_drafts_no_model_is_needed_and_the_source_is_never_replaced(cli, topics):
    assert "No bundled concept matches" in cli("kg", "enrich", topics, "--out", "rich", "--no-draft").out
    assert "would replace the file" in cli("kg", "enrich", "rich", "--out", "rich", "--force").err
