from concurrent.futures import ThreadPoolExecutor

import pytest

from kemrp.core.errors import AccessError
from kemrp.core.settings import Settings
from kemrp.models.embedder import HubEmbedder, embedder_identity
from kemrp.models.embedder_process import EmbedderProcess


def test_each_thread_gets_its_own_vector_and_the_process_ends_with_its_input():
    pytest.importorskip("embed_anything")
    name, texts = Settings.read().embedder, ["two\nlines", "相向而行", "area", "a ratio"]
    here, apart = HubEmbedder(name), EmbedderProcess(name)
    with ThreadPoolExecutor(4) as pool:
        for text, vector in zip(texts, pool.map(apart.embed_query, texts), strict=True):
            assert vector == pytest.approx(here.embed_query(text), abs=1e-6)
    assert embedder_identity(apart) == embedder_identity(here)
    apart.process.stdin.close()
    assert apart.process.wait(120) == 0
    with pytest.raises(AccessError, match="process ended"):
        apart.embed_query("area")


def test_a_model_that_cannot_be_had_is_named(monkeypatch):
    pytest.importorskip("embed_anything")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(AccessError, match="Could not download no/such-model"):
        EmbedderProcess("no/such-model").embed_query("area")
