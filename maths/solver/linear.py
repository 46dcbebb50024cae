"""Exact elimination for everything that is linear once denominators are cleared: most word problems."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from kemrp.maths.arithmetic import IrrationalError, apply, bounded
from kemrp.maths.expression import Expression, Name, Operation, Quantity, Relation
from kemrp.maths.limits import Deadline, EquationError

Form = Mapping[str, Fraction]
"""The non-zero coefficient of each name, with the constant term under the empty name."""

_ONE: Form = {"": Fraction(1)}


class _NotLinearError(Exception):
    pass


def _constant(form: Form) -> Fraction | None:
    return form.get("", Fraction(0)) if form.keys() <= {""} else None


def _add(first: Form, second: Form, factor: Fraction = Fraction(1)) -> Form:
    total = dict(first)
    for name, coefficient in second.items():
        total[name] = bounded(total.get(name, 0) + factor * coefficient)
    return {name: coefficient for name, coefficient in total.items() if coefficient}


def _multiply(first: Form, second: Form) -> Form:
    for one, other in ((first, second), (second, first)):
        if (factor := _constant(one)) is not None:
            return _add({}, other, factor)
    raise _NotLinearError


class Elimination:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._solved: dict[str, Form] = {}

    def value(self, name: str) -> Fraction | None:
        return _constant(self._solved[name]) if name in self._solved else None

    def is_free(self, name: str) -> bool:
        return name not in self._solved

    def absorb_all(self, equations: Iterable[Relation]) -> None:
        """Passes over any that is not linear, or that contradicts an earlier one."""
        waiting = list(equations)
        for _ in range(2):  # A product becomes linear once one of its factors is known.
            for equation in list(waiting):
                with suppress(EquationError):
                    if self.absorb(equation):
                        waiting.remove(equation)

    def absorb(self, equation: Relation) -> bool:
        """Eliminates one name with the equation. False if it is not linear, given what is known so far."""
        try:
            (a, b), (c, d) = self._quotient(equation.left), self._quotient(equation.right)
            form = _add(a, c, Fraction(-1)) if b == d else _add(_multiply(a, d), _multiply(c, b), Fraction(-1))
        except (_NotLinearError, IrrationalError):
            return False
        pivot = next((name for name in form if name), None)
        if pivot is None:
            if form:
                raise EquationError("it contradicts itself or the other equations", "contradiction")
            return True
        zero = _add({}, form, -1 / form[pivot])
        for name, known in self._solved.items():
            if pivot in known:
                self._deadline.left()
                self._solved[name] = _add(known, zero, known[pivot])
        self._solved[pivot] = _add(zero, {pivot: Fraction(1)})
        return True

    def _quotient(self, node: Expression) -> tuple[Form, Form]:
        """The node as one linear form over another, which keeps `1/t = 1/6 + 1/12` linear."""
        if isinstance(node, Quantity | Root) and node.value is not None:
            return ({"": node.value} if node.value else {}), _ONE
        if isinstance(node, Name):
            return self._solved.get(node.text, {node.text: Fraction(1)}), _ONE
        self._deadline.left()
        parts = [self._quotient(operand) for operand in node.operands]
        constants = [value for top, bottom in parts if bottom == _ONE and (value := _constant(top)) is not None]
        if len(constants) == len(parts):
            return self._quotient(Quantity(apply(node.operator, constants)))
        match node.operator, parts:
            case "()", [inner]:
                return inner
            case "neg", [(top, bottom)]:
                return _add({}, top, Fraction(-1)), bottom
            case "*", [(a, b), (c, d)]:
                return _multiply(a, c), _multiply(b, d)
            case "/" | ":", [(a, b), (c, d)] if c:
                return _multiply(a, d), _multiply(b, c)
            case "+" | "-", [(a, b), (c, d)]:
                sign = Fraction(1 if node.operator == "+" else -1)
                if b == d:
                    return _add(a, c, sign), b
                return _add(_multiply(a, d), _multiply(c, b), sign), _multiply(b, d)
        raise _NotLinearError


class Root(Operation):
    """The value of the unknown `symbol` in some equations, whose left and right sides are its operands in turn."""

    @cached_property
    def value(self) -> Fraction | None:
        elimination = Elimination(Deadline())
        elimination.absorb_all(self.equations)
        return elimination.value(self.symbol)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset()

    @property
    def equations(self) -> list[Relation]:
        return [Relation(left, "=", right) for left, right in zip(self.operands[::2], self.operands[1::2], strict=True)]
