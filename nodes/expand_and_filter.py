"""One round: add the set's neighbours, then drop what does not help."""

from kemrp.nodes.match import matches_as_state, matches_in
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress, span


def expand_and_filter(state: State, toolkit: Toolkit) -> State:
    if "concepts" in state.get("edited", {}):  # A set that a person chose is final.
        return {"another_round": False}
    number = len(state["rounds"]) + 1
    progress(f"Filtering concepts, round {number}")
    update = span(f"round {number}", lambda: _round(state, toolkit), concepts=state["concepts"])
    wanted = number < toolkit.options.rounds and toolkit.mode(state).wants_another_round(state | update)
    return update | {"another_round": wanted}


def _round(state: State, toolkit: Toolkit) -> State:
    before = matches_in(state, toolkit.retriever(state))
    added, kept, note = toolkit.mode(state).filter(state, toolkit, before)
    update = matches_as_state(kept)
    record = {
        "added": [found.name for found in added],
        "kept": update["concepts"],
        "dropped": [found.name for found in (*before, *added) if found.name not in update["scores"]],
    }
    return update | {"rounds": [*state["rounds"], record]} | noted(state, note)
