"""What a node works with, beside the state."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableLambda

from kemrp.core.language import Language
from kemrp.core.settings import Mode, Options
from kemrp.core.solution import Usage
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.models.chat import Completion, Request
from kemrp.nodes.resources import Resources
from kemrp.nodes.state import State
from kemrp.prompts.reply_parsing import Reply, read_reply
from kemrp.prompts.templates import Prompt

Result = TypeVar("Result")


@dataclass(frozen=True)
class Toolkit:
    resources: Resources
    options: Options
    usage: Usage = field(default_factory=Usage)
    """Counts every reply, so that the cost of a failed run is known too."""
    use_graph: bool = True
    """False for the control that keeps only the prompt and the check."""
    alter: Callable[[State, Retriever], State] | None = None
    """For ablations and the placebo: gives other `shown`, `shown_paths` and `example` than the search found."""
    solving: bool = True
    """False for a run that ends with the concepts and paths."""

    @property
    def mode(self) -> Mode:
        """With a small model, the further calls of `full` refine the concepts but change no answer."""
        chosen = self.options.model_fields_set & {"mode", "rounds"}
        return self.options.mode if chosen or not self.solving or not self.resources.chat.small else "fast"

    def retriever(self, state: State) -> Retriever:
        return self.resources.retriever(state["language"], self.options.max_grade)

    def ask(self, prompt: Prompt[Reply], language: Language, pattern: str | None = None, **values: Any) -> Reply:
        completion = self.complete(prompt, prompt.messages(language, **values), pattern)
        return read_reply(completion.text, prompt.reply, completion.cut_off)

    def complete(self, prompt: Prompt[Any], messages: Sequence[BaseMessage], pattern: str | None) -> Completion:
        request = Request(
            messages=messages,
            name=f"{prompt.name} call",
            json_only=not prompt.steps_first,
            pattern=pattern,
            temperature=self.options.temperature,
            max_tokens=self.options.max_tokens,
            timeout=self.options.timeout,
            think=self.options.think and prompt.may_think,
        )
        return self.send(request)

    def send(self, request: Request) -> Completion:
        return self.resources.chat.complete(request, self.usage)


def span(name: str, work: Callable[[], Result], **inputs: object) -> Result:
    """Do the work as a step of its own in the trace."""
    step: RunnableLambda[object, Result] = RunnableLambda(lambda _: work(), name=name)
    return step.invoke(inputs)


def progress(message: str) -> None:
    logging.getLogger("kemrp").info("%s", message, extra={"passing": True})
