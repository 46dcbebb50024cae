"""A 4-bit copy of a model as an ONNX graph, made from its makers' weights a few rows at a time.

The graph takes `tokens` (replies by new tokens), each reply's `last_positions`, the `longest` reply's length, and
each layer's past keys and values. It gives the `logits` of the new tokens from `first_scored` on.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from kemrp.core.progress import waiting
from kemrp.models.downloads.safetensors import Tensor, tensors_in
from kemrp.models.runtimes.architecture import Architecture
from kemrp.models.runtimes.protocol import GRAPH_FILE, WEIGHTS_FILE, cache_names
from kemrp.models.runtimes.quantising import BLOCK, quantise

_KEPT_FILES = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
)
_ONNXRUNTIME = "com.microsoft"
_ALIGNMENT = 65_536
"""Of each tensor in the file, so that it can be mapped, and let go, on its own on any system."""
_WEIGHTS_AT_ONCE = 65_536
"""So few that quantising them stays within the processor's cache."""


def convert(folder: Path, target: Path) -> None:
    architecture = Architecture.read(folder)
    target.mkdir()
    for name in _KEPT_FILES:
        if (folder / name).exists():
            shutil.copyfile(folder / name, target / name)
    with (target / WEIGHTS_FILE).open("wb") as weights:
        graph = _Graph(architecture, tensors_in(folder), weights)
        onnx.save(graph.build(), target / GRAPH_FILE)


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, architecture: Architecture, tensors: dict[str, Tensor], weights: BinaryIO) -> None:
        self._architecture, self._tensors, self._weights = architecture, tensors, weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> onnx.ModelProto:
        shape, embeddings = self._architecture, "model.embed_tokens"
        angles = np.outer(np.arange(shape.context), shape.rotation_frequencies)
        rotation = [self._store([wave(angles).astype(np.float32)]) for wave in (np.cos, np.sin)]
        table = self._store(rows.astype(np.float16) for rows in _pieces(self._tensors[f"{embeddings}.weight"]))
        hidden = self._node("Cast", [self._node("Gather", [table, "tokens"])], to=TensorProto.FLOAT)
        with waiting("Making the 4-bit copy, once") as wait:
            for layer in range(shape.layers):
                wait.done = f"{layer} of {shape.layers} layers"
                hidden = self._node("Add", [hidden, self._attention(hidden, layer, rotation)])
                hidden = self._node("Add", [hidden, self._feed_forward(hidden, layer)])
            scored = self._node("Slice", [hidden, "first_scored", self._integers(shape.context), self._integers(1)])
            # The table that chooses each token keeps eight bits.
            head = "lm_head" if "lm_head.weight" in self._tensors else embeddings
            self._node("Identity", [self._linear(self._norm(scored, "model.norm"), head, bits=8)], ["logits"])
        return self._model()

    def _model(self) -> onnx.ModelProto:
        value, shape = helper.make_tensor_value_info, self._architecture
        caches = [name for layer in range(shape.layers) for name in cache_names(layer)]
        cache_shape: list[str | int] = ["replies", shape.key_value_heads, "capacity", shape.head_size]
        inputs = [
            value("tokens", TensorProto.INT64, ["replies", "new"]),
            value("last_positions", TensorProto.INT32, ["replies"]),
            value("longest", TensorProto.INT32, []),
            value("first_scored", TensorProto.INT64, [1]),
            *(value(f"past.{name}", TensorProto.FLOAT, cache_shape) for name in caches),
        ]
        outputs = [
            value("logits", TensorProto.FLOAT, ["replies", "scored", shape.vocabulary_size]),
            *(value(f"present.{name}", TensorProto.FLOAT, cache_shape) for name in caches),
        ]
        graph = helper.make_graph(self._nodes, "model", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(_ONNXRUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=10)

    def _attention(self, hidden: str, layer: int, rotation: list[str]) -> str:
        shape, name = self._architecture, f"model.layers.{layer}.self_attn"
        normed = self._norm(hidden, f"model.layers.{layer}.input_layernorm")
        query, key, value = (
            self._norm_of_heads(self._linear(normed, f"{name}.{part}_proj"), f"{name}.{part}_norm") for part in "qkv"
        )
        rotates = shape.rotating_layers[layer]
        past, present = ([f"{time}.{cache}" for cache in cache_names(layer)] for time in ("past", "present"))
        attended = self._node(
            "GroupQueryAttention",
            [query, key, value, *past, "last_positions", "longest", *(rotation if rotates else [])],
            [name, *present],
            domain=_ONNXRUNTIME,
            num_heads=shape.heads,
            kv_num_heads=shape.key_value_heads,
            do_rotary=int(rotates),
        )
        return self._linear(attended, f"{name}.o_proj")

    def _feed_forward(self, hidden: str, layer: int) -> str:
        name = f"model.layers.{layer}"
        normed = self._norm(hidden, f"{name}.post_attention_layernorm")
        silu = self._node("QuickGelu", [self._linear(normed, f"{name}.mlp.gate_proj")], domain=_ONNXRUNTIME, alpha=1.0)
        gated = self._node("Mul", [silu, self._linear(normed, f"{name}.mlp.up_proj")])
        return self._linear(gated, f"{name}.mlp.down_proj")

    def _norm(self, source: str, name: str) -> str:
        gains = self._store([self._tensors[f"{name}.weight"].read()])
        return self._node("SimplifiedLayerNormalization", [source, gains], epsilon=self._architecture.norm_epsilon)

    def _norm_of_heads(self, source: str, name: str) -> str:
        """Qwen3 normalises each head's query and key."""
        if f"{name}.weight" not in self._tensors:
            return source
        heads = self._node("Reshape", [source, self._integers(0, 0, -1, self._architecture.head_size)])
        return self._node("Reshape", [self._norm(heads, name), self._integers(0, 0, -1)])

    def _linear(self, source: str, name: str, bits: int = 4) -> str:
        tensor = self._tensors[f"{name}.weight"]
        levels, scales = zip(*(quantise(rows, bits) for rows in _pieces(tensor)), strict=True)
        product = self._node(
            "MatMulNBits",
            [source, self._store(levels), self._store(scales)],
            domain=_ONNXRUNTIME,
            N=tensor.shape[0],
            K=tensor.shape[1],
            bits=bits,
            block_size=BLOCK,
            accuracy_level=4,  # Multiplies in 8-bit integers.
        )
        bias = self._tensors.get(f"{name}.bias")
        return self._node("Add", [product, self._store([bias.read()])]) if bias else product

    def _node(self, operator: str, inputs: list[str], outputs: Sequence[str] = (), **attributes: Any) -> str:
        outputs = outputs or [f"{operator}.{len(self._nodes)}"]
        self._nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs[0]

    def _integers(self, *values: int) -> str:
        self._constants.append(numpy_helper.from_array(np.array(values, np.int64), f"constant.{len(self._constants)}"))
        return self._constants[-1].name

    def _store(self, pieces: Iterable[NDArray[Any]]) -> str:
        """Write one tensor, given as runs of its rows, to the file of weights."""
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        offset, rows = self._weights.tell(), 0
        for piece in pieces:
            self._weights.write(piece.tobytes())
            rows += len(piece)
        place = {"location": WEIGHTS_FILE, "offset": offset, "length": self._weights.tell() - offset}
        self._constants.append(
            TensorProto(
                name=f"constant.{len(self._constants)}",
                dims=[rows, *piece.shape[1:]],
                data_type=helper.np_dtype_to_tensor_dtype(piece.dtype),
                data_location=TensorProto.EXTERNAL,
                external_data=[onnx.StringStringEntryProto(key=key, value=str(value)) for key, value in place.items()],
            )
        )
        return self._constants[-1].name


def _pieces(tensor: Tensor) -> Iterator[NDArray[np.float32]]:
    count = max(1, _WEIGHTS_AT_ONCE // tensor.shape[1])
    return (tensor.read(slice(start, start + count)) for start in range(0, tensor.shape[0], count))
