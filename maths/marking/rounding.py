"""Numbers that differ from the key only as roundings do. A benchmark's tolerance never makes one right."""

from fractions import Fraction

from kemrp.maths.arithmetic import close, round_to
from kemrp.maths.expression import Quantity
from kemrp.maths.marking.forms import wrong_form
from kemrp.maths.reading.ambiguities import WITH_SCHOOL_PI, values_of
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why

_PI_GAP = Fraction(1, 1000)
"""The share by which 3.14 or 22/7 may move a value."""
_ESTIMATE_GAP = Fraction(1, 4)
"""The share by which two fair estimates may differ."""
_WHOLE_KEY_GAP = Fraction(1, 200)
"""A whole key may be rounded from a value this close."""
_HAS_PI = "circle|circular|cylinder|cone|sphere|radius|diameter|圆"


def near_miss(part: Part, right: Quantity, value: Fraction, question: Question, is_exact: bool) -> Reason | None:
    """None if the value is simply wrong. It is the pupil's, in the key's unit. An exact key is not rounded."""
    number, wants = part.quantity, question.demand.wants
    assert number
    gap, size = abs(value - right.value), abs(right.value)
    if "estimated" in wants and gap <= size * _ESTIMATE_GAP:
        return Why.NEAR()
    has_pi = not question.pi and ("calculated" in (number.form, right.form) or question.wording.has(_HAS_PI))
    has_another_pi = has_pi and gap <= size * _PI_GAP and bool(value % 1 or right.value % 1)
    if "rounded" in wants and (place := question.demand.precision or _last_place(right)):
        is_unrounded = round_to(value, place) == round_to(right.value, place)
        return wrong_form("rounded") if is_unrounded else Why.NEAR() if has_another_pi else None
    factor = value / number.value if number.value else Fraction(1)
    is_cut_short = bool(number.precision) and _is_cut_short(value, abs((number.precision or 0) * factor), right.value)
    if "exact" in wants and right.form == "calculated":
        return wrong_form("exact") if is_cut_short or gap <= size * _PI_GAP else None
    if is_cut_short:
        is_all_that_is_asked = "decimal" in wants and right.form == "decimal" and (is_exact or "rewritten" in wants)
        return None if is_all_that_is_asked else Why.NEAR()
    with_school_pi = values_of(part.expression, WITH_SCHOOL_PI)[1:]
    is_near = has_another_pi or any(close(each * factor, right.value) for each in with_school_pi)
    return Why.NEAR() if is_near or (not is_exact and _may_be_rounded_from(right, value)) else None


def _is_cut_short(value: Fraction, precision: Fraction, right: Fraction) -> bool:
    """Whether it is the right value to fewer places, and within a tenth of it. 0.3 will do for the endless 1/3."""
    gap = abs(value - right)
    is_close = gap * 10 < abs(right) or (precision < 1 and 10**12 % right.denominator != 0)
    return gap < precision and right % precision != 0 and is_close


def _may_be_rounded_from(key: Quantity, value: Fraction) -> bool:
    if not (precision := key.precision):
        return False
    gap = abs(value - key.value)
    if value % precision == 0:  # The key may round up what the pupil cut short, as 26.67 and 26.66 do.
        return precision * 100 <= key.scale and abs(key.value) - abs(value) == precision == gap
    if key.has_places:  # The key may itself be cut short.
        return gap < precision
    return gap < precision / 2 if key.form == "percent" else gap < min(precision, abs(key.value) * _WHOLE_KEY_GAP)


def _last_place(number: Quantity) -> Fraction | None:
    """The worth of a rounded number's last digit: 100 for 500."""
    place = number.precision
    while place and number.form == "whole" and number.value and not number.value % (place * 10):
        place *= 10
    return place
