"""Stepping through a solve: an edit after any node reaches the prompt and the result."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from kemrp import InputError, Solution, Solver
from tests.support import PIPES, SOLVED, HashEmbedder, ScriptedModel, kind_of, script

NODES = ["extract", "match", "expand_and_filter", "select_endpoints", "score_paths", "reason", "check", "vote"]
STEPS = "They fill 1/6 + 1/12 = 1/4 an hour, so they take 1 / (1/4) = 4 hours.\nThe answer is 4."
SETTINGS = [{"mode": "full"}, {"mode": "paper", "rounds": 1}, {"mode": "direct", "style": "steps"}]
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def edited(small_graph):
    """Gives the solution, and the last turn of each solving prompt that was sent after the edit."""

    def run(node, edit, reply=None, **settings):
        model = ScriptedModel(respond=script(reason=reply or (STEPS if settings.get("style") else SOLVED)))
        settings |= {"samples": 2} if node == "vote" else {}
        solver = Solver(model, kg=small_graph, embedder=HashEmbedder(), **settings)
        graph = solver.graph.copy({"checkpointer": InMemorySaver()})
        graph.invoke({"problem": PIPES}, THREAD, interrupt_after=[node])
        graph.update_state(THREAD, edit)
        model.calls.clear()
        solution = Solution.model_validate(graph.invoke(None, THREAD))
        return solution, [call[-1]["content"] for call in model.calls if kind_of(call) == "reason"]

    return run


@pytest.mark.parametrize("settings", SETTINGS, ids=lambda settings: settings["mode"])
@pytest.mark.parametrize("node", NODES)
def test_edited_concepts_are_shown_whole(edited, node, settings):
    solution, prompts = edited(node, {"concepts": ["Speed", "my own idea"]}, **settings)
    assert solution.concepts == solution.shown == ["speed", "my own idea"]
    assert "my own idea" in prompts[0] and "work rate" not in prompts[0]
    assert (solution.answer, solution.why["my own idea"]) == ("4", "added by hand")
    assert "Edited by hand: concepts." in solution.notes


@pytest.mark.parametrize("settings", SETTINGS, ids=lambda settings: settings["mode"])
@pytest.mark.parametrize("node", NODES)
def test_an_edited_path_is_shown(edited, node, settings):
    solution, prompts = edited(node, {"paths": [["speed", "unit rate"]]}, **settings)
    assert solution.paths == [["speed", "unit rate"]]
    assert prompts[0].count("Path: ") == prompts[0].count("Path: speed > unit rate") == 1


@pytest.mark.parametrize("node", NODES)
def test_edited_ends_decide_the_paths(edited, node):
    solution, prompts = edited(node, {"head": "speed", "tail": "speed"})
    assert (solution.head, solution.tail) == ("speed", "speed")
    assert solution.paths and all("speed" in path and " > ".join(path) in prompts[0] for path in solution.paths)


@pytest.mark.parametrize("node", NODES)
@pytest.mark.parametrize(("answer", "status"), [("5", "unchecked"), ("4.0", "checked")])
def test_an_edited_answer_stands_and_is_checked_only_if_the_working_gives_it(edited, node, answer, status):
    solution, _ = edited(node, {"answer": answer})
    assert (solution.answer, solution.status, solution.confidence) == (answer, status, None)
    assert solution.analyze == SOLVED["analyze"]


def test_an_edited_answer_takes_the_place_of_a_repair(edited):
    solution, prompts = edited("check", {"answer": "4"}, reply="no JSON")
    assert (solution.answer, solution.status, prompts) == ("4", "unchecked", [])


@pytest.mark.parametrize("node", ["reason", "check"])
def test_an_edited_reply_or_working_is_checked_with_no_call(edited, node):
    reply = {"text": '{"answer": "8", "equations": ["answer = 2 * 4"]}', "finish_reason": "stop"}
    solution, prompts = edited(node, {"replies": [reply]})
    assert (solution.answer, solution.status, prompts) == ("8", "checked", [])
    solution, _ = edited(node, {"analyze": "They take 6 + 12 = 18 hours.", "answer": "18"})
    assert (solution.answer, solution.status, len(solution.steps)) == ("18", "checked", 1)
    assert solution.equations != SOLVED["equations"]


@pytest.mark.parametrize("node", NODES[:-1])
def test_an_edited_problem_is_the_one_that_is_solved(edited, node):
    solution, (prompt,) = edited(node, {"problem": f"{PIPES} Think."})
    assert solution.problem == f"{PIPES} Think." and solution.problem in prompt


@pytest.mark.parametrize("node", NODES)
def test_an_edit_that_changes_nothing_costs_nothing(edited, node):
    solution, prompts = edited(node, {"problem": PIPES})
    assert (solution.status, solution.notes, len(prompts)) == ("checked", [], NODES.index(node) < 5)


@pytest.mark.parametrize("edit", [{"concepts": "speed"}, {"paths": ["speed"]}, {"answer": " "}, {"replies": [{}]}])
def test_an_edit_of_the_wrong_shape_is_named(edited, edit):
    with pytest.raises(InputError, match=f"Bad edit of {next(iter(edit))}"):
        edited("check", edit)


def test_edits_do_not_outlast_their_problem(small_graph):
    solver = Solver(ScriptedModel(), kg=small_graph, embedder=HashEmbedder())
    graph = solver.graph.copy({"checkpointer": InMemorySaver()})
    first = graph.invoke({"problem": PIPES}, THREAD)
    graph.update_state(THREAD, {"answer": "9", "concepts": ["speed"]})
    assert graph.invoke(None, THREAD)["answer"] == "9"
    assert graph.invoke({"problem": PIPES}, THREAD) == first
