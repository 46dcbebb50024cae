"""Which of the two supported languages a text is in."""

import re
from typing import Literal

Language = Literal["en", "zh"]

HAN = re.compile(r"[\u3400-\u9fff]")
_LATIN_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
_CHINESE_PUNCTUATION = re.compile("[，。？．；：（）]")


def detect_language(text: str) -> Language:
    """Count words, so that neither a Chinese name in English nor `cm` and LaTeX in Chinese decides."""
    characters, words = len(HAN.findall(text)), len(_LATIN_WORD.findall(text))
    if not characters and not words:
        return "zh" if _CHINESE_PUNCTUATION.search(text) else "en"
    return "zh" if characters >= words else "en"
