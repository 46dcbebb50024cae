"""A pupil's number against the key's, as strictly as a teacher: its value, its unit and how it is rounded."""

from collections.abc import Set
from fractions import Fraction

from kemrp.maths.answers.forms import wrong_form
from kemrp.maths.arithmetic import close, round_to
from kemrp.maths.expression import Quantity
from kemrp.maths.reading.ambiguities import SCHOOL_PI, pi_as, values_of
from kemrp.maths.reading.answer import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why
from kemrp.maths.units import MONEY, UNITS, Unit, rates

_ONE = Fraction(1)
_PI_GAP, _ESTIMATE_GAP = Fraction(1, 1000), Fraction(1, 4)
"""How far apart two values may be for 3.14 or 22/7 to explain it, and for both to be fair estimates."""
_KINDS_ASKED = {"length^2": "area|面积", "length^3": "volume|体积|容积", "length": "perimeter|circumference|周长"}


def mark_quantity(part: Part, key: Part, question: Question, exact_values: Set[Fraction]) -> Reason:
    """`RIGHT` is about the value alone. `exact_values` are those that the question or the reference works out."""
    number, right = part.quantity, key.quantity
    assert number and right
    factors, doubt = _conversions(part, right, question)
    values = [value * factor for value in _in_scale(number, right, question) for factor in factors]
    wanted = round_to(right.value, precision) if (precision := question.demand.precision) else right.value
    if any(close(value, wanted) for value in values):
        return doubt or Why.RIGHT()
    if not factors and number.value == right.value:
        return doubt or Why.WRONG_UNIT()
    if _may_be_in_another_unit(number, right, question) or (doubt and not factors and doubt.why is Why.UNDECIDED):
        return Why.OTHER_UNIT()
    for factor in factors:
        if near := _near(part, key, factor, question, right.value in exact_values):
            return near
    return Why.WRONG_UNIT() if number.value == right.value and number.units else Why.WRONG()


def _in_scale(number: Quantity, right: Quantity, question: Question) -> list[Fraction]:
    """75 is 75% and 3.5 is 3.5万, where the question counts in those."""
    scales = question.scales | (
        {Fraction(1, 100)}
        if question.ask_wording.has("percent|percentage|百分|率") or "percent" in question.demand.wants
        else set()
    )
    values = [number.value]
    if number.scale == 1 and right.scale in scales:
        values.append(number.value * right.scale)
    if right.scale == 1 and number.scale in scales:
        values.append(number.unscaled)
    return values


def _conversions(part: Part, right: Quantity, question: Question) -> tuple[set[Fraction], Reason | None]:
    """The factors that put the pupil's number in the key's unit, and what keeps an equal number from being right."""
    assert part.quantity
    units = part.quantity.units
    if not units:
        return {_ONE}, None
    if right.form == "percent":
        return set(), Why.OTHER_UNIT()
    if right.units:
        if factors := rates(units, right.units):
            return factors, None
        kinds = {units[0].kind, right.units[0].kind}
        if kinds == {"time", "months"}:
            return set(), Why.UNDECIDED()
        if factors := _with_its_rate(part, right, question):
            return factors, None
        lacks_its_rate = len({kind.partition("/")[0] for kind in kinds}) == 1
        return set(), Why.OTHER_UNIT() if kinds <= set(MONEY) or lacks_its_rate else None
    # The key has no unit, so the question must show which is meant.
    if factors := next(filter(None, (rates(units, asked) for asked in question.asked_units)), set()):
        return factors | ({_ONE} if any(set(units) & set(asked) for asked in question.asked_units) else set()), None
    named = {unit for unit in _possible_units(question) if rates(units, [unit])}
    is_misnamed = any(
        question.ask_wording.has(cues) and kind not in {unit.kind for unit in units}
        for kind, cues in _KINDS_ASKED.items()
    )
    is_plain = len({unit.size for unit in named}) == 1 or not question.units or units[0].kind == "angle"
    factors = rates(units, named) if len(named) == 1 else {_ONE}
    return factors, None if is_plain and not is_misnamed and not question.asked_units else Why.OTHER_UNIT()


def _with_its_rate(part: Part, right: Quantity, question: Question) -> set[Fraction]:
    """For `60 km/h` against 每小时60千米, where words name the time on one side."""
    assert part.quantity
    spoken = {unit for word in part.words for unit in UNITS.get(word, ())}
    asked = {unit for token in question.ask for unit in UNITS.get(token.text, ())}
    is_asked = question.ask_wording.has("每|per|each") and (
        question.language == "zh" or right.units[0].kind.count("/") == 0
    )
    ours, theirs = (
        [
            Unit(f"{unit.kind}/{per.kind}", unit.size / per.size)
            for unit in units
            for per in (spoken | asked if is_asked else spoken)
        ]
        for units in (part.quantity.units, right.units)
    )
    return rates(ours, right.units) | rates(part.quantity.units, theirs)


