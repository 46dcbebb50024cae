"""The numbers that a right method may pass through."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import prod

from kemrp.maths.mistakes.cases import Work
from kemrp.maths.mistakes.terms import Term, terms_in

_MOST_PARTS, _MOST_FACTORS = 6, 6

Product = tuple[Fraction, ...]


@lru_cache(256)
def sound_numbers(right: Work) -> set[Fraction]:
    """Those of the right solution, and those that come up when its sums and products are done in another order."""
    numbers = right.numbers | right.program.given
    expanded: dict[Term, list[Product]] = {}
    for term in terms_in([*right.program.terms, *right.terms]):
        expanded[term] = _expanded(term, [expanded[each] for each in term.operands])
        numbers.update(_regrouped(expanded[term]))
    return numbers | {number * 100 for number in numbers if number < 1}


def _expanded(term: Term, operands: list[list[Product]]) -> list[Product]:
    """The term as a sum of products."""
    products: list[Product] = []
    if term.sign in ("+", "-"):
        products = [*operands[0], *((Fraction(-1), *each) if term.sign == "-" else each for each in operands[1])]
    elif term.sign == "*":
        products = [one + other for one in operands[0] for other in operands[1]]
    elif term.sign == "/" and (divisor := term.operands[1].value):
        factors = operands[1][0] if len(operands[1]) == 1 and all(operands[1][0]) else (divisor,)
        products = [(*one, *(1 / factor for factor in factors)) for one in operands[0]]
    if products and len(products) <= _MOST_PARTS and max(map(len, products)) <= _MOST_FACTORS:
        return products
    return [] if term.value is None else [(term.value,)]


def _regrouped(products: list[Product]) -> Iterator[Fraction]:
    for factors in products:
        for count in range(2, len(factors) + 1):
            yield from (abs(prod(some, start=Fraction(1))) for some in combinations(factors, count))
    for count in range(2, len(products) + 1):
        for some in combinations(products, count):
            total = abs(sum((prod(each, start=Fraction(1)) for each in some), Fraction(0)))
            yield total
            yield from (abs(total / factor) for factor in some[0] if factor and all(factor in each for each in some))
