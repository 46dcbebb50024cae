"""KEMRP's own time, each figure beside a reference from the same run. Use an idle machine.

python benchmarks/speed.py --data-dir DIR [--graph FOLDER] [--llama-server URL]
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
from statistics import mean, median

import networkx as nx
import numpy as np
from graph_loading import copies
from langchain_core.embeddings import Embeddings
from langchain_core.language_models.fake_chat_models import FakeListChatModel

import kemrp
from kemrp.core.settings import Settings
from kemrp.evals.datasets import load_dataset
from kemrp.kg import ConceptGraph, load_graph
from kemrp.kg.retriever import Retriever
from kemrp.kg.vectors import cached_vectors
from kemrp.models.embedder import HubEmbedder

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
    retriever, rows = Retriever(load_graph("en").up_to_grade(6), EMBEDDER), []
    for problem in problems:
        if len(found := retriever.find(problem)) < 2:
            continue
        head, tail = found[0].name, found[1].name
        start = time.perf_counter()
        bounded = retriever.best_paths(problem, head, tail, Settings.read().path_candidates)[1]
        middle = time.perf_counter()
        literal = literal_score(retriever, head, tail)
        rows.append((middle - start, time.perf_counter() - middle, bounded, literal))
    ours, reference, bounded, literal = map(mean, zip(*rows, strict=True))
    print(
        f"Paths on {len(retriever.graph.concepts)} concepts, {len(rows)} problems: {ours * 1000:.1f} ms; literal: "
        f"{reference:.1f} s; {reference / ours:.0f} times faster. Mean score {bounded:.3f} against {literal:.3f}; "
        f"widest gap {max(row[3] - row[2] for row in rows):.3f}"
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
        vectors = cached_vectors(originals, EMBEDDER)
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


def model_call(model: str, problems: Sequence[str], base_url: str | None = None) -> float:
    """Prints the model's speed, and returns the seconds of one solving call."""
    solver = kemrp.Solver(model, base_url=base_url, mode="fast", repair=False)
    solver.solve(problems[0])
    start = time.perf_counter()
    usages = [solver.solve(problem).usage for problem in problems[1:]]
    taken = time.perf_counter() - start
    speed = sum(usage.output_tokens for usage in usages) / taken
    print(
        f"{model}: {taken / len(usages):.1f} s a problem; {speed:.1f} reply tokens a second, the prompt's time included"
    )
    return taken / len(usages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--graph", type=Path, action="append", default=[], help="Another Chinese graph to time.")
    parser.add_argument("--llama-server", metavar="URL", help="llama.cpp's server, with the local model's weights.")
    arguments = parser.parse_args()
    english, chinese = (
        [problem.question for problem in random.Random(0).sample(load_dataset(name, split, arguments.data_dir), 31)]
        for name, split in (("gsm8k", "train"), ("math23k", "valid"))
    )
    start_up()
    path_stage(english[:5])
    scale(chinese, arguments.graph)
    outside = {mode: outside_the_model(load_graph("en"), english, mode) for mode in ("full", "fast")}
    call = model_call("local", english[:5])
    for mode, taken in outside.items():
        print(f"Outside the model, {mode}, English: {taken * 1000:.0f} ms; {taken / call:.1%} of one local call")
    if arguments.llama_server:
        model_call("llama.cpp", english[:5], arguments.llama_server)


if __name__ == "__main__":
    main()
