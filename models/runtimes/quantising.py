"""Weights as small whole numbers with one scale a block, laid out for onnxruntime's MatMulNBits."""

import numpy as np
from numpy.typing import NDArray

BLOCK = 32
"""Weights that share a scale. Larger blocks are faster, and less exact."""


def quantise(rows: NDArray[np.float32], bits: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The packed levels and the scale of each block. A weight is about `(level - 2 ** (bits - 1)) * scale`."""
    blocks = np.pad(rows, [(0, 0), (0, -rows.shape[1] % BLOCK)]).reshape(len(rows), -1, BLOCK)
    zero = 2 ** (bits - 1)
    # There is one more level below zero than above, so the scale's sign sends the largest weight there.
    scales = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=2, keepdims=True), axis=2) / -zero
    levels = (blocks / np.where(scales == 0, 1, scales) + (zero + 0.5)).clip(0, 2 * zero - 1).astype(np.uint8)
    if bits == 4:
        levels = levels[..., ::2] | levels[..., 1::2] << 4
    return levels, scales[..., 0]
