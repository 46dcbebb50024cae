"""Serves the local model's own 4-bit weights with llama.cpp on loopback, to compare runtimes and to batch long runs.

    uv run --with xllamacpp --with gguf --with safetensors python benchmarks/llama_server.py [--port 8080] [--slots 8]

Run `kemrp solve --model local` once first. The blocks of weights are copied bit for bit. It knows SmolLM2 only.
"""

import argparse
import json
import os
import signal
import tempfile
from pathlib import Path

import gguf
import numpy as np
import safetensors
import xllamacpp

from kemrp.models.quantise import copy_folder

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    add_tokenizer(writer, folder)

    files = (folder / "model-0.uqff", folder / "residual.safetensors")
    stored = {name: tensor["data"] for file in files for name, tensor in safetensors.deserialize(file.read_bytes())}
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name in sorted(name for name in stored if name.endswith(".weight")):
        renamed = names.get_name(name, try_suffixes=[".weight"])
        if "norm" in name:  # bfloat16 is the upper half of a float32.
            writer.add_tensor(renamed, (np.frombuffer(stored[name], "<u2").astype("<u4") << 16).view("<f4"))
            continue
        rows, kind = (int.from_bytes(stored[f"{name}.{part}"][:4], "little") for part in ("shape", "dtype"))
        blocks = np.frombuffer(stored[name], np.uint8).reshape(rows, -1)
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates adjacent rows, and not a head's two halves.
            blocks = blocks.reshape(heads, 2, rows // heads // 2, -1).swapaxes(1, 2).reshape(rows, -1)
        writer.add_tensor(renamed, blocks, raw_dtype=gguf.GGMLQuantizationType(kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--slots", type=int, default=8, help="Requests that are answered at once.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        convert(copy_folder(MODEL), weights := Path(folder, "model.gguf"))
        options = xllamacpp.CommonParams()
        options.model.path, options.port = str(weights), arguments.port
        options.n_parallel, options.n_ctx = arguments.slots, 2048 * arguments.slots
        options.cpuparams.n_threads = options.cpuparams_batch.n_threads = os.cpu_count()
        server = xllamacpp.Server(options)
        print(f"--model compatible:SmolLM2-1.7B-Instruct --base-url {server.listening_address}/v1", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
