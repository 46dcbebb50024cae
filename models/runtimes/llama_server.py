"""llama.cpp's server in a process of its own, so that neither a crash nor its log reaches the caller's program."""

import json
import os
import secrets
import signal
import sys
from pathlib import Path

import psutil

from kemrp.core.errors import AccessError
from kemrp.core.processes import Child

SLOTS = 16
"""Replies at once. llama.cpp multiplies fastest on a processor with sixteen rows."""
CONTEXT = 12_288
"""Tokens of prompts and replies that all slots share: 0.9 GB for the default model."""


class LlamaServer(Child):
    """It listens on a free loopback port, under a random key. It ends when its input closes, as when we are killed."""

    def __init__(self, weights: Path) -> None:
        super().__init__(__file__)
        self.key = secrets.token_urlsafe()
        self.send([str(weights), self.key, CONTEXT])
        self.url = self.receive()
        if not self.url:
            raise AccessError(f"Could not load {weights}: {self.failure()}")


def _cores() -> int:
    """Two threads on one core are slower than one."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(psutil.cpu_count(logical=False) or allowed, allowed)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops a reply, and the caller may go on.
    with os.fdopen(os.dup(1), "w") as address:
        os.dup2(2, 1)  # What the library prints must not pass for the address.
        import xllamacpp

        options = xllamacpp.CommonParams()  # By default, it puts as many layers on a GPU as fit.
        options.model.path, key, options.n_ctx = json.loads(sys.stdin.readline())
        options.api_keys, options.ui, options.endpoint_slots = [key], False, False
        options.n_parallel, options.kv_unified = SLOTS, True
        options.cpuparams.n_threads = options.cpuparams_batch.n_threads = _cores()
        # A mapped file would stay in memory beside the copy that is rearranged for this processor.
        options.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
        options.cache_ram_mib, options.warmup, options.verbosity = 0, False, 1
        server = xllamacpp.Server(options)
        print(server.listening_address, file=address)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    _serve()
