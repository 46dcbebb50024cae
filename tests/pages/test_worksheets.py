import csv
import json
import re
import signal
import sys
import threading
from pathlib import Path

import pytest
from openpyxl import load_workbook

from kemrp.core.io.tables import write_table
from kemrp.traces.spans import read_traces
from kemrp.worksheets.solving import Worksheet
from tests.support import ChatServer, Refusal, script

SUMS = ["What is 1 + 2?", "What is 3 - 8?", "计算 3 / 4 的值。"]


def calculate(messages):
    problem = messages[-1]["content"].rpartition("<problem>")[2]
    if "refuse" in problem:
        raise Refusal(400)
    if "broke" in problem:
        raise Refusal(402)
    sum_ = re.search(r"\d . \d", problem)[0]
    answer = {"1 + 2": "3", "3 - 8": "-5", "3 / 4": "3/4"}[sum_]
    return {"analyze": f"={sum_}", "equations": [f"answer = {sum_}"], "answer": answer}


@pytest.fixture
def solve(cli, served, server):
    server.respond = script(reason=calculate)
    return lambda *arguments: cli("solve", *arguments, *served, "--mode", "fast")


def column(path, name):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


@pytest.mark.parametrize("name", ["in.txt", "in.csv", "in.xlsx", "in.jsonl"])
def test_each_kind_of_file_gives_the_same_answers(solve, name):
    if name == "in.txt":
        Path(name).write_text("\n".join(f"{number}. {text}" for number, text in enumerate(SUMS, 1)), "gbk")
    elif name == "in.jsonl":
        Path(name).write_text("\n".join(json.dumps({"question": text}) for text in SUMS))
    else:
        write_table(name, ["题目"], [[text] for text in SUMS])
    code, out, err = solve("--file", name, "--out", "out.csv")
    assert (code, out) == (0, "1. 3 (checked)\n2. -5 (checked)\n3. 3/4 (checked)\n")
    assert (column("out.csv", "problem"), column("out.csv", "answer")) == (SUMS, ["3", "-5", "3/4"])
    assert "3 in all: 3 checked." in err and "as a date" in err


def test_cells_stay_text_in_a_spreadsheet(solve):
    Path("in.txt").write_text("=SUM(A1) What is 3 / 4?")
    solve("--file", "in.txt", "--out", "out.xlsx")
    solve("--file", "in.txt", "--out", "out.csv")
    cells = {head.value: cell for head, cell in zip(*load_workbook("out.xlsx").active.rows, strict=True)}
    for name, text in {"problem": "=SUM(A1) What is 3 / 4?", "answer": "3/4", "steps": "=3 / 4"}.items():
        assert (cells[name].value, cells[name].data_type) == (text, "s")
    assert column("out.csv", "steps") == ["'=3 / 4"]


def test_a_runaway_reply_does_not_lose_the_workbook(solve, server):
    server.respond = script(reason={"analyze": "_x0041_" * 9000, "answer": "3"})
    Path("in.txt").write_text(SUMS[0])
    assert solve("--file", "in.txt", "--out", "out.xlsx")[0] == 0
    assert load_workbook("out.xlsx").active["C2"].value == "3"


def test_bad_problems_keep_their_rows_and_lose_no_others(solve):
    write_table("in.csv", ["problem"], [[SUMS[0]], ["x" * 8001], ["Please refuse."], [SUMS[1]]])
    code, out, err = solve("--file", "in.csv", "--out", "out.csv", "--html", "out.html", "--json", "--jobs", 3)
    assert code == 1 and "2 failed" in err
    assert column("out.csv", "answer") == ["3", "", "", "-5"]
    assert "row 3: The problem is too long" in column("out.csv", "note")[1] and "400" in column("out.csv", "note")[2]
    printed = {row["id"]: row["answer"] for row in map(json.loads, out.splitlines())}
    assert printed == {"1": "3", "2": None, "3": None, "4": "-5"}
    assert Path("out.html").read_text("utf-8").count("<article") == 4


def test_an_answer_key_is_compared_and_never_shown_to_the_model(solve, server):
    write_table("in.csv", ["problem", "answer"], [[SUMS[0], "31415"], [SUMS[2], "0.75"], [SUMS[1], ""]])
    code, out, _ = solve("--file", "in.csv", "--out", "out.csv")
    assert (code, column("out.csv", "matches")) == (0, ["no", "yes", ""])
    assert "1. 3 (checked); the worksheet has 31415" in out
    assert "31415" not in str([request["body"] for request in server.requests])


