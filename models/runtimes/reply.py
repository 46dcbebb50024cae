"""One reply as it is written: choosing each token, and knowing when to end."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kemrp.models.runtimes.protocol import Order, Piece
from kemrp.models.runtimes.vocabulary import Vocabulary

_TOP_K = 50
_TOP_P = 0.95


class Reply:
    """Raises ValueError for an order that the model cannot take."""

    def __init__(self, order: Order, vocabulary: Vocabulary, context: int, send: Callable[[Piece], None]) -> None:
        self.tokens = vocabulary.encode(order.prompt)
        """The prompt, and what has been written so far."""
        self.has_ended = False
        self._prompt_length = len(self.tokens)
        if not 0 < self._prompt_length < context:
            raise ValueError(f"the prompt has {self._prompt_length:,} tokens, and its context holds {context:,}")
        self.limit = min(context, self._prompt_length + order.max_tokens)
        self._temperature, self._seconds_left, self._send = order.temperature, order.timeout, send
        self._random = np.random.default_rng(None if order.seed is None else order.seed % 2**64)
        self._matcher = vocabulary.matcher(order.pattern) if order.pattern else None
        self._end_tokens, self._decoder = vocabulary.end_tokens, vocabulary.tokenizer.decode_stream()

    def add_token(self, logits: NDArray[np.float32]) -> int:
        """Choose the next token by the model's logits, and send its text."""
        if self._matcher:
            logits = np.where(np.frombuffer(self._matcher.compute_logit_bias(), np.uint8), logits, -np.inf)
        token = sample(logits, self._temperature, self._random)
        self.tokens.append(token)
        if self._matcher and not self._matcher.consume_token(token):
            self._report(f"its pattern failed: {self._matcher.get_error()}", "refused")
        elif token in self._end_tokens:
            self._report("", "stop")
        else:
            self._report(self._decoder.step(token) or "", "length" if len(self.tokens) == self.limit else None)
        return token

    def charge(self, seconds: float) -> None:
        """Count the model's work on this reply against its timeout."""
        self._seconds_left -= seconds
        if self._seconds_left < 0 and not self.has_ended:
            self._report("", "timeout")

    def _report(self, text: str, finish_reason: str | None) -> None:
        self.has_ended = finish_reason is not None
        self._send(Piece(text, self._prompt_length, len(self.tokens) - self._prompt_length, finish_reason))


def sample(logits: NDArray[np.float32], temperature: float, random: np.random.Generator) -> int:
    """The likeliest token at temperature 0, and otherwise a draw among the likeliest few."""
    if not temperature:
        return int(logits.argmax())
    likeliest = np.argpartition(logits, -_TOP_K)[-_TOP_K:]
    likeliest = likeliest[np.argsort(-logits[likeliest])]
    weights = np.exp((logits[likeliest] - logits.max()).astype(np.float64) / temperature)
    kept = weights[: np.searchsorted(weights.cumsum(), _TOP_P * weights.sum()) + 1]
    return int(random.choice(likeliest[: len(kept)], p=kept / kept.sum()))
