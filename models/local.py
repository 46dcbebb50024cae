"""A chat model that runs in this process, with no key."""

import importlib.util
import logging
import os
import threading
import time
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig

from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.models import hub
from kemrp.models.chat import Chat, Request
from kemrp.models.providers import ModelChoice
from kemrp.models.quantise import copy_folder, quantise

DEFAULT_MODELS = ("Qwen/Qwen3-1.7B", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
_runner_lock = threading.RLock()
log = logging.getLogger("kemrp")


class _Runtime(BaseChatModel):
    model_name: str
    runner: Any

    @property
    def _llm_type(self) -> str:
        return "mistralrs"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **fields: Any,
    ) -> ChatResult:
        from mistralrs import ChatCompletionRequest

        timeout = fields.pop("timeout")
        deadline, parts = time.monotonic() + timeout, []
        # Streaming is what lets the deadline and Ctrl-C stop the model.
        request = ChatCompletionRequest(
            model="default", messages=convert_to_openai_messages(messages), stream=True, enable_thinking=False, **fields
        )
        for chunk in self.runner.send_chat_completion_request(request):
            parts.append(chunk.choices[0].delta.content or "")
            if time.monotonic() > deadline:
                raise ModelError(f"local:{self.model_name} timed out: no answer within {timeout:g} s (--timeout).")
        read, written = chunk.usage.prompt_tokens, chunk.usage.completion_tokens
        message = AIMessage(
            "".join(parts),
            response_metadata={"finish_reason": chunk.choices[0].finish_reason, "model_name": self.model_name},
            usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


class LocalChat(Chat):
    parallel_calls = 1
    small = True

    def __init__(self, name: str = "") -> None:
        if importlib.util.find_spec("mistralrs") is None:
            raise AccessError(
                "The local model's runtime, mistralrs, has no build for this platform. Use --model deepseek, qwen or "
                "openai with a key, or Ollama: --model compatible:NAME --base-url http://localhost:11434/v1."
            )
        with _runner_lock:
            name, folder = _prepare(name)
            runtime = _Runtime(model_name=name, runner=_load(folder), cache=False)
        super().__init__(runtime, ModelChoice(provider="local", name=name))
        self.english_only = "smollm2" in name.lower()

    def _send(self, request: Request, config: RunnableConfig, seconds: float) -> BaseMessage:
        with _runner_lock:  # A runner serves one thread at a time. Waiting in line is not part of the call's time.
            return self.model.invoke(request.messages, config, **self._arguments(request, seconds))

    def _arguments(self, request: Request, seconds: float) -> dict[str, Any]:
        fields = {"temperature": request.temperature, "max_tokens": request.max_tokens, "timeout": request.timeout}
        return fields | ({"grammar": request.pattern, "grammar_type": "regex"} if request.pattern else {})


def _prepare(name: str) -> tuple[str, Path]:
    """The model's name and its quantised copy. A default that is already here wins, so later starts need no network."""
    if name.startswith((".", "/", "~")) or (name and Path(name).is_dir()):
        source = Path(name).expanduser()
        if not (source / "config.json").is_file() or not any(source.glob("*.safetensors")):
            raise InputError(f"{name} is not a model's folder: it needs config.json and safetensors weights.")
        quantise(source, target := copy_folder(str(source)))
        return name, target
    candidates = (name,) if name else DEFAULT_MODELS
    for candidate in candidates:
        if (target := copy_folder(candidate)).exists():
            return candidate, target
    for candidate in candidates:
        try:
            source = hub.download(candidate)
            break
        except AccessError:
            if candidate == candidates[-1]:
                raise
            log.info("The hub did not serve %s; trying the next model.", candidate)
    quantise(source, target := copy_folder(candidate))
    return candidate, target


@cache
def _load(folder: Path) -> Any:
    os.environ.setdefault("RUST_LOG", "off")  # The runtime has no other switch for its console log.
    from mistralrs import ModelDType, Runner, Which

    # On a CPU, float32 activations are half as fast again as 16-bit ones, in the same memory.
    which = Which.Plain(model_id=str(folder), from_uqff=sorted(map(str, folder.glob("*.uqff"))), dtype=ModelDType.F32)
    try:
        return Runner(which=which, prefix_cache_n=4, token_source="none")
    except (ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise AccessError(f"Could not load {folder} ({cause}). Delete that folder, and it is made again.") from None
