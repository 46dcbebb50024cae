"""How often a problem finds the concept that its public label names, beside plain cosine over names.

python benchmarks/concepts.py DATA_DIR [--half tuning|reporting] [--names-only]
"""

import argparse
import csv
import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings

from kemrp.core.language import Language
from kemrp.core.settings import Settings
from kemrp.kg.concepts import Concept, ConceptGraph, fold
from kemrp.kg.files import load_graph
from kemrp.kg.retriever import FOUND, Retriever
from kemrp.kg.vectors import cached_vectors
from kemrp.models.embedder import HubEmbedder

SEED = 0
SAMPLE = 500
"""The most problems taken from one half of a set."""
WORD_PROBLEMS = {"Word Problem Modules", "Distance Word Problems", "应用题模块", "行程模块", "应用题"}
Route = list[str]
"""A label's steps, from coarse to fine."""
Rows = Iterator[tuple[str, list[Route]]]


@dataclass(frozen=True)
class Problem:
    text: str
    routes: list[Route]
    concepts: frozenset[str]
    """The graph's concepts that mean a label. None does where the graph lacks the topic."""
    kinds: frozenset[str]
    """Those, and the narrower concepts that are kinds of a label."""


def json_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def conceptmath(data: Path) -> Rows:
    for level in ("element", "middle"):
        for row in json_lines(data / f"labelled/conceptmath/{level}_en.jsonl"):
            yield row["question"], [[row["cate2"]]]


def cm17k(data: Path) -> Rows:
    for row in json.loads((data / "benchmarks/cm17k/valid.json").read_text("utf-8")):
        yield row["raw_text"], [[row["examination_point"]]]


def tal(data: Path, language: str) -> Rows:
    for row in json_lines(data / f"labelled/tal-scq5k/{language}_single_choice_train_3K.jsonl"):
        yield row["problem"], [[step.strip() for step in route.split("->")] for route in row["knowledge_point_routes"]]


SETS: dict[str, tuple[Language, Callable[[Path], Rows]]] = {
    "conceptmath-en": ("en", conceptmath),
    "tal-en": ("en", lambda data: tal(data, "en")),
    "cm17k": ("zh", cm17k),
    "tal-zh": ("zh", lambda data: tal(data, "ch")),
}


def meaning(route: Route, labels: dict[str, dict[str, str]]) -> dict[str, str] | None:
    """The map's row for the finest step that it lists, or None for a label that is not usable."""
    rows = [labels.get("->".join(route[at - 1 : at + 1])) or labels.get(step) for at, step in enumerate(route)]
    listed = [row for row in rows if row]
    if any(row["unusable"] in ("skill", "advanced") for row in listed) or (rows[-1] and rows[-1]["unusable"]):
        return None
    return listed[-1] if listed else {"concepts": "", "kinds": ""}


def draw(text: str) -> bytes:
    """A seeded lot. Problems that differ only in their numbers draw the same one, and so share a half."""
    return hashlib.sha256(f"{SEED} {re.sub(r'[^a-z一-鿿]', '', fold(text))}".encode()).digest()


def problems(name: str, data: Path, half: str, graph: ConceptGraph) -> list[Problem]:
    """One half's distinct problems that have a usable label, in seeded order."""
    with (Path(__file__).parent / f"labels/{name}.csv").open(encoding="utf-8") as file:
        labels = {row["label"]: row for row in csv.DictReader(file)}

    def named(rows: list[dict[str, str]], *columns: str) -> frozenset[str]:
        spellings = (spelling for row in rows for column in columns for spelling in row[column].split("|"))
        return frozenset(filter(None, map(graph.resolve, spellings)))

    found = {}
    for text, routes in SETS[name][1](data):
        rows = [row for route in routes if (row := meaning(route, labels))]
        if rows and text.strip() and draw(text)[-1] % 2 == (half == "reporting"):
            found[fold(text)] = Problem(text.strip(), routes, named(rows, "concepts"), named(rows, "concepts", "kinds"))
    return sorted(found.values(), key=lambda problem: (draw(problem.text), problem.text))


class Remembered(HubEmbedder):
    """The real embedder, with the problems' vectors read from the cache."""

    def __init__(self, texts: list[str]) -> None:
        super().__init__(Settings().embedder)
        self.vectors = dict(zip(texts, cached_vectors(texts, HubEmbedder(self.model)), strict=True))

    def embed_query(self, text: str) -> list[float]:
        return self.vectors[text].tolist() if text in self.vectors else super().embed_query(text)
