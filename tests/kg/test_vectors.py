import os
import random
import shutil
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import chromadb
import numpy as np
import pytest

from kemrp import KemrpError
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.vectors.embedded import EMBEDDED
from kemrp.kg.vectors.store import TextVectors, normalise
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
    assert np.array_equal(TextVectors(texts, embedder).vectors, RIGHT[: len(texts)])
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
    assert np.array_equal(TextVectors(TEXTS, Reversed()).vectors, RIGHT[:, ::-1])


# Forked after the imports, which take far longer than the work, so that the eight really start at once.
EIGHT_AT_ONCE = """
import chromadb, multiprocessing, sys
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.index import texts_of
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.vectors.store import TextVectors
from tests.support import HashEmbedder

def work(_):
    embedder = HashEmbedder()
    start.wait()
    return *Retriever(graph, embedder).index.nearest("rate work", 1), len(embedder.embedded)

if sys.argv[2:]:
    TextVectors(sys.argv[2:], HashEmbedder())
graph, processes = load_graph(sys.argv[1]), multiprocessing.get_context("fork")
start = processes.Barrier(8)
with processes.Pool(8) as pool:
    names, counts = zip(*pool.map(work, range(8), 1))
print(*set(names), sum(counts) == len(set(texts_of(graph))))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_of_eight_processes_on_an_empty_cache_all_succeed_and_each_text_is_embedded_once(small_graph):
    command = [sys.executable, "-c", EIGHT_AT_ONCE, small_graph]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("work rate True\n", "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_processes_forked_from_one_that_used_chroma_work_without_it(small_graph):
    command = [sys.executable, "-c", EIGHT_AT_ONCE, small_graph, "a text", "another"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert done.stdout == "work rate False\n", done.stderr


def test_embedding_one_graph_holds_up_no_other():
    began, may_end = threading.Event(), threading.Event()

    def slowly(texts):
        began.set()
        assert may_end.wait(60)
        return HashEmbedder().embed_documents(texts)

    slow = HashEmbedder()
    slow.embed_documents = slowly
    with ThreadPoolExecutor() as pool:
        large = pool.submit(TextVectors, TEXTS, slow)
        began.wait(60)
        assert embedded_for(TEXTS[:3]) == TEXTS[:3]
        may_end.set()
    assert np.array_equal(large.result().vectors, RIGHT)


def test_an_interrupted_embedding_goes_on_where_it_stopped():
    def stop_at_second_batch(texts):
        if failing.embedded:
            raise KeyboardInterrupt
        return HashEmbedder.embed_documents(failing, texts)

    failing = HashEmbedder()
    failing.embed_documents = stop_at_second_batch
    with pytest.raises(KeyboardInterrupt):
        TextVectors(TEXTS, failing)
    assert sorted(failing.embedded + embedded_for(TEXTS)) == sorted(TEXTS)


def test_the_vectors_are_in_chroma_and_nowhere_else(cache):
    embedded_for(TEXTS)
    EMBEDDED.close()
    with chromadb.PersistentClient(cache / "chroma") as client:
        assert [collection.count() for collection in client.list_collections()] == [len(TEXTS)]
    assert [path.name for path in cache.iterdir() if path.suffix != ".lock"] == ["chroma"]


def test_what_another_process_adds_is_found_without_embedding_it_again():
    embedded_for(TEXTS[:9])
    add = "from tests.kg.test_vectors import *; embedded_for(TEXTS)"
    subprocess.run([sys.executable, "-c", add], cwd=ROOT, check=True)
    stored = TextVectors(TEXTS, embedder := HashEmbedder())
    assert (embedder.embedded, stored.nearest(RIGHT[120], 1)[0][1]) == ([], pytest.approx(1))


class RandomEmbedder(HashEmbedder):
    def embed_query(self, text):
        return np.random.default_rng(zlib.crc32(text.encode())).normal(size=8).tolist()


MANY = [f"text {number}" for number in range(1100)]  # Chroma first writes its index at 1,000 rows.
DAMAGES = {
    "emptied": lambda _: b"",
    "overwritten": lambda whole: random.Random(0).randbytes(len(whole)),
    "cut short": lambda whole: whole[: len(whole) // 2],
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEMRP_CACHE_DIR", str(folder := tmp_path_factory.mktemp("filled")))
        vectors = TextVectors(MANY, RandomEmbedder()).vectors
    EMBEDDED.close()
    return folder, vectors


def test_a_copied_store_is_used_and_reading_it_does_not_spoil_it(cache, filled):
    shutil.copytree(filled[0], cache)
    for _ in range(2):
        stored = TextVectors(MANY, embedder := RandomEmbedder())
        assert (embedder.embedded, stored.nearest(filled[1][7], 1)[0][0]) == ([], 7)
        assert np.array_equal(stored.vectors, filled[1])
        EMBEDDED.close()


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("file", ["chroma.sqlite3", "stamp", "header.bin", "data_level0.bin", "length.bin"])
def test_a_damaged_store_is_rebuilt(cache, filled, file, damage):
    (path,) = shutil.copytree(filled[0], cache).rglob(file)
    path.write_bytes(DAMAGES[damage](path.read_bytes()))
    for embedded in (9, 0):
        assert np.array_equal(TextVectors(MANY[:9], embedder := RandomEmbedder()).vectors, filled[1][:9])
        is_harmless = (file, damage) == ("stamp", "cut short")
        assert len(embedder.embedded) == (0 if is_harmless else embedded)
        EMBEDDED.close()


def test_a_search_outlasts_the_deletion_of_the_cache(cache):
    stored = TextVectors(MANY[:50], RandomEmbedder())
    shutil.rmtree(cache)
    assert stored.nearest(stored.vectors[7], 1) == [(7, pytest.approx(1))]
    shutil.rmtree(cache)
    TextVectors(MANY[:3], RandomEmbedder())
    assert stored.nearest(stored.vectors[9], 1) == [(9, pytest.approx(1))]


def test_a_full_disk_is_one_clear_error_and_the_store_is_kept(monkeypatch):
    def no_room(*_, **__):
        raise chromadb.errors.InternalError("error returned from database: (code: 13) database or disk is full")

    embedded_for(TEXTS[:9])
    with monkeypatch.context() as patch, pytest.raises(KemrpError, match=r"disk is full.*free some space"):
        patch.setattr(chromadb.Collection, "add", no_room)
        embedded_for(TEXTS)
    assert embedded_for(TEXTS[:9]) == []


def test_a_store_that_cannot_be_written_is_named(cache):
    cache.mkdir()
    (cache / "chroma").write_text("a file in its place")
    with pytest.raises(KemrpError, match="set KEMRP_CACHE_DIR"):
        embedded_for(TEXTS[:1])


def test_the_settings_of_a_hosts_own_chroma_are_not_used(monkeypatch):
    monkeypatch.setenv("CHROMA_API_IMPL", "the.hosts.OwnClient")
    assert embedded_for(TEXTS[:1]) == TEXTS[:1]


@pytest.mark.parametrize("count", [1, 7, 150, 200])
def test_the_search_finds_the_nearest_of_its_own_texts(cache, filled, count):
    shutil.copytree(filled[0], cache)
    texts = [*MANY[:149], MANY[5]]
    vectors = (stored := TextVectors(texts, RandomEmbedder())).vectors
    ranked = sorted(range(150), key=lambda row: -vectors[row] @ vectors[5])[:count]
    assert stored.nearest(vectors[5], count) == [(row, pytest.approx(vectors[row] @ vectors[5])) for row in ranked]


@pytest.fixture
def with_stories(small_graph, tmp_path):
    folder = shutil.copytree(small_graph, tmp_path / "graph")
    rows = "concept,problem,steps,answer\nspeed,A yak trots 8 km in 2 hours.,8 / 2 = 4,4\nspeed,An emu runs 9 km.,,9\n"
    (folder / "problems.csv").write_text(rows)
    return folder


def test_a_later_start_reads_no_solved_problem_until_one_is_needed(with_stories, monkeypatch):
    first, read = Retriever(load_graph(with_stories), HashEmbedder()), []
    monkeypatch.setattr("kemrp.kg.retrieval.story_terms.tokens", read.append)
    monkeypatch.setattr("kemrp.kg.vectors.store.TextVectors", read.append)
    later = Retriever(load_graph(with_stories), HashEmbedder())
    assert later.find("An emu runs 7 km.") == first.find("An emu runs 7 km.")
    assert later.nearest_story("A yak trots 6 km in 3 hours.", ["speed"])[1].answer == "4"
    assert read == []


def test_an_edited_solved_problem_is_embedded_alone_and_matches_as_in_an_empty_cache(with_stories, cache):
    Retriever(load_graph(with_stories), HashEmbedder())
    table, embedder = with_stories / "problems.csv", HashEmbedder()
    table.write_text(table.read_text().replace("An emu runs", "A gnu ambles"))
    edited = Retriever(load_graph(with_stories), embedder).find("A gnu ambles 7 km.")
    assert embedder.embedded == ["A gnu ambles 9 km."]
    EMBEDDED.close()
    shutil.rmtree(cache)
    assert Retriever(load_graph(with_stories), HashEmbedder()).find("A gnu ambles 7 km.") == edited
    assert edited[0].name == "speed"


def test_a_damaged_file_of_terms_is_made_again(with_stories, cache):
    found = Retriever(load_graph(with_stories), HashEmbedder()).find("An emu runs 7 km.")
    (file,) = (cache / "terms").iterdir()
    file.write_bytes((whole := file.read_bytes())[:20])
    assert Retriever(load_graph(with_stories), HashEmbedder()).find("An emu runs 7 km.") == found
    assert file.read_bytes() == whole
