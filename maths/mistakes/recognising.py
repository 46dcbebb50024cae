"""Recognises a mistake from the pupil's answer beside the key: in times, units, order, algebra or brackets."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain

from kemrp.core.messages import translatable as _
from kemrp.maths.answers.pairing import likeliest
from kemrp.maths.limits import EquationError
from kemrp.maths.mistakes.attempts import RightWork, Work
from kemrp.maths.mistakes.faults import Fault
from kemrp.maths.mistakes.misreadings import misreadings
from kemrp.maths.mistakes.times import faults_of_time
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.units import Unit, are_unlike, rates
from kemrp.maths.values import show
from kemrp.maths.working.agreement import stated_answer

_WHICH = _("Say what each of your numbers stands for, and hold that against the question.")
SWAPPED = {
    "ratio": Fault(_("The ratio is the wrong way round."), _("Which quantity does the question name first?")),
    "tuple": Fault(_("The coordinates are swapped."), _("Which comes first: across, or up?")),
    "remainder": Fault(_("The quotient and the remainder are swapped."), _WHICH),
}
SWAPPED_PARTS = Fault(_("The numbers are right, but they are swapped."), _WHICH)
_RATE = _("How many of the smaller unit make the larger? Should the number grow or shrink?")
UNCONVERTED = Fault(_("The answer is out by the rate between the units, {rate}: one is not converted."), _RATE)
WRONG_WAY = Fault(_("The unit is converted the wrong way: multiplying and dividing by {rate} are mixed up."), _RATE)
WRONG_RATE = Fault(_("The answer fits a rate of {used} between the units, where it is {rate}."), _RATE)
_ROUND_RATES = (10, 100, 1000)


def fault_in(pupil: Work, right: RightWork) -> Fault | None:
    """For an answer that is wrong."""
    question = pupil.question
    key = stated_answer(right.answer, question).parts
    theirs = likeliest(stated_answer(pupil.answer, question).parts, len(key), question) if key else []
    faults = _swaps(theirs, key)
    if len(theirs) == len(key) == 1:
        finders = (faults_of_time, misreadings, _faults_of_unit)
        faults = chain(faults, *(find(theirs[0], key[0], question) for find in finders))
    with suppress(EquationError):
        return next(faults, None)
    return None


def _swaps(theirs: Sequence[Part], key: Sequence[Part]) -> Iterator[Fault]:
    """Labels tell several values apart, so the same values in a wrong answer have the wrong labels."""
    if len(theirs) == len(key) == 1 and theirs[0].kind == key[0].kind and key[0].kind in SWAPPED:
        if _values(theirs[0].items) == _values(key[0].items)[::-1] != _values(key[0].items):
            yield SWAPPED[key[0].kind]
    elif 1 < len(key) == len(theirs) == len(set(_values(key))) and sorted(_values(theirs)) == sorted(_values(key)):
        units = zip(_units_by_value(theirs), _units_by_value(key), strict=True)
        if not any(are_unlike(*pair) for pair in units):
            yield SWAPPED_PARTS


def _values(parts: Sequence[Part]) -> list[Fraction]:
    return [part.quantity.value for part in parts if part.quantity]


def _units_by_value(parts: Sequence[Part]) -> list[tuple[Unit, ...]]:
    numbers = sorted((part.quantity for part in parts if part.quantity), key=lambda number: number.value)
    return [number.units for number in numbers]


def _faults_of_unit(theirs: Part, key: Part, question: Question) -> Iterator[Fault]:
    """Only if the question has just one conversion."""
    ours, given = key.quantity, theirs.quantity
    if not (ours and given and ours.value and given.value) or are_unlike(ours.units, given.units):
        return
    if {ours.form, given.form} & {"clock", "compound"}:
        return
    measured = {unit for each in question.quantities if each.form != "clock" for unit in each.units}
    found = {max(rate, 1 / rate) for rate in rates(measured, {*question.units, *ours.units})} - {Fraction(1)}
    if len(found) != 1:
        return
    rate, ratio = found.pop(), given.value / ours.value
    if rate in (ratio, 1 / ratio):
        yield UNCONVERTED.filled(rate=show(rate))
    if rate**2 in (ratio, 1 / ratio):
        yield WRONG_WAY.filled(rate=show(rate))
    shrinks = ours.units and all(each <= 1 for each in rates(measured, ours.units))
    if (used := rate / ratio if shrinks else rate * ratio) in _ROUND_RATES:
        yield WRONG_RATE.filled(used=show(used), rate=show(rate))
