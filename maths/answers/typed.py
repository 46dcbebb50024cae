"""The one reader of answers: from text to typed parts, for the check, the grader and votes alike."""

import re
from dataclasses import replace
from functools import lru_cache

from kemrp.core.language import HAN
from kemrp.maths.answers.clock import find_clock
from kemrp.maths.answers.kinds import Expression, Kind, Ordered, Part, Quantity, Ratio, Relation, Remainder, Words
from kemrp.maths.answers.ranges import read_range, with_signs
from kemrp.maths.answers.stated_values import ANSWER_CHARACTERS, read_values
from kemrp.maths.answers.words import content_words
from kemrp.maths.limits import EQUATIONS
from kemrp.maths.text.formulas import Formula, calculate, parse_formula
from kemrp.maths.text.notation import plain
from kemrp.maths.text.numerals import with_digits
from kemrp.maths.tree import names_in
from kemrp.maths.units import read_unit, with_unit_words

REMAINDER = (
    r"(\d+) ?(?:\(?[^\W\d]{1,8}\)?)??,? ?(?:with (?:a )?)?"
    r"(?:(?<![a-z])r|rem\.?|remainder(?: of| is)?|余数?是?|\.{3,}) ?(\d+)"
)
_ASKS_FOR_TIME = re.compile(
    r"\bwhen (?:does|do|did|will|is|was|should|must)\b|what time|clock|[ap]\.?m\b|几[点时]|时刻|什么时"
)
_ASKS_FOR_RATIO = re.compile(r"ratio|proportion|odds|scale|之比|的比|比是|比例|比值|整数比|最简")
_INTRODUCTION = re.compile(r"^(?:(?:so|thus|therefore),? )?(?:the )?(?:final )?answer(?: is|:)+|^答案?[是为:]+", re.I)
_SEPARATOR = re.compile(r"[()\[\]]|[;\n、。或和]|,(?!\d{3}(?!\d))|(?<=\d{4}),|(?<!hundred )\band\b(?! a half)|\bor\b")
_NUMBERING = re.compile(r"(?:^|(?<=[\s,;]))\(?([a-h1-9])\) ?(?=[^-+*/^:,;)\s]|-\d)")
_LABEL = re.compile(
    r"(\([a-z], ?[a-z](?:, ?[a-z])?\)|[^\W\d][\w ']{0,40}?(?:\([a-z]\))?) ?(?:=|:(?!\S)|(?<=[^\0-~]):) ?"
)
_PROSE = re.compile(rf"(?:(?!sqrt|cbrt)[A-Za-z']{{3,}}|is|of|to|be|it|so|{HAN.pattern}|[ :])*")
_COUNTED = re.compile(
    r"$|[^\w]|[个只本棵条张辆件名位台头朵支根块颗粒匹把份次岁人倍页盒箱袋瓶组排段种道题筐桶层圈折成万亿]"
)
_DEEPEST = 3


def read_answer(text: str, problem: str = "") -> tuple[Part, ...]:
    """The answer's parts, in order. The problem settles whether `2:30` is a time or a ratio.

    >>> [type(part.readings[0]).__name__ for part in read_answer("3 km, 2:30 pm, 2x + 1, (1, 2), 7 R 2")]
    ['Quantity', 'Clock', 'Expression', 'Ordered', 'Remainder']
    """
    asks = _ASKS_FOR_TIME.search(problem.lower()), _ASKS_FOR_RATIO.search(problem.lower())
    return _read(text, "time" if asks[0] and not asks[1] else "ratio" if asks[1] and not asks[0] else "")


def numbers_in(answer: str, problem: str = "") -> list[Quantity]:
    """The answer's numbers, if it is nothing but numbers with their units and labels."""
    quantities = [part.quantity for part in read_answer(answer, problem)]
    return [quantity for quantity in quantities if quantity] if all(quantities) else []


@lru_cache(1024)  # Grading reads one answer again for each option, and a vote for each other answer.
def _read(text: str, asked: str) -> tuple[Part, ...]:
    if len(text) > ANSWER_CHARACTERS:
        return (Part((Words(text),)),)
    text = re.sub(r"\\begin\{[pb]matrix\}([^{]*(?:\{[^{]*){0,40}?)\\end\{[pb]matrix\}", _matrix_as_tuple, text)
    text = re.sub(
        r"^(?:\\left)?\\?\{(?:[a-z] ?(?:\||\\mid|:))?([^\n]*?)(?:\\right)?\\?\}$",
        _unbraced,
        re.sub(r"^\$+([^$]+)\$+$", r"\1", text.strip()),
    )
    text = _INTRODUCTION.sub("", plain(with_unit_words(text))).strip(" .。")
    return tuple(_parts(text, asked, depth=0)) or (Part((Words(text),)),)


