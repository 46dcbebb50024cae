"""Paths through the head and the tail, and the best pair of them (the paper's Algorithm 2)."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.vectors.store import Vectors

Path = tuple[str, ...]
Relevance = Callable[[str], float]
LONGEST = 6
_PLACES = 9
"""Scores that agree to this many places are a tie, whatever the order in which they were summed."""


def paths_through(graph: "nx.DiGraph[str]", anchor: str, relevance: Relevance, keep: int | None) -> list[Path]:
    """The `keep` most relevant simple paths of 2 to 6 concepts that hold the anchor; with None, all of them.

    A beam grows outward from the anchor, so the work depends on `keep` and not on the size of the graph.
    """

    def best(paths: Iterable[Path]) -> list[Path]:
        def order(path: Path) -> tuple[float, Path]:
            return -_mean(path, relevance), path

        return sorted(paths, key=order) if keep is None else heapq.nsmallest(keep, paths, key=order)

    @cache
    def steps(name: str, forward: bool) -> list[str]:
        others = sorted((graph.succ if forward else graph.pred)[name], key=lambda other: (-relevance(other), other))
        return others if keep is None else others[: keep + LONGEST]

    found: list[Path] = []
    beam: list[Path] = [(anchor,)]
    for _ in range(LONGEST - 1):
        grown = {(*path, name) for path in beam for name in steps(path[-1], True) if name not in path}
        grown |= {(name, *path) for path in beam for name in steps(path[0], False) if name not in path}
        beam = best(grown)
        found += beam
    return best(found)


def best_pair(
    head_paths: Sequence[Path], tail_paths: Sequence[Path], vector: Callable[[str], Vectors], relevance: Relevance
) -> tuple[list[Path], float]:
    """The pair with the highest score: 1 if the two share a concept, plus the cosine of their mean vectors.

    A path would win against itself, or its reverse, so a pair must differ in its concepts. Where there is no such
    pair, only the most relevant path is returned. Ties go to relevance, then to names.
    """
    alone = sorted([*head_paths, *tail_paths], key=lambda path: (-_mean(path, relevance), path))[:1]
    if not head_paths or not tail_paths:
        return alone, 0.0
    names = sorted({name for path in (*head_paths, *tail_paths) for name in path})
    vectors = np.array([vector(name) for name in names], dtype=np.float64)
    heads, tails = _membership(head_paths, names), _membership(tail_paths, names)
    shared = heads @ tails.T
    scores = (shared > 0) + _unit(heads @ vectors) @ _unit(tails @ vectors).T
    scores[(shared == heads.sum(axis=1, keepdims=True)) & (shared == tails.sum(axis=1))] = -np.inf
    if (top := float(scores.max())) == -np.inf:
        return alone, 0.0
    tied = ([head_paths[row], tail_paths[column]] for row, column in np.argwhere(scores > top - 10**-_PLACES))
    return min(tied, key=lambda pair: (-round(sum(_mean(path, relevance) for path in pair), _PLACES), pair)), top


def teaching_order(graph: ConceptGraph, names: Sequence[str]) -> list[str]:
    """The concepts with prerequisites first, and otherwise by grade. A cycle leaves only the grades to go by."""
    by_grade = sorted(names, key=lambda name: graph.concepts[name].grade or 0)
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(by_grade, ()))
    for head, relation, tail in graph.relations_among(names):
        if relation == "prerequisite" and head != tail:
            sorter.add(tail, head)
    try:
        return list(sorter.static_order())
    except CycleError:
        return by_grade


def _mean(path: Path, relevance: Relevance) -> float:
    return round(sum(map(relevance, path)) / len(path), _PLACES)


def _membership(paths: Sequence[Path], names: list[str]) -> NDArray[np.float64]:
    columns = {name: column for column, name in enumerate(names)}
    matrix = np.zeros((len(paths), len(names)))
    for row, path in enumerate(paths):
        matrix[row, [columns[name] for name in path]] = 1
    return matrix


def _unit(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))
