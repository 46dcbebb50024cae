"""What a question is worth: from a column of points, or from a note such as `[3 marks]` in its text."""

import re
import unicodedata
from collections.abc import Sequence

_NUMBER = r"\d{1,3}(?:\.\d{1,2})?"
_WORD = r"(?:marks?|points?|pts?\.?|分)"
_TOTAL = r"total(?: for (?:this )?question ?\d* (?:is|=))?:? |本小?题(?:满分|共)?|满分|共|[\d.+×＋ ]{3,40}[=＝] ?"
_NOTE = rf"[(（\[【] ?(?:{_TOTAL})?({_NUMBER}) ?{_WORD} ?[)）\]】]"
# In the middle of a sentence, （5分） may be a time or a price.
_NOTES = re.compile(
    rf"(?:^|(?<=[.?:。？：．)）_\t])|(?<=[.?:)_] )){_NOTE}[ \t]?|{_NOTE}(?=[ .。]?$|\t)", re.IGNORECASE | re.MULTILINE
)
_CELL = re.compile(rf"[(\[]?(\d{{1,3}}(?:[.,]\d{{1,2}})?) ?{_WORD}?[)\]]?", re.IGNORECASE)
_EACH = re.compile(
    rf"每(?:道|个)?小?题\s?({_NUMBER})\s?分|({_NUMBER}) ?{_WORD} (?:each|per (?:question|problem))"
    rf"|each (?:question |problem )?(?:is worth |carries )?({_NUMBER}) ?{_WORD}",
    re.IGNORECASE,
)


def noted_points(text: str) -> list[float]:
    """The points of each note in the text.

    >>> noted_points("Find x. [3 marks]"), noted_points("求和。（1+4=5分）")
    ([3.0], [5.0])
    """
    return [float(first or second) for first, second in _NOTES.findall(text)]


def without_points(text: str) -> str:
    rest, count = _NOTES.subn("", text)
    return "\n".join(line.rstrip() for line in rest.split("\n") if line.strip()).strip() if count else text


def points_of_parts(text: str, parts: Sequence[str]) -> list[float | None]:
    """From the notes in a problem, whose `parts` may be none. One note for the whole problem is shared equally."""
    count, own = len(parts) or 1, [noted_points(part) for part in parts]
    if any(own[:-1]):
        return [each[0] if each else None for each in own]
    if not (noted := noted_points(text)):
        return [None] * count
    has_total = len(noted) > 1 and 2 * max(noted) == sum(noted) and (len(noted) > 2 or "otal" in text)
    return [(max(noted) if has_total else sum(noted)) / count] * count


def points_in_cell(cell: str) -> float | None:
    found = _CELL.fullmatch(unicodedata.normalize("NFKC", cell).strip())
    return float(found[1].replace(",", ".")) if found else None


def points_in_section(heading: str, count: int) -> list[float]:
    """What each of a section's `count` problems is worth, if its heading says so.

    >>> points_in_section("每题2分", 2), points_in_section("（2×3=6分）", 3), points_in_section("（4+6=10分）", 2)
    ([2.0, 2.0], [2.0, 2.0, 2.0], [4.0, 6.0])
    """
    named = {int(number): float(points) for number, points in re.findall(rf"第(\d+)小?题({_NUMBER})分", heading)}
    others = re.search(rf"其[余他]每小?题({_NUMBER})分", heading)
    if named and heading.count("第") == len(named) and (others or len(named) == count):
        return [named.get(number, float(others[1]) if others else 0) for number in range(1, count + 1)]
    if len(each := _EACH.findall(heading)) == 1 and not re.search(r"每空|第\s?\d|其[余他]", heading):
        return [float("".join(each[0]))] * count
    if found := re.search(rf"[(（\[]({_NUMBER})×({_NUMBER})[=＝]{_NUMBER}\s?分", heading):
        factors = [float(found[1]), float(found[2])]
        return [factors[0] * factors[1] / count] * count if count in factors else []
    found = re.search(rf"[(（\[]((?:{_NUMBER}\+){{1,50}}{_NUMBER})[=＝]{_NUMBER}\s?分", heading)
    terms = [float(term) for term in found[1].split("+")] if found else []
    return terms if len(terms) == count else []
