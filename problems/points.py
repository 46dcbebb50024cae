"""What a question is worth: from a column of points, or from a note such as `[3 marks]` in its text."""

import re
import unicodedata

_NUMBER = r"\d{1,3}(?:\.\d{1,2})?"
_WORD = r"(?:marks?|points?|pts?\.?|分)"
NOTE = re.compile(
    rf"[ \t]?[(（\[【] ?(?:total(?: for (?:this )?question ?\d* is)?:? |本小?题(?:满分|共)?|满分|共)?"
    rf"({_NUMBER}) ?{_WORD} ?[)）\]】]",
    re.IGNORECASE,
)
_CELL = re.compile(rf"[(\[]?(\d{{1,3}}(?:[.,]\d{{1,2}})?) ?{_WORD}?[)\]]?", re.IGNORECASE)


def noted_points(text: str) -> list[float]:
    """
    >>> noted_points("Find x. [3 marks]"), noted_points("求和。（5分）")
    ([3.0], [5.0])
    """
    return [float(number) for number in NOTE.findall(text)]


def without_points(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n", NOTE.sub("", text)).strip() if NOTE.search(text) else text


def points_in_cell(cell: str) -> float | None:
    found = _CELL.fullmatch(unicodedata.normalize("NFKC", cell).strip())
    return float(found[1].replace(",", ".")) if found else None
