"""Judges each equation or inequality against the earlier ones: a line must keep their solutions."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from kemrp.core.verdicts import StepVerdict
from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.solver.equivalence import same_equation, same_expression
from kemrp.maths.solver.linear import Elimination
from kemrp.maths.solver.regions import Region, solution_set
from kemrp.maths.text.formulas import Formula
from kemrp.maths.tree import Call, Name, Number, Relation
from kemrp.maths.values import show
from kemrp.maths.working.chains import Side
from kemrp.maths.working.equalities import judge
from kemrp.maths.working.steps import ROUGHLY

_REMEMBERED = 12
_GAP = " gap"
Finding = tuple[StepVerdict, str | None]
"""A verdict, and for a wrong line its right value."""


@dataclass(frozen=True)
class Line:
    """An equation or inequality with a variable in it."""

    left: Side
    sign: str
    right: Side
    supposed: bool = False

    @cached_property
    def formula(self) -> Formula:
        sides = (self.left.tree, self.right.tree)
        if self.right.text.startswith("±"):
            return Formula(tuple(Call("*", (side, side)) for side in sides), ("=",))
        return Formula(sides, (self.sign.replace(ROUGHLY, "="),))

    @cached_property
    def names(self) -> set[str]:
        return self.formula.names

    @cached_property
    def region(self) -> Region | None:
        return solution_set(*self.formula)

    @property
    def is_equation(self) -> bool:
        return self.formula.signs == ("=",)

    @property
    def is_solved(self) -> bool:
        return len(self.names) == 1 and any(
            isinstance(one.tree, Name) and other.value is not None
            for one, other in ((self.left, self.right), (self.right, self.left))
        )


class Premises:
    """The lines so far. A line that follows from a wrong one is right: only the slip itself is marked."""

    def __init__(self, given: Sequence[Line], lines: Sequence[Line], problem: str, deadline: Deadline) -> None:
        self._lines, self._coming, self._problem, self._deadline = list(given), list(lines), problem, deadline
        self._wants_every_root = bool(given) and not re.search(r"positive|negative|natural|[<>正负]", problem)

    def add(self, line: Line) -> Finding:
        self._coming = self._coming[1:]
        if line.is_equation and same_expression(*line.formula.sides):
            return ("unread" if line.left.text == line.right.text else "right"), None
        if line.left.value is None and line.right.value is None and line.region and line.region.roots == [0]:
            return "unread", None  # `3x = 2x` is a slip in simplifying, or says that one thing stands for another.
        earlier = [each for each in self._lines[-_REMEMBERED:] if each.is_equation == line.is_equation]
        finding = self._against_system(line, earlier) or self._against_its_like(line, earlier)
        solved = {name for each in earlier if each.is_solved for name in each.names}
        # A letter that has been solved for, or is supposed anew, may now stand for something else.
        if finding[0] == "wrong" and (line.supposed or line.names <= solved):
            self._lines, finding = [each for each in self._lines if not each.names & line.names], ("unread", None)
        elif finding[0] == "wrong" and not all(each.left.sure and each.right.sure for each in (line, *earlier)):
            finding = "unread", None
        self._lines.append(line)
        return finding

    def assume(self, line: Line) -> None:
        self._lines.append(line)

    def _against_system(self, line: Line, earlier: Sequence[Line]) -> Finding | None:
        """None if the linear equations so far do not decide it."""
        if not line.is_equation or any(each.region and len(each.region.roots) > 1 for each in earlier):
            return None
        findings = [self._against(line, self._eliminated(order)) for order in (reversed(earlier), earlier)]
        return next((each for each in findings if each and each[0] == "right"), findings[0])

    def _eliminated(self, lines: Iterable[Line]) -> Elimination:
        """Of two lines that contradict each other, the first counts."""
        elimination, waiting = Elimination(self._deadline), list(lines)
        for _ in range(2):  # A product becomes linear once one of its factors is known.
            waiting = [each for each in waiting if not _absorbed(elimination, each.formula)]
        return elimination

    def _against(self, line: Line, elimination: Elimination) -> Finding | None:
        values = {name: value for name in line.names if (value := elimination.value(name)) is not None}
        unknown, known = (line.right, line.left) if line.left.value is not None else (line.left, line.right)
        left, right = line.formula.sides
        gap = Formula((Name(_GAP), Call("+", (left, Call("*", (Number(Fraction(-1)), right))))), ("=",))
        if not _absorbed(elimination, gap) or (difference := elimination.value(_GAP)) is None:
            return None
        if not difference:
            return "right", None
        if known.value is None or line.right.text.startswith("±"):
            solution = ", ".join(f"{name} = {show(value)}" for name, value in sorted(values.items()))
            return ("wrong", solution) if len(values) == len(line.names) else ("unread", None)
        value = known.value + (difference if known is line.right else -difference)
        return self._as_numbers(unknown, value, line.sign, known)

    def _as_numbers(self, unknown: Side, value: Fraction, sign: str, known: Side) -> Finding:
        calculated = replace(unknown, text=f"({value})+0", tree=Call("+", (Number(value),)), value=value, units=())
        verdict = judge(calculated, sign, known, self._problem)
        return verdict, show(value) if verdict == "wrong" else None

    def _against_its_like(self, line: Line, earlier: Sequence[Line]) -> Finding:
        """Against the earlier lines that have the same variables."""
        alike = [each for each in reversed(earlier) if each.names == line.names]
        if not (region := line.region):
            return ("right" if alike and same_equation(alike[0].formula, line.formula) else "unread"), None
        regions = [each.region for each in alike if each.region]
        if any(map(region.equals, regions)):
            return "right", None
        if not alike or not (last := alike[0].region):
            return "unread", None
        name = min(line.names)
        if not line.is_equation:
            is_condition = line.is_solved and 0 in region.ends
            return ("unread", None) if is_condition or len(set(last.ends)) != 1 else ("wrong", _bound(name, last))
        if wider := next((each for each in regions if region.roots and not region.without(each)), None):
            return self._with_fewer_roots(line, wider)
        if line.is_solved and line.right.value is not None:
            nearly = {self._as_numbers(line.left, root, line.sign, line.right)[0] for root in last.roots}
            if nearly - {"wrong"}:
                return ("right" if "right" in nearly else "unread"), None
        # Squaring and clearing denominators add roots, and that is no slip.
        return ("wrong", _roots(name, last)) if last.roots and last.without(region) else ("unread", None)

    def _with_fewer_roots(self, line: Line, wider: Region) -> Finding:
        """The other roots may stand in other lines. In a story, those that are not positive may go unsaid."""
        others = [each for each in (*self._lines, line, *self._coming) if each.names == line.names and each.region]
        named = [each.region for each in others if each.region and not each.region.equals(wider)]
        lost = [root for root in wider.roots if not any(region.contains(root) for region in named)]
        if lost and self._wants_every_root:
            return "wrong", _roots(min(line.names), wider)
        return ("unread" if any(root > 0 for root in lost) else "right"), None


def _absorbed(elimination: Elimination, formula: Formula) -> bool:
    with suppress(EquationError):
        return elimination.absorb(Relation(formula.sides[0], "=", formula.sides[1], ""))
    return True


def _roots(name: str, region: Region) -> str:
    return ", ".join(f"{name} = {show(root)}" for root in region.roots)


def _bound(name: str, region: Region) -> str:
    end = region.ends[0]
    sign = "<≤>≥"[2 * region.contains(end + 1) + region.contains(end)]
    return f"{name} {sign} {show(end)}"
