"""What every mode, style and control sends to a model, against a recording.

After changing a prompt on purpose, record again: RECORD=1 uv run pytest -m slow tests/evals/test_recorded_requests.py
"""

import difflib
import json
import os
import re
from collections import Counter, defaultdict
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pytest
from langchain_core.messages import convert_to_openai_messages

from kemrp.models import local
from kemrp.models.runtimes.protocol import Piece
from tests.support import PIPES, SOLVED, kind_of, listed_concepts, script

pytestmark = pytest.mark.slow
RECORDINGS = Path(__file__).parents[1] / "cases" / "requests"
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
ANY_PROBLEM = re.compile(f"<problem>\n({'|'.join(map(re.escape, PROBLEMS))})\n</problem>")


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


def parts_of(request):
    """A request as two texts: its opening messages, which many share, and its settings with its last message."""
    settings = json.dumps({key: request[key] for key in sorted(request) if key != "messages"}, ensure_ascii=False)
    *opening, last = (f"--- {each['role']}\n{each['content']}" for each in request["messages"])
    parts = "\n".join(opening), f"{settings}\n{last}"
    return tuple(ANY_PROBLEM.sub("<problem>{the problem}</problem>", part) for part in parts)


def as_text(senders):
    """Each opening once, and under it each distinct ending, with how often each method sends it."""
    lines = []
    for opening, requests in groupby(sorted(senders), key=itemgetter(0)):
        lines += ["#" * 80, opening, ""]
        for request in requests:
            methods = ", ".join(f"{method} x{count}" for method, count in senders[request].items())
            lines += [f"=== {methods}", request[1], ""]
    return "\n".join(lines)


@pytest.mark.parametrize(("name", "model"), [("hosted", "compatible:scripted"), ("local", "local")])
def test_each_method_sends_the_recorded_requests(name, model, cli, server, served, tmp_path, monkeypatch):
    server.respond, runtime = respond, ScriptedRuntime()
    monkeypatch.setattr(local, "find_weights", lambda _: ("scripted", tmp_path))
    monkeypatch.setattr(local, "_load", lambda *_: runtime)
    (data := tmp_path / "problems.json").write_text(json.dumps([{"problem": each, "answer": "4"} for each in PROBLEMS]))
    senders = defaultdict(Counter)
    for number, method in enumerate(METHODS):
        done = cli(
            "eval", data, "--out", tmp_path / str(number), *served, "--model", model, "--method", *method.split()
        )
        assert done.code == 0, done.err
        for request in runtime.requests + [each["body"] for each in server.requests]:
            senders[parts_of(request)][method] += 1
        runtime.requests.clear()
        server.requests.clear()

    sent, recording = as_text(senders), RECORDINGS / f"{name}.txt"
    if os.environ.get("RECORD"):
        recording.write_text(sent, "utf-8")
    changes = difflib.unified_diff(recording.read_text("utf-8").splitlines(), sent.splitlines(), "recorded", "sent")
    if difference := "\n".join(changes):
        pytest.fail(difference[:5000], pytrace=False)
