"""What tokens cost: a price that the user gives, or one from the genai-prices library, which works offline."""

import re
from functools import cache
from typing import NamedTuple

from kemrp.core.errors import InputError

_LISTED_PROVIDERS = ("openai", "deepseek", "azure", "openrouter")
_PROBE_TOKENS = 1000
"""A small request, since some prices rise for very long ones."""


class Price(NamedTuple):
    """For a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 10**6


def read_price(text: str) -> Price:
    """
    >>> read_price("$0.30, $1.20")
    Price(input=0.3, output=1.2)
    """
    if not (found := re.fullmatch(r"\s*\$?(\d*\.?\d+)\s*[,/ ]\s*\$?(\d*\.?\d+)\s*", text)):
        raise InputError(f"--price takes the prices of a million input and output tokens, as 0.3,1.2, not {text!r}.")
    return Price(float(found[1]), float(found[2]))


@cache
def listed_price(model: str) -> Price | None:
    """In US dollars, for `provider:name`. None for a model on one's own server, and for one that is not listed."""
    provider, _, name = model.partition(":")
    if provider not in _LISTED_PROVIDERS:
        return None
    from genai_prices import Usage, calc_price  # Slow to load.

    try:
        found = calc_price(Usage(input_tokens=_PROBE_TOKENS, output_tokens=_PROBE_TOKENS), name, provider_id=provider)
    except LookupError:
        return None
    return Price(*(float(each * 10**6 / _PROBE_TOKENS) for each in (found.input_price, found.output_price)))
