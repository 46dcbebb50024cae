"""Real servers on loopback, each in a process of its own. They are slow to start, so share one among tests."""

import os
import socket
import subprocess
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
_PATIENCE = 240


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def model_variables(chat_server):
    """What points another process at a `support.ChatServer`, and at the small graph."""
    return {
        "KEMRP_MODEL": "compatible:scripted",
        "KEMRP_BASE_URL": chat_server.url,
        "KEMRP_KG": str(ROOT / "tests" / "cases" / "small_graph"),
    }


class Server:
    """Runs inside `with`. It keeps its `url`, and its files in `folder`, through `stop`, `start` and `restart`."""

    def __init__(self, command, folder, health, environment=None):
        port = free_port()
        self.url, self.folder, self.log = f"http://127.0.0.1:{port}", folder, folder / "server.log"
        self._command = [SCRIPTS / command[0], *command[1:], "--port", str(port)]
        self._health, self._environment = health, environment or {}

    def start(self):
        """Returns when the server answers."""
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                cwd=self.folder,
                env=os.environ | self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + _PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if httpx.get(self.url + self._health, trust_env=False).is_success:
                    return
            time.sleep(0.2)
        self.stop()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text(errors='replace')[-3000:]}")

    def stop(self):
        """As in a crash: work in progress is cut off."""
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


def langgraph_server(folder, chat_server, **environment):
    """`langgraph dev` on the repository's langgraph.json. A run's model calls go to `chat_server`."""
    command = ["langgraph", "dev", "--config", ROOT / "langgraph.json", "--no-browser", "--no-reload"]
    command += ["--n-jobs-per-worker", "4"]
    return Server(command, folder, "/ok", OFFLINE | model_variables(chat_server) | environment)


def chroma_server(folder):
    return Server(["chroma", "run", "--path", folder / "chroma", "--host", "127.0.0.1"], folder, "/api/v2/heartbeat")
