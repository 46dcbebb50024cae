"""Whether calculated values give a stated answer, and whether one that they do not give may still be right."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.choices import letters_named, picked
from kemrp.maths.answers.pairing import as_several, pair_off, without_givens
from kemrp.maths.arithmetic import close, round_to
from kemrp.maths.expression import Quantity
from kemrp.maths.reading.ambiguities import WITH_SCHOOL_PI, values_of
from kemrp.maths.reading.answer import Answer, read_answer
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Why
from kemrp.maths.units import DAY, conversion_factors, rates
from kemrp.maths.values import Value, magnitude
from kemrp.maths.writing import with_values

_SAYS_MORE_THAN_A_NUMBER = {"yes", "no", "not", "st", "nd", "rd", "th", "能", "第", "选", "号", *words.MONTHS}


def stated_answer(text: str, question: Question) -> Answer:
    """A letter stands for its option."""
    letters = letters_named(text) & question.options.keys()
    answer = read_answer(text, question)
    return read_answer(question.options[min(letters)], question) if len(letters) == 1 else answer


def shows(part: Part, result: Quantity, question: Question) -> bool:
    """Whether the part is the result, or the result rounded to one or more places, in a unit that fits."""
    if part.kind == "ratio":
        return part.expression.value is not None and close(part.expression.value, result.value)
    if not (number := part.quantity):
        return False
    if number.form == "clock":
        return _shows_time(number, result.value)
    values = [result.value * factor for factor in _factors(number, result)]
    if (number.form == "percent" and result.scale == 1) or _counts_in(number.scale, question):
        values.append(result.value * number.scale)
    if number.scale == 1 and result.form != "fraction" and (result.scale < 1 or _counts_in(result.scale, question)):
        values.append(result.unscaled)
    if number.scale == 1 and "percent" in question.demand.wants:
        values.append(result.value * 100)
    with_school_pi = values_of(part.expression, WITH_SCHOOL_PI)[1:] if number.form == "calculated" else []
    return any(_is_shown(number, value) or value in with_school_pi for value in values)


def _shows_time(time: Quantity, value: Fraction) -> bool:
    """The value counts minutes or hours since midnight. Up to one o'clock it may mean either half of the day."""
    minutes = [each for each in (value, value * 60) if 0 <= each < 2 * DAY]
    return any(
        (each - time.value) % (DAY if each >= 13 * 60 and time.half_of_day else DAY // 2) == 0 for each in minutes
    )


def _factors(number: Quantity, result: Quantity) -> set[Fraction]:
    """Those that may put the result in the number's unit. `1 h 30 min` may be worked out in minutes."""
    if number.units and result.units and not any("/" in unit.kind for unit in (*number.units, *result.units)):
        return rates(result.units, number.units)
    return {Fraction(1), *rates(number.parts[-1].units if number.form == "compound" else (), number.units)}


def _counts_in(scale: Fraction, question: Question) -> bool:
    """Whether the question gives or asks for amounts in 万, millions or the like."""
    if scale <= 1:
        return scale != 1 and scale in question.scales
    named = (words.MULTIPLIERS.get(word) for word in question.words)
    return scale in {*question.scales, *named, *(each.scale for each in question.quantities)}


def _is_shown(number: Quantity, value: Fraction) -> bool:
    # Models copy floats such as 0.3333333333333333 from a problem, and write them themselves.
    is_float = max(value.denominator, number.value.denominator) > 10**12
    is_within_a_float = is_float and abs(number.value - value) * 10**12 < min(abs(value), Fraction(10**9))
    if is_within_a_float or close(number.value, value):
        return True
    precision = number.precision if number.value and number.has_places else None
    return bool(precision and round_to(value, precision) == number.value)


def meant_parts(answer: Answer, question: Question) -> list[Part]:
    """Empty if any of it was not understood."""
    around = {*answer.remarks, *(word for part in answer.parts for word in part.words)}
    if answer.unread or (around & words.CHANGES_A_NUMBER) - words.BESIDE_A_RESULT - set(question.asked_words):
        return []
    return without_givens(answer.parts, question) if question.numbers else list(answer.parts)


def gives_answer(results: Sequence[Quantity], answer: Answer, question: Question, all_of_them: bool = True) -> bool:
    """Whether each part of the answer is one of the results. With `all_of_them`, no result may be left over."""
    is_shown = partial(shows, question=question)
    for parts in filter(None, (meant_parts(reading, question) for reading in answer.readings)):
        if len(parts) == 1 and len(terms := _terms(parts[0])) == len(results) > 1:
            if all(map(is_shown, terms, results)):
                return True
        elif (len(parts) == len(results) or not all_of_them) and pair_off(parts, results, is_shown):
            return True
    return False


def _terms(part: Part) -> Sequence[Part]:
    """The numbers of an answer that equations give one by one, as `answer_1` and `answer_2`."""
    if part.quantity and part.kind == "clock":
        return [Part(Quantity(Fraction(each)), part.span) for each in divmod(part.quantity.value, 60)]
    return part.items if part.kind == "ratio" else as_several([part], len(part.items))


def missing_last_step(answer: Answer, values: Sequence[Value], question: Question) -> Why | None:
    """The last step that the working may have left out. Correcting 3 buses to 2.25 would spoil a right answer."""
    pairs = [(part, magnitude(value)) for part, value in zip(answer.parts, values, strict=False)]
    steps = [_last_step(part, value, question) for part, value in pairs if not shows(part, Quantity(value), question)]
    return steps[0] if steps and all(steps) else None


def _last_step(part: Part, value: Fraction, question: Question) -> Why | None:
    number = part.quantity
    if not (number and number.value and value):
        return None
    if value < 0 and shows(part, Quantity(-value), question):
        return Why.SIGN
    factors = set(conversion_factors(question.units | frozenset(number.units))) | (
        {Fraction(100)} if 0 < value < 1 else set()
    )
    is_scaled = question.scales - {Fraction(1, 100)} or any(
        each.scale > 1 or each.scale == Fraction(1, 10) for each in (number, *question.quantities)
    )
    if is_scaled:
        factors |= {Fraction(10) ** power for power in range(-9, 10) if power} | {Fraction(12), Fraction(1, 12)}
    if any(shows(part, Quantity(value * factor), question) for factor in factors):
        return Why.CONVERTED
    if number.precision != number.scale:
        return None
    targets = (value, value / number.scale, *([value * 100] if 0 < value < 1 else []))
    if any(abs(number.unscaled - target) < 1 for target in targets):
        return Why.ROUNDED
    wants = question.demand.wants
    is_rough = "estimated" in wants or ("rounded" in wants and number.value % 10 == 0)
    return Why.ROUNDED if is_rough and abs(number.value - value) <= max(abs(value), abs(number.value)) / 2 else None


def corrected_text(answer: Answer, values: Sequence[Value], question: Question) -> str | None:
    """The answer with the right values. None if it says more than its numbers, or would become no option."""
    numbers, options = answer.quantities, question.options
    around = {*answer.remarks, *(word for part in answer.parts for word in part.words)}
    says_more = around & _SAYS_MORE_THAN_A_NUMBER or (letters_named(answer.text) and len(values) == 1)
    is_plain = len(numbers) == len(values) == len(meant_parts(answer, question))
    if says_more or not is_plain or any(number.form == "compound" for number in numbers):
        return None
    text = with_values(
        answer.text, [part.expression for part in answer.parts], list(map(_in_scale_of, numbers, values))
    )
    return None if options and picked(answer.text, options) and not picked(text, options) else text


def _in_scale_of(number: Quantity, value: Value) -> Value:
    """A percent stays a percent, whether the working gives 0.25 or 25. So does an amount in 万."""
    if number.scale == 1 or number.form == "fraction" or not isinstance(value, Fraction) or not value:
        return value
    size = abs(number.value) or 50 * number.scale
    return min(value, value * number.scale, key=lambda each: max(abs(each) / size, size / abs(each)))
