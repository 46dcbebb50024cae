"""Finding a graph's concepts and paths for a keyword or a problem."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from langchain_core.embeddings import Embeddings

from kemrp.core.language import HAN, detect_language
from kemrp.kg.concepts import ConceptGraph, Story
from kemrp.kg.retrieval.evidence import Evidence
from kemrp.kg.retrieval.index import ConceptIndex
from kemrp.kg.retrieval.logical import LogicalMatcher
from kemrp.kg.retrieval.paths import best_pair, paths_through
from kemrp.kg.retrieval.phrases import Phrase
from kemrp.kg.retrieval.thresholds import LEAST_LEAD, LEAST_PART_OF_BEST_LEAD, THRESHOLDS, TO_NEIGHBOUR, TO_WHOLE
from kemrp.kg.retrieval.words import is_number, tokens, without_label
from kemrp.kg.stories import is_sound

FOUND = 8
"""The most concepts that a problem's text finds."""
_STORY_CONCEPTS = 3
"""A solved problem is sought among those of this many leading concepts."""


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
    def __init__(self, graph: ConceptGraph, embedder: Embeddings, chroma_url: str | None = None) -> None:
        self.graph = graph
        self.index = ConceptIndex(graph, embedder, chroma_url)
        self.evidence = Evidence(graph, self.index)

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
        if not (words := set(tokens(keyword))):
            return matches
        for phrase in self.evidence.wordings.find(keyword):
            share = len(phrase.words) / len(words)
            if share == 1 or (share >= 0.5 and phrase.length >= 1):
                matches.append(Match(phrase.concept, 0.8 + 0.19 * share, _describe(phrase)))
        if not matches:  # Cosine comes last, since between short Chinese terms it is often high by chance.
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
        """The concepts that the text itself points to. A score is the concept's share of the evidence."""
        signs = self.evidence.weigh(problem)
        if not any(map(is_number, tokens(problem))) and not signs.phrases:
            return []
        least_lead = max(LEAST_LEAD, LEAST_PART_OF_BEST_LEAD * float(signs.lead.max()))
        certain, matches = signs.certainty >= THRESHOLDS[detect_language(problem)].confident, []
        for row in np.argsort(-signs.shares, kind="stable")[:FOUND]:
            name, share = self.index.names[row], float(signs.shares[row])
            phrases = signs.phrases.get(name, [])
            if phrases or signs.lead[row] >= least_lead:
                why = ", ".join([*map(_describe, phrases[:2]), f"similarity {signs.similarity[row]:.2f}"])
                matches.append(Match(name, share, why, bool(phrases and certain[row])))
        return ranked(matches)

    def find(self, problem: str) -> list[Match]:
        """The problem's concepts with no chat model, best first: those of its text, and their neighbours."""
        found = self.match_problem(problem)
        passed = self._passed_on(found)
        backed = (replace(match, score=match.score + passed.get(match.name, (0, ""))[0]) for match in found)
        return ranked([*backed, *self.neighbours(problem, found)])[:FOUND]

    def nearest_story(self, problem: str, concepts: Sequence[str]) -> tuple[str, Story] | None:
        """The nearest sound one of the leading concepts, with its concept, if it is near enough to be a guide."""
        least = THRESHOLDS[detect_language(problem)].story
        near = ((name, story) for nearness, name, story in self.stories_near(problem, concepts) if nearness >= least)
        return next(((name, story) for name, story in near if story.steps and is_sound(story)), None)

    def stories_near(self, problem: str, concepts: Sequence[str]) -> list[tuple[float, str, Story]]:
        """The leading concepts' solved problems, nearest first: the mean of their likeness in meaning and in terms."""
        worked = [each for name in concepts if (each := self.graph.concepts.get(name)) and each.problems]
        problem = without_label(problem)
        scored = (
            ((float(cosine) + self.evidence.shared(problem, story.problem) ** 0.5) / 2, concept.name, story)
            for concept in worked[:_STORY_CONCEPTS]
            for story, cosine in zip(
                concept.problems, self.index.story_similarities(problem, concept.name), strict=True
            )
        )
        return sorted(scored, reverse=True)

    def neighbours(self, problem: str, matches: Sequence[Match]) -> list[Match]:
        """The concepts one edge beyond the matches, scored by their own evidence and by the matches next to them."""
        shares, matched = self.evidence.weigh(problem).shares, {match.name for match in matches}
        return ranked(
            Match(name, float(shares[self.index.rows[name]]) + score, f"next to {source}")
            for name, (score, source) in self._passed_on(matches).items()
            if name not in matched
        )

    def _passed_on(self, matches: Sequence[Match]) -> dict[str, tuple[float, str]]:
        """The score that each neighbour gets from the matches next to it, and the match that gives the most."""
        received = defaultdict(list)
        for match in matches:
            for name in self.graph.neighbours(match.name):
                edge = self.graph.walkable.get_edge_data(match.name, name)
                part = TO_WHOLE if edge and edge["relation"] == "composition" else TO_NEIGHBOUR
                received[name].append((part * match.score, match.name))
        return {name: (sum(score for score, _ in given), max(given)[1]) for name, given in received.items()}

    def best_paths(self, problem: str, head: str, tail: str, keep: int) -> tuple[list[list[str]], float]:
        scores = self.index.relevance(problem)
        relevance = cache(lambda name: float(scores[self.index.rows[name]]))
        through = {end: paths_through(self.graph.walkable, end, relevance, keep) for end in {head, tail}}
        paths, score = best_pair(through[head], through[tail], self.index.vector, relevance)
        return [list(path) for path in paths], score


def _describe(phrase: Phrase) -> str:
    return f"{phrase.kind} “{phrase.text}”"
