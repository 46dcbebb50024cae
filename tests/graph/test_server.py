"""The real `langgraph dev`, through langgraph-sdk."""

import json
import runpy
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from langgraph_sdk import get_sync_client

from kemrp import Solution
from tests.servers import ROOT, Server, langgraph_server, model_variables
from tests.support import PIPES, SOLVED, ChatServer, Refusal, script

pytestmark = pytest.mark.slow
KEY = "sk-the-servers-own-key"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("langgraph")
    variables = {"KEMRP_MAX_TOKENS": "777", "KEMRP_API_KEY": KEY, "KEMRP_MODELS": "compatible:a,compatible:b"}
    with ChatServer() as chat, langgraph_server(folder, chat, **variables) as served:
        yield chat, served


@pytest.fixture
def chat(running):
    chat = running[0]
    chat.respond, chat.requests = script(), []
    return chat


@pytest.fixture
def client(running, chat):
    with get_sync_client(url=running[1].url, api_key=None) as client:
        yield client


@pytest.fixture
def thread(client):
    return client.threads.create()["thread_id"]


def run(client, problem=PIPES, thread=None, **options):
    return client.runs.wait(thread, "kemrp", input={"problem": problem}, raise_error=False, **options)


def test_the_input_is_the_problem_and_the_settings_show_the_servers_defaults(client):
    assert {each["graph_id"] for each in client.assistants.search()} == {"kemrp", "chat", "diagnose"}
    (assistant,) = client.assistants.search(graph_id="kemrp")
    schemas = client.assistants.get_schemas(assistant["assistant_id"])
    settings = schemas["context_schema"]["properties"]
    assert list(schemas["input_schema"]["properties"]) == ["problem"]
    assert settings["max_tokens"]["default"] == 777
    assert settings["mode"]["enum"] == ["direct", "fast", "full", "paper"]
    assert all(field["description"] for field in settings.values())
    assert settings["model"]["enum"] == ["compatible:a", "compatible:b"]
    assert not settings.keys() & {"models", "base_url", "extra_body", "kg", "embedder", "chroma_url", "profile"}


def test_every_node_streams_its_update(client, chat, thread):
    parts = client.runs.stream(thread, "kemrp", input={"problem": PIPES}, stream_mode=["updates", "messages-tuple"])
    parts = list(parts)
    assert {part.data[1]["langgraph_node"] for part in parts if part.event == "messages"} == {"reason"}
    updates = {node: update for part in parts if part.event == "updates" for node, update in part.data.items()}
    assert " ".join(updates) == "extract match expand_and_filter select_endpoints score_paths reason check"
    first = updates["expand_and_filter"]["rounds"][0]
    assert "work rate" in first["kept"]
    assert {*first["kept"], *first["dropped"]} == {*updates["match"]["concepts"], *first["added"]}

    solution = Solution.model_validate(client.threads.get_state(thread)["values"])
    assert (solution.answer, solution.status, solution.usage.calls) == ("4", "checked", len(chat.requests))
    assert {request["body"]["max_tokens"] for request in chat.requests} == {777}
    assert KEY not in json.dumps(client.threads.get_history(thread, limit=50))


def test_concepts_changed_at_an_interrupt_reach_the_prompt(running, chat, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["step_through.py", running[1].url])
    runpy.run_path(ROOT / "examples" / "step_through.py")
    found, *rest = capsys.readouterr().out.splitlines()
    assert found.startswith("Found: work rate")
    assert rest == ["Shown: unit rate", "Answer: 4 (checked)"]
    prompt = chat.requests[-1]["body"]["messages"][-1]["content"]
    assert "unit rate: A unit rate is the amount for one unit." in prompt
    assert "work rate" not in prompt


@pytest.mark.parametrize(
    "node", ["extract", "match", "expand_and_filter", "select_endpoints", "score_paths", "reason", "check"]
)
def test_the_state_can_be_edited_after_every_node(client, chat, thread, node):
    run(client, thread=thread, interrupt_after=[node], context={"model": "compatible:b"})
    client.threads.update_state(thread, {"concepts": ["speed"], "paths": [["speed", "unit rate"]], "answer": "5"})
    solution = client.runs.wait(thread, "kemrp", input=None)
    prompt = chat.requests[-1]["body"]["messages"][-1]["content"]
    assert "Path: speed > unit rate" in prompt and "work rate" not in prompt
    assert (solution["concepts"], solution["answer"], solution["status"]) == (["speed"], "5", "unchecked")
    assert {request["body"]["model"] for request in chat.requests} == {"b"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}, 403),
        ({"Host": "elsewhere.example"}, 403),
        ({"Origin": "https://smith.langchain.com"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
    ],
)
def test_only_studio_and_the_servers_own_pages_may_call_it(running, chat, headers, status):
    body = json.dumps({"assistant_id": "kemrp", "input": {"problem": PIPES}, "context": {"mode": "fast"}})
    headers = headers | {"Content-Type": "text/plain"}  # A browser sends this without asking first.
    reply = httpx.post(f"{running[1].url}/runs/wait", content=body, headers=headers, timeout=60)
    assert (reply.status_code, len(chat.requests)) == (status, status == 200)


