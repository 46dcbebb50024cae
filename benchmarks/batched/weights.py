"""The local model's 4-bit weights, unchanged in value, in the tiles that forward.c reads."""

from pathlib import Path

import gguf
import numpy as np

from benchmarks.llama_server import convert

LAYERS = 24
MATRICES = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")


def tiled(
    values: np.ndarray, scales: np.ndarray, minimums: np.ndarray, scale: np.ndarray, minimum: np.ndarray
) -> bytes:
    """Each array is indexed by row and by block of 256 columns. In a tile, a 32-bit lane belongs to one row."""

    def lanes(array: np.ndarray, kind: str) -> np.ndarray:
        words = np.ascontiguousarray(array, kind).reshape(*scale.shape, -1).view("<u4")
        return words.reshape(-1, 2, 16, *words.shape[1:]).transpose(0, 3, 4, 1, 2)

    halves = lanes(values, "u1")
    parts = [halves[..., 0, :] | halves[..., 1, :] << 4, lanes(scales.repeat(2, -1), "<i2"), lanes(minimums, "<i2")]
    parts += [lanes(scale, "<f4"), lanes(minimum, "<f4")]
    return np.concatenate([part.reshape(*part.shape[:2], -1) for part in parts], -1).tobytes()


def from_q4k(data: np.ndarray) -> bytes:
    blocks = data.reshape(len(data), -1, 144)
    scales, minimums = gguf.quants.Q4_K.get_scale_min(blocks[..., 4:16].reshape(-1, 12))
    packed = blocks[..., 16:].reshape(-1, 4, 32)
    factors = blocks[..., :4].copy().view("<f2")
    return tiled(np.stack([packed & 15, packed >> 4], 2), scales, minimums, factors[..., 0], factors[..., 1])


def rough(matrix: np.ndarray) -> bytes:
    """A 4-bit copy of the 6-bit output layer. It only shortlists the tokens, which are then scored exactly."""
    groups = matrix.reshape(len(matrix), -1, 8, 32)
    steps = np.abs(groups).max(-1) / 7.5
    scale = steps.max(-1) / 63 + 1e-12
    scales = np.ceil(steps / scale[..., None]).clip(1, 63)
    values = np.rint(groups / (scales * scale[..., None])[..., None] + 7.5).clip(0, 15)
    return tiled(values, scales, scales, scale, 7.5 * scale)


def prepare(model: Path, folder: Path) -> None:
    convert(model, weights := folder / "model.gguf")
    tensors = {tensor.name.removesuffix(".weight"): tensor for tensor in gguf.GGUFReader(weights).tensors}
    embeddings = gguf.dequantize(tensors["token_embd"].data, tensors["token_embd"].tensor_type)
    with (folder / "tiles").open("wb") as file:
        file.writelines(from_q4k(tensors[f"blk.{layer}.{name}"].data) for layer in range(LAYERS) for name in MATRICES)
        file.write(rough(embeddings))
    norms = [f"blk.{layer}.{name}_norm" for layer in range(LAYERS) for name in ("attn", "ffn")] + ["output_norm"]
    np.savez(folder / "rest.npz", embeddings=embeddings, norms=[tensors[name].data for name in norms])
    weights.unlink()
