"""What a person changed in the state between two nodes. No later node overwrites it."""

from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from kemrp.core.errors import InputError
from kemrp.core.problem import clean_problem
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.nodes.briefing import show
from kemrp.nodes.state import State, noted, unsolved, unvoted
from kemrp.nodes.toolkit import Toolkit

PROMPT_KEYS = ("problem", "concepts", "head", "tail", "paths", "shown", "shown_paths")
"""After an edit to one of these, the model is asked again."""
SOLUTION_KEYS = ("analyze", "equations", "answer")
"""After an edit to one of these, the solution is checked again."""
_WATCHED = (*PROMPT_KEYS, *SOLUTION_KEYS, "replies")
_STATE = TypeAdapter(State)


def watched_values(state: State) -> dict[str, Any]:
    return {key: state.get(key) for key in _WATCHED}


def new_edits(state: State) -> list[str]:
    """The keys that are not as the last node left them."""
    return [key for key, value in state.get("as_left", {}).items() if state.get(key) != value]


def needs_new_prompt(state: State) -> bool:
    return state.get("outdated", False) or any(key in PROMPT_KEYS for key in new_edits(state))


def without_edited(update: State, state: State) -> State:
    return cast(State, {key: value for key, value in update.items() if key not in state.get("edited", {})})


def accept_edits(state: State, toolkit: Toolkit) -> State:
    """Records the new edits, and clears what had been worked out from the old values."""
    if not (keys := new_edits(state)):
        return {}
    given, edited, update = _validated(state, keys), dict(state["edited"]), State()
    if any(key not in SOLUTION_KEYS for key in keys):
        edited = {key: old for key, old in edited.items() if key not in SOLUTION_KEYS}
        update |= unsolved()
    if any(key in PROMPT_KEYS for key in keys):
        update |= State(outdated=True, replies=[])
    if "concepts" in keys:
        update |= without_edited(State(head=None, tail=None), state)
    edited = {key: state["as_left"][key] for key in keys if key != "replies"} | edited
    update |= unvoted() | given | State(edited=edited) | _tidied(given, state, toolkit.retriever(state))
    return update | noted(state, f"Edited by hand: {', '.join(keys)}.")


def _validated(state: State, keys: list[str]) -> State:
    try:
        given = _STATE.validate_python({key: state.get(key) for key in keys})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"Bad edit of {fault['loc'][0]}: {fault['msg']}.") from None
    if "answer" in given and not (given["answer"] or "").strip():
        raise InputError("Bad edit of answer: it is empty.")
    if not all(reply.keys() == {"text", "finish_reason"} for reply in given.get("replies", [])):
        raise InputError("Bad edit of replies: each has a text and a finish_reason.")
    return given


def _tidied(given: State, state: State, retriever: Retriever) -> State:
    """An alias becomes its concept's name. A name that the graph lacks is kept."""

    def named(name: str) -> str:
        return retriever.graph.resolve(name) or name

    update = State(problem=clean_problem(given["problem"])) if "problem" in given else State()
    if "concepts" in given:
        update["concepts"] = names = list(dict.fromkeys(map(named, given["concepts"])))
        update["why"] = {name: state["why"].get(name, "added by hand") for name in names}
    if "paths" in given:
        update["paths"] = [list(map(named, path)) for path in given["paths"] if path]
    return update


def chosen_briefing(state: State, retriever: Retriever) -> State:
    """Concepts and paths that a person chose are shown whole, and nothing is shown that they took out."""
    edited = state.get("edited", {})
    names, paths = (state["concepts"] if "concepts" in edited else state["shown"]), state["paths"]
    if edited.keys() & {"paths", "head", "tail"}:
        names = [*names, *(name for path in paths for name in path)]
    elif "concepts" in edited:
        taken_out = set(edited["concepts"]).difference(names)
        paths = [path for path in paths if taken_out.isdisjoint(path)]
    elif not edited.keys() & {"shown", "shown_paths"}:
        return {}
    else:
        paths = state["shown_paths"]
    names = state["shown"] if "shown" in edited else list(dict.fromkeys(names))
    return without_edited(show(state, retriever, names, paths), state) | State(fallback_example=None, similar=None)
