import json
import os
import random
import socket
import subprocess
import sys

import numpy as np
import pytest

from kemrp.core.settings import Settings
from kemrp.kg import load_graph
from kemrp.kg.retrieval.index import texts_of
from kemrp.kg.vectors.shipped import shipped_vectors
from kemrp.models.downloads import hub
from kemrp.models.embedding import embedder
from kemrp.models.embedding.embedder import HubEmbedder, embedder_identity

pytestmark = pytest.mark.slow
DEFAULT = HubEmbedder(Settings.model_fields["embedder"].default)
TEXTS = ["area", "相向而行", "", "two\nlines 😀", "A farmer has 12 cows and sells a few. " * 90]


def test_its_vectors_are_those_of_an_independent_runtime():
    pytest.importorskip("embed_anything", reason="the reference has no build for this platform")
    reference = embedder._another_architecture(DEFAULT.model, hub.model_folder(DEFAULT.model))
    cosines = [
        np.dot(ours, reference([text])[0]) for text, ours in zip(TEXTS, DEFAULT.embed_documents(TEXTS), strict=True)
    ]
    assert cosines == pytest.approx([1] * len(TEXTS), abs=1e-4)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_shipped_vectors_are_current(language):
    texts = texts_of(load_graph(language))
    shipped = shipped_vectors(texts, embedder_identity(DEFAULT))
    assert set(texts) - shipped.keys() == set(), "run: uv run python -m kemrp.kg.building.ship_vectors"
    sample = random.Random(0).sample(texts, 40)
    assert np.allclose([shipped[text] for text in sample], DEFAULT.embed_documents(sample), atol=2e-4)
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
