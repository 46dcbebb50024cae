"""`examples`: a library of solved problems."""

import json
from pathlib import Path

import pytest

import kemrp
from kemrp.core.errors import InputError
from kemrp.core.io.tables import write_table
from kemrp.evals.records import read_run
from kemrp.problems.solved import read_solved
from tests.support import PIPES, HashEmbedder, ScriptedModel, script

TWIN = PIPES.replace("6", "10").replace("12", "15")
ROWS = [
    [TWIN, "1/10 + 1/15 = 1/6\n1 / (1/6) = 6", "6"],
    ["Pens cost $2. What do 3 cost?", "3 * 2 = 6", "6"],
    ["Pads cost $4. What do 3 cost?", "3 * 4 = 13", "13"],
]


@pytest.fixture
def library(tmp_path):
    write_table(path := tmp_path / "solved.csv", ["Question", "Solution", "Answer"], ROWS)
    return path


def test_a_solution_with_a_false_step_is_left_out_and_named(library, caplog):
    assert [example.problem for example in read_solved(library)] == [TWIN, ROWS[1][0]]
    assert "1 of 3" in caplog.text and "row 4" in caplog.text


def test_a_library_is_checked_once_until_it_is_edited(library, monkeypatch, tmp_path):
    monkeypatch.setenv("KEMRP_CACHE_DIR", str(tmp_path / "cache"))
    first = read_solved(library)
    monkeypatch.setattr("kemrp.problems.solved.confirmed", lambda _: None)
    assert read_solved(library) == first
    write_table(library, ["Question", "Solution", "Answer"], [*ROWS, ["What is 7 * 6?", "7 * 6 = 42", "42"]])
    with pytest.raises(InputError, match="no solution that the check confirms"):
        read_solved(library)


@pytest.mark.parametrize(
    "row",
    [
        {"question": "What do 3 pens at $2 cost?", "answer": "3 * 2 = <<3*2=6>>6\n#### 6"},
        {"Problem": "3 pens at $2?", "Rationale": "3 * 2 = 6 answer : b", "options": "a ) 5 , b ) 6", "correct": "b"},
        {"original_text": "每支笔2元，3支多少元？", "equation": "x=3 * 2", "ans": "6"},
    ],
)
def test_the_forms_of_public_data_sets(tmp_path, row):
    (path := tmp_path / "solved.jsonl").write_text(json.dumps(row))
    (example,) = read_solved(path)
    assert (example.steps, example.answer) == (["3 * 2 = 6"], "6")


def test_a_file_with_nothing_confirmed_is_refused(tmp_path):
    write_table(path := tmp_path / "solved.csv", ["problem", "answer"], [["What is 3 * 2?", "6"]])
    with pytest.raises(InputError, match="no solution that the check confirms"):
        kemrp.Solver(ScriptedModel(), examples=path)


@pytest.mark.parametrize("style", ["json", "steps"])
def test_only_a_close_example_is_shown(library, small_graph, style):
    model = ScriptedModel(respond=script() if style == "json" else lambda _: "The answer is 4.")
    solver = kemrp.Solver(model, embedder=HashEmbedder(), kg=small_graph, examples=library, mode="fast", style=style)
    assert solver.solve(PIPES).similar.problem == TWIN
    assert "1/10 + 1/15 = 1/6" in str(model.calls[-1])
    assert solver.solve("A train covers 90 km in 2 hours. Find its speed.").similar is None


def test_learning_adds_each_checked_solution_to_a_library_once(cli, served, small_graph):
    Path("saved.json").write_text(cli("solve", PIPES, *served, "--mode", "fast", "--json").out, "utf-8")
    learn = (
        "kg",
        "learn",
        "saved.json",
        "--kg",
        small_graph,
        "--out",
        "new.csv",
        "--examples",
        "mine.jsonl",
        "--force",
    )
    assert [json.loads(cli(*learn, "--json").out)["new examples"] for _ in range(2)] == [1, 0]
    assert [example.problem for example in read_solved(Path("mine.jsonl"))] == [PIPES]


def test_a_run_records_its_library_and_its_votes(cli, served, library):
    write_table("test.csv", ["problem", "answer"], [[PIPES, "4"]])
    methods = ("--method", "fast,fast+random-examples", "--samples", 2, "--out", "runs")
    assert "add --examples" in cli("eval", "test.csv", *served, *methods).err
    assert cli("eval", "test.csv", *served, *methods[:-1], "both", "--examples", library).code == 0
    manifest, (result,) = read_run("both/fast")
    assert (manifest.settings["samples"], result.similar, len(result.votes)) == (2, TWIN, 2)
    assert "Accuracy by confidence" in cli("compare", "both").out
