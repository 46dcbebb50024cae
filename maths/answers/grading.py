"""The one grader that serves every method. Its rules are in docs/check.md."""

import re
from collections.abc import Mapping
from fractions import Fraction

from kemrp.core.errors import InputError
from kemrp.maths.answers.choices import parse_options, picks
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.answers.stated_values import same_answer
from kemrp.maths.values import decimal

__all__ = ["clean_gold", "final_answer", "grade", "parse_options"]

_FRACTION = re.compile(r"(-?)(\d*)\((?:\((\d+)\)/\((\d+)\)|(\d+)/(\d+))\)")
_SIGNIFICANT_DIGITS = 12


def grade(answer: str, gold: str, options: Mapping[str, str] | None = None) -> bool:
    """Whether the answer is right. With options, the gold is the right option's letter, or else its text."""
    if not options:
        return same_answer(answer, gold)
    options = {letter.lower(): text for letter, text in options.items()}
    if gold.lower() in options:
        return picks(answer, gold.lower(), options)
    right = [letter for letter in options if picks(gold, letter, options)]
    return any(picks(answer, letter, options) for letter in right) if right else same_answer(answer, gold)


def clean_gold(value: object) -> str:
    """A gold answer as plain text: 0.16699999999999998 is `0.167`, `10((2)/(3))` is `10 2/3`, [3, -5] is `3, -5`."""
    if isinstance(value, list | tuple) and value:
        return ", ".join(map(clean_gold, value))
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"The gold answer {value!r} is neither text nor a number.")
    text = str(value).strip()
    if text.lower() in ("", "nan", "inf", "-inf"):
        raise InputError(f"The gold answer {value!r} has no value.")
    if isinstance(value, float) or re.fullmatch(r"-?\d{1,20}\.\d{12,20}", text):
        number = Fraction(text)
        return decimal(number, max(_SIGNIFICANT_DIGITS, len(str(int(number))) + 2))
    if found := _FRACTION.fullmatch(text):
        sign, whole, *terms = found.groups()
        top, bottom = filter(None, terms)
        if not whole or int(top) < int(bottom):
            return f"{sign}{whole} {top}/{bottom}" if whole else f"{sign}{top}/{bottom}"
    return text
