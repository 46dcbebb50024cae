"""Reads working or equations as terms. A number that an earlier step gave stands for that step's result."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from kemrp.maths.limits import EQUATIONS, Deadline, EquationError
from kemrp.maths.mistakes.terms import ARITHMETIC, SOLVE, Term, elimination_of, terms_in, worked
from kemrp.maths.solver.system import build_system
from kemrp.maths.text.formulas import calculate
from kemrp.maths.text.parser import Vocabulary
from kemrp.maths.text.statements import statements_in
from kemrp.maths.tree import Call, Name, Node, Number
from kemrp.maths.units import conversion_factors
from kemrp.maths.working.chains import Chain, chains_in
from kemrp.maths.working.equalities import carries_on, is_written_as, percent_scale
from kemrp.maths.working.mending import implied_numbers, numbers_written

_MOST_TERMS = 300
_MINUS_ONE = Number(Fraction(-1))


class Program:
    def __init__(self, problem: str) -> None:
        self.problem, self.given, self.implied = problem, numbers_written(problem), implied_numbers(problem)
        self.factors = conversion_factors(problem) - self.given
        self.results: list[tuple[Fraction, Term]] = []
        """Each result as it was written, with its term."""
        self.slips: list[tuple[Term, Term]] = []
        """Each false calculation, and the number that was written for it."""
        self._percents = {calculate(each): each for each in re.findall(r"\d[\d.]{0,6}%", problem.replace(" %", "%"))}
        self._named: dict[str, Term] = {}
        self._sides: list[Term] = []
        self._used: set[Term] = set()
        self._size = 0

    @property
    def terms(self) -> list[Term]:
        return terms_in([*self._sides, *(term for _, term in self.results)])

    def read_equations(self, equations: Sequence[str]) -> None:
        """Those of a model, which define `answer`. Others add nothing."""
        with suppress(EquationError):
            system = build_system(statements_in(equations), Vocabulary(), Deadline())
            for step, relation in enumerate(system.equations):
                self._add_equation(self._term(relation.left, step), self._term(relation.right, step), step)

    def read_steps(self, steps: Sequence[str]) -> None:
        # GSM8K's solutions repeat each calculation in angle brackets, without the words that may hide it.
        plain = [
            "; ".join(notes) if (notes := re.findall(r"<<([^<>]*\d[-+*/)][^<>]+)>>", step)) else step for step in steps
        ]
        with suppress(EquationError):
            for chain in chains_in(plain, self.problem):
                self._add_chain(chain)

    def giving(self, value: Fraction, step: int) -> Term:
        """The term of a final answer."""
        return next((term for written, term in reversed(self.results) if value in (written, term.value)), None) or (
            self._number(value, step, is_final=True)
        )

    def _add_chain(self, chain: Chain) -> None:
        sides = chain.sides
        if not set(chain.signs) <= {"=", "≐"}:
            return
        start = next(
            (at for at, side in enumerate(sides) if side.value is not None and isinstance(side.tree, Call)), None
        )
        result = None
        if start is not None and (chain.signs or not self.results):
            result = self._term(sides[start].tree, sides[start].step)
            last = sides[start]
            for side in (side for side in sides[start + 1 :] if side.value is not None):
                if carries_on(last, side) and last.value != side.value:
                    self._keep(result, last.value)
                    result, start = self._term(side.tree, side.step), sides.index(side)
                last = side
            written = last.value
            if result.value is not None and written is not None:
                calculated = (sides[start].value or result.value) * percent_scale(sides[start], last)
                if not is_written_as(calculated, last) and abs(calculated - written) * 100 > abs(written) / 10:
                    self.slips.append((result, Term(written, step=last.step)))
                    result = replace(result, value=written)
            self._keep(result, written)
        unknown = [side for side in sides if side.value is None]
        if unknown and chain.signs:
            other = next(side for side in sides if side is not unknown[0])
            right = result if result and other.value is not None else self._term(other.tree, other.step)
            self._add_equation(self._term(unknown[0].tree, unknown[0].step), right, other.step)

    def _keep(self, term: Term, written: Fraction | None = None) -> None:
        if term.value is not None:
            self.results.append((term.value if written is None else written, term))

    def _add_equation(self, left: Term, right: Term, step: int) -> None:
        """Only one that says something new is kept: the lines that solve it merely restate it."""
        if left.value is not None and right.value is not None:
            self.results += [(left.value, left)] * bool(left.sign and left not in self._named.values())
            return
        if not left.sign and left.value is None and not self._sides and right.value is not None:
            self._named[left.text] = right
            if right.sign and all(right is not term for _, term in self.results):
                self._keep(right)
            return
        sides = (*self._sides, left, right)
        names = dict.fromkeys(each.text for each in terms_in(sides) if each.value is None and not each.sign)
        with suppress(EquationError):
            before, after = elimination_of(tuple(self._sides)), elimination_of(sides)
            if sum(map(after.is_free, names)) < sum(map(before.is_free, names)) and len(sides) < 2 * EQUATIONS:
                self._sides = list(sides)
            for name in names:
                if name not in self._named and (value := after.value(name)) is not None:
                    self._named[name] = Term(value, SOLVE, sides, step, name)
                    self._keep(self._named[name])
            if all(name in self._named for name in names):
                self._sides = []

    def _term(self, node: Node, step: int) -> Term:
        self._size += 1
        if self._size > _MOST_TERMS:
            raise EquationError("it is too long")
        if isinstance(node, Name):
            return self._named.get(node.text) or Term(None, step=step, text=node.text)
        if isinstance(node, Number):
            return self._number(node.value, step)
        if node.function not in ("+", "*"):
            return worked(node.function, *(self._term(each, step) for each in node.arguments), step=step)
        first, *rest = self._with_shares(node)
        total = self._term(first, step)
        for argument in rest:
            sign, argument = _with_sign(node.function, argument)
            total = worked(sign, total, self._term(argument, step), step=step)
        return total

    def _with_shares(self, node: Call) -> list[Node]:
        """Its arguments, in which a known fraction such as 2/3 is one number and no division."""
        known, arguments = self.given | {written for written, _ in self.results}, list[Node]()
        for argument in node.arguments:
            match arguments[-1:], _with_sign(node.function, argument):
                case [Number(top)], ("/", Number(bottom)) if 0 < top < bottom and top / bottom in known:
                    arguments[-1] = Number(top / bottom)
                case _:
                    arguments.append(argument)
        return arguments

    def _number(self, value: Fraction, step: int, is_final: bool = False) -> Term:
        sources = [term for written, term in reversed(self.results) if written == value]
        unused = [term for _, term in reversed(self.results) if term not in self._used]
        source = next((term for term in sources if term in unused), None)
        if source is None and (is_final or value not in self.given):
            is_constant = not is_final and value in self.implied
            source = next(iter(sources), None) or (None if is_constant else self._unwritten(value, unused, step))
        if source is None:
            return Term(value, step=step, text=self._percents.get(value, ""))
        self._used.update(terms_in([source]))
        return source

    def _unwritten(self, value: Fraction, unused: Sequence[Term], step: int) -> Term | None:
        """The step that was done in the head, if one operation on a result that is still unused gives the number."""
        others = [
            *(term for _, term in self.results[-8:]),
            *(Term(each, step=step) for each in sorted(self.given)[:12]),
        ]
        for term in unused[:2]:
            options = [worked(sign, term, step=step) for sign in ("ceil", "floor") if term.value != value]
            pairs = (pair for other in others if other is not term for pair in ((term, other), (other, term)))
            options += [worked(sign, *pair, step=step) for pair in pairs for sign in ARITHMETIC]
            if found := next((each for each in options if each.value == value), None):
                return found
        return None


def _with_sign(function: str, node: Node) -> tuple[str, Node]:
    """The parser writes a difference as a sum, and a quotient as a product."""
    match function, node:
        case "+", Number(value) if value < 0:
            return "-", Number(-value)
        case "+", Call("*", (first, rest)) if first == _MINUS_ONE:
            return "-", rest
        case "*", Call("^", (base, power)) if power == _MINUS_ONE:
            return "/", base
    return function, node
