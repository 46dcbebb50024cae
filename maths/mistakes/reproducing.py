"""Finds one change to a right solution, or two, that give exactly a pupil's answer."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from kemrp.maths.expression import Expression, Quantity, nodes_in, operation, replaced
from kemrp.maths.mistakes.attempts import RightWork, Work
from kemrp.maths.mistakes.changes import Change, shown_changes, usual_changes
from kemrp.maths.mistakes.misconceptions import Rule, misconceived
from kemrp.maths.reasons import Why
from kemrp.maths.units import conversion_factors

_MOST_NODES, _MOST_CHANGES, _MOST_FIRST_CHANGES = 80, 400, 12
_SUPPORT_FOR_ONE = 0.4
"""The share of their numbers that a changed solution and the working must have in common. Set on the tuning data."""
_SUPPORT_FOR_TWO = 0.8
"""Two changes fit many more answers by chance, so they need more."""
_EVERYWHERE = {1, 100}
_SCALES = (1, 100, Fraction(1, 100))
_LIKELIEST_FIRST = [None, Why.SLIP, Why.ROUNDED_EARLY, Why.UNCONVERTED, Why.STOPPED, Why.ROUNDING, Why.UNROUNDED]
_LIKELIEST_FIRST += [Why.OPERATION, Why.SWAPPED, Why.SKIPPED, Why.NUMBER, Why.EXTRA]


class Cause(NamedTuple):
    changes: tuple[Change, ...]
    tree: Expression
    """The right solution after them."""


def causes_of(pupil: Work, right: RightWork, rules: tuple[Rule, ...] = ()) -> list[Cause]:
    """The best fits, the likeliest first. Two changes are tried only where the working shows the first of them."""
    if not (pupil.number and 0 < len(right.nodes) <= _MOST_NODES):
        return []
    singles = [*_usual(right, rules), *_applied(shown_changes(right.nodes, pupil, True), right.nodes)]
    fits = list(_giving_the_answer(singles, pupil))
    if not pupil.solution.results:
        return _distinct(fits)
    if not (fits := [cause for cause in fits if _support(cause, pupil) >= _SUPPORT_FOR_ONE]):
        begun = _distinct(cause for cause in singles if _shows_in(cause, pupil, right))
        pairs = (pair for first in begun[:_MOST_FIRST_CHANGES] for pair in _continued(first, pupil))
        fits = [cause for cause in _giving_the_answer(pairs, pupil) if _support(cause, pupil) >= _SUPPORT_FOR_TWO]
    best = max((_support(cause, pupil) for cause in fits), default=0)
    return _distinct(each for each in fits if _support(each, pupil) == best or each.changes[0].misconception)


def _support(cause: Cause, pupil: Work) -> float:
    """How well the changed solution and the working agree: the lesser share of either's numbers that the other has."""
    given = pupil.question.numbers
    if cause.changes[0].misconception:  # Its formula may group the numbers in another way.
        return float(len(pupil.numbers & given) >= min(2, len(given)))
    ours, theirs = (
        {node.value for node in nodes_in(trees) if node.value is not None} - _EVERYWHERE
        for trees in ([cause.tree], [result.calculation for result in pupil.leading_results])
    )
    shared = [
        sum(any(each * scale in other for scale in _SCALES) for each in one)
        for one, other in ((ours, pupil.numbers), (theirs, ours | given))
    ]
    return min(shared[0] / max(1, len(ours)), shared[1] / max(1, len(theirs)))


@lru_cache(256)
def _usual(right: RightWork, rules: tuple[Rule, ...]) -> list[Cause]:
    changes = (*misconceived(rules, right.nodes, right.question), *usual_changes(right.nodes, _factors(right)))
    return list(_applied(changes, right.nodes))


def _factors(work: Work) -> frozenset[Fraction]:
    return conversion_factors(work.question.units) - work.question.numbers


def _applied(
    changes: Iterable[Change], nodes: Sequence[Expression], before: tuple[Change, ...] = ()
) -> Iterator[Cause]:
    for change in islice(changes, _MOST_CHANGES):
        if (tree := replaced(nodes[-1], {change.old: change.new}, nodes)).value not in (None, nodes[-1].value):
            yield Cause((*before, change), tree)


def _giving_the_answer(causes: Iterable[Cause], pupil: Work) -> Iterator[Cause]:
    """The pupil may round a number of the working, or leave a percent as a share. That step joins the tree."""
    has_percents = 100 in pupil.question.implied
    for cause in causes:
        value, trees = cause.tree.value or Fraction(0), [cause.tree]
        if has_percents and value / 100 in pupil.numbers:
            trees.append(operation("/", cause.tree, Quantity(Fraction(100))))
        if value.denominator > 1 and value in pupil.numbers:
            trees += [operation("ceil", cause.tree), operation("floor", cause.tree)]
        yield from islice((Cause(cause.changes, tree) for tree in trees if pupil.is_answer(tree.value)), 1)


def _shows_in(cause: Cause, pupil: Work, right: RightWork) -> bool:
    """Whether the first number that the change makes new is in the working."""
    values = (node.value for node in nodes_in([cause.tree]) if node.value is not None)
    return next((value in pupil.numbers for value in values if value not in right.numbers), True)


def _continued(first: Cause, pupil: Work) -> Iterator[Cause]:
    nodes = nodes_in([first.tree])
    changes = (*shown_changes(nodes, pupil, False), *usual_changes(nodes, _factors(pupil)))
    # Stopping at the changed node would leave nothing of the right solution, and so fit any working.
    new = first.changes[0].new
    return _applied((change for change in changes if new not in (change.old, change.new)), nodes, first.changes)


def _distinct(causes: Iterable[Cause]) -> list[Cause]:
    """Changes that put the same value in the same place are one mistake, and a misconception names it best."""
    distinct: dict[object, Cause] = {}
    for cause in sorted(causes, key=lambda cause: [_LIKELIEST_FIRST.index(change.why) for change in cause.changes]):
        distinct.setdefault(frozenset((change.old.value, change.new.value) for change in cause.changes), cause)
    return list(distinct.values())
