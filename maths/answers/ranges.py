"""Reading inequalities and intervals."""

import re
from fractions import Fraction
from functools import reduce

from kemrp.maths.answers.kinds import Range
from kemrp.maths.solver.arithmetic import satisfies
from kemrp.maths.solver.regions import Region, solution_set
from kemrp.maths.text.formulas import calculate, parse_formula

_IN_WORDS = {
    ">=": "(?:is )?(?:at least|no less than|not less than|greater than or equal to)|大于或?等于|不小于|不少于|至少",
    "<=": "(?:is )?(?:at most|no more than|not more than|less than or equal to)|小于或?等于|不大于|不超过|至多|最多",
    ">": "(?:is )?(?:greater|more|larger|bigger) than|大于|多于|超过",
    "<": "(?:is )?(?:less|fewer|smaller) than|小于|少于",
    "!=": "(?:is )?not(?: equal to)?|不等于|不是",
}
_SIGN_IN_WORDS = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'({words})' for words in _IN_WORDS.values())}) ?(?=-?[\d(])", re.IGNORECASE
)
_INTERVAL = re.compile(r"(?:([A-Za-z]) ?(?:in|∈) ?)?([(\[])([^,]+),([^,]+)([)\]])")
_INFINITY = re.compile(r"[-+]? *(?:infty|infinity|inf|∞)")
_UNION = re.compile(r"\b(?:or|cup)\b|[或∪]|(?<=[)\]]) ?U ?(?=[(\[])")
_INTERSECTION = re.compile(r"\band\b|且|,(?= )")


def with_signs(text: str) -> str:
    """`x is at least 5` as `x >= 5`."""
    return _SIGN_IN_WORDS.sub(lambda found: f" {list(_IN_WORDS)[(found.lastindex or 1) - 1]} ", text)


def read_range(text: str) -> Range | None:
    """The whole text as a set of numbers.

    >>> read_range("x < 0 or 1 < x <= 2").region.equals(read_range("(-infty, 0) cup (1, 2]").region)
    True
    """
    if len(pieces := _UNION.split(text)) > 8:
        return None
    ranges = [_interval(piece.strip()) or _inequalities(piece) for piece in pieces]
    return _joined(ranges, union=True)


def _joined(ranges: list[Range | None], union: bool) -> Range | None:
    known = [each for each in ranges if each]
    variables = {each.variable for each in known} - {""}
    if len(known) < len(ranges) or len(variables) > 1:
        return None
    return Range(
        reduce(Region.__or__ if union else Region.__and__, (each.region for each in known)), "".join(variables)
    )


def _inequalities(text: str) -> Range | None:
    pieces = _INTERSECTION.split(text)
    return _joined([_inequality(piece.strip()) for piece in pieces], union=False) if len(pieces) <= 8 else None


def _inequality(text: str) -> Range | None:
    has_no_variable = text.startswith(("<", ">", "!="))
    formula = parse_formula(f"x {text}" if has_no_variable else text)
    if not formula or "=" in formula.signs or not (region := solution_set(*formula)):
        return None
    return Range(region, "" if has_no_variable else "".join(formula.names))


def _interval(text: str) -> Range | None:
    if not (found := _INTERVAL.fullmatch(text)):
        return None
    limits: list[tuple[str, Fraction]] = []
    for end, sign in ((found[3], ">" if found[2] == "(" else ">="), (found[4], "<" if found[5] == ")" else "<=")):
        if not _INFINITY.fullmatch(end.strip()):
            if (value := calculate(end)) is None:
                return None
            limits.append((sign, value))
    ends = tuple(value for _, value in limits)
    if len(ends) == 2 and ends[0] >= ends[1]:
        return None
    return Range(Region(ends, lambda x: all(satisfies(x, *limit) for limit in limits)), found[1] or "")
