"""A reply is sent back only for a real fault, and a repair does no harm."""

import pytest

import kemrp
from kemrp.plain_text import mended_steps
from tests.support import PIPES, HashEmbedder, ScriptedModel, script


@pytest.fixture
def solve(small_graph):
    def run(problem, *replies):
        model = ScriptedModel(respond=script(reason=list(replies)))
        return kemrp.solve(problem, model=model, embedder=HashEmbedder(), kg=small_graph, mode="fast"), model.calls

    return run


@pytest.mark.parametrize("answer", ["9:55", "x > 5", "Tuesday", "直角三角形"])
def test_an_answer_that_is_no_number_needs_no_equations(solve, answer):
    solution, calls = solve(PIPES, {"analyze": "It follows.", "equations": [], "answer": answer})
    assert (solution.answer, solution.repaired, len(calls)) == (answer, False, 1)


def test_a_repair_that_turns_a_time_into_a_number_is_not_taken(solve):
    first = {"equations": ["answer = start + 35"], "answer": "9:55"}
    solution, _ = solve(PIPES, first, {"equations": ["answer = 20 + 35"], "answer": "55"})
    assert (solution.answer, solution.status) == ("9:55", "unchecked")


def test_the_fault_is_told_in_the_language_of_the_problem(solve):
    first = {"equations": ["answer = 单价 * 3"], "answer": "12"}
    solution, calls = solve("每本4元，3本多少元？", first, {"equations": ["answer = 4 * 3"], "answer": "12"})
    assert (solution.status, solution.repaired) == ("checked", True)
    assert "不足以确定答案" in (told := calls[-1][-1]["content"]) and "The " not in told


def test_a_corrected_solution_has_its_mended_steps(solve):
    equations = ["total = 47 * 36", "answer = total - 92"]
    reply = {"analyze": "47 * 36 = 1682\n1682 - 92 = 1590", "equations": equations, "answer": "1590"}
    solution, _ = solve("47 crates hold 36 each, and 92 break. How many are left?", reply)
    assert mended_steps(solution.steps) == ["47 × 36 = 1692", "1692 - 92 = 1600"]
