"""Weighing the tries, grouping their answers, and saying how sure the leader is. No model is called."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kemrp.core.language import Language
from kemrp.core.verdicts import Confidence
from kemrp.maths.answers.choices import options_in, picked
from kemrp.maths.answers.comparison import same_answer
from kemrp.maths.plausibility import failed_test
from kemrp.maths.reasons import Why
from kemrp.nodes.state import State
from kemrp.nodes.voting.tries import INDEPENDENT

# The weight of a try, in tenths so that sums are exact.
FULL_WEIGHT = 10
"""Its answer is checked."""
_UNCHECKED = 7
"""The check found nothing false, but could not confirm the answer."""
_WITH_A_SLIP = 5
"""One of its calculations is false."""
_DOUBTFUL = 2
"""Its answer is a guess, is none of the options, or does not fit the story."""
SAFE_LEAD = 14
"""A lead of two unchecked tries over every rival, at which the vote stops."""


class Try(NamedTuple):
    kind: str
    solution: State
    weight: int

    @property
    def answer(self) -> str:
        return self.solution.get("answer") or ""


def agree(one: str, other: str, problem: str) -> bool:
    """An option's letter and its value are one answer."""
    options = options_in(problem)
    if chosen := picked(one, options):
        return bool(chosen & picked(other, options))
    return bool(same_answer(one, other, problem))


def weight_of(solution: State, problem: str, is_guess: bool = False) -> int:
    if not (answer := solution.get("answer")):
        return 0
    options = options_in(problem)
    if is_guess or failed_test(problem, answer) or (options and not picked(answer, options)):
        return _DOUBTFUL
    if solution["status"] == "corrected" or any(step["verdict"] == "wrong" for step in solution["steps"]):
        return _WITH_A_SLIP
    return FULL_WEIGHT if solution["status"] == "checked" else _UNCHECKED


@dataclass(frozen=True)
class Group:
    """The tries that give one answer."""

    tries: list[Try]

    @property
    def weight(self) -> int:
        return sum(each.weight for each in self.tries)

    @property
    def best(self) -> Try:
        """The try to show: the soundest, and of those one that explains itself."""
        return max(self.tries, key=lambda each: (each.weight >= _UNCHECKED, each.kind != INDEPENDENT, each.weight))


class Tally:
    def __init__(self, tries: Sequence[Try], problem: str) -> None:
        self.tries, self._problem = tries, problem
        groups: list[Group] = []
        for each in (each for each in tries if each.weight):
            if not (group := next((one for one in groups if agree(one.tries[0].answer, each.answer, problem)), None)):
                groups.append(group := Group([]))
            group.tries.append(each)
        options = options_in(problem)
        # An answer that is no option never beats one that is. The earlier answer wins a tie.
        self.groups = sorted(groups, key=lambda group: (not picked(group.best.answer, options), -group.weight))

    @property
    def lead(self) -> int:
        first, second, *_ = *(group.weight for group in self.groups), 0, 0
        return first - second

    def tries_wanted(self, samples: int) -> int:
        """The fewest that could make the lead safe, so that they can be made at once and none is wasted."""
        left = samples - len(self.tries)
        if self.lead >= SAFE_LEAD or self.lead > left * FULL_WEIGHT:
            return 0
        return min(left, math.ceil((SAFE_LEAD - self.lead) / FULL_WEIGHT))

    def confidence(self, language: Language) -> tuple[Confidence, str]:
        leader, *rivals = self.groups
        counts = {"agreeing": len(leader.tries), "tries": len(self.tries)}
        if test := failed_test(self._problem, leader.best.answer):
            return "unsure", test.text(language)
        sound = [each for each in leader.tries if each.weight >= _UNCHECKED]
        is_proved = len({each.kind for each in sound}) > 1 and any(each.weight == FULL_WEIGHT for each in sound)
        if is_proved and all(each.weight <= _DOUBTFUL for rival in rivals for each in rival.tries):
            return "confirmed", Why.CONFIRMED.text(language, **counts)
        if len(leader.tries) > 1 and sound and self.lead >= _UNCHECKED:
            return "likely", Why.LIKELY.text(language, **counts)
        return "unsure", (Why.SPLIT if rivals else Why.UNSUPPORTED).text(language, **counts)
