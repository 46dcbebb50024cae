"""A GGUF model in llama.cpp, which writes several replies at once."""

import json
import math
import threading
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import httpx
from jinja2 import TemplateError
from langchain_core.messages import convert_to_openai_messages

from kemrp.core.errors import AccessError, ModelError
from kemrp.core.progress import waiting
from kemrp.models.chat import Request
from kemrp.models.failures import PassingFault
from kemrp.models.runtimes.chat_template import ChatTemplate, can_think
from kemrp.models.runtimes.llama_server import CONTEXT, SLOTS, LlamaServer
from kemrp.models.runtimes.protocol import Piece
from kemrp.models.runtimes.slots import Slots

_USUAL_REPLY = 400
"""Tokens of context set aside for a reply, until replies have once outgrown it. Most are far below their cap."""


class Llama:
    replies_at_once = SLOTS

    def __init__(self, weights: Path) -> None:
        self._weights, self._slots, self._start_lock = weights, Slots(SLOTS), threading.Lock()
        self._has_overflowed = False
        self._start()
        model = self._client.get("/props").json()
        self.can_think, self._bos_token = can_think(model["chat_template"]), model["bos_token"]
        self._thinks_in_tags = "<think>" in model["chat_template"]
        try:
            self._template = ChatTemplate(model["chat_template"], model["bos_token"], model["eos_token"])
        except TemplateError as error:
            raise AccessError(f"The chat template in {weights} cannot be read: {error}") from None

    def _start(self) -> None:
        with waiting("Loading the model"):
            self.server = LlamaServer(self._weights)
        headers = {"Authorization": f"Bearer {self.server.key}", "Connection": "close"}
        self._client = httpx.Client(base_url=self.server.url, headers=headers, trust_env=False, timeout=120)

    def write(self, request: Request) -> Generator[Piece]:
        with self._start_lock:
            if not self.server.is_running:
                self._start()
        try:
            prompt = self._template.prompt(convert_to_openai_messages(request.messages), request.think)
            # Under our instruction SmolLM3 skips its thinking, unless the reply is begun for it.
            begins = request.think and self._thinks_in_tags and not prompt.rstrip().endswith("<think>")
            tokens = self._tokens(prompt + (opening := "<think>\n" if begins else ""))
            may_be_long = request.think or self._has_overflowed
            reply = request.max_tokens if may_be_long else min(request.max_tokens, _USUAL_REPLY)
            with self._slots.taking(math.ceil((len(tokens) + reply) * SLOTS / CONTEXT)):
                for event in self._events(_body(request, tokens), request.timeout):
                    ending = {"limit": "length"}.get(event["stop_type"], "stop") if event["stop"] else None
                    yield Piece(opening + event["content"], len(tokens), event["tokens_predicted"], ending)
                    opening = ""
        except httpx.TimeoutException:
            raise TimeoutError from None
        except httpx.TransportError:
            raise PassingFault("The local model's process ended; it may have run out of memory.", attempts=2) from None

    def _tokens(self, prompt: str) -> list[int]:
        has_bos = bool(self._bos_token) and prompt.startswith(self._bos_token)
        body = {"content": prompt.encode(errors="replace").decode(), "add_special": not has_bos}
        return list(self._client.post("/tokenize", json=body).json()["tokens"])

    def _events(self, body: dict[str, Any], seconds: float) -> Iterator[dict[str, Any]]:
        """While N replies share the processor, each is charged 1/N of the time against its timeout."""
        last = time.monotonic()
        with self._client.stream("POST", "/completion", json=body, timeout=max(seconds * SLOTS, 1)) as response:
            for line in _lines(response):
                now = time.monotonic()
                seconds, last = seconds - (now - last) / self._slots.replies, now
                if seconds < 0:
                    raise TimeoutError
                if (text := line.removeprefix("data: ")).startswith("{"):
                    if "error" in (event := json.loads(text)):
                        raise self._failure(event["error"]["message"])
                    yield event

    def _failure(self, message: str) -> ModelError:
        if "Context size has been exceeded" in message:
            self._has_overflowed = True
            return PassingFault("The local model's replies outgrew the context that they share.", attempts=2)
        return ModelError(f"The local model refused the request: {message}")


def _body(request: Request, tokens: list[int]) -> dict[str, Any]:
    body: dict[str, Any] = {
        "prompt": tokens,
        "n_predict": request.max_tokens,
        "stream": True,
        "top_k": 1,
        "samplers": ["top_k"],
    }
    if request.temperature:
        body |= {
            "temperature": request.temperature,
            "top_k": 50,
            "top_p": 0.95,
            "samplers": ["top_k", "temperature", "top_p"],
        }
    body["preserved_tokens"] = ["<think>", "</think>"]  # In some models they are hidden control tokens.
    if request.seed is not None:
        body["seed"] = request.seed
    if request.pattern:
        body["grammar"] = f"%llguidance {{}}\nstart: /{_as_lark(request.pattern)}/"
    return body


def _lines(response: httpx.Response) -> Iterator[str]:
    """Not `iter_lines`, which also ends a line at a separator such as U+2028 inside the JSON."""
    rest = b""
    for received in response.iter_bytes():
        *whole, rest = (rest + received).split(b"\n")
        yield from (line.decode(errors="replace") for line in whole)
    yield rest.decode(errors="replace")


def _as_lark(pattern: str) -> str:
    return pattern.replace("/", r"\x2f").replace("\n", r"\n")
