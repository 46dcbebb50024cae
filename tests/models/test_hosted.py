import socket
import threading

import pytest
from langchain_core.messages import HumanMessage

import kemrp
from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.settings import Settings
from kemrp.core.solution import Usage
from kemrp.models import chat
from kemrp.models.loading import load_chat
from kemrp.models.providers import choose_model
from tests.support import PIPES, HashEmbedder, Refusal

KEYS = {"DEEPSEEK_API_KEY": "sk-deepseek", "DASHSCOPE_API_KEY": "sk-qwen", "OPENAI_API_KEY": "sk-openai"}


@pytest.fixture(autouse=True)
def _keys_and_short_waits(monkeypatch):
    monkeypatch.setattr(chat, "FIRST_WAIT", 0.001)
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)


def ask(url, model="deepseek", timeout=30, **settings):
    request = chat.Request(
        messages=[HumanMessage("json, please")], json_only=True, temperature=0, max_tokens=99, timeout=timeout
    )
    return load_chat(Settings.read(model=model, base_url=url, **settings)).complete(request, Usage())


def replying(server, *replies):
    """The server gives these in turn, and the last one from then on."""

    def respond(_):
        reply = replies[min(len(server.requests), len(replies)) - 1]
        if isinstance(reply, Refusal):
            raise reply
        return reply

    server.respond = respond
    return server.url


def refusal(status, **error):
    return Refusal(status, {"error": {"message": "no"} | error})


@pytest.mark.parametrize(
    ("model", "key", "fields"),
    [
        ("deepseek", "sk-deepseek", {"model": "deepseek-flash", "max_tokens": 99, "thinking": {"type": "disabled"}}),
        ("qwen", "sk-qwen", {"model": "qwen3.8-flash", "max_completion_tokens": 99, "enable_thinking": False}),
        ("qwen-turbo", "sk-qwen", {"model": "qwen-turbo", "max_tokens": 99, "enable_thinking": False}),
        ("OpenAI", "sk-openai", {"model": "gpt-6-luna", "max_completion_tokens": 99, "reasoning_effort": "none"}),
        ("gpt-4o", "sk-openai", {"model": "gpt-4o", "max_completion_tokens": 99}),
        ("gpt-3.5-turbo", "sk-openai", {"model": "gpt-3.5-turbo", "max_completion_tokens": 99}),
        ("compatible:qwen3:8b", "none", {"model": "qwen3:8b", "max_tokens": 99}),
    ],
)
def test_each_provider_gets_its_own_key_and_fields(server, model, key, fields):
    assert ask(replying(server, "hello"), model).text == "hello"
    (request,) = server.requests
    assert (request["path"], request["headers"]["Authorization"]) == ("/v1/chat/completions", f"Bearer {key}")
    assert request["body"] == fields | {
        "messages": [{"role": "user", "content": "json, please"}],
        "response_format": {"type": "json_object"},
        "stream": False,
        "temperature": 0,
    }


def test_extra_body_adds_and_removes_fields(server):
    ask(replying(server, "hello"), extra_body='{"top_p": 0.5, "thinking": null}')
    assert server.requests[0]["body"]["top_p"] == 0.5
    assert "thinking" not in server.requests[0]["body"]


@pytest.mark.parametrize(
    ("model", "fault"),
    [
        *[("deepseek", refusal(status)) for status in (408, 409, 429, 500, 503)],
        ("qwen", refusal(429, code="insufficient_quota")),
        ("deepseek", "  \n"),
        ("deepseek", ("half", "insufficient_system_resource")),
        ("deepseek", Refusal(200, b"\n\n")),
        ("deepseek", Refusal(200, {"choices": None})),
    ],
)
def test_a_passing_fault_is_retried(server, model, fault):
    assert ask(replying(server, fault, fault, "hello"), model).text == "hello"
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("model", "fault", "advice"),
    [
        ("deepseek", refusal(401), "Check DEEPSEEK_API_KEY"),
        ("qwen", refusal(401), "one region only"),
        ("deepseek", refusal(402), "Top up"),
        ("deepseek", refusal(404), "model's name"),
        ("gpt-4o", refusal(404), "successor is --model openai:gpt-6-luna"),
        ("qwen-turbo", refusal(403), "successor is --model qwen:qwen3.8-flash"),
        ("deepseek-chat", refusal(400, message="Model Not Exist"), "successor"),
        ("openai", refusal(429, type="insufficient_quota"), "Top up"),
        ("qwen", refusal(400, code="Arrearage"), "Top up"),
        ("qwen", refusal(429, code="insufficient_quota", message="Free allocated quota exceeded."), "Top up"),
    ],
)
def test_a_key_billing_or_name_error_stops_after_one_call(server, model, fault, advice):
    with pytest.raises(AccessError, match=advice):
        ask(replying(server, fault), model)
    assert len(server.requests) == 1


