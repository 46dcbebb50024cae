"""Mistakes in algebra and with brackets: the pupil's answer is right for an expression that differs in one place."""

from collections.abc import Iterator
from itertools import islice

from kemrp.core.messages import translatable as _
from kemrp.maths.expression import (
    Expression,
    Operation,
    Quantity,
    Relation,
    bare,
    is_operation,
    nodes_in,
    operation,
    replaced,
    value_of,
)
from kemrp.maths.mistakes.faults import Fault
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.solver.equivalence import same_equation, same_expression
from kemrp.maths.writing import written

_MOST_TRIED = 60
_OPPOSITES = {"+": "-", "-": "+", "*": "/", "/": "*"}
_UNDO = _("What was done to the unknown? Undo it on both sides, then put your answer back in.")
BRACKETS = Fault(
    _("It is right for {reading}: what stands outside the brackets has reached only one term."),
    _("What stands outside the brackets applies to every term inside them."),
)
POWER = Fault(
    _("It is right for {reading}: each term is raised to the power by itself."),
    _("Write the power as brackets times brackets, and multiply each term by each."),
)
ORDER = Fault(
    _("It is right for {reading}, which has brackets that should not be there."),
    _("Which comes first: multiplying and dividing, or adding and subtracting?"),
)
SIGN = Fault(_("It is right for {reading}: a term has crossed the equals sign without changing its sign."), _UNDO)
INVERSE = Fault(_("It is right for {reading}: multiplying and dividing are mixed up in undoing a step."), _UNDO)
PART_OF_A_SIDE = Fault(_("It is right for {reading}: only one term of a side is multiplied or divided."), _UNDO)


def misreadings(theirs: Part, key: Part, question: Question) -> Iterator[Fault]:
    """Of an equation or expression in the question that gives the key, and of the key itself."""
    for chain in question.passage.chains:
        sides = [side.expression for side in chain.sides]
        if chain.signs == ["="] and _solves(key, whole := operation("=", *sides)):
            yield from (
                fault.filled(reading=_written(other))
                for fault, other in _misread(whole, is_solved=True)
                if _solves(theirs, other) and not _solves(key, other)
            )
        elif not chain.signs and isinstance(sides[0], Operation) and _is(key, sides[0]):
            yield from _giving(theirs, sides[0])
    if key.kind == "equation":
        yield from _giving(theirs, operation("=", key.relations[0].left, key.relations[0].right))
    elif key.kind == "expression":
        yield from _giving(theirs, key.expression)


def _giving(theirs: Part, right: Expression) -> Iterator[Fault]:
    misread = _misread(right, is_solved=False)
    return (fault.filled(reading=_written(other)) for fault, other in misread if _is(theirs, other))


def _misread(whole: Expression, is_solved: bool) -> Iterator[tuple[Fault, Expression]]:
    nodes = [node for node in nodes_in([whole]) if isinstance(node, Operation)]
    changed = (
        (fault, replaced(whole, {node: other}))
        for changes in (_with_brackets_lost, *([_undone_wrongly] if is_solved else [_with_brackets_added]))
        for node in nodes
        for fault, other in changes(node)
    )
    return islice(changed, _MOST_TRIED)


def _with_brackets_lost(node: Operation) -> Iterator[tuple[Fault, Expression]]:
    for place, inner in enumerate(map(bare, node.operands)):
        if not (isinstance(inner, Operation) and inner.operator in ("+", "-")):
            continue
        first, second = (operation(node.operator, *_with(node, place, term)) for term in inner.operands)
        if node.operator == "^" and place == 0:
            yield POWER, operation(inner.operator, first, second)
            yield POWER, operation("+", first, second)
        elif node.operator in ("*", "neg") or (node.operator, place) in (("-", 1), ("/", 0)):
            yield BRACKETS, operation(inner.operator, first, inner.operands[1])
            if node.operator in ("*", "/"):
                yield BRACKETS, operation(inner.operator, inner.operands[0], second)
    match node.operator, [bare(each) for each in node.operands]:
        case "-", [before, Operation("*", (factor, terms))] if is_operation(inner := bare(terms), "+", "-"):
            assert isinstance(inner, Operation)  # As in 9 - 2(x - 3), where only the minus stops short.
            first, second = (operation("*", factor, term) for term in inner.operands)
            yield BRACKETS, operation(inner.operator, operation("-", before, first), second)


def _with(node: Operation, place: int, operand: Expression) -> list[Expression]:
    return [operand if at == place else each for at, each in enumerate(node.operands)]


def _with_brackets_added(node: Operation) -> Iterator[tuple[Fault, Expression]]:
    if node.operator not in ("+", "-"):
        return
    left, right = node.operands
    if isinstance(right, Operation) and right.operator in ("*", "/"):
        yield ORDER, operation(right.operator, operation(node.operator, left, right.operands[0]), right.operands[1])
    if isinstance(left, Operation) and left.operator in ("*", "/") and left.names:
        place = 0 if left.operands[0].names else 1
        yield (
            ORDER,
            operation(left.operator, *_with(left, place, operation(node.operator, left.operands[place], right))),
        )


def _undone_wrongly(node: Operation) -> Iterator[tuple[Fault, Expression]]:
    if not node.names or node.operator not in _OPPOSITES:
        return
    left, right = node.operands
    if node.operator in ("+", "-"):
        yield SIGN, operation(_OPPOSITES[node.operator], left, right)
        yield SIGN, operation(node.operator, operation("neg", left), right)
        yield from ((PART_OF_A_SIDE, other) for _, other in _with_brackets_added(node))
    elif isinstance(right, Quantity):
        yield INVERSE, operation(_OPPOSITES[node.operator], left, right)
    elif isinstance(left, Quantity) and node.operator == "*":
        yield INVERSE, operation("/", right, left)


def _solves(answer: Part, equation: Expression) -> bool:
    if not (answer.quantity and isinstance(equation, Operation) and len(equation.names) == 1):
        return False
    left, right = (value_of(side, {min(equation.names): answer.quantity.value}) for side in equation.operands)
    return left is not None and left == right


def _is(answer: Part, other: Expression) -> bool:
    if isinstance(other, Operation) and other.operator == "=":
        equation = Relation(other.operands[0], "=", other.operands[1])
        return answer.kind == "equation" and bool(same_equation(answer.relations[0], equation))
    return answer.kind in ("quantity", "expression") and bool(same_expression(answer.expression, other))


def _written(node: Expression) -> str:
    sides = node.operands if isinstance(node, Operation) and node.operator == "=" else [node]
    return " = ".join(written(side, for_people=True) for side in sides)
