"""The local model's start, memory and speed, each time beside a reference from the same run. Use an idle machine.

    python benchmarks/local_model.py start worksheet server [--llama-server PROGRAM] [--data-dir DIR]

`start` makes the 4-bit copy again in a folder of its own, from weights that an earlier run downloaded.
`server` sets KEMRP beside llama.cpp's server with its default settings: the one inside xllamacpp, or else PROGRAM.
"""

import argparse
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from langchain_core.messages import convert_to_openai_messages

from kemrp.core.solution import Usage
from kemrp.evals.data.datasets import load_dataset
from kemrp.models.chat import Request
from kemrp.models.downloads.weights import DEFAULT_MODEL, find_weights
from kemrp.models.local import LocalChat
from kemrp.models.runtimes.chat_template import ChatTemplate
from kemrp.nodes.briefing import Briefing
from kemrp.nodes.styles import STYLES

MODEL = f"local:{DEFAULT_MODEL}"
UNTIL_FIRST_TOKEN = f"""
import os, sys, time, kemrp
from langchain_core.callbacks import BaseCallbackHandler
from kemrp.models.downloads.weights import find_weights

class Stop(BaseCallbackHandler):
    def on_llm_new_token(self, *_, **__):
        os._exit(0)

began = time.perf_counter()
find_weights({DEFAULT_MODEL!r})
print(time.perf_counter() - began, flush=True)
kemrp.Solver({MODEL!r}).solve(sys.argv[1], config={{"callbacks": [Stop()]}})
"""
BUNDLED_SERVER = """
import sys, threading, xllamacpp
options = xllamacpp.CommonParams()
options.model.path, options.port, options.n_ctx = sys.argv[2], int(sys.argv[4]), int(sys.argv[6])
server = xllamacpp.Server(options)
threading.Event().wait()
"""


def run(*arguments: object, **environment: str) -> tuple[float, float, str]:
    """Python's seconds, the peak of gigabytes that it and its children held together, and its output."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-P", *map(str, arguments)], stdout=output, env=os.environ | environment
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.2)
        output.seek(0)
        return time.perf_counter() - began, peak / 1e9, output.read()


def start(problem: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (run("-c", UNTIL_FIRST_TOKEN, problem, KEMRP_CACHE_DIR=cache) for _ in range(2))
    print(
        f"To the first token, empty cache: {cold[0]:.0f} s, of which the copy {float(cold[2]):.0f} s; {cold[1]:.2f} GB"
    )
    print(f"To the first token, warm: {warm[0]:.0f} s; {warm[1]:.2f} GB")


def worksheet(problems: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "sheet.jsonl")
        sheet.write_text("\n".join(json.dumps({"problem": problem}) for problem in problems))
        for label, jobs in (("at once", []), ("one at a time", ["--jobs", 1])):
            taken, peak, printed = run("-m", "kemrp", "solve", "--file", sheet, "--model", MODEL, "--json", *jobs)
            tokens = sum(json.loads(line).get("usage", {}).get("output_tokens", 0) for line in printed.splitlines())
            print(f"{len(problems)} problems {label}: {taken:.0f} s; {tokens} reply tokens; {peak:.2f} GB", flush=True)


def beside_server(problems: list[str], program: str | None) -> None:
    """The two take turns, so that both meet the same changes in the machine's speed."""
    chat = LocalChat(DEFAULT_MODEL)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program] if program else [sys.executable, "-c", BUNDLED_SERVER]
    command += ["-m", str(find_weights(DEFAULT_MODEL).path), "--port", str(port), "-c", "4096"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=900, trust_env=False)
            while server.poll() is None and not _is_up(client):
                time.sleep(1)
            template = ChatTemplate(client.get("/props").json()["chat_template"], "", "")
            for problem in problems:
                messages = STYLES["steps"].question(problem, "zh", Briefing()).messages
                began, usage = time.perf_counter(), Usage()
                chat.complete(Request(messages=messages, temperature=0, max_tokens=300, timeout=900), usage)
                ours = time.perf_counter() - began
                # It writes as many tokens as we did, even if its rounding leads it to other words.
                prompt = template.prompt(convert_to_openai_messages(messages), think=False)
                body = {"prompt": prompt, "temperature": 0, "n_predict": usage.output_tokens, "ignore_eos": True}
                theirs = client.post("/completion", json=body).elapsed.total_seconds()
                print(f"{usage.output_tokens} tokens: KEMRP {ours:.1f} s; llama-server {theirs:.1f} s", flush=True)
        finally:
            server.kill()


def _is_up(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health").is_success
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["start", "worksheet", "server"])
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--llama-server", metavar="PROGRAM")
    arguments = parser.parse_args()
    sample = random.Random(0).sample(load_dataset("math23k", "valid", arguments.data_dir), 16)
    problems = [problem.question for problem in sample]
    if "start" in arguments.parts:
        start(problems[0])
    if "worksheet" in arguments.parts:
        worksheet(problems)
    if "server" in arguments.parts:
        beside_server(problems[:3], arguments.llama_server)


if __name__ == "__main__":
    main()
