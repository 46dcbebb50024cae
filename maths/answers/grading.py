"""The one grader that serves every method. Its rules are in docs/reference/verdicts.md."""

from collections.abc import Mapping
from fractions import Fraction

from kemrp.core.errors import InputError
from kemrp.core.language import detect_language
from kemrp.core.problem import clean_problem
from kemrp.core.verdicts import Comparison, Sameness
from kemrp.maths.answers.choices import letters_named, options_in, parse_options, picked
from kemrp.maths.answers.comparison import same_answer
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.expression import Quantity, as_quantity
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.chains import read_expression
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import read_question
from kemrp.maths.reasons import Reason, Why
from kemrp.maths.values import decimal

__all__ = ["clean_gold", "compare", "compare_answers", "final_answer", "grade", "is_numbers", "parse_options"]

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
    right = [gold.lower()] if gold.lower() in options else sorted(picked(gold, options)) if options else []
    if not right:
        same = same_answer(answer, gold, problem)
    elif (chosen := picked(answer, options)) or letters_named(answer):
        same = not chosen.isdisjoint(right)
    else:
        same = same_answer(answer, options[right[0]], problem) and None
    verdict: Sameness = "unsure" if same is None else "same" if same else "different"
    reason = _reason(same, answer, None if right else gold, problem)
    return Comparison(verdict=verdict, reason=reason.text(detect_language(problem or f"{answer} {gold}")))


def _reason(same: bool | None, answer: str, gold: str | None, problem: str) -> Reason:
    """The gold is None if it is an option."""
    if not answer.strip():
        return Why.BLANK()
    if same is None:
        return Why.UNDECIDED()
    if gold is None:
        return Why.SAME_OPTION() if same else Why.DIFFERENT_OPTION()
    kind, other = _kind_of(answer, problem), _kind_of(gold, problem)
    return (Why.SAME if same else Why.DIFFERENT if kind is other else Why.OTHER_KIND)(kind=kind(), other=other())


def _kind_of(text: str, problem: str) -> Why:
    match read_answer(text, read_question(problem)).parts:
        case []:
            return Why.WORDS
        case [Part(kind="quantity", quantity=Quantity(units=[_, *_]))]:
            return Why.MEASURE
        case [part]:
            return Why[part.kind.upper()]
    return Why.SEVERAL


def is_numbers(answer: str, problem: str) -> bool:
    """Whether it is nothing but numbers, with their units and labels."""
    return bool(read_answer(answer, read_question(problem)).quantities)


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
    whole, _, places = text.removeprefix("-").partition(".")
    is_digits = text.isascii() and len(text) <= 42 and whole.isdigit() and places.isdigit()
    if isinstance(value, float) or (is_digits and len(places) >= _SIGNIFICANT_DIGITS):
        exact = Fraction(text)
        return decimal(exact, max(_SIGNIFICANT_DIGITS, len(str(int(exact))) + 2))
    is_bracketed = text.endswith(")") and set(text) <= set("0123456789()/-")
    if (node := is_bracketed and read_expression(text)) and (number := as_quantity(node)) and number.parts:
        *first, top, bottom = (part.text for part in number.parts)
        return "-" * (number.value < 0) + " ".join([*first, f"{top.lstrip('-')}/{bottom}"])
    return text
