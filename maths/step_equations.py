"""Equations from the calculations in a solution's own steps, for a model too small to write them out separately."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress

from kemrp.maths.answers.stated_values import read_values
from kemrp.maths.exact_check import check_answer, solve_equations
from kemrp.maths.limits import EQUATIONS, EquationError
from kemrp.maths.text.notation import plain
from kemrp.maths.text.units import without_units

_DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_NUMBER = re.compile(rf"(?<![\d.]){_DECIMAL}")
_OPERAND = re.compile(rf"\([^()]*\)|{_DECIMAL}%?")
_MOST_OPERANDS = 6
_RESULT = re.compile(rf"-? ?{_DECIMAL}(?:/\d+)?(?: ?%)?")
_ARITHMETIC = re.compile(rf"(?:{_DECIMAL}|[-+*/^()%= ])++")
_OPERATION = re.compile(r"[\d)%] *[-+*/^] *[-\d(]")
# What comes just before or after shows that the run of numbers is only a piece of a longer expression.
_CONTINUED_FROM = re.compile(r"(?:[A-Za-z_\d!|]|\d:|\d : |\b(?:sqrt|log|mod|times|plus|minus|by) |[\d%)] of | x )$")
_CONTINUES = re.compile(
    r"[\d%][a-z!]|.(?:: ?\d|\.\.\.|[余万亿]|(?:with|remainder|r|x|pi|sqrt|thousand|[mb]illion)\b)", re.IGNORECASE
)
_DIVIDES_BY_FRACTION = re.compile(r"(?<=/ )\d+ / \d+(?!\.?\d)")
_BULLET = re.compile(r"^\s*(?:[-*]|\d+[.)]) ")
_NAME = re.compile(r"[^\W\d][\w ']*")
_OPERATOR = re.compile(r"[-+*/^]")
_TIMES = re.compile(r"(?<=[\d)]) x (?=[\d(])|(?<=%) of (?=\d)")


def equations_in(steps: str, answer: str, problem: str) -> list[str]:
    """The calculations that lead to the answer, each using the earlier ones by name, so a slip's effect is followed.

    Empty when no calculation ends in the answer. A number that the problem itself gives is never taken for a result.

    >>> equations_in("3 * 4 = 12 eggs. 12 - 5 = 7 are left.", "7", problem="3 boxes of 4, less 5")
    ['step_1 = 3 * 4', 'answer = step_1 - 5']
    """
    given = {number.replace(",", "") for number in _NUMBER.findall(plain(problem))}
    wanted = [reading.written for reading in read_values(answer)]
    lines: list[str] = []
    names: dict[str, str] = {}
    last = 0
    for expression, result in _calculations(steps):
        if len(lines) == EQUATIONS:
            return []
        # A result that was rounded to a whole number, such as 3 buses for 90/40, stays as the model wrote it.
        sound = _status(expression, result) != "unchecked"
        lines.append(_with_names(expression, names))
        if [reading.written for reading in read_values(result)] == wanted:
            last = len(lines)
        if sound and result not in given:
            names[result] = f"step_{len(lines)}"
        else:
            names.pop(result, None)
    return [
        f"{'answer' if number == last else f'step_{number}'} = {lines[number - 1]}" for number in range(1, last + 1)
    ]


def _calculations(steps: str) -> Iterator[tuple[str, str]]:
    """Each expression of plain numbers, with the result that is written after it."""
    for line in _joined(steps):
        text = without_units(_TIMES.sub(" * ", line))
        for run in _ARITHMETIC.finditer(text):
            sides = [side.strip() for side in run[0].split("=")]
            before = text[: run.start() + len(run[0]) - len(run[0].lstrip())]
            if _CONTINUED_FROM.search(before[-10:]) or re.match(r"[-+*/^)%]", sides[0]):
                sides = sides[1:]
            if len(sides) < 2 or _CONTINUES.match(text, run.end() - 1):
                continue
            if (result := _RESULT.fullmatch(sides[-1].rstrip(" ("))) and (expression := _first_expression(sides[:-1])):
                yield from _as_meant(expression, result[0].replace(",", "").replace(" ", ""))


def _joined(steps: str) -> list[str]:
    """The lines, with `cost = 3 * 4` and then `cost = 12`, or `= 12`, as one."""
    lines: list[list[str]] = []
    subject = None
    for line in filter(None, (_BULLET.sub("", plain(line)) for line in steps.splitlines())):
        name, equals, rest = line.partition("=")
        if lines and equals and name in (subject, ""):
            lines[-1].append(rest)
        else:
            lines.append([line])
        unfinished = equals and "=" not in rest and _OPERATOR.search(rest)
        subject = name if unfinished and _NAME.fullmatch(name) else None
    return [" =".join(parts) for parts in lines]


def _as_meant(expression: str, result: str) -> list[tuple[str, str]]:
    """`1 / 1 / 4` may divide by a quarter. Only the result can tell, so with a wrong one the step is passed over."""
    if (other := _DIVIDES_BY_FRACTION.sub(r"(\g<0>)", expression)) == expression:
        return [] if _may_lack_brackets(expression, result) else [(expression, result)]
    return [(reading, result) for reading in (expression, other) if _status(reading, result) == "checked"][:1]


def _may_lack_brackets(expression: str, result: str) -> bool:
    """`1314 - 362 / 14 = 68` may be a slip, or may mean `(1314 - 362) / 14`. It is neither corrected nor confirmed."""
    operands = list(_OPERAND.finditer(expression))
    if not 2 < len(operands) <= _MOST_OPERANDS or _status(expression, result) == "checked":
        return False
    spans = ((first.start(), last.end()) for first, last in itertools.combinations(operands, 2))
    readings = (f"{expression[:start]}({expression[start:end]}){expression[end:]}" for start, end in spans)
    return any(_status(reading, result) == "checked" for reading in readings)


def _status(expression: str, result: str) -> str:
    return check_answer([f"answer = {expression}"], result).status


def _first_expression(sides: list[str]) -> str:
    """In `3 + 4 = 7 * 2 = 14` each side goes on from the last, so the result belongs to `7 * 2`."""
    chosen = ""
    for side in filter(_OPERATION.search, sides):
        with suppress(EquationError):
            solve_equations([f"answer = {side}"])
            leading = _NUMBER.match(side)
            if not chosen or (leading and _status(chosen, leading[0]) == "checked"):
                chosen = side
    return chosen


def _with_names(expression: str, names: dict[str, str]) -> str:
    def named(number: re.Match[str]) -> str:
        text = number[0].replace(",", "")
        return names.get(text) or "/".join(names.get(part, part) for part in text.split("/"))

    return re.sub(rf"(?<![\d.])(?>{_DECIMAL}(?:/\d+(?![\d.]))?)(?! ?%| ?\()", named, expression)