def _matrix_as_tuple(found: re.Match[str]) -> str:
    return "(" + ", ".join(re.split(r"\\\\|&", found[1])) + ")"


def _unbraced(found: re.Match[str]) -> str:
    """The members of a set, unless the braces belong apart, as in `{x}^{2}`."""
    return found[0] if re.match(r"[^{]*\}", found[1]) else found[1]


def _parts(text: str, asked: str, depth: int) -> list[Part]:
    if (whole := read_range(with_signs(text))) and re.search(r"[<>]|!=|\b(?:cup|in)\b|[∪∈U]", text):
        return [Part((whole,))]
    if found := re.fullmatch(rf"(\D*){REMAINDER}(\D*)", text, re.IGNORECASE):
        return [Part((Remainder(int(found[2]), int(found[3])),))]
    parts: list[Part] = []
    remarks = frozenset[str]()
    for label, clause in _clauses(text)[: EQUATIONS + 1]:
        read = _clause(clause, asked, depth)
        remarks |= frozenset() if read else content_words(clause)
        parts += [replace(part, words=part.words | label) for part in read or [Part((Words(clause),))] * bool(label)]
    return [replace(part, words=part.words | remarks) for part in parts]


def _clauses(text: str) -> list[tuple[set[str], str]]:
    """Cut at each `(a)` or `(1)`, which is kept as a label, and at each separator outside brackets."""
    numbered = list(_NUMBERING.finditer(text))
    labels = "".join(found[1] for found in numbered)
    if len(labels) < 2 or labels not in "abcdefgh 123456789":
        return [(set(), clause) for clause in _cut(text)]
    ends = [found.start() for found in numbered[1:]] + [len(text)]
    return [
        ({f"part {number}"}, clause)
        for number, (found, end) in enumerate(zip(numbered, ends, strict=True), 1)
        for clause in _cut(text[found.end() : end])
    ]


def _cut(text: str) -> list[str]:
    clauses, start, depth = [], 0, 0
    for found in _SEPARATOR.finditer(text):
        if found[0] in "([" or found[0] in ")]":
            depth = max(0, depth + (1 if found[0] in "([" else -1))
        elif not depth:
            clauses.append(text[start : found.start()])
            start = found.end()
    clauses = [clause.strip(" .") for clause in (*clauses, text[start:])]
    signed = [[each.replace("±", sign) for sign in "+-"] if "±" in each else [each] for each in clauses if each]
    return [clause for group in signed for clause in group]


def _clause(clause: str, asked: str, depth: int) -> list[Part]:
    """Empty if it has no value."""
    labelled = _LABEL.match(clause)
    value = clause[labelled.end() :] if labelled else clause
    # The roots x_1 and x_2 have no order, so they are no labels.
    words = content_words(re.sub(r"^[a-z]_?\d$|\(.*", "", labelled[1])) if labelled else frozenset()
    if readings := [*_timed(value, asked), *_bracketed(value, asked, depth)]:
        return [Part((*readings, *(each.readings[0] for each in _quantities(value) if "时" in value[-1:])), words)]
    if found := re.fullmatch(rf"\D*{REMAINDER}\D*", value, re.IGNORECASE):
        return [Part((Remainder(int(found[1]), int(found[2])),), words)]
    algebra, bound = _algebra(clause), _bound(value)
    is_unit = re.fullmatch(r"[-\d ./,()+]+[A-Za-z].*", value) and _is_number_and_unit(value)
    if algebra and not is_unit and not (labelled and not (parse_formula(value) or Formula((), ())).names):
        return [Part(tuple(algebra), words if len(algebra) > 1 else frozenset())]
    if bound and not re.search(r"least|most|至|最", value):
        return [Part(tuple(bound), words)]
    parts = _quantities(value if labelled and "=" not in value else clause)
    if len(parts) == 1:
        return [Part((*parts[0].readings, *algebra, *bound), parts[0].words | words)]
    return [replace(part, words=part.words | words) for part in parts[:1]] + parts[1:]


def _is_number_and_unit(text: str) -> bool:
    """`5 m` and `5m` are lengths before they are products."""
    rest = text.lstrip("-0123456789 ./,()+")
    return read_unit(rest)[1] == len(rest) and bool(re.search(r"[\d)] *$", text.removesuffix(rest)))


