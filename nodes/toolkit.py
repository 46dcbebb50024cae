"""What a node works with, beside the state."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.runnables import RunnableLambda
from langgraph.config import get_stream_writer

from kemrp.core.settings import Options
from kemrp.core.solution import Usage
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.models.chat import Completion, Request
from kemrp.models.profiles import Profile
from kemrp.nodes.modes import mode_named
from kemrp.nodes.modes.mode import Mode
from kemrp.nodes.resources import Resources
from kemrp.nodes.state import State
from kemrp.nodes.styles.style import Style
from kemrp.prompts.reply_parsing import Reply, read_reply
from kemrp.prompts.templates import Question

Result = TypeVar("Result")


@dataclass(frozen=True)
class Toolkit:
    resources: Resources
    options: Options
    usage: Usage = field(default_factory=Usage)
    """Counts every reply, so that the cost of a failed run is known too."""
    streams: bool = False
    """Whether the tokens of a solution go to the caller's stream. Those of a tool must not reach its host's."""

    @property
    def profile(self) -> Profile:
        return self.resources.chat.profile

    @property
    def starting_mode(self) -> str:
        """A small model gains nothing from `full`, nor from seeing the bundled graphs: see docs/results.md."""
        if self.options.model_fields_set & {"mode", "rounds"} or not self.profile.small:
            return self.options.mode
        return "fast" if self.resources.has_own_graph else "direct"

    def mode(self, state: State) -> Mode:
        """The state names it, so a run that is resumed under other settings keeps its mode."""
        return mode_named(state["mode"])

    def style(self, state: State) -> Style:
        return self.mode(state).style(self.profile)

    def retriever(self, state: State) -> Retriever:
        return self.resources.retriever(state["language"], self.options.max_grade)

    def graph(self, state: State) -> ConceptGraph:
        return self.retriever(state).graph

    def ask(self, question: Question[Reply]) -> Reply:
        """The JSON in the model's reply."""
        completion = self.complete(question)
        return read_reply(completion.text, question.prompt.reply, completion.cut_off)

    def complete(self, question: Question[Any]) -> Completion:
        return self.sample(question, streamed=self.streams and question.prompt.may_think)

    def sample(self, question: Question[Any], **fields: Any) -> Completion:
        """`fields` are those of a `Request`."""
        return self._send(Request.under(self.options, **question.request_fields() | fields))

    def _send(self, request: Request) -> Completion:
        return self.resources.chat.complete(request, self.usage)


def span(name: str, work: Callable[[], Result], **inputs: object) -> Result:
    """Do the work as a step of its own in the trace."""
    step: RunnableLambda[object, Result] = RunnableLambda(lambda _: work(), name=name)
    return step.invoke(inputs)


def progress(message: str) -> None:
    logging.getLogger("kemrp").info("%s", message, extra={"passing": True})
    tell({"stage": message})


def tell(event: dict[str, str]) -> None:
    """To the `custom` stream of the workflow that is running, if there is one."""
    with suppress(RuntimeError, KeyError):
        get_stream_writer()(event)
