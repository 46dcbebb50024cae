"""What the conversion, the model's process and its caller agree on."""

from dataclasses import dataclass

GRAPH_FILE = "model.onnx"
WEIGHTS_FILE = "weights.bin"
REPLIES_AT_ONCE = 16


def cache_names(layer: int) -> tuple[str, str]:
    return f"{layer}.key", f"{layer}.value"


@dataclass(frozen=True, kw_only=True)
class Order:
    """A reply that the model's process is to write."""

    prompt: str
    max_tokens: int
    timeout: float
    temperature: float = 0.0
    seed: int | None = None
    pattern: str | None = None


@dataclass(frozen=True)
class Piece:
    """The next part of a reply. The counts are totals so far."""

    text: str
    input_tokens: int
    output_tokens: int
    finish_reason: str | None = None
    """`stop`, `length`, `timeout`, or `refused` with the cause as the text."""
