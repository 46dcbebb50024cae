"""A solution as text: what is printed by default, and that a false step never passes as true."""

import json

import pytest

import kemrp
from tests.support import PIPES, SOLVED, HashEmbedder, ScriptedModel, script

SLIP = SOLVED | {"analyze": "6 + 12 = 19\n1/6 + 1/12 = 1/4, so they take 4 hours."}


def headings(text):
    return [line.partition(":")[0] for line in text.splitlines() if line and not line.startswith(" ")]


def test_solve_prints_the_answer_the_steps_and_the_route_and_the_rest_when_asked(cli, served):
    assert headings(cli("solve", PIPES, *served).out) == ["Answer", "Steps", "Route"]
    verbose = cli("solve", PIPES, *served, "--verbose").out
    assert {"Equations", "Concepts (* shown to the model)"} < set(headings(verbose)) and verbose.endswith("tokens\n")


def test_a_chinese_problem_gets_chinese_throughout(cli, served, server):
    server.respond = lambda _: json.dumps({"analyze": "6 × 4 = 25", "answer": "25"})
    printed = cli("solve", "一盒6支笔，4盒有多少支？", *served, "--mode", "fast").out
    assert printed.startswith("答案：") and "6 × 4 = 25【算错了，结果应是 24。】" in printed and "Steps" not in printed


@pytest.mark.parametrize("where", ["solve", "chat", "table", "tool"])
def test_a_false_step_is_shown_as_false(cli, served, server, small_graph, tmp_path, where):
    server.respond = script(reason=SLIP, read_message="new")
    if where == "tool":
        model = ScriptedModel(respond=server.respond)
        shown = kemrp.as_tool(model=model, embedder=HashEmbedder(), kg=small_graph).invoke({"problem": PIPES})
    elif where == "table":
        (tmp_path / "sheet.txt").write_text(PIPES)
        cli("solve", "--file", "sheet.txt", "--out", "answers.csv", *served)
        shown = (tmp_path / "answers.csv").read_text(encoding="utf-8")
    elif where == "chat":
        shown = cli("chat", *served, stdin=PIPES).out
    else:
        shown = cli("solve", PIPES, *served).out
    assert "6 + 12 = 19 [False: it should give 18.]" in shown
