"""`paper`: the method as published. A call for each concept in each round, every name shown, and no check."""

from kemrp.core.errors import ReplyError
from kemrp.core.threads import as_they_end
from kemrp.kg.retrieval.retriever import Match
from kemrp.nodes.extract import ask_keywords
from kemrp.nodes.match import match_keywords
from kemrp.nodes.select_endpoints import ask_endpoints
from kemrp.nodes.state import State
from kemrp.nodes.styles.paper_json import PaperJson
from kemrp.nodes.toolkit import Filtered, Mode, Toolkit, progress
from kemrp.prompts.workflow import ENDPOINTS, EXTRACT, JUDGE

_JUDGED_PER_ROUND = 30
"""A guess, for estimates: the model decides how many concepts stay, and so how many neighbours they bring."""


def _judge_each(state: State, toolkit: Toolkit, before: list[Match]) -> Filtered:
    added = toolkit.retriever(state).neighbours(state["problem"], before)
    candidates, verdicts = [*before, *added], dict[Match, bool]()

    def judge(found: Match) -> bool:
        return toolkit.ask(JUDGE.question(state["language"], problem=state["problem"], concept=found.name)).judge

    for number, (found, verdict) in enumerate(as_they_end(judge, candidates, toolkit.profile.at_once), 1):
        progress(f"Filtering concepts, round {len(state['rounds']) + 1}: {number} of {len(candidates)}")
        if not isinstance(verdict.exception(), ReplyError):
            verdicts[found] = verdict.result()
    # With no verdict, a concept stays where it was: in the set or out of it.
    kept = [found for found in candidates if verdicts.get(found, found in before)]
    unread = len(candidates) - len(verdicts)
    return Filtered(added, kept, f"{unread} of {len(candidates)} verdicts could not be read." if unread else "")


MODE = Mode(
    keywords=ask_keywords,
    match=match_keywords,
    wants_another_round=lambda _: True,
    filter=_judge_each,
    endpoints=ask_endpoints,
    path_candidates=32,
    brief=lambda state, _: State(shown=state["concepts"], shown_paths=state["paths"], example=None),
    calls=lambda options: {EXTRACT: 1, JUDGE: options.rounds * _JUDGED_PER_ROUND, ENDPOINTS: 1},
    style=lambda profile: PaperJson(repairs=not profile.small),
)
