"""How strongly a problem's text points to each concept of a graph."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.kg.examples import problem_of
from kemrp.kg.retrieval.index import ConceptIndex
from kemrp.kg.retrieval.phrases import Phrase, Wordings
from kemrp.kg.retrieval.story_terms import story_terms
from kemrp.kg.retrieval.terms import TermIndex, terms
from kemrp.kg.retrieval.thresholds import WEIGHTS
from kemrp.kg.retrieval.words import tokens, without_label
from kemrp.kg.vectors.store import Vectors

_SURE_RARITY = 3
"""A phrase whose terms are this rare, added up, is as strong as a phrase can be."""
_USUAL_STORIES = 5
"""A concept with fewer solved problems may only be waiting for them, so it counts as having this many."""


@dataclass(frozen=True)
class Signs:
    """Arrays have a column for each concept, in the graph's order."""

    similarity: Vectors
    lead: Vectors
    """The weighted signs in the text, less those of the graph's median concept."""
    shares: Vectors
    """The lead and how often the concept is needed, as shares that add up to 1."""
    phrases: dict[str, list[Phrase]]
    """Each concept's wordings in the text, strongest first."""

    @property
    def certainty(self) -> Vectors:
        """Shares by the text alone. How often a concept is needed would make generic ones look certain."""
        return _shares(self.lead)


class Evidence:
    def __init__(self, graph: ConceptGraph, index: ConceptIndex) -> None:
        self.wordings = Wordings(graph)
        self._index = index
        wordings: dict[str, list[str]] = defaultdict(list)
        for phrase in self.wordings.phrases:
            wordings[phrase.concept] += _terms_of(phrase)
        self._wordings = TermIndex(wordings[name] for name in graph.concepts)
        of_stories = story_terms(graph)
        self._texts = TermIndex(
            wordings[name] + _terms_in(concept) + of_stories.get(name, []) for name, concept in graph.concepts.items()
        )
        self._weighed: Callable[[str], dict[str, float]] = lru_cache(4096)(
            lambda text: self._texts.weigh(terms(tokens(text)))
        )
        degrees = np.log1p([len(graph.neighbours(name)) for name in graph.concepts])
        counts = np.log1p([max(_USUAL_STORIES, len(concept.problems)) for concept in graph.concepts.values()])
        self._priors = np.asarray(WEIGHTS.degree * degrees + WEIGHTS.stories * counts, np.float32)
        # Every round asks about the same problem, and an evaluation has many in flight.
        self.weigh: Callable[[str], Signs] = lru_cache(128)(self._weigh)

    def strength(self, phrase: Phrase) -> float:
        """From 0 to 1. Rare terms, and many, are less likely to be there by chance."""
        return min(1, sum(map(self._texts.rarity, _terms_of(phrase))) / _SURE_RARITY)

    def overlap(self, text: str) -> Vectors:
        """For each concept, from 0 to 1: how far the text has the terms of that concept's own."""
        return self._texts.overlap(terms(tokens(text)))

    def overlap_of_wordings(self, text: str) -> Vectors:
        """As `overlap`, with only the concept's name, aliases and cues."""
        return self._wordings.overlap(terms(tokens(text)))

    def shared(self, one: str, other: str) -> float:
        """From 0 to 1: how far two texts have the same terms, of those that are rare in the graph."""
        ours, theirs = self._weighed(one), self._weighed(other)
        return sum(ours[term] * theirs[term] for term in ours.keys() & theirs.keys())

    def _weigh(self, problem: str) -> Signs:
        problem = without_label(problem)
        phrases: dict[str, list[Phrase]] = {}
        for phrase in sorted(self.wordings.find(problem), key=self.strength, reverse=True):
            phrases.setdefault(phrase.concept, []).append(phrase)
        strengths = np.zeros_like(self._priors)
        for name, found in phrases.items():
            strengths[self._index.rows[name]] = self.strength(found[0])
        problem_terms = terms(tokens(problem))
        similarity = self._index.relevance(problem)
        total = (
            WEIGHTS.similarity * similarity
            + WEIGHTS.text * np.sqrt(self._texts.overlap(problem_terms))
            + WEIGHTS.wording * np.sqrt(self._wordings.overlap(problem_terms))
            + WEIGHTS.phrase * strengths
        )
        lead = np.asarray(total - np.median(total), np.float32)
        return Signs(similarity, lead, _shares(lead + self._priors), phrases)


def _shares(logarithms: ArrayLike) -> Vectors:
    odds = np.exp(logarithms)
    return np.asarray(odds / odds.sum(), np.float32)


def _terms_in(concept: Concept) -> list[str]:
    return [term for text in (concept.rule, problem_of(concept.example)) for term in terms(tokens(text))]


def _terms_of(phrase: Phrase) -> list[str]:
    return [term for piece in phrase.pieces for term in terms(piece)]
