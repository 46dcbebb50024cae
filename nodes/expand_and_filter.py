"""One round: add the set's neighbours, then drop what does not help."""

from langchain_core.runnables.config import ContextThreadPoolExecutor

from kemrp.core.errors import ReplyError
from kemrp.core.settings import Options
from kemrp.kg.retrieval.retriever import Match, ranked
from kemrp.nodes.match import held, holding
from kemrp.nodes.state import State, noted
from kemrp.nodes.toolkit import Toolkit, progress, span
from kemrp.prompts.workflow import FILTER, JUDGE, JUDGE_PATTERN, filter_pattern

_CANDIDATES = 40
_SMALL_MODEL_CANDIDATES = 12

Outcome = tuple[list[Match], list[Match], list[str]]
"""The neighbours that were weighed, the set that is kept, and notes."""


def expand_and_filter(state: State, toolkit: Toolkit) -> State:
    number = len(state["rounds"]) + 1
    progress(f"Filtering concepts, round {number}")
    return span(f"round {number}", lambda: _round(state, toolkit), concepts=state["concepts"])


def needs_round(state: State, options: Options) -> bool:
    rounds = state["rounds"]
    if len(rounds) >= options.rounds or not state["concepts"]:
        return False
    if not rounds or state["mode"] == "paper":
        return True
    return state["mode"] == "full" and not set(rounds[-1]["added"]).isdisjoint(rounds[-1]["kept"])


def _round(state: State, toolkit: Toolkit) -> State:
    before = held(state, toolkit.retriever(state))
    method = {"paper": _judge_each, "full": _judge_together, "fast": _by_similarity}[state["mode"]]
    added, kept, notes = method(state, toolkit, before)
    update = holding(kept)
    record = {
        "added": [found.name for found in added],
        "kept": update["concepts"],
        "dropped": [found.name for found in (*before, *added) if found.name not in update["scores"]],
    }
    return update | {"rounds": [*state["rounds"], record]} | noted(state, *notes)


def _judge_each(state: State, toolkit: Toolkit, before: list[Match]) -> Outcome:
    added = toolkit.retriever(state).neighbours(state["problem"], before)
    candidates = [*before, *added]

    def judge(number: int) -> bool | None:
        progress(f"Filtering concepts, round {len(state['rounds']) + 1}: {number + 1} of {len(candidates)}")
        try:
            name = candidates[number].name
            return toolkit.ask(JUDGE, state["language"], JUDGE_PATTERN, problem=state["problem"], concept=name).judge
        except ReplyError:
            return None

    pool = ContextThreadPoolExecutor(toolkit.resources.chat.parallel_calls)
    try:
        verdicts = list(pool.map(judge, range(len(candidates))))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    # With no verdict, a concept stays where it was: in the set or out of it.
    kept = [
        found
        for found, verdict in zip(candidates, verdicts, strict=True)
        if verdict or (verdict is None and found in before)
    ]
    unread = verdicts.count(None)
    return added, kept, [f"{unread} of {len(verdicts)} verdicts could not be read."] if unread else []


def _judge_together(state: State, toolkit: Toolkit, before: list[Match]) -> Outcome:
    retriever = toolkit.retriever(state)
    judged = {name for record in state["rounds"] for name in (*record["kept"], *record["dropped"])}
    most = _CANDIDATES
    if toolkit.resources.chat.small:  # Its verdict is less sure than the problem's own wording.
        most, judged = _SMALL_MODEL_CANDIDATES, judged | set(state["confident"])
    waiting = [found for found in before if found.name not in judged][:most]
    neighbours = [found for found in retriever.neighbours(state["problem"], before) if found.name not in judged]
    added = neighbours[: most - len(waiting)]
    if not (names := [found.name for found in (*waiting, *added)]):
        return [], before, []
    try:
        reply = toolkit.ask(FILTER, state["language"], filter_pattern(names), problem=state["problem"], concepts=names)
    except ReplyError as error:
        return added, before, [f"The concepts were not filtered: {error}"]
    chosen = set(map(retriever.graph.resolve, reply.keep))
    return added, ranked(found for found in (*before, *added) if found.name in chosen or found.name in judged), []


def _by_similarity(state: State, toolkit: Toolkit, before: list[Match]) -> Outcome:
    kept = toolkit.retriever(state).find(state["problem"])
    return [found for found in kept if found.name not in state["concepts"]], kept, []
