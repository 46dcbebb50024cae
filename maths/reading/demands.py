"""The form in which a question asks for its answer."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from kemrp.core.errors import InputError
from kemrp.maths.lexer.lex import lex
from kemrp.maths.lexer.measures import unit_at
from kemrp.maths.lexer.tokens import Token, at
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
    "fraction": "a fraction|what fraction|as fractions|分数表示|成分数|为分数|几分之几|最简分数",
    "decimal": "a decimal|as decimals|decimal form|小数表示|成小数|为小数|小数是",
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
    "rewritten": "write|express|rewrite|convert|change|in the form|as a|as an|equivalent|写成|改写|化成|化为|表示"
    "|换算|通分",
    "worked out": "worked out|work out|calculate|evaluate|计算",
}
_ANY_FORM = ("any", "none", "任意", "不限")
_STRICT_UNIT = "answer in|answers in|convert|change|express|write|into|作单位|为单位|换算|化成|改写"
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
        self._words = " ".join("".join(each if each.isalnum() else " " for each in f"^{text}").split()).join("  ")

    def has(self, phrases: str) -> bool:
        """Whether it holds one of the phrases, which are joined by |."""
        return any((f" {each} " if each.isascii() else each) in self._words for each in phrases.split("|"))


def demand_in(wording: Wording, ask: Wording, asked_unit: tuple[Unit, ...]) -> Demand:
    wants = frozenset(
        want for want, cues in _CUES.items() if (ask if want in ("rewritten", "explained") else wording).has(cues)
    )
    return Demand(wants, asked_unit if ask.has(_STRICT_UNIT) else ())


def named_demand(form: str) -> Demand:
    """From a teacher's `form`, such as `simplest, mixed`, `2 dp` or `cm`. `any` accepts every form."""
    demand = Demand(is_the_teachers=True)
    for name in filter(None, map(str.strip, form.lower().replace("，", ",").replace(";", ",").split(","))):
        wording, tokens = Wording(name), lex(name).tokens
        wants = {want for want, cues in _CUES.items() if wording.has(f"{want.replace('-', ' ')}|{cues}")} - {
            "rewritten"
        }
        wants |= _short_names(name)
        unit = next(filter(None, (unit_at(tokens, place)[0] for place in range(len(tokens)))), ()) if not wants else ()
        if not (wants or unit or name in _ANY_FORM):
            known = ", ".join(want for want in _CUES if want != "rewritten")
            raise InputError(f"The form {name!r} is not known. Use any, a unit, a rounding such as 2 dp, or: {known}.")
        precision = _precision(wording, tokens) if "rounded" in wants else None
        wants -= {"decimal"} if precision else set()
        demand = replace(
            demand, wants=demand.wants | wants, unit=unit or demand.unit, precision=precision or demand.precision
        )
    return demand


def _short_names(name: str) -> set[Want]:
    names: dict[str, Want] = {
        "percentage": "percent",
        "%": "percent",
        "factorized": "factorised",
        "factored": "factorised",
    }
    names |= {
        "order": "in order",
        "ordered": "in order",
        "unit": "with unit",
        "units": "with unit",
        "单位": "with unit",
    }
    names |= {"小数": "decimal", "分数": "fraction", "比": "ratio", "顺序": "in order"}
    return (
        {names[name]}
        if name in names
        else {"rounded"}
        if name.rstrip("0123456789 ") != name or name.endswith(("dp", "位小数"))
        else set()
    )


def _precision(wording: Wording, tokens: Sequence[Token]) -> Fraction | None:
    places: Iterable[int] = [places for word, places in _PLACES.items() if wording.has(word)]
    counts = (
        token.quantity.value
        for place, token in enumerate(tokens)
        if token.quantity and at(tokens, place + 1).text in ("dp", "d", "decimal", "位")
    )
    found = next(iter([*places, *(int(count) for count in counts if count < 20)]), None)
    return None if found is None else Fraction(10) ** -found
