"""Exact elimination for everything that is linear once denominators are cleared: most word problems."""

from collections.abc import Mapping
from fractions import Fraction

from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.solver.arithmetic import IrrationalError, apply, bounded
from kemrp.maths.tree import Name, Node, Number, Relation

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

    def _quotient(self, node: Node) -> tuple[Form, Form]:
        """The node as one linear form over another, which keeps `1/t = 1/6 + 1/12` linear."""
        if isinstance(node, Number):
            return ({"": node.value} if node.value else {}), _ONE
        if isinstance(node, Name):
            return self._solved.get(node.text, {node.text: Fraction(1)}), _ONE
        self._deadline.left()
        parts = [self._quotient(argument) for argument in node.arguments]
        constants = [value for top, bottom in parts if bottom == _ONE and (value := _constant(top)) is not None]
        if len(constants) == len(parts):
            return self._quotient(Number(apply(node.function, constants)))
        if node.function == "^" and parts[1] == ({"": Fraction(-1)}, _ONE) and parts[0][0]:
            return parts[0][1], parts[0][0]
        if node.function not in ("+", "*"):
            raise _NotLinearError
        top, bottom = parts[0]
        for upper, lower in parts[1:]:
            self._deadline.left()
            if node.function == "*":
                top, bottom = _multiply(top, upper), _multiply(bottom, lower)
            elif bottom == lower:
                top = _add(top, upper)
            else:
                top, bottom = _add(_multiply(top, lower), _multiply(upper, bottom)), _multiply(bottom, lower)
        return top, bottom
