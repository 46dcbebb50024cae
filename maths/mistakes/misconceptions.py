"""Running a wrong rule on a problem's numbers.

A rule is a pair of formulas. `p` and `q` stand for percents or fractions in the problem, and other letters for its
plain numbers. The letters get every assignment under which the right formula gives a value of the right solution, from
the same numbers.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import permutations, product
from string import ascii_lowercase
from typing import NamedTuple

from kemrp.maths.expression import (
    Expression,
    Name,
    Operation,
    Quantity,
    as_quantity,
    numbers_in,
    operation,
    rewritten,
    substituted,
    value_of,
)
from kemrp.maths.mistakes.changes import Change
from kemrp.maths.reading.ambiguities import WITH_SCHOOL_PI
from kemrp.maths.reading.chains import read_expression
from kemrp.maths.reading.question import Question, numbers_of
from kemrp.maths.writing import number_text

MOST_LETTERS = 5
_MOST_NUMBERS, _MOST_SHARES = 7, 3
_LETTERS = frozenset(ascii_lowercase)
_SHARES = ("p", "q")


class Rule(NamedTuple):
    name: str
    right: str
    wrong: str
    explanation: str
    """It may name the letters, as in `{a}`."""
    is_on_topic: bool = True
    """If the problem may not be of its concept, it must account for the whole solution, and not only for a step."""


def fault_of(right: str, wrong: str) -> str:
    """Why a pair of formulas cannot be run, or nothing.

    >>> fault_of("a / (1 - p)", "a * (1 + p)"), fault_of("12", "13")
    ('', 'the formulas need 1 to 5 letters')
    """
    first, second = _formula(right), _formula(wrong)
    if not (first and second):
        return f"{wrong if first else right!r} is not a formula in single letters, such as a / (1 - p)"
    return (
        ""
        if first.names and len(first.names | second.names) <= MOST_LETTERS
        else f"the formulas need 1 to {MOST_LETTERS} letters"
    )


@lru_cache(2048)
def _formula(text: str) -> Expression | None:
    return Name(text.strip()) if text.strip() in _LETTERS else read_expression(text, _LETTERS)


def misconceived(rules: Sequence[Rule], nodes: Sequence[Expression], question: Question) -> Iterator[Change]:
    """A change for each way in which a rule applies."""
    shares = list(filter(_is_a_share, question.quantities))
    numbers = [number for each in question.quantities for number in _plain_numbers(each)]
    converted = {each.value for each in question.quantities if each.form == "compound"}  # 2.5 for 2 hours 30 minutes.
    targets = {
        node.value: node
        for node in nodes
        if node.value is not None and (isinstance(node, Operation) or node is nodes[-1] or node.value in converted)
    }
    for rule, right, wrong in _readings(rules):
        letters = sorted(right.names | wrong.names, key=lambda letter: (letter in _SHARES, letter))
        count, seen = sum(letter not in _SHARES for letter in letters), set[Fraction | None]([None])
        for some, others in product(
            permutations(numbers[:_MOST_NUMBERS], count), permutations(shares[:_MOST_SHARES], len(letters) - count)
        ):
            given = dict(zip(letters, (*some, *others), strict=True))
            value = value_of(right, {letter: number.value for letter, number in given.items()})
            if not (value and (target := _target(value, targets))) or not (rule.is_on_topic or target is nodes[-1]):
                continue
            if not _comes_from(target, [given[letter] for letter in right.names], question):
                continue
            if (new := substituted(wrong, given)).value != value and new.value not in seen:
                seen.add(new.value)
                new = operation("*", new, Quantity(Fraction(100))) if _is_percent(value, target) else new
                yield Change(None, target, new, None, rule.name, _filled(rule.explanation, given))


def _comes_from(target: Expression, used: Sequence[Quantity], question: Question) -> bool:
    """Whether the right solution makes it of these numbers. Among small numbers, some formula has any value."""
    if not isinstance(target, Operation) or as_quantity(target):
        return True
    leaves = numbers_in(target)
    ours, theirs, given = _sizes(used), _sizes(leaves), _sizes(question.quantities)
    if any(each.value in given - {1, 100} and _sizes([each]).isdisjoint(ours) for each in leaves):
        return False
    # A number that the problem does not give may stand for some that it does, as 5 parts do for 2:3.
    hides_some = any(each.value not in given | question.implied for each in leaves)
    return hides_some or all(_is_a_share(each) or abs(each.value) in theirs for each in used)


def _sizes(numbers: Sequence[Quantity]) -> set[Fraction]:
    """Without signs, since a tree holds a minus as an operation."""
    return set(map(abs, numbers_of(part for each in numbers for part in (each, *_plain_numbers(each)))))


def _is_a_share(number: Quantity) -> bool:
    return number.form in ("percent", "fraction") or number.scale == Fraction(1, 10)


def _plain_numbers(number: Quantity) -> Sequence[Quantity]:
    """Those of a fraction with a slash are among the question's quantities already."""
    if number.form == "clock":
        return [Quantity(Fraction(each)) for each in divmod(number.value, 60)]
    if number.form in ("compound", "mixed") or (number.form == "fraction" and "/" not in number.text):
        return number.parts
    return [] if _is_a_share(number) else [number]


def _readings(rules: Sequence[Rule]) -> Iterator[tuple[Rule, Expression, Expression]]:
    """The right solution may have taken π as 3.14 or 22/7."""
    for rule in (rule for rule in rules if not fault_of(rule.right, rule.wrong)):
        right, wrong = _formula(rule.right), _formula(rule.wrong)
        assert right and wrong
        yield rule, right, wrong
        for pi in WITH_SCHOOL_PI if "pi" in rule.right else ():
            yield rule, rewritten(right, pi), rewritten(wrong, pi)


def _target(value: Fraction, targets: Mapping[Fraction, Expression]) -> Expression | None:
    """The right solution may have rounded its answer, or given it as a percent."""
    if value in targets or not targets:
        return targets.get(value)
    answer, node = list(targets.items())[-1]
    is_rounded = answer.denominator > 1 and round(value, 2) == answer
    return node if is_rounded or _is_percent(value, node) else None


def _is_percent(value: Fraction, node: Expression) -> bool:
    return value < 1 and value * 100 == node.value


def _filled(text: str, given: Mapping[str, Quantity]) -> str:
    for letter, number in given.items():
        text = text.replace(f"{{{letter}}}", number.text if number.scale == Fraction(1, 10) else number_text(number))
    return text