def _possible_units(question: Question) -> set[Unit]:
    lengths, times = ([unit for unit in question.units if unit.kind == kind] for kind in ("length", "time"))
    derived = {Unit(f"length^{power}", unit.size**power) for unit in lengths for power in (2, 3)}
    return (
        derived
        | question.units
        | {Unit("length/time", length.size / time.size) for length in lengths for time in times}
    )


def _may_be_in_another_unit(number: Quantity, right: Quantity, question: Question) -> bool:
    """A bare 6560 for 6.56 kg, where the question gives grams and does not ask for kilograms."""
    if number.scale == 1 and right.scale != 1 and right.form != "fraction" and number.value == right.unscaled:
        return True
    if bool(number.units) == bool(right.units) or (
        right.units
        and any(set(right.units) & set(asked) for asked in question.asked_units)
        and right.form != "compound"
    ):
        return False
    measured, bare = (number, right) if number.units else (right, number)
    others = _possible_units(question) | {unit for part in measured.parts for unit in part.units}
    others |= {
        Unit(unit.kind, size)
        for unit in measured.units
        if unit.kind in MONEY and unit.kind != "yuan"
        for size in (_ONE, Fraction(1, 100))
    }
    return any(measured.value * factor == bare.value for factor in rates(measured.units, others) - {_ONE}) and not (
        number.units and question.asked_units
    )


def _near(part: Part, key: Part, factor: Fraction, question: Question, is_exact: bool) -> Reason | None:
    """For a value that differs from the key's only as roundings do."""
    number, right, wants = part.quantity, key.quantity, question.demand.wants
    assert number and right
    value = (
        number.value * factor
        if number.scale == right.scale
        or "percent" not in (number.form, right.form)
        or abs(number.value - right.value) < abs(right.value) / 2
        else number.unscaled * right.scale
    )
    gap, size = abs(value - right.value), abs(right.value)
    is_rounded_key = bool(right.precision) and round_to(
        value, question.demand.precision or _last_place(right)
    ) == round_to(right.value, question.demand.precision or _last_place(right))
    if "rounded" in wants and (right.precision or question.demand.precision):
        precision = number.precision and number.precision * factor
        if is_rounded_key and "estimated" not in wants:
            return wrong_form("rounded")
        is_pi = question.wording.has("circle|cylinder|cone|sphere|圆") and not question.pi
        return (
            Why.NEAR()
            if ("estimated" in wants and gap <= size * _ESTIMATE_GAP) or (is_pi and gap <= size * _PI_GAP and precision)
            else None
        )
    if "estimated" in wants and gap <= size * _ESTIMATE_GAP:
        return Why.NEAR()
    if any(
        close(rough * factor, right.value) for rough in values_of(part.expression, tuple(map(pi_as, SCHOOL_PI)))[1:]
    ):
        return Why.NEAR()
    has_pi = "calculated" in (number.form, right.form) or question.wording.has(
        "circle|circular|cylinder|cone|sphere|radius|diameter|圆"
    )
    precision = number.precision * abs(value / number.value) if number.precision and number.value else None
    is_cut_short = bool(
        precision
        and gap < precision
        and right.value % precision
        and (abs(value) >= 10 * precision or (precision < 1 and 10**12 % right.value.denominator))
    )
    if "exact" in wants and right.form == "calculated":
        return wrong_form("exact") if is_cut_short or gap <= size * _PI_GAP else None
    if is_cut_short:
        return (
            None
            if "decimal" in wants and right.form == "decimal" and (is_exact or "rewritten" in wants)
            else Why.NEAR()
        )
    # The key may itself be rounded or cut short.
    has_more_places = bool(right.precision and value % right.precision)
    if (
        not is_exact
        and right.precision
        and has_more_places
        and gap < right.precision
        and (right.precision < 1 or gap * 200 <= size or right.form == "percent")
    ):
        return Why.NEAR()
    return (
        Why.NEAR() if has_pi and not question.pi and gap <= size * _PI_GAP and (value % 1 or right.value % 1) else None
    )


def _last_place(number: Quantity) -> Fraction:
    """The worth of a rounded number's last digit: 100 for 500."""
    place = number.precision or _ONE
    while number.form == "whole" and number.value and not number.value % (place * 10):
        place *= 10
    return place
