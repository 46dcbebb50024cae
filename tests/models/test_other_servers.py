"""Servers that depart from OpenAI's ways, each as a loopback mock of its documented or reported behaviour."""

import pytest
from langchain_core.messages import HumanMessage

from kemrp.core.errors import AccessError, ModelError
from kemrp.core.settings import Settings
from kemrp.core.solution import Usage
from kemrp.models import chat as chat_module
from kemrp.models.chat import Request
from kemrp.models.loading import load_chat
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.reply_parsing import read_reply
from tests.support import Refusal

KEYS = ("OPENAI", "DASHSCOPE", "DEEPSEEK", "AZURE_OPENAI", "OPENROUTER")


def whole(message, **choice):
    return Refusal(200, {"choices": [{"index": 0, "message": {"role": "assistant"} | message} | choice]})


def said(message, **more):
    return {"error": {"message": message, **more}}


def lm_studio(body):
    return "response_format" in body and Refusal(
        400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}
    )


def old_reasoner(body):
    if "max_tokens" in body:
        return Refusal(400, said("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."))
    if "temperature" in body:
        return Refusal(400, said("Unsupported value: 'temperature' does not support 0 with this model."))
    return body.get("reasoning_effort") == "none" and Refusal(400, said("'reasoning_effort' does not support 'none'"))


def ollama(body):
    return body.get("reasoning_effort") != "none" and whole({"content": "", "reasoning": "Hm"}, finish_reason="length")


def vllm(body):
    if "reasoning_effort" in body:
        return Refusal(400, said("reasoning_effort: Input should be 'low', 'medium' or 'high'"))
    is_off = body.get("chat_template_kwargs") == {"enable_thinking": False}
    return not is_off and whole({"content": "<think>Hm"}, finish_reason="length")


def dashscope(body):
    return not body.get("stream") and Refusal(400, said("This model only support stream mode, please enable it."))


def gateway(body):
    return "response_format" in body and Refusal(400, said("Failed to generate JSON.", code="json_validate_failed"))


@pytest.fixture
def connect(server, monkeypatch):
    monkeypatch.setattr(chat_module, "FIRST_WAIT", 0.001)
    for name in KEYS:
        monkeypatch.setenv(f"{name}_API_KEY", f"key-of-{name}")

    def make(model, fault=lambda _: None, query=""):
        def respond(_):
            if refusal := fault(server.requests[-1]["body"]):
                raise refusal
            return "{}"

        server.respond, chat = respond, load_chat(Settings.read(model=model, base_url=server.url + query))
        request = Request(messages=[HumanMessage("JSON")], json_only=True, temperature=0, max_tokens=9, timeout=60)
        return lambda: chat.complete(request, Usage()).text

    return make


@pytest.mark.parametrize(
    ("model", "fault"),
    [
        ("lmstudio:m", lm_studio),
        ("ollama:m", ollama),
        ("vllm:m", vllm),
        ("llamacpp:m", vllm),
        ("qwen:qwq-plus", dashscope),
        *((name, old_reasoner) for name in ("openai:o3", "openai:gpt-5", "openai:gpt-5-nano", "azure:o4-mini")),
    ],
)
def test_a_profile_gets_it_right_at_once(connect, server, model, fault):
    assert connect(model, fault)() == "{}" and len(server.requests) == 1


@pytest.mark.parametrize("fault", [lm_studio, old_reasoner, ollama, vllm, dashscope, gateway])
def test_an_unknown_server_is_learnt_once(connect, server, fault):
    ask = connect("compatible:m", fault)
    assert ask() == "{}"
    server.requests.clear()
    assert ask() == "{}" and len(server.requests) == 1


@pytest.mark.parametrize(
    ("refusal", "words", "calls", "stops_the_run"),
    [
        (Refusal(400, {"error": "No models loaded."}), "No models loaded", 1, False),
        (Refusal(200, said("Insufficient credits", code=402)), "Insufficient credits", 1, True),
        (Refusal(200, said("Provider error", code=400, metadata={"raw": "too long"})), "too long", 1, False),
        (whole({"content": ""}, error={"message": "Upstream broke", "code": 502}), "Upstream broke", 8, False),
        (Refusal(403, said("This model requires moderation. Your input was flagged", code=403)), "flagged", 1, False),
        (whole({"content": None, "refusal": "I cannot help."}, finish_reason="stop"), "I cannot help", 1, False),
    ],
)
def test_an_error_keeps_its_own_words(connect, server, refusal, words, calls, stops_the_run):
    with pytest.raises(ModelError, match=words) as error:
        connect("openrouter:a/b", lambda _: refusal)()
    assert (len(server.requests), isinstance(error.value, AccessError)) == (calls, stops_the_run)


@pytest.mark.parametrize("model", ["deepseek", "qwen", "compatible:m", "openai"])
def test_openais_headers_and_ids_reach_openai_alone(connect, server, monkeypatch, model):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: private\nauthorization: Bearer private")
    connect(model)()
    headers = server.requests[0]["headers"]
    assert ("private" in str(headers)) == (model == "openai")
    assert model != "deepseek" or headers["Authorization"] == "Bearer key-of-DEEPSEEK"


def test_azures_query_follows_the_path(connect, server):
    connect("azure:mine", query="?api-version=2025-01-01")()
    assert server.requests[0]["path"] == "/v1/chat/completions?api-version=2025-01-01"
    assert server.requests[0]["headers"]["api-key"] == "key-of-AZURE_OPENAI"


def test_a_triple_quoted_string_is_read():
    reply = read_reply('{"analyze": """\nLet "x" be it.\nx = \\frac{1}{2}\n""", "answer": "1/2"}', Reasoning)
    assert (reply.analyze, reply.answer) == ('Let "x" be it.\nx = \\frac{1}{2}', "1/2")