def test_a_key_that_cannot_be_compared_is_not_called_wrong(solve):
    write_table("in.csv", ["problem", "answer"], [[SUMS[0], "三班"]])
    solve("--file", "in.csv", "--out", "out.csv")
    assert column("out.csv", "matches") == ["unsure"]


def test_an_unreadable_key_is_named_on_every_output(solve):
    write_table("in.csv", ["problem", "answer"], [[SUMS[0], "4-Mar"]])
    _, out, err = solve("--file", "in.csv", "--out", "out.csv", "--html", "out.html")
    assert "is a date" in out and "Keys that could not be read: 1" in err
    assert (column("out.csv", "expected"), column("out.csv", "matches")) == (["4-Mar"], ["not compared"])
    assert "not compared 1" in Path("out.html").read_text("utf-8")


def test_each_part_has_its_own_answer_and_key(solve, server):
    server.respond = script(reason=[{"answer": answer, "equations": [f"answer = {answer} * 1"]} for answer in "68"])
    Path("in.txt").write_text("1. Pens cost $2.\n(a) What do 3 cost?\n(b) What do 4 cost?\nAnswers\n1. (a) 6 (b) 9")
    solve("--file", "in.txt", "--out", "out.csv", "--pupils", "pupils.html")
    assert [column("out.csv", name) for name in ("id", "matches")] == [["1(a)", "1(b)"], ["yes", "no"]]
    assert re.findall(
        r"\d", Path("pupils.html").read_text("utf-8").partition("<main")[2].replace("h1", "").replace("h2", "")
    ) == list("12314")


def test_a_dry_run_needs_no_model(cli):
    Path("in.txt").write_text("Week 3\n1. What is 1 + 2?\nAnswer: 3\n2. Find x in the diagram below.")
    code, out, err = cli("solve", "--file", "in.txt", "--dry-run", "--json", "--model", "deepseek")
    first, second = map(json.loads, out.splitlines())
    assert (code, first["problem"], first["expected"]) == (0, "What is 1 + 2?", "3")
    assert "refers to a figure" in second["error"] and "line 1: Week 3" in err


def test_a_failed_run_spares_earlier_files_and_the_next_goes_on(solve, server):
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    outputs = ("--file", "in.txt", "--out", "out.csv", "--trace", "run.jsonl")
    solve(*outputs)
    good = [Path(name).read_bytes() for name in ("out.csv", "run.jsonl")]
    server.respond = script(reason=[calculate, lambda _: calculate([{"content": "broke"}])])
    assert solve(*outputs).code == 1
    assert [Path(name).read_bytes() for name in ("out.csv", "run.jsonl")] == good
    assert column("out.partial.csv", "answer") == ["3", "", ""]
    server.respond, server.requests = script(reason=calculate), []
    assert (solve(*outputs).code, len(server.requests)) == (0, 2)
    assert [trace.solution.answer for trace in read_traces(Path("run.jsonl"))] == ["3", "-5", "3/4"]


