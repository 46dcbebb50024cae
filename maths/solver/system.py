"""Turns statements into a system: which lines are calculations, and which only report the model's own results."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from kemrp.maths.limits import Deadline, EquationError, quote
from kemrp.maths.solver.arithmetic import close, estimate, round_to
from kemrp.maths.text.parser import SIGNS, Parser, Vocabulary
from kemrp.maths.text.statements import Statement
from kemrp.maths.tree import Call, Name, Node, Number, Relation, names_in, substitute


@dataclass
class System:
    equations: list[Relation] = field(default_factory=list)
    claims: list[Relation] = field(default_factory=list)
    """Such as the `= 200` of `total = a + b = 200`: used only if the equations alone leave the answer open."""
    conditions: list[Relation] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    restates: bool = False
    """The answer is only written down, as in `answer = 84`, so solving proves nothing."""


@dataclass(frozen=True)
class _Chain:
    sides: list[Node]
    signs: list[str]
    line: str

    @property
    def subject(self) -> str | None:
        first = self.sides[0]
        return first.text if isinstance(first, Name) and set(self.signs) == {"="} else None


@contextmanager
def blaming(line: str) -> Iterator[None]:
    try:
        yield
    except EquationError as error:
        raise EquationError(f"{quote(line)} cannot be used: {error}", error.kind, line) from None


def build_system(statements: Sequence[Statement], vocabulary: Vocabulary, deadline: Deadline) -> System:
    # A line without a relation is a remark, and `x = 3 or x = -5` reports roots that solving finds anyway.
    statements = [each for each in statements if any(token.text in SIGNS for token in each.tokens)]
    statements = [each for each in statements if not _reports_roots(each)]
    if not statements:
        raise EquationError("there are no equations", "none")
    vocabulary.learn(statement.tokens for statement in statements)
    chains = [_parse(statement, vocabulary) for statement in statements]
    builder = _Builder(_plain_values(chains, deadline))
    for chain in chains:
        deadline.left()
        with blaming(chain.line):
            builder.add(chain)
    return builder.finish()


def _reports_roots(statement: Statement) -> bool:
    tokens = statement.tokens
    is_answer = tokens[0].text.startswith("answer")
    return not is_answer and any(token.text in ("or", "±") or "或" in token.text for token in tokens[2:])


def _parse(statement: Statement, vocabulary: Vocabulary) -> _Chain:
    with blaming(statement.line):
        sides, signs = Parser(statement.tokens, vocabulary).chain()
    if len(sides) > 2 and set(signs) == {"="} and isinstance(sides[-1], Name) and not isinstance(sides[0], Name):
        sides = [sides[-1], *sides[:-1]]
    elif signs == ["="] and isinstance(sides[1], Name) and not names_in(sides[0]):
        sides.reverse()
    return _Chain(sides, signs, statement.line)


def _plain_values(chains: Sequence[_Chain], deadline: Deadline) -> dict[str, Fraction]:
    """The names that follow from first definitions alone, in whatever order those come."""
    waiting: dict[str, _Chain] = {}
    constrained: set[str] = set()
    for chain in chains:
        if chain.subject and not (chain.subject in constrained and isinstance(chain.sides[1], Number)):
            waiting.setdefault(chain.subject, chain)
        elif not chain.subject and "=" in chain.signs:
            constrained.update(*map(names_in, chain.sides))
    needs = {name: names_in(chain.sides[1]) for name, chain in waiting.items()}
    values: dict[str, Fraction] = {}
    while ready := [name for name in waiting if needs[name] <= values.keys()]:
        for name in ready:
            deadline.left()
            chain = waiting.pop(name)
            with blaming(chain.line):
                if (value := estimate(chain.sides[1], values)) is not None:
                    values[name] = value
    return values


class _Builder:
    def __init__(self, values: dict[str, Fraction]) -> None:
        self._system = System()
        self._values = values
        self._latest: dict[str, Name] = {}
        self._definitions: dict[str, Node] = {}
        self._constrained: set[str] = set()
        self._last_calculation: Node | None = None

    def add(self, chain: _Chain) -> None:
        sides = [substitute(side, self._latest) for side in chain.sides]
        if set(chain.signs) != {"="}:
            for (left, right), sign in zip(pairwise(sides), chain.signs, strict=True):
                group = self._system.equations if sign == "=" else self._system.conditions
                group.append(Relation(left, sign, right, chain.line))
        elif chain.subject:
            self._define(chain.subject, sides[1:], chain.line)
        elif any(map(names_in, sides)):
            self._constrained.update(*map(names_in, sides))
            self._system.equations.append(Relation(sides[0], "=", sides[1], chain.line))
            self._system.claims += [Relation(sides[0], "=", side, chain.line) for side in sides[2:]]
        else:
            first, *rest = self._without_running_totals(sides)
            for side in rest:
                self._verify(first, side)
            self._last_calculation = first if isinstance(first, Call) else self._last_calculation

    def _verify(self, calculation: Node, result: Node) -> None:
        value, written = estimate(calculation, {}), estimate(result, {})
        assert value is not None and written is not None
        if not (close(value, written) or (isinstance(result, Number) and round_to(value, result.step) == written)):
            raise EquationError("its two sides are not equal", "contradiction")

    def _define(self, subject: str, sides: list[Node], line: str) -> None:
        name = self._latest.get(subject, Name(subject))
        if len(sides) > 1 and isinstance(sides[0], Number) and isinstance(sides[1], Call):
            sides[:2] = sides[1], sides[0]
        formula, *results = self._without_running_totals(sides)
        if formula == name:
            return
        value = estimate(formula, self._values)
        earlier = self._definitions.get(name.text)
        is_result = isinstance(formula, Number) and not isinstance(earlier, Number)
        if is_result and (earlier is not None or name.text in self._constrained):
            results.insert(0, formula)
        else:
            recalculated = value is not None and name.text in self._values
            if earlier is not None and (recalculated or name.text in names_in(formula)):
                name = self._latest[subject] = Name(name.text + "′")
            if name.text not in self._definitions:
                self._definitions[name.text] = formula
                if value is not None:
                    self._values[name.text] = value
            self._system.equations.append(Relation(name, "=", formula, line))
            self._last_calculation = name if isinstance(formula, Call) else self._last_calculation
        for result in results:
            if name.text not in self._values or estimate(result, self._values) is None:
                self._system.claims.append(Relation(name, "=", result, line))

    def _without_running_totals(self, sides: list[Node]) -> list[Node]:
        """`5*3 = 15 + 2 = 17` carries on from each result, so it means `5*3 + 2 = 17`."""
        kept = [sides[0]]
        for side in sides[1:]:
            before, after = estimate(kept[0], self._values), estimate(side, self._values)
            first = side
            while isinstance(first, Call) and first.function in ("+", "*"):
                first = first.arguments[0]
            carries_on = first is not side and isinstance(first, Number) and first.value == before
            kept = [side] if carries_on and after != before else [*kept, side]
        return kept

    def finish(self) -> System:
        system = self._system
        names = {name for relation in system.equations + system.claims for name in relation.names}
        answers = sorted((name for name in names if re.fullmatch(r"answer(_\d+)?", name)), key=lambda n: (len(n), n))
        if not answers:
            raise EquationError("no equation defines `answer`", "undetermined")
        if answers[:2] == ["answer", "answer_1"]:
            answers = ["answer"]
        system.answers = [self._latest.get(name, Name(name)).text for name in answers]
        system.restates = not any(map(self._is_calculated, system.answers))
        return system

    def _is_calculated(self, name: str) -> bool:
        node: Node | None = Name(name)
        for _ in self._definitions:
            if isinstance(node, Name):
                node = self._definitions.get(node.text)
        if not isinstance(node, Number):
            return True
        # A bare number counts if it is copied from the last calculation, or is tested by an equation.
        tested = any(name in each.names and not isinstance(each.left, Name) for each in self._system.equations)
        last = self._last_calculation and estimate(self._last_calculation, self._values)
        return tested or last == node.value
