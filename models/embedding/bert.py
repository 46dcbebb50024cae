"""A BERT sentence embedder in NumPy, which has wheels for every platform."""

import itertools
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
from tokenizers import Tokenizer, Truncation

from kemrp.models.downloads.safetensors import tensors_in

Matrix = NDArray[np.float32]
_WORDS = "embeddings.word_embeddings.weight"
_TEXTS_AT_ONCE = 16


def is_bert(folder: Path) -> bool:
    config = json.loads((folder / "config.json").read_bytes())
    kind = config.get("model_type"), config.get("position_embedding_type", "absolute"), config.get("hidden_act")
    return kind == ("bert", "absolute", "gelu")


class Bert:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._threads = ThreadpoolController()
        pooling = folder / "1_Pooling" / "config.json"
        self._first_token_only = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=self._config["max_position_embeddings"])
        self._tokenizer = tokenizer.compile()
        tensors = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
            for name, tensor in tensors_in(folder).items()
        }
        self._words = tensors.pop(_WORDS)  # Left on disk: it is most of the file, and a text needs few rows.
        self._weights = {name: tensor.read() for name, tensor in tensors.items()}

    def embed(self, texts: list[str]) -> list[list[float]]:
        """One unit vector a text."""
        batches = (texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE))
        # One text is embedded while the chat model is busy, and threads that wait for a core make that far slower.
        with self._threads.limit(limits=1 if len(texts) == 1 else None, user_api="blas"):
            return [(vector / np.linalg.norm(vector)).tolist() for batch in batches for vector in self._pooled(batch)]

    def _pooled(self, texts: list[str]) -> list[Matrix]:
        # The texts' tokens are in one matrix with no padding; only attention needs them apart.
        ids = [np.asarray(self._tokenizer.encode(text).ids, np.int64) for text in texts]
        spans = [slice(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(map(len, ids))])]
        positions = np.concatenate([np.arange(len(each)) for each in ids])
        states = self._words.read(np.concatenate(ids)) + self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._norm("embeddings", states + self._weights["embeddings.position_embeddings.weight"][positions])
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(f"encoder.layer.{number}", states, spans)
        return [states[span][0] if self._first_token_only else states[span].mean(axis=0) for span in spans]

    def _layer(self, name: str, states: Matrix, spans: list[slice]) -> Matrix:
        parts = [self._linear(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value")]
        attended = np.concatenate([self._attend(*(part[span] for part in parts)) for span in spans])
        states = self._norm(
            f"{name}.attention.output", states + self._linear(f"{name}.attention.output.dense", attended)
        )
        wide = self._linear(f"{name}.intermediate.dense", states)
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU, since NumPy has no erf.
        return self._norm(f"{name}.output", states + self._linear(f"{name}.output.dense", wide))

    def _attend(self, *parts: Matrix) -> Matrix:
        query, key, value = (
            part.reshape(len(part), self._config["num_attention_heads"], -1).swapaxes(0, 1) for part in parts
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray((shares @ value / shares.sum(axis=-1, keepdims=True)).swapaxes(0, 1).reshape(parts[0].shape))

    def _linear(self, name: str, states: Matrix) -> Matrix:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, states: Matrix) -> Matrix:
        centred = states - states.mean(axis=-1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        return np.asarray(centred * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"])
