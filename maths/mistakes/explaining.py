"""A cause in words. It begins with the whole calculation, which gives the pupil's answer."""

from fractions import Fraction

from kemrp.maths.expression import Expression, Operation, Quantity, bare, nodes_in, replaced, rewritten
from kemrp.maths.mistakes.attempts import Work
from kemrp.maths.mistakes.changes import Change
from kemrp.maths.mistakes.reproducing import Cause
from kemrp.maths.reasons import Reason, Why, sentences
from kemrp.maths.solver.linear import Root
from kemrp.maths.writing import number_text, written

_MOST_NUMBERS = 12
"""A longer calculation is written from the results of its first steps."""


def calculation_of(cause: Cause, pupil: Work) -> str:
    """`47 × 36 + 92 = 1784`. An unknown is written as its value, and a rounded answer follows ≈."""
    assert pupil.number and pupil.number.quantity
    number, tree = pupil.number.quantity, _shortened(cause.tree)
    value = tree.value or Fraction(0)
    is_unscaled = abs(value - number.unscaled) < abs(value - number.value)
    answer = Quantity(number.unscaled, form="decimal") if is_unscaled else number
    return f"{written(tree, for_people=True)} {'=' if value == answer.value else '≈'} {number_text(answer)}"


def _shortened(tree: Expression) -> Expression:
    sizes: dict[Expression, int] = {}
    results: dict[Expression, Expression] = {}
    for node in nodes_in([tree]):
        sizes[node] = sum(sizes[operand] for operand in node.operands) if isinstance(node, Operation) else 1
        is_long = node is not tree and sizes[node] > _MOST_NUMBERS
        if node.value is not None and (isinstance(node, Root) or is_long):
            results[node], sizes[node] = Quantity(node.value), 1
    return bare(replaced(tree, results))


def cause_in_words(cause: Cause, pupil: Work) -> str:
    language, changes = pupil.question.language, [_described(change) for change in cause.changes if change.why]
    if isinstance(cause.tree, Root):
        equations = ", ".join(
            " = ".join(written(_shortened(side), True) for side in (each.left, each.right))
            for each in cause.tree.equations
        )
        opening = Why.SOLVES(
            answer=f"{cause.tree.symbol} = {written(Quantity(cause.tree.value or Fraction(0)))}", equation=equations
        )
    else:
        opening = Why.CALCULATION(calculation=calculation_of(cause, pupil))
    how = (
        Why.CAUSE(change=changes[0] if len(changes) == 1 else Why.BOTH(one=changes[0], other=changes[1]))
        if changes
        else None
    )
    is_a_number = isinstance(cause.tree, Quantity)
    return sentences(
        language,
        "" if is_a_number else opening.text(language),
        *(each.explanation for each in cause.changes),
        how.text(language) if how else "",
    )


def _described(change: Change) -> Reason:
    assert change.why
    is_a_value = change.why in (Why.SKIPPED, Why.SLIP, Why.ROUNDED_EARLY)
    new = _step(change.new, as_value=is_a_value)
    return change.why(old=_step(change.named or change.old), new=new, value=_step(change.old, as_value=True))


def _step(node: Expression, as_value: bool = False) -> str:
    """Its last operation, on the values of its operands."""
    node = bare(node)

    def rule(each: Expression) -> Expression | None:
        is_calculated = isinstance(each, Operation) and each.operands
        is_shown = each is node and not as_value and not isinstance(each, Root)
        return Quantity(each.value) if is_calculated and not is_shown and each.value is not None else None

    return written(rewritten(node, rule), for_people=True)
