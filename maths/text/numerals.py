"""Numbers written in Chinese characters or English words."""

import re
from fractions import Fraction

from kemrp.maths.values import decimal

_DIGITS = dict(zip("零一二三四五六七八九〇两", [*range(10), 0, 2], strict=True))
_PLACES = {"十": 10, "百": 100, "千": 1000}
_D = "".join(_DIGITS)
# 千 before a measure is the prefix kilo-.
_CHINESE = rf"[{_D}十](?:[{_D}十百万亿]|千(?![米克瓦卡焦])){{0,40}}+(?:点[{_D}]{{1,40}}+)?"
_ANY = rf"(?:\d{{1,40}}+(?:\.\d{{1,40}}+)?|{_CHINESE}|[百千万])"
_NOT_NUMBERS = re.compile(
    "一(?=[共样定些起直般致半])|(?<=[这那每另同第唯])[一二两三]|两(?=[者地车队数])|(?<=星期).|(?<=周)."
)

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_ONES.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_GROUPS = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_ORDINALS = "half third fourth fifth sixth seventh eighth ninth tenth"
_PARTS = {word: value for value, word in enumerate(_ORDINALS.split(), start=2)} | {"quarter": 4}
_W, _G = "|".join(_WORDS), "|".join(["hundred", *_GROUPS])
_NOT_THE_PRONOUN = r"(?<!no )(?!(?:(?<=the )|(?<=first )|(?<=second )|(?<=[a-z]{3}er )|(?<=this )|(?<=that ))one\b)"
_ENGLISH = re.compile(
    rf"{_NOT_THE_PRONOUN}\b((?:{_W})(?:[ -](?:{_W})|[ -](?:{_G})(?: and(?= (?:{_W})))?)*)\b"
    rf"(?:[ -]({'|'.join(_PARTS)})s?\b)?"
)


def with_digits(text: str) -> str:
    """Writes numerals as digits. In a text that has digits, only fractions are rewritten: 一共 is no number.

    >>> with_digits("三百五十"), with_digits("twenty-one")
    ('350', '21')
    """
    text = re.sub(rf"百分之({_ANY})", lambda found: f"{_chinese(found[1])}%", text)
    text = re.sub(rf"(?:({_ANY})又)?({_ANY})分之({_ANY})", _chinese_fraction, text)
    text = re.sub(r"(?i)^(?:(?:a )?half|一半)[.。]?$", "1/2", text)
    if not re.search(r"\d", text):
        text = re.sub(_CHINESE, _chinese_number, _NOT_NUMBERS.sub("_", text))
        text = _ENGLISH.sub(_english, re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), text))
    text = re.sub(r"(?<![\d.])(\d+)(?: and a half\b|个半(?![圆径球]))", r"\1.5", text)
    return re.sub(r"(?:负|\b(?:negative|minus) )(?=[\d(])", "-", text)


def _chinese_fraction(found: re.Match[str]) -> str:
    whole = f"{_chinese(found[1])}+" if found[1] else ""
    return f"({whole}{_chinese(found[3])}/{_chinese(found[2])})"


def _chinese_number(found: re.Match[str]) -> str:
    # A closing 万 stays, since the question may ask in 万.
    text = found[0]
    scale = text[-1] if text[-1] in "万亿" and not re.search("[万亿]", text[:-1]) else ""
    return _chinese(text.removesuffix(scale)) + scale


def _chinese(text: str) -> str:
    if text[0].isdigit():
        return text
    whole, _, places = text.partition("点")
    return str(_chinese_whole(whole)) + ("." + "".join(str(_DIGITS[digit]) for digit in places) if places else "")


def _chinese_whole(text: str) -> int:
    for mark, worth in (("亿", 10**8), ("万", 10**4), *reversed(_PLACES.items())):
        if mark in text:
            high, _, low = text.rpartition(mark)
            # 三百五 is 350, where 三百零五 is 305.
            rest = _DIGITS[low] * worth // 10 if low in _DIGITS else _chinese_whole(low)
            return (_chinese_whole(high) or 1) * worth + rest
    return int("".join(str(_DIGITS[digit]) for digit in text) or 0)


def _english(found: re.Match[str]) -> str:
    total = group = 0
    for word in re.split("[ -]", found[1]):
        if word in _GROUPS:
            total, group = total + group * _GROUPS[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _WORDS.get(word, 0)
    return decimal(Fraction(total + group)) + (f"/{_PARTS[found[2]]}" if found[2] else "")
