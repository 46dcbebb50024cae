import json
import re
import shutil
import signal
import sys
import threading
from dataclasses import replace

import pytest

from kemrp.core.errors import AccessError, InputError, KemrpError
from kemrp.core.settings import Settings
from kemrp.evals.methods.catalogue import parse_methods
from kemrp.evals.records import read_run
from kemrp.evals.running.engines import LocalEngine
from kemrp.evals.running.runs import Experiment, regrade, run
from kemrp.nodes.resources import Resources
from kemrp.problems.reader import Problem
from kemrp.prompts import templates
from tests.support import STORED, HashEmbedder, Refusal, script

PROBLEMS = [Problem(str(number), f"What is {number} + {number}?", str(2 * number)) for number in range(1, 41)]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def number_in(messages):
    return int(re.search(r"What is (\d+)", messages[-1]["content"])[1])


def doubling(messages):
    answer = 2 * (number := number_in(messages))
    if "JSON" in messages[0]["content"]:
        return script(reason={"equations": [f"answer = {number} + {number}"], "answer": answer})(messages)
    return f"Let me add.\nThe answer is {answer}."


def refusing(status, when):
    def respond(messages):
        if when(messages):
            raise Refusal(status)
        return doubling(messages)

    return respond


@pytest.fixture
def evaluate(tmp_path, server, small_graph):
    server.respond = doubling

    def evaluate(names="cot", limit=6, seed=0, problems=PROBLEMS, jobs=1, max_calls=None, **given):
        settings = Settings.read(**{"model": "compatible:x", "base_url": server.url, "kg": small_graph} | given)
        methods = parse_methods(names, settings)
        experiment = Experiment(
            dataset="sums", problems=problems, methods=methods, out=tmp_path, limit=limit, seed=seed
        )
        run(experiment, LocalEngine(Resources(settings, embedder=HashEmbedder())), jobs, max_calls)
        return experiment

    return evaluate


def lines(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_bytes().splitlines()]


def ids(folder):
    return [line["id"] for line in lines(folder)]


def test_a_larger_sample_begins_with_the_smaller_whatever_the_files_order(tmp_path):
    def sample(limit, seed=0, problems=PROBLEMS):
        return Experiment(dataset="", problems=problems, methods=[], out=tmp_path, limit=limit, seed=seed).sample

    assert sample(5) == sample(20)[:5] == sample(None, problems=PROBLEMS[::-1])[:5] != sample(5, seed=1)
    assert [problem.id for problem in sample(3)] == ["38", "6", "34"]  # Stored runs rely on this order.


def test_raising_the_limit_extends_a_run_and_lowering_it_loses_nothing(evaluate, server, tmp_path):
    for limit, calls in ((3, 3), (3, 3), (8, 8), (2, 8)):
        evaluate(limit=limit, timeout=limit + 50)
        manifest, results = read_run(tmp_path / "cot")
        assert len(server.requests) == len(results) == manifest.problems == calls
    assert all(result.correct for result in results)


def test_a_stopped_run_is_paired_and_stays_within_max_calls(evaluate, server, tmp_path):
    with pytest.raises(KemrpError, match=r"--max-calls.*same command"):
        evaluate("io,cot", max_calls=6, jobs=4)
    assert len(server.requests) == 6 and sorted(ids(tmp_path / "io")) == sorted(ids(tmp_path / "cot"))
    evaluate("io,cot", max_calls=6, jobs=4)
    assert len(server.requests) == 12


def test_a_budget_is_not_spent_on_halves_of_many_problems(evaluate, server, tmp_path):
    with pytest.raises(KemrpError, match="--max-calls"):
        evaluate("self-consistency-4", limit=40, max_calls=14, jobs=16)
    assert (len(server.requests), len(ids(tmp_path / "self-consistency-4"))) == (14, 3)


def test_a_last_line_torn_anywhere_costs_one_call(evaluate, server, tmp_path):
    evaluate(limit=3)
    path, before = tmp_path / "cot" / "results.jsonl", ids(tmp_path / "cot")
    for lost, calls in ((1, 0), (2, 1), (40, 1), (300, 1)):
        path.write_bytes(path.read_bytes()[:-lost])
        server.requests.clear()
        evaluate(limit=3)
        assert (ids(tmp_path / "cot"), len(server.requests)) == (before, calls)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_results_that_an_editor_saved_again_are_all_read(tmp_path, line_end):
    path = shutil.copytree(stored := STORED / "974c06c/runs/cot", tmp_path / "cot") / "results.jsonl"
    path.write_text(path.read_text("utf-8"), encoding="utf-8-sig", newline=line_end)
    assert read_run(path.parent) == read_run(stored)


