"""A sheet of fresh problems, on topics that a teacher names or on those of a worksheet."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from kemrp.core.messages import translatable, translate
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.exercises import Exercise, stories_for, versions_for
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.topics import concept_meant, concept_spelled, topic_of
from kemrp.maths.reading.question import read_question
from kemrp.maths.working.solution import read_solution
from kemrp.problems.parts import Item

_MOST_PREREQUISITES, _MOST_SUGGESTIONS = 3, 4
log = logging.getLogger("kemrp")


def practice(
    graph: ConceptGraph,
    concepts: Sequence[str],
    seed: int = 0,
    level: int | None = None,
    versions: int = 1,
    avoided: Collection[str] = (),
) -> list[list[Exercise]]:
    """A sheet for each version, with a problem for each of the concepts, which may repeat. `avoided` are problems."""
    sources = {name: versions_for(graph, name, versions, seed, level) for name in concepts}
    rows, made, seen = list[tuple[Exercise, ...]](), Counter[str](), set(avoided)
    for name in concepts:
        if row := next((each for each in sources[name] if seen.isdisjoint(one.problem for one in each)), None):
            rows.append(row)
            made[name] += 1
            seen.update(each.problem for each in row)
    for name in Counter(concepts) - made:
        sentence = translatable("Only {count} different problems were found for {concept}.")
        log.warning("%s", translate(sentence, graph.language, count=made[name], concept=name))
    return [list(sheet) for sheet in zip(*rows, strict=True)]


def prerequisites_of(graph: ConceptGraph, concepts: Sequence[str]) -> list[str]:
    """Those that have problems, the earliest first."""
    earlier = (each for name in concepts for each in graph.prerequisites(name)[:_MOST_PREREQUISITES][::-1])
    return [name for name in dict.fromkeys(earlier) if name not in concepts and stories_for(graph, name)]


class Topics:
    """The concepts that topics mean. Each choice, and each topic that is left out, is logged."""

    def __init__(self, graph: ConceptGraph, retriever: Callable[[], Retriever]) -> None:
        """The retriever is slow to load, and is not needed for a concept's own name."""
        self._graph, self._retriever = graph, retriever

    def named(self, topics: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._named, dict.fromkeys(topics)))))

    def of_worksheet(self, items: Sequence[Item]) -> Iterator[str]:
        """One for each question whose topic is given, or sure."""
        given = {topic: self._named(topic) for topic in dict.fromkeys(item.topic for item in items) if topic}
        for item in items:
            name = given.get(item.topic)
            if not (name or item.error):
                name = topic_of(read_solution(item.solution, read_question(item.question)), self._retriever())
            if name and stories_for(self._graph, name):
                yield name
            else:
                self._warn(
                    translatable("Question {id} is left out: no topic with problems is sure for it."), id=item.id
                )

    def _named(self, topic: str) -> str | None:
        name, nearest = concept_spelled(topic, self._graph), list[str]()
        if not (name and stories_for(self._graph, name)):
            meant, nearest = concept_meant(topic, self._retriever())
            name = name or meant
        # A concept with no problems is practised through a neighbour that the topic also points to.
        choices = [name, *(each for each in nearest if each in self._graph.neighbours(name))] if name else []
        if taken := next((each for each in choices if stories_for(self._graph, each)), None):
            if taken != topic:
                self._warn(translatable("“{topic}” is taken as “{concept}”."), topic=topic[:100], concept=taken)
            return taken
        near = [*(self._graph.neighbours(name) if name else []), *nearest]
        others = islice((each for each in dict.fromkeys(near) if stories_for(self._graph, each)), _MOST_SUGGESTIONS)
        if name:
            self._warn(translatable("The graph has no solved problem for “{topic}”."), topic=name)
        else:
            self._warn(translatable("The graph has no topic “{topic}”."), topic=topic[:100])
        if listed := ", ".join(others):
            self._warn(translatable("The nearest that have problems: {concepts}."), concepts=listed)
        return None

    def _warn(self, sentence: str, **values: object) -> None:
        log.warning("%s", translate(sentence, self._graph.language, **values))
