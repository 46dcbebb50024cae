"""Models behind an OpenAI-style HTTP endpoint."""

from typing import Any

from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr, SecretStr

from kemrp.models.chat import Chat, Request
from kemrp.models.failures import explain
from kemrp.models.profiles import profile_of
from kemrp.models.providers import ModelChoice


class _Endpoint(ChatOpenAI):
    _choice: ModelChoice = PrivateAttr()

    def _generate(self, *arguments: Any, **keywords: Any) -> ChatResult:
        try:
            return super()._generate(*arguments, **keywords)
        except Exception as error:  # A server may quote the key: reword the error before any tracer sees it.
            raise explain(error, self._choice) from None


class HostedChat(Chat):
    def __init__(self, choice: ModelChoice, extra_body: dict[str, Any] | None = None) -> None:
        endpoint = _Endpoint(
            model=choice.name,
            base_url=choice.base_url,
            api_key=SecretStr(choice.key or "none"),  # With no key, the client would send OPENAI_API_KEY.
            max_retries=0,
            disable_streaming=True,
            use_responses_api=False,
            cache=False,
        )
        endpoint._choice = choice
        super().__init__(endpoint, choice, profile_of(choice.provider, choice.name))
        self.extra_body = extra_body or {}

    def _arguments(self, request: Request, seconds: float) -> dict[str, Any]:
        # Inside `extra_body` fields keep their names, and a cut-off reply returns instead of raising.
        profile = self.profile
        body: dict[str, Any] = {profile.cap_field: request.max_tokens, "temperature": request.temperature}
        body |= (profile.thinking_on if request.think else profile.thinking_off) or {}
        body["seed"] = request.seed
        if request.json_only and profile.json_mode and not request.think:  # Some servers refuse the two together.
            body["response_format"] = {"type": "json_object"}
        body = {name: value for name, value in (body | self.extra_body).items() if value is not None}
        return {"extra_body": body, "timeout": seconds + 1}
