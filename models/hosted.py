"""Models behind an OpenAI-style HTTP endpoint."""

import re
import time
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig

from kemrp.core.errors import ModelError
from kemrp.core.progress import log
from kemrp.core.solution import Usage
from kemrp.models.chat import Chat, Completion, Request
from kemrp.models.endpoint import Endpoint
from kemrp.models.profiles import NO_THINKING, profile_of
from kemrp.models.providers import ModelChoice

_REFUSED = re.compile(r"answered (?:400|422) ")
_WORDS_FOR = {
    "response_format": r"response_format|json_object|json.validate.failed|validate JSON|json mode",
    "enable_thinking": "enable_thinking",
    "reasoning_effort": r"reasoning.effort|\bthink",
    "reasoning": r"\breasoning\b",
    "chat_template_kwargs": "chat_template_kwargs",
    "temperature": r"temperature.{0,80}(?:support|default)|(?:unsupported|unknown).{0,40}temperature",
}
"""The fields that a request can do without, and how a server names each when it refuses it."""
_MOST_CHANGES = 6


class HostedChat(Chat):
    """A server may differ from its profile. What its refusals show is kept for the later calls."""

    def __init__(self, choice: ModelChoice, extra_body: dict[str, Any] | None = None) -> None:
        super().__init__(Endpoint.of(choice), choice, profile_of(choice.provider, choice.name))
        self.extra_body = extra_body or {}
        self._refused: list[tuple[str, Any]] = []
        """Fields with the value that was refused. A model that cannot stop thinking may still be told to think."""
        self._may_stream = True

    def _try_once(self, request: Request, seconds: float, usage: Usage) -> Completion:
        deadline = time.monotonic() + seconds
        for _ in range(_MOST_CHANGES):
            sent = self._arguments(request, 0)
            try:
                completion = super()._try_once(request, deadline - time.monotonic(), usage)
            except ModelError as error:
                self._learn_from(str(error), sent["extra_body"])
                if self._arguments(request, 0) == sent:
                    raise
            else:
                if not completion.cut_off or self._arguments(request, 0) == sent:
                    return completion
        return super()._try_once(request, deadline - time.monotonic(), usage)

    def _learn_from(self, error: str, sent: dict[str, Any]) -> None:
        if not _REFUSED.search(error):
            return
        if "max_completion_tokens" in error and "max_tokens" in sent and re.search("support|instead", error, re.I):
            self.profile = self.profile.but(cap_field="max_completion_tokens")
        elif re.search(r"only supports? stream|enable the stream|for non-streaming", error, re.IGNORECASE):
            self.profile = self.profile.but(streams_only=True)
        elif "stream" in error.lower().replace("upstream", ""):
            self._may_stream = False
        elif named := [name for name, words in _WORDS_FOR.items() if name in sent and re.search(words, error, re.I)]:
            self._refused.append((named[0], sent[named[0]]))
            log.info("%s refuses %s, so it is left out.", self.choice, named[0])

    def _send(self, request: Request, config: RunnableConfig, seconds: float) -> BaseMessage:
        message = super()._send(request, config, seconds)
        has_thought = "thought" in message.additional_kwargs or message.text.lstrip().startswith("<think>")
        ran_out_while_thinking = has_thought and message.response_metadata.get("finish_reason") == "length"
        if ran_out_while_thinking and not (request.think or self.profile.thinking_off):
            self.profile = self.profile.but(thinking_off=NO_THINKING)
            log.info("%s thought until it was cut off, so it is told not to think.", self.choice)
        return message

    def _arguments(self, request: Request, seconds: float) -> dict[str, Any]:
        # Inside `extra_body` fields keep their names, and a cut-off reply returns instead of raising.
        profile = self.profile
        body: dict[str, Any] = {profile.cap_field: request.max_tokens, "temperature": request.temperature}
        body |= (profile.thinking_on if request.think else profile.thinking_off) or {}
        body["seed"] = request.seed
        if request.json_only and profile.json_mode and not request.think:  # Some servers refuse the two together.
            body["response_format"] = {"type": "json_object"}
        body = {name: value for name, value in body.items() if (name, value) not in self._refused} | self.extra_body
        # With no `stream` argument, LangChain streams only when a callback wants the tokens.
        may_stream = request.streamed and self._may_stream
        stream = {} if may_stream and not profile.streams_only else {"stream": profile.streams_only}
        return {
            "extra_body": {name: value for name, value in body.items() if value is not None},
            "timeout": seconds + 1,
        } | stream
