"""Faults in a graph's shape. None of them stops a solve."""

from collections import Counter
from collections.abc import Iterator

from kemrp.kg.concepts import ConceptGraph, Relation, Story, fold
from kemrp.kg.files.assembly import Assembly
from kemrp.kg.files.faults import MOST_COMPARISONS, Fault, Place, did_you_mean, nearest
from kemrp.kg.stories import fault_in_bounds, fault_in_working
from kemrp.maths.mistakes.misconceptions import fault_of

_LONGEST_CYCLE_SHOWN = 12


def check_graph(assembly: Assembly, max_grade: int | None = None) -> list[Fault]:
    """The faults found in reading, then those in the shape of the part taught by `max_grade`."""
    graph = assembly.graph if max_grade is None else assembly.graph.up_to_grade(max_grade)
    return [
        *assembly.faults,
        *_cycles(graph, assembly.relation_places),
        *(
            Fault(assembly.relation_places[edge], "self-loop", f"{edge.head!r} is joined to itself.")
            for edge in graph.relations
            if edge.head == edge.tail
        ),
        *(Fault(assembly.concept_places[name], "isolated", f"{name!r} has no relation.") for name in _isolated(graph)),
        *_shared_aliases(graph, assembly.concept_places),
        *(
            Fault(place, "bad-mistake", f"the mistake is never found: {fault}.")
            for mistake, place in assembly.mistake_places.items()
            if (fault := fault_of(mistake.right, mistake.wrong))
        ),
        *(
            Fault(place, "bad-problem", cause)
            for story, place in assembly.story_places.items()
            for cause in _faults_of(story)
        ),
        *(() if assembly.listed else _likely_typos(graph, assembly.concept_places)),
    ]


def graph_stats(graph: ConceptGraph) -> dict[str, object]:
    concepts = graph.concepts.values()
    grades = Counter(concept.grade for concept in concepts)
    return {
        "concepts": len(concepts),
        "relations": len(graph.relations),
        "language": graph.language,
        "relations_by_kind": dict(Counter(edge.relation for edge in graph.relations).most_common()),
        "concepts_by_grade": {str(grade): grades[grade] for grade in sorted(g for g in grades if g is not None)},
        "aliases": sum(len(concept.aliases) for concept in concepts),
        "with_rule": sum(bool(concept.rule) for concept in concepts),
        "with_cues": sum(bool(concept.cues) for concept in concepts),
        "with_example": sum(bool(concept.example) for concept in concepts),
        "mistakes": sum(len(concept.mistakes) for concept in concepts),
        "problems": sum(len(concept.problems) for concept in concepts),
        "isolated": len(_isolated(graph)),
    }


def _faults_of(story: Story) -> Iterator[str]:
    if fault := fault_in_working(story):
        yield f"the problem is never shown or set: {fault}."
    elif fault := fault_in_bounds(story):
        yield f"the problem's numbers never vary: {fault}."


def _isolated(graph: ConceptGraph) -> list[str]:
    joined = {end for head, _, tail in graph.relations if head != tail for end in (head, tail)}
    return [name for name in graph.concepts if name not in joined]


def _cycles(graph: ConceptGraph, places: dict[Relation, Place]) -> Iterator[Fault]:
    """One cycle for each strongly connected group of concepts, since a group can have exponentially many."""
    import networkx as nx  # Slow to load, and not needed for the counts.

    for kind in ("prerequisite", "composition"):
        edges = [edge for edge in graph.relations if edge.relation == kind and edge.head != edge.tail]
        steps: nx.DiGraph[str] = nx.DiGraph([(head, tail) for head, _, tail in edges])
        groups = list(nx.strongly_connected_components(steps))
        group_of = {name: number for number, group in enumerate(groups) for name in group}
        steps.remove_edges_from((head, tail) for head, _, tail in edges if group_of[head] != group_of[tail])
        # The last row written is the likeliest mistake.
        closing = {group_of[edge.head]: edge for edge in edges if steps.has_edge(edge.head, edge.tail)}
        for number, edge in closing.items():
            cycle = [edge.head, *nx.shortest_path(steps, edge.tail, edge.head)]
            shown = cycle if len(cycle) <= _LONGEST_CYCLE_SHOWN else [*cycle[:6], "...", *cycle[-5:]]
            cause = f"{kind} cycle: {' -> '.join(shown)}."
            if len(groups[number]) >= len(cycle):
                cause += f" With other cycles, it ties {len(groups[number]):,} concepts together."
            yield Fault(places[edge], "cycle", cause)


def _shared_aliases(graph: ConceptGraph, places: dict[str, Place]) -> Iterator[Fault]:
    owners = {fold(name): name for name in graph.concepts}
    for name, concept in graph.concepts.items():
        for alias in concept.aliases:
            if (owner := owners.setdefault(fold(alias), name)) != name:
                yield Fault(places[name], "shared-alias", f"the alias {alias!r} of {name!r} also names {owner!r}.")


def _likely_typos(graph: ConceptGraph, places: dict[str, Place]) -> Iterator[Fault]:
    """With no table of concepts, a typo makes a new concept: one that is used once, and nearly has another's name."""
    uses = Counter(end for head, _, tail in graph.relations for end in (head, tail))
    rare = [name for name, count in uses.items() if count == 1]
    for name in rare[: MOST_COMPARISONS // max(1, len(uses))]:
        if meant := nearest(name, (other for other in uses if other != name), 0.88):
            yield Fault(places[name], "similar-name", f"{name!r} is used only once.{did_you_mean(meant)}")
