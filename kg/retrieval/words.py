"""The words, numbers and signs of a text, alike however it was typed."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

from kemrp.core.language import HAN
from kemrp.kg.concepts import fold

_LATEX_SIGNS = {
    "times": "×", "cdot": "×", "div": "÷", "sqrt": "√", "pi": "π", "circ": "°", "pm": "±", "approx": "≈", "angle": "∠",
    "triangle": "△", "parallel": "∥", "perp": "⊥", "bot": "⊥", "odot": "⊙", "cong": "≌", "backsim": "∽",
    "textless": "<", "textgreater": ">", "le": "≤", "leq": "≤", "leqslant": "≤", "ge": "≥", "geq": "≥", "geqslant": "≥",
    "ne": "≠", "neq": "≠", "textbar": "|", "vert": "|",
}  # fmt: skip
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){0,80})\}|(\d))")
# A cell's lists are split on the bar, so a cue writes it as ∣.
_SAME_SIGNS = str.maketrans({"*": "×", "−": "-", "⁄": "/", "∶": ":", "≅": "≌", "|": "∣", "⩽": "≤", "⩾": "≥"})
_TOKEN = re.compile(
    rf"\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?|{HAN.pattern}|(?:(?!{HAN.pattern})[^\W\d_])+"
    r"|[#@%‰+/=<>^°×÷±※\u2200-\u22ff\u25a0-\u25ff]"
    r"|(?<![a-z]{2})-(?! ?[a-z]{2})"  # A minus, and not the hyphen of 3-digit.
    r"|(?:(?<=[\d#])|(?<=\b[a-z])|(?<=[\d#] )):(?= ?[\d#]|[a-z]\b)"  # The colon of a ratio.
)
_TIME = re.compile(r"(?<![\d:.])([012]?\d|#) ?: ?([0-5]\d|#)(?![\d:]|\.\d)( ?[ap] ?\.? ?m\b)?")
_ABOUT_RATIOS = re.compile(r"\bratio|proportion|scale|odds|[的之]比|比[是为例值]|按")
_LABEL = re.compile(r"^\W*(?:question|problem|exercise|q|题目|问题|例题?|第\d+题) ?\d* ?[:：.、)]\s*", re.IGNORECASE)
_DERIVED = re.compile(r"(\w+(?:ion|al))s?|(\w+it)(?:y|ies)")

_NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelv|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ti"
)
NUMBER = rf"(?:\d\S*(?: / \d\S*)?|{_NUMBER_WORDS}|[一二两三四五六七八九十](?: [一二三四五六七八九十百千]){{0,4}})"
"""A number among tokens that are joined by spaces."""


def tokens(text: str) -> list[str]:
    """Words without their inflections, numbers, signs and single Chinese characters.

    >>> tokens("Pipes filled 25 percent 的水")
    ['pipe', 'fill', '25', '%', '的', '水']
    """
    text = re.sub("[²³]", lambda power: f"^{unicodedata.digit(power[0])}", text)
    text = _LATEX_FRACTION.sub(lambda fraction: f" {fraction[1] or fraction[2]}/", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _LATEX_SIGNS.get(command[1], " "), text)
    text = re.sub(r"(?<=[\d#]) ?per ?cent\b", "%", fold(text).translate(_SAME_SIGNS))
    if ":" in text:
        text = _with_clear_colons(text)
    return [_stem(token) for token in _TOKEN.findall(text)]


def _with_clear_colons(text: str) -> str:
    """A colon stays only in a ratio. That of a clock time becomes `@`.

    >>> _with_clear_colons("at 9:30 on day 2: 5 laps"), _with_clear_colons("the ratio 9:30")
    ('at 9@30 on day 2  5 laps', 'the ratio 9:30')
    """
    is_about_ratios = _ABOUT_RATIOS.search(text)

    def marked(time: re.Match[str]) -> str:
        return time[0] if is_about_ratios and not (time[3] or time[2][0] == "0") else time[0].replace(":", "@")

    text = _TIME.sub(marked, text)
    return text if is_about_ratios else re.sub(r"(?<! ):(?= )", " ", text)


def without_label(problem: str) -> str:
    """`Question 3:` says nothing of the topic, but would draw a text towards problems about quizzes."""
    return _LABEL.sub("", problem) or problem


def is_number(token: str) -> bool:
    return re.fullmatch(NUMBER, token) is not None


@lru_cache(65_536)
def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    if derived := _DERIVED.fullmatch(word):  # The stemmer would make multiplication multiple, and combination combined.
        return derived[1] or f"{derived[2]}y"
    return str(snowballstemmer.stemmer("english").stemWord(word))
