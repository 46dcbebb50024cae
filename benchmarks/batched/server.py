"""Answers many greedy requests at once with the local model's own weights. It needs gcc, AVX-512 and 12 GB of memory.

    uv run --with xllamacpp --with gguf --with safetensors --with llguidance python -m benchmarks.batched.server

Run `kemrp solve --model local` once first. It knows SmolLM2-1.7B only. Replies are kept, so a rerun costs nothing.
"""

import ctypes
import hashlib
import json
import mmap
import os
import queue
import subprocess
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import jinja2
import llguidance
import numpy as np

from benchmarks.batched import ADDRESS, weights
from benchmarks.llama_server import MODEL
from kemrp.core.settings import cache_folder
from kemrp.models.quantise import copy_folder

BATCH, CONTEXT, WORDS, SLOTS, END = 64, 2048, 49152, 48_000, 2
MOST_ACTIVE, SHORTLIST, RUN = 40, 48, 32


@dataclass
class Sequence:
    tokens: list[int]
    prompt_length: int
    most: int
    matcher: Any
    done: Future[None] = field(default_factory=Future)
    slots: list[int] = field(default_factory=list)
    spare: list[int] = field(default_factory=list)
    """Slots are taken in runs, since memory is read much faster in order."""


def aligned(size: int) -> np.ndarray:
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.uint8)


class Engine:
    def __init__(self, model: Path, folder: Path) -> None:
        if not (folder / "rest.npz").exists():
            weights.prepare(model, folder)
        flags = ["-O3", "-march=native", "-mprefer-vector-width=512", "-ffast-math", "-fopenmp", "-shared", "-fPIC"]
        source, library = Path(__file__).with_name("forward.c"), folder / "forward.so"
        subprocess.run(["gcc", *flags, source, "-o", library, "-lm"], check=True)
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        self.forward = ctypes.CDLL(str(library)).forward
        self.tiles, self.cache = aligned((folder / "tiles").stat().st_size), aligned(24 * 32 * SLOTS * 256)
        with (folder / "tiles").open("rb") as file:
            file.readinto(self.tiles)
        self.embeddings, self.norms = np.load(folder / "rest.npz").values()
        base = json.loads((model / "config.json").read_bytes())["rope_theta"]
        self.turns = np.exp(1j * np.outer(np.arange(CONTEXT), base ** -(np.arange(32) / 32))).astype(np.complex64)
        self.waiting: queue.Queue[Sequence] = queue.Queue()
        self.known: dict[tuple[int, int], int] = {}
        """The slot of a token, by the slot before it: sequences that begin alike share their work."""
        self.free = list(range(SLOTS))[::-1]

    def run(self) -> None:
        active: list[Sequence] = []
        while True:
            if len(self.free) < BATCH * RUN:
                used = {slot for sequence in active for slot in sequence.slots + sequence.spare}
                self.known = {key: slot for key, slot in self.known.items() if slot in used}
                self.free = sorted(set(range(SLOTS)) - used, reverse=True)
            while not active or (len(active) < MOST_ACTIVE and not self.waiting.empty()):
                active.append(self.waiting.get())
            self.step(active)
            active = [sequence for sequence in active if not sequence.done.done()]

    def step(self, active: list[Sequence]) -> None:
        work: list[tuple[Sequence, int]] = []
        for sequence in sorted(active, key=lambda each: len(each.tokens) == each.prompt_length):
            while len(work) < BATCH and (position := len(sequence.slots)) < len(sequence.tokens):
                key = (sequence.slots[-1] if position else -1, sequence.tokens[position])
                if key not in self.known or position == len(sequence.tokens) - 1:
                    work.append((sequence, position + 1))
                if key not in self.known:
                    sequence.spare = sequence.spare or [self.free.pop() for _ in range(RUN)][::-1]
                    self.known[key] = sequence.spare.pop()
                sequence.slots.append(self.known[key])
        work.sort(key=lambda item: item[1] < len(item[0].tokens))
        ready = [sequence for sequence, length in work if length == len(sequence.tokens)]
        histories = np.zeros((len(work), CONTEXT), np.int32)
        for history, (sequence, length) in zip(histories, work, strict=True):
            history[:length] = sequence.slots[:length]
        lengths = np.array([length for _, length in work], np.int32)
        states = self.embeddings[[sequence.tokens[length - 1] for sequence, length in work]]
        logits = np.empty((len(ready), WORDS), np.float32)
        model = (array.ctypes for array in (self.tiles, self.norms, self.turns, self.cache))
        batch = (array.ctypes for array in (histories, lengths, states, logits))
        self.forward(*model, ctypes.c_long(SLOTS), len(work), len(ready), *batch)
        for sequence, state, scores in zip(ready, states, logits, strict=False):
            if sequence.matcher:
                scores[np.frombuffer(sequence.matcher.compute_logit_bias(), np.uint8) == 0] = -np.inf
            best = np.argpartition(-scores, SHORTLIST)[:SHORTLIST]
            best = best[np.isfinite(scores[best])]
            sequence.tokens.append(token := int(best[(self.embeddings[best] * state).sum(1).argmax()]))
            if token == END or len(sequence.tokens) >= min(CONTEXT, sequence.prompt_length + sequence.most):
                sequence.done.set_result(None)
            elif sequence.matcher:
                sequence.matcher.consume_token(token)


def main() -> None:
    model, folder = copy_folder(MODEL), cache_folder() / "batched"
    (replies := folder / "replies").mkdir(parents=True, exist_ok=True)
    engine, vocabulary = Engine(model, folder), (model / "tokenizer.json").read_text(encoding="utf-8")
    tokenizer = llguidance.LLTokenizer(vocabulary, eos_token=END)
    template = jinja2.Template(json.loads((model / "tokenizer_config.json").read_bytes())["chat_template"])

    def answer(messages: list[dict[str, str]], pattern: str | None, max_tokens: int) -> dict[str, Any]:
        prompt = tokenizer.tokenize_str(
            template.render(messages=messages, add_generation_prompt=True), parse_special=True
        )
        matcher = pattern and llguidance.LLMatcher(tokenizer, llguidance.LLMatcher.grammar_from_regex(pattern))
        engine.waiting.put(sequence := Sequence(prompt[: CONTEXT - 1], len(prompt), max_tokens, matcher))
        sequence.done.result()
        reply = sequence.tokens[len(prompt) :]
        ending = "stop" if reply[-1:] == [END] else "length"
        text = tokenizer.decode_str([token for token in reply if token != END])
        return {"text": text, "ending": ending, "read": len(prompt), "written": len(reply)}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if not (kept := replies / hashlib.sha256(body).hexdigest()).exists():
                kept.write_text(json.dumps(answer(**json.loads(body))))
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(kept.read_bytes())

    ThreadingHTTPServer.request_queue_size = 512
    threading.Thread(target=ThreadingHTTPServer(ADDRESS, Handler).serve_forever, daemon=True).start()
    print("Ready.", flush=True)
    engine.run()


if __name__ == "__main__":
    main()
