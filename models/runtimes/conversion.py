"""A 4-bit GGUF copy of a SmolLM model, made from its makers' weights a few rows at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from kemrp.core.progress import waiting
from kemrp.models.downloads.safetensors import Tensor, tensors_in

Kind = gguf.GGMLQuantizationType
_SMOLLM2_SPLITTER = [
    {"type": "Digits", "individual_digits": True},
    {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True},
]


def can_convert(folder: Path) -> bool:
    """llama.cpp must be told how a tokenizer splits text, and we know that of SmolLM2 and SmolLM3 only."""
    config = json.loads((folder / "config.json").read_bytes())
    unusual = ("rope_scaling", "rope_parameters", "attention_bias", "mlp_bias", "quantization_config")
    if any(map(config.get, unusual)) or not (folder / "tokenizer.json").exists():
        return False
    if config.get("model_type") == "llama":
        splitter = json.loads((folder / "tokenizer.json").read_bytes()).get("pre_tokenizer") or {}
        return splitter.get("pretokenizers") == _SMOLLM2_SPLITTER
    return bool(config.get("model_type") == "smollm3")


def convert(folder: Path, target: Path) -> None:
    config, tensors = json.loads((folder / "config.json").read_bytes()), tensors_in(folder)
    architecture = gguf.MODEL_ARCH[config["model_type"].upper()]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, config["model_type"])
    with waiting("Making the 4-bit copy, once") as wait:
        _add_shape(writer, config)
        _add_tokenizer(writer, folder, config)
        tensors = {new: each for old, each in tensors.items() if (new := names.get_name(old, try_suffixes=[".weight"]))}
        for name, tensor in tensors.items():
            size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind := _kind(name, tensor))))
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
        try:
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            for number, (name, tensor) in enumerate(tensors.items()):
                wait.done = f"{number} of {len(tensors)} tensors"
                writer.write_tensor_data(np.concatenate(list(_quantised(name, tensor, head_size))))
        finally:
            writer.close()


def _kind(name: str, tensor: Tensor) -> Kind:
    """The table that chooses each token keeps eight bits."""
    return Kind.F32 if len(tensor.shape) == 1 else Kind.Q4_0 if name.startswith("blk.") else Kind.Q8_0


def _quantised(name: str, tensor: Tensor, head_size: int) -> Iterator[NDArray[Any]]:
    if len(tensor.shape) == 1:
        yield tensor.read()
        return
    for start in range(0, tensor.shape[0], head_size):
        rows = tensor.read(slice(start, start + head_size))
        if name.endswith(("attn_q.weight", "attn_k.weight")):  # llama.cpp rotates adjacent rows, not a head's halves.
            rows = rows.reshape(2, head_size // 2, -1).swapaxes(0, 1).reshape(head_size, -1)
        yield gguf.quants.quantize(rows, _kind(name, tensor))


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = (
            added["content"],
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED,
        )
    rows = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe" if config["model_type"] == "smollm3" else "smollm")
    writer.add_token_list([text for text, _ in rows])
    writer.add_token_types([kind for _, kind in rows])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
