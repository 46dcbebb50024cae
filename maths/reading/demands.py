"""The form in which a question asks for its answer."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from kemrp.core.errors import InputError
from kemrp.maths.lexer.lex import lex
from kemrp.maths.lexer.measures import unit_at
from kemrp.maths.lexer.tokens import Token
from kemrp.maths.units import Unit

Want = Literal[
    "worked out", "simplest", "mixed", "improper", "fraction", "decimal", "percent", "standard", "ratio", "exact",
    "expanded", "factorised", "product", "12-hour", "24-hour", "words", "digits", "with unit",
    "rounded", "estimated", "in order", "explained", "rewritten",
]  # fmt: skip
_CUES: dict[Want, str] = {
    "simplest": "simplest|simplify|simplified|lowest terms|reduce|cancel|collect|最简|化简|约分|合并同类项",
    "mixed": "mixed number|mixed numbers|mixed fraction|带分数",
    "improper": "improper|top heavy|假分数",
    "fraction": "a fraction|what fraction|as fractions|分数表示|成分数|为分数|几分之几|最简分数|填分数",
    "decimal": "a decimal|as decimals|decimal form|小数表示|成小数|为小数|小数是|填小数",
    "percent": "a percent|a percentage|what percent|what percentage|the percent|the percentage|as percentages"
    "|百分之几|百分数|百分之多少",
    "standard": "standard form|scientific notation|科学记数法|科学计数法",
    "ratio": "the ratio|a ratio|整数比|的比是",
    "exact": "in terms of π|in terms of pi|exact|surd|保留π|含π|保留根号",
    "expanded": "expand|multiply out|remove the brackets|展开|去括号",
    "factorised": "factorise|factorize|factor|因式分解|分解因式",
    "product": "product of|prime factorization|prime factorisation|index form|a power|single power|分解质因数|幂的形式",
    "12-hour": "12 hour|12时计时法|普通计时法",
    "24-hour": "24 hour|24时计时法|24小时制",
    "words": "in words|读作|读出",
    "digits": "in digits|in figures|in numerals|写作",
    "with unit": "the unit|the units|with units|include units|带单位|写单位|写上单位",
    "rounded": "round|rounded|nearest|decimal place|decimal places|dp|d p|significant|sf|s f|保留|精确到|四舍五入"
    "|省略|近似数",
    "estimated": "estimate|estimating|approximately|approximate|approx|roughly|about how|估|大约|约是|约为|约有",
    "in order": "in order|order these|order the|order from|ascending|descending|smallest first|largest first|arrange"
    "|least to greatest|greatest to least|smallest to|largest to|从小到大|从大到小|排列|排序",
    "explained": "explain|why|reason|justify|show that|prove|为什么|理由|说明|证明",
    "rewritten": "write|express|rewrite|convert|change into|in the form|as a|as an|equivalent|写成|改写|化成|化为|表示"
    "|换算|通分",
    "worked out": "worked out|work out|calculate|evaluate|计算",
}
_SHORT_NAMES: dict[str, Want] = {"percentage": "percent", "%": "percent", "factorized": "factorised"}
_SHORT_NAMES |= {"factored": "factorised", "order": "in order", "ordered": "in order", "顺序": "in order"}
_SHORT_NAMES |= {"unit": "with unit", "units": "with unit", "单位": "with unit"}
_SHORT_NAMES |= {"小数": "decimal", "分数": "fraction", "比": "ratio"}
_SURELY_AN_ESTIMATE = "estimate|estimating|估"
_PLACE_WORDS, _MOST_PLACES = ("dp", "d", "decimal", "位"), 20
_ANY_FORM = ("any", "none", "任意", "不限")
_STRICT_UNIT = "answer in|answers in|convert|express|write|into|作单位|为单位|换算|化成|改写"
_PLACES = {
    "whole": 0,
    "integer": 0,
    "整数": 0,
    "tenth": 1,
    "十分位": 1,
    "hundredth": 2,
    "百分位": 2,
    "ten": -1,
    "hundred": -2,
    "thousand": -3,
}


@dataclass(frozen=True)
class Demand:
    wants: frozenset[Want] = frozenset()
    unit: tuple[Unit, ...] = ()
    """The unit that the answer must be in."""
    precision: Fraction | None = None
    """What the teacher's `form` rounds to."""
    is_the_teachers: bool = False
    """It was named and not read, so it holds even where the key has another form."""


class Wording:
    """A text in which to look for phrases."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFKC", text).lower()
        self._words = " ".join(["", *"".join(each if each.isalnum() else " " for each in text).split(), ""])

    def has(self, phrases: str) -> bool:
        """Whether it holds one of the phrases, which are joined by |."""
        return any((f" {each} " if each.isascii() else each) in self._words for each in phrases.split("|"))


def demand_in(wording: Wording, ask: Wording, asked_unit: tuple[Unit, ...]) -> Demand:
    wants = {want for want, cues in _CUES.items() if (ask if want in ("rewritten", "explained") else wording).has(cues)}
    if "rounded" in wants and not wording.has(_SURELY_AN_ESTIMATE):  # `About` then only announces the rounding.
        wants.discard("estimated")
    return Demand(frozenset(wants), asked_unit if ask.has(_STRICT_UNIT) else ())


def named_demand(form: str) -> Demand:
    """From a teacher's `form`, such as `simplest, mixed`, `2 dp` or `cm`. `any` accepts every form."""
    names = filter(None, map(str.strip, form.lower().replace("，", ",").replace(";", ",").split(",")))
    demands = list(map(_named, names))
    return Demand(
        frozenset(want for each in demands for want in each.wants),
        tuple(unit for each in demands for unit in each.unit),
        next((each.precision for each in demands if each.precision), None),
        is_the_teachers=True,
    )


def _named(name: str) -> Demand:
    wording, tokens = Wording(name), lex(name).tokens
    if precision := _precision(wording, tokens):
        return Demand(frozenset(["rounded"]), precision=precision)
    wants = {want for want, cues in _CUES.items() if wording.has(f"{want.replace('-', ' ')}|{cues}")} - {"rewritten"}
    wants |= {_SHORT_NAMES[name]} if name in _SHORT_NAMES else set()
    if wants or name in _ANY_FORM:
        return Demand(frozenset(wants))
    if unit := next(filter(None, (unit_at(tokens, place)[0] for place in range(len(tokens)))), ()):
        return Demand(unit=unit)
    known = ", ".join(want for want in _CUES if want != "rewritten")
    raise InputError(f"The form {name!r} is not known. Use any, a unit, a rounding such as 2 dp, or: {known}.")


def _precision(wording: Wording, tokens: Sequence[Token]) -> Fraction | None:
    """From `2 dp`, 两位小数 or `nearest ten`."""
    counts = [one.quantity.value for one, other in pairwise(tokens) if one.quantity and other.text in _PLACE_WORDS]
    places = [int(count) for count in counts if count < _MOST_PLACES]
    places += [count for word, count in _PLACES.items() if wording.has(word)]
    return Fraction(10) ** -places[0] if places else None
