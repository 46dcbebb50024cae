"""Tests of an answer against the story, with no model. An answer that fails one is doubtful, not surely wrong.

There is no test that what is left is at most the whole: it rejected right answers as often as wrong ones.
"""

from collections.abc import Callable
from fractions import Fraction

from kemrp.maths import vocabulary as words
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.reasons import Why

_MAY_BE_A_FRACTION = (
    "average|mean|expected|per|an hour|a day|a week|each day|times|percent|平均|百分|倍|万|亿|小时|个月"
)
_WHOLE_THINGS = words.COUNTERS - set("岁份次层圈杯桶段")
_COUNTS = "|".join(["how many", *(word + counter for word in ("多少", "几") for counter in _WHOLE_THINGS)])
_MAGNITUDE = "how many|how much|how long|how far|how old|how tall|how wide|how fast|多少|几|面积|周长|体积"
_MAY_BE_NEGATIVE = "temperature|degrees|negative|below|温|负"


def failed_test(problem: str, answer: str) -> Why | None:
    """The first test that the answer fails. Only an answer that is one number is tested.

    >>> failed_test("90 pupils ride in buses of 40. How many buses are needed?", "2.25").name
    'NOT_WHOLE'
    """
    question = read_question(problem)
    if len(numbers := read_answer(answer, question).quantities) != 1 or question.options:
        return None
    return next((why for why, holds in TESTS.items() if not holds(numbers[0].value, question)), None)


def _count_is_whole(value: Fraction, question: Question) -> bool:
    ask = question.ask_wording
    counts_things = ask.has(_COUNTS) and not (question.asked_units or ask.has(_MAY_BE_A_FRACTION))
    return value.denominator == 1 or not counts_things


def _amount_is_positive(value: Fraction, question: Question) -> bool:
    may_be_negative = question.wording.has(_MAY_BE_NEGATIVE) or any(each.value < 0 for each in question.quantities)
    return value >= 0 or may_be_negative or not question.ask_wording.has(_MAGNITUDE) or question.ask[-1].text == "多少"


TESTS: dict[Why, Callable[[Fraction, Question], bool]] = {
    Why.NOT_WHOLE: _count_is_whole,
    Why.NEGATIVE: _amount_is_positive,
}
