"""A model too small for JSON writes plain steps, and the check reads its calculations from them."""

import re

import pytest

import kemrp
from kemrp.core.errors import ReplyError
from kemrp.kg import load_graph
from kemrp.kg.concepts import Concept
from kemrp.maths.answers.choices import options_in
from kemrp.nodes.briefing import Briefing
from kemrp.nodes.styles.plain_steps import PlainSteps
from kemrp.prompts.workflow import INDEPENDENT_SMALL
from tests.support import PIPES, HashEmbedder, ScriptedModel, script

STEPS = "They fill 1/6 + 1/12 = 1/4 an hour, so they take 1 / (1/4) = 4 hours.\nThe answer is 4."
NAMED = STEPS + "\nConcepts used: fraction > work rate"
OPTIONS = "\n(a) 3\n(b) 4\n(c) 9"
VAGUE = "One fills it in 6 hours and the other in 12. How long do they take?"


@pytest.fixture(autouse=True)
def _plain_steps(monkeypatch):
    monkeypatch.setenv("KEMRP_STYLE", "steps")


@pytest.fixture
def solve(small_graph):
    def run(*replies, problem=PIPES, **settings):
        model = ScriptedModel(respond=lambda _: replies[min(len(model.calls), len(replies)) - 1])
        return kemrp.Solver(model, kg=small_graph, embedder=HashEmbedder(), **settings).solve(problem), model.calls

    return run


def test_its_steps_are_checked_and_the_concepts_that_it_names_are_its_path(solve):
    solution, _ = solve(NAMED)
    assert (solution.answer, solution.status, solution.path) == ("4", "checked", ["fraction", "work rate"])
    assert solution.analyze == STEPS


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_bundled_example_becomes_a_turn_of_the_dialogue(language):
    def messages(concept):
        briefing = Briefing([concept] if concept else [], [["a", "b"]], concept)
        return [message.content for message in PlainSteps().question("1 + 1?", language, briefing).messages]

    plain = messages(None)
    for concept in load_graph(language).concepts.values():
        if concept.example:
            *shots, asked, answered, last = messages(concept)
            assert [*shots, last] == plain
            problem, (steps, conclusion) = asked.split("\n")[1], answered.split("\n")[-2:]
            assert concept.example.startswith(problem) and steps in concept.example.removeprefix(problem)
            assert concept.example.endswith(re.fullmatch(r"(?:The answer is |答案是)(.+).", conclusion)[1])


def test_an_example_in_another_form_stays_in_the_notes():
    concept = Concept("speed", rule="Divide.", example="120 km in 2 hours is 60 km/h")
    last = PlainSteps().question("1 + 1?", "en", Briefing([concept], [], concept)).messages[-1].content
    assert "speed: Divide." in last and concept.example in last


def test_its_filter_cannot_drop_what_the_problems_wording_shows(small_graph):
    model = ScriptedModel(respond=script(filter={"keep": []}, reason=NAMED))
    solution = kemrp.Solver(model, kg=small_graph, embedder=HashEmbedder(), mode="full").solve(PIPES)
    assert (solution.mode, solution.shown) == ("full", ["work rate"])


def test_finding_concepts_or_asking_for_rounds_keeps_it_in_full_mode(small_graph):
    model = ScriptedModel(respond=script(reason=NAMED))
    plain, rounds = (
        kemrp.Solver(model, kg=small_graph, embedder=HashEmbedder(), **given) for given in ({}, {"rounds": 2})
    )
    assert [plain.concepts(PIPES).mode, plain.solve(PIPES).mode, rounds.solve(PIPES).mode] == ["full", "fast", "full"]


def test_a_slip_is_carried_through_and_corrected_with_no_second_call(solve):
    reply = "There are 17 * 23 = 381 seats.\nSo 381 - 40 = 341 are free.\nThe answer is 341."
    solution, calls = solve(reply, problem="A hall has 17 rows of 23 seats, and 40 are taken. How many are free?")
    assert (solution.answer, solution.stated_answer, solution.status, len(calls)) == ("351", "341", "corrected", 1)


def test_an_answer_with_no_calculation_is_unchecked(solve):
    solution, _ = solve("The answer is 4.")
    assert (solution.answer, solution.status, solution.path) == ("4", "unchecked", [])


def test_a_cut_off_reply_is_never_an_answer(solve):
    with pytest.raises(ReplyError, match="cut off"):
        solve((STEPS, "length"))


def test_by_default_it_is_shown_the_nearest_story_with_its_rule_and_in_direct_nothing():
    model = ScriptedModel(respond=script(reason=NAMED))
    problem = "A coat costs $68 after a 15% discount. What was the original price?"
    direct, fast = (
        kemrp.Solver(model, embedder=HashEmbedder(), style="steps", **given).solve(problem)
        for given in ({"mode": "direct"}, {})
    )
    assert (direct.shown, direct.similar, direct.concepts) == ([], None, fast.concepts)
    assert (fast.mode, fast.shown, len(model.calls[0])) == ("fast", ["reverse percentage"], 2)
    _, asked = (message["content"] for message in model.calls[-1])
    notes, _, rest = asked.partition("</notes>\n")
    assert all(text in notes for text in (fast.rules["reverse percentage"], fast.similar.problem, *fast.similar.steps))
    assert rest == f"<problem>\n{problem}\n</problem>"


