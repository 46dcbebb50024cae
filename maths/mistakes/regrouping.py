"""The numbers that come up when a right solution's sums and products are done in another order."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations
from math import prod

from kemrp.maths.expression import Expression, Operation, nodes_in

_MOST_PARTS, _MOST_FACTORS = 6, 6

Product = tuple[Fraction, ...]


def regrouped_values(trees: Iterable[Expression]) -> set[Fraction]:
    values: set[Fraction] = set()
    expanded: dict[Expression, list[Product]] = {}
    for node in nodes_in(trees):
        expanded[node] = _expanded(node, expanded)
        values.update(_regrouped(expanded[node]), [node.value] if node.value is not None else [])
    return values


def _expanded(node: Expression, expanded: dict[Expression, list[Product]]) -> list[Product]:
    """The node as a sum of products."""
    products: list[Product] = []
    match node:
        case Operation("+" | "-", (left, right)):
            products = [
                *expanded[left],
                *((Fraction(-1), *each) if node.operator == "-" else each for each in expanded[right]),
            ]
        case Operation("*", (left, right)):
            products = [one + other for one in expanded[left] for other in expanded[right]]
        case Operation("/", (left, right)) if right.value:
            factors = expanded[right][0] if len(expanded[right]) == 1 and all(expanded[right][0]) else (right.value,)
            products = [(*one, *(1 / factor for factor in factors)) for one in expanded[left]]
    if products and len(products) <= _MOST_PARTS and max(map(len, products)) <= _MOST_FACTORS:
        return products
    return [] if node.value is None else [(node.value,)]


def _regrouped(products: list[Product]) -> Iterator[Fraction]:
    for factors in products:
        for count in range(2, len(factors) + 1):
            yield from (abs(prod(some, start=Fraction(1))) for some in combinations(factors, count))
    for count in range(2, len(products) + 1):
        for some in combinations(products, count):
            total = abs(sum((prod(each, start=Fraction(1)) for each in some), Fraction(0)))
            yield total
            yield from (abs(total / factor) for factor in some[0] if factor and all(factor in each for each in some))
