import json
import os
import random
import socket
import subprocess
import sys

import numpy as np
import pytest

from kemrp.core.errors import AccessError
from kemrp.core.settings import Settings
from kemrp.kg import load_graph
from kemrp.kg.retrieval.index import texts_of
from kemrp.kg.vectors.shipped import shipped_vectors
from kemrp.models.downloads import hub
from kemrp.models.embedding.embedder import HubEmbedder, embedder_identity

pytestmark = pytest.mark.slow
DEFAULT = HubEmbedder(Settings.model_fields["embedder"].default)
TEXTS = ["area", "相向而行", "", "two\nlines 😀", "A farmer has 12 cows and sells a few. " * 90]
FROM_ANOTHER_RUNTIME = [
    [0.1199, -0.054, -0.0093, 0.0732, 0.0071, -0.065],
    [0.0894, -0.1421, -0.0033, 0.0287, -0.0644, 0.0109],
    [0.0557, -0.0613, -0.0277, -0.0015, -0.0397, -0.0111],
    [-0.048, 0.0069, 0.0661, -0.0352, -0.0231, -0.0014],
    [0.067, 0.0058, 0.038, -0.0393, 0.0705, 0.0315],
]
"""Every 64th number of each text's vector, as the embed-anything package computed it."""


def test_its_vectors_are_those_of_an_independent_runtime():
    assert np.allclose(np.array(DEFAULT.embed_documents(TEXTS))[:, ::64], FROM_ANOTHER_RUNTIME, atol=3e-4)


def test_a_model_of_another_architecture_is_refused_with_the_way_out(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"model_type": "mpnet"}')
    monkeypatch.setattr(hub, "model_folder", lambda _: tmp_path)
    with pytest.raises(AccessError, match=r"a/mpnet is not a BERT model.*Solver\(embedder="):
        HubEmbedder("a/mpnet").embed_query("area")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_shipped_vectors_are_current(language):
    texts = texts_of(load_graph(language))
    shipped = shipped_vectors(texts, embedder_identity(DEFAULT))
    assert set(texts) - shipped.keys() == set(), "run: uv run python -m kemrp.kg.building.ship_vectors"
    sample = random.Random(0).sample(texts, 40)
    exact = np.array(DEFAULT.embed_documents(sample))
    one_step = np.abs(exact).max(axis=1, keepdims=True) / 127  # Of 8 bits.
    assert (np.abs([shipped[text] for text in sample] - exact) < one_step).all()
    assert shipped_vectors(texts, "another embedder") == {}


def test_once_cached_it_opens_no_connection_and_a_first_start_embeds_no_graph(tmp_path):
    DEFAULT.embed_query("area")
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}",
            "KEMRP_CACHE_DIR": str(tmp_path),
        }
        command = [
            sys.executable,
            "-P",
            "-m",
            "kemrp",
            "concepts",
            "--mode",
            "fast",
            "--json",
            "圆的半径是3米，求面积。",
        ]
        printed = subprocess.check_output(command, env=os.environ | environment, timeout=300)
        silent_hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent_hub.accept()
    assert json.loads(printed)["concepts"][0] == "圆"
    assert list(tmp_path.glob("*.sqlite")) == []


def test_a_model_that_cannot_be_had_is_named(cli, monkeypatch):
    monkeypatch.setattr("kemrp.nodes.resources.HubEmbedder", HubEmbedder)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    done = cli("concepts", "--mode", "fast", "1 + 1", KEMRP_EMBEDDER="no/such-model")
    assert done.code == 1 and "error: Could not download no/such-model" in done.err
