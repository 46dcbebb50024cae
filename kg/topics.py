"""Topics as a teacher knows them: that of a question, and the concept that a teacher's name for one means."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from kemrp.core.language import detect_language
from kemrp.kg.concepts import Concept, ConceptGraph, fold
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.retrieval.thresholds import THRESHOLDS
from kemrp.kg.retrieval.words import tokens
from kemrp.kg.shapes import OPERATIONS, Shape, concepts_by_form, fit, shape_of, share_with_numbers_like
from kemrp.maths.reading.question import Question
from kemrp.maths.working.solution import WorkedSolution

_WEIGHT_OF_SHAPE = 3.0
"""What a perfect fit adds to the logarithm of a concept's score. This and the next two were set on held-out stories."""
_USUAL_FIT = 0.4
"""Stands in where there is nothing to compare."""
_SURE_SHARE = 0.33
_UNSEEN_NUMBERS = 0.1
"""What is left to a concept that has no solved problem with the question's kinds of number."""
_LEAST_FIT_IN_USE = 0.4
_SCORE_OF_FORM = 0.3
"""For a concept that the solution's only kind of calculation names, such as adding fractions."""
_MOST_WORDS_AROUND_A_SUM = 5

_WEIGHT_OF_NAME = 10.0
"""What the cosine between a topic and a concept's name or alias adds to the evidence."""
_WEIGHT_OF_WORDS = 5.0
_LEAST_NAMED = 0.5
_LINKS = {"a", "and", "of", "the", "problem", "的", "与", "和", "问", "题"}
_NEAREST_NAMES = 30
_SUGGESTIONS = 8
_LEAST_SPELLING = 0.92
_LONGEST_TOPIC = 200
_REMARKS = re.compile(
    r"\([^()]*\)|\b(?:(?:year|grade|unit|ks) ?\d+|understanding|introduction to|(?:word )?problems|practice|revision)\b"
    r"|[一二三四五六七八九]年级[上下]?册?|的?(?:初步)?认识|应用题|练习|复习|的?(?:概念|定义|意义|计算)$"
)
"""What a title adds to a topic."""


@lru_cache(256)
def topic_of(solution: WorkedSolution, retriever: Retriever) -> str | None:
    """By the question's text, its kinds of number, and the solution's shape. None unless one concept stands out.

    It is a bare operation only if the question is only that.
    """
    question, shape = solution.question, shape_of(solution)
    is_a_sum = _is_a_sum(question)
    scores = {match.name: match.score for match in retriever.find(question.text)}
    if name := _named_by_form(solution, retriever):
        scores[name] = scores.get(name, 0) + (1 if is_a_sum else _SCORE_OF_FORM)
    weights = {
        name: score * _likeness(question, shape, retriever.graph.concepts[name])
        for name, score in scores.items()
        if name not in OPERATIONS or is_a_sum
    }
    best = max(weights, key=weights.__getitem__, default=None)
    return best if best and weights[best] >= _SURE_SHARE * sum(weights.values()) else None


def _likeness(question: Question, shape: Shape, concept: Concept) -> float:
    by_numbers = _UNSEEN_NUMBERS + _fit_or_usual(share_with_numbers_like(question, concept))
    return by_numbers * math.exp(_WEIGHT_OF_SHAPE * _fit_or_usual(fit(shape, concept)))


def _fit_or_usual(found: float | None) -> float:
    return _USUAL_FIT if found is None else found


def _named_by_form(solution: WorkedSolution, retriever: Retriever) -> str | None:
    """The concept of all its calculations, if they have the same one."""
    passage = solution.question.passage if _is_a_sum(solution.question) else solution.passage
    sums = (side.expression for side in passage.sides if side.value is not None and not side.quantity)
    names = {next(filter(None, map(retriever.graph.resolve, concepts_by_form(each))), None) for each in sums}
    return names.pop() if len(names) == 1 else None


def _is_a_sum(question: Question) -> bool:
    """As `Work out 47 × 23.` is."""
    sides, words = question.passage.sides, sum(token.kind == "word" for token in question.passage.tokens)
    return words <= _MOST_WORDS_AROUND_A_SUM and any(side.value is not None and not side.quantity for side in sides)


def uses(solution: WorkedSolution, concept: Concept) -> bool:
    """Whether it calculates as one of the concept's solved problems does. A concept with none gets the benefit."""
    shape = shape_of(solution)
    return bool(shape) and _fit_or_usual(fit(shape, concept)) >= _LEAST_FIT_IN_USE


class Meant(NamedTuple):
    concept: str | None
    """None if not even the nearest is near."""
    nearest: list[str]


@lru_cache(256)
def concept_spelled(topic: str, graph: ConceptGraph) -> str | None:
    """The concept whose name or alias this is, but for a remark or a typo, as in `Adding fractions (year 5)`."""
    plain = _without_remarks(topic)
    return graph.resolve(topic) or graph.resolve(plain) or graph.nearest_spelling(plain, _LEAST_SPELLING)


def concept_meant(topic: str, retriever: Retriever) -> Meant:
    """A guess at the concept, for a topic in other words than the graph's."""
    plain = _without_remarks(topic)
    signs, rows = retriever.evidence.weigh(plain), retriever.index.rows
    cosines, overlaps = retriever.index.nearest(plain, _NEAREST_NAMES), retriever.evidence.overlap_of_wordings(plain)
    least = min(cosines.values())
    scores = {
        name: math.log(signs.shares[row] + 1e-30) + _WEIGHT_OF_NAME * cosines.get(name, least)
        for name, row in rows.items()
    }
    leading = sorted(scores, key=lambda name: -scores[name])[:_NEAREST_NAMES]
    named = {name: _share_named(retriever.graph.concepts[name], plain) for name in leading}
    best, *others = sorted(leading, key=lambda name: -scores[name] - _WEIGHT_OF_WORDS * named[name])[:_SUGGESTIONS]
    likeness = cosines.get(best, least) + overlaps[rows[best]]
    is_alike = named[best] >= _LEAST_NAMED and likeness >= THRESHOLDS[detect_language(plain)].topic
    return Meant(best if is_alike or best in signs.phrases else None, [best, *others])


def _share_named(concept: Concept, topic: str) -> float:
    """How much of its name, or of an alias, is in the topic. The rest of a name may make it another thing."""
    ours, names = set(tokens(topic)), (set(tokens(each)) - _LINKS for each in (concept.name, *concept.aliases))
    return max((len(ours & words) / len(words) for words in names if words), default=0)


def _without_remarks(topic: str) -> str:
    return " ".join(_REMARKS.sub(" ", fold(topic[:_LONGEST_TOPIC])).split()) or topic[:_LONGEST_TOPIC]
