import logging
import os
import subprocess
import sys

import pytest

from kemrp import Solver
from kemrp.cli import main
from tests.support import HashEmbedder, ScriptedModel, script

_QUICK_START = """
import signal, kemrp.cli, kemrp.nodes.resources, tests.support
signal.signal(signal.SIGINT, signal.default_int_handler)
kemrp.nodes.resources.HubEmbedder = lambda _: tests.support.HashEmbedder()
kemrp.cli.main()
"""


@pytest.fixture
def solver_with(small_graph):
    def make(settings=None, **replies):
        model = ScriptedModel(respond=script(**replies))
        return Solver(model, embedder=HashEmbedder(), kg=small_graph, **(settings or {}))

    return make


@pytest.fixture
def served(server, small_graph):
    return ["--model", "compatible:test", "--base-url", server.url, "--kg", small_graph]


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, which saves its start. Gives the exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("kemrp.nodes.resources.HubEmbedder", lambda _: HashEmbedder())
    log = logging.getLogger("kemrp")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kemrp", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def start(request, tmp_path):
    """Starts the command line in a process of its own, for what needs a signal, a port or a real exit."""
    processes = []

    def run(*arguments, **environment):
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _QUICK_START, *map(str, arguments)],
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
        process.kill()
        process.communicate()
