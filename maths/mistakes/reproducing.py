"""Finds one change to a right solution, or two, that give exactly a pupil's answer."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from math import ceil, floor
from typing import NamedTuple

from kemrp.maths.mistakes.cases import Work
from kemrp.maths.mistakes.changes import Change, shown_changes, usual_changes
from kemrp.maths.mistakes.misconceptions import Rule, misconceived
from kemrp.maths.mistakes.terms import Term, replaced, terms_in

_MOST_TERMS, _MOST_CHANGES, _MOST_FIRST_CHANGES = 80, 400, 12
_LEAST_SUPPORT, _PAIRS_SUPPORT = 0.4, 0.8
_EVERYWHERE = {1, 100}
_SCALES = (1, 100, Fraction(1, 100))
_LIKELIEST_FIRST = (
    "misconception",
    "slip",
    "rounded",
    "unit",
    "stopped",
    "rounding",
    "operation",
    "swapped",
    "skipped",
)


class Cause(NamedTuple):
    changes: tuple[Change, ...]
    answer: Term
    """What the solution gives after them."""


def causes_of(pupil: Work, right: Work, rules: tuple[Rule, ...] = ()) -> list[Cause]:
    """The best fits, the likeliest first. Two changes are tried only where the working shows the first of them."""
    if not (pupil.number and 0 < len(right.terms) <= _MOST_TERMS):
        return []
    singles = [*_usual(right, rules), *_applied(shown_changes(right.terms, pupil.program, True), right.terms)]
    fits = [cause for cause in singles if _gives_answer(cause, pupil)]
    if not any(term.sign for term in pupil.program.terms):
        return _distinct(fits)
    if not (fits := [cause for cause in fits if _support(cause, pupil) >= _LEAST_SUPPORT]):
        begun = _distinct(cause for cause in singles if _shows_in(cause, pupil, right))
        pairs = (pair for first in begun[:_MOST_FIRST_CHANGES] for pair in _continued(first, pupil, right))
        fits = [cause for cause in pairs if _gives_answer(cause, pupil) and _support(cause, pupil) >= _PAIRS_SUPPORT]
    best = max((_support(cause, pupil) for cause in fits), default=0)
    return _distinct(each for each in fits if _support(each, pupil) == best or each.changes[0].kind == "misconception")


def _support(cause: Cause, pupil: Work) -> float:
    """How well the changed solution and the working agree: the lesser share of either's numbers that the other has."""
    terms = terms_in([cause.answer])
    ours = {term.value for term in terms if term.value is not None} - _EVERYWHERE
    theirs = {term.value for term in pupil.terms if term.value is not None} - _EVERYWHERE
    if cause.changes[0].kind == "misconception":  # Its calculation is a single term.
        return float(len(pupil.numbers & pupil.program.given) >= min(2, len(pupil.program.given)))
    shared = [
        sum(any(each * scale in other for scale in _SCALES) for each in one)
        for one, other in ((ours, pupil.numbers), (theirs, ours | pupil.program.given))
    ]
    return min(shared[0] / max(1, len(ours)), shared[1] / max(1, len(theirs)))


@lru_cache(256)
def _usual(right: Work, rules: tuple[Rule, ...]) -> list[Cause]:
    changes = (*misconceived(rules, right.terms, right.problem), *usual_changes(right.terms, right.program.factors))
    return list(_applied(changes, right.terms))


def _applied(changes: Iterable[Change], terms: list[Term], before: tuple[Change, ...] = ()) -> Iterator[Cause]:
    for change in islice(changes, _MOST_CHANGES):
        if (answer := replaced(terms, change.old, change.new)).value not in (None, terms[-1].value):
            yield Cause((*before, change), answer)


def _gives_answer(cause: Cause, pupil: Work) -> bool:
    """Or a number in the working that the pupil then rounds, or leaves as a share where a percent is asked for."""
    value, answer = cause.answer.value or Fraction(0), pupil.number.written if pupil.number else 0
    forms = (value, value / 100) if "percent" in pupil.problem or "%" in pupil.problem else (value,)
    is_shown = len(pupil.texts) > 0 and not pupil.numbers.isdisjoint(forms)
    return pupil.is_answer(value) or (
        is_shown and (pupil.is_answer(forms[-1]) or (value.denominator > 1 and answer in (ceil(value), floor(value))))
    )


def _shows_in(cause: Cause, pupil: Work, right: Work) -> bool:
    """Whether the first number that the change makes new is in the working."""
    values = (term.value for term in terms_in([cause.answer]) if term.value is not None)
    return next((value in pupil.numbers for value in values if value not in right.numbers), True)


def _continued(first: Cause, pupil: Work, right: Work) -> Iterator[Cause]:
    terms = terms_in([first.answer])
    changes = (*shown_changes(terms, pupil.program, False), *usual_changes(terms, right.program.factors))
    # Stopping at the changed term would leave nothing of the right solution, and so fit any working.
    new = first.changes[0].new
    return _applied((change for change in changes if new not in (change.old, change.new)), terms, first.changes)


def _distinct(causes: Iterable[Cause]) -> list[Cause]:
    """Changes that put the same value in the same place are one mistake, and a misconception names it best."""

    def rank(cause: Cause) -> list[int]:
        return [(*_LIKELIEST_FIRST, change.kind).index(change.kind) for change in cause.changes]

    distinct: dict[object, Cause] = {}
    for cause in sorted(causes, key=rank):
        places = frozenset((change.old.value, change.new.value) for change in cause.changes)
        distinct.setdefault(places, cause)
    return list(distinct.values())
