"""The shape of a model of the Llama family, as its config.json gives it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3", "smollm3")
LONGEST_CONTEXT = 12_288
"""Tokens of one prompt with its reply: room for a reply that thinks."""


class UnsupportedModel(ValueError):
    pass


@dataclass(frozen=True, kw_only=True)
class Architecture:
    layers: int
    heads: int
    key_value_heads: int
    head_size: int
    vocabulary_size: int
    context: int
    norm_epsilon: float
    rotating_layers: list[bool]
    """Whether each layer marks positions by rotation. SmolLM3 leaves that out of every fourth."""
    rotation_frequencies: NDArray[np.float64]

    @classmethod
    def read(cls, folder: Path) -> Self:
        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") not in MODEL_TYPES:
            raise UnsupportedModel(f"its type is {config.get('model_type')}, and not one of {', '.join(MODEL_TYPES)}")
        if config.get("quantization_config"):
            raise UnsupportedModel("its weights are already quantised")
        if config.get("hidden_act", "silu") != "silu":
            raise UnsupportedModel(f"its activation is {config['hidden_act']}")
        layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
        head_size = config.get("head_dim") or config["hidden_size"] // heads
        # Within a sliding window, attention is the same as with none.
        window = config.get("sliding_window") if config.get("use_sliding_window", True) else None
        return cls(
            layers=layers,
            heads=heads,
            key_value_heads=config.get("num_key_value_heads") or heads,
            head_size=head_size,
            vocabulary_size=config["vocab_size"],
            context=min(LONGEST_CONTEXT, config["max_position_embeddings"], window or LONGEST_CONTEXT),
            norm_epsilon=config["rms_norm_eps"],
            rotating_layers=[bool(rotates) for rotates in config.get("no_rope_layers") or [True] * layers],
            rotation_frequencies=_rotation_frequencies(config, head_size),
        )


def _rotation_frequencies(config: dict[str, Any], head_size: int) -> NDArray[np.float64]:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    base = rope.get("rope_theta") or config.get("rope_theta", 10_000)
    frequencies: NDArray[np.float64] = float(base) ** (-np.arange(0, head_size, 2) / head_size)
    kind = rope.get("rope_type") or rope.get("type") or "default"
    if kind == "default":
        return frequencies
    if kind != "llama3":
        raise UnsupportedModel(f"it scales positions by {kind}")
    # Llama 3 slows the waves that turn only a few times within its first context, and blends in between.
    turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
    scale = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [1 / rope["factor"], 1])
    return np.asarray(frequencies * scale)
