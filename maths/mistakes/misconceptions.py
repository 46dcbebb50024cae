"""Running a wrong rule on a problem's numbers.

A rule is a pair of formulas. `p` and `q` stand for percents or fractions in the problem, and other letters for its
plain numbers. The letters get every assignment under which the right formula gives a value of the right solution.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import permutations, product
from typing import NamedTuple

from kemrp.maths.answers.choices import options_in
from kemrp.maths.answers.stated_values import read_values
from kemrp.maths.mistakes.changes import Change
from kemrp.maths.mistakes.terms import Term
from kemrp.maths.text.formulas import parse_formula, value_of
from kemrp.maths.text.notation import plain
from kemrp.maths.text.numerals import with_digits
from kemrp.maths.text.parser import Doubt
from kemrp.maths.tree import Node, names_in
from kemrp.maths.working.chains import NUMBER

MOST_LETTERS = 5
_MOST_NUMBERS = 7
_SHARES = ("p", "q")
_SHARE = re.compile(r"\d[\d.]{0,8} ?(?:%|per ?cent)|\d{1,4} ?/ ?\d{1,4}|[\d.一二三四五六七八九]{1,3}[折成]")
_PI: tuple[Doubt | None, ...] = (None, "3.14", "22/7")


class Rule(NamedTuple):
    name: str
    right: str
    wrong: str
    explanation: str
    """It may name the letters, as in `{a}`."""


def fault_of(right: str, wrong: str) -> str:
    """Why a pair of formulas cannot be run, or nothing.

    >>> fault_of("a / (1 - p)", "a * (1 + p)"), fault_of("12", "13")
    ('', 'the formulas need 1 to 5 letters')
    """
    trees = [_parsed(right), _parsed(wrong)]
    if not (trees[0] and trees[1]):
        return f"{wrong if trees[0] else right!r} is not a formula in single letters, such as a / (1 - p)"
    count = len(names_in(trees[0]) | names_in(trees[1]))
    return "" if names_in(trees[0]) and count <= MOST_LETTERS else f"the formulas need 1 to {MOST_LETTERS} letters"


def misconceived(rules: Sequence[Rule], terms: Sequence[Term], problem: str) -> Iterator[Change]:
    """A change for each way in which a rule applies. Its values are the rule's name, calculation and explanation."""
    numbers, shares = _numbers_of(problem)
    targets = {term.value: term for term in terms if term.value is not None and (term.sign or term is terms[-1])}
    for rule, pi in [(each, pi) for each in rules for pi in _PI[: 3 if "pi" in each.right else 1]]:
        right, wrong = _parsed(rule.right, pi), _parsed(rule.wrong, pi)
        if not (right and wrong) or fault_of(rule.right, rule.wrong):
            continue
        letters = sorted(names_in(right) | names_in(wrong), key=lambda letter: (letter in _SHARES, letter))
        count, seen = sum(letter not in _SHARES for letter in letters), set[Fraction]()
        for some, others in product(permutations(numbers, count), permutations(shares, len(letters) - count)):
            given = dict(zip(letters, (*some, *others), strict=True))
            values = {letter: term.value for letter, term in given.items() if term.value is not None}
            if (value := value_of(right, values)) is None or not (target := _target(value, targets)):
                continue
            if (result := value_of(wrong, values)) not in (None, value, *seen) and result is not None and value:
                seen.add(result)
                new = Term(
                    result * (target.value or 0) / value if _is_percent(value, target) else result, step=target.step
                )
                words = _filled(rule.wrong, r"\b([a-z])\b", given), _filled(rule.explanation, r"\{([a-z])\}", given)
                yield Change("misconception", target, new, (rule.name, words[0].replace("*", "×"), words[1]))


def _parsed(text: str, pi: Doubt | None = None) -> Node | None:
    formula = parse_formula(plain(text), pi)
    return formula.sides[0] if formula and not formula.signs else None


def _target(value: Fraction, targets: Mapping[Fraction, Term]) -> Term | None:
    """The right solution may have rounded its answer, or given it as a percent."""
    if value in targets or not targets:
        return targets.get(value)
    answer, term = list(targets.items())[-1]
    is_rounded = answer.denominator > 1 and round(value, 2) == answer
    return term if is_rounded or _is_percent(value, term) else None


def _is_percent(value: Fraction, term: Term) -> bool:
    return value * 100 == term.value and value < 1


def _numbers_of(problem: str) -> tuple[list[Term], list[Term]]:
    """The plain numbers, with the two of each fraction, and the shares."""
    question = problem.partition(options["a"])[0] if (options := options_in(problem)) else problem
    text = re.sub(r"[A-Za-z][A-Za-z -]*", lambda words: with_digits(words[0]), with_digits(plain(question)))
    text = re.sub(r"\(\((\d+)\)/\((\d+)\)\)", r"\1/\2", text)
    shares = [Term(read[0].value, text=each) for each in _SHARE.findall(text) if (read := read_values(each))]
    rest = _SHARE.sub(lambda share: share[0] if "/" in share[0] else " ", text)
    numbers = [Term(Fraction(each.replace(",", ""))) for each in re.findall(NUMBER, rest) if len(each) < 20]
    return numbers[:_MOST_NUMBERS], shares[:3]


def _filled(text: str, pattern: str, given: Mapping[str, Term]) -> str:
    return re.sub(pattern, lambda found: str(given.get(found[1], found[0])), text)
