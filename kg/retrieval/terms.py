"""The terms that a problem shares with each concept's own text, weighted by how rare they are in the graph."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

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
        counts = [Counter(document) for document in documents]
        self._size = len(counts)
        self._document_counts = Counter(term for document in counts for term in document)
        rows, weights = defaultdict(list), defaultdict(list)
        for row, document in enumerate(counts):
            for term, weight in self._weigh(document).items():
                rows[term].append(row)
                weights[term].append(weight)
        self._postings = {term: (np.array(rows[term]), np.array(weights[term], np.float32)) for term in rows}

    def rarity(self, term: str) -> float:
        """From 0, for a term of every concept, to 1."""
        return math.log((self._size + 1) / max(self._document_counts[term], 1)) / math.log(self._size + 1)

    def overlap(self, text_terms: Iterable[str]) -> Vectors:
        scores = np.zeros(self._size, np.float32)
        for term, weight in self._weigh(Counter(text_terms)).items():
            if term in self._postings:
                rows, weights = self._postings[term]
                scores[rows] += weight * weights
        return scores

    def _weigh(self, counts: Counter[str]) -> dict[str, float]:
        weights = {term: (1 + math.log(count)) * self.rarity(term) for term, count in counts.items()}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}
