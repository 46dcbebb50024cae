"""`samples`: tries of different kinds, the vote, and the confidence."""

import itertools
import json
import random
import threading

import pytest

import kemrp
from kemrp.core.errors import ReplyError
from kemrp.maths.plausibility import failed_test
from kemrp.maths.reasons import Why
from kemrp.nodes.voting.tally import Tally, Try
from kemrp.pages.rendering import trace_page
from kemrp.plain_text import solution_text
from kemrp.traces.recorder import Recorder
from tests.support import HashEmbedder, ScriptedModel, script

CRATES = "7 crates hold 12 jars each, and 4 jars break. How many jars are left?"
RIGHT = "7 * 12 = 84 jars.\n84 - 4 = 80 are left.\nThe answer is 80."
WRONG = "7 * 12 = 84 jars.\n84 + 4 = 88 are left.\nThe answer is 88."
FORMULAS = "jars = 7 * 12\nanswer = jars {} 4"


@pytest.fixture
def solver(small_graph):
    """Takes the replies in steps and those as formulas. Each gets a number, so that none is a copy of another."""

    def make(steps, formulas, **settings):
        steps, formulas, count = list(steps), list(formulas), itertools.count()

        def respond(messages):
            if "Python" in messages[0]["content"]:
                return f"unused = {next(count)}\n{formulas.pop(0)}"
            reply = steps.pop(0)
            return f"Try {next(count)}.\n{reply}" if isinstance(reply, str) else reply

        model = ScriptedModel(respond=respond)
        return kemrp.Solver(model, embedder=HashEmbedder(), kg=small_graph, style="steps", **{"samples": 5} | settings)

    return make


def test_one_sample_makes_one_call_and_claims_no_confidence(solver):
    solution = solver([RIGHT], [], samples=None).solve(CRATES)
    assert (solution.usage.calls, solution.confidence, solution.votes) == (1, None, [])


def test_two_kinds_that_agree_end_the_vote(solver):
    solution = solver([RIGHT], [FORMULAS.format("-")]).solve(CRATES)
    assert (solution.answer, solution.confidence, solution.usage.calls) == ("80", "confirmed", 2)
    assert [vote.agrees for vote in solution.votes] == [True, True]
    assert solution_text(solution).startswith("Confidence: confirmed")


def test_a_first_try_that_is_outvoted_gives_way_to_the_winners_steps(solver):
    solution = solver([WRONG, RIGHT, RIGHT], [FORMULAS.format("-")]).solve(CRATES)
    assert (solution.answer, solution.confidence, solution.usage.calls) == ("80", "likely", 4)
    assert "84 - 4 = 80" in solution.analyze


def test_a_split_vote_is_unsure_and_shows_where_the_tries_part(solver):
    recorder = Recorder(CRATES)
    solution = recorder.solve(solver([RIGHT], [FORMULAS.format("+")], samples=2))
    (rival,) = solution.rivals
    assert (solution.answer, solution.confidence, rival.answer) == ("80", "unsure", "88")
    assert (rival.our_step, rival.its_step) == ("84 - 4 = 80 are left.", "answer = jars + 4 = 88")
    assert rival.its_step in solution_text(solution)
    page = trace_page(recorder.trace())
    assert "Another answer" in page and "Vote" in page


def test_a_checked_try_outweighs_one_with_a_slip(solver):
    slip = "7 * 12 = 94 jars.\nSo 90 are left.\nThe answer is 90."
    assert solver([slip], [FORMULAS.format("-")], samples=2).solve(CRATES).answer == "80"


def test_a_count_that_is_not_whole_is_never_confirmed(solver):
    problem = "90 pupils ride in buses of 40. How many buses are needed?"
    solution = solver(["90 / 40 = 2.25\nThe answer is 2.25."], ["answer = 90 / 40"], samples=2).solve(problem)
    assert solution.confidence == "unsure" and "whole number" in solution.confidence_reason


@pytest.mark.parametrize(
    ("question", "answer", "failed"),
    [
        ("How many hours does it take?", "2.5", None),
        ("How many goals does she score on average?", "2.5", None),
        ("需要多少辆车？", "2.5", Why.NOT_WHOLE),
        ("需要多少千克？", "2.5", None),
        ("How long is the rope?", "-3", Why.NEGATIVE),
        ("How many degrees is the temperature now?", "-3", None),
    ],
)
def test_the_story_rules_out_some_answers(question, answer, failed):
    assert failed_test(question, answer) == failed


def test_an_unusable_first_reply_does_not_end_the_vote(solver):
    solution = solver([("7 *", "length"), RIGHT], [FORMULAS.format("-")], repair=False).solve(CRATES)
    assert (solution.answer, solution.votes[0].answer) == ("80", "")
    with pytest.raises(ReplyError, match="2 tries"):
        solver([("7 *", "length")], ["no formula"], samples=2, repair=False).solve(CRATES)


def test_the_tries_of_a_wave_are_made_at_once_and_copies_do_not_count(small_graph):
    together, count = threading.Barrier(2, timeout=30), itertools.count()

    def reason(_):
        if next(count):
            together.wait()
        return {"analyze": "7 * 12 - 4 = 80", "equations": ["answer = 7 * 12 - 4"], "answer": "80"}

    model = ScriptedModel(respond=script(reason=reason, independent="7 * 12 + 4 = 88\n" + json.dumps({"answer": "88"})))
    solution = kemrp.solve(CRATES, model=model, embedder=HashEmbedder(), kg=small_graph, mode="fast", samples=4)
    assert len(solution.votes) == 4 and solution.votes[3].weight == 0


def test_stopping_early_for_want_of_tries_never_changes_the_winner():
    generator = random.Random(0)
    for _ in range(200):
        tries = [Try("any", {"answer": generator.choice("123")}, generator.choice([2, 5, 7, 10])) for _ in range(3)]
        early = Tally(tries[:2], "")
        assert 0 <= early.tries_wanted(3) <= 1
        if early.lead > 10:
            assert early.tries_wanted(3) == 0
            assert early.groups[0].best.answer == Tally(tries, "").groups[0].best.answer
