"""Answers in words, and the words around a number."""

import re

from kemrp.core.language import HAN
from kemrp.maths.answers.stated_values import bare_text
from kemrp.maths.text.numerals import with_digits

# In each row, the choices exclude one another. The spellings of one choice are joined by /.
_CHOICES = [
    "yes/true/correct/是/是的/对/正确/能/可以/够/会 no/false/incorrect/否/不是/不对/错/错误/不能/不可以/不够/不会",
    "monday/mon/星期一/周一 tuesday/tue/星期二/周二 wednesday/wed/星期三/周三 thursday/thu/星期四/周四 "
    "friday/fri/星期五/周五 saturday/sat/星期六/周六 sunday/sun/星期日/星期天/周日",
    "january february march april may june july august september october november december",
    "gain/profit/盈利/赚 loss/亏损/亏/赔",
    "more/increase/higher/greater/rise/faster/多/增加/提高/上升 "
    "less/fewer/decrease/lower/fall/slower/少/减少/降低/下降",
    "north/北 south/南 east/东 west/西 northeast/东北 northwest/西北 southeast/东南 southwest/西南",
    "odd/奇数 even/偶数",
    "prime/质数/素数 composite/合数",
    "acute/锐角 right/直角 obtuse/钝角",
    "red/红 blue/蓝 green/绿 yellow/黄 white/白 black/黑",
    "first second third fourth fifth",
    "甲 乙 丙 丁",
    "a b c d e",
]
_MEANINGS = {
    spelling: (row, choice.partition("/")[0])
    for row, choices in enumerate(_CHOICES)
    for choice in choices.split()
    for spelling in choice.split("/")
}
_ENGLISH_FILLERS = (
    "the an it its is are was were be been will would can on in at of to for by and so thus therefore answer final "
    "he she they we there has have had total all altogether left remain remaining about approximately approx around "
    "exactly only each per get need take cost unit times equal that this option choice"
)
_FILLERS = {
    *_ENGLISH_FILLERS.split(),
    *"答案是为有的了共一总还剩下余需要可以能约大所因此即个只本棵条张辆件名位台头朵支根块颗粒匹把份次岁每选",
}
_CHINESE_CHOICES = sorted((name for name in _MEANINGS if not name.isascii() and name not in _FILLERS), key=len)
_WORD = re.compile(rf"{'|'.join(reversed(_CHINESE_CHOICES))}|{HAN.pattern}|[^\W\d_]+")
_NEGATION = re.compile(r"\b(?:not|no|never|neither)\b|n't|[不没非无]", re.IGNORECASE)


def content_words(text: str) -> frozenset[str]:
    """The words and Chinese characters that may tell one answer from another.

    >>> sorted(content_words("There are more boxes, 一共有鸡"))
    ['box', 'more', '鸡']
    """
    words = (word.lower() for word in _WORD.findall(re.sub(r"\ba (?=[a-z])|^A (?=[a-z]{3})|'s\b|可以|一共", "", text)))
    singular = (word if word in _MEANINGS else re.sub(r"(?<=[sxh])es$|(?<=\w[^s])s$", "", word) for word in words)
    return frozenset(_MEANINGS.get(word, (0, word))[1] for word in singular if word not in _FILLERS)


def words_agree(first: frozenset[str], second: frozenset[str]) -> bool | None:
    """For the words around two equal numbers: one side may say less, but not something else."""
    if first <= second or second <= first:
        return True
    rows = [{_MEANINGS[word][0] for word in words if word in _MEANINGS} for words in (first - second, second - first)]
    return False if rows[0] & rows[1] else None


def same_words(first: str, second: str) -> bool | None:
    """For answers with no value. Only a person can tell whether other words mean the same."""
    texts = [bare_text(text).strip("()[]:") for text in (first, second)]
    if texts[0] == texts[1] or with_digits(texts[0]) == with_digits(texts[1]):
        return True
    if all(text in _MEANINGS for text in texts):
        (row, one), (other_row, other) = (_MEANINGS[text] for text in texts)
        return one == other if row == other_row else None
    if any(re.search(r"[\d+*/^=<>]", text) for text in texts):
        return None
    words = [content_words(_NEGATION.sub(" ", text)) for text in (first, second)]
    if bool(_NEGATION.search(first)) != bool(_NEGATION.search(second)):
        return False if words[0] == words[1] else None
    if len(words[0] ^ words[1]) == 0:  # In another order, `A beats B` says something else.
        orders = [[content_words(word) for word in _WORD.findall(text)] for text in (first, second)]
        return True if words[0] and list(filter(None, orders[0])) == list(filter(None, orders[1])) else None
    are_names = all(re.fullmatch(r"[A-Z][a-z]+\.?", text.strip()) for text in (first, second))
    differing = [pair for pair in zip(*texts, strict=False) if pair[0] != pair[1]]
    one_character_apart = HAN.search(texts[0]) and len(texts[0]) == len(texts[1]) and len(differing) == 1
    return False if are_names or one_character_apart or words_agree(*words) is False else None
