"""How strongly a problem's text points to each concept of a graph."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.index import ConceptIndex
from kemrp.kg.terms import TermIndex, terms
from kemrp.kg.thresholds import WEIGHTS
from kemrp.kg.tokens import tokens
from kemrp.kg.vectors import Vectors
from kemrp.kg.wording import Phrase, Wordings

_SURE_RARITY = 3
"""A phrase whose terms are this rare, added up, is as strong as a phrase can be."""


@dataclass(frozen=True)
class Signs:
    """Arrays have a column for each concept, in the graph's order."""

    values: Vectors
    """A row for each of the weights."""
    shares: Vectors
    """The weighted values, as shares that add up to 1."""
    phrases: dict[str, list[Phrase]]
    """Each concept's wordings in the text, strongest first."""

    @property
    def similarity(self) -> Vectors:
        return np.asarray(self.values[0])


class Evidence:
    def __init__(self, graph: ConceptGraph, index: ConceptIndex) -> None:
        self.wordings = Wordings(graph)
        self._index = index
        wordings = defaultdict(list)
        for phrase in self.wordings.phrases:
            wordings[phrase.concept] += _terms_of(phrase)
        self._wordings = TermIndex(wordings[name] for name in graph.concepts)
        self._texts = TermIndex(
            [*wordings[name], *terms(tokens(concept.rule)), *terms(tokens(concept.example))]
            for name, concept in graph.concepts.items()
        )
        self._degrees = np.log1p([len(graph.neighbours(name)) for name in graph.concepts], dtype=np.float32)
        # Every round asks about the same problem.
        self.weigh: Callable[[str], Signs] = lru_cache(16)(self._weigh)

    def strength(self, phrase: Phrase) -> float:
        """From 0 to 1. Rare terms, and many, are less likely to be there by chance."""
        return min(1, sum(map(self._texts.rarity, _terms_of(phrase))) / _SURE_RARITY)

    def _weigh(self, problem: str) -> Signs:
        phrases: dict[str, list[Phrase]] = {}
        for phrase in sorted(self.wordings.find(problem), key=self.strength, reverse=True):
            phrases.setdefault(phrase.concept, []).append(phrase)
        strengths = np.zeros_like(self._degrees)
        for name, found in phrases.items():
            strengths[self._index.rows[name]] = self.strength(found[0])
        problem_terms = terms(tokens(problem))
        overlaps = (np.sqrt(index.overlap(problem_terms)) for index in (self._texts, self._wordings))
        values = np.stack([self._index.relevance(problem), *overlaps, strengths, self._degrees])
        odds = np.exp(np.array(WEIGHTS, np.float32) @ values)
        return Signs(values, odds / odds.sum(), phrases)


def _terms_of(phrase: Phrase) -> list[str]:
    return [term for piece in phrase.pieces for term in terms(piece)]
