"""What the ablations and the placebo show the model in place of what the search found."""

import random
from collections.abc import Collection

from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.briefing import showing
from kemrp.nodes.state import State

_WALKS = 200


def altered(kind: str, state: State, retriever: Retriever, seed: int) -> State:
    if kind == "no-concepts":
        return {"shown": [], "example": None, "spare": None}
    if kind == "no-paths":
        return {"shown_paths": []}
    return placebo(state, retriever, seed) if kind == "placebo" else {}


def placebo(state: State, retriever: Retriever, seed: int) -> State:
    """As many concepts, and paths as long, from a part of the graph that the search did not reach."""
    graph, chance = retriever.graph, random.Random(f"{seed} {state['problem']}")
    found = {*state["concepts"], *state["shown"], *(name for path in state["paths"] for name in path)}
    near = found.union(*map(graph.neighbours, found))
    others = [name for name in graph.concepts if name not in state["shown"]]
    chance.shuffle(others)
    # On a small graph the far concepts run out, and nearer ones follow.
    others.sort(key=lambda name: (name in found, name in near))
    decoys: list[str] = []
    for name in state["shown"][: len(others)]:
        alike = (other for other in others if other not in near and _filled(graph, other) == _filled(graph, name))
        decoys.append(decoy := next(alike, others[0]))
        others.remove(decoy)
    starts = [name for name in (*decoys, *others) if name not in found]
    paths = [_walk(graph, starts, len(path), found, chance) for path in state["shown_paths"] if starts]
    update = showing(state, retriever, decoys, paths)
    if state["spare"]:
        worked = (name for name in others if graph.concepts[name].example and name != state["spare"])
        update["spare"] = next(worked, None)
    return update if state["example"] else update | {"example": None}


def _filled(graph: ConceptGraph, name: str) -> tuple[bool, bool]:
    return bool(graph.concepts[name].rule), bool(graph.concepts[name].example)


def _walk(
    graph: ConceptGraph, starts: list[str], length: int, avoided: Collection[str], chance: random.Random
) -> list[str]:
    """A real path of that length through the first start that has one; failing that, the longest that was met."""
    longest: list[str] = []
    for number in range(_WALKS):
        path = [starts[number // 10 % len(starts)]]
        while len(path) < length:
            steps = [[*path, name] for name in graph.walkable.succ[path[-1]] if name not in (*path, *avoided)]
            steps += [[name, *path] for name in graph.walkable.pred[path[0]] if name not in (*path, *avoided)]
            if not steps:
                break
            path = chance.choice(steps)
        if len(longest := max(longest, path, key=len)) == length:
            break
    return longest
