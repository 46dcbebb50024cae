"""Whether a solved problem is sound, and the bounds within which its numbers vary."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from kemrp.kg.concepts import Story, fold
from kemrp.maths.digits import digits_in, places_of
from kemrp.maths.reading.question import read_question
from kemrp.maths.working.checking import check_solution
from kemrp.maths.working.solution import WorkedSolution, read_solution

_LONGEST_NUMBER = 20


class Range(NamedTuple):
    least: Fraction
    most: Fraction
    step: Fraction


@dataclass
class Bounds:
    """Numbers are known by the values that they have in the story as it is written."""

    ranges: dict[Fraction, Range] = field(default_factory=dict)
    orders: list[tuple[Fraction, Fraction]] = field(default_factory=list)
    """Pairs of numbers or results, of which the first must stay the greater."""


def read_bounds(vary: str) -> Bounds:
    """Raises ValueError, quoting the part that cannot be read.

    >>> bounds = read_bounds("36: 12..90 by 6; 36 > 9")
    >>> [int(each) for each in bounds.ranges[Fraction(36)]], len(bounds.orders)
    ([12, 90, 6], 1)
    """
    bounds = Bounds()
    for part in filter(None, map(str.strip, fold(vary).replace("|", ";").split(";"))):
        try:
            _add(part, bounds)
        except (ValueError, ZeroDivisionError):
            raise ValueError(f"{part!r} is not like '36: 12..90', '2.5: 1..6 by 0.5' or '36 > 9'") from None
    return bounds


def _add(part: str, bounds: Bounds) -> None:
    if ":" not in part:
        greater, less = map(_number, part.split(">") if ">" in part else reversed(part.split("<")))
        bounds.orders.append((greater, less))
        return
    given, _, rest = part.partition(":")
    ends, _, step = rest.partition("by")
    number, (least, most) = _number(given), map(_number, ends.split(".."))
    size = _number(step) if step else Fraction(1, 10 ** (places_of(number) or 0))
    if most < least or not size or None in map(places_of, (number, least, size)):
        raise ValueError(part)
    bounds.ranges[number] = Range(least, most, size)


def _number(text: str) -> Fraction:
    digits = text.strip().strip("%$£¥")
    if len(digits) > _LONGEST_NUMBER or digits.strip("0123456789./") or "e" in digits:
        raise ValueError(text)
    return Fraction(digits)


def solution_of(story: Story) -> WorkedSolution:
    return read_solution(story.steps, read_question(story.problem))


@lru_cache(1024)
def is_sound(story: Story) -> bool:
    return not fault_in_working(story)


def fault_in_working(story: Story) -> str:
    """Empty if no calculation is false or in doubt. The answer may be a word, which no calculation gives."""
    solution = solution_of(story)
    if claim := next((each for each in solution.claims if each.finding in ("wrong", "doubtful")), None):
        doubt = f"is false: it gives {claim.right_value}" if claim.right_value else "cannot be confirmed"
        return f"step {claim.right.step + 1} {doubt}"
    if solution.failure:
        return f"its steps cannot be read: {solution.failure}"
    answered = {each.value for each in digits_in(story.answer)}
    known = {each.value for text in (story.problem, *story.steps) for each in digits_in(text)}
    if solution.claims and len(answered) == 1 and not answered & known and not is_confirmed(story):
        return "its answer is not among the results of its steps"
    return ""


def is_confirmed(story: Story) -> bool:
    """Whether the last result of its steps is also its answer."""
    return check_solution(story.problem, story.steps, [], story.answer).status == "checked"


def fault_in_bounds(story: Story) -> str:
    try:
        bounds = read_bounds(story.vary)
    except ValueError as error:
        return str(error)
    if absent := bounds.ranges.keys() - {each.value for each in digits_in(story.problem)}:
        return f"{float(min(absent)):g} is not a number of the problem"
    return ""
