"""A pupil's writing without anything that could name a person, for the one prompt that holds it."""

import re
from collections.abc import Iterable

from kemrp.kg.concepts import fold

_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+")
_WORDS_OF_WORKING = """
a add added altogether and answer are be because by divide divided each equals first for from get half i in into is it
left less minus more multiplied multiply next not of off per percent plus remainder result round rounded so step
subtract subtracted take taken that the then times to total twice with x y z cm g h kg km l m ml mm
加 减 乘 除 以 等 于 得 答 解 设 是 的 了 因 为 所 先 再 然 后 共 剩 余 倍 比 每 半 分 之 百 约 算 用 去 个 元 米 克
"""
_LEFT_OUT = "□"


def without_names(text: str, problem: str, pupils: Iterable[str]) -> str:
    """Keeps numbers, signs, the problem's words and the common words of working, unless one is part of a pupil's name.

    A list of names alone would miss nicknames, misspellings and a Chinese name in pinyin.

    >>> without_names("Annie says 3 pens plus 4 = 7", "Al has 3 pens.", ["Ann Lee"])
    '□ □ 3 pens plus 4 = 7'
    """
    names = {word for pupil in pupils for word in _WORD.findall(fold(pupil)) if len(word) > 1 or not word.isascii()}
    safe = {*_WORD.findall(fold(problem)), *_WORDS_OF_WORKING.split()} - names
    return _WORD.sub(lambda word: word[0] if fold(word[0]) in safe else _LEFT_OUT, text)
