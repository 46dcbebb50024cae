"""A calculation as terms, each of which knows the terms that it comes from, so that one can be changed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.solver.arithmetic import IrrationalError, apply
from kemrp.maths.solver.linear import Elimination
from kemrp.maths.tree import Call, Name, Node, Number, Relation
from kemrp.maths.values import decimal, show

ARITHMETIC = ("+", "-", "*", "/")
SOLVE = "solve"
_SHOWN = {"*": "×", "/": "÷", "-": "−"}


@dataclass(frozen=True, eq=False)
class Term:
    """Two terms are equal only if they are one object: the 5 of `5 pens` is not the 5 of `$5`."""

    value: Fraction | None
    """None if it has an unknown, or divides by zero."""
    sign: str = ""
    """An operator or a function; empty for a number or an unknown. `SOLVE` has the sides of equations as operands."""
    operands: tuple["Term", ...] = ()
    step: int = 0
    text: str = ""
    """A number as it was written, or the name of an unknown."""

    def __str__(self) -> str:
        if self.value is None:
            return f"({self.calculation})" if self.sign else self.text
        if not self.sign and self.text:
            return self.text
        return show(self.value) if self.value.denominator <= 100 else decimal(self.value, 7)

    @property
    def calculation(self) -> str:
        parts = [f"({part})" if part[0] == "-" or "/" in part else part for part in map(str, self.operands)]
        if self.sign in (*ARITHMETIC, "^"):
            return f" {_SHOWN.get(self.sign, self.sign)} ".join(parts)
        return str(self) if self.sign in ("", SOLVE) else f"{self.sign}({', '.join(parts)})"


def worked(sign: str, *operands: Term, step: int = 0, text: str = "") -> Term:
    """
    >>> total = worked("*", Term(Fraction(4)), Term(Fraction(3)))
    >>> total.calculation, str(total)
    ('4 × 3', '12')
    """
    values, value = [each.value for each in operands if each.value is not None], None
    with suppress(EquationError, ZeroDivisionError):
        if sign == SOLVE:
            value = elimination_of(operands).value(text)
        elif len(values) == len(operands):
            value = _applied(sign, values)
    return Term(value, sign, operands, step, text)


def _applied(sign: str, values: list[Fraction]) -> Fraction:
    if sign in ("-", "/"):
        sign, values = ("+", [values[0], -values[1]]) if sign == "-" else ("*", [values[0], 1 / values[1]])
    try:
        return apply(sign, values)
    except IrrationalError as error:
        return error.approximation


def elimination_of(sides: tuple[Term, ...]) -> Elimination:
    elimination = Elimination(Deadline())
    waiting = [
        Relation(_tree(left), "=", _tree(right), "") for left, right in zip(sides[::2], sides[1::2], strict=True)
    ]
    for _ in range(2):  # A product becomes linear once one of its factors is known.
        waiting = [each for each in waiting if not elimination.absorb(each)]
    return elimination


def _tree(term: Term) -> Node:
    if term.value is not None:
        return Number(term.value)
    if term.sign in ("", SOLVE):
        return Name(term.text + "′" * bool(term.sign))
    parts = tuple(map(_tree, term.operands))
    if term.sign == "-":
        return Call("+", (parts[0], Call("*", (Number(Fraction(-1)), parts[1]))))
    if term.sign == "/":
        return Call("*", (parts[0], Call("^", (parts[1], Number(Fraction(-1))))))
    return Call(term.sign, parts)


def terms_in(roots: Iterable[Term]) -> list[Term]:
    """Each term once, after the terms that it comes from."""
    seen: dict[Term, None] = {}
    waiting: list[tuple[Term | None, Iterator[Term]]] = [(None, iter(roots))]
    while waiting:
        if term := next((each for each in waiting[-1][1] if each not in seen), None):
            waiting.append((term, iter(term.operands)))
        elif done := waiting.pop()[0]:
            seen[done] = None
    return list(seen)


def replaced(terms: list[Term], old: Term, new: Term) -> Term:
    """The last of the terms, worked out again with `new` in the place of `old`."""
    changed = {old: new}
    for term in terms[terms.index(old) + 1 :]:
        if any(operand in changed for operand in term.operands):
            operands = (changed.get(operand, operand) for operand in term.operands)
            changed[term] = worked(term.sign, *operands, step=term.step, text=term.text)
    return changed.get(terms[-1], terms[-1])
