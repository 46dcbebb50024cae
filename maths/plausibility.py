"""Tests of an answer against the story, with no model. An answer that fails one is doubtful, not surely wrong."""

import re
from collections.abc import Callable
from fractions import Fraction

from kemrp.maths.answers.choices import options_in
from kemrp.maths.answers.typed import numbers_in
from kemrp.maths.units import read_unit

_COUNT = re.compile(r"how many (?:more |fewer |less |total |additional |extra )?(.{0,30})|(?:多少|几)(.{0,4})")
_CHINESE_COUNTERS = "个只本棵辆名位台头朵支件人张条块页盒箱"
_MAY_BE_A_FRACTION = re.compile(
    r"average|mean\b|expected|\b(?:per|each|an?) (?:second|minute|hour|day|week|month|year)|how many times|percent"
    r"|平均|百分|倍|[万亿]|小时|个月"
)
_MAGNITUDE = re.compile(r"how (?:many|much|long|far|old|tall|wide|fast)|多少[^\W\d]|几[^\W\d]|面积|周长|体积")
_MAY_BE_NEGATIVE = re.compile(r"temperature|degrees|negative|below|(?<![\w)] )(?<![\w)])- ?\d|温|负|℃")


def failed_test(problem: str, answer: str) -> str | None:
    """The name of the first test that the answer fails. Only an answer that is one number is tested.

    >>> failed_test("90 pupils ride in buses of 40. How many buses are needed?", "2.25")
    'whole'
    """
    if len(numbers := numbers_in(answer, problem)) != 1 or options_in(problem):
        return None
    value, problem = numbers[0].number.value, problem.lower()
    sentences = re.split(r"(?<=[.?]) |[。．，；]", problem.strip(" .。．"))
    return next((name for name, holds in TESTS.items() if not holds(value, sentences[-1], problem)), None)


def _count_is_whole(value: Fraction, question: str, problem: str) -> bool:
    if value.denominator == 1 or not (asked := _COUNT.search(question)) or _MAY_BE_A_FRACTION.search(question):
        return True
    if asked[1] is not None:
        return bool(read_unit(re.sub(r"^(?:square|cubic) ", "", asked[1]))[0])
    return not (asked[2] and asked[2][0] in _CHINESE_COUNTERS) or bool(read_unit(asked[2])[0])


def _amount_is_positive(value: Fraction, question: str, problem: str) -> bool:
    return value >= 0 or not _MAGNITUDE.search(question) or bool(_MAY_BE_NEGATIVE.search(problem))


TESTS: dict[str, Callable[[Fraction, str, str], bool]] = {
    "whole": _count_is_whole,
    "positive": _amount_is_positive,
}
