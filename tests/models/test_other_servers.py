"""Servers that depart from OpenAI's ways, each as a loopback mock of its documented or reported behaviour."""

from dataclasses import replace

import pytest
from langchain_core.messages import HumanMessage

from kemrp.core.errors import AccessError, ModelError
from kemrp.core.settings import Settings
from kemrp.core.solution import Usage
from kemrp.evals.prices import listed_price
from kemrp.models import chat as chat_module
from kemrp.models.chat import Request
from kemrp.models.loading import load_chat
from kemrp.models.profiles import profile_of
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


def always_thinking_qwen(body):
    if body.get("enable_thinking") is False:
        return Refusal(400, said("The value of the enable_thinking parameter is restricted to True."))
    return "response_format" in body and Refusal(400, said("Json mode response is not supported when enable_thinking"))


def open_qwen(body):
    words = "parameter.enable_thinking must be set to false for non-streaming calls"
    return body.get("enable_thinking") and not body["stream"] and Refusal(400, said(words))


def always_thinking_route(body):
    words = "Reasoning is mandatory for this endpoint and cannot be disabled."
    return body.get("reasoning") == {"effort": "none"} and Refusal(400, said(words))


def azure_without_reasoning(body):
    return "reasoning_effort" in body and Refusal(400, said("Unrecognized request argument supplied: reasoning_effort"))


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
        return lambda **changes: chat.complete(replace(request, **changes), Usage()).text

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
        (Refusal(403, said("Request blocked: prompt injection patterns detected", code=403)), "blocked", 1, False),
        (Refusal(403, said("Key limit exceeded (total limit).", code=403)), "Key limit", 1, True),
        (Refusal(404, said("No endpoints match your guardrail restrictions", code=404)), "No endpoints", 1, True),
        (Refusal(400, said("a/b is not a valid model ID", code=400)), "not a valid", 1, True),
        (Refusal(402, said("Wait", code=402, metadata={"source": "openrouter_in_flight_budget"})), "Wait", 8, False),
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


@pytest.mark.parametrize(
    ("model", "field", "off", "on"),
    [
        ("openrouter:a/b", "reasoning", {"effort": "none"}, {"enabled": True}),
        ("azure:mine", "reasoning_effort", "none", "medium"),
        ("lmstudio:m", "reasoning_effort", "none", "medium"),
    ],
)
def test_thinking_is_switched_both_ways(connect, server, model, field, off, on):
    ask = connect(model)
    ask()
    ask(think=True)
    assert [request["body"][field] for request in server.requests] == [off, on]
    assert server.requests[0]["body"]["temperature"] == 0


@pytest.mark.parametrize(
    ("model", "fault", "think"),
    [
        ("qwen:qwen3-thinking", always_thinking_qwen, False),
        ("qwen:qwen3-32b", open_qwen, True),
        ("openrouter:a/b", always_thinking_route, False),
        ("azure:mine", azure_without_reasoning, False),
    ],
)
def test_a_model_that_refuses_its_providers_switch_is_learnt_once(connect, server, model, fault, think):
    ask = connect(model, fault)
    assert ask(think=think) == "{}"
    server.requests.clear()
    assert ask(think=think) == "{}" and len(server.requests) == 1


def test_a_model_that_cannot_stop_thinking_is_still_told_to_think(connect, server):
    ask = connect("openrouter:a/b", always_thinking_route)
    ask()
    ask(think=True)
    assert server.requests[-1]["body"]["reasoning"] == {"enabled": True}


@pytest.mark.parametrize("model", ["deepseek-chat", "deepseek:deepseek-reasoner"])
def test_a_retired_deepseek_name_stops_the_run_and_names_its_successor(connect, model):
    refusal = Refusal(400, said("The supported API model names are deepseek-flash, but you passed another."))
    with pytest.raises(AccessError, match="--model deepseek:deepseek-flash"):
        connect(model, lambda _: refusal)()


def test_deepseek_flash_takes_pictures():
    assert profile_of("deepseek", "deepseek-flash").sees and not profile_of("deepseek", "deepseek-chat").sees


def test_a_price_is_the_peak_hours_and_qwen_has_one():
    assert listed_price("deepseek:deepseek-flash") == pytest.approx((0.30, 1.20))
    assert listed_price("qwen:qwen3.8-flash") == (0.15, 0.47)


def test_azures_query_follows_the_path(connect, server):
    connect("azure:mine", query="?api-version=2025-01-01")()
    assert server.requests[0]["path"] == "/v1/chat/completions?api-version=2025-01-01"
    assert server.requests[0]["headers"]["api-key"] == "key-of-AZURE_OPENAI"


def test_a_triple_quoted_string_is_read():
    reply = read_reply('{"analyze": """\nLet "x" be it.\nx = \\frac{1}{2}\n""", "answer": "1/2"}', Reasoning)
    assert (reply.analyze, reply.answer) == ('Let "x" be it.\nx = \\frac{1}{2}', "1/2")
