"""A worked example with new numbers that are as sensible as the old."""

import random
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import gcd
from typing import NamedTuple

from kemrp.kg.concepts import Concept
from kemrp.kg.examples import read_example
from kemrp.maths.limits import EquationError
from kemrp.maths.mistakes.attempts import read_right_work
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.question import read_question
from kemrp.maths.restating import IN_TEXT, Numbers, changeable, value_in, with_numbers
from kemrp.maths.values import Irrational, decimal, magnitude
from kemrp.maths.working.equations import check_answer, solve_equations
from kemrp.maths.writing import with_values

_BOUNDS = {0: "", 1: "", 10: "digit|位上", 24: "a day|each day|每天", 100: "%|percent|score|mark|分"}
_BOUNDS |= {90: "angle|角", 180: "angle|角"}
"""Where the problem has these words, a number stays on its side of the bound."""
_TRIES, _SOLVES = 600, 150

Pairs = list[tuple[Fraction, Fraction]]


class Exercise(NamedTuple):
    concept: str
    problem: str
    answer: str
    equations: list[str]


def variations(concept: Concept, chance: random.Random) -> Iterator[Exercise]:
    """Distinct problems, for as long as new ones are found. None if the example cannot be varied safely."""
    if not (concept.equations and (worked := read_example(concept.example))):
        return
    stated = [
        each.expression
        for each in read_answer(worked.answer, read_question(worked.problem)).parts
        if each.kind == "quantity"
    ]
    forms = changeable(worked.problem, concept.equations)
    try:
        answers = solve_equations(concept.equations)
    except EquationError:
        return
    if not forms or "…" in worked.problem or len(stated) != len(answers):
        return
    before, seen, tries, solves = _workings(concept.equations), {worked.problem}, 0, 0
    while (tries := tries + 1) <= _TRIES and solves < _SOLVES:
        numbers = _drawn(list(forms), chance)
        problem = IN_TEXT.sub(partial(_in_text, numbers), worked.problem)
        if problem in seen or not _keeps_its_sense(worked.problem, problem):
            continue
        seen.add(problem)
        equations = with_numbers(concept.equations, forms, numbers)
        if len(after := _workings(equations)) != len(before) or not all(map(_is_like, before, after)):
            continue
        solves += 1
        try:
            values = solve_equations(equations)
        except EquationError:
            continue
        if len(values) == len(answers) and _answers_alike(answers, values, _pairs(worked.problem, problem)):
            answer = re.sub(r"\.0+(?!\d)", "", with_values(worked.answer, stated, values))
            if check_answer(equations, answer, problem).status == "checked":
                yield Exercise(concept.name, problem, answer, equations)
                tries = solves = 0


def _drawn(numbers: list[Fraction], chance: random.Random) -> Numbers:
    """Each stays near its size, and as round as it was. Scaling several together keeps a division exact."""
    some = chance.sample(numbers, chance.randint(1, len(numbers)))
    if chance.random() < 0.1:
        factor = Fraction(chance.choice(("1/2", "2/3", "3/4", "5/4", "4/3", "3/2", "2")))
        return {each: each * factor for each in chance.choice((some, numbers))}
    drawn = {}
    for number in some:
        steps = (Fraction(each) for each in (1000, 100, 10, 5) if number % each == 0 and number >= 5 * each)
        step = next(steps, Fraction(1, 10 ** len(decimal(number).partition(".")[2])))
        size = int(number / step)
        reach = max(3, size * 2 // 5)
        drawn[number] = step * chance.randint(max(2, size - reach), size + reach)
    return drawn


def _in_text(numbers: Numbers, found: re.Match[str]) -> str:
    if (new := numbers.get(value_in(text := found[0]))) is None:
        return text
    places = len(text.partition(".")[2])
    if len(decimal(new).partition(".")[2]) != places:
        return "0"  # No number may become 0, so this draw is refused.
    return format(float(new), f"{',' * (',' in text)}.{places}f")


def _keeps_its_sense(old: str, new: str) -> bool:
    """The numbers keep their order and their side of each bound, and a fraction stays in its lowest terms."""
    pairs = _pairs(old, new)
    fractions = zip(*(re.findall(r"(\d+) ?[/:] ?(\d+)", text) for text in (old, new)), strict=True)
    return (
        _keep_order(
            [*pairs, *((Fraction(bound), Fraction(bound)) for bound, cue in _BOUNDS.items() if re.search(cue, old))]
        )
        and all((gcd(*map(int, one)) == 1) == (gcd(*map(int, other)) == 1) for one, other in fractions)
        and not re.search(r"\b[Aa] \$?(?:8|1[18]\b)", new)
    )


def _pairs(old: str, new: str) -> Pairs:
    return list(zip(map(value_in, IN_TEXT.findall(old)), map(value_in, IN_TEXT.findall(new)), strict=True))


def _keep_order(pairs: Pairs) -> bool:
    return all((a < b, a == b) == (x < y, x == y) for (a, x), (b, y) in combinations(pairs, 2))


def _workings(equations: Sequence[str]) -> list[Fraction]:
    right = read_right_work(read_question(""), "", "", tuple(equations))
    return [node.value for node in right.operations if node.value is not None]


def _is_like(old: Fraction, new: Fraction, is_answer: bool = False) -> bool:
    """Of the same sign, whole if it was, and with no more decimal places than two or than it had."""
    if (old > 0, old == 0) != (new > 0, new == 0) or (old.denominator == 1 and new.denominator > 1):
        return False
    places = next((places for places in range(2, 7) if 10**places % old.denominator == 0), None)
    return places is None or (old.numerator == 1 and not is_answer) or 10**places % new.denominator == 0


def _answers_alike(old: Sequence[Fraction | Irrational], new: Sequence[Fraction | Irrational], given: Pairs) -> bool:
    """An answer that was smaller than a given number, or a score under 100, still is."""
    pairs = [(magnitude(one), magnitude(other)) for one, other in zip(old, new, strict=True)]
    fixed = [*given, *((Fraction(bound), Fraction(bound)) for bound in (1, 100))]
    return (
        all(type(one) is type(other) for one, other in zip(old, new, strict=True))
        and all(_is_like(*pair, is_answer=True) for pair in pairs)
        and _keep_order(pairs)
        and all(_keep_order([pair, other]) for pair in pairs for other in fixed if pair[0] != other[0])
    )
