"""The table of misconceptions: each bundled one on its example, and a teacher's own through every format."""

import pytest

from kemrp import Solver
from kemrp.kg import load_graph, save_graph
from kemrp.kg.files.inspection import check_graph
from kemrp.kg.files.loading import assemble
from kemrp.maths.mistakes.attempts import read_right_work, read_work
from kemrp.maths.mistakes.misconceptions import Rule
from kemrp.maths.mistakes.reproducing import causes_of
from kemrp.maths.reading.question import read_question
from tests.support import HashEmbedder


def mistakes_of(language):
    return [mistake for concept in load_graph(language).concepts.values() for mistake in concept.mistakes]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_bundled_rule_gives_the_wrong_answer_of_its_example(language):
    def is_reproduced(each):
        rule = Rule(each.name, each.right, each.wrong, each.explanation)
        question = read_question(each.example)
        return causes_of(
            read_work(question, "", each.wrong_answer), read_right_work(question, each.right_answer), (rule,)
        )

    mistakes = mistakes_of(language)
    assert len({each.name for each in mistakes if each.explanation and each.remedy}) == len(mistakes) >= 120
    assert [each.name for each in mistakes if not is_reproduced(each)] == []
    assert [fault for fault in check_graph(assemble([language])) if fault.kind == "bad-mistake"] == []


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh"])
def test_nearly_every_bundled_misconception_is_named_from_its_example_alone(language):
    def is_named(each):
        found = Solver().diagnose(each.example, answer=each.wrong_answer, reference=each.right_answer)
        return found.misconception == each.name

    mistakes = mistakes_of(language)  # The others' concepts are not found for their examples.
    assert sum(map(is_named, mistakes)) >= 0.95 * len(mistakes)


@pytest.fixture
def own(tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "concepts.csv").write_text("name,cues,prerequisites\ngaps,,\nposts,apart,gaps\n")
    (folder / "mistakes.csv").write_text(
        "Concept;Mistake;Right formula;Wrong formula;Explanation;Remedy\n"
        "Posts;one short;a ÷ b + 1;a ÷ b;The {a} m hold one post more than gaps.;Draw it: are there 9?\n",
        encoding="utf-8",
    )
    return folder


def test_a_teachers_own_mistake_is_named_and_a_remedy_that_tells_the_answer_is_left_out(own):
    found = Solver(kg=own, embedder=HashEmbedder()).diagnose(
        "Posts stand 5 m apart on 40 m.", "", "8", "40 / 5 + 1 = 9"
    )
    assert found.mistake == "40 ÷ 5 = 8. The 40 m hold one post more than gaps."
    assert (found.misconception, found.concept, found.prerequisites) == ("one short", "posts", ["gaps"])
    assert "Draw it" not in found.hint


@pytest.mark.parametrize("name", ["folder", "graph.xlsx", "graph.json", "graph.graphml"])
def test_mistakes_go_through_every_format(own, tmp_path, name):
    save_graph(graph := load_graph(own), tmp_path / name)
    assert len(graph.concepts["posts"].mistakes) == 1
    assert load_graph(tmp_path / name).concepts == graph.concepts


def test_a_mistake_that_cannot_be_run_is_reported_by_row_and_stops_nothing(own):
    (own / "mistakes.csv").write_text("concept,right,wrong\nposts,length / gap,a\npots,a,a + 1\nposts,1,2\n")
    faults = {fault.place.row: fault for fault in check_graph(assemble([own]))}
    assert "is not a formula" in faults[2].cause and "Did you mean 'posts'" in faults[3].cause
    assert "1 to 5 letters" in faults[4].cause and {fault.severity for fault in faults.values()} == {"warning"}


@pytest.mark.parametrize(
    ("problem", "solution", "answer", "named"),
    [
        ("Posts stand 5 m apart on 40 m, at $3 each. Cost?", "40 / 5 + 1 = 9\n9 * 3 = 27", "24", "one short"),
        ("Posts stand 5 m apart on 40 m. 2 more join 7. How many?", "7 + 2 = 9", "8", None),
    ],
)
def test_a_misconception_needs_a_step_that_is_made_of_its_own_numbers(own, problem, solution, answer, named):
    assert Solver(kg=own, embedder=HashEmbedder()).diagnose(problem, "", answer, solution).misconception == named


@pytest.mark.parametrize(("solution", "answer", "is_named"), [("", "8", True), ("\n9 * 3 = 27", "24", False)])
def test_a_misconception_of_another_topic_must_account_for_the_whole_solution(solution, answer, is_named):
    question = read_question("Share 40 pens among 5 pupils. Each has a pen already, and a pen costs $3.")
    pupil, right = read_work(question, "", answer), read_right_work(question, f"40 / 5 + 1 = 9{solution}")
    causes = causes_of(pupil, right, (Rule("one short", "a / b + 1", "a / b", "", is_on_topic=False),))
    assert any(cause.changes[0].misconception for cause in causes) == is_named
