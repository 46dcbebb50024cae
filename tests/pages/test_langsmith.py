"""The real LangSmith client, against a collector on loopback."""

import json
import threading
from collections import defaultdict
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kemrp.traces.spans import read_traces
from tests.support import PIPES, Refusal, script

KEY = "sk-a-made-up-key-0123456789"


class _Collect(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(b"")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        assert self.path == "/runs/multipart"
        form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
        for part in form.get_payload():
            _, run_id, *field = part.get_param("name", header="content-disposition").split(".")
            value = json.loads(part.get_payload(decode=True))
            fields = {field[0]: value} if field else value
            self.server.runs[run_id] |= {name: value for name, value in fields.items() if value is not None}
        self._answer(body)

    def _answer(self, body):
        self.server.bodies.append(body)
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Collect) as server:
        server.runs, server.bodies = defaultdict(dict), []
        server.variables = {
            "LANGSMITH_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "LANGSMITH_API_KEY": "lsv2-made-up",
            "LANGSMITH_PROJECT": "lessons",
            "KEMRP_API_KEY": KEY,
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def sent_tree(runs, parent=None):
    children = sorted((run for run in runs if run.get("parent_run_id") == parent), key=lambda run: run["dotted_order"])
    return [(run["name"], sent_tree(runs, run["id"])) for run in children]


def saved_tree(span):
    return span.name, [saved_tree(child) for child in span.children]


def test_a_solve_is_one_tree_with_tokens_and_the_file_has_the_same(start, served, collector, tmp_path):
    process = start("solve", PIPES, *served, "--trace", "run.json", LANGSMITH_TRACING="true", **collector.variables)
    assert process.wait(200) == 0, process.stderr.read()
    runs = list(collector.runs.values())
    [(name, nodes)] = tree = sent_tree(runs)
    assert name == "kemrp" and len({run["trace_id"] for run in runs}) == 1
    assert all(run["end_time"] and run["session_name"] == "lessons" for run in runs)
    assert ("round 1", [("filter call", [])]) in nodes[2][1]
    assert ("concept search", []) in dict(nodes)["match"] and ("path search", []) in dict(nodes)["score_paths"]
    [trace] = read_traces(tmp_path / "run.json")
    assert [saved_tree(trace.root)] == tree
    messages = [run["outputs"]["generations"][0][0]["message"]["kwargs"] for run in runs if run["run_type"] == "llm"]
    tokens = [message["usage_metadata"]["input_tokens"] for message in messages]
    assert tokens == [10] * trace.solution.usage.calls
    assert KEY.encode() not in b"".join(collector.bodies)


def test_a_failed_solve_is_sent_without_the_key_that_the_server_quoted(start, served, server, collector):
    def refuse(_):
        raise Refusal(401, {"error": {"message": f"Wrong key {KEY}"}})

    server.respond = script(extract=refuse)
    assert start("solve", PIPES, *served, LANGSMITH_TRACING="true", **collector.variables).wait(200) == 1
    assert sent_tree(list(collector.runs.values())) == [("kemrp", [("extract", [("extract call", [])])])]
    assert all("Wrong key [key]" in run["error"] for run in collector.runs.values())
    assert KEY.encode() not in b"".join(collector.bodies)


def test_nothing_is_sent_unless_tracing_is_switched_on(start, served, collector):
    assert start("solve", PIPES, *served, "--trace", "run.json", **collector.variables).wait(200) == 0
    assert collector.bodies == []
