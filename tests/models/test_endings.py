"""A reply that its server broke off is never taken as whole."""

import pytest
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI

import kemrp
from kemrp.core.errors import AccessError, ModelError
from kemrp.core.settings import Settings
from kemrp.core.solution import Usage
from kemrp.models import chat
from kemrp.models.endings import BrokenOff, finish_reason
from kemrp.models.loading import load_chat
from kemrp.models.providers import ModelChoice
from tests.support import HashEmbedder

HALF, WHOLE = "2 * 1 = 2 pens. Then she", "2 * 1 = 2 pens. Then she has 2 + 3 = 5. The answer is 5."
CHOICE = ModelChoice(provider="vllm", name="m")


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(chat, "FIRST_WAIT", 0.001)


def ask(server, own_model=None, **fields):
    request = chat.Request(messages=[HumanMessage("Solve")], temperature=0, max_tokens=99, timeout=30, **fields)
    return load_chat(Settings.read(model="vllm:m", base_url=server.url), own_model).complete(request, Usage())


@pytest.mark.parametrize("reason", ["abort", "aborted", "error", "cancelled", "a word of next year"])
def test_a_solve_fails_alone_when_every_reply_is_broken_off(server, small_graph, reason):
    server.respond = lambda _: (HALF, reason)
    solver = kemrp.Solver("vllm:m", base_url=server.url, kg=small_graph, embedder=HashEmbedder(), style="steps")
    with pytest.raises(ModelError, match=rf"broke off its reply \({reason}\)") as caught:
        solver.solve("Ann buys 2 packs of 1 pen, and gets 3 more. How many has she?")
    assert not isinstance(caught.value, AccessError)


@pytest.mark.parametrize("reason", [None, "abort"])
def test_a_stream_that_breaks_is_asked_for_again_in_one_piece(server, reason):
    server.respond = lambda _: (HALF, reason) if len(server.requests) == 1 else WHOLE
    chat_model = load_chat(Settings.read(model="vllm:m", base_url=server.url))
    chat_model.model.streaming = True
    request = chat.Request(messages=[HumanMessage("Solve")], temperature=0, max_tokens=99, timeout=30, streamed=True)
    assert chat_model.complete(request, Usage()).text == WHOLE
    assert [each["body"]["stream"] for each in server.requests] == [True, False]


def test_a_callers_own_model_whose_stream_closes_is_broken_off_too(server):
    server.respond = lambda _: (HALF, None)
    with pytest.raises(ModelError, match="the stream closed"):
        ask(server, ChatOpenAI(model="m", base_url=server.url, api_key="none", streaming=True))


def test_a_reply_in_one_piece_needs_no_reason(server):
    server.respond = lambda _: (WHOLE, None)
    assert ask(server) == chat.Completion(WHOLE, "stop")


@pytest.mark.parametrize(
    ("metadata", "reason"),
    [
        ({}, "stop"),
        ({"status": 200}, "stop"),
        ({"finish_reason": "STOP"}, "stop"),
        ({"finish_reason": "stopstop"}, "stop"),
        ({"stop_reason": "end_turn", "model_provider": "anthropic"}, "stop"),
        ({"finish_reason": "stop", "stop_reason": 128009}, "stop"),
        ({"status": "completed", "model_provider": "openai"}, "stop"),
        ({"status": "incomplete", "model_provider": "openai"}, "length"),
        ({"stopReason": "max_tokens"}, "length"),
        ({"finish_reason": "repetition"}, "runaway"),
    ],
)
def test_each_providers_word_becomes_one_of_three(metadata, reason):
    assert finish_reason(metadata, CHOICE) == reason


@pytest.mark.parametrize(
    "metadata",
    [
        {"model_provider": "anthropic"},
        {"finish_reason": "stoperror"},
        {"stop_reason": "pause_turn"},
        {"done_reason": "unload"},
        {"status": "failed", "model_provider": "openai"},
    ],
)
def test_any_other_ending_is_broken_off(metadata):
    with pytest.raises(BrokenOff):
        finish_reason(metadata, CHOICE)
