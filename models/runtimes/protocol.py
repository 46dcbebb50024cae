"""What a local chat model needs of its runtime."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True, kw_only=True)
class Job:
    messages: list[dict[str, Any]]
    """In OpenAI's form."""
    temperature: float
    max_tokens: int
    timeout: float
    pattern: str | None = None
    seed: int | None = None
    think: bool = False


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

    def write(self, job: Job) -> Generator[Piece]:
        """The reply as it is written. Closing the generator stops the model. Raises TimeoutError when late."""
