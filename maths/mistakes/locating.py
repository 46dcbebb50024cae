"""Finds the step at which working that ends in a wrong answer most likely first goes wrong.

No one sign decides it: a right method may have numbers of its own, and a wrong one may meet a right number by chance.
So each step is scored by several. `python -m benchmarks.diagnosis DATA_DIR fit` gives the weights.
"""

from fractions import Fraction

from kemrp.maths.mistakes.cases import Work
from kemrp.maths.mistakes.regrouping import sound_numbers
from kemrp.maths.mistakes.terms import Term, terms_in

WEIGHTS = {
    "false calculation": 1.3,
    "first result of its own": 0.8,
    "after the first stray number": -1.2,
    "another calculation": 0.7,
    "result is never used": -0.9,
    "after the answer": -0.9,
    "before a right result": -0.5,
}


def first_wrong_step(pupil: Work, right: Work) -> int | None:
    """Never after a false calculation, which is wrong for certain. None if one of the two has no calculation."""
    if not (pupil.program.terms and right.program.terms):
        return pupil.slip
    signs = signs_of(pupil, right)
    places = range(len(pupil.texts) if pupil.slip is None else pupil.slip + 1)
    return max(places, key=lambda place: sum(WEIGHTS[name] for name, steps in signs.items() if place in steps))


def signs_of(pupil: Work, right: Work) -> dict[str, set[int]]:
    """The steps that show each sign. A stray number is one that no regrouping of the right solution has."""
    ours, theirs = (
        [term for term in terms_in([*each.program.terms, *each.terms]) if term.sign] for each in (right, pupil)
    )
    milestones, calculations = {term.value for term in ours}, set(map(_form, ours))
    results, sound = [term for _, term in pupil.program.results], sound_numbers(right)
    # Another method passes through numbers of its own, and then meets the right solution again.
    redeemed = set(terms_in(term for term in results if term.value in milestones - right.program.given))
    own = [term for term in results if term not in redeemed and term.value not in milestones]
    new, seen = [], set(right.program.given)
    for numbers in pupil.numbers_by_step:
        new.append(numbers - seen)
        seen |= numbers
    allowed = sound | right.program.implied | {term.value for term in redeemed}
    strays = [term.step for term in own if term.value not in sound]
    first_stray = min([*strays, *(place for place, numbers in enumerate(new) if numbers - allowed), len(new)])
    answered = (place for place, numbers in enumerate(pupil.numbers_by_step) if any(map(pupil.is_answer, numbers)))
    return {
        "false calculation": {place for place, step in enumerate(pupil.check.steps) if step.verdict == "wrong"}
        | {written.step for _, written in pupil.program.slips},
        "first result of its own": set(sorted(term.step for term in own)[:1]),
        "after the first stray number": set(range(first_stray + 1, len(new))),
        "another calculation": {
            term.step for term in theirs if _form(term) not in calculations and term not in redeemed
        },
        "result is never used": {term.step for term in results} - {term.step for term in pupil.terms if term.sign},
        "after the answer": set(range(next(answered, len(new)) + 1, len(new))),
        "before a right result": set(range(max((at for at, each in enumerate(new) if each & milestones), default=0))),
    }


def _form(term: Term) -> tuple[str, frozenset[Fraction | None], Fraction | None]:
    return term.sign, frozenset(each.value for each in term.operands), term.value
