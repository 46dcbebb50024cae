"""A model too small for JSON writes plain steps, and the check reads its calculations from them."""

import random
import re

import pytest

import kemrp
from kemrp.core.errors import ReplyError
from kemrp.kg import load_graph
from kemrp.kg.concepts import Concept
from kemrp.models.chat import Chat
from kemrp.nodes.briefing import notes_for
from kemrp.prompts.patterns import without
from kemrp.prompts.workflow import REASON_SMALL, steps_pattern
from tests.support import PIPES, HashEmbedder, ScriptedModel, script

STEPS = "They fill 1/6 + 1/12 = 1/4 an hour, so they take 1 / (1/4) = 4 hours.\nThe answer is 4."
NAMED = STEPS + "\nConcepts used: fraction > work rate"


@pytest.fixture
def solve(small_graph, monkeypatch):
    monkeypatch.setattr(Chat, "small", True)

    def run(reply, problem=PIPES):
        model = ScriptedModel(respond=script(reason=reply))
        return kemrp.Solver(model, kg=small_graph, embedder=HashEmbedder(), mode="fast").solve(problem), model.calls

    return run


def test_its_steps_are_checked_and_the_concepts_that_it_names_are_its_path(solve):
    solution, _ = solve(NAMED)
    assert (solution.answer, solution.status, solution.path) == ("4", "checked", ["fraction", "work rate"])
    assert solution.analyze == STEPS


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_bundled_example_becomes_a_turn_of_the_dialogue(language):
    def messages(concept):
        notes = notes_for([concept] if concept else [], [["a", "b"]], concept, small=True)
        return [message.content for message in REASON_SMALL.messages(language, problem="1 + 1?", **notes)]

    plain = messages(None)
    for concept in load_graph(language).concepts.values():
        if concept.example:
            *shots, asked, answered, last = messages(concept)
            assert [*shots, last] == plain and answered.startswith(concept.rule)
            problem, (steps, conclusion) = asked.split("\n")[1], answered.split("\n")[-2:]
            assert concept.example.startswith(problem) and steps in concept.example.removeprefix(problem)
            assert concept.example.endswith(re.fullmatch(r"(?:The answer is |答案是)(.+).", conclusion)[1])


def test_an_example_in_another_form_stays_in_the_notes():
    concept = Concept("speed", rule="Divide.", example="120 km in 2 hours is 60 km/h")
    last = REASON_SMALL.messages("en", problem="1 + 1?", **notes_for([concept], [], concept, small=True))[-1].content
    assert "speed: Divide." in last and concept.example in last


def test_its_filter_cannot_drop_what_the_problems_wording_shows(small_graph, monkeypatch):
    monkeypatch.setattr(Chat, "small", True)
    model = ScriptedModel(respond=script(filter={"keep": []}, reason=NAMED))
    assert kemrp.Solver(model, kg=small_graph, embedder=HashEmbedder()).solve(PIPES).shown == ["work rate"]


def test_a_slip_is_carried_through_and_corrected_with_no_second_call(solve):
    reply = "There are 17 * 23 = 381 seats.\nSo 381 - 40 = 341 are free.\nThe answer is 341."
    solution, calls = solve(reply, "A hall has 17 rows of 23 seats, and 40 are taken. How many are free?")
    assert (solution.answer, solution.stated_answer, solution.status, len(calls)) == ("351", "341", "corrected", 1)


def test_an_answer_with_no_calculation_is_unchecked(solve):
    solution, _ = solve("The answer is 4.")
    assert (solution.answer, solution.status, solution.path) == ("4", "unchecked", [])


def test_a_cut_off_reply_is_never_an_answer(solve):
    with pytest.raises(ReplyError, match="cut off"):
        solve((STEPS, "length"))


def test_only_the_graphs_names_may_follow_the_conclusion():
    pattern = steps_pattern("en", ["fraction", "work rate"])
    assert re.fullmatch(pattern, NAMED)
    assert not re.fullmatch(pattern, STEPS) and not re.fullmatch(pattern, NAMED + " > guessing")


def test_without_matches_just_the_texts_that_lack_the_phrase():
    chance = random.Random(0)
    texts = ["".join(chance.choices("Tab \n", k=chance.randrange(12))) for _ in range(5000)]
    assert {"Tab" in text for text in texts} == {True, False}
    assert all(bool(re.fullmatch(without("Tab"), text)) == ("Tab" not in text) for text in texts)
