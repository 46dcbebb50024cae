"""A graph's vectors, and how near a text comes to each concept."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from langchain_core.embeddings import Embeddings

from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.examples import problem_of
from kemrp.kg.vectors.store import TextVectors, Vectors, normalise


def texts_of(graph: ConceptGraph) -> list[str]:
    """All that is embedded."""
    return _spellings(graph) + _descriptions(graph)


def _spellings(graph: ConceptGraph) -> list[str]:
    """All names, then all aliases."""
    return [*graph.concepts, *(alias for concept in graph.concepts.values() for alias in concept.aliases)]


def _descriptions(graph: ConceptGraph) -> list[str]:
    """All rules, then all examples."""
    concepts = graph.concepts.values()
    rules = [f"{concept.name}: {concept.rule}" if concept.rule else concept.name for concept in concepts]
    return rules + [problem_of(concept.example) or rule for concept, rule in zip(concepts, rules, strict=True)]


class ConceptIndex:
    def __init__(self, graph: ConceptGraph, embedder: Embeddings, chroma_url: str | None = None) -> None:
        concepts = list(graph.concepts.values())
        self.names = list(graph.concepts)
        self.rows = {name: row for row, name in enumerate(self.names)}
        self._owners = self.names + [concept.name for concept in concepts for _ in concept.aliases]
        self._spellings = TextVectors(_spellings(graph), embedder, chroma_url)
        rules, self._examples = np.split(TextVectors(_descriptions(graph), embedder, chroma_url).vectors, 2)
        self._meanings = (self._spellings.vectors[: len(concepts)] + rules + self._examples) / 3
        # Several nodes ask about the same problem.
        self.embed: Callable[[str], Vectors] = lru_cache(512)(lambda text: normalise(embedder.embed_query(text)))

    def vector(self, name: str) -> Vectors:
        """The vector of a concept's name."""
        return np.asarray(self._spellings.vectors[self.rows[name]])

    def nearest(self, text: str, count: int) -> dict[str, float]:
        """The concepts whose name or alias is nearest, with the cosine, best first."""
        best: dict[str, float] = {}
        for row, cosine in self._spellings.nearest(self.embed(text), 3 * count):
            best.setdefault(self._owners[row], cosine)
        return dict(list(best.items())[:count])

    def relevance(self, problem: str) -> Vectors:
        """The problem's mean cosine to each concept's name, rule and example, in the order of `names`."""
        # On a large graph `@` starts BLAS threads, which go on spinning and halve the embedder's speed.
        return np.asarray(np.einsum("ij,j->i", self._meanings, self.embed(problem)))

    def example_similarity(self, problem: str, name: str) -> float:
        return float(self._examples[self.rows[name]] @ self.embed(problem))
