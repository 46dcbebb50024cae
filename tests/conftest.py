import gc
import io
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from kemrp.cli import main
from kemrp.nodes import resources
from tests.support import ChatServer, HashEmbedder

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Some tests import onnxruntime, which by default reports to its makers.
_OUTSIDE = ("KEMRP_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "DEEPSEEK_", "DASHSCOPE_")
_WITH_STAND_IN_EMBEDDER = """
import signal, kemrp.cli, kemrp.nodes.resources, tests.support
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell ignores it.
kemrp.nodes.resources.HubEmbedder = lambda _: tests.support.HashEmbedder()
kemrp.cli.main()
"""


def pytest_xdist_auto_num_workers():
    """Each worker imports every library, so more than a few gain nothing."""
    return min(os.cpu_count() or 1, 4)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"start", "shared_data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    gc.freeze()  # Or every collection of garbage would walk through all the imported libraries again.


@pytest.fixture(scope="session", autouse=True)
def _own_environment(request, tmp_path_factory):
    """No key or setting of the developer's reaches a test. The real embedder's vectors last from run to run."""
    cache = getattr(request.config, "cache", None)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
            patch.delenv(name)
        patch.setenv("KEMRP_CACHE_DIR", str(cache.mkdir("kemrp") if cache else tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _own_class_book(monkeypatch, tmp_path_factory, request):
    """Each test has an empty book, in a folder that is made only if it is used."""
    monkeypatch.setenv("KEMRP_DATA_DIR", str(tmp_path_factory.getbasetemp() / f"data-{id(request.node)}"))


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the third-party data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def small_graph():
    """A graph that is quick to embed, for the problem `support.PIPES`."""
    return Path(__file__).resolve().parent / "cases" / "small_graph"


@pytest.fixture
def server():
    with ChatServer() as chat_server:
        yield chat_server


@pytest.fixture
def served(server, small_graph):
    """The options that point a command at `server` and the small graph."""
    return ["--model", "compatible:test", "--base-url", server.url, "--kg", small_graph]


class Done(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, in an empty folder, with the stand-in embedder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(resources, "HubEmbedder", lambda _: HashEmbedder())
    log = logging.getLogger("kemrp")
    level = log.level
    for name in ("handlers", "propagate"):  # The command sets them; this puts them back afterwards.
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments, stdin="", **environment):
        monkeypatch.setattr(sys, "argv", ["kemrp", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with mock.patch.dict(os.environ, environment), pytest.raises(SystemExit) as stop:
            main()
        return Done(stop.value.code, *capsys.readouterr())

    yield run
    log.setLevel(level)
    resources._bundled_retriever.cache_clear()


@pytest.fixture
def start(request, tmp_path):
    """As `cli`, but in a process of its own, for what needs a signal, a port or a real exit."""
    processes = []

    def run(*arguments, **environment):
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WITH_STAND_IN_EMBEDDER, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(request.config.rootpath)} | environment,
        )
        processes.append(process)
        return process

    yield run
    for process in processes:
        with process:
            process.kill()