def test_damage_inside_the_file_is_named_and_left_alone(evaluate, tmp_path):
    evaluate()
    path = tmp_path / "cot" / "results.jsonl"
    path.write_bytes(damaged := path.read_bytes().replace(b"\n", b"\n{oops\n", 1))
    with pytest.raises(InputError, match="line 2 is damaged"):
        evaluate()
    assert path.read_bytes() == damaged


def test_provider_failures_stay_in_the_count_and_are_tried_again(evaluate, server, tmp_path):
    server.respond = refusing(400, lambda messages: number_in(messages) % 4 == 0)
    evaluate(limit=40, jobs=4)
    assert [line["failure"] for line in lines(tmp_path / "cot") if not line["correct"]] == ["provider"] * 10
    server.respond = doubling
    evaluate(limit=40, jobs=4)
    assert len(server.requests) == 50 and [line["correct"] for line in lines(tmp_path / "cot")] == [True] * 40


def test_an_unusable_reply_is_not_tried_again(evaluate, server, tmp_path):
    server.respond = lambda _: ("The answer is", "length")
    evaluate(limit=2)
    evaluate(limit=2)
    assert len(server.requests) == 2 and {line["failure"] for line in lines(tmp_path / "cot")} == {"reply"}


@pytest.mark.parametrize("status", [401, 402])
def test_a_key_or_billing_error_stops_the_run_and_is_no_result(evaluate, server, tmp_path, status):
    server.respond = refusing(status, lambda _: len(server.requests) > 2)
    with pytest.raises(AccessError, match=str(status)):
        evaluate(limit=40)
    assert len(server.requests) == 3 and [line["correct"] for line in lines(tmp_path / "cot")] == [True, True]


def test_an_outage_stops_the_run_and_does_not_tie_the_folder_to_its_settings(evaluate, server, tmp_path):
    server.respond = refusing(400, lambda _: True)
    with pytest.raises(KemrpError, match="21 times in a row"):
        evaluate(limit=40)
    with pytest.raises(KemrpError, match="Every problem"):
        evaluate(limit=2)
    server.respond = doubling
    evaluate(limit=2, model="compatible:y")
    assert read_run(tmp_path / "cot").manifest.model == "compatible:y" and len(ids(tmp_path / "cot")) == 2


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed is 0, not 1"),
        ({"model": "compatible:y"}, "model is compatible:x"),
        ({"max_tokens": 9}, "max_tokens is 2048, not 9"),
        ({"extra_body": {"top_p": 0.5}}, "extra_body"),
        ({"problems": PROBLEMS[1:]}, "the data changed"),
        ({"problems": [replace(PROBLEMS[0], gold="0"), *PROBLEMS[1:]]}, "the data changed"),
    ],
)
def test_other_settings_are_refused_before_any_call(evaluate, server, tmp_path, change, named):
    evaluate(limit=1)
    with pytest.raises(InputError, match=named):
        evaluate("io,cot", **change)
    assert len(server.requests) == 1 and not (tmp_path / "io").exists()


def test_a_run_depends_only_on_the_graph_and_prompts_that_it_uses(evaluate, small_graph, tmp_path, monkeypatch):
    evaluate("io,cot,no-graph,fast", limit=1)
    graph = shutil.copytree(small_graph, tmp_path / "graph")
    evaluate("fast", limit=1, kg=graph)
    with (graph / "relations.csv").open("a") as file:
        file.write("area,related,fraction\n")
    evaluate("cot,no-graph", limit=1, kg=graph, rounds=1)
    with pytest.raises(InputError, match="the graph changed"):
        evaluate("fast", limit=1, kg=graph)

    monkeypatch.setattr(templates, "FOLDER", prompts := shutil.copytree(templates.FOLDER, tmp_path / "prompts"))
    for unused in ("zh/notes.jinja", "en/judge.jinja"):
        (prompts / unused).write_text("edited")
    evaluate("fast", limit=1)
    (prompts / "en" / "notes.jinja").write_text("edited")
    evaluate("io", limit=1)
    with pytest.raises(InputError, match="its prompts changed"):
        evaluate("fast", limit=1)