def _timed(text: str, asked: str) -> list[Kind]:
    """The text as a time of day, a ratio, or either."""
    readings: list[Kind] = []
    if (time := find_clock(text)) and not re.search(r"\d", text.replace(time[1][0], "").rpartition("=")[2]):
        readings.append(time[0])
        if asked == "time" or not re.fullmatch(r"[1-9]\d?:(?!00)[\d:]+", time[1][0].strip()):
            return readings
    middle = re.sub(
        r"(?<=\d) ?(?:to|比) ?(?=\d)" if asked == "ratio" else "比", ":", _without_prose(text.split("=")[-1])
    )
    terms = [calculate(term) for term in middle.split(":")]
    if len(terms) > 1 and all(terms):
        return [*(readings if asked != "ratio" else []), Ratio(tuple(term for term in terms if term))]
    return readings


def _bracketed(text: str, asked: str, depth: int) -> list[Kind]:
    """The text as a tuple, an interval, or either."""
    text = re.sub(r"^[A-Z]'? ?(?=\()", "", _without_prose(text))
    readings: list[Kind] = []
    if depth < _DEEPEST and re.fullmatch(r"\(.*\)|\[.*\]", text):
        # Brackets show that `(1,200)` has two values, unless its author puts a space between values.
        clauses = _cut(text[1:-1] if ", " in text else text[1:-1].replace(",", ", "))
        parts = [_parts(clause, asked, depth + 1) for clause in clauses]
        if len(parts) > 1 and all(len(each) == 1 for each in parts):
            readings.append(Ordered(tuple(each[0] for each in parts)))
    interval = read_range(text) if text[:1] in "([" and "<" not in text and ">" not in text else None
    return [*readings, interval] if interval else readings


def _algebra(text: str) -> list[Kind]:
    """`y = 2x` is an equation, and also the expression `2x` with a label."""
    text = re.sub(r"^[fgh]\([a-z]\) ?=", "y =", _without_prose(text))
    if (
        not (formula := parse_formula(text))
        or not formula.names
        or re.fullmatch(r"\(?[A-Ea-e]\)?|\d+ ?[xX] ?\d+", text)
    ):
        return []
    sides, signs = formula
    if not signs:
        return [Expression(sides[0])]
    if set(signs) != {"="}:
        return [read_range(text) or (Relation(formula) if len(signs) == 1 else Words(text))]
    is_solved = _LABEL.match(text) and names_in(sides[-1]) and not names_in(sides[0]) & names_in(sides[-1])
    return [Relation(Formula((sides[0], sides[-1]), ("=",))), *([Expression(sides[-1])] if is_solved else [])]


def _bound(text: str) -> list[Kind]:
    """A bound in words or signs, such as `more than 5 apples`."""
    found = re.fullmatch(r"[^\d<>]*?((?:[<>]=?|!=) *-?[\d(][\d./()]*)\D*", with_signs(text))
    return [bound] if found and (bound := read_range(found[1])) else []


def _without_prose(text: str) -> str:
    """The mathematics between a sentence's opening and closing words."""
    opening, closing = _PROSE.match(text), re.search(rf"(?: [a-z]{{3,}}| [kcm][mg]|{HAN.pattern}){{1,6}}$", text)
    start = opening.end() if opening and not text[opening.end() :].startswith(tuple("=+*/^")) else 0
    if start and text[start - 1].isascii() and text[start - 1] not in " :":  # It is the name of a function.
        start = 0
    return text[start : closing.start() if closing and "infty" not in closing[0] else None].strip()


def _quantities(text: str) -> list[Part]:
    written, text = text, with_digits(text)
    numbers, places, end = read_values(text), list[tuple[int, int]](), len(text)
    for number in reversed(numbers):
        start = text.rfind(number.text, 0, end)
        places.insert(0, (start, start + len(number.text)) if start >= 0 else (end, end))
        end = places[0][0]
    parts: list[Part] = []
    labels_lead, before = bool(places and content_words(text[: places[0][0]])), text[: places[0][0]] if places else ""
    for number, (_, end), (following, _) in zip(numbers, places, [*places[1:], (len(text), 0)], strict=False):
        after = text[end:following]
        units, length = read_unit(after)
        in_characters = HAN.search(written) and not re.search(r"\d", written)
        if in_characters and (after[length:].startswith("形") or not (units or _COUNTED.match(after))):
            return []  # The numeral is part of a word, as in 三角形 and 二班.
        is_last = following == len(text)
        own = after[length:] if is_last or not labels_lead else ""
        parts.append(Part((Quantity(number, units),), content_words(f"{re.sub(r'.*=.*=', '', before)} {own}")))
        before = after[length:] if labels_lead else ""
    return parts
