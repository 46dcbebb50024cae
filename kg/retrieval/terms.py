"""The terms that a problem shares with each concept's own text, weighted by how rare they are in the graph."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy as np

from kemrp.core.language import HAN
from kemrp.kg.vectors.store import Vectors


def terms(words: Sequence[str]) -> list[str]:
    """Tokens and pairs of tokens. Numbers are all alike, and a Chinese character means little alone.

    >>> terms(["fill", "25", "%"])
    ['fill', '%', 'fill #', '# %']
    """
    words = ["#" if word[0].isdigit() else word for word in words]
    return [*(word for word in words if word != "#" and not HAN.match(word)), *map(" ".join, pairwise(words))]


class TermIndex:
    """Cosine between tf-idf vectors, through an inverted index."""

    def __init__(self, documents: Iterable[Iterable[str]]) -> None:
        self._numbers: dict[str, int] = {}
        numbered = [[self._numbers.setdefault(term, len(self._numbers)) for term in each] for each in documents]
        self._size = len(numbered)
        owners = np.repeat(np.arange(self._size), list(map(len, numbered)))
        # Sorted by term, so that each term's documents lie together.
        pairs, counts = np.unique(np.fromiter(chain(*numbered), np.int64) * self._size + owners, return_counts=True)
        numbers, self._rows = np.divmod(pairs, max(self._size, 1))
        self._starts = np.searchsorted(numbers, np.arange(len(self._numbers) + 1))
        self._rarities = np.log((self._size + 1) / np.diff(self._starts)) / math.log(max(self._size, 1) + 1)
        weights = (1 + np.log(counts)) * self._rarities[numbers]
        self._weights = (weights / np.sqrt(np.bincount(self._rows, weights**2))[self._rows]).astype(np.float32)

    def rarity(self, term: str) -> float:
        """From 0, for a term of every concept, to 1."""
        return float(self._rarities[self._numbers[term]]) if term in self._numbers else 1.0

    def overlap(self, text_terms: Iterable[str]) -> Vectors:
        scores = np.zeros(self._size, np.float32)
        for term, weight in self.weigh(text_terms).items():
            if (number := self._numbers.get(term)) is not None:
                postings = slice(*self._starts[number : number + 2])
                scores[self._rows[postings]] += weight * self._weights[postings]
        return scores

    def weigh(self, text_terms: Iterable[str]) -> dict[str, float]:
        """A text's own unit vector."""
        weights = {term: (1 + math.log(count)) * self.rarity(term) for term, count in Counter(text_terms).items()}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}
