"""Whether calculated values give a stated answer, and whether one that they do not give may still be right."""

import re
from collections.abc import Sequence
from fractions import Fraction

from kemrp.maths.answers.choices import letters_named, options_in, picked
from kemrp.maths.answers.clock import Clock
from kemrp.maths.answers.comparison import joined_units
from kemrp.maths.answers.kinds import Kind, Ordered, Quantity, Ratio, Remainder
from kemrp.maths.answers.stated_values import Reading, pair_off
from kemrp.maths.answers.typed import read_answer
from kemrp.maths.solver.arithmetic import close
from kemrp.maths.units import conversion_factors
from kemrp.maths.values import Value, magnitude

_ASKS_TO_ROUND = re.compile(
    r"estimat|approximat|\bround|nearest|roughly|about how|significant|估|大约|约|近似|精确到|保留|省略"
)
_SCALED = re.compile(r"[折成万亿千‰]|thousand|illion|hundred|dozen|lakh|crore")
_NOT_JUST_A_NUMBER = re.compile(
    r"\d(?:st|nd|rd|th)\b|\b(?:yes|no|not|true|false|january|february|march|april|june|july|august|september|october"
    r"|november|december)\b|[不能够否第选]|\d月\d|\d ?[班号]",
    re.IGNORECASE,
)


def shows(number: Reading, value: Fraction) -> bool:
    """Whether the number is the value, or the value rounded to one or more places. `25%` shows 0.25 and 25."""
    for target in (value / number.scale, value):
        # Models copy floats such as 0.3333333333333333 from a problem, and write them themselves.
        is_float = max(target.denominator, number.written.denominator) > 10**12
        if any(close(written, target) for written in (number.written, *number.with_rough_pi)):
            return True
        if is_float and abs(number.written - target) * 10**12 < min(abs(target), Fraction(10**9)):
            return True
        if number.step is not None and number.step < 1 and number.rounds(target):
            return True
    return False


def gives_answer(values: Sequence[Value], stated: str, problem: str, all_of_them: bool = True) -> bool:
    """Whether each part of the answer is one of the values. With `all_of_them`, no value may be left over."""
    options = options_in(problem)
    if len(letters := letters_named(stated) & options.keys()) == 1:
        stated = options[letters.pop()]
    parts, exact = read_answer(stated, problem), list(map(magnitude, values))
    if len(parts) == 1 and (wanted := _in_order(parts[0].readings[0])):
        runs = (exact[start : start + len(wanted)] for start in range(1 if all_of_them else len(exact)))
        if any(len(run) == len(wanted) and all(map(shows, wanted, run)) for run in runs):
            return not all_of_them or len(exact) == len(wanted)
    return any(
        (not all_of_them or len(each) == len(exact))
        and pair_off(each, exact, lambda part, value: any(_is(kind, value) for kind in part.readings))
        for each in (parts, joined_units(parts))
    )


def _in_order(kind: Kind) -> list[Reading]:
    """The numbers of an answer that equations give one by one, as `answer_1` and `answer_2`."""
    match kind:
        case Remainder(quotient, remainder):
            return [Reading("", Fraction(quotient)), Reading("", Fraction(remainder))]
        case Ordered(parts) if all(part.quantity for part in parts):
            return [part.quantity.number for part in parts if part.quantity]
        case Ratio(terms):
            return [Reading("", term) for term in terms]
        case Clock(minutes):
            return [Reading("", Fraction(each)) for each in divmod(minutes, 60)]
    return []


def _is(kind: Kind, value: Fraction) -> bool:
    match kind:
        case Quantity(number):
            return shows(number, value)
        case Ratio((top, bottom)):
            return close(top / bottom, value)
        case Clock():  # The value counts minutes or hours since midnight.
            minutes = [each for each in (value, value * 60) if each.denominator == 1 and 0 <= each < 48 * 60]
            return any(kind.agrees(Clock(int(each), knows_half=each >= 13 * 60)) for each in minutes)
    return False


def missing_last_step(numbers: Sequence[Reading], values: Sequence[Value], stated: str, problem: str) -> str | None:
    """The last step that the equations may have left out. Correcting 3 buses to 2.25 would spoil a right answer."""
    pairs = [(number, magnitude(value)) for number, value in zip(numbers, values, strict=False)]
    steps = [_last_step(*pair, f"{problem} {stated}") for pair in pairs if not shows(*pair)]
    return steps[0] if steps and all(steps) else None


def _last_step(number: Reading, value: Fraction, text: str) -> str | None:
    if not (number.written and value):
        return None
    if value < 0 and shows(number, -value):
        return "sign"
    factors = conversion_factors(text) | ({Fraction(100)} if 0 < value < 1 else set())
    if _SCALED.search(text):
        factors |= {Fraction(10) ** power for power in range(-9, 10) if power} | {Fraction(12), Fraction(1, 12)}
    if any(shows(number, value * factor) for factor in factors):
        return "converted"
    if number.step != 1:
        return None
    targets = (value, value / number.scale, *([value * 100] if 0 < value < 1 else []))
    if any(abs(number.written - target) < 1 for target in targets):
        return "rounded"
    last_place = Fraction(10) ** (len(digits := str(abs(number.written))) - len(digits.rstrip("0")))
    if _ASKS_TO_ROUND.search(text.lower()) and (last_place > 1 or "estimat" in text.lower() or "估" in text):
        return "rounded" if abs(number.written - value) <= max(abs(value) / 2, last_place) else None
    return None


def may_be_replaced(stated: str, right: str, problem: str) -> bool:
    """Not an answer that says more than its numbers, nor an option by a value that is no option."""
    options = options_in(problem)
    if _NOT_JUST_A_NUMBER.search(stated) or re.match(r"\(?[a-e] ?[).:](?!.*\(b\))", stated, re.IGNORECASE):
        return False
    return not (options and picked(stated, options) and not picked(right, options))
