"""What a local chat model needs of its runtime."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from kemrp.models.chat import Request


@dataclass(frozen=True)
class Piece:
    """The next part of a reply. The counts are totals so far."""

    text: str
    input_tokens: int
    output_tokens: int
    finish_reason: str | None = None


class Runtime(Protocol):
    replies_at_once: int
    can_think: bool

    def write(self, request: Request) -> Generator[Piece]:
        """The reply as it is written. Closing the generator stops the model. Raises TimeoutError when late."""
