"""The node that solves a problem again, and takes a vote."""

from typing import Any, cast

from kemrp.core.errors import AccessError, ModelError, ReplyError
from kemrp.core.solution import Rival, Vote
from kemrp.core.threads import as_they_end
from kemrp.maths.answers.choices import options_in
from kemrp.nodes.explanation import explained
from kemrp.nodes.state import State, fresh, noted
from kemrp.nodes.toolkit import Toolkit, progress
from kemrp.nodes.voting.parting import own_step
from kemrp.nodes.voting.tally import FULL_WEIGHT, Tally, Try, agree, weight_of
from kemrp.nodes.voting.tries import kind_of, make_try

_SOLUTION = ("answer", "status", "stated_answer", "status_reason", "analyze", "interpret", "steps", "equations", "path")
_BRIEFING = ("shown", "shown_paths", "example", "similar", "repaired")


def vote(state: State, toolkit: Toolkit) -> State:
    """One wave of tries, made at once. The last wave also puts the winner's solution in the state."""
    tries, notes = [Try(**each) for each in state.get("tries", [])] or [_first_try(state, toolkit)], []
    samples, problem = toolkit.options.samples, state["problem"]
    numbers = range(len(tries), len(tries) + Tally(tries, problem).tries_wanted(samples))
    progress("Solving again, for a vote")
    wave = dict(as_they_end(lambda number: make_try(number, state, toolkit), numbers, toolkit.profile.at_once))
    for number in numbers:
        solution = State()
        try:
            solution = wave[number].result()
        except AccessError:
            raise
        except ModelError as error:
            notes.append(f"Try {number + 1} failed: {error}")
        # A model that ignores the temperature repeats itself, which is no new evidence.
        is_copy = any(
            solution.get("analyze") == each.solution.get("analyze") and kind_of(number, state) == each.kind
            for each in tries
        )
        tries.append(Try(kind_of(number, state), solution, 0 if is_copy else weight_of(solution, problem)))
    update = State(tries=[each._asdict() for each in tries]) | noted(state, *notes)
    update["another_vote"] = (tally := Tally(tries, problem)).tries_wanted(samples) > 0
    if update["another_vote"]:
        return update
    if not tally.groups:
        raise ReplyError(f"{toolkit.resources.chat.choice} gave no usable answer in {len(tries)} tries.", "wrong_shape")
    update |= _outcome(tally, state)
    return update | explained(state | update, toolkit)


def _first_try(state: State, toolkit: Toolkit) -> Try:
    values: dict[str, Any] = dict(fresh(state["problem"], state["language"], "") | state)
    solution = cast(State, {name: values[name] for name in (*_SOLUTION, *_BRIEFING)})
    is_guess = state["repaired"] and toolkit.profile.small and bool(options_in(state["problem"]))
    return Try(kind_of(0, state), solution, weight_of(solution, state["problem"], is_guess))


def _outcome(tally: Tally, state: State) -> State:
    leader, *others = tally.groups
    ours, problem = leader.best.solution, state["problem"]
    votes = [
        Vote(
            kind=each.kind,
            answer=each.answer,
            status=each.solution.get("status"),
            weight=each.weight / FULL_WEIGHT,
            agrees=bool(each.answer) and agree(leader.tries[0].answer, each.answer, problem),
            analyze=each.solution.get("analyze", ""),
        )
        for each in tally.tries
    ]
    rivals = [
        Rival(
            answer=group.best.answer,
            tries=len(group.tries),
            our_step=own_step(ours, group.best.solution, problem),
            its_step=own_step(group.best.solution, ours, problem),
        )
        for group in others
    ]
    confidence, reason = tally.confidence(state["language"])
    return (
        State(repaired=False)
        | ours
        | State(
            votes=[each.model_dump() for each in votes],
            rivals=[each.model_dump() for each in rivals],
            confidence=confidence,
            confidence_reason=reason,
        )
    )