@pytest.mark.parametrize("fault", [refusal(400, code="data_inspection_failed"), refusal(422), ("x", "content_filter")])
def test_a_refused_problem_fails_alone_after_one_call(server, fault):
    with pytest.raises(ModelError, match="refused") as caught:
        ask(replying(server, fault), "qwen")
    assert not isinstance(caught.value, AccessError)
    assert len(server.requests) == 1


def test_a_server_that_stays_busy_is_given_up_on(server):
    with pytest.raises(ModelError, match=r"503.*Gave up after 8 tries"):
        ask(replying(server, refusal(503)))


def test_a_wait_that_would_pass_the_deadline_is_not_begun(server):
    with pytest.raises(ModelError, match="Gave up after 1 tries"):
        ask(replying(server, Refusal(429, headers={"Retry-After": "50"})))


def test_the_deadline_ends_a_call_that_trickles_blank_lines():
    done = threading.Event()

    def trickle(listener):
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n")
            while not done.wait(0.05):
                connection.sendall(b"\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        with pytest.raises(ModelError, match=r"no answer within 0\.5 s"):
            ask(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", timeout=0.5)
        done.set()


def test_a_key_that_the_server_quotes_stays_out_of_the_message(server):
    with pytest.raises(AccessError, match=r"Wrong key: \[key\]"):
        ask(replying(server, refusal(401, message="Wrong key: sk-deepseek")))


def test_a_missing_key_is_not_replaced_by_another_providers(server, monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    with pytest.raises(InputError, match="DEEPSEEK_API_KEY is not set"):
        ask(server.url)
    assert not server.requests


def test_the_base_url_variable_belongs_to_the_model_variable(monkeypatch):
    monkeypatch.setenv("KEMRP_MODEL", "compatible:mine")
    monkeypatch.setenv("KEMRP_BASE_URL", "http://localhost:11434/v1")
    assert choose_model(Settings.read()).base_url == "http://localhost:11434/v1"
    assert choose_model(Settings.read(model="deepseek")).base_url == "https://api.deepseek.com"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "openai", "base_url": "https://api.deepseek.com"}, "OPENAI_API_KEY is not sent there"),
        ({"base_url": "http://localhost:1/v1"}, "needs a model too"),
        ({"model": "compatible:mine"}, "needs --base-url"),
        ({"model": "compatible:mine", "base_url": "localhost:11434"}, "must look like"),
        ({"model": "compatible"}, "Name the server's model"),
        ({"model": "claude"}, "Unknown model 'claude'"),
    ],
)
def test_a_bad_choice_is_refused_before_any_call(settings, cause):
    with pytest.raises(InputError, match=cause):
        choose_model(Settings.read(**settings))


def test_the_default_is_the_first_provider_with_a_key_and_then_local(monkeypatch):
    chosen = []
    for name in KEYS:
        chosen.append(choose_model(Settings.read()).provider)
        monkeypatch.setenv(name, " ")
    assert [*chosen, choose_model(Settings.read()).provider] == ["deepseek", "qwen", "openai", "local"]


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("deepseek", {"thinking": {"type": "enabled"}, "temperature": 0.6, "max_tokens": 8192}),
        ("qwen", {"enable_thinking": True, "temperature": 0.6, "max_completion_tokens": 8192}),
        ("openai", {"reasoning_effort": "medium", "max_completion_tokens": 8192}),
        ("compatible:x", {"chat_template_kwargs": {"enable_thinking": True}, "temperature": 0.6, "max_tokens": 8192}),
    ],
)
def test_think_switches_thinking_on_for_the_solving_call_alone(server, small_graph, model, fields):
    solver = kemrp.Solver(model, base_url=server.url, kg=small_graph, embedder=HashEmbedder(), think=True)
    assert solver.solve(PIPES).answer == "4"
    first, *_, last = (request["body"] for request in server.requests)
    assert {name: value for name, value in last.items() if name not in ("model", "messages", "stream")} == fields
    assert not fields.items() <= first.items() and "response_format" in first


def test_think_is_refused_for_a_model_that_cannot(server, small_graph):
    solver = kemrp.Solver(
        "gpt-4o", base_url=server.url, kg=small_graph, embedder=HashEmbedder(), mode="fast", think=True
    )
    with pytest.raises(InputError, match="leave out --think"):
        solver.solve(PIPES)
    assert server.requests == []


def test_settings_that_are_given_beat_the_defaults_for_thinking(monkeypatch):
    monkeypatch.setenv("KEMRP_THINK", "yes")
    assert (Settings.read(max_tokens=99).max_tokens, Settings.read().max_tokens) == (99, 8192)
    assert Settings.read(think=False).max_tokens == 2048
