"""Estimates the step at which working that ends in a wrong answer first goes wrong.

No one sign decides it: a right method may have numbers of its own, and a wrong one may meet a right number by chance.
So each step is scored by several. `python -m benchmarks.diagnosis DATA_DIR fit` gives the weights. Some forty other
signs were tried, and none did better in cross-validation.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from kemrp.maths.expression import Expression, Operation, nodes_in
from kemrp.maths.mistakes.attempts import RightWork, Work
from kemrp.maths.mistakes.reproducing import Cause
from kemrp.maths.working.results import Result

WEIGHTS = {
    "false calculation": 0.9,
    "first equation": 1.0,
    "follows by algebra": -0.7,
    "result of its own": 0.7,
    "first own result that the answer needs": 0.3,
    "first own result from the right quantities": 0.4,
    "right result": -0.3,
    "before a right result": -0.8,
    "after the first stray number": -1.3,
    "after the reproduced mistake": -1.4,
}
Numbers = frozenset[Fraction | None]


def suspected_step(pupil: Work, right: RightWork, causes: Sequence[Cause]) -> int | None:
    """None if one of the two has no calculation."""
    if not (pupil.solution.results and right.operations):
        return None
    signs = signs_of(pupil, right, causes)
    return max(candidate_steps(pupil), key=lambda step: sum(WEIGHTS[name] for name in signs if step in signs[name]))


def candidate_steps(pupil: Work) -> range:
    """None after a false calculation, which is wrong for certain."""
    slip = pupil.solution.false_claim
    return range(slip.right.step + 1 if slip else len(pupil.solution.texts))


def signs_of(pupil: Work, right: RightWork, causes: Sequence[Cause]) -> dict[str, set[int]]:
    """The steps that show each sign. A stray number is one that no regrouping of the right solution has."""
    solution, question, new_numbers = pupil.solution, pupil.question, _new_numbers(pupil)
    results, steps = [each for each in solution.results if not each.verifies], range(len(new_numbers))
    right_values = {node.value for node in right.operations} | {each.value for each in right.solution.results}
    # Another method passes through numbers of its own, and then meets the right solution again.
    rejoining = [each for each in results if each.value in right_values - question.numbers]
    for result in rejoining:
        rejoining += [each for each in result.uses if each not in rejoining]
    own = [each for each in results if each not in rejoining and each.value not in right_values]
    allowed = {node.value for node in nodes_in(each.calculation for each in rejoining)}
    allowed |= right.sound_numbers | question.implied
    strays = [each.step for each in own if each.value not in right.sound_numbers]
    strays += [step for step in steps if new_numbers[step] - allowed]
    with_right_results = {step for step in steps if new_numbers[step] & right_values}
    used, needed = _quantities_used(solution.results), _quantities_needed(right)
    algebra = [claim for claim in solution.claims if claim.line]
    return {
        "false calculation": {claim.right.step for claim in solution.claims if claim.finding == "wrong"},
        "first equation": _first(claim.right.step for claim in algebra if claim.finding == "loose"),
        "follows by algebra": {claim.right.step for claim in algebra if claim.finding == "right"},
        "result of its own": {each.step for each in own},
        "first own result that the answer needs": _first(each.step for each in own if each in pupil.leading_results),
        "first own result from the right quantities": _first(each.step for each in own if used[each] in needed),
        "right result": with_right_results,
        "before a right result": set(range(max(with_right_results, default=0))),
        "after the first stray number": _after(strays, steps),
        "after the reproduced mistake": _after(_steps_showing(causes[0], pupil, right) if causes else [], steps),
    }


def _first(steps: Iterable[int]) -> set[int]:
    return set(sorted(steps)[:1])


def _after(steps: Iterable[int], all_steps: range) -> set[int]:
    return set(all_steps[min(steps, default=len(all_steps)) + 1 :])


def _new_numbers(pupil: Work) -> list[frozenset[Fraction]]:
    """For each step, the numbers that neither the question nor an earlier step has."""
    new, seen = [], pupil.question.numbers
    for numbers in pupil.solution.numbers_by_step:
        new.append(numbers - seen)
        seen |= numbers
    return new


def _steps_showing(cause: Cause, pupil: Work, right: RightWork) -> list[int]:
    """Those that have a number which only the mistake gives, or else the answer."""
    changed = {node.value for node in nodes_in([cause.tree])} - right.numbers - pupil.question.numbers
    by_step = list(enumerate(pupil.solution.numbers_by_step))
    steps = [step for step, numbers in by_step if numbers & changed]
    steps = steps or [step for step, numbers in by_step if any(map(pupil.is_answer, numbers))]
    results = pupil.solution.results
    return steps + [each.step for each in results if changed & {node.value for node in nodes_in([each.calculation])}]


def _quantities_used(results: Sequence[Result]) -> dict[Result, Numbers]:
    """The question's numbers that each result comes from."""
    used: dict[Result, Numbers] = {}
    for result in results:
        given = frozenset(node.value for node, source in result.sources.items() if source.origin == "given")
        used[result] = given.union(*(used[each] for each in result.uses))
    return used


def _quantities_needed(right: RightWork) -> set[Numbers]:
    """The question's numbers that each operation of the right solution comes from."""
    used: dict[Expression, Numbers] = {}
    for node in nodes_in(right.operations):
        if isinstance(node, Operation):
            used[node] = frozenset().union(*(used[each] for each in node.operands))
        else:
            used[node] = frozenset({node.value} & right.question.numbers)
    return {used[node] for node in right.operations}
