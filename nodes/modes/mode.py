"""What every mode provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from kemrp.core.settings import Options
from kemrp.kg.retrieval.retriever import Match, Retriever
from kemrp.models.profiles import Profile
from kemrp.nodes.state import State
from kemrp.nodes.styles import STYLES
from kemrp.nodes.styles.style import Style
from kemrp.prompts.templates import Calls

if TYPE_CHECKING:
    from kemrp.nodes.toolkit import Toolkit


class Filtered(NamedTuple):
    """The outcome of one round."""

    added: list[Match]
    """The neighbours that were considered."""
    kept: list[Match]
    note: str = ""


def skip(state: State, toolkit: "Toolkit") -> State:
    """A stage that does nothing."""
    return {}


@dataclass(frozen=True, kw_only=True)
class Mode:
    """A function for each stage. `dataclasses.replace` makes a new mode from an old one."""

    keywords: Callable[[State, "Toolkit"], State]
    match: Callable[[State, Retriever], list[Match]]
    wants_another_round: Callable[[State], bool]
    """Asked after each round, until there have been as many as the setting `rounds`."""
    filter: Callable[[State, "Toolkit", list[Match]], Filtered]
    endpoints: Callable[[State, "Toolkit"], State]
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
        independent = options.samples // 3 + (options.samples % 3 == 2)
        calls[style.prompt] += options.samples - 1 - independent
        if independent:
            calls[STYLES[profile.style].independent_prompt] = independent
        if options.repair and style.repair_prompt:
            calls[style.repair_prompt] = 0
        return calls
