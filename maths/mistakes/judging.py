"""The verdict on an attempt. Where a teacher might well accept it, the verdict is `unsure` and never `wrong`."""

import re
from fractions import Fraction

from kemrp.core.language import detect_language
from kemrp.core.verdicts import Mark
from kemrp.maths.answers.grading import compare_answers
from kemrp.maths.answers.typed import numbers_in
from kemrp.maths.mistakes.cases import Work
from kemrp.maths.mistakes.regrouping import sound_numbers
from kemrp.maths.mistakes.wording import said
from kemrp.maths.units import units_in


def judged(pupil: Work, right: Work) -> tuple[Mark, str]:
    """The verdict, and the reason for it."""
    language = detect_language(pupil.problem)
    if not pupil.answer.strip():
        return "unsure", said("no_answer" if pupil.texts else "blank", language)
    compared = compare_answers(pupil.answer, right.answer, pupil.problem)
    if compared.verdict == "unsure":
        return "unsure", compared.reason
    if compared.verdict == "different":
        doubt = _doubt(pupil, right)
        return "unsure" if doubt else "wrong", said(doubt or "wrong", language)
    if pupil.slip is None:
        return "right", said("right", language)
    # A false calculation with a result that belongs in the solution was probably only written down wrongly.
    is_astray = any(written.value not in sound_numbers(right) for _, written in pupil.program.slips)
    if is_astray and pupil.check.status == "corrected":
        return "wrong", said("lucky", language)
    return "unsure", said("pen_slip", language)


def _doubt(pupil: Work, right: Work) -> str:
    if not (exact := right.number):
        return ""
    if not (given := pupil.number):
        numbers = numbers_in(pupil.answer, pupil.problem)
        return "among" if len(numbers) > 1 and any(right.is_answer(each.number.value) for each in numbers) else ""
    if _is_in_another_unit(pupil, right, given.written, exact.written):
        return "other_unit"
    gap = abs(given.written - exact.written)
    if gap <= Fraction(1, 100) and 200 * gap < abs(exact.written) and exact.written.denominator > 1:
        return "near"  # A key is often cut short, and not rounded.
    # Rounding 2.25 to a whole answer of 2 may be the very point of the problem.
    is_rounded = exact.written.denominator > 1 and (given.rounds(exact.written) or exact.rounds(given.written))
    return "near" if is_rounded and gap * 8 < abs(exact.written) else ""


def _is_in_another_unit(pupil: Work, right: Work, given: Fraction, exact: Fraction) -> bool:
    """A bare 6560 for 6.56 kg, where the problem gives grams and does not ask for kilograms."""
    question = re.split(r"[.。，,;；](?!\d)", pupil.problem.rstrip(".。 "))[-1]
    wanted = units_in(right.answer) - units_in(question)
    return not units_in(pupil.answer) and any(
        one.kind == other.kind and one != other and exact * one.size == given * other.size
        for one in wanted
        for other in units_in(pupil.problem)
    )
