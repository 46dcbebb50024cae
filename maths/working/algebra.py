"""Judges each equation or inequality against the earlier ones: a line must keep their solutions."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from kemrp.maths.expression import Name, Operation, Quantity, Relation, is_operation, operation
from kemrp.maths.limits import Deadline
from kemrp.maths.reading.chains import Chain, Side
from kemrp.maths.reading.question import Question
from kemrp.maths.solver.equivalence import same_equation, same_expression
from kemrp.maths.solver.linear import Elimination
from kemrp.maths.solver.regions import Region, solution_set
from kemrp.maths.values import show
from kemrp.maths.working.equalities import Finding, judge

_REMEMBERED = 12
_GAP = " gap"
Outcome = tuple[Finding, str | None]
"""A finding, and for a wrong line its right value. A line that only sets something up is `loose`."""
_SETS_UP: Outcome = "loose", None


@dataclass(frozen=True, eq=False)
class Line:
    """An equation or inequality with a variable in it."""

    left: Side
    sign: str
    right: Side
    is_supposed: bool = False

    @cached_property
    def relation(self) -> Relation:
        left, right = self.left.expression, self.right.expression
        if isinstance(right, Operation) and right.operator == "±" and len(right.operands) == 1:
            return Relation(operation("*", left, left), "=", operation("*", *right.operands * 2))
        return Relation(left, self.sign.replace("≈", "="), right)

    @cached_property
    def names(self) -> frozenset[str]:
        return self.relation.names

    @cached_property
    def region(self) -> Region | None:
        return solution_set(self.relation)

    @property
    def is_equation(self) -> bool:
        return self.relation.sign == "="

    @property
    def is_solved(self) -> bool:
        pairs = ((self.left, self.right), (self.right, self.left))
        return any(isinstance(one.expression, Name) and not other.expression.names for one, other in pairs)


def lines_in(chain: Chain) -> dict[int, Line]:
    """The chain's equations and inequalities, by the place of their sign."""
    links = enumerate(chain.links())
    return {
        place: Line(left, sign, right, chain.is_supposed)
        for place, (left, sign, right) in links
        if left.expression.names or right.expression.names
    }


def lines_of(question: Question) -> list[Line]:
    return [line for chain in question.passage.chains for line in lines_in(chain).values()]


