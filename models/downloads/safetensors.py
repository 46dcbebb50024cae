"""Weights in safetensors files. The format's own library cannot give bfloat16 to NumPy, nor map a tensor."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


@dataclass(frozen=True)
class Tensor:
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def read(self, rows: slice | NDArray[np.int64] = slice(None)) -> NDArray[np.float32]:
        """The rows as float32. Only they are read from disk, and they leave memory with the array."""
        stored = np.memmap(self.file, _STORED_AS[self.dtype], "r", self.offset, self.shape)[rows]
        if self.dtype == "BF16":  # The upper half of a float32.
            return (np.asarray(stored, np.uint32) << 16).view(np.float32)
        return np.asarray(stored, np.float32)


def tensors_in(folder: Path) -> dict[str, Tensor]:
    """The floating-point tensors of a model's folder, by name."""
    tensors = {}
    for file in sorted(folder.glob("*.safetensors")):
        with file.open("rb") as opened:
            length = int.from_bytes(opened.read(8), "little")
            header = json.loads(opened.read(min(length, file.stat().st_size)))
        for name, entry in header.items():
            if entry.get("dtype") in _STORED_AS:
                offset = 8 + length + entry["data_offsets"][0]
                tensors[name] = Tensor(file, offset, entry["dtype"], tuple(entry["shape"]))
    return tensors
