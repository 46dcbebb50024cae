"""A researcher's own method, prompts, files, prices and rival systems."""

import json
from pathlib import Path

import pytest

from kemrp.evals.data.datasets import load_dataset
from kemrp.evals.records import read_run
from kemrp.problems.reader import read_problems

EXAMPLE = Path(__file__).parents[2] / "examples" / "program_of_thought.py"


@pytest.fixture
def run(cli, served, server, tmp_path):
    rows = [{"id": f"p{number}", "problem": f"What is {number} + 4?", "answer": number + 4} for number in range(6)]
    (tmp_path / "sums.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    server.respond = lambda _: "a = 2\nanswer = a + 4\nThe answer is 5."
    return lambda *more: cli("eval", "sums.jsonl", "--out", "runs", "--jobs", 1, *served, *more)


def test_ones_own_method_shares_the_ledger_the_grader_and_the_statistics(run, cli, tmp_path):
    assert run("--method", f"cot,{EXAMPLE}:solve").code == 0
    results = read_run(tmp_path / "runs" / "program_of_thought.solve").results
    assert {(each.answer, each.calls) for each in results} == {("6", 1)}
    assert [each.id for each in results if each.correct] == ["p2"]
    assert cli("compare", "runs").out == cli("compare", "runs", "--regrade").out
    assert "program_of_thought.solve" in cli("compare", "runs").out


def test_a_fault_in_ones_own_method_stops_the_run_by_name(run, tmp_path):
    (tmp_path / "Faulty_one.py").write_text("def run(problem, ask):\n    return 1 / 0\n")
    done = run("--method", "Faulty_one:run")
    assert done.code == 1 and "Faulty_one:run failed on problem" in done.err and "ZeroDivisionError" in done.err
    assert "has no function other(problem, ask)" in run("--method", "Faulty_one:other").err


def test_own_prompts_are_sent_and_enter_the_hash(run, server, cli, served, tmp_path):
    (folder := tmp_path / "mine" / "en").mkdir(parents=True)
    (folder / "cot.jinja").write_text("--- user\nMy way: {{ problem }}")
    (folder / "notes.jinja").write_text("My notes.\n")
    assert run("--method", "cot", "--prompts", "mine").code == 0
    assert server.requests[0]["body"]["messages"][0]["content"].startswith("My way: What is")
    assert "its prompts changed" in run("--method", "cot").err
    cli("solve", "What is 2 + 4?", *served, "--mode", "fast", "--prompts", "mine")
    assert "My notes." in json.dumps(server.requests[-1]["body"])
    (folder / "cott.jinja").write_text("")
    assert "cott.jinja replaces nothing" in run("--method", "cot", "--prompts", "mine").err


def test_a_run_stops_at_its_cost_and_goes_on_later(run, cli, server):
    priced = ["--method", "cot", "--price", "10000,20000"]  # A call of 10 + 5 tokens costs 0.2.
    assert "--price" in run("--method", "cot", "--max-cost", 1).err and not server.requests
    stopped = run(*priced, "--max-cost", 0.5)
    assert stopped.code == 1 and "--max-cost is reached" in stopped.err and len(server.requests) == 3
    assert "0.6000" in run(*priced, "--dry-run").out
    assert "1.20" in run("--method", "cot").out and len(server.requests) == 6
    assert "200.000" in cli("compare", "runs").out


def test_a_listed_price_needs_no_option(run, cli):
    assert " cost " in cli("eval", "sums.jsonl", "--out", "r", "--method", "cot", "--model", "gpt-4o", "--dry-run").out


def test_another_systems_file_is_paired_with_our_run(run, cli, tmp_path):
    run("--method", "cot")
    (tmp_path / "rival.csv").write_text("id,answer\np0,4\np1,5\np2,six\np3,0\np9,1\n")
    done = cli("compare", "runs", "rival.csv", "--out", "report")
    assert done.code == 0 and "1 rows match no run" in done.err and "on the 4 in common" in done.err
    assert "rival,4,3" in (tmp_path / "report" / "tables" / "accuracy.csv").read_text("utf-8-sig")
    (tmp_path / "rival.csv").write_text("id,correct\np0,yes\np0,no\n")
    assert "row 3: Problem p0 comes twice" in cli("compare", "runs", "rival.csv").err


@pytest.mark.parametrize(
    ("name", "text", "chosen"),
    [
        ("a.csv", "problem,answer\nHalf of 1?,So $\\boxed{\\frac{1}{2}}$ it is.", {}),
        ("a.csv", "problem,solution\nHalf of 1?,1 / 2 ####\\frac{1}{2}", {}),
        ("a.jsonl", json.dumps({"problem": "Half of 1?", "solution": "It is \\boxed{\\frac{1}{2}}."}), {}),
        (
            "a.csv",
            "problem,Aufgabe,answer,Lösung\nx,Half of 1?,7,\\frac{1}{2}",
            {"problem": "aufgabe", "answer": "Lösung"},
        ),
        ("a.jsonl", json.dumps({"q": "Half of 1?", "x": {"y": "\\frac{1}{2}"}}), {"problem": "q", "answer": "x.y"}),
    ],
)
def test_a_gold_is_found_where_files_keep_it(tmp_path, name, text, chosen):
    (tmp_path / name).write_text(text, "utf-8")
    assert [(each.text, each.gold) for each in read_problems(tmp_path / name, chosen=chosen)] == [
        ("Half of 1?", "\\frac{1}{2}")
    ]


@pytest.mark.parametrize("language", ["en", "ch"])
def test_every_row_of_tal_scq5k_is_read(shared_data, language):
    problems = read_problems(shared_data / "labelled" / "tal-scq5k" / f"{language}_single_choice_test_2K.jsonl")
    assert sum(each.gold in each.options for each in problems) == 2000


def test_math500_is_known_by_name(shared_data):
    problems = load_dataset("MATH-500", data_dir=shared_data / "benchmarks")
    assert (len(problems), problems[0].gold, problems[0].topic) == (
        500,
        r"\left( 3, \frac{\pi}{2} \right)",
        "Precalculus",
    )


@pytest.mark.parametrize("call", ["await ask(problem)", "ask(problem)"])
def test_an_async_method_is_awaited(run, tmp_path, call):
    (tmp_path / "waiting.py").write_text(f"async def run(problem, ask):\n    return ({call}).split()[-1]\n")
    assert run("--method", "waiting.py:run").code == 0
    assert {(each.answer, each.calls) for each in read_run(tmp_path / "runs/waiting.run").results} == {("5.", 1)}


OWN_CLIENT = """
from tests.support import ScriptedModel
model = ScriptedModel(respond=lambda _: "4")

def run(problem, ask):
    return ask(problem) and model.invoke(problem).text

async def later(problem, ask):
    return await ask(problem) and (await model.ainvoke(problem)).text

def unseen(problem, ask):
    return 4
"""


@pytest.mark.parametrize("name", ["run", "later"])
def test_calls_to_a_methods_own_langchain_model_are_counted_and_limited(run, tmp_path, name):
    (tmp_path / "own.py").write_text(OWN_CLIENT)
    assert "--max-calls is reached" in run("--method", f"own.py:{name}", "--max-calls", 4).err
    results = read_run(tmp_path / f"runs/own.{name}").results
    assert [(each.answer, each.calls, each.input_tokens) for each in results] == [("4", 2, 20)] * 2


def test_a_cost_that_cannot_be_seen_is_unknown_and_not_zero(run, cli, tmp_path):
    (tmp_path / "own.py").write_text(OWN_CLIENT)
    summary = run("--method", "cot,own.py:unseen", "--price", "1,1").out
    assert [line.split()[-2:] for line in summary.splitlines()[1:]] == [["6", "90"], ["unknown", "unknown"]]
    assert cli("compare", "runs").out.count("unknown") == 3


@pytest.mark.parametrize("method", ["fast", "fast+random-examples"])
def test_a_problem_under_test_is_never_shown_as_an_example(cli, served, server, tmp_path, method):
    story = "Ann has {} red pens and buys 5 more at the shop. How many pens does she have now?"

    def write(name, *rows):
        solved = [{"problem": text, "solution": f"{n} + 5 = {n + 5}", "answer": n + 5} for text, n in rows]
        (tmp_path / name).write_text("".join(f"{json.dumps(row)}\n" for row in solved))

    write("test.jsonl", (story.format(37), 37))
    reworded = story.format(37).replace("Ann has", "ANN  owns").replace("?", " ?")
    write("solved.jsonl", (story.format(37), 37), (reworded, 37), (story.format(11), 11))
    done = cli("eval", "test.jsonl", "--method", method, "--examples", "solved.jsonl", "--out", "runs", *served)
    sent = json.dumps([request["body"] for request in server.requests])
    assert "2 of the examples are problems under test" in done.err
    assert "37 + 5" not in sent and "11 + 5 = 16" in sent
    done = cli("eval", "test.jsonl", "--method", "fast", "--examples", "test.jsonl", "--out", "alone", *served)
    assert done.code == 0 and "37 + 5" not in json.dumps(server.requests[-1]["body"])
