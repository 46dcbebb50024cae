"""`KEMRP_CHROMA_URL`, against the real `chroma run`."""

import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import chromadb
import pytest

from kemrp import AccessError, InputError, Solver
from kemrp.kg.vectors.server import ChromaServer
from kemrp.kg.vectors.store import TextVectors
from tests.servers import chroma_server
from tests.support import PIPES, HashEmbedder, ScriptedModel, script

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with chroma_server(tmp_path_factory.mktemp("chroma")) as server:
        yield server


@pytest.fixture
def chroma(running, monkeypatch, tmp_path):
    monkeypatch.setenv("KEMRP_CHROMA_URL", running.url)
    monkeypatch.setenv("KEMRP_CACHE_DIR", str(tmp_path))
    client = chromadb.HttpClient(running.url)
    for collection in client.list_collections():
        client.delete_collection(collection.name)
    return running


@pytest.fixture
def worker(small_graph):
    def make(embedder=None, **settings):
        # No name or cue holds these words in this order, so only the vector search finds their concept.
        model = ScriptedModel(respond=script(extract={"keywords": ["equation linear"]}))
        return Solver(model, embedder=embedder or HashEmbedder(), kg=small_graph, mode="paper", rounds=0, **settings)

    return make


def found_by(solver):
    return solver.solve(PIPES).why


FOUND = {"linear equation": "cosine 1.00 to “equation linear”"}


def sizes(chroma):
    collections = chromadb.HttpClient(chroma.url).list_collections()
    return [collection.count() for collection in collections]


def test_a_second_machine_embeds_nothing_and_shares_the_collection(chroma, worker, monkeypatch, tmp_path):
    first, second = HashEmbedder(), HashEmbedder()
    assert found_by(worker(first)) == FOUND
    monkeypatch.setenv("KEMRP_CACHE_DIR", str(tmp_path / "another machine"))
    assert found_by(worker(second)) == FOUND
    assert second.embedded == []
    assert sizes(chroma) == [len(first.embedded)]
    assert not list(tmp_path.rglob("chroma.sqlite3"))


def test_workers_that_start_together_fill_one_collection(chroma, worker):
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(found_by, [worker() for _ in range(6)])) == [FOUND] * 6
    assert len(sizes(chroma)) == 1


def test_a_half_filled_collection_is_completed(chroma):
    stored = TextVectors(["work rate", "speed", "unit price"], HashEmbedder(), chroma.url)
    (collection,) = chromadb.HttpClient(chroma.url).list_collections()
    collection.delete(collection.get()["ids"][1:])
    assert [stored.nearest(vector, 1)[0][0] for vector in stored.vectors] == [0, 1, 2]


@pytest.mark.parametrize("data_is_lost", [False, True])
def test_a_run_outlasts_a_restart(chroma, worker, monkeypatch, data_is_lost):
    solver, waiting = worker(), threading.Event()
    monkeypatch.setattr("kemrp.kg.vectors.server.log.warning", lambda *_: waiting.set())
    assert found_by(solver) == FOUND
    chroma.stop()
    if data_is_lost:
        shutil.rmtree(chroma.folder / "chroma")
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(found_by, solver) for _ in range(3)]
        waited = waiting.wait(30)
        chroma.start()
    assert waited
    assert [run.result() for run in runs] == [FOUND] * 3


@pytest.mark.parametrize("listening", [False, True])
def test_a_server_that_is_gone_or_silent_is_named(chroma, worker, monkeypatch, listening):
    monkeypatch.setattr("kemrp.kg.vectors.server.PATIENCE", 0.5)
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        if listening:
            mute.listen()
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        with pytest.raises(AccessError, match=f"The Chroma server at {url} gave no usable answer"):
            found_by(worker(chroma_url=url))


@pytest.mark.parametrize("url", ["127.0.0.1:1", "http://", "http://127.0.0.1:port", "http://me:secret@127.0.0.1:1"])
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="must look like") as refusal:
        ChromaServer(url)
    assert "secret" not in str(refusal.value)
