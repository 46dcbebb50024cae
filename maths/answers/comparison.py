"""Comparing with a benchmark's answer, which is often rounded and seldom has a unit.

Its rules are in docs/reference/verdicts.md.
"""

from collections.abc import Sequence
from fractions import Fraction

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.pairing import as_several, by_label, fitting_readings, labels_of, likeliest, pair_off
from kemrp.maths.answers.sameness import agreed, all_of, same_part
from kemrp.maths.answers.wording import bare_text, content, same_words, words_agree
from kemrp.maths.arithmetic import close, round_to
from kemrp.maths.expression import Quantity
from kemrp.maths.limits import ANSWER_CHARACTERS
from kemrp.maths.reading.ambiguities import WITH_SCHOOL_PI, values_of
from kemrp.maths.reading.answer import Answer, read_answer
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.units import rates

_TENTH, _HUNDREDTH = Fraction(1, 10), Fraction(1, 100)
_CHANGES = words.CHANGES_A_NUMBER - words.BESIDE_A_RESULT - {"th", "st", "nd", "rd"}
_FLOAT_DIGITS = 10**14
"""A program's float may be off in its last place."""


def same_answer(first: str, second: str, problem: str = "") -> bool | None:
    """True if they are the same, False if they differ, and None if a person must decide.

    >>> same_answer("1.5 km", "1500 m"), same_answer("x > 5", "x < 5"), same_answer("二班", "2")
    (True, False, None)
    """
    if not (first.strip() and second.strip()):
        return False
    if max(len(first), len(second)) > ANSWER_CHARACTERS:
        return None
    if first.split() == second.split():
        return True
    question = read_question(problem)
    pairs = fitting_readings(read_answer(first, question), read_answer(second, question), question)
    verdict = agreed(_same_reading(ours, theirs, question) for ours, theirs in pairs)
    return verdict or (bare_text(first) == bare_text(second) != "" or verdict)


def _same_reading(one: Answer, other: Answer, question: Question) -> bool | None:
    if not (one.parts and other.parts):
        is_worded = any(content(each.remarks) - {"not"} for each in (one, other))
        return same_words(one, other, question) if is_worded or not (one.parts or other.parts) else False
    if one.unread or other.unread:
        return None
    ours, theirs = as_several(one.parts, len(other.parts)), as_several(other.parts, len(one.parts))
    is_ordered = (len(ours), len(theirs)) != (len(one.parts), len(other.parts)) or bool(one.order or other.order)
    if len(ours) != len(theirs):
        ours, theirs = _meant(one, len(other.parts), question), _meant(other, len(one.parts), question)
    same = len(ours) == len(theirs) and _same_parts(ours, theirs, is_ordered)
    if not same or len(ours) > 1:
        return same
    around = {*one.remarks, *ours[0].words}, {*other.remarks, *theirs[0].words}
    return None if (around[0] ^ around[1]) & _CHANGES else words_agree(*around)


def _meant(answer: Answer, count: int, question: Question) -> Sequence[Part]:
    """In a bare list, every value is meant."""
    is_a_sentence = answer.is_hedged or any(part.words or part.earlier for part in answer.parts)
    return likeliest(answer.parts, count, question, answer.is_hedged) if is_a_sentence else answer.parts


def _same_parts(ours: Sequence[Part], theirs: Sequence[Part], is_ordered: bool) -> bool | None:
    if len(ours) == 1:
        return _same_part(ours[0], theirs[0])
    if labelled := by_label(ours, theirs):
        return all_of(map(_same_part, labelled, theirs))
    if not pair_off(ours, theirs, lambda *pair: _same_part(*pair) is not False):
        return False
    if is_ordered or all(content(label) or label == {"a"} for parts in (ours, theirs) for label in labels_of(parts)):
        return all_of(map(_same_part, ours, theirs)) or None
    return pair_off(ours, theirs, lambda *pair: bool(_same_part(*pair))) or None


def _same_part(one: Part, other: Part) -> bool | None:
    """π may have been taken as 3.14 or 22/7."""
    same = same_part(one, other, same_number)
    for exact, rough in ((one, other), (other, one)):
        if same is False and exact.quantity and rough.quantity and exact.quantity.form == "calculated":
            values = values_of(exact.expression, WITH_SCHOOL_PI)[1:]
            same = any(same_number(Quantity(value, units=exact.quantity.units), rough.quantity) for value in values)
    return same


def same_number(one: Quantity, other: Quantity) -> bool | None:
    """Equal, or equal once rounded to the two or more places that one shows. `25%` is 0.25 and also 25."""
    if one.units and other.units:
        if factors := rates(one.units, other.units) or _without_rate(one, other):
            return any(_shows(other, one.value * factor) or _shows(one, other.value / factor) for factor in factors)
        is_calendar = {one.units[0].kind, other.units[0].kind} == {"time", "months"}  # They have no exact rate.
        return None if is_calendar and one.value != other.value else False
    if "percent" in (one.form, other.form) and (one.units or other.units):
        return False
    for first, second in ((one, other), (other, one)):
        values = [second.value]
        if first.scale == 1 and second.form != "fraction":
            values.append(second.unscaled)
        elif second.scale == 1 and first.form != "fraction":
            values.append(second.value * first.scale)
        if second.form == "compound":
            values.append(second.value * second.units[0].size / second.parts[-1].units[0].size)
        if any(_shows(first, value) for value in values):
            return True
    return False


def _without_rate(one: Quantity, other: Quantity) -> set[Fraction]:
    """每小时60千米 has a length as its unit."""
    kinds = one.units[0].kind, other.units[0].kind
    return {Fraction(1)} if any(first.startswith(f"{second}/") for first, second in (kinds, kinds[::-1])) else set()


def _shows(number: Quantity, value: Fraction) -> bool:
    """A percent may be rounded to one place, and any other number to two."""
    precision = number.precision
    if not (precision and number.value) or precision / number.scale > (
        _TENTH if number.form == "percent" else _HUNDREDTH
    ):
        return close(number.value, value)
    if abs(number.value) / precision > _FLOAT_DIGITS:
        return abs(number.value - value) * _FLOAT_DIGITS < abs(value)
    return round_to(value, precision) == number.value
