"""The ways in which one node of a right solution may be got wrong."""

from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from typing import NamedTuple

from kemrp.maths.expression import ARITHMETIC, Expression, Operation, Quantity, bare, is_arithmetic, nodes_in, operation
from kemrp.maths.mistakes.attempts import Work
from kemrp.maths.reasons import Why

_CONFUSED = {"+": "-*", "-": "+", "*": "/+", "/": "*"}
_ROUNDINGS = {"ceil": "floor", "floor": "ceil"}


class Change(NamedTuple):
    why: Why | None
    """None for a misconception."""
    old: Expression
    new: Expression
    named: Expression | None = None
    """The calculation that its sentence names, if that is not the old one."""
    misconception: str = ""
    explanation: str = ""


def usual_changes(nodes: Sequence[Expression], factors: Set[Fraction]) -> Iterator[Change]:
    """Few enough to be told apart by the answer alone. `factors` convert the problem's units."""
    operations = [node for node in nodes if isinstance(node, Operation)]
    for node in operations[:-1]:
        if node.value is not None and node.operands:
            yield Change(Why.STOPPED, nodes[-1], node, node)
    for node in operations:
        if node.operator in _ROUNDINGS:
            yield Change(Why.ROUNDING, node, operation(_ROUNDINGS[node.operator], *node.operands), node.operands[0])
            yield Change(Why.UNROUNDED, node, node.operands[0], node.operands[0])
        if node.operator not in ARITHMETIC:
            continue
        left, right = node.operands
        for kept, lost in ((left, right), (right, left))[: 1 if node.operator == "/" else 2]:
            is_unit = node.operator in "*/" and isinstance(lost, Quantity) and lost.value in factors
            yield Change(Why.UNCONVERTED if is_unit else Why.SKIPPED, node, kept)
        for sign in _CONFUSED[node.operator]:
            yield Change(Why.OPERATION, node, operation(sign, left, right))
        if node.operator in "-/":
            yield Change(Why.SWAPPED, node, operation(node.operator, right, left))


def shown_changes(nodes: Sequence[Expression], pupil: Work, any_number: bool) -> Iterator[Change]:
    """Those that the pupil's own calculations point to. Tried blindly, they would fit almost any answer.

    With `any_number`, a calculation may have one number that the problem does not give, as when it is miscopied.
    """
    known = {node.value: node for node in nodes if node.value is not None}
    for result in pupil.solution.results:
        node = known.get(result.calculation.value or Fraction(0))
        if isinstance(node, Operation) and result.value != node.value:
            is_rounded = not result.is_false and abs(result.value - (node.value or 0)) < 1
            yield Change(Why.ROUNDED_EARLY if is_rounded else Why.SLIP, node, Quantity(result.value))
    results = {result.value for result in pupil.solution.results}
    given = pupil.question.numbers | pupil.question.implied
    for theirs in nodes_in(result.calculation for result in pupil.solution.results):
        if not is_arithmetic(theirs) or theirs.value is None or theirs.value in known:
            continue
        operands = [bare(each) for each in theirs.operands]
        # A result that the right solution lacks may hide any number of further mistakes.
        strangers = [each for each in operands if each.value not in known and each.value not in given]
        if len(strangers) <= any_number and not any(
            isinstance(each, Operation) or each.value in results for each in strangers
        ):
            new = operation(theirs.operator, *(known.get(each.value or Fraction(0), each) for each in operands))
            yield from _uses_of(new, nodes, bool(strangers))


def _uses_of(new: Operation, nodes: Sequence[Expression], has_a_stranger: bool) -> Iterator[Change]:
    """Where a calculation of the pupil's may stand in the right solution: after a node, or in its place."""
    values = {each.value for each in new.operands}
    for node in (node for node in nodes if node.value is not None):
        if node.value in values and (isinstance(node, Operation) or not has_a_stranger):
            yield Change(
                Why.EXTRA,
                node,
                operation(new.operator, *(node if each.value == node.value else each for each in new.operands)),
            )
        elif is_arithmetic(node):
            shared = values & {each.value for each in node.operands}
            if len(shared) == 2:
                yield Change(Why.SWAPPED if node.operator == new.operator else Why.OPERATION, node, new)
            elif shared and node.operator == new.operator:
                yield Change(Why.NUMBER, node, new)
