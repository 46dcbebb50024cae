"""The one grader that serves every method. Its rules are in docs/check.md."""

import re
from collections.abc import Mapping
from fractions import Fraction

from kemrp.core.errors import InputError
from kemrp.core.language import Language, detect_language
from kemrp.core.problem import clean_problem
from kemrp.core.verdicts import Comparison, Sameness
from kemrp.maths.answers.choices import letters_named, options_in, parse_options, picked, picks
from kemrp.maths.answers.comparison import joined_units, same_answer
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.answers.typed import read_answer
from kemrp.maths.sentences import sentence
from kemrp.maths.values import decimal

__all__ = ["clean_gold", "compare", "compare_answers", "final_answer", "grade", "parse_options"]

_FRACTION = re.compile(r"(-?)(\d*)\((?:\((\d+)\)/\((\d+)\)|(\d+)/(\d+))\)")
_SIGNIFICANT_DIGITS = 12


def compare_answers(answer: str, gold: str, problem: str = "") -> Comparison:
    """Whether an answer is the `same` as the right one, `different`, or `unsure`, with the reason.

    The problem settles whether `2:30` is a time or a ratio, and gives the options of a multiple-choice problem.

    >>> compare_answers("80 cents", "$80").verdict
    'different'
    """
    for name, text in (("answer", answer), ("gold", gold), ("problem", problem)):
        if not isinstance(text, str):
            raise InputError(f"The {name} must be text, not {type(text).__name__}.")
    problem = problem and problem.strip() and clean_problem(problem)
    return compare(answer, gold, options_in(problem), problem)


def compare(answer: str, gold: str, options: Mapping[str, str] | None = None, problem: str = "") -> Comparison:
    """With options, the gold is the right option's letter, or else its text."""
    if "####" in gold or ("\\boxed" in gold and not gold.lstrip("$ ").startswith("\\boxed")):  # It has its working.
        gold = final_answer(gold)
    options = {letter.lower(): text for letter, text in (options or {}).items()}
    right = [gold.lower()] if gold.lower() in options else sorted(picked(gold, options))
    if not right:
        same = same_answer(answer, gold, problem)
    elif not (same := any(picks(answer, letter, options) for letter in right)) and not picked(answer, options):
        same = False if letters_named(answer) else same_answer(answer, options[right[0]], problem) and None
    language = detect_language(problem or f"{answer} {gold}")
    kinds = [_kind_of(text, problem, language) for text in (answer, options[right[0]] if right else gold)]
    verdict: Sameness = "unsure" if same is None else "same" if same else "different"
    if not answer.strip():
        return Comparison(verdict=verdict, reason=sentence("no_answer", language))
    key = f"{verdict}_option" if right and same is not None else verdict
    reason = sentence(key if kinds[0] == kinds[1] or key != "different" else "other_kind", language, *kinds)
    return Comparison(verdict=verdict, reason=reason)


def _kind_of(text: str, problem: str, language: Language) -> str:
    first, *others = joined_units(read_answer(text, problem))
    name = "WithUnit" if first.quantity and first.quantity.units else type(first.readings[0]).__name__
    return sentence("Several" if others else name, language)


def grade(answer: str, gold: str, options: Mapping[str, str] | None = None, problem: str = "") -> bool:
    """Whether the answer is right. An answer that is `unsure` is not."""
    return compare(answer, gold, options, problem).verdict == "same"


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
