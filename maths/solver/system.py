"""Turns statements into a system: which lines are calculations, and which only report the model's own results."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from kemrp.maths.arithmetic import close, round_to
from kemrp.maths.expression import Expression, Name, Operation, Quantity, Relation, bare, estimate, leaves, substituted
from kemrp.maths.limits import Deadline, EquationError, quote


@dataclass(frozen=True)
class Statement:
    """Sides with a sign between each two, as in `total = a + b = 200`."""

    sides: list[Expression]
    signs: list[str]
    line: str

    @property
    def subject(self) -> str | None:
        first = self.sides[0]
        return first.text if isinstance(first, Name) and set(self.signs) == {"="} else None


@dataclass
class System:
    equations: list[Relation] = field(default_factory=list)
    claims: list[Relation] = field(default_factory=list)
    """Such as the `= 200` of `total = a + b = 200`: used only if the equations alone leave the answer open."""
    conditions: list[Relation] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    restates: bool = False
    """The answer is only written down, as in `answer = 84`, so solving proves nothing."""
    values: dict[str, Fraction] = field(default_factory=dict)
    """Those of the names that are simply calculated."""
    reported: list[Relation] = field(default_factory=list)
    """Each result that a line reports for a name. The solving ignores it, but it may be false."""


@contextmanager
def blaming(line: str) -> Iterator[None]:
    try:
        yield
    except EquationError as error:
        raise EquationError(f"{quote(line)} cannot be used: {error}", error.kind, line) from None


def build_system(statements: Sequence[Statement], deadline: Deadline) -> System:
    builder = _Builder(_plain_values(statements, deadline))
    for statement in statements:
        deadline.left()
        with blaming(statement.line):
            builder.add(statement)
    return builder.finish()


def _plain_values(statements: Sequence[Statement], deadline: Deadline) -> dict[str, Fraction]:
    """The names that follow from first definitions alone, in whatever order those come."""
    waiting: dict[str, Statement] = {}
    constrained: set[str] = set()
    for statement in statements:
        if statement.subject and not (statement.subject in constrained and isinstance(statement.sides[1], Quantity)):
            waiting.setdefault(statement.subject, statement)
        elif not statement.subject and "=" in statement.signs:
            constrained.update(*(side.names for side in statement.sides))
    needs = {name: statement.sides[1].names for name, statement in waiting.items()}
    values: dict[str, Fraction] = {}
    while ready := [name for name in waiting if needs[name] <= values.keys()]:
        for name in ready:
            deadline.left()
            statement = waiting.pop(name)
            with blaming(statement.line):
                if (value := estimate(statement.sides[1], values)) is not None:
                    values[name] = value
    return values


class _Builder:
    def __init__(self, values: dict[str, Fraction]) -> None:
        self._system = System(values=values)
        self._values = values
        self._latest: dict[str, Name] = {}
        self._definitions: dict[str, Expression] = {}
        self._constrained: set[str] = set()
        self._last_calculation: Expression | None = None

    def add(self, statement: Statement) -> None:
        sides = [substituted(side, self._latest) for side in statement.sides]
        if set(statement.signs) != {"="}:
            for (left, right), sign in zip(pairwise(sides), statement.signs, strict=True):
                group = self._system.equations if sign == "=" else self._system.conditions
                group.append(Relation(left, sign, right, statement.line))
        elif statement.subject:
            self._define(statement.subject, sides[1:], statement.line)
        elif any(side.names for side in sides):
            self._constrained.update(*(side.names for side in sides))
            self._system.equations.append(Relation(sides[0], "=", sides[1], statement.line))
            self._system.claims += [Relation(sides[0], "=", side, statement.line) for side in sides[2:]]
        else:
            first, *rest = self._without_running_totals(sides)
            for side in rest:
                self._verify(first, side)
            self._last_calculation = first if isinstance(first, Operation) else self._last_calculation

    def _verify(self, calculation: Expression, result: Expression) -> None:
        value, written = estimate(calculation, {}), estimate(result, {})
        assert value is not None and written is not None
        if not (
            close(value, written)
            or (isinstance(result, Quantity) and round_to(value, result.precision or Fraction(1)) == written)
        ):
            raise EquationError("its two sides are not equal", "contradiction")

    def _define(self, subject: str, sides: list[Expression], line: str) -> None:
        name = self._latest.get(subject, Name(subject))
        if len(sides) > 1 and isinstance(sides[0], Quantity) and isinstance(sides[1], Operation):
            sides[:2] = sides[1], sides[0]
        formula, *results = self._without_running_totals(sides)
        if isinstance(formula, Name) and formula.text == name.text:
            return
        value = estimate(formula, self._values)
        earlier = self._definitions.get(name.text)
        is_result = isinstance(formula, Quantity) and not isinstance(earlier, Quantity)
        if is_result and (earlier is not None or name.text in self._constrained):
            results.insert(0, formula)
        else:
            recalculated = value is not None and name.text in self._values
            if earlier is not None and (recalculated or name.text in formula.names):
                name = self._latest[subject] = Name(name.text + "′")
            if name.text not in self._definitions:
                self._definitions[name.text] = formula
                if value is not None:
                    self._values[name.text] = value
            self._system.equations.append(Relation(name, "=", formula, line))
            self._last_calculation = name if isinstance(formula, Operation) else self._last_calculation
        for result in results:
            self._system.reported.append(Relation(name, "=", result, line))
            if name.text not in self._values or estimate(result, self._values) is None:
                self._system.claims.append(Relation(name, "=", result, line))

    def _without_running_totals(self, sides: list[Expression]) -> list[Expression]:
        """`5*3 = 15 + 2 = 17` carries on from each result, so it means `5*3 + 2 = 17`."""
        kept = [sides[0]]
        for side in sides[1:]:
            before, after = estimate(kept[0], self._values), estimate(side, self._values)
            first = next(leaves(side), side)
            carries_on = first is not side and isinstance(first, Quantity) and first.value == before
            kept = [side] if carries_on and after != before else [*kept, side]
        return kept

    def finish(self) -> System:
        system = self._system
        names = {name for relation in system.equations + system.claims for name in relation.names}
        answers = sorted(
            (name for name in names if name.rstrip("0123456789") in ("answer", "answer_")), key=lambda n: (len(n), n)
        )
        if not answers:
            raise EquationError("no equation defines `answer`", "undetermined")
        if answers[:2] == ["answer", "answer_1"]:
            answers = ["answer"]
        system.answers = [self._latest.get(name, Name(name)).text for name in answers]
        system.restates = not any(map(self._is_calculated, system.answers))
        return system

    def _is_calculated(self, name: str) -> bool:
        node: Expression | None = Name(name)
        for _ in self._definitions:
            if isinstance(node, Name):
                node = self._definitions.get(node.text)
        if not isinstance(node := node and bare(node), Quantity):
            return True
        # A bare number counts if it is copied from the last calculation, or is tested by an equation.
        tested = any(name in each.names and not isinstance(each.left, Name) for each in self._system.equations)
        last = self._last_calculation and estimate(self._last_calculation, self._values)
        return tested or last == node.value
