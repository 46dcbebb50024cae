"""What tokens cost: a price that the user gives, or one from the genai-prices library, which works offline."""

import re
from datetime import UTC, datetime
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


_NOT_IN_THE_LIBRARY = {"qwen:qwen3.8-flash": Price(0.15, 0.47)}


def read_price(text: str) -> Price:
    """The prices that `--price` gives.

    >>> read_price("$0.30, $1.20")
    Price(input=0.3, output=1.2)
    """
    if not (found := re.fullmatch(r"\s*\$?(\d*\.?\d+)\s*[,/ ]\s*\$?(\d*\.?\d+)\s*", text)):
        raise InputError(f"--price takes the prices of a million input and output tokens, as 0.3,1.2, not {text!r}.")
    return Price(float(found[1]), float(found[2]))


@cache
def listed_price(model: str) -> Price | None:
    """In US dollars, for `provider:name`. None for a model on one's own server, and for one that is not listed.

    Where the price changes with the hour it is the day's highest, so that a run never spends more than it counts.
    """
    provider, _, name = model.partition(":")
    if provider not in _LISTED_PROVIDERS:
        return _NOT_IN_THE_LIBRARY.get(model)
    from genai_prices import Usage, calc_price  # Slow to load.

    probe = Usage(input_tokens=_PROBE_TOKENS, output_tokens=_PROBE_TOKENS)
    hours = [datetime.now(UTC).replace(hour=hour, minute=30) for hour in range(24)]
    try:
        prices = [calc_price(probe, name, provider_id=provider, genai_request_timestamp=hour) for hour in hours]
    except LookupError:
        return None
    found = max(prices, key=lambda price: price.total_price)
    return Price(*(float(each * 10**6 / _PROBE_TOKENS) for each in (found.input_price, found.output_price)))