def test_in_chinese_the_story_is_an_earlier_turn_that_opens_with_its_rule():
    model = ScriptedModel(respond=script(reason=NAMED))
    problem = "学校买来足球和排球共96个，足球的个数是排球的3倍。两种球各买了多少个？"
    found = kemrp.Solver(model, embedder=HashEmbedder(), style="steps").solve(problem)
    _, story, worked, asked = (message["content"] for message in model.calls[0])
    assert found.similar.problem in story and asked.endswith(f"<problem>\n{problem}\n</problem>")
    assert worked.splitlines()[:-1] == [found.rules["和倍问题"], *found.similar.steps]


def test_with_ones_own_graph_its_default_mode_is_fast_and_a_named_mode_is_kept(solve, monkeypatch):
    solution, calls = solve(NAMED)
    assert (solution.mode, len(calls)) == ("fast", 1)
    monkeypatch.setenv("KEMRP_MODE", "full")
    assert solve(NAMED)[0].mode == "full"


def test_a_cut_off_reply_is_tried_afresh_without_the_graph(solve):
    solution, (first, second) = solve(("They fill", "length"), STEPS)
    assert (solution.answer, solution.repaired, solution.shown) == ("4", True, [])
    assert second == first[:-3] + first[-1:]


def test_a_first_try_without_the_graph_is_followed_by_one_with_the_closest_example(solve):
    solution, (first, second) = solve(("They fill", "length"), NAMED, problem=VAGUE)
    assert (solution.answer, solution.repaired, solution.shown) == ("4", True, ["work rate"])
    assert first == second[:-3] + second[-1:] and "in 3 hours" in second[-3]["content"]


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ("6 + 12 = 18.\nThe answer is 18.", "end in “18”, which is no option"),
        (("6 + 12 = 18. No.", "length"), "reach no answer"),
        (("6 + 12 = 18. No.", "runaway"), "reach no answer"),
    ],
)
def test_steps_that_reach_no_option_are_followed_by_a_pick_that_is_called_a_guess(solve, first, reason):
    solution, (asked, followed) = solve(first, "The answer is (b)", problem=PIPES + OPTIONS)
    assert (solution.answer, solution.status, solution.equations, solution.repaired) == ("(b) 4", "unchecked", [], True)
    assert solution.status_reason.startswith("This is a guess") and reason in solution.status_reason
    assert followed[:-2] == asked and followed[-2]["content"] == solution.analyze and solution.shown == ["work rate"]


def test_a_pick_that_names_no_option_leaves_the_first_answer(solve):
    solution, _ = solve("6 + 12 = 18.\nThe answer is 18.", "The answer is (e)", problem=PIPES + OPTIONS)
    assert (solution.answer, solution.repaired) == ("18", False) and "names no option" in solution.notes[-1]


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        ("4", OPTIONS),
        ("(a) 3", OPTIONS),
        ("4", " (a) in hours (b) in minutes (c) in seconds"),
        ("4, 8, 12", " Give it for (a) 1 tank (b) 2 tanks (c) 3 tanks"),
    ],
)
def test_no_pick_follows_an_option_or_the_answers_to_a_questions_parts(solve, answer, ending):
    solution, calls = solve(f"The answer is {answer}.", problem=PIPES + ending)
    assert (solution.answer, len(calls)) == (answer, 1)


def test_there_is_no_second_call_when_repair_is_off_or_the_prompt_would_be_the_same(solve):
    assert len(solve("The answer is 18.", problem=PIPES + OPTIONS, repair=False)[1]) == 1
    with pytest.raises(ReplyError, match="went in circles"):
        solve(("They fill", "runaway"), STEPS, max_grade=3)


@pytest.mark.parametrize(
    ("ending", "letters"),
    [
        (OPTIONS, "abc"),
        (" a ) 3 , b ) 4 , c ) 9 , d ) none", "abcd"),
        ("", ""),
        (" (a) in hours (b) in minutes", ""),
        (" (a) Find the rate. (b) Find the time. (c) Explain.", ""),
        (" (a) Which is faster? (b) By how much? (c) Why?", ""),
    ],
)
def test_the_parts_of_a_question_are_not_options(ending, letters):
    assert "".join(options_in(PIPES + ending)) == letters


@pytest.mark.parametrize(
    ("first", "ending", "formula", "agrees"),
    [
        (STEPS, "", "1 / rate", True),
        (STEPS, "", "2 / rate", False),
        ("1 / (1/4) = 4.\nThe answer is (b).", OPTIONS, "1 / rate", True),
    ],
)
def test_its_independent_try_is_formulas_that_are_solved_exactly(solve, first, ending, formula, agrees):
    formulas = f"rate = 1/6 + 1/12\nanswer = {formula}"
    solution, calls = solve(first, formulas, problem=PIPES + ending, samples=2, repair=False)
    assert (solution.votes[1].agrees, solution.votes[1].analyze) == (agrees, formulas)
    assert "1/4" not in str(calls[1]) and "in 3 hours" not in str(calls[1])
    assert re.fullmatch(INDEPENDENT_SMALL.pattern, formulas)


def test_formulas_that_cannot_be_solved_give_a_note_and_no_vote(solve):
    solution, _ = solve(STEPS, "answer = open(file)", samples=2)
    assert (solution.answer, solution.votes[1].weight) == ("4", 0) and "Try 2 failed" in solution.notes[-1]