def test_a_torn_trace_opens_in_the_worksheets_order(solve):
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    solve("--file", "in.txt", "--trace", "run.jsonl")
    first, second, third = Path("run.jsonl").read_text("utf-8").splitlines()
    for end in (1, 40, len(second) - 1):
        Path("run.jsonl").write_text(f"{third}\n{first}\n{second[:end]}", "utf-8")
        assert [trace.id for trace in read_traces(Path("run.jsonl"))] == ["1", "3"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_run_goes_on(start, served, server, solve, tmp_path, name):
    asked = threading.Event()
    server.respond = script(reason=[calculate, lambda _: asked.set() or threading.Event().wait(200)])
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    process = start("solve", "--file", "in.txt", "--out", "out.csv", *served, "--mode", "fast")
    assert asked.wait(200)
    process.send_signal(getattr(signal, name))
    process.wait(60)
    assert Path("out.csv").exists() == (name == "SIGTERM")
    server.respond, server.requests = script(reason=calculate), []
    solve("--file", "in.txt", "--out", "out.csv")
    assert (column("out.csv", "answer"), len(server.requests)) == (["3", "-5", "3/4"], 2)


def test_an_unexpected_error_in_one_problem_loses_no_others(solve, monkeypatch):
    def explained(state, toolkit):
        if state["problem"] == SUMS[1]:
            raise ZeroDivisionError
        return {}

    monkeypatch.setattr("kemrp.nodes.check.explained", explained)
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    assert solve("--file", "in.txt", "--out", "out.csv").code == 1
    assert column("out.csv", "answer") == ["3", "", "3/4"]


def test_an_empty_balance_stops_the_run_and_keeps_what_was_solved(solve, server):
    Path("in.txt").write_text(f"{SUMS[0]}\nWe are broke.\n{SUMS[1]}")
    code, _, err = solve("--file", "in.txt", "--out", "out.csv")
    assert (code, len(server.requests)) == (1, 2) and "1 checked, 1 failed, 1 not reached" in err
    assert column("out.csv", "answer") == ["3", "", ""]


def test_a_run_that_cannot_start_leaves_earlier_files_alone(cli):
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    for name in ("out.csv", "run.jsonl"):
        Path(name).write_text("earlier")
    code, out, err = cli(
        "solve", "--file", "in.txt", "--force", "--out", "out.csv", "--trace", "run.jsonl", "--model", "deepseek"
    )
    assert (code, out, err.count("\n")) == (2, "", 1) and "DEEPSEEK_API_KEY is not set" in err
    assert Path("out.csv").read_text() == Path("run.jsonl").read_text() == "earlier"


def test_a_worksheets_trace_opens_whole_or_by_problem(solve, cli):
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    for _ in range(2):
        solve("--file", "in.txt", "--trace", "run.jsonl")
    assert [trace.id for trace in read_traces(Path("run.jsonl"))] == ["1", "2", "3"]
    cli("show", "run.jsonl", "--html", "all.html")
    cli("show", "run.jsonl", "--html", "one.html", "--id", 3)
    assert Path("all.html").read_text("utf-8").count("<article") == 3
    assert "<h1>题目 3</h1>" in Path("one.html").read_text("utf-8")
    assert cli("show", "run.jsonl", "--id", 9)[0] == 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_keeps_what_was_solved(start, served, server, tmp_path):
    asked = threading.Event()
    server.respond = script(reason=[calculate, lambda _: asked.set() or threading.Event().wait(200)])
    (tmp_path / "in.txt").write_text("\n".join(SUMS), "utf-8")
    process = start("solve", "--file", "in.txt", "--out", "out.csv", "--html", "out.html", *served, "--mode", "fast")
    assert asked.wait(200)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130 and "1 checked, 2 not reached" in process.stderr.read()
    assert column(tmp_path / "out.csv", "answer") == ["3", "", ""]
    assert '<b class="value">3</b>' in (tmp_path / "out.html").read_text("utf-8")


@pytest.mark.parametrize("first", ["What is 1 + 2?", "I am broke: 1 + 2?"])
def test_problems_that_are_solved_at_once_by_default_are_given_in_order(solve, server, monkeypatch, first):
    others_ended, real = threading.Semaphore(0), Worksheet.solve

    def counted(*arguments):
        for trace in real(*arguments):
            others_ended.release()
            yield trace

    def first_comes_last(messages):
        if "1 + 2?" in messages[-1]["content"].rpartition("<problem>")[2]:
            assert others_ended.acquire(timeout=60) and others_ended.acquire(timeout=60)
        return calculate(messages)

    monkeypatch.setattr(Worksheet, "solve", counted)
    monkeypatch.setattr("kemrp.cli.worksheets.default_jobs", lambda _: 3)
    server.respond = script(reason=first_comes_last)
    Path("in.txt").write_text("\n".join([first, *SUMS[1:]]), "utf-8")
    _, out, _ = solve("--file", "in.txt", "--trace", "traces.jsonl")
    assert [line[0] for line in out.splitlines()] == ["1", "2", "3"]
    assert [json.loads(line)["id"] for line in Path("traces.jsonl").read_text("utf-8").splitlines()] == ["1", "2", "3"]


def test_answers_from_another_server_are_not_reused(cli, served, server):
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    server.respond = script(reason=[calculate, lambda _: calculate([{"content": "broke"}])])
    command = ["solve", "--file", "in.txt", "--mode", "fast", *served]
    assert cli(*command).code == 1
    with ChatServer(script(reason=calculate)) as other:
        assert (cli(*command, "--base-url", other.url).code, len(other.requests)) == (0, 3)


@pytest.mark.skipif(sys.platform == "win32", reason="has no POSIX permissions")
def test_only_its_owner_can_read_a_trace(solve, server, tmp_path, monkeypatch):
    monkeypatch.setenv("KEMRP_CACHE_DIR", "cache")
    Path("in.txt").write_text("\n".join(SUMS), "utf-8")
    Path("one.json").touch(0o644)
    solve(SUMS[0], "--trace", "one.json")
    solve("--file", "in.txt", "--trace", "all.jsonl")
    server.respond = script(reason=[calculate, lambda _: calculate([{"content": "broke"}])])
    solve("--file", "in.txt", "--trace", "all.jsonl")
    traces = [*tmp_path.glob("*.json*"), *tmp_path.glob("cache/unfinished/*")]
    assert [path.stat().st_mode & 0o777 for path in traces] == [0o600] * 4
