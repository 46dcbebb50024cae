"""A solved problem with new numbers, within the bounds that its row gives."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from kemrp.kg.concepts import Story
from kemrp.kg.stories import Bounds, fault_in_bounds, is_confirmed, is_sound, read_bounds, solution_of
from kemrp.maths.digits import digits_in, places_of, with_digits
from kemrp.maths.expression import Expression, Quantity, as_quantity, bare, is_operation, rewritten
from kemrp.maths.working.results import Result

_DRAWS = 1500
"""Without a new variant, before giving up. Few draws keep every division exact."""
_CHECKS = 5
"""Variants in a row that the check may refuse before the story is taken not to vary."""

Values = dict[Fraction, Fraction]
"""The new value of each number and result, by the digits that it has in the story."""


class _Calculation(NamedTuple):
    expression: Expression
    result: Quantity


def variants(story: Story, chance: random.Random) -> Iterator[Story]:
    """Distinct ones, each checked exactly, for as long as new ones are found."""
    if fault_in_bounds(story) or not (bounds := read_bounds(story.vary)).ranges or not is_sound(story):
        return
    calculations, must_confirm = list(_calculations(story)), is_confirmed(story)
    seen, draws, checks = {tuple(bounds.ranges)}, 0, 0
    while (draws := draws + 1) <= _DRAWS and checks < _CHECKS:
        drawn = {
            old: least + step * chance.randint(0, (most - least) // step)
            for old, (least, most, step) in bounds.ranges.items()
        }
        if tuple(drawn.values()) in seen:
            continue
        seen.add(tuple(drawn.values()))
        if not (values := _with_results(drawn, calculations)) or not _keeps_its_sense(story, values, bounds):
            continue
        problem, answer, *steps = (with_digits(text, values) for text in (story.problem, story.answer, *story.steps))
        variant, checks = Story(problem, tuple(steps), answer, story.level), checks + 1
        if is_sound(variant) and (is_confirmed(variant) or not must_confirm):
            draws = checks = 0
            yield variant


def _calculations(story: Story) -> Iterator[_Calculation]:
    """From the claims, since an unknown's `Result` stands for its equations and not for the arithmetic."""
    solution = solution_of(story)
    divisions = [each for each in solution.results if is_operation(each.claims[-1].right.expression, "R")]
    for claim in solution.claims:
        if parts := [each for each in divisions if claim in each.claims]:
            yield from map(_of_result, parts)
        elif claim.left.value is not None and claim.right.quantity and not claim.left.quantity:
            yield _Calculation(claim.left.expression, claim.right.quantity)


def _of_result(result: Result) -> _Calculation:
    return _Calculation(result.calculation, result.written.quantity or Quantity(result.value))


def _with_results(drawn: Values, calculations: list[_Calculation]) -> Values | None:
    """None if a result is unlike the one that it replaces, or if one number would need two values."""
    values = dict(drawn)
    for expression, result in calculations:
        if (changed := rewritten(expression, partial(_renumbered, values))) is expression:
            continue
        scale = expression.value / result.unscaled if expression.value and result.value else 1  # As for `= 25%`.
        if changed.value is None or not _is_like(result, new := changed.value / scale):
            return None
        if values.setdefault(abs(result.unscaled), abs(new)) != abs(new):
            return None
    return values


def _renumbered(values: Values, node: Expression) -> Expression | None:
    number = as_quantity(node) if bare(node) is node else None
    if not number or not (isinstance(node, Quantity) or (number.form == "fraction" and number.value > 0)):
        return None
    if number.is_spelled or (new := values.get(abs(number.unscaled))) is None:
        return node
    return replace(number, value=new * number.scale * (-1 if number.value < 0 else 1))


def _is_like(result: Quantity, new: Fraction) -> bool:
    """Of the same sign, and with no more decimal places. A fraction stays one, and stays proper or improper."""
    old = result.unscaled
    if (old > 0, old == 0) != (new > 0, new == 0):
        return False
    if result.form == "fraction":
        return new.denominator > 1 and (abs(old) < 1) == (abs(new) < 1)
    return (places := places_of(new)) is not None and places <= (places_of(old) or 0)


def _keeps_its_sense(story: Story, values: Values, bounds: Bounds) -> bool:
    """The row's conditions hold, and so does the grammar: `1 apples` and `a 8 km walk` would not."""
    if any(values.get(greater, greater) <= values.get(less, less) for greater, less in bounds.orders):
        return False
    if any((old == 1) != (new == 1) for old, new in values.items()):
        return False
    after_articles = (
        each.value
        for each in digits_in(story.problem)
        if f" {story.problem[: each.start].lower().rstrip('$£€')}".endswith((" a ", " an "))
    )
    return all(_takes_an(old) == _takes_an(values.get(old, old)) for old in after_articles)


def _takes_an(value: Fraction) -> bool:
    leading = f"{int(value):,}".partition(",")[0]
    return leading[0] == "8" or leading in ("11", "18")
