"""The numbers that matching was tuned to, on the tuning half of benchmarks/concepts.py."""

from dataclasses import dataclass
from typing import NamedTuple

from kemrp.core.language import Language


class Weights(NamedTuple):
    """What each sign adds to the logarithm of a concept's share of the evidence."""

    similarity: float
    """Mean cosine to the name, the rule and the problems."""
    text: float
    """Terms shared with all of the concept's text."""
    wording: float
    """Terms shared with its name, aliases and cues."""
    phrase: float
    """The rarest name, alias or cue that is found whole."""
    degree: float
    """The logarithm of its number of neighbours: a central concept is more often needed."""
    stories: float
    """The logarithm of its number of solved problems: a type that is often set has more."""


WEIGHTS = Weights(similarity=7.5, text=13.0, wording=5.5, phrase=1.4, degree=0.8, stories=1.0)
LEAST_LEAD = 2.0
"""How far a concept with no wording in the text must lead the median concept."""
LEAST_PART_OF_BEST_LEAD = 0.25
"""It also needs this part of the best concept's lead."""
TO_WHOLE = 0.3
"""The part of a concept's score that passes to what it is a part of."""
TO_NEIGHBOUR = 0.1
"""The part that passes along any other edge."""


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    keyword_cosine: float
    """A keyword matches a concept by cosine alone from here up."""
    confident: float
    """The certainty at which a concept whose wording is in the text counts as confident, and may be shown."""
    topic: float
    """A topic's name with none of a concept's wordings in it needs this cosine and overlap of terms, added up."""
    story: float
    """A solved problem is shown from this nearness up. About four in five validation problems reach it."""


THRESHOLDS: dict[Language, Thresholds] = {
    "en": Thresholds(keyword_cosine=0.7, confident=0.7, topic=0.77, story=0.49),
    "zh": Thresholds(keyword_cosine=0.86, confident=0.7, topic=0.85, story=0.6),
}
