"""A chat model that runs on this computer, with no key."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, cast

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableConfig

from kemrp.core.errors import ModelError
from kemrp.core.progress import waiting
from kemrp.core.threads import stop_if_cancelled
from kemrp.models.chat import RUNAWAY, Chat, Request
from kemrp.models.downloads.capacity import require_memory
from kemrp.models.downloads.weights import find_weights
from kemrp.models.profiles import profile_of
from kemrp.models.providers import ModelChoice
from kemrp.models.runaway import has_run_away
from kemrp.models.runtimes.protocol import WEIGHTS_FILE
from kemrp.models.runtimes.runtime import Runtime

_loaded: dict[Path, Runtime] = {}
_load_lock = threading.Lock()


class _Model(BaseChatModel):
    """A runtime as a LangChain model, whose callbacks get each token as it is written."""

    model_name: str
    runtime: Any

    @property
    def _llm_type(self) -> str:
        return "local"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **fields: Any,
    ) -> ChatResult:
        request = Request(messages=messages, **fields)
        try:
            return generate_from_stream(self._chunks(request, run_manager))
        except TimeoutError:
            late = f"local:{self.model_name} timed out: no answer within {request.timeout:g} s (--timeout)."
            raise ModelError(late) from None

    def _chunks(self, request: Request, run_manager: CallbackManagerForLLMRun | None) -> Iterator[ChatGenerationChunk]:
        text, reason = "", None
        with waiting("Writing", one_problem=True) as wait, closing(self.runtime.write(request)) as pieces:
            for piece in pieces:
                stop_if_cancelled()
                text, wait.done = text + piece.text, f"{piece.output_tokens} tokens"
                chunk = ChatGenerationChunk(message=AIMessageChunk(content=piece.text))
                if run_manager:
                    run_manager.on_llm_new_token(piece.text, chunk=chunk)
                yield chunk
                thinking = request.think or text.lstrip().startswith("<think>")
                if reason := piece.finish_reason or (RUNAWAY if has_run_away(text, thinking) else None):
                    break
        if reason is None:
            raise ModelError(f"local:{self.model_name} broke off its reply.")
        read, written = piece.input_tokens, piece.output_tokens
        ending = AIMessageChunk(
            content="",
            response_metadata={"finish_reason": reason, "model_name": self.model_name},
            usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
        )
        yield ChatGenerationChunk(message=ending)


class LocalChat(Chat):
    def __init__(self, name: str = "") -> None:
        with _load_lock:
            name, path = find_weights(name)
            runtime = _load(name, path)
        thinking_on: dict[str, Any] | None = {} if runtime.can_think else None
        super().__init__(
            _Model(model_name=name, runtime=runtime, cache=False),
            ModelChoice(provider="local", name=name),
            profile_of("local", name).but(at_once=runtime.replies_at_once, thinking_on=thinking_on),
        )

    def _seconds_allowed(self, request: Request) -> float:
        """The runtime applies the timeout itself, since time spent waiting for the processor must not count."""
        return math.inf

    def _send(self, request: Request, config: RunnableConfig, seconds: float) -> BaseMessage:
        pattern = request.pattern if self.profile.patterns and not request.think else None  # Thoughts match no pattern.
        fields = {name: getattr(request, name) for name in ("temperature", "max_tokens", "timeout", "seed", "think")}
        return cast(BaseMessage, self.model.invoke(request.messages, config, pattern=pattern, **fields))


def _load(name: str, path: Path) -> Runtime:
    if (path := path.absolute()) not in _loaded:
        require_memory(name, sum(file.stat().st_size for file in path.glob(WEIGHTS_FILE)))
        _loaded[path] = Runtime(path)
    return _loaded[path]
