"""The one tree in which mathematics travels. It keeps subtraction, division and brackets as they were written.

Two nodes are equal only if they are one object: the 5 of `5 pens` is not the 5 of `$5`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Literal, TypeGuard

from kemrp.maths.arithmetic import approximate
from kemrp.maths.limits import EquationError
from kemrp.maths.units import Unit

Span = tuple[int, int]
Form = Literal[
    "whole", "decimal", "fraction", "mixed", "percent", "recurring", "standard", "compound", "clock", "calculated"
]
HalfOfDay = Literal["", "named", "24-hour"]
ARITHMETIC = ("+", "-", "*", "/")


@dataclass(frozen=True, eq=False)
class Quantity:
    """A number as it was written."""

    value: Fraction
    span: Span = (0, 0)
    text: str = ""
    """Without its unit."""
    form: Form = "whole"
    precision: Fraction | None = None
    """The worth of its last digit: 1/100 for `3.33`. None unless it is written in decimal digits."""
    scale: Fraction = Fraction(1)
    """The worth of the word or sign that ends it: 1/100 for `%`, 10,000 for 万, 1/10 for `tenths`."""
    units: tuple[Unit, ...] = ()
    """What its unit may mean: 分 is a minute or a fen. A time of day counts minutes since midnight."""
    parts: tuple["Quantity", ...] = ()
    """The numbers of a fraction or a mixed number, or the measures of `1 hour 30 minutes`."""
    half_of_day: HalfOfDay = ""
    """How a time of day shows whether it is before noon. `3:30` does not."""
    has_a_letter: bool = False
    """Its unit is one letter, which may be a variable."""
    names: ClassVar[frozenset[str]] = frozenset()

    @property
    def unscaled(self) -> Fraction:
        """25 for `25%`, and 3.5 for 3.5万."""
        return self.value if self.scale == 1 else self.value / self.scale

    @property
    def has_places(self) -> bool:
        """Whether it is written with decimal places, so that it may be rounded."""
        return bool(self.precision and self.precision < self.scale)

    @property
    def is_spelled(self) -> bool:
        return not any(map(str.isdigit, self.text))


@dataclass(frozen=True, eq=False)
class Name:
    text: str
    span: Span = (0, 0)
    value: ClassVar[None] = None

    @property
    def names(self) -> frozenset[str]:
        return frozenset((self.text,))


@dataclass(frozen=True, eq=False)
class Operation:
    operator: str
    """One of `arithmetic`'s functions. `R` is a quotient with its remainder, `,` a tuple or an interval, `::` a ratio
    of more than two terms, and `±` either sign: these have no value."""
    operands: tuple["Expression", ...] = ()
    span: Span = (0, 0)
    symbol: str = ""
    """How it was written: `÷`, `/`, `bar` for a fraction, the brackets of an interval, or nothing for `2x`."""

    @cached_property
    def value(self) -> Fraction | None:
        """Exact if rational, and to 60 digits otherwise. None if it has a variable, or no value, as `1/0`."""
        values = [operand.value for operand in self.operands]
        known = [value for value in values if value is not None]
        try:
            return approximate(self.operator, known) if len(known) == len(values) else None
        except EquationError:
            return None

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(operand.names for operand in self.operands))


Expression = Quantity | Name | Operation


@dataclass(frozen=True, eq=False)
class Relation:
    left: Expression
    sign: str
    right: Expression
    line: str = ""
    """As it was written, for reasons to quote."""

    @property
    def names(self) -> frozenset[str]:
        return self.left.names | self.right.names

    @cached_property
    def difference(self) -> Operation:
        return operation("-", self.left, self.right)

    def substituted(self, replacements: Mapping[str, Expression]) -> "Relation":
        return replace(self, left=substituted(self.left, replacements), right=substituted(self.right, replacements))


def operation(operator: str, *operands: Expression) -> Operation:
    return Operation(operator, operands)


def estimate(node: Expression, values: Mapping[str, Fraction]) -> Fraction | None:
    """The value where the names have these values; None if one has none. Raises an EquationError for `1/0`."""
    if isinstance(node, Name):
        return values.get(node.text)
    if isinstance(node, Quantity) or node.value is not None:
        return node.value
    operands = [estimate(operand, values) for operand in node.operands]
    known = [operand for operand in operands if operand is not None]
    return approximate(node.operator, known) if len(known) == len(operands) else None


def value_of(node: Expression, values: Mapping[str, Fraction]) -> Fraction | None:
    try:
        return estimate(node, values)
    except EquationError:
        return None


def nodes_in(roots: Iterable[Expression]) -> list[Expression]:
    """Each node once, after its operands. Linked steps share nodes, and may be too deep for recursion."""
    done: dict[Expression, None] = {}
    opened, waiting = set[Expression](), list(roots)[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Operation) and node not in opened:
            opened.add(node)
            waiting += (node, *reversed(node.operands))
        else:
            done[node] = None
    return list(done)


def leaves(node: Expression) -> Iterator[Quantity | Name]:
    if isinstance(node, Operation):
        for operand in node.operands:
            yield from leaves(operand)
    else:
        yield node


def numbers_in(node: Expression) -> list[Quantity]:
    return [leaf for leaf in leaves(node) if isinstance(leaf, Quantity)]


def pieces_in(node: Expression) -> list[Quantity]:
    """Its numbers, with a fraction or `2 m 5 cm` as its pieces."""
    return [piece for number in numbers_in(node) for piece in number.parts or [number]]


def operators_in(node: Expression) -> set[str]:
    return {each.operator for each in nodes_in([node]) if isinstance(each, Operation)}


def rewritten(node: Expression, rule: Callable[[Expression], Expression | None]) -> Expression:
    """With each outermost node for which the rule gives another replaced by that. It is the same object if none is."""
    if (other := rule(node)) is not None:
        return other
    if not isinstance(node, Operation):
        return node
    operands = tuple([rewritten(operand, rule) for operand in node.operands])
    return node if operands == node.operands else type(node)(node.operator, operands, node.span, node.symbol)


def replaced(
    node: Expression, replacements: Mapping[Expression, Expression], nodes: Iterable[Expression] = ()
) -> Expression:
    """With other nodes in the place of these. It visits a shared node once. `nodes` saves finding them again."""
    new = dict(replacements)
    for each in nodes or nodes_in([node]):
        if isinstance(each, Operation) and each not in new and any(operand in new for operand in each.operands):
            operands = tuple([new.get(operand, operand) for operand in each.operands])
            new[each] = type(each)(each.operator, operands, each.span, each.symbol)
            new[each].value  # noqa: B018 Working it out now keeps a long chain of steps from deep recursion.
    return new.get(node, node)


def substituted(node: Expression, replacements: Mapping[str, Expression]) -> Expression:
    return rewritten(node, lambda each: replacements.get(each.text) if isinstance(each, Name) else None)


def bare(node: Expression) -> Expression:
    """Without the brackets around it."""
    while isinstance(node, Operation) and node.operator == "()":
        node = node.operands[0]
    return node


def is_operation(node: Expression, *operators: str) -> bool:
    return isinstance(node, Operation) and node.operator in operators


def is_arithmetic(node: Expression) -> TypeGuard[Operation]:
    return isinstance(node, Operation) and node.operator in ARITHMETIC


def as_quantity(node: Expression) -> Quantity | None:
    """The node as one number, if it is written as one: `-3`, `3/4` and `7.2 × 10^5` are, and `47 × 23` is not."""
    node = bare(node)
    if not isinstance(node, Operation) or node.value is None:
        return node if isinstance(node, Quantity) else None
    match node.operator, [bare(operand) for operand in node.operands]:
        case "neg", [inner] if number := as_quantity(inner):
            return replace(number, value=node.value, span=node.span, text=f"-{number.text}")
        case "/", [first, Quantity(form="whole") as bottom] if node.symbol != "÷":
            top = as_quantity(first)
            if top and top.form == "whole" and not (top.units and bottom.units):
                text, units = f"{top.text}/{bottom.text}", top.units or bottom.units
                return Quantity(node.value, node.span, text, "fraction", units=units, parts=(top, bottom))
        case "*", [first, Operation("^", (Quantity(value=10), exponent)) as power] if digits := as_quantity(first):
            if digits.precision and power.value and (places := as_quantity(exponent)):
                text, precision = f"{digits.text} × 10^{places.text}", digits.precision * power.value
                return Quantity(node.value, node.span, text, "standard", precision, units=places.units, parts=(digits,))
    return None


def units_of(node: Expression) -> tuple[Unit, ...]:
    """The unit of a whole expression, if its numbers show one alone, as in `9π cm²` and `3 km + 2 km`."""
    numbers = numbers_in(node)
    units = {number.units for number in numbers if number.units}
    is_sum = operators_in(node) <= {"+", "-", "()", "neg"}
    ends_in_it = bool(numbers) and not any(number.units for number in numbers[:-1])
    return units.pop() if len(units) == 1 and (is_sum or ends_in_it) else ()