def test_a_second_problem_on_a_thread_starts_clean(client, chat, thread):
    chat.respond = script(reason=[SOLVED | {"answer": "5"}, SOLVED])
    first = run(client, thread=thread, context={"samples": 2})
    assert first["repaired"] and len(first["votes"]) == 2

    chat.respond = script(reason={"answer": "12", "equations": ["answer = 3 * 4"]})
    problem, fast = "一个长方形长4米，宽3米，面积是多少？", {"mode": "fast"}
    second = run(client, problem, thread, context=fast)
    assert second == run(client, problem, context=fast)
    assert (second["answer"], second["language"], second["usage"]["calls"]) == ("12", "zh", 1)


@pytest.mark.parametrize(
    ("problem", "context", "message"),
    [
        (" ", None, "The problem is empty."),
        (
            PIPES,
            {"model": "local:x"},
            "The model 'local:x' is not on offer. The models are: compatible:a, compatible:b.",
        ),
        (PIPES, {"rounds": 11}, "Bad value 11 for rounds: Input should be less than or equal to 10."),
        (PIPES, {"mode": "x"}, "Bad value 'x' for mode (or KEMRP_MODE). The modes are: direct, fast, full, paper."),
    ],
)
def test_bad_input_reaches_the_client_in_words(client, problem, context, message):
    assert run(client, problem, context=context)["__error__"] == {"error": "InputError", "message": message}


def test_a_providers_refusal_reaches_the_client_without_the_key(client, chat):
    def refuse(_):
        raise Refusal(401, {"error": {"message": f"Wrong key {KEY}"}})

    chat.respond = refuse
    error = run(client)["__error__"]
    assert error["error"] == "AccessError"
    assert "KEMRP_API_KEY" in error["message"] and KEY not in error["message"]


@pytest.mark.parametrize("route", ["context", "configurable", "input"])
def test_a_client_chooses_no_address_or_file(client, chat, server, tmp_path, route):
    (tmp_path / "relations.csv").write_text("head,relation,tail\nwork rate,related,clients own concept\n")
    wishes = {"models": "compatible:clients", "base_url": server.url, "chroma_url": server.url}
    wishes |= {"kg": str(tmp_path), "embedder": str(tmp_path), "extra_body": {"model": "clients"}}
    request = {
        "context": {"context": wishes},
        "configurable": {"config": {"configurable": wishes}},
        "input": {"input": {"problem": PIPES} | wishes},
    }[route]
    result = client.runs.wait(None, "kemrp", **{"input": {"problem": PIPES}} | request)
    assert (result["answer"], result["model"]) == ("4", "compatible:scripted")
    assert "clients" not in json.dumps([result, [request["body"] for request in chat.requests]])
    assert server.requests == []


def test_runs_at_once_keep_their_own_settings(client, chat):
    together = threading.Barrier(2)

    def when_both_ask(_):
        together.wait(120)
        return SOLVED

    chat.respond = script(reason=when_both_ask)
    with ThreadPoolExecutor() as pool:
        fast, paper = pool.map(lambda mode: run(client, context={"mode": mode}), ["fast", "paper"])
    assert (fast["status"], fast["usage"]["calls"]) == ("checked", 1)
    assert (paper["status"], paper["usage"]["calls"]) == ("unchecked", len(chat.requests) - 1)


def test_kemrp_serve_obeys_its_options_sends_no_trace_and_stops_on_ctrl_c(tmp_path, server):
    with ChatServer() as other:
        (tmp_path / ".env").write_text("KEMRP_MODE=paper\nKEMRP_MAX_TOKENS=555\n")
        command = ["kemrp", "serve", "--mode", "fast", "--model", "compatible:chosen", "--base-url", server.url]
        command += ["--models", "compatible:offered"]
        variables = model_variables(other) | {"LANGSMITH_API_KEY": "key", "LANGSMITH_ENDPOINT": other.url}
        with Server(command, tmp_path, "/ok", variables) as served:
            result = run(client := get_sync_client(url=served.url, api_key=None))
            assert httpx.get(f"{served.url}/info").json()["flags"]["langsmith"] is False
            assert run(client, context={"model": "compatible:offered"})["model"] == "compatible:offered"
            assert httpx.get(f"{served.url}/ok", headers={"Origin": "https://elsewhere.example"}).status_code == 403

            asked, over = threading.Event(), threading.Event()
            server.respond = lambda _: (asked.set(), over.wait(600))
            client.runs.create(None, "kemrp", input={"problem": PIPES})
            assert asked.wait(120)
            served.process.send_signal(signal.SIGINT)
            assert served.process.wait(60) == -signal.SIGINT
            over.set()
    assert (result["answer"], result["mode"], result["model"]) == ("4", "fast", "compatible:chosen")
    assert [request["body"]["max_tokens"] for request in server.requests] == [555] * 3
    # Given a key, the server reports its count of runs, whether or not it traces.
    assert all(request["path"].endswith("/metadata/submit") for request in other.requests)


def test_kemrp_serve_refuses_at_once_what_could_not_work(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        busy = cli("serve", "--port", port)
    keyless = cli("serve", "--port", port, "--model", "deepseek")
    assert (busy.code, keyless.code) == (2, 2)
    assert busy.err.startswith(f"error: Cannot listen on 127.0.0.1:{port}")
    assert keyless.err.startswith("error: DEEPSEEK_API_KEY is not set.")


def test_the_wheel_serves_what_the_checkout_serves():
    checkout, wheel = (json.loads((ROOT / name).read_text()) for name in ("langgraph.json", "graph/server.json"))
    assert (checkout["graphs"], checkout["http"]) == (wheel["graphs"], wheel["http"])
