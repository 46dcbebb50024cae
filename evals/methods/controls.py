"""The ablations and controls: a mode with one stage replaced, or the workflow without its graph."""

import random
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from langgraph.graph import START, StateGraph

from kemrp.core.solution import Solution
from kemrp.evals.methods.attempts import Attempt
from kemrp.graph.running import run
from kemrp.graph.solve import add_solving_nodes
from kemrp.graph.steps import Builder
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.retrieval.library import Library
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.briefing import briefing_in, show, show_story
from kemrp.nodes.state import State, fresh
from kemrp.nodes.toolkit import Mode

_WALKS = 200
"""Random walks that are tried for one placebo path."""
_WALKS_PER_START = 10


def changed_mode(mode: Mode, kind: str, seed: int = 0, library: Library | None = None) -> Mode:
    """The mode with the stage replaced that this ablation or control is about."""
    if kind == "no-graph":  # Its workflow lacks the nodes that would make these calls.
        return replace(mode, calls=lambda _: {})
    changes: dict[str, Callable[[State, Retriever], State]] = {
        "no-concepts": lambda *_: State(shown=[], example=None, fallback_example=None, similar=None),
        "no-paths": lambda *_: State(shown_paths=[]),
        "placebo": partial(placebo, seed=seed),
        "random-examples": partial(_random_example, library=library, seed=seed),
    }
    return after_briefing(mode, changes[kind]) if kind in changes else mode


def _random_example(state: State, retriever: Retriever, library: Library | None, seed: int) -> State:
    """Any solved problem of the graph or of the library, wherever the method would show the nearest of them."""
    rng = random.Random(f"{seed} {state['problem']}")
    if briefing_in(state, retriever.graph).owner_of_similar:
        return show_story([], *rng.choice(retriever.graph.stories))
    return State(similar=rng.choice(library.examples).model_dump()) if library and state["similar"] else {}


def after_briefing(mode: Mode, change: Callable[[State, Retriever], State]) -> Mode:
    def brief(state: State, retriever: Retriever) -> State:
        update = mode.brief(state, retriever)
        return update | change(state | update, retriever)

    return replace(mode, brief=brief)


class WithoutGraph(Attempt):
    """The control that keeps only the prompt and the check."""

    def graph(self, state: State) -> ConceptGraph:
        return ConceptGraph([], [])

    def solve(self) -> Solution:
        state = fresh(self.result.problem, self.result.language, self.options.mode)
        return Solution.model_validate(run(_solving_alone, state, self))


def _solving_alone(context: type) -> Builder:
    builder = StateGraph(State, context_schema=context).add_edge(START, "reason")
    add_solving_nodes(builder)
    return builder


def placebo(state: State, retriever: Retriever, seed: int) -> State:
    """As many concepts, and paths as long, from a part of the graph that the search did not reach."""
    graph, rng = retriever.graph, random.Random(f"{seed} {state['problem']}")
    found = {*state["concepts"], *state["shown"], *(name for path in state["paths"] for name in path)}
    near = found.union(*map(graph.neighbours, found))
    others = [name for name in graph.concepts if name not in state["shown"]]
    rng.shuffle(others)
    # On a small graph the far concepts run out, and nearer ones follow.
    others.sort(key=lambda name: (name in found, name in near))
    decoys: list[str] = []
    for name in state["shown"][: len(others)]:
        wanted = _filled_fields(graph, name)
        alike = (other for other in others if other not in near and _filled_fields(graph, other) == wanted)
        decoys.append(decoy := next(alike, others[0]))
        others.remove(decoy)
    starts = [name for name in (*decoys, *others) if name not in found]
    paths = [_walk(graph, starts, len(path), found, rng) for path in state["shown_paths"] if starts]
    update = show(state, retriever, decoys, paths) | State(similar=None)
    if state.get("similar") and (
        stories := [(name, each) for name in decoys for each in graph.concepts[name].problems]
    ):
        update |= show_story(decoys, *rng.choice(stories))
    if state["fallback_example"]:
        worked = (name for name in others if graph.concepts[name].example and name != state["fallback_example"])
        update["fallback_example"] = next(worked, None)
    return update if state["example"] else update | {"example": None}


def _filled_fields(graph: ConceptGraph, name: str) -> tuple[bool, bool, bool]:
    concept = graph.concepts[name]
    return bool(concept.rule), bool(concept.example), bool(concept.problems)


def _walk(
    graph: ConceptGraph, starts: list[str], length: int, avoided: Collection[str], rng: random.Random
) -> list[str]:
    """A real path of that length through the first start that has one; failing that, the longest that was met."""
    longest: list[str] = []
    for number in range(_WALKS):
        path = [starts[number // _WALKS_PER_START % len(starts)]]
        while len(path) < length:
            steps = [[*path, name] for name in graph.walkable.succ[path[-1]] if name not in (*path, *avoided)]
            steps += [[name, *path] for name in graph.walkable.pred[path[0]] if name not in (*path, *avoided)]
            if not steps:
                break
            path = rng.choice(steps)
        if len(longest := max(longest, path, key=len)) == length:
            break
    return longest
