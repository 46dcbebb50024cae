"""Drops the words inside a calculation such as `4 jars * 2 cups = 8 cups`."""

import re

_KEPT = "and|or|of|is|are|so|to|by|times|plus|minus|mod|pi|squared|cubed|percent|dozens?|hundred|thousand|[mb]illion"
_WORD = rf"(?!(?:{_KEPT})\b)[a-z]{{3,}}"
_UNIT = re.compile(
    rf"(?<=\d)(?: (?:{_WORD}|[kcm]?m|kg|ft)(?:/[a-z]+| {_WORD}){{0,3}}|/[a-z]{{3,}})(?= [-+*/=] |\))"
    r"|(?<=\d) \([a-z]{3}[a-z' ]{0,40}\)(?= [-+*/=] )"
    r"|\bRs\b ?\.? ?(?=\d)",
    re.IGNORECASE,
)
_CONVERTIBLE = [
    [re.compile(rf"\b(?:{unit})s?\b", re.IGNORECASE) for unit in kind.split()]
    for kind in [
        "second|sec|(?<=/)s minute|min hour|hr|h|mph|kmph day week month year decade",
        "mm|millimet(?:er|re) cm|centimet(?:er|re) m|met(?:er|re) km|kmph|kilomet(?:er|re) inch|inche foot|feet|ft "
        "yard mile|mph",
        "g|gram kg|kilogram ton ounce|oz pound|lb ml|millilit(?:er|re) lit(?:er|re) cup pint quart gallon",
        "cent|paise penny|pennie nickel dime quarter dollar|rupee",
    ]
]


def without_units(line: str) -> str:
    """A line with two units of one kind stays as it is: `2 hours + 30 minutes = 150 minutes` is no slip.

    >>> without_units("4 jars * 2 cups = 8")
    '4 * 2 = 8'
    """
    converts = any(sum(bool(unit.search(line)) for unit in kind) > 1 for kind in _CONVERTIBLE)
    return line if converts else _UNIT.sub("", line)
