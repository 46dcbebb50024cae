"""LangChain's OpenAI client, made to read what other servers send and to tell them nothing of OpenAI's."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from openai import Omit
from pydantic import BaseModel, PrivateAttr, SecretStr

from kemrp.core.threads import stop_if_cancelled
from kemrp.models.failures import ErrorInReply, explain
from kemrp.models.providers import ModelChoice

_HARMLESS_HEADERS = ("accept", "content-type", "user-agent")


class Endpoint(ChatOpenAI):
    _choice: ModelChoice = PrivateAttr()

    @classmethod
    def of(cls, choice: ModelChoice) -> "Endpoint":
        address = urlsplit(choice.base_url)
        endpoint = cls(
            model=choice.name,
            base_url=address._replace(query="").geturl(),
            default_query=dict(parse_qsl(address.query)),
            api_key=SecretStr(choice.key or "none"),  # With no key, the client would send OPENAI_API_KEY.
            max_retries=0,
            use_responses_api=False,
            cache=False,
        )
        endpoint._choice = choice
        return endpoint

    def _get_request_payload(self, *arguments: Any, **keywords: Any) -> dict[str, Any]:
        """The SDK adds headers from OPENAI_* variables to every request, and they may hold a secret."""
        payload, choice = super()._get_request_payload(*arguments, **keywords), self._choice
        headers: dict[str, str | Omit] = {}
        if choice.provider != "openai":
            names = (name for name in self.root_client.default_headers if name.lower() not in _HARMLESS_HEADERS)
            headers = {name: Omit() for name in names if name.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {choice.key or 'none'}"
        if choice.provider == "azure" or "api-version=" in choice.base_url:
            headers = {name: value for name, value in headers.items() if name.lower() != "api-key"}
            headers["api-key"] = choice.key
        return payload | {"extra_headers": headers}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A server may quote the key: reword the error before any tracer sees it.
            raise explain(error, self._choice) from None

    def _generate(self, *arguments: Any, **keywords: Any) -> ChatResult:
        with self._explained():
            return super()._generate(*arguments, **keywords)

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        fields = response.model_dump(warnings=False) if isinstance(response, BaseModel) else response
        remarks = _remarks(fields, "message")
        result = super()._create_chat_result(response, generation_info)
        result.generations[0].message.additional_kwargs |= remarks
        return result

    def _stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **keywords: Any
    ) -> Iterator[ChatGenerationChunk]:
        keywords |= {"stream": True, "stream_options": {"include_usage": True}}
        with (
            self._explained(),
            self.client.create(**self._get_request_payload(messages, stop=stop, **keywords)) as sent,
        ):
            # Some gateways answer in one piece, whatever they are asked.
            is_whole = "event-stream" not in sent.response.headers.get("content-type", "")
            for event in [json.loads(sent.response.read())] if is_whole else (each.model_dump() for each in sent):
                stop_if_cancelled()
                for choice in event["choices"] if is_whole and not event.get("error") else ():
                    choice["delta"] = choice.get("message")
                remarks = _remarks(event, "delta")
                if chunk := self._convert_chunk_to_generation_chunk(event, AIMessageChunk, {}):
                    chunk.message.additional_kwargs |= remarks
                    yield chunk


def _remarks(reply: dict[str, Any], part: str) -> dict[str, str]:
    """What the library drops: a refusal, and a sign of thinking. An error inside an HTTP 200 is raised."""
    choice = (reply.get("choices") or [{}])[0]
    if error := reply.get("error") or choice.get("error"):
        raise ErrorInReply(error)
    message = choice.get(part) or {}
    remarks = {
        "refusal": message.get("refusal"),
        "thought": message.get("reasoning") or message.get("reasoning_content"),
    }
    return {name: str(text) for name, text in remarks.items() if text}
