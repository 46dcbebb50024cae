"""Detects a solved example that is one of the problems under test. A model would only copy its answer."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

_LEAST_SHARED = 0.7
"""A text with the same numbers and this share of the same letter pairs is the same problem, reworded."""


class ProblemsUnderTest:
    def __init__(self, texts: Iterable[str]) -> None:
        self._by_numbers = defaultdict[tuple[str, ...], set[str]](set)
        for numbers, letters in map(_numbers_and_letters, texts):
            self._by_numbers[numbers].add(letters)

    def __contains__(self, text: str) -> bool:
        """Case, spaces, punctuation and a few changed words do not tell two texts apart. A changed number does."""
        numbers, letters = _numbers_and_letters(text)
        others = self._by_numbers.get(numbers, set())
        return letters in others or (bool(numbers) and any(_is_reworded(letters, other) for other in others))


def _numbers_and_letters(text: str) -> tuple[tuple[str, ...], str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    return tuple(sorted(re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3})", "", text)))), re.sub(r"[\W_]", "", text)


def _is_reworded(one: str, other: str) -> bool:
    ours, theirs = set(pairwise(one)), set(pairwise(other))
    return len(ours & theirs) >= _LEAST_SHARED * min(len(ours), len(theirs))