def test_regrading_rereads_the_replies_and_takes_corrected_golds(evaluate, server, tmp_path):
    experiment = evaluate("cot,no-graph", limit=2)
    path = tmp_path / "cot" / "results.jsonl"
    path.write_text("".join(json.dumps(line | {"answer": "0", "correct": False}) + "\n" for line in lines(path.parent)))
    corrected = [replace(each, gold="0") if each == experiment.sample[0] else each for each in PROBLEMS]
    regrade(replace(experiment, problems=corrected))
    evaluate("cot,no-graph", limit=2, problems=corrected)
    for name in ("cot", "no-graph"):
        assert [line["correct"] for line in lines(tmp_path / name)] == [False, True]
    assert len(server.requests) == 4

    before = path.read_bytes()
    with pytest.raises(InputError, match="other data"):
        regrade(replace(experiment, problems=[replace(each, text="Another") for each in PROBLEMS]))
    assert path.read_bytes() == before


def test_a_run_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="later release"):
        read_run(tmp_path)


@pytest.fixture
def command(tmp_path, server):
    server.respond = doubling
    rows = "".join(f"{problem.text},{problem.gold}\n" for problem in PROBLEMS)
    (data := tmp_path / "sums.csv").write_text(f"question,answer\n{rows}")
    return ["eval", data, "--method", "cot", "--out", tmp_path, "--model", "compatible:x", "--base-url", server.url]


@posix
def test_a_second_process_is_refused_and_a_stop_costs_only_calls_in_flight(command, start, server, tmp_path, evaluate):
    for stop, code in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        allowed, stuck, released = threading.Semaphore(10), threading.Semaphore(0), threading.Event()

        def respond(messages, allowed=allowed, stuck=stuck, released=released):
            if not allowed.acquire(blocking=False):
                stuck.release()
                released.wait()
            return doubling(messages)

        server.respond = respond
        process = start(*command, "--jobs", "3")
        try:
            assert all(stuck.acquire(timeout=600) for _ in range(3))
            with pytest.raises(InputError, match="Another process"):
                evaluate()
            process.send_signal(stop)
            assert process.wait(120) == code and "Traceback" not in process.stderr.read()
        finally:
            released.set()
    server.respond = doubling
    evaluate(limit=None)
    assert sorted(ids(tmp_path / "cot")) == sorted(problem.id for problem in PROBLEMS)
    assert len(server.requests) == 40 + 2 * 3


@posix
def test_a_full_disk_stops_the_run_with_whole_lines(evaluate, server, tmp_path):
    import resource

    evaluate(limit=1)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, usual[1]))
    try:
        with pytest.raises(KemrpError, match=r"Cannot write .*results\.jsonl"):
            evaluate(limit=20)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert 1 < len(lines(tmp_path / "cot")) < 20
    evaluate(limit=20)
    assert (len(ids(tmp_path / "cot")), len(server.requests)) == (20, 21)


def test_the_command_prints_a_summary_and_stores_no_key(command, cli, tmp_path):
    done = cli(*command, "--limit", 4, KEMRP_API_KEY="sk-very-secret")
    assert done.code == 0 and "100.0% right" in done.err
    assert done.out.splitlines()[1].split() == ["cot", "4", "100.0%", "4", "0", "0", "0", "4", "60"]
    assert not any(b"very-secret" in file.read_bytes() for file in (tmp_path / "cot").iterdir())


def test_a_dry_run_needs_no_key_writes_nothing_and_uses_the_results_so_far(command, cli, evaluate, tmp_path):
    evaluate(limit=4)
    done = cli(*command[:2], "--method", "cot,mindmap", "--out", tmp_path, "--model", "deepseek", "--dry-run")
    _, cot, mindmap, total = (line.split() for line in done.out.splitlines())
    assert cot == ["cot", "36", "36", "360", "180", cot[5], "results"] and float(cot[5]) > 0
    assert (mindmap[:3], mindmap[-1], total[1]) == (["mindmap", "40", "160"], "guess", "196")
    assert not (tmp_path / "mindmap").exists()
