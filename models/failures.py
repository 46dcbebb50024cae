"""What a failed call means: try again, give up on this problem, or stop the whole run."""

import json
import re

from kemrp.core.errors import AccessError, KemrpError, ModelError
from kemrp.models.providers import PAPER_MODELS, PROVIDERS, ModelChoice

FEW_ATTEMPTS = 4
PATIENT_ATTEMPTS = 8
"""For a server that says it is busy: the waits between them outlast a limit that is counted by the minute."""

_BILLING = re.compile(
    r"Arrearage|FreeTierOnly|BillOverdue|BudgetLimitExceeded|CommodityNotPurchased|credit_balance_exhausted"
    r"|_spend_limit_exceeded|organization_usage_limit_exceeded|free (allocated |tier )?quota",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"data_?inspection_?failed|Content Exists Risk|content_filter|moderat|flagged|guardrail", re.IGNORECASE
)
_NO_SUCH_MODEL = re.compile(
    r"model[ _]not[ _](found|exist)|model\b.{0,80}\b(not exist|deprecated|retired)|supported API model names"
    r"|not a valid model",
    re.IGNORECASE,
)
_ABOUT_THE_ACCOUNT = re.compile(r"\bkey\b|\blimit|budget|permission|region|not available", re.IGNORECASE)


class TransientFault(ModelError):
    """A failure that another try may not meet."""

    def __init__(self, message: str, attempts: int = FEW_ATTEMPTS, wait: float = 0.0) -> None:
        super().__init__(message)
        self.attempts = attempts
        self.wait = wait


class ErrorInReply(Exception):
    """An error that a server put inside an HTTP 200."""

    def __init__(self, body: object) -> None:
        self.body = body


def explain(error: Exception, choice: ModelChoice) -> KemrpError:
    """KEMRP's own error for any exception from a chat model, with no key in its message."""
    if isinstance(error, KemrpError):
        return error
    status, body = getattr(error, "status_code", None), getattr(error, "body", None)
    message = _message_in(body) or str(error)
    if status is None and body:  # It came inside an HTTP 200, or inside a stream.
        code = str(body.get("code") if isinstance(body, dict) else "")
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
    message = " ".join((message.replace(choice.key, "[key]") if choice.key else message).split())[:240]
    if not isinstance(status, int):
        kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
        if "Timeout" in kinds or "Connect" in kinds:
            return TransientFault(
                f"{choice} did not answer{f' at {choice.base_url}' if choice.base_url else ''}: {message}"
            )
        if choice.base_url:  # A 200 whose body is blank lines, a web page or `choices: null`.
            return TransientFault(f"{choice} sent something that is not a chat reply: check {choice.base_url}.")
        return ModelError(f"{choice} failed with {type(error).__name__}: {message}")

    details = f"{json.dumps(body, default=str)} {message}"
    what = f"{choice} answered {status} ({message})."
    # At Qwen, `insufficient_quota` is only the limit on tokens a minute.
    at_qwen = choice.provider == "qwen" or PROVIDERS["qwen"].domain in choice.base_url
    over_quota = "insufficient_quota" in details
    if "openrouter_in_flight_budget" in details:  # Credit that other calls hold until they end.
        return TransientFault(what, PATIENT_ATTEMPTS, _retry_after(error))
    if status == 402 or (status < 500 and (_BILLING.search(details) or (over_quota and not at_qwen))):
        return AccessError(f"{what} Top up the account's balance or raise its spending limit.")
    if status in (408, 409, 429) or status >= 500:
        return TransientFault(what, PATIENT_ATTEMPTS, _retry_after(error))
    # At OpenRouter, a guardrail that the account's owner set up blocks one request with 403, in words of its own.
    at_openrouter = choice.provider == "openrouter" or "openrouter.ai" in choice.base_url
    is_blocked = at_openrouter and status == 403 and not _ABOUT_THE_ACCOUNT.search(message)
    if is_blocked or (status != 404 and _FILTERED.search(details)):
        return ModelError(f"{what} Its content filter refused this problem.")
    if "json_validate_failed" in details:  # The model's own JSON was bad, and the server would not pass it on.
        return TransientFault(f"{what} The code is json_validate_failed.")
    if status == 401:
        return AccessError(f"{what} {_key_advice(choice)}")
    if status in (403, 404, 410) or _NO_SUCH_MODEL.search(details):
        return AccessError(f"{what} {_model_advice(choice)}")
    return ModelError(f"{what} It refused the request.")


def _message_in(body: object) -> str:
    """The server's own message. OpenRouter keeps that of the provider behind it in `metadata`."""
    if not isinstance(body, dict):
        return body if isinstance(body, str) else ""
    raw = metadata.get("raw", "") if isinstance(metadata := body.get("metadata"), dict) else ""
    return f"{body.get('message') or body.get('detail') or body} {raw}"


def _retry_after(error: Exception) -> float:
    headers = getattr(getattr(error, "response", None), "headers", {})
    seconds = str(headers.get("retry-after", ""))
    return min(float(seconds), 60.0) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", seconds) else 0.0


def _key_advice(choice: ModelChoice) -> str:
    if choice.provider not in PROVIDERS:
        return "Check the model's key."
    region = " A key works in one region only; --base-url picks the region." if choice.provider == "qwen" else ""
    return f"Check {PROVIDERS[choice.provider].key_variable}.{region}"


def _model_advice(choice: ModelChoice) -> str:
    successor = PROVIDERS[choice.provider].default_model if choice.provider in PROVIDERS else ""
    if PAPER_MODELS.get(choice.name) == choice.provider:
        return f"The model may be retired: its successor is --model {choice.provider}:{successor}."
    advice = "Check the model's name, the base URL, and that the key may use this model."
    if successor in ("", choice.name):
        return advice
    return f"{advice} If it is retired, use --model {choice.provider}:{successor}."
