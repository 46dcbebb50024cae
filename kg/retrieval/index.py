"""A graph's vectors, and how near a text comes to each concept."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from langchain_core.embeddings import Embeddings

from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.kg.examples import problem_of
from kemrp.kg.vectors.store import MeanVectors, TextVectors, Vectors, normalise

_PART_OF_STORIES = 0.6
"""Of a concept's meaning: the mean of its solved problems. The rest is its name, its rule and its example."""


def texts_of(graph: ConceptGraph) -> list[str]:
    """All that is embedded."""
    return _spellings(graph) + _descriptions(graph) + [story.problem for _, story in graph.stories]


def _spellings(graph: ConceptGraph) -> list[str]:
    """All names, then all aliases."""
    return [*graph.concepts, *(alias for concept in graph.concepts.values() for alias in concept.aliases)]


def _descriptions(graph: ConceptGraph) -> list[str]:
    """All rules, then all examples."""
    concepts = graph.concepts.values()
    rules = [f"{concept.name}: {concept.rule}" if concept.rule else concept.name for concept in concepts]
    examples = [problem_of(concept.example) or rule for concept, rule in zip(concepts, rules, strict=True)]
    return rules + examples


def _problems(concept: Concept) -> list[str]:
    return [story.problem for story in concept.problems]


class ConceptIndex:
    def __init__(self, graph: ConceptGraph, embedder: Embeddings, chroma_url: str | None = None) -> None:
        concepts = list(graph.concepts.values())
        self.names = list(graph.concepts)
        self.rows = {name: row for row, name in enumerate(self.names)}
        self._owners = self.names + [concept.name for concept in concepts for _ in concept.aliases]
        self._spellings = TextVectors(_spellings(graph), embedder, chroma_url)
        rules, self._examples = np.split(TextVectors(_descriptions(graph), embedder, chroma_url).vectors, 2)
        self._meanings = (self._spellings.vectors[: len(concepts)] + rules + self._examples) / 3
        if worked := [concept for concept in concepts if concept.problems]:
            groups = [[*_problems(each), *filter(None, [problem_of(each.example)])] for each in worked]
            centres = self._examples.copy()
            centres[[self.rows[each.name] for each in worked]] = MeanVectors(groups, embedder, chroma_url).vectors
            self._meanings += _PART_OF_STORIES * (centres - self._meanings)
        self._stories: Callable[[str], Vectors] = cache(
            lambda name: TextVectors(_problems(graph.concepts[name]), embedder, chroma_url).vectors
        )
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
        """The problem's mean cosine to each concept's name, rule and problems, in the order of `names`."""
        # On a large graph `@` starts BLAS threads, which go on spinning and halve the embedder's speed.
        return np.asarray(np.einsum("ij,j->i", self._meanings, self.embed(problem)))

    def story_similarities(self, problem: str, name: str) -> Vectors:
        """Its cosine to each of the concept's solved problems."""
        return np.asarray(self._stories(name) @ self.embed(problem))

    def example_similarity(self, problem: str, name: str) -> float:
        return float(self._examples[self.rows[name]] @ self.embed(problem))
