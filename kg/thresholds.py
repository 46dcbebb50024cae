"""How sure a match must be, in each language."""

from dataclasses import dataclass

from kemrp.core.language import Language


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    keyword_cosine: float
    """A keyword matches a concept by cosine alone from here up."""
    found: float
    """The score at which a problem's text finds a concept."""
    confident: float
    """The score at which a concept is shown to the model without the model's own say."""


THRESHOLDS: dict[Language, Thresholds] = {
    "en": Thresholds(keyword_cosine=0.62, found=0.3, confident=0.85),
    "zh": Thresholds(keyword_cosine=0.86, found=0.4, confident=0.9),
}
