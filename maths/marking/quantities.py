"""A pupil's number against the key's, as strictly as a teacher: its value and its unit."""

from collections.abc import Set
from fractions import Fraction

from kemrp.maths.arithmetic import close, round_to
from kemrp.maths.expression import Quantity
from kemrp.maths.marking.rounding import near_miss
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why
from kemrp.maths.units import MONEY, UNITS, Unit, divided, powered, rates

_ONE = Fraction(1)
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
    if _may_be_a_percent(number, right, question):
        return Why.OTHER_UNIT()
    if _may_be_in_another_unit(number, right, question) or (doubt and doubt.why is Why.UNDECIDED):
        return Why.OTHER_UNIT()
    is_exact = right.value in exact_values or right.value in question.numbers
    roundings = (near_miss(part, right, value, question, is_exact) for value in values)
    return next(filter(None, roundings), Why.WRONG_UNIT() if number.value == right.value else Why.WRONG())


def _in_scale(number: Quantity, right: Quantity, question: Question) -> list[Fraction]:
    """75 is 75% and 3.5 is 3.5万, where the question counts in those."""
    is_in_percent = question.ask_wording.has("percent|percentage|百分|率") or "percent" in question.demand.wants
    scales = question.scales | ({Fraction(1, 100)} if is_in_percent else set())
    values = [number.value]
    if number.scale == 1 and right.scale in scales:
        values.append(number.value * right.scale)
    if right.scale == 1 and number.scale in scales:
        values.append(number.unscaled)
    return values


def _conversions(part: Part, right: Quantity, question: Question) -> tuple[set[Fraction], Reason | None]:
    """The factors that put the pupil's number in the key's unit, and what keeps an equal number from being right."""
    assert part.quantity
    if not (units := part.quantity.units):  # 1.75 may not be meant as 1 h 45 min.
        return {_ONE}, Why.OTHER_FORM() if right.form == "compound" else None
    if right.form == "percent":
        return set(), Why.OTHER_UNIT()
    if not right.units:
        return _into_the_questions_unit(units, question)
    if factors := rates(units, right.units) or _with_its_rate(part, right, question):
        return factors, None
    kinds = {units[0].kind, right.units[0].kind}
    if kinds == {"time", "months"}:  # They have no exact rate.
        return set(), Why.UNDECIDED()
    lacks_its_rate = len({kind.partition("/")[0] for kind in kinds}) == 1
    return set(), Why.OTHER_UNIT() if kinds <= set(MONEY) or lacks_its_rate else None


def _into_the_questions_unit(units: tuple[Unit, ...], question: Question) -> tuple[set[Fraction], Reason | None]:
    """The key has no unit, so the question must show which is meant."""
    if factors := {factor for asked in question.asked_units for factor in rates(units, asked)}:
        return {_ONE} if _ONE in factors else factors, None
    named = {unit for unit in _possible_units(question) if rates(units, [unit])}
    asked_kinds = {kind for kind, cues in _KINDS_ASKED.items() if question.ask_wording.has(cues)}
    is_misnamed = bool(question.asked_units) or not asked_kinds <= {unit.kind for unit in units}
    is_plain = len({unit.size for unit in named}) == 1 or not question.units or units[0].kind == "angle"
    return rates(units, named) if len(named) == 1 else {
        _ONE
    }, None if is_plain and not is_misnamed else Why.OTHER_UNIT()


def _with_its_rate(part: Part, right: Quantity, question: Question) -> set[Fraction]:
    """For `60 km/h` against 每小时60千米, where words name the time on one side."""
    assert part.quantity
    is_asked = question.ask_wording.has("每|per|each") and (question.language == "zh" or "/" not in right.units[0].kind)
    named = [*part.words, *(token.text for token in question.ask if is_asked)]
    per = tuple(unit for word in named for unit in UNITS.get(word, ()))
    return rates(divided(part.quantity.units, per), right.units) | rates(part.quantity.units, divided(right.units, per))


def _possible_units(question: Question) -> set[Unit]:
    """Its own, and the areas, volumes and speeds that are made of them."""
    lengths, times = (tuple(unit for unit in question.units if unit.kind == kind) for kind in ("length", "time"))
    return {*question.units, *powered(lengths, 2), *powered(lengths, 3), *divided(lengths, times)}


def _may_be_a_percent(number: Quantity, right: Quantity, question: Question) -> bool:
    """Whether a bare key may be the answer as a percent: 70 for 70%, or for 0.7 where a percent is asked for."""
    is_about_percent = number.form == "percent" or "percent" in question.demand.wants
    if right.scale != 1 or right.units or not is_about_percent:
        return False
    return abs(number.value - right.value / 100) < min(number.precision or Fraction(1, 1000), Fraction(1, 100))


def _may_be_in_another_unit(number: Quantity, right: Quantity, question: Question) -> bool:
    """A bare 6560 for 6.56 kg, where the question gives grams and does not ask for kilograms. Or 2.15 for 2 h 15."""
    if number.scale == 1 and right.scale != 1 and right.form != "fraction" and number.value == right.unscaled:
        return True
    if bool(number.units) == bool(right.units) or (number.units and question.asked_units):
        return False
    if right.form == "compound" and number.value == right.parts[0].value + right.parts[1].value / 100:
        return True
    if right.form != "compound" and any(set(right.units) & set(asked) for asked in question.asked_units):
        return False
    measured, bare = (number, right) if number.units else (right, number)
    others = _possible_units(question).union(*(part.units for part in measured.parts))
    others |= {Unit(kind, size) for kind in MONEY if kind != "yuan" for size in (_ONE, Fraction(1, 100))}
    return any(measured.value * factor == bare.value for factor in rates(measured.units, others) - {_ONE})
