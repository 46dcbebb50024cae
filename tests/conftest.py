import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ChatServer

_OUTSIDE = ("KEMRP_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "DEEPSEEK_", "DASHSCOPE_")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(request, tmp_path_factory):
    """No key or setting of the developer's reaches a test. The real embedder's vectors last from run to run."""
    cache = getattr(request.config, "cache", None)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
            patch.delenv(name)
        patch.setenv("KEMRP_CACHE_DIR", str(cache.mkdir("kemrp") if cache else tmp_path_factory.mktemp("cache")))
        yield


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
def kemrp_command(tmp_path):
    """Runs the command line in a process of its own, in an empty folder."""

    def run(*arguments, stdin=None, **environment):
        return subprocess.run(
            [sys.executable, "-P", "-m", "kemrp", *map(str, arguments)],
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | environment,
            timeout=600,
        )

    return run
