"""What a node works with, beside the state: the toolkit, and the mode that says how its stage is done."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from langchain_core.runnables import RunnableLambda
from langgraph.config import get_stream_writer

from kemrp.core.settings import Options
from kemrp.core.solution import Usage
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.retrieval.retriever import Match, Retriever
from kemrp.models.chat import Completion, Request
from kemrp.models.profiles import Profile
from kemrp.nodes.resources import Resources
from kemrp.nodes.state import State
from kemrp.nodes.streaming import with_steps_streamed
from kemrp.nodes.styles import STYLES
from kemrp.nodes.styles.style import Style
from kemrp.prompts.reply_parsing import Reply, read_reply
from kemrp.prompts.templates import Calls, Question

Result = TypeVar("Result")


@dataclass(frozen=True)
class Toolkit:
    resources: Resources
    options: Options
    mode_named: Callable[[str], "Mode"]
    """Given, and not imported, since the modes are made of nodes that use a toolkit."""
    usage: Usage = field(default_factory=Usage)
    """Counts every reply, so that the cost of a failed run is known too."""
    streams: bool = False
    """Whether the steps of a solution go to the caller's stream. Those of a tool must not reach its host's."""

    @property
    def profile(self) -> Profile:
        return self.resources.chat.profile

    @property
    def starting_mode(self) -> str:
        """A small model is a poor judge of concepts, so by default it skips the calls of `full`."""
        if self.options.model_fields_set & {"mode", "rounds"} or not self.profile.small:
            return self.options.mode
        return "fast"

    def mode(self, state: State) -> "Mode":
        """The state names it, so a run that is resumed under other settings keeps its mode."""
        return self.mode_named(state["mode"])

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
        if self.streams and question.prompt.may_think:
            return with_steps_streamed(lambda: self.sample(question, streamed=True))
        return self.sample(question)

    def sample(self, question: Question[Any], **fields: Any) -> Completion:
        """`fields` are those of a `Request`."""
        return self._send(Request.under(self.options, **question.request_fields() | fields))

    def _send(self, request: Request) -> Completion:
        return self.resources.chat.complete(request, self.usage)


class Filtered(NamedTuple):
    """The outcome of one round."""

    added: list[Match]
    """The neighbours that were considered."""
    kept: list[Match]
    note: str = ""


def skip(state: State, toolkit: Toolkit) -> State:
    """A stage that does nothing."""
    return {}


@dataclass(frozen=True, kw_only=True)
class Mode:
    """A function for each stage. `dataclasses.replace` makes a new mode from an old one."""

    keywords: Callable[[State, Toolkit], State]
    match: Callable[[State, Retriever], list[Match]]
    wants_another_round: Callable[[State], bool]
    """Asked after each round, until there have been as many as the setting `rounds`."""
    filter: Callable[[State, Toolkit, list[Match]], Filtered]
    endpoints: Callable[[State, Toolkit], State]
    """May change `head` and `tail`, which prerequisite order has chosen."""
    path_candidates: int
    brief: Callable[[State, Retriever], State]
    """Chooses what the model is shown: `shown`, `shown_paths` and `example`."""
    calls: Callable[[Options], Calls]
    """The model calls of the stages above, with every round run."""
    style: Callable[[Profile], Style] = lambda profile: STYLES[profile.style]

    def all_calls(self, options: Options, profile: Profile) -> Calls:
        """With the calls that solve, if every sample is drawn. Stored runs hash the prompts in this order."""
        style = self.style(profile)
        calls = {style.prompt: 1} | self.calls(options)
        independent = len(range(1, options.samples, 3))  # Tries 1, 4, 7 and so on: see `voting.tries.kind_of`.
        calls[style.prompt] += options.samples - 1 - independent
        if independent:
            calls[STYLES[profile.style].independent_prompt] = independent
        if options.repair and style.repair_prompt:
            calls[style.repair_prompt] = 0
        return calls


def span(name: str, work: Callable[[], Result], **inputs: object) -> Result:
    """Do the work as a step of its own in the trace."""
    step: RunnableLambda[object, Result] = RunnableLambda(lambda _: work(), name=name)
    return step.invoke(inputs)


def progress(message: str) -> None:
    logging.getLogger("kemrp").info("%s", message, extra={"passing": True})
    emit({"stage": message})


def emit(event: dict[str, str]) -> None:
    """Sends the event to the `custom` stream of the workflow that is running, if there is one."""
    with suppress(RuntimeError, KeyError):
        get_stream_writer()(event)
