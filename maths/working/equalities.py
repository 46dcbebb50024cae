"""Judges an equality of numbers, allowing for the ways in which people write a true one."""

import itertools
import re
from collections.abc import Iterator
from fractions import Fraction

from kemrp.core.verdicts import StepVerdict
from kemrp.maths.solver.arithmetic import close, round_to, satisfies
from kemrp.maths.text.formulas import calculate
from kemrp.maths.text.parser import Doubt
from kemrp.maths.tree import Number
from kemrp.maths.units import units_in
from kemrp.maths.working.chains import Side
from kemrp.maths.working.steps import ROUGHLY

LITERAL = re.compile(r"\d*\.?\d+")
_OTHER_READINGS: tuple[Doubt, ...] = ("mixed", "percent", "3.14", "22/7")
_FRACTION_AS_OPERAND = re.compile(r"(?<=[/^] )\d+ ?/ ?\d+(?!\.?\d)|(?<=/)\d+/\d+(?!\.?\d)")
_TWO_FRACTIONS = re.compile(r"(?<![\d.])(\d++ ?/ ?\d++) ?/ ?(\d++ ?/ ?\d++)(?!\.\d)")
_SHARE = re.compile(r"\(?\d+ ?/ ?\d+\)?|[\d.]+ ?%")
_SCALES = {"thousand": 10**3, "万": 10**4, "million": 10**6}
_MOST_NUMBERS = 8


def is_calculation(side: Side) -> bool:
    return not isinstance(side.tree, Number) or "%" in side.text


def judge(left: Side, sign: str, right: Side, context: str) -> StepVerdict:
    """`context` is the text in which to look for units that the result may have been converted to."""
    assert left.value is not None and right.value is not None
    factors = {one.size / other.size for one in left.units for other in right.units if one.kind == other.kind}
    if factors := factors - {1}:
        return "right" if any(is_written_as(left.value * factor, right, sign) for factor in factors) else "unread"
    if not (is_calculation(left) or is_calculation(right)):
        return "unread"
    if sign not in ("=", ROUGHLY):
        return "right" if satisfies(left.value, sign, right.value) else "unread"
    if carries_on(left, right) or any(
        is_written_as(value, other, sign) and not _is_too_rough(value, other, sign)
        for one, other in ((left, right), (right, left))
        for value in (*readings(one), *_as_percent(one, other))
    ):
        return "right"
    is_sure = left.sure and right.sure and sign == "=" and (":" in left.text) == (":" in right.text)
    is_sure = is_sure and ("pi" in left.text or len(set(readings(left))) == 1)
    return "wrong" if is_sure and not _is_loose(left, right, context) else "unread"


def readings(side: Side) -> Iterator[Fraction]:
    """Its value, and those that it has with `80 - 5%` as a discount, π as 3.14 or `1 / 1 / 4` as 1 ÷ ¼."""
    assert side.value is not None
    yield side.value
    others = [calculate(side.text, doubt) for doubt in _OTHER_READINGS if re.search(r"%|pi|\d\(", side.text)]
    others.append(calculate(_FRACTION_AS_OPERAND.sub(r"(\g<0>)", side.text)))
    others.append(calculate(re.sub(r"(?<![\d./])\d+/\d+(?![\d./])", r"(\g<0>)", side.text)))
    others.append(calculate(_TWO_FRACTIONS.sub(r"(\1) / (\2)", side.text)))
    yield from (value for value in others if value is not None)


def _as_percent(side: Side, other: Side) -> list[Fraction]:
    """For `15 / 60 * 100 = 25%` and `15 / 60 * 100% = 25`."""
    if (
        side.value is None
        or "%" not in side.text + other.text
        or not re.search(r"[*] ?100(?![\d.])|(?<![\d.])100 ?%? ?[*]", side.text)
    ):
        return []
    return [side.value * 100 if "%" in side.text else side.value / 100]


def is_written_as(value: Fraction, side: Side, sign: str = "=") -> bool:
    """Whether the side is the value, or a decimal that it rounds to."""
    assert side.value is not None
    if close(value, side.value):
        return True
    if not isinstance(side.tree, Number) or not ("." in side.text or sign == ROUGHLY):
        return False
    is_float = len(side.text) > 14 and abs(value - side.value) * 10**12 < abs(value)
    return is_float or round_to(value, side.tree.step) == side.value


def _is_too_rough(value: Fraction, side: Side, sign: str) -> bool:
    """`0.5 * 0.5 = 0.3` is more likely a slip than a rounding to one digit."""
    return sign == "=" and len(side.text.strip("-0.")) == 1 and not close(value, side.value or Fraction(0))


