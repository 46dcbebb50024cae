"""A solution in the graph's terms: the concept of each step, and the path that the model says it took."""

import itertools

from kemrp.kg.route import concepts_of_steps
from kemrp.nodes.briefing import rules_and_edges
from kemrp.nodes.state import State
from kemrp.nodes.toolkit import Toolkit


def explained(state: State, toolkit: Toolkit) -> State:
    graph, texts = toolkit.graph(state), [str(step["text"]) for step in state["steps"]]
    path = [name for name, _ in itertools.groupby(graph.resolve(name) or name for name in state["path"])]
    used: list[str | None] = [None] * len(texts)
    if graph.concepts:
        used = concepts_of_steps(texts, state["problem"], toolkit.retriever(state))
    update = State(
        steps=[step | {"concept": name} for step, name in zip(state["steps"], used, strict=True)],
        route=[name for name, _ in itertools.groupby(filter(None, used))],
        path=path,
        links=[
            {"head": head, "tail": tail, "relation": graph.relation_between(head, tail)}
            for head, tail in itertools.pairwise(path)
        ],
    )
    return update | rules_and_edges(state | update, graph)
