"""Safetensors of any other architecture, in mistralrs. It writes one reply at a time: several at once crash it."""

import json
import os
import sys
import threading
import time
from collections.abc import Generator
from pathlib import Path

from langchain_core.messages import convert_to_openai_messages

from kemrp.core.errors import AccessError
from kemrp.core.processes import Child
from kemrp.core.progress import waiting
from kemrp.models.chat import Request
from kemrp.models.runtimes.chat_template import can_think, undated
from kemrp.models.runtimes.protocol import Piece


class Mistral:
    replies_at_once = 1

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("RUST_LOG", "off")  # The runtime has no other switch for its console log.
        from mistralrs import ModelDType, Runner, Which

        self._lock = threading.Lock()
        self.can_think = any(can_think(file.read_text(encoding="utf-8")) for file in _template_files(folder))
        # On a CPU, float32 activations are half as fast again as 16-bit ones, in the same memory.
        which = Which.Plain(
            model_id=str(folder), from_uqff=sorted(map(str, folder.glob("*.uqff"))), dtype=ModelDType.F32
        )
        try:
            with waiting("Loading the model"):
                self._runner = Runner(which=which, prefix_cache_n=4, token_source="none")
        except (ValueError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise AccessError(f"Could not load {folder} ({cause}). Delete that folder, and it is made again.") from None

    def write(self, request: Request) -> Generator[Piece]:
        from mistralrs import ChatCompletionRequest

        chat_request = ChatCompletionRequest(
            model="default",
            messages=convert_to_openai_messages(request.messages),
            stream=True,
            enable_thinking=request.think,
            temperature=request.temperature,
            max_tokens=request.max_tokens,
            **({"grammar": request.pattern, "grammar_type": "regex"} if request.pattern else {}),
        )
        with self._lock:  # Waiting in line is not part of the call's time.
            deadline = time.monotonic() + request.timeout
            for number, chunk in enumerate(self._runner.send_chat_completion_request(chat_request), 1):
                if time.monotonic() > deadline:
                    raise TimeoutError
                read, written = (
                    (chunk.usage.prompt_tokens, chunk.usage.completion_tokens) if chunk.usage else (0, number)
                )
                yield Piece(chunk.choices[0].delta.content or "", read, written, chunk.choices[0].finish_reason)


def quantise(source: Path, target: Path) -> None:
    """Write a 4-bit copy, in a process of its own, so that its peak of memory is given back."""
    target.mkdir()
    with waiting("Making the 4-bit copy, once"):
        child = Child(__file__, environment=os.environ | {"RUST_LOG": "error"})
        child.process.communicate(json.dumps([str(source), str(target)]).encode())
    if child.process.returncode:
        raise AccessError(f"Could not load the model in {source}: {child.failure()}")
    for file in _template_files(target):
        text = file.read_text(encoding="utf-8")
        if file.suffix == ".jinja":
            text = undated(text)
        elif isinstance((config := json.loads(text)).get("chat_template"), str):
            text = json.dumps(config | {"chat_template": undated(config["chat_template"])})
        file.unlink()  # It may be a read-only copy.
        file.write_text(text, encoding="utf-8")


def _template_files(folder: Path) -> list[Path]:
    return [*folder.glob("chat_template.jinja"), *folder.glob("tokenizer_config.json")]


if __name__ == "__main__":
    from mistralrs import ModelDType, Runner, Which

    weights, copy = json.load(sys.stdin)
    # Reading the weights as bfloat16 lowers the peak by a third.
    which = Which.Plain(model_id=weights, write_uqff=f"{copy}/model.uqff", dtype=ModelDType.BF16)
    Runner(which=which, in_situ_quant="Q4K", token_source="none")
