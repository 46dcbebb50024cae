"""The converted model in onnxruntime, with the keys and values of the tokens that it has read.

OpenVINO GenAI 2026.4 wrote half as fast and needs PyTorch to convert; onnxruntime-genai 0.18 cannot convert SmolLM3.
"""

import math
import os
from pathlib import Path

import numpy as np
import onnxruntime
import psutil
from numpy.typing import NDArray

from kemrp.models.runtimes.architecture import Architecture
from kemrp.models.runtimes.protocol import GRAPH_FILE, REPLIES_AT_ONCE, cache_names

CACHED_TOKENS = 6400
"""Tokens that all slots together have room for: 0.9 GB for the default model. One reply alone may need more."""
_CAPACITY_STEP = 200
"""A slot's room changes by this many tokens at a time, since each change copies the cache."""


class Transformer:
    """Its cache is a row of slots, each for one text, and all with the same room. More room means fewer slots."""

    def __init__(self, folder: Path) -> None:
        self.architecture = Architecture.read(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _cores()
        # A thread that spins while it waits would slow the others badly whenever another program is busy.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The graph is written in its final form, and memory that was planned for one shape is of no use to the next.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])
        names = [name for layer in range(self.architecture.layers) for name in cache_names(layer)]
        self._capacity, self._cache = 0, {name: self._empty_cache(0, 0) for name in names}
        self.slots: list[list[int]] = []
        """The tokens that each slot has read. To make it forget the last ones, delete them here."""

    @staticmethod
    def slots_for(length: int) -> int:
        """How many slots there are when the longest text has this many tokens."""
        return max(1, CACHED_TOKENS // _capacity_for(length))

    def make_room(self, length: int) -> None:
        """Fit the slots to texts of up to this many tokens. Slots at the end, and longer texts' ends, may be lost."""
        if (capacity := _capacity_for(length)) == self._capacity:
            return
        count = self.slots_for(length)
        kept = [tokens[:capacity] for tokens in self.slots[:count]]
        for name, old in self._cache.items():
            self._cache[name] = new = self._empty_cache(count, capacity)
            for slot, tokens in enumerate(kept):
                new[slot, :, : len(tokens)] = old[slot, :, : len(tokens)]
        self._capacity, self.slots = capacity, kept + [[] for _ in range(count - len(kept))]

    def copy(self, source: int, target: int, length: int) -> None:
        """Make a slot hold the first tokens of another."""
        if source != target:
            for cache in self._cache.values():
                cache[target, :, :length] = cache[source, :, :length]
        self.slots[target] = self.slots[source][:length]

    def swap(self, one: int, other: int) -> None:
        length = max(len(self.slots[one]), len(self.slots[other]))
        if one != other:
            for cache in self._cache.values():
                cache[[one, other], :, :length] = cache[[other, one], :, :length]
        self.slots[one], self.slots[other] = self.slots[other], self.slots[one]

    def read(self, first_slot: int, tokens: list[list[int]], scored: int = 1) -> NDArray[np.float32]:
        """Add tokens to neighbouring slots, and give the logits that follow each slot's last `scored` tokens.

        onnxruntime's attention takes either several tokens for one slot, or one token each for several.
        """
        rows = slice(first_slot, first_slot + len(tokens))
        for held, new in zip(self.slots[rows], tokens, strict=True):
            held.extend(new)
        lengths = np.array([len(held) for held in self.slots[rows]], np.int32)
        inputs = {
            "tokens": np.array(tokens, np.int64),
            "last_positions": lengths - 1,
            "longest": np.array(lengths.max()),
            "first_scored": np.array([-scored], np.int64),
        }
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        for name, cache in self._cache.items():  # With one buffer for both, only the new tokens are written.
            buffer = ("cpu", 0, np.float32, cache[rows].shape, cache[rows].ctypes.data)
            binding.bind_input(f"past.{name}", *buffer)
            binding.bind_output(f"present.{name}", *buffer)
        self._session.run_with_iobinding(binding)
        return np.array(binding.get_outputs()[0].numpy())

    def _empty_cache(self, slots: int, capacity: int) -> NDArray[np.float32]:
        return np.zeros((slots, self.architecture.key_value_heads, capacity, self.architecture.head_size), np.float32)


def _capacity_for(length: int) -> int:
    rounded_up = math.ceil(length / _CAPACITY_STEP) * _CAPACITY_STEP
    return max(CACHED_TOKENS // REPLIES_AT_ONCE, rounded_up)


def _cores() -> int:
    """Two threads on one core are slower than one."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(psutil.cpu_count(logical=False) or allowed, allowed)
