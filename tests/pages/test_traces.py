import json
import signal
import sys
import threading
from pathlib import Path

import pytest

from kemrp import ModelError
from kemrp.pages.rendering import trace_page
from kemrp.traces.recorder import Recorder
from kemrp.traces.spans import Span, Trace, parse_traces, read_traces
from tests.support import PIPES, SOLVED, STORED, Refusal, script

TRACE = STORED / "39a28e3" / "trace.json"
KEY = "sk-a-made-up-key-0123456789"


def calls(trace):
    return [span for span in trace.root.walk() if span.call]


def test_a_trace_holds_each_prompt_and_reply_as_the_server_saw_them(cli, served, server):
    assert cli("solve", PIPES, *served, "--trace", "run.json")[0] == 0
    [trace] = read_traces(Path("run.json"))
    prompts = [[message.model_dump() for message in span.call.prompt] for span in calls(trace)]
    assert prompts == [request["body"]["messages"] for request in server.requests]
    assert json.loads(calls(trace)[-1].call.reply) == SOLVED
    assert sum(span.call.output_tokens for span in calls(trace)) == trace.solution.usage.output_tokens
    assert trace.root.children[0].output["keywords"] == ["work rate"]
    for span in trace.root.walk():
        for child in span.children:
            assert span.start <= child.start and child.start + child.seconds <= span.start + span.seconds + 1e-3


def test_calls_made_in_parallel_lie_under_their_round(solver_with):
    recorder = Recorder(PIPES)
    solution = recorder.solve(solver_with({"mode": "paper", "rounds": 2}))
    rounds = [span for span in recorder.trace().root.walk() if span.name.startswith("round")]
    judged = [len(each.kept) + len(each.dropped) for each in solution.rounds]
    assert [len(span.children) for span in rounds] == judged and min(judged) > 1


def test_a_failed_run_is_saved_up_to_the_failure_and_holds_no_key(cli, served, server, monkeypatch):
    def refuse(_):
        raise Refusal(401, {"error": {"message": f"Wrong key {KEY}"}})

    monkeypatch.setenv("KEMRP_API_KEY", KEY)
    server.respond = script(extract={"keywords": ["work rate", KEY]}, reason=refuse)
    assert cli("solve", PIPES, *served, "--trace", "run.json", "--html", "run.html")[0] == 1
    [trace] = read_traces(Path("run.json"))
    assert trace.solution is None and "Wrong key [key]" in trace.error
    assert [span.name for span in trace.root.walk() if span.error] == ["kemrp", "reason", "reason call"]
    for name in ("run.json", "run.html"):
        text = Path(name).read_text("utf-8")
        assert "Wrong key [key]" in text and KEY not in text


def test_a_call_that_timed_out_is_closed(solver_with):
    release, recorder = threading.Event(), Recorder(PIPES)
    with pytest.raises(ModelError):
        recorder.solve(solver_with({"mode": "fast", "timeout": 0.2}, reason=lambda _: release.wait(60) and SOLVED))
    release.set()
    [call] = calls(recorder.trace())
    assert (call.error, call.call.reply) == ("No reply came in time.", None) and call.seconds > 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_saves_the_trace(start, served, server, tmp_path):
    asked = threading.Event()
    server.respond = script(reason=lambda _: asked.set() or threading.Event().wait(200))
    process = start("solve", PIPES, *served, "--trace", "run.json")
    assert asked.wait(200)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    [trace] = read_traces(tmp_path / "run.json")
    assert (trace.error, calls(trace)[-1].name) == ("Stopped with Ctrl-C.", "reason call")


def test_a_saved_trace_opens_as_the_same_page(cli, served):
    cli("solve", PIPES, *served, "--trace", "run.json", "--html", "first.html")
    assert cli("show", "run.json", "--html", "again.html") == (0, "again.html\n", "")
    assert Path("again.html").read_bytes() == Path("first.html").read_bytes()


def test_the_timeline_leaves_out_the_time_that_the_model_took_to_load():
    node = Span(name="reason", kind="node", start=62, seconds=4)
    trace = Trace(problem=PIPES, root=Span(name="kemrp", kind="graph", start=60, seconds=8, children=[node]))
    assert "left:25.0%;width:50.0%" in trace_page(trace)


def test_show_makes_a_page_of_a_traces_answer_and_prompts(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    code, out, _ = cli("show", TRACE)
    page = Path(out.strip()).read_text("utf-8")
    assert code == 0 and '<b class="value">4</b>' in page and "You are a math teacher" in page
    assert parse_traces(TRACE.read_text("utf-8") * 2, "twice") == read_traces(TRACE) * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('{"answer": "4"}', "is not a trace"),
        ("[1]", "is not a trace"),
        ('{"kemrp_trace": 1, "problem": "Two', "cut short"),
        ("[" * 100_000, "is not a trace"),
        ('{"kemrp_trace": 2}', "upgrade"),
        ('{"kemrp_trace": 1, "problem": "x", "root": {"name": "a", "kind": "graph", "start": NaN}}', "root.start"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_trace_gets_one_line(cli, content, cause):
    Path("run.json").write_text(content)
    code, _, err = cli("show", "run.json", "--html", "run.html")
    assert (code, err.count("\n")) == (2, 1) and cause in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either a problem"),
        ([PIPES, "--file", "in.csv"], "either a problem"),
        ([PIPES, "--out", "out.csv"], "--out writes"),
        (["--file", "in.csv", "--out", "out.xls"], "--out writes"),
        (["--file", "in.csv", "--out", "./in.csv"], "would replace the file that is read"),
        ([PIPES, "--html", "a", "--trace", "a"], "would replace the file of --html"),
        ([PIPES, "--html", "."], "is a folder"),
        ([PIPES, "--trace", "in.csv/run.json"], "Cannot write"),
        (["--file", "missing.txt"], "Cannot read"),
    ],
)
def test_bad_files_are_refused_before_any_call(cli, served, server, arguments, cause):
    Path("in.csv").write_text("problem\nWhat is 2 + 2?\n")
    code, _, err = cli("solve", *arguments, *served)
    assert (code, server.requests) == (2, []) and cause in err
