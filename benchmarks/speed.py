"""KEMRP's own time, each figure beside a reference from the same run. Use an idle machine.

python benchmarks/speed.py --data-dir DIR [--graph FOLDER]
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import networkx as nx
import numpy as np
from graph_loading import copies
from langchain_core.embeddings import Embeddings
from langchain_core.language_models.fake_chat_models import FakeListChatModel

import kemrp
from kemrp.core.settings import Settings
from kemrp.core.solution import Usage
from kemrp.evals.data.datasets import load_dataset
from kemrp.kg import ConceptGraph, load_graph
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.vectors.store import TextVectors
from kemrp.models.chat import Request
from kemrp.models.embedding.embedder import HubEmbedder
from kemrp.models.loading import load_chat
from kemrp.nodes.briefing import Briefing
from kemrp.nodes.modes import known_modes
from kemrp.nodes.styles import STYLES

EMBEDDER = HubEmbedder(Settings.read().embedder)
REPLY = {"equations": ["rate = 1/6 + 1/12", "answer = 1 / rate"], "answer": "4", "path": "fraction > rate"}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def start_up() -> None:
    def run(*arguments: str) -> float:
        command = partial(subprocess.run, [sys.executable, "-P", *arguments], capture_output=True, check=True)
        return median(seconds(command) for _ in range(5))

    ours, reference = run("-m", "kemrp", "--help"), run("-c", "import langgraph.graph")
    print(f"--help: {ours:.2f} s; importing langgraph.graph: {reference:.2f} s; ratio {ours / reference:.2f}")


def literal_score(retriever: Retriever, head: str, tail: str) -> float:
    """Algorithm 2 as published: list the graph's paths, then score every pair."""
    graph = retriever.graph.walkable
    paths = [path for start in graph for path in nx.all_simple_paths(graph, start, set(graph) - {start}, cutoff=5)]

    def through(end: str) -> list[tuple[set[str], np.ndarray]]:
        sums = [(set(path), sum(map(retriever.index.vector, path))) for path in paths if end in path]
        return [(names, total / np.linalg.norm(total)) for names, total in sums]

    heads, tails = through(head), through(tail)
    scores = (
        bool(one & other) + float(first @ second) for one, first in heads for other, second in tails if one != other
    )
    return max(scores, default=0.0)


def path_stage(problems: Sequence[str]) -> None:
    retriever = Retriever(load_graph("en").up_to_grade(6), EMBEDDER)
    ends = [(problem, *(match.name for match in retriever.find(problem)[:2])) for problem in problems]
    ends = [case for case in ends if len(case) == 3]
    start = time.perf_counter()
    literal = np.array([literal_score(retriever, head, tail) for _, head, tail in ends])
    reference = (time.perf_counter() - start) / len(ends)
    print(
        f"Literal paths on {len(retriever.graph.concepts)} concepts, {len(ends)} problems: {reference:.1f} s; "
        f"mean score {literal.mean():.3f}"
    )
    for keep in sorted({mode.path_candidates for mode in known_modes().values()}):
        start = time.perf_counter()
        bounded = np.array([retriever.best_paths(*case, keep)[1] for case in ends])
        ours = (time.perf_counter() - start) / len(ends)
        print(
            f"  {keep} candidates: {ours * 1000:.1f} ms; {reference / ours:.0f} times faster; "
            f"mean score {bounded.mean():.3f}; widest gap {(literal - bounded).max():.3f}"
        )


class CopyEmbedder(Embeddings):
    """Gives a concept's copies the original's vectors, slightly moved, which saves embedding the graph ten times."""

    def __init__(self, graph: ConceptGraph) -> None:
        self.model = "copies"
        self._graph = graph

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        originals = []
        for text in texts:
            name, colon, rule = text.partition(": ")
            originals.append(name[:-1] + colon + rule if self._graph.resolve(name[:-1]) else text)
        vectors = TextVectors(originals, EMBEDDER).vectors
        return (vectors + np.random.default_rng(0).normal(0, 0.005, vectors.shape)).tolist()

    def embed_query(self, text: str) -> list[float]:
        return EMBEDDER.embed_query(text)


def outside_the_model(
    graph: ConceptGraph, problems: Sequence[str], mode: str, embedder: Embeddings = EMBEDDER
) -> float:
    """A whole solve with a model that answers at once. It keeps the graph's hubs, which is the costly case."""
    hubs = sorted(graph.concepts, key=lambda name: -len(graph.neighbours(name)))[:3]
    reply = REPLY | {"keywords": hubs, "keep": hubs, "head": hubs[0], "tail": hubs[1]}
    solver = kemrp.Solver(FakeListChatModel(responses=[json.dumps(reply)]), kg=graph, embedder=embedder, mode=mode)
    solver.solve(problems[0])
    return median(seconds(partial(solver.solve, problem)) for problem in problems[1:])


def scale(problems: Sequence[str], others: Sequence[Path]) -> None:
    graph = load_graph("zh")
    usual = outside_the_model(graph, problems, "full")
    print(f"Outside the model, full, {len(graph.concepts):,} Chinese concepts: {usual * 1000:.0f} ms")
    larger = [("ten copies", copies(graph, 10), CopyEmbedder(graph))]
    for name, other, embedder in larger + [(path.name, load_graph(path), EMBEDDER) for path in others]:
        taken = outside_the_model(other, problems, "full", embedder)
        print(f"  {name}, {len(other.concepts):,} concepts: {taken * 1000:.0f} ms; ratio {taken / usual:.1f}")


def model_call(settings: Settings, problems: Sequence[str]) -> float:
    """Prints the speed of the small model's solving call, and returns its seconds. The first call fills the caches."""
    chat = load_chat(settings)

    def call(problem: str, usage: Usage) -> None:
        messages = STYLES["steps"].question(problem, "en", Briefing()).messages
        chat.complete(Request(messages=messages, temperature=0, max_tokens=300, timeout=600), usage)

    call(problems[0], Usage())
    usage = Usage()
    taken = sum(seconds(partial(call, problem, usage)) for problem in problems[1:])
    print(
        f"{chat.choice}: {taken / usage.calls:.1f} s a problem; "
        f"{usage.output_tokens / taken:.1f} reply tokens a second, the prompt's time included"
    )
    return taken / usage.calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--graph", type=Path, action="append", default=[], help="Another Chinese graph to time.")
    arguments = parser.parse_args()
    english, chinese = (
        [problem.question for problem in random.Random(0).sample(load_dataset(name, split, arguments.data_dir), 31)]
        for name, split in (("gsm8k", "train"), ("math23k", "valid"))
    )
    start_up()
    path_stage(english[:5])
    scale(chinese, arguments.graph)
    outside = {mode: outside_the_model(load_graph("en"), english, mode) for mode in ("full", "fast")}
    call = model_call(Settings.read(model="local"), english[:5])
    for mode, taken in outside.items():
        print(f"Outside the model, {mode}, English: {taken * 1000:.0f} ms; {taken / call:.1%} of one local call")


if __name__ == "__main__":
    main()
