"""Fresh problems for a concept, made from the graph's solved problems with no model."""

import random
from collections import deque
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from kemrp.kg.concepts import ConceptGraph, Story
from kemrp.kg.examples import stories_of
from kemrp.kg.stories import is_sound
from kemrp.kg.variation import variants
from kemrp.maths.working.checking import check_solution

_ENOUGH_STORIES = 4
"""A concept with fewer takes those of its parts too."""


class Exercise(NamedTuple):
    concept: str
    problem: str
    answer: str
    equations: list[str]
    """Empty if the answer is no result of a calculation, as a day of the week is not."""
    steps: list[str]
    level: int


def exercises_for(graph: ConceptGraph, name: str, seed: int = 0, level: int | None = None) -> Iterator[Exercise]:
    """Each story has its turn before any comes again with other numbers."""
    return (alike[0] for alike in versions_for(graph, name, 1, seed, level))


def versions_for(
    graph: ConceptGraph, name: str, versions: int, seed: int = 0, level: int | None = None
) -> Iterator[tuple[Exercise, ...]]:
    """As `exercises_for`, with each in several versions: one story with different numbers."""
    chance = random.Random(f"{seed} {name}")
    turns = deque(
        zip(*[_exercises(concept, story, random.Random(chance.random()))] * versions, strict=False)
        for concept, story in _in_order(stories_for(graph, name, level), chance)
    )
    while turns:
        if alike := next(source := turns.popleft(), None):
            turns.append(source)
            yield alike


def stories_for(graph: ConceptGraph, name: str, level: int | None = None) -> list[tuple[str, Story]]:
    """Each with its concept. A general concept with few of its own gets those of its parts, and of their parts.

    Failing those, it gets those of the concepts that follow from it and bear its name, as 分数乘法 does of 分数.
    """
    found, layer, seen = list[tuple[str, Story]](), [name], {name}
    while layer and len(found) < _ENOUGH_STORIES:
        found += [(each, story) for each in layer for story in stories_of(graph.concepts[each])]
        edges = (edge for each in layer for edge in graph.walkable.pred[each].items())
        layer = sorted({part for part, edge in edges if edge["relation"] == "composition"} - seen)
        seen.update(layer)
    if len(found) < _ENOUGH_STORIES and len(name) > 1:
        following = (each for near in graph.walkable.succ[name] for each in (near, *graph.walkable.succ[near]))
        namesakes = sorted({each for each in following if name in each} - seen)
        found += [(each, story) for each in namesakes for story in graph.concepts[each].problems]
    return [(concept, story) for concept, story in found if level in (None, story.level)]


def _in_order(stories: list[tuple[str, Story]], chance: random.Random) -> list[tuple[str, Story]]:
    """The levels take turns, from the easiest. In each, the stories that vary come first."""
    shuffled = sorted(chance.sample(stories, len(stories)), key=lambda each: not each[1].vary)
    levels = sorted({story.level for _, story in stories})
    by_level = ([each for each in shuffled if each[1].level == level] for level in levels)
    return list(filter(None, chain(*zip_longest(*by_level))))


def _exercises(concept: str, story: Story, chance: random.Random) -> Iterator[Exercise]:
    """The story as it is written comes last."""
    for each in chain(variants(story, chance), filter(is_sound, [story])):
        equations = check_solution(each.problem, each.steps, [], each.answer).equations
        yield Exercise(concept, each.problem, each.answer, list(equations), list(each.steps), each.level)
