import itertools
import random

import networkx as nx
import numpy as np
import pytest

from kemrp.kg.retrieval.paths import best_pair, paths_through


def every_path(graph):
    """Every sequence of 2 to 6 different concepts in which each leads to the next."""
    sequences = itertools.chain.from_iterable(itertools.permutations(graph, length) for length in range(2, 7))
    return [path for path in sequences if all(graph.has_edge(*step) for step in itertools.pairwise(path))]


def algorithm_2(paths, head, tail, vectors, relevance):
    """Every pair, scored one at a time. Returns the best pair and its score."""

    def direction(path):
        mean = np.mean([vectors[name] for name in path], axis=0)
        return mean / np.linalg.norm(mean)

    def relevance_of(path):
        return round(sum(relevance[name] for name in path) / len(path), 9)

    scored = [
        (bool(set(first) & set(second)) + direction(first) @ direction(second), [first, second])
        for first in paths
        if head in first
        for second in paths
        if tail in second and set(first) != set(second)
    ]
    if not scored:
        either = [path for path in paths if head in path or tail in path]
        return sorted(either, key=lambda path: (-relevance_of(path), path))[:1], 0.0
    top = max(score for score, _ in scored)
    tied = [pair for score, pair in scored if score > top - 1e-9]
    return min(tied, key=lambda pair: (-round(sum(map(relevance_of, pair)), 9), pair)), top


def random_case(seed):
    generator = random.Random(seed)
    names = list("abcdefg")[: generator.randint(1, 7)]
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    graph.add_edges_from(generator.choices(names, k=2) for _ in range(generator.randint(0, 2 * len(names))))
    vectors = {name: np.array([generator.gauss(0, 1) for _ in range(4)]) for name in names}
    relevance = {name: generator.choice([0.1, 0.5, generator.random()]) for name in names}
    return graph, generator.choice(names), generator.choice(names), vectors, relevance


def test_the_random_graphs_have_cycles_self_loops_and_isolated_concepts():
    graphs = [random_case(seed)[0] for seed in range(150)]
    assert sum(any(len(cycle) > 1 for cycle in nx.simple_cycles(graph)) for graph in graphs) > 20
    assert sum(nx.number_of_selfloops(graph) > 0 for graph in graphs) > 20
    assert sum(nx.number_of_isolates(graph) > 0 for graph in graphs) > 20


def test_with_no_bound_the_search_equals_brute_force():
    for seed in range(150):
        graph, head, tail, vectors, relevance = random_case(seed)
        paths = every_path(graph)
        heads, tails = (paths_through(graph, end, relevance.get, None) for end in (head, tail))
        assert sorted(heads) == sorted(path for path in paths if head in path), seed
        pair, score = best_pair(heads, tails, vectors.get, relevance.get)
        expected_pair, expected_score = algorithm_2(paths, head, tail, vectors, relevance)
        assert (pair, score) == (expected_pair, pytest.approx(expected_score)), seed


@pytest.mark.parametrize("keep", [1, 3])
def test_a_bounded_search_gives_that_many_real_paths(keep):
    for seed in range(60):
        graph, head, _, _, relevance = random_case(seed)
        real = {path for path in every_path(graph) if head in path}
        found = paths_through(graph, head, relevance.get, keep)
        assert set(found) <= real and len(set(found)) == min(keep, len(real)), seed


def test_a_complete_graph_is_searched_without_listing_its_paths():
    graph = nx.complete_graph([f"c{number:03}" for number in range(300)], nx.DiGraph)
    found = paths_through(graph, "c000", lambda name: float(name == "c299"), 2)
    assert found == [("c000", "c299"), ("c299", "c000")]


def test_a_path_is_not_paired_with_itself_or_its_reverse():
    vectors = {"a": np.array([1.0, 0]), "b": np.array([0, 1.0])}
    paths = [("a", "b"), ("b", "a")]
    assert best_pair(paths, paths, vectors.get, lambda _: 1.0) == ([("a", "b")], 0.0)
