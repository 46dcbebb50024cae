"""The best pair of paths through head and tail (Algorithm 2), and what the model will be shown."""

from kemrp.nodes.briefing import rules_and_edges
from kemrp.nodes.edits import chosen_briefing, without_edited
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress, span


def score_paths(state: State, toolkit: Toolkit) -> State:
    retriever, mode = toolkit.retriever(state), toolkit.mode(state)
    keep = toolkit.options.path_candidates or mode.path_candidates
    head, tail = (retriever.graph.resolve(name or "") for name in (state["head"], state["tail"]))
    update = without_edited(State(paths=[], outdated=False), state)
    if head and tail and "paths" in update:
        progress("Searching paths")
        update["paths"], _ = span(
            "path search", lambda: retriever.best_paths(state["problem"], head, tail, keep), head=head, tail=tail
        )
        alone = [name for name in dict.fromkeys((head, tail)) if not retriever.graph.neighbours(name)]
        update |= noted(state, *(f"“{name}” has no relation in the graph, so no path holds it." for name in alone))
    similar = library.closest(state["problem"], retriever) if (library := toolkit.resources.library) else None
    update["similar"] = similar.model_dump() if similar else None
    update |= without_edited(mode.brief(state | update, retriever), state)
    update |= chosen_briefing(state | update, retriever)
    return update | rules_and_edges(state | update, retriever.graph)
