"""What every mode, style and control sends to a model, against a recording.

After changing a prompt on purpose, record again: RECORD=1 uv run pytest -m slow tests/evals/test_recorded_requests.py
"""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest
from langchain_core.messages import convert_to_openai_messages

from kemrp.models import local
from kemrp.models.runtimes.protocol import Piece
from tests.support import PIPES, SOLVED, kind_of, listed_concepts, script

pytestmark = pytest.mark.slow
RECORDING = Path(__file__).parents[1] / "cases" / "recorded_requests.json"
MODES = ["paper", "full", "fast"]
CHANGES = ["no-concepts", "no-paths", "no-graph", "placebo", "m1"]
METHODS = [
    *["io", "cot", "retrieval", "mindmap", "self-consistency-3", *MODES],
    *(f"{mode}+{change}" for mode in MODES for change in CHANGES),
    *(f"{mode} {option}" for mode in MODES for option in ("--samples=4", "--think")),
]
# The last word says how the first reply goes wrong, so that every kind of second try is recorded.
PROBLEMS = [
    PIPES,
    f"{PIPES} slip",
    f"{PIPES} cut",
    "One fills it in 6 hours and the other in 12. How long do they take? cut",
    f"{PIPES} slip\n(a) 3\n(b) 4\n(c) 9",
    "甲管6小时注满水池，乙管12小时注满，两管同时开，几小时注满？ cut",
]


def respond(messages):
    system, last = messages[0]["content"], messages[-1]["content"]
    if "on one line" in system or "写在一行" in system:
        return "work rate, speed"
    if kind_of(messages) != "reason":
        return script(filter=lambda asked: {"keep": listed_concepts(asked)})(messages)
    if re.search(r"\bcut\n</problem>$", last):
        return "They fill", "length"
    answer = "5" if re.search(r"\bslip\n", last) else "4"
    return json.dumps(SOLVED | {"answer": answer}) if "JSON" in system else f"The answer is {answer}."


class ScriptedRuntime:
    replies_at_once, can_think = 1, True

    def __init__(self):
        self.requests = []

    def write(self, request):
        fields = {name: getattr(request, name) for name in ("temperature", "max_tokens", "pattern", "seed", "think")}
        self.requests.append(fields | {"messages": (messages := convert_to_openai_messages(request.messages))})
        reply = respond(messages)
        text, finish_reason = reply if isinstance(reply, tuple) else (reply, "stop")
        yield Piece(text, 10, 5, finish_reason)


@pytest.mark.parametrize("model", ["compatible:scripted", "local"])
@pytest.mark.parametrize("method", METHODS)
def test_a_method_sends_the_recorded_requests(method, model, cli, server, served, tmp_path, monkeypatch):
    server.respond, runtime = respond, ScriptedRuntime()
    monkeypatch.setattr(local, "find_weights", lambda _: ("scripted", tmp_path))
    monkeypatch.setattr(local, "_load", lambda *_: runtime)
    (data := tmp_path / "problems.json").write_text(json.dumps([{"problem": each, "answer": "4"} for each in PROBLEMS]))
    done = cli("eval", data, "--out", tmp_path, *served, "--model", model, "--method", *method.split())
    assert done.code == 0, done.err

    requests = runtime.requests + [request["body"] for request in server.requests]
    sent = sorted(json.dumps(request, sort_keys=True) for request in requests)  # Threads send them in any order.
    summary = f"{len(sent)} requests, {hashlib.sha256(''.join(sent).encode()).hexdigest()[:16]}"
    recorded = json.loads(RECORDING.read_bytes())
    if os.environ.get("RECORD"):
        recorded[f"{model} {method}"] = summary
        RECORDING.write_text(json.dumps(recorded, indent=2, sort_keys=True) + "\n")
    assert summary == recorded[f"{model} {method}"]
