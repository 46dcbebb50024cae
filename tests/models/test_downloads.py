"""First starts against a hub on loopback. Each has its own process, since the client reads the address once."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kemrp.models.downloads import weights

pytestmark = pytest.mark.slow
WEIGHTS = bytes(range(256)) * 4000
FIND = """
import sys
from kemrp.core.errors import KemrpError
from kemrp.models.downloads import hub
from kemrp.models.downloads import weights
hub.PATIENCE = 2
try:
    exec(sys.argv[2])
    weights._make_copy = lambda name, source, copy: copy.mkdir(parents=True)
    weights.find_weights(sys.argv[1])
    print("downloaded")
except KemrpError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    """Serves `server.files`, by repository and name. It refuses any other repository."""

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers["Range"]))
        if hub.silent:
            hub.may_end.wait(60)
            return
        listed, fetched = re.match("/api/models/([^?]+)", self.path), re.match("/(.+)/resolve/[^/]+/(.+)", self.path)
        if (repository := (listed or fetched)[1]) not in hub.files:
            self.send_error(403)
        elif listed:
            names = [{"rfilename": name} for name in hub.files[repository]]
            self.send(200, json.dumps({"id": repository, "sha": "a" * 40, "siblings": names}).encode())
        else:
            content = hub.files[repository][fetched[2]]
            start = int(re.search(r"\d+", self.headers["Range"] or "0")[0]) if hub.knows_ranges else 0
            self.send(206 if start else 200, content[start:], hashlib.sha256(content).hexdigest())

    do_HEAD = do_GET

    def send(self, status, content, sha256=None):
        self.send_response(status)
        self.send_header(
            "Content-Length", self.server.claimed_size if sha256 and self.server.claimed_size else len(content)
        )
        self.send_header("ETag", f'"{sha256}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        if self.command == "GET":
            self.server.write(self.wfile, content) if sha256 else self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.requests, server.may_end = {"a/b": {"model.safetensors": WEIGHTS}}, [], threading.Event()
    server.silent, server.knows_ranges, server.claimed_size = False, True, None
    server.write = lambda stream, content: stream.write(content)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
    environment |= {"HF_HOME": str(tmp_path / "hub"), "KEMRP_CACHE_DIR": str(tmp_path / "cache")}
    server.start = lambda name, first="": subprocess.Popen(
        [sys.executable, "-P", "-c", FIND, name, first], env=environment, stdout=subprocess.PIPE, text=True
    )
    server.find = lambda *arguments: server.start(*arguments).communicate(timeout=120)[0].strip()
    server.fetched = lambda: [range_ for verb, path, range_ in server.requests if verb == "GET" and "resolve" in path]
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.may_end.set()
    server.shutdown()
    server.server_close()


def test_a_second_start_asks_the_hub_nothing(hub):
    hub.files[weights.DEFAULT_MODEL] = hub.files["a/b"]
    assert hub.find("") == "downloaded"
    hub.requests.clear()
    assert (hub.find(""), hub.requests) == ("downloaded", [])


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_killed_download_goes_on(hub, tmp_path, knows_ranges):
    def half_then_silence(stream, content):
        stream.write(content[:500_000])
        hub.may_end.wait(60)

    whole, hub.write, hub.knows_ranges = hub.write, half_then_silence, knows_ranges
    with hub.start("a/b") as process:
        while not any(file.stat().st_size > 400_000 for file in tmp_path.rglob("*.partial")):
            assert process.poll() is None
            hub.may_end.wait(0.05)
        process.kill()
    hub.write = whole
    assert hub.find("a/b") == "downloaded"
    assert int(re.fullmatch(r"bytes=(\d+)-", hub.fetched()[1])[1]) > 400_000
    assert [file.read_bytes() for file in tmp_path.rglob("*.safetensors*")] == [WEIGHTS]


def test_a_connection_that_keeps_dropping_is_taken_up_again(hub):
    hub.write = lambda stream, content: stream.write(content[:300_000])
    assert hub.find("a/b") == "downloaded"
    assert hub.fetched() == [None, "bytes=300000-", "bytes=600000-", "bytes=900000-"]


def test_a_damaged_download_is_not_kept(hub, tmp_path):
    hub.write = lambda stream, content: stream.write(content[:-1] + b"?")
    assert "arrived damaged" in hub.find("a/b")
    assert list(tmp_path.rglob("*.safetensors*")) == []


def test_a_silent_hub_is_an_error(hub):
    hub.silent = True
    assert re.match(r"Could not download a/b \(.*timed out", hub.find("a/b"))


def test_too_little_memory_or_disk_is_named_before_the_download(hub):
    hub.claimed_size = 10**15
    assert re.match(r"a/b needs about [\d.]+ GB of memory", hub.find("a/b"))
    assert re.match(r"a/b needs [\d.]+ GB of disk", hub.find("a/b", "weights.require_memory = lambda *_: None"))
    assert hub.fetched() == []


def test_another_architecture_is_refused_before_its_weights_are_downloaded(hub):
    hub.files["a/b"]["config.json"] = b'{"model_type": "gemma3"}'
    assert re.match("local: cannot run a/b: its type is gemma3.*ollama:NAME", hub.find("a/b"))
    assert len(hub.fetched()) == 1
