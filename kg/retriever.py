"""Finding a graph's concepts and paths for a keyword or a problem."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from langchain_core.embeddings import Embeddings

from kemrp.core.language import HAN, detect_language
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.index import ConceptIndex
from kemrp.kg.logical import LogicalMatcher
from kemrp.kg.paths import best_pair, paths_through
from kemrp.kg.thresholds import THRESHOLDS
from kemrp.kg.wording import Phrase, Wordings, tokens

FOUND = 8
"""The most concepts that a problem's text finds."""


@dataclass(frozen=True)
class Match:
    name: str
    score: float
    why: str
    confident: bool = False


def ranked(matches: Iterable[Match]) -> list[Match]:
    """The best match of each concept, best first."""
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.score, match.name)):
        best.setdefault(match.name, match)
    return list(best.values())


class Retriever:
    def __init__(self, graph: ConceptGraph, embedder: Embeddings) -> None:
        self.graph = graph
        self.index = ConceptIndex(graph, embedder)
        self.wordings = Wordings(graph)

    @cached_property
    def _logical(self) -> LogicalMatcher:
        return LogicalMatcher(self.graph.concepts)

    def match_keyword(self, keyword: str, count: int = FOUND) -> list[Match]:
        """Names, aliases and cues first; then cosine and, in Chinese, logical similarity. Scores run from 0 to 1."""
        matches = []
        if name := self.graph.resolve(keyword):
            matches.append(Match(name, 1.0, f"{'name' if name == keyword else 'alias or spelling'} “{keyword}”"))
            if count == 1:
                return matches
        words = set(tokens(keyword))
        for phrase in self.wordings.find(keyword):
            if (share := len(phrase.words) / len(words)) >= 0.5 and (share == 1 or _strength(phrase) > 0.1):
                matches.append(Match(phrase.concept, 0.8 + 0.19 * share, _describe(phrase)))
        threshold = THRESHOLDS[detect_language(keyword)].keyword_cosine
        for name, cosine in self.index.nearest(keyword, count).items():
            if cosine >= threshold:
                matches.append(Match(name, 0.85 * cosine, f"cosine {cosine:.2f} to “{keyword}”"))
        return ranked([*matches, *self.match_logically(keyword)])[:count]

    def match_logically(self, keyword: str) -> list[Match]:
        """Algorithm 1's matches, nearest by cosine first."""
        names = self._logical.matches(keyword) if HAN.search(keyword) else []
        cosines = {name: float(self.index.vector(name) @ self.index.embed(keyword)) for name in names}
        return ranked(Match(name, 0.5 + 0.35 * cosines[name], f"shares words with “{keyword}”") for name in names)

    def match_problem(self, problem: str) -> list[Match]:
        """The concepts that the text itself points to, by its wording and its meaning."""
        thresholds, relevance = THRESHOLDS[detect_language(problem)], self.index.relevance(problem)
        phrases: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in sorted(self.wordings.find(problem), key=_strength, reverse=True):
            phrases[phrase.concept].append(phrase)
        nearest = [self.index.names[row] for row in np.argsort(-relevance)[:FOUND]]
        matches = []
        for name in {*phrases, *nearest}:
            hits, similarity = phrases.get(name, []), float(relevance[self.index.rows[name]])
            score = similarity + 0.6 * (1 - math.prod(1 - _strength(phrase) for phrase in hits))
            why = ", ".join([*map(_describe, hits[:2]), f"similarity {similarity:.2f}"])
            if score >= thresholds.found:
                matches.append(Match(name, score, why, bool(hits) and score >= thresholds.confident))
        return ranked(matches)[:FOUND]

    def find(self, problem: str) -> list[Match]:
        """The problem's concepts with no chat model, best first: those of its text, and their neighbours."""
        found = self.match_problem(problem)
        return ranked([*found, *self.neighbours(problem, found)])[:FOUND]

    def neighbours(self, problem: str, matches: Sequence[Match]) -> list[Match]:
        """The concepts one edge beyond the matches, scored by similarity and by the match that leads to them."""
        relevance, held = self.index.relevance(problem), {match.name for match in matches}
        return ranked(
            Match(name, 0.7 * float(relevance[self.index.rows[name]]) + 0.3 * match.score, f"next to {match.name}")
            for match in matches
            for name in self.graph.neighbours(match.name)
            if name not in held
        )

    def best_paths(self, problem: str, head: str, tail: str, keep: int) -> tuple[list[list[str]], float]:
        scores = self.index.relevance(problem)
        relevance = cache(lambda name: float(scores[self.index.rows[name]]))
        through = {end: paths_through(self.graph.walkable, end, relevance, keep) for end in {head, tail}}
        paths, score = best_pair(through[head], through[tail], self.index.vector, relevance)
        return [list(path) for path in paths], score


def _strength(phrase: Phrase) -> float:
    """A longer wording is less likely to be there by chance. Two Chinese characters count as one word."""
    words = sum(0.5 if HAN.match(word) else 1 for word in phrase.words)
    return 0.1 if words < 1 else min(0.8, 0.25 + 0.17 * words)


def _describe(phrase: Phrase) -> str:
    return f"{phrase.kind} “{phrase.text}”"
