"""One value of an answer against one of the key's, whatever their kind."""

from collections.abc import Set
from dataclasses import dataclass, replace
from fractions import Fraction

from kemrp.maths.answers.sameness import is_exactly, same_part
from kemrp.maths.answers.wording import content
from kemrp.maths.expression import Name, Relation
from kemrp.maths.marking.forms import form_fault
from kemrp.maths.marking.quantities import mark_quantity
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why, reason_for
from kemrp.maths.solver.equivalence import same_expression
from kemrp.maths.solver.regions import Region

_POSITIVE = Region((Fraction(0),), lambda value: value > 0)


def may_be_same(one: Part, other: Part) -> bool:
    return same_part(one, other, is_exactly) is not False


@dataclass(frozen=True, eq=False)
class ValueMarker:
    question: Question
    exact_values: Set[Fraction]

    def is_right(self, part: Part, right: Part) -> bool:
        return self.mark(part, right).why is Why.RIGHT

    def may_be_right(self, part: Part, right: Part) -> bool:
        return self.mark(part, right).verdict != "wrong"

    def mark(self, part: Part, right: Part) -> Reason:
        part = _as_expression(part, right)
        reason = self._mark_side(part, right)
        before = [Part(side, side.span, part.words) for side in part.earlier[-1:]]
        if reason.why is Why.RIGHT or not any(self._mark_side(each, right).why is Why.RIGHT for each in before):
            return reason
        # `10/3 = 3.33` gives the exact value first.
        if reason.why in (Why.NEAR, Why.OTHER_FORM) and "rounded" not in self.question.demand.wants:
            return Why.RIGHT()
        return Why.AMONG() if reason.why is Why.WRONG_FORM else reason

    def _mark_side(self, part: Part, right: Part) -> Reason:
        if part.kind == right.kind == "equation" and len(right.relations[0].names) == 1:
            return _mark_equation(part, right)
        if part.kind == right.kind == "quantity":
            reason = mark_quantity(part, right, self.question, self.exact_values)
        else:
            reason = reason_for(self._same(part, right))
        if reason.why not in (Why.RIGHT, Why.NEAR) or not (fault := form_fault(part, right, self.question)):
            return reason
        return fault if reason.why is Why.RIGHT or fault.verdict == "wrong" else reason

    def _same(self, part: Part, right: Part) -> bool | None:
        if same := same_part(part, right, is_exactly):
            return None if part.kind == "ratio" and self._has_swapped_nouns(part) else True
        return None if _may_be_another_way(part, right, self.question) else same

    def _has_swapped_nouns(self, ratio: Part) -> bool:
        """As `2 girls : 3 boys` has, where boys to girls is asked for."""
        asked = self.question.asked_words
        first, last = (
            [asked.index(word) for word in content(some) if word in asked] for some in (ratio.nouns, ratio.words)
        )
        return bool(first and last) and min(first) > max(last)


def _as_expression(part: Part, right: Part) -> Part:
    """Where the key is an expression, `c = 2m + 3` names it, and `2(x + 1) = 2x + 2` arrives at it."""
    if part.kind != "equation" or right.kind != "expression" or part.relations[0].sign != "=":
        return part
    left = part.relations[0].left
    is_a_name = isinstance(left, Name) and left.text not in right.expression.names
    return replace(part, relations=()) if is_a_name or same_expression(left, part.expression) else part


def _mark_equation(part: Part, right: Part) -> Reason:
    """An equation for a story may use any letter. One that only has the same solution may not tell the story."""
    ours, theirs = part.relations[0], right.relations[0]
    if len(ours.names) == 1:
        ours = ours.substituted({min(ours.names): Name(min(theirs.names))})
    if not (same := same_part(replace(part, relations=(ours,)), right, is_exactly)):
        return reason_for(same)
    ways = ours, Relation(ours.right, ours.sign, ours.left)
    is_alike = any(
        same_expression(each.left, theirs.left) and same_expression(each.right, theirs.right) for each in ways
    )
    return reason_for(is_alike or None)


def _may_be_another_way(part: Part, right: Part, question: Question) -> bool:
    """For `3.25` against `3 R 1`, and for an expression in a letter of the pupil's own choosing."""
    kinds = {part.kind, right.kind}
    if kinds == {"remainder", "quantity"}:
        remainder, number = (part, right) if part.kind == "remainder" else (right, part)
        quotient, value = remainder.items[0].expression.value or 0, number.expression.value or Fraction(0)
        return quotient < value < quotient + 1 or (value == quotient and part is remainder)
    if (
        part.region and right.region and not any(chain.signs for chain in question.passage.chains)
    ):  # A story may rule out negative values.
        return (part.region & _POSITIVE).equals(right.region & _POSITIVE)
    if "ratio" in kinds and (part.nouns or right.nouns):
        return True
    letters, known = ({name.lower() for name in each.expression.names} for each in (part, right))
    is_unexpected = right.kind == "quantity" and not question.variables
    return bool(letters) and (is_unexpected or not letters <= known | set(question.words))
