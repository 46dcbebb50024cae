"""The best pair of paths through head and tail (Algorithm 2), and what the model will be shown."""

from kemrp.nodes.briefing import brief, described
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress, span

# The score favours two long paths that are nearly the same, so the more candidates, the further they stray.
CANDIDATES = {"paper": 32, "full": 4, "fast": 4}


def score_paths(state: State, toolkit: Toolkit) -> State:
    retriever, keep = toolkit.retriever(state), toolkit.options.path_candidates or CANDIDATES[state["mode"]]
    head, tail = (retriever.graph.resolve(name or "") for name in (state["head"], state["tail"]))
    update = State(paths=[], settled=state["concepts"])
    if head and tail:
        progress("Searching paths")
        update["paths"], _ = span(
            "path search", lambda: retriever.best_paths(state["problem"], head, tail, keep), head=head, tail=tail
        )
        alone = [name for name in dict.fromkeys((head, tail)) if not retriever.graph.neighbours(name)]
        update |= noted(state, *(f"“{name}” has no relation in the graph, so no path holds it." for name in alone))
    update |= brief(state | update, retriever)
    if toolkit.alter:
        update |= toolkit.alter(state | update, retriever)
    return update | described(state | update, retriever.graph)
