"""The ways in which one term of a right solution may be got wrong."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from kemrp.maths.mistakes.programs import Program
from kemrp.maths.mistakes.terms import ARITHMETIC, Term, worked

_CONFUSED = {"+": "-*", "-": "+", "*": "/+", "/": "*"}
_ROUNDINGS = {"ceil": "floor", "floor": "ceil"}


class Change(NamedTuple):
    kind: str
    """The name of its sentence, or `misconception`."""
    old: Term
    new: Term
    values: tuple[object, ...] = ()
    """What its sentence names."""


def usual_changes(terms: Sequence[Term], factors: set[Fraction]) -> Iterator[Change]:
    """Few enough to be told apart by the answer alone. `factors` convert the problem's units."""
    for term in terms[:-1]:
        if term.sign and term.value is not None:
            yield Change("stopped", terms[-1], term, (term.calculation,))
    for term in terms:
        if term.sign in _ROUNDINGS:
            yield Change("rounding", term, worked(_ROUNDINGS[term.sign], *term.operands), term.operands)
        if term.sign not in ARITHMETIC:
            continue
        left, right = term.operands
        for kept, lost in ((left, right), (right, left))[: 1 if term.sign == "/" else 2]:
            is_unit = term.sign in "*/" and not lost.sign and lost.value in factors
            yield Change("unit" if is_unit else "skipped", term, kept, (term.calculation, kept))
        for sign in _CONFUSED[term.sign]:
            yield _instead("operation", term, worked(sign, left, right, step=term.step))
        if term.sign in "-/":
            yield _instead("swapped", term, worked(term.sign, right, left, step=term.step))


def shown_changes(terms: Sequence[Term], pupil: Program, any_number: bool) -> Iterator[Change]:
    """Those that the pupil's own calculations point to. Tried blindly, they would fit almost any answer.

    With `any_number`, a calculation may have one number that the problem does not give, as when it is miscopied.
    """
    known = {term.value: term for term in terms if term.value is not None}
    rounded = ((term, Term(written)) for written, term in pupil.results if written != term.value)
    for kind, pairs in (("slip", pupil.slips), ("rounded", rounded)):
        for calculation, written in pairs:
            for term in (term for term in terms if term.sign and term.value == calculation.value):
                yield Change(kind, term, written, (calculation.calculation, written, calculation))
    for theirs in (term for term in pupil.terms if term.sign in ARITHMETIC and term.value not in (None, *known)):
        # A result that the right solution lacks may hide any number of further mistakes.
        strangers = [each for each in theirs.operands if each.value not in {*known, *pupil.given, *pupil.implied}]
        if any(each.sign or each.value is None for each in strangers) or len(strangers) > any_number:
            continue
        values = {each.value for each in theirs.operands}
        operands = (known.get(each.value or Fraction(0), Term(each.value, text=each.text)) for each in theirs.operands)
        new = worked(theirs.sign, *operands, step=theirs.step)
        for term in (term for term in terms if term.value is not None):
            if term.value in values and (term.sign or not strangers):
                operands = (term if part.value == term.value else part for part in new.operands)
                yield Change("extra", term, worked(new.sign, *operands, step=term.step), (new.calculation,))
            elif term.sign in ARITHMETIC and len(shared := values & {each.value for each in term.operands}) == 2:
                yield _instead("swapped" if term.sign == new.sign else "operation", term, new)
            elif term.sign == new.sign and shared:
                yield _instead("number", term, new)


def _instead(kind: str, old: Term, new: Term) -> Change:
    return Change(kind, old, new, (new.calculation, old.calculation))
