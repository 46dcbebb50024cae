"""Solved problems, and the one that is closest to a new problem."""

from collections.abc import Sequence

import numpy as np

from kemrp.core.solution import Example
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.retrieval.terms import TermIndex, terms
from kemrp.kg.retrieval.words import tokens

_SHORTLIST = 5
_WEIGHT_OF_CONCEPTS = 0.25
CLOSE = 0.6
"""A poor match does harm, so nothing is shown below this. It was chosen with benchmarks/examples.py."""


class Library:
    """Only a shortlist by shared wording is embedded, so a large library is ready as soon as it is read."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self._texts = TermIndex(terms(tokens(example.problem)) for example in examples)

    def closest(self, problem: str, retriever: Retriever) -> Example | None:
        score, example = max(self.scored(problem, retriever, CLOSE), key=lambda pair: pair[0], default=(0, None))
        return example if score >= CLOSE else None

    def scored(self, problem: str, retriever: Retriever, least: float) -> list[tuple[float, Example]]:
        """The candidates that may reach `least`, scored from 0 to 1 by the wording and the concepts that they share."""
        overlaps = (1 - _WEIGHT_OF_CONCEPTS) * self._texts.overlap(terms(tokens(problem)))
        rows = np.argsort(-overlaps, kind="stable")[:_SHORTLIST]
        scored = []
        for row in (row for row in rows if overlaps[row] + _WEIGHT_OF_CONCEPTS >= least):
            ours, theirs = (retriever.evidence.weigh(text).shares for text in (problem, self.examples[row].problem))
            shared = np.minimum(ours, theirs).sum()
            scored.append((float(overlaps[row] + _WEIGHT_OF_CONCEPTS * shared), self.examples[row]))
        return scored