class Premises:
    """The lines so far. A line that follows from a wrong one is right: only the slip itself is marked."""

    def __init__(
        self, coming: Sequence[Line], stated: Set[Fraction | None], question: Question, deadline: Deadline
    ) -> None:
        """`stated` are the values that stand alone, as the -4 of `x = 3 or -4` does."""
        self._stated = stated
        self._lines, self._coming, self._question, self._deadline = lines_of(question), list(coming), question, deadline
        has_conditions = question.wording.has("positive|negative|natural|正|负") or not all(
            line.is_equation for line in self._lines
        )
        self._wants_every_root = bool(self._lines) and not has_conditions

    def add(self, line: Line) -> Outcome:
        self._coming = self._coming[1:]
        left, right = line.relation.left, line.relation.right
        if line.is_equation and left.names == right.names and same_expression(left, right):
            return _SETS_UP if isinstance(left, Name) and isinstance(right, Name) else ("right", None)
        if left.names and right.names and line.region and line.region.roots == [0]:
            return _SETS_UP  # `3x = 2x` is a slip in simplifying, or says that one thing stands for another.
        earlier = [each for each in self._lines[-_REMEMBERED:] if each.is_equation == line.is_equation]
        outcome = self._against_system(line, earlier) or self._against_its_like(line, earlier)
        solved = {name for each in earlier if each.is_solved for name in each.names}
        # A letter that has been solved for, or is supposed anew, may now stand for something else.
        if outcome[0] == "wrong" and (line.is_supposed or line.names <= solved):
            self._lines, outcome = [each for each in self._lines if not each.names & line.names], _SETS_UP
        elif outcome[0] == "wrong" and not all(each.left.sure and each.right.sure for each in (line, *earlier)):
            outcome = "doubtful", None
        self._lines.append(line)
        return outcome

    def assume(self, line: Line) -> None:
        self._lines.append(line)

    def _against_system(self, line: Line, earlier: Sequence[Line]) -> Outcome | None:
        """None if the linear equations so far do not decide it. Of two that contradict each other, either may count."""
        if not (line.is_equation and earlier) or any(each.region and len(each.region.roots) > 1 for each in earlier):
            return None
        latest = self._against(line, reversed(earlier))
        if latest and latest[0] == "right":
            return latest
        earliest = self._against(line, earlier)
        return earliest if earliest and earliest[0] == "right" else latest

    def _against(self, line: Line, earlier: Iterable[Line]) -> Outcome | None:
        elimination = Elimination(self._deadline)
        elimination.absorb_all(each.relation for each in earlier)
        values = {name: value for name in line.names if (value := elimination.value(name)) is not None}
        unknown, known = (line.right, line.left) if line.left.value is not None else (line.left, line.right)
        elimination.absorb_all([Relation(Name(_GAP), "=", line.relation.difference)])
        if (difference := elimination.value(_GAP)) is None:
            return None
        if not difference:
            return "right", None
        if known.value is None or is_operation(line.right.expression, "±"):
            solution = ", ".join(f"{name} = {show(value)}" for name, value in sorted(values.items()))
            return ("wrong", solution) if len(values) == len(line.names) else _SETS_UP
        value = known.value + (difference if known is line.right else -difference)
        return self._as_numbers(unknown, value, line.sign, known)

    def _as_numbers(self, unknown: Side, value: Fraction, sign: str, known: Side) -> Outcome:
        calculated = replace(unknown, expression=operation("+", Quantity(value), Quantity(Fraction(0))))
        finding = judge(calculated, sign, known, self._question)
        return finding, show(value) if finding == "wrong" else None

    def _against_its_like(self, line: Line, earlier: Sequence[Line]) -> Outcome:
        """Against the earlier lines that have the same variables."""
        if not (alike := [each for each in reversed(earlier) if each.names == line.names]):
            return _SETS_UP
        if not (region := line.region):
            return ("right", None) if same_equation(alike[0].relation, line.relation) else _SETS_UP
        regions = [each.region for each in alike if each.region]
        if any(map(region.equals, regions)):
            return "right", None
        if not (last := alike[0].region):
            return _SETS_UP
        name = min(line.names)
        if not line.is_equation:
            is_condition = line.is_solved and 0 in region.ends
            return _SETS_UP if is_condition or len(set(last.ends)) != 1 else ("wrong", _bound(name, last))
        if wider := next((each for each in regions if region.roots and not region.without(each)), None):
            return self._with_fewer_roots(line, wider)
        if line.is_solved and line.right.value is not None:
            nearly = {self._as_numbers(line.left, root, line.sign, line.right)[0] for root in last.roots}
            if nearly - {"wrong"}:
                return ("right", None) if "right" in nearly else _SETS_UP
        # Squaring and clearing denominators add roots, and that is no slip.
        return ("wrong", _roots(name, last)) if last.roots and last.without(region) else _SETS_UP

    def _with_fewer_roots(self, line: Line, wider: Region) -> Outcome:
        """The other roots may stand in other lines. In a story, those that are not positive may go unsaid."""
        others = [each for each in (*self._lines, line, *self._coming) if each.names == line.names and each.region]
        named = [each.region for each in others if each.region and not each.region.equals(wider)]
        lost = [root for root in wider.roots if not any(region.contains(root) for region in named)]
        lost = [root for root in lost if root not in self._stated]
        if lost and self._wants_every_root:
            return "wrong", _roots(min(line.names), wider)
        return _SETS_UP if any(root > 0 for root in lost) else ("right", None)


def _roots(name: str, region: Region) -> str:
    return ", ".join(f"{name} = {show(root)}" for root in region.roots)


def _bound(name: str, region: Region) -> str:
    end = region.ends[0]
    sign = "<≤>≥"[2 * region.contains(end + 1) + region.contains(end)]
    return f"{name} {sign} {show(end)}"
