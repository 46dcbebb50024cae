"""A worked example with new numbers. A number changes only if it is plain where it stands in the equations."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from math import gcd
from typing import NamedTuple

from kemrp.kg.concepts import Concept
from kemrp.kg.examples import read_example
from kemrp.maths.answers.rewriting import rewritten
from kemrp.maths.answers.stated_values import read_values
from kemrp.maths.answers.typed import numbers_in
from kemrp.maths.exact_check import check_answer, solve_equations
from kemrp.maths.limits import EquationError
from kemrp.maths.mistakes.programs import Program
from kemrp.maths.values import Irrational, decimal, magnitude
from kemrp.maths.working.mending import implied_numbers, numbers_written

_IN_TEXT = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?")
_LITERAL = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_FIXED_BEFORE = re.compile(r"(?:\d:|\^\(?|\ban \$?|第|[A-Za-z_]|(?:pi as |deck of |取|[时元])(?:[\d.]+/)?)$")
_FIXED_AFTER = re.compile(
    r":\d\d|st\b|nd\b|rd\b|th\b| ?[ap]\.?m\b| o'clock|-(?:digit|sided)| bill\b| ?(?:位数|月|日|时|点|年级|边形)"
)
_CONSTANTS = set(map(Fraction, ("0", "1", "2", "0.5", "3.14", "100")))
_OFTEN_CONSTANTS = set(map(Fraction, (3, 4, 6, 10, 12, 24, 60, 90, 180, 360, 1000)))
_BOUNDS = {0: "", 1: "", 24: "a day|each day|每天", 100: "%|percent|score|mark|分", 90: "angle|角", 180: "angle|角"}
"""Where the problem has these words, a number stays on its side of the bound."""
_KMH_TO_MS = re.compile(r"(?<=\*)5/18\b")
_TRIES, _SOLVES = 600, 150

Numbers = dict[Fraction, Fraction]
"""Each number of the example, and the one that takes its place."""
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
    stated = [each.number for each in numbers_in(worked.answer, worked.problem)]
    forms = _forms(worked.problem, concept.equations)
    try:
        answers = solve_equations(concept.equations)
    except EquationError:
        return
    if not forms or "…" in worked.problem or len(stated) != len(answers):
        return
    before, seen, tries, solves = _workings(concept.equations), {worked.problem}, 0, 0
    while (tries := tries + 1) <= _TRIES and solves < _SOLVES:
        numbers = _drawn(list(forms), chance)
        problem = _IN_TEXT.sub(partial(_in_text, numbers), worked.problem)
        if problem in seen or not _keeps_its_sense(worked.problem, problem):
            continue
        seen.add(problem)
        literals = {
            offset + scale * old: offset + scale * new for old, new in numbers.items() for offset, scale in forms[old]
        }
        equations = [_with_literals(line, literals) for line in concept.equations]
        if len(after := _workings(equations)) != len(before) or not all(map(_is_like, before, after)):
            continue
        solves += 1
        try:
            values = solve_equations(equations)
        except EquationError:
            continue
        if len(values) == len(answers) and _answers_alike(answers, values, _pairs(worked.problem, problem)):
            answer = re.sub(r"\.0+(?!\d)", "", rewritten(worked.answer, stated, values))
            if check_answer(equations, answer, problem).status == "checked":
                yield Exercise(concept.name, problem, answer, equations)
                tries = solves = 0


def _forms(problem: str, equations: Sequence[str]) -> dict[Fraction, list[tuple[Fraction, Fraction]]]:
    """For each number that may change, the ways in which the equations write it, as `offset + scale * number`."""
    literals = Counter(Fraction(each) for line in equations for each in _LITERAL.findall(_KMH_TO_MS.sub("1", line)))
    found = list(_IN_TEXT.finditer(problem))
    written = Counter(map(_value, (each[0] for each in found)))
    held = _CONSTANTS | numbers_written(_IN_TEXT.sub(" ", problem))
    held |= {Fraction(5), Fraction(18)} if any(map(_KMH_TO_MS.search, equations)) else set()
    # A number that the story implies, as 7 in a week, is the problem's own if the equations have it only once.
    implied = implied_numbers(problem)
    held |= {each for each in implied if literals[each] > 1 or each not in written}
    # A constant such as 7 may also be 4 + 3, worked out in the head.
    constants = literals.keys() - written.keys() - _CONSTANTS
    for one, other in product(written, [*written, 1]):
        held |= {one, Fraction(other)} if one != other and {one + other, one - other} & constants else set()
    forms, explained = {}, held | written.keys() | numbers_written(problem) | _discounts(problem)
    for each in found:
        value, ways = _value(each[0]), [(Fraction(0), Fraction(1))]
        if re.match(r" ?(?:%|percent)", problem[each.end() :]):
            ways += [(Fraction(offset), Fraction(scale, 100)) for offset, scale in ((0, 1), (1, 1), (1, -1))]
        ways = [(offset, scale) for offset, scale in ways if offset + scale * value in literals]
        spellings = {offset + scale * value for offset, scale in ways}
        is_fixed = _FIXED_BEFORE.search(problem[: each.start()]) or _FIXED_AFTER.match(problem[each.end() :])
        is_ambiguous = written[value] > 1 or (value in _OFTEN_CONSTANTS and literals[value] > 1) or spellings & held
        if ways and not (is_fixed or is_ambiguous or (spellings - {value}) & explained):
            forms[value] = ways
        explained |= spellings
    # A number from nowhere may have been worked out from the others.
    return forms if literals.keys() <= explained | _OFTEN_CONSTANTS else {}


def _discounts(problem: str) -> set[Fraction]:
    """八五折 is 0.85, and 二成 more is 1.2 times."""
    shares = [
        each.value for text in re.findall("[一二三四五六七八九]{1,2}[折成]", problem) for each in read_values(text)
    ]
    return {value for share in shares for value in (share, 1 + share, 1 - share)}


def _value(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))


def _drawn(numbers: list[Fraction], chance: random.Random) -> Numbers:
    """Each stays near its size, and as round as it was. Scaling several together keeps a division exact."""
    some = chance.sample(numbers, chance.randint(1, len(numbers)))
    if chance.random() < 0.1:
        factor = Fraction(chance.choice(("1/2", "2/3", "3/4", "5/4", "4/3", "3/2", "2")))
        return {each: each * factor for each in chance.choice((some, numbers))}
    drawn = {}
    for number in some:
        step = next((each for each in (1000, 100, 10, 5) if number % each == 0 and number >= 5 * each), None)
        step = step or Fraction(1, 10 ** len(decimal(number).partition(".")[2]))
        size = int(number / step)
        reach = max(3, size * 2 // 5)
        drawn[number] = Fraction(step * chance.randint(max(2, size - reach), size + reach))
    return drawn


def _in_text(numbers: Numbers, found: re.Match[str]) -> str:
    if (new := numbers.get(_value(text := found[0]))) is None:
        return text
    places = len(text.partition(".")[2])
    if len(decimal(new).partition(".")[2]) != places:
        return "0"  # No number may become 0, so this draw is refused.
    return format(float(new), f"{',' * (',' in text)}.{places}f")


def _with_literals(equation: str, literals: Numbers) -> str:
    return _LITERAL.sub(
        lambda found: decimal(literals[old]) if (old := Fraction(found[0])) in literals else found[0], equation
    )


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
    return list(zip(map(_value, _IN_TEXT.findall(old)), map(_value, _IN_TEXT.findall(new)), strict=True))


def _keep_order(pairs: Pairs) -> bool:
    return all((a < b, a == b) == (x < y, x == y) for (a, x), (b, y) in combinations(pairs, 2))


def _workings(equations: Sequence[str]) -> list[Fraction]:
    (program := Program(" ".join(equations).replace("/", " "))).read_equations(equations)
    return [term.value for term in program.terms if term.sign and term.value is not None]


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
