"""The MindMap baseline (Wen, Wang and Sun 2023, arXiv 2308.09729), ported to a graph of math concepts.

Unlike the original, it has math prompts in the problem's language, and KEMRP's embedder over names and aliases. It
searches edges both ways, has no medical rule for neighbours, takes 20 keywords at most, and repeats a call only if the
reply is empty.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import networkx as nx

from kemrp.evals.methods.attempts import Attempt
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.retrieval.index import ConceptIndex
from kemrp.prompts.baselines import MINDMAP_ANSWER, MINDMAP_EVIDENCE, MINDMAP_EXTRACT
from kemrp.prompts.replies import FreeText
from kemrp.prompts.reply_parsing import without_thinking
from kemrp.prompts.templates import Calls, Prompt

MOST = 5
"""The original's one limit: of edges in a segment, alternatives for it, paths, and neighbour lines."""
_MOST_KEYWORDS = 20
CALLS: Calls = {MINDMAP_EXTRACT: 1, MINDMAP_EVIDENCE: 2, MINDMAP_ANSWER: 1}

Path = tuple[str, ...]
Chain = list[list[Path]]
"""Segments in order, each with its alternatives."""


def mindmap(attempt: Attempt) -> None:
    result, language = attempt.result, attempt.result.language
    retriever = attempt.resources.retriever(language, attempt.options.max_grade)

    def ask(prompt: Prompt[FreeText], **values: Any) -> str:
        completion = attempt.complete(prompt.question(language, **values))
        if completion.cut_off:
            result.notes.append(f"The reply to {prompt.name} was cut off, and is used as it is.")
        return without_thinking(completion.text)

    listed = ask(MINDMAP_EXTRACT, problem=result.problem)
    keywords = [word[:100] for part in re.split(r"[,，、;；\n]", listed) if (word := part.strip(" .。*-"))]
    result.concepts = result.shown = match(keywords[:_MOST_KEYWORDS], retriever.index)
    paths = evidence_paths(retriever.graph, result.concepts)
    result.paths = [list(path) for path in paths]
    path_lines = [spelled(retriever.graph, path) for path in paths]
    lines = neighbour_lines(retriever.graph, result.concepts)
    evidence: dict[str, Any] = {
        "paths": ask(MINDMAP_EVIDENCE, lines=path_lines, of_paths=True) if paths else "",
        "neighbours": ask(MINDMAP_EVIDENCE, lines=lines, of_paths=False) if lines else "",
    }
    attempt.complete(MINDMAP_ANSWER.question(language, problem=result.problem, **evidence))


def match(keywords: Sequence[str], index: ConceptIndex) -> list[str]:
    """Each keyword in turn takes the nearest concept that is still free, however far it is."""
    taken: list[str] = []
    for keyword in keywords:
        taken += [name for name in index.nearest(keyword, len(taken) + 1) if name not in taken][:1]
    return taken


def evidence_paths(graph: ConceptGraph, matched: Sequence[str]) -> list[Path]:
    """Shortest paths chained through the matched concepts. The chains share the five places equally."""
    chains = _chains(graph, matched)[:MOST]
    if not chains:
        return []
    share, remainder = divmod(MOST, len(chains))
    return [
        path
        for chain in chains
        for path in itertools.islice(_joined(chain), share + (remainder if chain is chains[-1] else 0))
    ]


def neighbour_lines(graph: ConceptGraph, matched: Sequence[str]) -> list[str]:
    lines = []
    for name in matched:
        groups = defaultdict(list)
        for neighbour, edge in sorted(_undirected(graph)[name].items()):
            for head, relation, _ in edge["relations"]:
                groups[relation, head != name].append(neighbour)
        lines += [f"{name}{_arrow(*kind)}{','.join(names)}" for kind, names in sorted(groups.items())]
    return lines[:MOST]


def spelled(graph: ConceptGraph, path: Path) -> str:
    """The path with each edge in its true direction."""
    text = path[0]
    for here, there in itertools.pairwise(path):
        head, relation, _ = _undirected(graph)[here][there]["relations"][0]
        text += _arrow(relation, head != here) + there
    return text


def _arrow(relation: str, backward: bool) -> str:
    return f"<-{relation}<-" if backward else f"->{relation}->"


def _chains(graph: ConceptGraph, matched: Sequence[str]) -> list[Chain]:
    queue, chains = list(matched), []
    while queue:
        start, chain = queue.pop(0), []
        while queue and (paths := _shortest(graph, start, end := queue.pop(0))):
            if through := next((path for path in paths if not set(path).isdisjoint(queue)), None):
                queue.remove([name for name in through if name in queue][-1])
                paths = [through]
            elif len(paths) > MOST:
                paths = sorted(paths, key=lambda path: len(spelled(graph, path)))[:MOST]
            chain.append(paths)
            start = end
        if chain:
            chains.append(chain)
    return chains


def _shortest(graph: ConceptGraph, start: str, end: str) -> list[Path]:
    edges = _undirected(graph)
    if not nx.has_path(edges, start, end) or len(nx.bidirectional_shortest_path(edges, start, end)) > MOST + 1:
        return []
    return sorted(map(tuple, nx.all_shortest_paths(edges, start, end)))


def _joined(chain: Chain) -> Iterator[Path]:
    for segments in itertools.product(*chain):
        yield (segments[0][0], *(name for segment in segments for name in segment[1:]))


@lru_cache(4)
def _undirected(graph: ConceptGraph) -> "nx.Graph[str]":
    edges: nx.Graph[str] = nx.Graph()
    edges.add_nodes_from(graph.concepts)
    for relation in sorted(graph.relations, key=lambda each: (each.relation, each.head)):
        edges.add_edge(relation.head, relation.tail)
        edges[relation.head][relation.tail].setdefault("relations", []).append(relation)
    return edges
