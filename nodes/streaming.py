"""What is streamed of a model call: the readable steps of a solution, or nothing at all."""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessageChunk
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config, merge_configs, set_config_context
from langgraph.graph.message import push_message

from kemrp.models.chat import Completion
from kemrp.prompts.reply_parsing import steps_so_far

Result = TypeVar("Result")


class _StepRelay(BaseCallbackHandler):
    """Puts the steps in a reply on the workflow's `messages` stream, in place of its raw tokens."""

    def __init__(self) -> None:
        self._reply, self._sent, self._id = "", "", str(uuid4())

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        self._reply = ""

    def on_llm_new_token(self, token: Any, **_: Any) -> None:
        self._reply += token if isinstance(token, str) else AIMessageChunk(content=token).text
        self.send(steps_so_far(self._reply))

    def send(self, steps: str) -> None:
        """A second try that begins as the first did repeats nothing. One that differs begins a new line."""
        if self._sent.startswith(steps):
            return
        new_text = steps.removeprefix(self._sent) if steps.startswith(self._sent) else f"\n{steps}"
        self._sent = steps
        push_message(AIMessageChunk(content=new_text, id=self._id), state_key=None)


def with_steps_streamed(call: Callable[[], Completion]) -> Completion:
    relay = _StepRelay()
    with set_config_context(merge_configs(ensure_config(), RunnableConfig(callbacks=[relay]))) as context:
        completion = context.run(call)
    relay.send(steps_so_far(completion.text))  # Some models send no tokens on the way.
    return completion


def without_streaming(work: Callable[[], Result]) -> Result:
    """Does the work outside the running workflow, so that none of its streams and callbacks learns of it."""
    with set_config_context(RunnableConfig()) as context:
        return context.run(work)
