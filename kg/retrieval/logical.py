"""Logical similarity of Chinese terms (the paper's Algorithm 1)."""

import logging
import math
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import Any

from kemrp.core.settings import cache_folder

EQUAL_LENGTH_SHARE = Fraction(1, 2)
UNEQUAL_LENGTH_SHARE = Fraction(2, 3)
_lock = threading.Lock()


def segment(text: str) -> list[str]:
    with _lock:
        return [word for word in _tokenizer().cut(text) if word.strip()]


class LogicalMatcher:
    def __init__(self, names: Iterable[str]) -> None:
        self._lengths: dict[str, int] = {}
        self._names_by_segment: dict[str, list[str]] = defaultdict(list)
        for name in names:
            segments = segment(name)
            self._lengths[name] = len(segments)
            for word in segments:
                self._names_by_segment[word].append(name)

    def matches(self, keyword: str) -> list[str]:
        """The names that have enough pairs of equal segments with the keyword."""
        segments = segment(keyword)
        equal_pairs = Counter(name for word in segments for name in self._names_by_segment.get(word, ()))

        @cache  # A common word is in thousands of names, and fractions are slow.
        def threshold(length: int) -> int:
            return math.ceil(length * (EQUAL_LENGTH_SHARE if length == len(segments) else UNEQUAL_LENGTH_SHARE))

        return [name for name, count in equal_pairs.items() if count >= threshold(self._lengths[name])]


@cache
def _tokenizer() -> Any:
    """Our own tokenizer, so that a host's dictionary neither changes it nor is changed."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

    jieba.setLogLevel(logging.WARNING)
    tokenizer = jieba.Tokenizer()
    tokenizer.tmp_dir = str(cache_folder())
    return tokenizer
