"""Whether a reply is whole, by what its server says of how it ended."""

import re
from collections.abc import Mapping
from typing import Any

from kemrp.core.errors import ModelError
from kemrp.models.failures import TransientFault
from kemrp.models.providers import ModelChoice

_REASON_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_ALWAYS_GIVE_A_REASON = ("openai", "anthropic", "deepseek", "ollama", "google_genai", "groq", "bedrock_converse")
"""LangChain's names for providers whose streams end with a reason, unless they broke."""
_WORDS_FOR = {
    "stop": "stop|stop_sequence|end(_turn)?|eos(_token)?|completed?|finished|normal|tool_calls?|tool_use|function_call",
    "length": "length|max_length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded|incomplete",
    "runaway": "runaway|repetition",
    "filtered": "content_filter(ed)?|safety|recitation|refusal|sensitive|prohibited_content|guardrail_intervened",
}


class BrokenOff(TransientFault):
    """The server stopped part-way, so what it sent must not be read as a solution."""


def finish_reason(metadata: Mapping[str, Any], choice: ModelChoice) -> str:
    """`stop`, `length` or `runaway`. Any other ending raises, since an unknown word may well mean a failure."""
    provider = metadata.get("model_provider")
    keys = (*_REASON_KEYS, "status") if provider == "openai" else _REASON_KEYS  # Its Responses API gives a status.
    reasons = [metadata[key] for key in keys if key in metadata]
    if not reasons and provider in _ALWAYS_GIVE_A_REASON:
        raise BrokenOff(f"{choice} broke off its reply: the stream closed before its end.")
    given = next(filter(None, reasons), "stop")
    reason = str(getattr(given, "name", given)).lower()
    # LangChain joins the words of a stream that gives its reason twice.
    kind = next((kind for kind, words in _WORDS_FOR.items() if re.fullmatch(f"(?:{words})+", reason)), None)
    if kind == "filtered":
        raise ModelError(f"The content filter of {choice} refused this problem.")
    if kind is None:
        raise BrokenOff(f"{choice} broke off its reply ({reason[:60]}).")
    return kind
