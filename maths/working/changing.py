"""A solved problem with one number changed, solved again from its own equations where that is proved sound."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from kemrp.maths.expression import Expression, Quantity, numbers_in, rewritten, substituted
from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.equations import read_equations
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.solver.system import Statement, build_system
from kemrp.maths.values import magnitude, show
from kemrp.maths.working.equations import check_answer, solve_equations
from kemrp.maths.writing import with_values, written


class SolvedAgain(NamedTuple):
    equations: list[str]
    steps: list[str]
    answer: str


def solve_again(problem: str, equations: Sequence[str], answer: str, changed_problem: str) -> SolvedAgain | None:
    """None unless the two problems differ in one number alone, and the equations show wherever it counts.

    >>> solve_again("Al has 20 figs and eats 8.", ["answer = 20 - 8"], "12 figs", "Al has 20 figs and eats 5.")
    SolvedAgain(equations=['answer = 20 - 5'], steps=['20 − 5 = 15'], answer='15 figs')
    """
    before, after = read_question(problem), read_question(changed_problem)
    if before.options or not (change := _only_change(before, after)):
        return None
    stated = [part.expression for part in read_answer(answer, before).parts]
    try:
        statements = [_without_reports(each) for each in next(read_equations(equations))]
        if not _shows_every_use(statements, before, change[0]):
            return None
        changed = [replace(each, sides=[_with_change(side, *change) for side in each.sides]) for each in statements]
        lines = [_line(each) for each in changed]
        old_values, values = solve_equations(equations), solve_equations(lines)
        old_results, results = (build_system(each, Deadline()).values for each in (statements, changed))
    except EquationError:
        return None
    if not len(stated) == len(values) == len(old_values):
        return None
    pairs = [*zip(map(magnitude, old_values), map(magnitude, values), strict=True)]
    pairs += [(old_results[name], results[name]) for name in old_results.keys() & results.keys()]
    if not all(_is_same_sort(old, new) for old, new in pairs):
        return None
    new_answer = with_values(answer, stated, values)
    if check_answer(lines, new_answer, changed_problem).status != "checked":
        return None
    return SolvedAgain(lines, _steps(changed, results), new_answer)


def _only_change(before: Question, after: Question) -> tuple[Quantity, Quantity] | None:
    """The number that differs, if every other word, sign and unit is the same."""
    if after.options or len(before.passage.tokens) != len(after.passage.tokens):
        return None
    changes = []
    for one, other in zip(before.passage.tokens, after.passage.tokens, strict=True):
        old, new = one.quantity, other.quantity
        if not (old and new):
            if (one.kind, one.text) != (other.kind, other.text):
                return None
        elif (old.units, old.scale) != (new.units, new.scale):
            return None
        elif old.value != new.value:
            changes.append((old, new))
    return changes[0] if len(changes) == 1 and not any(number.parts for number in changes[0]) else None


def _without_reports(statement: Statement) -> Statement:
    """`total = 3 * 4 = 12` reports a result that the change makes false."""
    return replace(statement, sides=statement.sides[:2], signs=statement.signs[:1]) if statement.subject else statement


def _shows_every_use(statements: Sequence[Statement], question: Question, changed: Quantity) -> bool:
    """False if a number in the equations may have been worked out in the head, or may stand for something else."""
    given = [token.quantity for token in question.passage.tokens if token.quantity]
    others = {value for each in given if each is not changed for value in _spellings(each)}
    used = Counter(number.value for each in statements for side in each.sides for number in numbers_in(side))
    if _spellings(changed) & (others | question.implied) or not _spellings(changed) & used.keys():
        return False
    if any(not _spellings(each) & used.keys() for each in given if not each.is_spelled):
        return False
    if not used.keys() <= _spellings(changed) | others | question.implied:
        return False
    times_given = Counter(value for each in given for value in _spellings(each))
    further = (used - times_given).keys()
    results = set(build_system(statements, Deadline()).values.values())
    values = [each.value for each in given]
    for one, other in permutations(values, 2):
        results |= {one + other, one - other, one * other, one / other if other else one}
    results |= {changed.value + 1, changed.value - 1, changed.value * 2, changed.value / 2} - times_given.keys()
    return not further & results


def _spellings(number: Quantity) -> set[Fraction]:
    """15% may be written as 0.15 or as 15."""
    return {number.value, number.unscaled}


def _with_change(side: Expression, old: Quantity, new: Quantity) -> Expression:
    values = {old.unscaled: new.unscaled, old.value: new.value}

    def changed(node: Expression) -> Expression | None:
        if not isinstance(node, Quantity) or node.value not in values:
            return None
        return (
            Quantity(values[node.value], form="percent", scale=node.scale)
            if node.form == "percent"
            else Quantity(values[node.value])
        )

    return rewritten(side, changed)


def _is_same_sort(old: Fraction, new: Fraction) -> bool:
    """A result that turns negative, or stops being whole, may call for another method, such as rounding up."""
    return (old > 0) == (new > 0) and (old.denominator > 1 or new.denominator == 1)


def _line(statement: Statement, for_people: bool = False) -> str:
    first, *rest = (written(side, for_people) for side in statement.sides)
    return first + "".join(f" {sign} {side}" for sign, side in zip(statement.signs, rest, strict=True))


def _steps(statements: Sequence[Statement], results: dict[str, Fraction]) -> list[str]:
    """Plain calculations with their results, if that is all there is, and otherwise the equations themselves."""
    if any(each.subject not in results for each in statements):
        return [_line(each, for_people=True) for each in statements]
    known: dict[str, Expression] = {name: Quantity(value) for name, value in results.items()}
    calculations = [(substituted(each.sides[1], known), results[each.subject or ""]) for each in statements]
    return [
        f"{written(calculation, for_people=True)} = {show(result)}"
        for calculation, result in calculations
        if not isinstance(calculation, Quantity)
    ]
