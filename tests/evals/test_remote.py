import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kemrp.core.errors import AccessError, InputError
from kemrp.core.settings import Options
from kemrp.evals.methods.catalogue import parse_methods
from kemrp.evals.records import read_run
from kemrp.evals.running.remote import ServerEngine
from kemrp.evals.running.runs import Experiment, run
from kemrp.problems.reader import Problem
from tests.servers import langgraph_server
from tests.support import PIPES, ChatServer, Refusal, script

pytestmark = pytest.mark.slow
PROBLEMS = [Problem(str(number), f"{PIPES} ({number})", "4") for number in range(8)]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with ChatServer() as chat, langgraph_server(tmp_path_factory.mktemp("langgraph"), chat) as server:
        yield server, chat


def evaluate(url, out, names="fast", limit=1, **options):
    methods = parse_methods(names, Options.read(timeout=600, **options))
    run(
        Experiment(dataset="pipes", problems=PROBLEMS, methods=methods, out=out, limit=limit), ServerEngine(url), jobs=2
    )
    return read_run(out / methods[0].name)


def test_a_run_outlasts_a_restart_of_the_server(served, tmp_path):
    (server, chat), allowed, stuck, back = served, threading.Semaphore(3), threading.Event(), threading.Event()

    def respond(messages):
        if not allowed.acquire(blocking=False):
            stuck.set()
            back.wait()
        return script()(messages)

    chat.respond = respond
    with ThreadPoolExecutor() as pool:
        running = pool.submit(evaluate, server.url, tmp_path, limit=8, max_tokens=321)
        try:
            while not stuck.wait(0.2):
                assert not running.done(), running.result()
            server.stop()
        finally:
            back.set()
        assert len(read_run(tmp_path / "fast").results) < 8
        server.start()
        manifest, results = running.result()
    assert manifest.model == "compatible:scripted"
    assert (tmp_path / "fast" / "results.jsonl").read_bytes().count(b"\n") == 8
    assert [(each.correct, each.calls, len(each.replies), each.shown[0]) for each in results] == [
        (True, 1, 1, "work rate")
    ] * 8
    assert {request["body"]["max_tokens"] for request in chat.requests} == {321}


def test_the_servers_failures_keep_their_kinds(served, tmp_path):
    server, chat = served

    def respond(messages):
        if status:
            raise Refusal(status)
        return "No JSON here."

    chat.respond, status = respond, None
    (unusable,) = evaluate(server.url, tmp_path).results
    assert (unusable.failure, unusable.calls, unusable.replies) == ("reply", 2, ["No JSON here."] * 2)
    status = 402
    with pytest.raises(AccessError, match="balance"):
        evaluate(server.url, tmp_path, limit=2)
    status = 400
    with pytest.raises(RuntimeError, match="Every problem"):
        evaluate(server.url, tmp_path, limit=2)
    assert [result.failure for result in read_run(tmp_path / "fast").results] == ["reply", "provider"]


def test_a_server_with_another_model_or_a_method_that_it_lacks_is_refused(served, tmp_path):
    server, chat = served
    chat.respond = script()
    assert evaluate(server.url, tmp_path, "paper+m1").results[0].calls == 6
    path = tmp_path / "paper+m1" / "manifest.json"
    path.write_text(path.read_text().replace("compatible:scripted", "compatible:earlier"))
    with pytest.raises(InputError, match="model is compatible:earlier, not compatible:scripted"):
        evaluate(server.url, tmp_path, "paper+m1", limit=2)
    with pytest.raises(InputError, match="Run cot without --server"):
        evaluate(server.url, tmp_path, "cot")


def test_a_server_gets_only_its_own_key(server, monkeypatch):
    monkeypatch.setenv("LANGSMITH_API_KEY", "for-tracing")
    for own in ("", "for-the-server"):
        monkeypatch.setenv("LANGGRAPH_API_KEY", own)
        with pytest.raises(AccessError, match="No server answers"):  # This one hangs up on what is not a chat.
            ServerEngine(server.url)
        assert server.requests[-1]["headers"].get("x-api-key", "") == own


@pytest.mark.parametrize("url", ["", "127.0.0.1:2024", "http://", "http://127.0.0.1:99999", "http://a:b@127.0.0.1"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(InputError, match="--server"):
        ServerEngine(url)
