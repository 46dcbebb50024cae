"""How often a problem finds the concept that its public label names, beside plain cosine over names.

python benchmarks/concepts.py DATA_DIR [--half tuning|reporting]

Under DATA_DIR it reads labelled/conceptmath (GitHub conceptmath/conceptmath), labelled/tal-scq5k (math-eval/TAL-SCQ5K)
and benchmarks/cm17k/valid.json. A seeded hash halves each set, and problems that differ only in their numbers share a
half. The map from labels to concepts, in labels/, is model-labelled and was fixed before tuning. Labels that are too
broad, name a skill or lie beyond grade 9 are unusable. A concept is right if it means the label or is a kind of it.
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

from kemrp.core.language import Language
from kemrp.core.settings import Settings
from kemrp.kg.concepts import ConceptGraph, fold
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.retriever import FOUND, Retriever
from kemrp.kg.vectors.store import TextVectors
from kemrp.models.embedding.embedder import HubEmbedder

SEED = 0
SAMPLE = 500
"""The most problems taken from one half of a set."""
WORD_PROBLEMS = {"Word Problem Modules", "Distance Word Problems", "应用题模块", "行程模块", "应用题"}
EVERYDAY_WORDS = {
    "en": "banana apple dog teacher school garden pencil cookie marble sister farmer library bicycle shirt flower "
    "candy movie river holiday chair basket student birthday pizza football window bread orange factory sticker",
    "zh": "香蕉 苹果 小狗 老师 学校 花园 铅笔 饼干 弹珠 姐姐 农民 图书馆 自行车 衬衫 鲜花 "
    "糖果 电影 河流 假期 椅子 篮子 学生 生日 蛋糕 足球 窗户 面包 橘子 工厂 邮票",
}
Route = list[str]
"""A label's steps, from coarse to fine."""
Rows = Iterator[tuple[str, list[Route]]]


@dataclass(frozen=True)
class Problem:
    text: str
    routes: list[Route]
    concepts: frozenset[str]
    """The graph's concepts that mean a label. Empty where the graph lacks the topic."""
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


def seeded_hash(text: str) -> bytes:
    """Problems that differ only in their numbers get the same hash, and so fall in the same half."""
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
        own_half = "reporting" if seeded_hash(text)[-1] % 2 else "tuning"
        if rows and text.strip() and own_half == half:
            found[fold(text)] = Problem(text.strip(), routes, named(rows, "concepts"), named(rows, "concepts", "kinds"))
    return sorted(found.values(), key=lambda problem: (seeded_hash(problem.text), problem.text))


class CachedEmbedder(HubEmbedder):
    """The real embedder, with the problems' vectors read from the cache."""

    def __init__(self, texts: list[str]) -> None:
        super().__init__(Settings().embedder)
        self.vectors = dict(zip(texts, TextVectors(texts, HubEmbedder(self.model)).vectors, strict=True))

    def embed_query(self, text: str) -> list[float]:
        return self.vectors[text].tolist() if text in self.vectors else super().embed_query(text)


def plain_cosine(retriever: Retriever, texts: list[str]) -> list[list[str]]:
    """The baseline: the names nearest to the whole problem."""
    index = retriever.index
    names = np.stack([index.vector(name) for name in index.names])
    return [[index.names[row] for row in np.argsort(-names @ index.embed(text))[:FOUND]] for text in texts]


def percent(hits: Sequence[object]) -> str:
    return f"{100 * sum(map(bool, hits)) / len(hits):.1f}" if hits else "-"


def tops(rankings: Sequence[list[str]], right: Sequence[frozenset[str]]) -> str:
    pairs = list(zip(rankings, right, strict=True))
    return " / ".join(percent([wanted & {*names[:top]} for names, wanted in pairs]) for top in (1, 3, FOUND))


def measure(retriever: Retriever, sample: list[Problem]) -> dict[str, str]:
    """A problem whose label the graph lacks counts as a miss."""
    texts, graph = [problem.text for problem in sample], retriever.graph
    found = [retriever.find(text) for text in texts]
    ours, plain = [[match.name for match in matches] for matches in found], plain_cosine(retriever, texts)
    exact, kinds = [problem.concepts for problem in sample], [problem.kinds for problem in sample]
    sure = [(match.name, right) for row, right in zip(found, kinds, strict=True) for match in row if match.confident]
    return {
        "problems": str(len(sample)),
        "coverage": percent(exact),
        "top 1 / 3 / 8": tops(ours, kinds),
        "plain cosine": tops(plain, kinds),
        "top 1 / 3 / 8, the label's own concept only": tops(ours, exact),
        "plain cosine, the label's own concept only": tops(plain, exact),
        "problems with a confident concept": percent([any(match.confident for match in row) for row in found]),
        "confident concepts": str(len(sure)),
        "of those, right": percent([name in right for name, right in sure]),
        "right or one edge away": percent([right & {name, *graph.neighbours(name)} for name, right in sure]),
    }


def measure_keywords(retriever: Retriever, sample: list[Problem]) -> dict[str, str]:
    """Cosine alone, on labels that are no name or alias of ours, and on words that should match nothing."""
    graph = retriever.graph
    labels = {problem.routes[0][-1]: problem.kinds for problem in sample if len(problem.routes) == 1}
    unknown = [label for label in labels if not graph.resolve(label)]
    words = EVERYDAY_WORDS[graph.language].split()
    nearest = {text: retriever.index.nearest(text, 1).popitem() for text in (*unknown, *words)}
    figures = {}
    for least in (0.6, 0.65, 0.7, 0.75, 0.8, 0.86, 0.9, 0.95):
        matched = {text: name for text, (name, cosine) in nearest.items() if cosine >= least}
        right = [matched[label] in labels[label] for label in unknown if label in matched]
        figures[f"cosine {least:.2f}"] = (
            f"{len(right)} of {len(unknown)} labels match, {sum(right)} rightly; "
            f"{len(matched.keys() & set(words))} of {len(words)} everyday words match"
        )
    return figures


def is_word_problem(problem: Problem) -> bool:
    return any(WORD_PROBLEMS.intersection(route) for route in problem.routes)


def show(title: str, figures: dict[str, str]) -> None:
    print(title, *(f"  {heading}: {figure}" for heading, figure in figures.items()), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/ and benchmarks/")
    parser.add_argument("--half", choices=["tuning", "reporting"], default="tuning")
    arguments = parser.parse_args()
    for name, (language, _) in SETS.items():
        graph = load_graph(language)
        sample = problems(name, arguments.data, arguments.half, graph)[:SAMPLE]
        retriever = Retriever(graph, CachedEmbedder([problem.text for problem in sample]))
        show(name, measure(retriever, sample))
        if word_problems := list(filter(is_word_problem, sample)):
            show(f"{name}, word problems", measure(retriever, word_problems))
        if arguments.half == "tuning":
            show(f"{name}, keywords", measure_keywords(retriever, sample))


if __name__ == "__main__":
    main()
