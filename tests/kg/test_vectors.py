import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from kemrp import KemrpError
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.vectors.cache import cached_vectors, normalise
from kemrp.kg.vectors.search import VectorSearch
from tests.servers import ROOT
from tests.support import HashEmbedder

TEXTS = [f"concept {number}" for number in range(150)]
RIGHT = normalise(HashEmbedder().embed_documents(TEXTS))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMRP_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def embedded_for(texts):
    embedder = HashEmbedder()
    assert np.array_equal(cached_vectors(texts, embedder), RIGHT[: len(texts)])
    return embedder.embedded


def test_after_one_row_is_edited_only_that_row_is_embedded(small_graph, tmp_path):
    folder, embedder = shutil.copytree(small_graph, tmp_path / "graph"), HashEmbedder()
    Retriever(load_graph(folder), HashEmbedder())
    concepts = folder / "concepts.csv"
    concepts.write_text(concepts.read_text().replace("speed,,6,Speed is distance", "speed,swift pace,6,Speed is way"))
    edited = Retriever(load_graph(folder), embedder)
    assert embedder.embedded == ["swift pace", "speed: Speed is way over time."]
    assert edited.index.nearest("pace swift", 1) == {"speed": pytest.approx(1)}


def test_another_embedder_gets_its_own_vectors():
    class Reversed(HashEmbedder):
        def embed_query(self, text):
            return super().embed_query(text)[::-1]

    embedded_for(TEXTS)
    assert np.array_equal(cached_vectors(TEXTS, Reversed()), RIGHT[:, ::-1])


# Forked after the imports, which take far longer than the work, so that the eight really start at once.
EIGHT_AT_ONCE = """
import multiprocessing, sys
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.retriever import Retriever
from tests.support import HashEmbedder

def work(_):
    embedder = HashEmbedder()
    start.wait()
    return *Retriever(graph, embedder).index.nearest("rate work", 1), len(embedder.embedded)

graph, processes = load_graph(sys.argv[1]), multiprocessing.get_context("fork")
start = processes.Barrier(8)
with processes.Pool(8) as pool:
    for name, embedded in sorted(pool.map(work, range(8), 1)):
        print(name, embedded > 0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_of_eight_processes_on_an_empty_cache_all_succeed_and_one_embeds(small_graph):
    command = [sys.executable, "-c", EIGHT_AT_ONCE, small_graph]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert done.stdout.splitlines() == ["work rate False"] * 7 + ["work rate True"], done.stderr


def test_embedding_one_graph_holds_up_no_other():
    began, may_end = threading.Event(), threading.Event()

    def slowly(texts):
        began.set()
        assert may_end.wait(60)
        return HashEmbedder().embed_documents(texts)

    slow = HashEmbedder()
    slow.embed_documents = slowly
    with ThreadPoolExecutor() as pool:
        large = pool.submit(cached_vectors, TEXTS, slow)
        began.wait(60)
        assert embedded_for(TEXTS[:3]) == TEXTS[:3]
        may_end.set()
    assert np.array_equal(large.result(), RIGHT)


def test_an_interrupted_embedding_goes_on_where_it_stopped():
    def stop_at_second_batch(texts):
        if failing.embedded:
            raise KeyboardInterrupt
        return HashEmbedder.embed_documents(failing, texts)

    failing = HashEmbedder()
    failing.embed_documents = stop_at_second_batch
    with pytest.raises(KeyboardInterrupt):
        cached_vectors(TEXTS, failing)
    assert sorted(failing.embedded + embedded_for(TEXTS)) == sorted(TEXTS)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"not a database" * 99, lambda whole: whole[: len(whole) // 2]],
    ids=["emptied", "overwritten", "cut short"],
)
def test_a_damaged_cache_is_rebuilt(cache, damage):
    embedded_for(TEXTS)
    (file,) = cache.glob("*.sqlite")
    file.write_bytes(damage(file.read_bytes()))
    assert embedded_for(TEXTS)
    assert embedded_for(TEXTS) == []


def test_a_cache_with_the_checksums_of_an_earlier_release_is_used_and_extended(cache):
    embedded_for(TEXTS[:9])
    with closing(sqlite3.connect(next(cache.glob("*.sqlite")))) as database:
        database.execute("ALTER TABLE vectors ADD COLUMN checksum INTEGER")
    assert embedded_for(TEXTS[:10]) == [TEXTS[9]]


def test_a_full_disk_is_one_clear_error_and_the_cache_is_kept(monkeypatch, caplog):
    def connect_with_no_room(*arguments, connect=sqlite3.connect, **options):
        (database := connect(*arguments, **options)).execute("PRAGMA max_page_count = 1")
        return database

    embedded_for(TEXTS[:9])
    with monkeypatch.context() as patch, pytest.raises(KemrpError, match=r"disk is full.*free some space"):
        patch.setattr(sqlite3, "connect", connect_with_no_room)
        embedded_for(TEXTS)
    assert embedded_for(TEXTS[:9]) == [] and "damaged" not in caplog.text


def test_a_cache_that_cannot_be_written_is_named(cache):
    embedded_for(TEXTS[:1])
    (file,) = cache.glob("*.sqlite")
    file.unlink()
    file.mkdir()
    with pytest.raises(KemrpError, match="set KEMRP_CACHE_DIR"):
        embedded_for(TEXTS[:1])


@pytest.mark.parametrize("count", [1, 7, 150, 200])
def test_the_search_is_exact(count):
    vectors = normalise(np.random.default_rng(0).normal(size=(150, 8)))
    ranked = sorted(range(150), key=lambda row: -vectors[row] @ vectors[5])[:count]
    assert VectorSearch(vectors).nearest(vectors[5], count) == [
        (row, pytest.approx(vectors[row] @ vectors[5], abs=1e-6)) for row in ranked
    ]
