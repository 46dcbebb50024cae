"""Fresh problems for a concept, from the graph's own examples and with no model."""

import logging
from collections.abc import Sequence
from itertools import islice

from kemrp.core.errors import InputError
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.exercises import Exercise, exercises_for

_MOST_PREREQUISITES = 3


def practice(
    graph: ConceptGraph, concepts: Sequence[str], count: int, seed: int = 0, with_prerequisites: bool = False
) -> list[Exercise]:
    """`count` problems for each concept, after one for each of its prerequisites that has any."""
    names, exercises = list(dict.fromkeys(map(graph.named, concepts))), list[Exercise]()
    earlier = (each for name in names for each in graph.prerequisites(name)[:_MOST_PREREQUISITES][::-1])
    for name in dict.fromkeys(each for each in earlier if with_prerequisites and each not in names):
        exercises += islice(exercises_for(graph, name, seed), 1)
    for name in names:
        if not (own := list(islice(exercises_for(graph, name, seed), count))):
            near = [each for each in graph.neighbours(name)[:30] if any(exercises_for(graph, each, seed))]
            advice = f" These have: {', '.join(near[:5])}." if near else ""
            raise InputError(f"{name!r} has no solved problem.{advice}")
        if len(own) < count:
            logging.getLogger("kemrp").warning("Only %d different problems were found for %s.", len(own), name)
        exercises += own
    return exercises