def carries_on(left: Side, right: Side) -> bool:
    """In `3 + 4 = 7 * 2`, the writer goes on from the result."""
    start = re.match(r"(\d*\.?\d+|\(\d+/\d+\))(?= ?[-+*/])", right.text)
    if not start or left.value is None or not is_calculation(left):
        return False
    places = len(start[1].partition(".")[2])
    return calculate(start[1]) == (round_to(left.value, Fraction(1, 10**places)) if places else left.value)


def _is_loose(left: Side, right: Side, context: str) -> bool:
    """Whether the sign may mean `gives about`, `converts to` or `stands for`."""
    value, written = left.value or Fraction(0), right.value or Fraction(0)
    if isinstance(left.tree, Number) and "%" not in left.text:  # A label, or a condition on what follows.
        return True
    if re.fullmatch(r"[\d.]+ ?%", left.text) and is_calculation(right) and right.text.strip("()") != str(written):
        return True  # `1% = 48 / 96` gives the amount that 1% stands for.
    if _SHARE.fullmatch(left.text) and (value < 1 or "%" in left.text) and written > 1:  # `1/4 = 20 pupils`
        return True
    if abs(value - written) <= _slack(left) + _slack(right):
        return True
    units = units_in(context)
    factors = {one.size / other.size for one in units for other in units if one.kind == other.kind}
    factors |= {Fraction(100), Fraction(1, 100)} if "%" in left.text + right.text else set()
    factors |= {Fraction(size) for word, size in _SCALES.items() if word in context}
    return any(_is_near(value * factor, right) for factor in {Fraction(1), *factors})


def _is_near(value: Fraction, side: Side) -> bool:
    """Whether the side is the value, rounded up or down in its last place."""
    is_near = isinstance(side.tree, Number) and abs(value - side.tree.value) < side.tree.step
    return is_near or is_written_as(value, side)


def _slack(side: Side) -> Fraction:
    """How far the value moves if decimals such as 0.33 were rounded, or π was cut short."""
    value = side.value or Fraction(0)
    slack = abs(value) / 1000 if re.search("pi|sqrt|sin|cos|tan", side.text) else Fraction(0)
    for found in itertools.islice(re.finditer(r"\d*\.(\d+[1-46-9]|[37](?=%| %))(?!\d)", side.text), _MOST_NUMBERS):
        moved = calculate(f"{side.text[: found.end()]}9{side.text[found.end() :]}")
        slack += abs(moved - value) if moved is not None and not isinstance(side.tree, Number) else 0
    return slack


def may_be_miswritten(side: Side, result: Side, known: set[Fraction], unused: set[Fraction]) -> bool:
    """Whether the result may be right and the calculation written wrongly, so that the slip proves nothing.

    That is so if the result comes from other brackets or another sign, from a number that the working leaves `unused`,
    or from a `known` number in the place of one that comes from nowhere.
    """
    text, numbers = side.text, list(LITERAL.finditer(side.text))[:_MOST_NUMBERS]
    spans = [(first.start(), last.end()) for first, last in itertools.combinations(numbers, 2)]
    variants = [f"-({text})", f"1/({text})", re.sub(r"[()]", " ", text)]
    variants += [f"{text[:start]}({text[start:end]}){text[end:]}" for start, end in spans]
    signs = list(re.finditer(r"[-+*/]", text)) if len(numbers) <= 3 else []  # In a long sum, one would fit by chance.
    for sign in signs[:_MOST_NUMBERS]:
        variants += [text[: sign.start()] + other + text[sign.end() :] for other in "+-*/"]
    variants += [f"({text}){sign}({number})" for number in sorted(unused)[:_MOST_NUMBERS] for sign in "+-*/"]
    for found in numbers:
        others = unused if Fraction(found[0]) in known else known
        variants += [f"{text[: found.start()]}({each}){text[found.end() :]}" for each in sorted(others)[:30]]
    return any(value is not None and is_written_as(value, result) for value in map(calculate, variants))


def with_one_digit_changed(text: str, number: re.Match[str]) -> Iterator[str]:
    for place in range(*number.span())[:_MOST_NUMBERS]:
        yield from (text[:place] + digit + text[place + 1 :] for digit in "0123456789")


def percent_scale(calculation: Side, result: Side) -> Fraction:
    """1/100 for `15 / 60 * 100 = 25%`, where the calculation gives the number before the sign."""
    is_scaled = result.text.endswith("%") and "%" not in calculation.text and "100" in calculation.text
    return Fraction(1, 100) if is_scaled and abs(calculation.value or Fraction(0)) > 1 else Fraction(1)
