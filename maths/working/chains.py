"""Finds the calculations among the words of each step.

Reading is generous, since a calculation that comes out true was surely read as it was meant. Every liberty that is
taken is noted, since one that comes out false may only have been misread.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise, takewhile
from typing import NamedTuple

from kemrp.core.language import HAN
from kemrp.maths.answers.typed import REMAINDER
from kemrp.maths.text.formulas import parse_formula, value_of, variables_in
from kemrp.maths.text.tokens import is_function
from kemrp.maths.tree import Node, Number
from kemrp.maths.units import Unit, mixes_units, read_unit
from kemrp.maths.working.steps import ROUGHLY, in_symbols

NUMBER = r"[1-9]\d{0,2}(?:,\d{3})++(?!\d)(?:\.\d++)?|\d++(?:\.\d++)?|(?<![\w.])\.\d++"
_TOKEN = re.compile(
    rf" ?(?:(?P<number>\d++,\d\d?(?![\d,])|{NUMBER})"
    rf"|(?P<word>(?:{HAN.pattern})++|[^\W\d]++\d*+(?:'s?|-(?=[a-z]{{3}}))?)"
    rf"|(?P<other>=>|->|\.\.\.)|(?P<relation><=|>=|[=<>{ROUGHLY}])|(?P<operator>//|[-+*/^±]|(?<=[\d)]) ?:(?= ?[\d(]))"
    r"|(?P<open>[(\[])|(?P<close>[)\]%]|(?<=\d)!(?= ?[-+*/=)]))|(?P<stop>\S))"
)
_NEW_CLAUSE = re.compile(
    r"and|or|so|then|thus|hence|therefore|but|because|since|which|that|if|when|while|where|means|leaving"
    r"|.*(?:所以|因此|则|即|或|那么).*"
)
_GIVES = re.compile(
    r",? (?:(?:which|that|this) )?(?:is|are|gives(?: us)?|makes|leaves|(?:we|to) get|results? in|resulting in"
    r"|for a total of|total(?:s|l?ing)|giving|simplifies to) (?=\d)"
)
_CHANGES_A_NUMBER = re.compile(
    r"dozens?|hundreds?|thousands?|\w*illions?|lakhs?|crores?|k|half|halves|twice|thrice|doubled?|tripled?|quarters?|thirds?"
    r"|(?:four|fif|six|eigh|ten)ths?|th|rd|st|nd|pairs?|percent|[ap]m|pts?|remainder|r|rem|mod|log\d*|root|base|parts?"
    r"|.*[万亿千百折成半倍余点].*"
)
_JOINS = re.compile(r"of|times|plus|minus|by|over|than|from|x|root|negative|square|log\d*|ln|.*[的加减乘除比]")
_NOT_A_CLAIM = re.compile(
    r"\?|!=|n't|\b(?:not|false|incorrect|wrong|impossible|contradict\w*|try|check|verify|whether)\b|不|是否|吗|矛盾",
    re.I,
)
_SUPPOSES = re.compile(r"\b(?:let|if|when|suppose|assum\w+|try|case|define)\b|设|若|如果|当|令", re.IGNORECASE)
_CLOCK = re.compile(r"(?<![\d.])[012]?\d ?: ?[0-5]\d(?![\d.])|\d ?[ap]\.?m\b|o'clock|\d[时点]", re.IGNORECASE)
_DIVISION_WITH_REMAINDER = re.compile(rf"(/ ?(\d{{1,20}})[^\d=]{{0,20}}= ?){REMAINDER}", re.IGNORECASE)
_UNKNOWN_SYMBOL = re.compile(
    r"\\(?!(?:[dt]?frac|times|div|cdot|sqrt|left|right|text|math|boxed|pi|circ|approx|q?quad|therefore|because"
    r"|Rightarrow|rightarrow|implies|[lg]eq?|[lc]?dots|sin|cos|tan|pm|displaystyle|alpha|beta|theta))[A-Za-z]"
)
_EQUATION_NUMBER = re.compile(r"(?:^|[-+] ?)\(\d\)|^\d+\(\d+\)$")
_VALUES = ("number", "variable", "close")
_MOST_WORDS = 6


class _Token(NamedTuple):
    kind: str
    text: str
    """With the space before it, if there is one."""
    doubtful: bool = False
    units: tuple[Unit, ...] = ()
    """What the unit after it may mean."""

    @property
    def word(self) -> str:
        return self.text.strip().lower()


@dataclass(frozen=True)
class Side:
    text: str
    tree: Node
    value: Fraction | None
    """None if it has a variable."""
    step: int
    sure: bool
    """It was read whole, and no word was dropped that may change it."""
    units: tuple[Unit, ...] = ()
    """Those of the whole side, if only its end has a unit."""


@dataclass
class Chain:
    """Sides with a sign between each two, perhaps over several steps."""

    sides: list[Side]
    signs: list[str]
    supposed: bool = False
    """It follows a word such as `let` or `if`."""
    divisor: int | None = None
    """Set if it ends in a quotient with a remainder, which is read as `quotient + remainder / divisor`."""


def chains_in(steps: Sequence[str], problem: str = "") -> list[Chain]:
    """The chains of all steps, in order. A step that starts with `=` goes on from the one before.

    >>> [[side.text for side in chain.sides] for chain in chains_in(["So 4 jars * $3 a jar", "= $12 in all."])]
    [['4 * 3', '12']]
    """
    lines = [in_symbols(step) for step in steps]
    variables = _lone_letters("\n".join([in_symbols(problem), *lines]))
    chains: list[Chain] = []
    has_decimal_commas = any(re.search(r"\d,\d\d?(?![\d,])", line) for line in lines)
    unfinished, subject = None, ""
    for number, (step, line) in enumerate(zip(steps, lines, strict=True)):
        name, equals, rest = line.partition("=")
        if unfinished and equals and len(name) > 2 and name.lower() == subject:  # `Cost = 3 * 4`, then `Cost = 12`.
            line = f"={rest}"
        goes_on = line.startswith(("=", ROUGHLY))
        units = f"{steps[number - 1]} {step}" if goes_on else step
        sure = not (
            mixes_units(units) or _UNKNOWN_SYMBOL.search(step) or _CLOCK.search(line) or _NOT_A_CLAIM.search(line)
        )
        sure = sure and not (has_decimal_commas and re.search(r"\d,\d{3}", line))
        if _adds_unlike_units(line):
            line = ""
        division = _DIVISION_WITH_REMAINDER.search(line)
        line = _DIVISION_WITH_REMAINDER.sub(r"\1(\3+\4/\2)", line)
        found = list(_chains(_without_words(_tokens(line, variables)), number, sure, unfinished if goes_on else None))
        supposes = bool(_SUPPOSES.search(line))
        for chain, _ in found:
            chain.supposed = chain.supposed or supposes
            if division and chain.sides[-1].text == f"({division[3]}+{division[4]}/{division[2]})":
                chain.divisor = int(division[2])
            if any(_are_unequal_numbers(*pair) for pair in pairwise(chain.sides)):  # Its sign means something else.
                chain.sides = [replace(side, sure=False) for side in chain.sides]
            chains += [chain] * (chain is not unfinished)
        unfinished = found[-1][0] if found and found[-1][1] else None
        is_open = unfinished and re.search(r"[\d)%] ?[-+*/^]", unfinished.sides[-1].text)
        subject = (name.lower() or subject) if is_open and not re.search(r"[-+*/^]|\d ?$", name) else ""
    return chains


def _are_unequal_numbers(one: Side, other: Side) -> bool:
    return isinstance(one.tree, Number) and isinstance(other.tree, Number) and one.value != other.value


def _lone_letters(text: str) -> set[str]:
    """The letters that are surely variables, so that `5m` is no length and `2 x` no sign of multiplication."""
    before = re.findall(r"(?<![\w/'.)%])(?<![\d/)%] )([A-Za-z])(?= ?[-+*=<>])", text)
    return {*before, *re.findall(r"(?:[-+*=] ?|[Ll]et |设)([b-zB-HJ-Z])(?![A-Za-z'])", text)}


def _adds_unlike_units(line: str) -> bool:
    """`2 hours + 30 minutes = 32` must not pass for right."""
    return any(
        mixes_units(each[0])
        for each in re.finditer(r"(?<![*/] )(?<![\d.*/])\d[^-+*/=,]{1,20}[-+] ?[\d.]++[^-+*/=,]{1,12}+(?=[-+=])", line)
    )


def _tokens(line: str, variables: set[str]) -> list[_Token]:
    line = re.sub(r"(?<=[^\W\d_]{2})-(?=\d)|(?<=\d)-(?=[a-z]{3})(?!sqrt)", " ~", line)
    tokens: list[_Token] = []
    position = 0
    while found := _TOKEN.match(line, position):
        kind, text, position = found.lastgroup or "", found[0], found.end()
        if tokens and (gives := _GIVES.match(line, found.start())) and _has_operation(tokens):
            tokens.append(_Token("relation", " =", doubtful=tokens[-1].kind == "word" or gives[0] != " is "))
            position = gives.end()
        elif kind == "number" and re.search(r",\d\d?$", text):  # A decimal comma, or two numbers.
            tokens.append(_Token(kind, text.replace(",", "."), doubtful=True))
        elif kind == "word":
            tokens.append(_word(text, tokens[-1] if tokens else _Token("stop", ""), line[position:][:20], variables))
        else:
            units = read_unit(line[position:][:40])[0] if kind in _VALUES else ()
            tokens.append(_Token(kind, text.replace(",", "") if kind == "number" else text, units=units))
    return tokens


def _has_operation(tokens: Sequence[_Token]) -> bool:
    """Whether an operator has come since the last sign or stop. Only then is `is` a sign."""
    kinds = (token.kind for token in reversed(tokens[-40:]) if token.kind in ("operator", "relation", "stop"))
    return next(kinds, "") == "operator"


def _word(text: str, before: _Token, after: str, variables: set[str]) -> _Token:
    word = text.strip()
    if is_function(word) and (after.startswith("(") or word in ("sqrt", "cbrt", "sin", "cos", "tan")):
        return _Token("function", text)
    if word in ("x", "X") and word not in variables and before.kind != "stop" and re.match(r" \(", after):
        return _Token("operator", " *")
    if word == "pi" or (word in variables and not (word in "aA" and re.match(" [a-z]{2}", after))):
        return _Token("variable", text)
    is_unit = read_unit(word)[1] == len(word) and (before.kind in _VALUES or before.word in ("/", "("))
    is_english = word in "aAI" and (re.match(" [a-z]", after) or text == " a")
    is_scale = word in "kKrR" and before.kind == "number"
    return _Token("variable" if variables_in(word) and not (is_unit or is_english or is_scale) else "word", text)


def _without_words(tokens: list[_Token]) -> list[_Token]:
    """Drops the units and remarks that follow a value inside a calculation."""
    kept: list[_Token] = []
    position = 0
    while position < len(tokens):
        follows_value = bool(kept) and kept[-1].kind in _VALUES
        end = _end_of_words(tokens, position) if follows_value else position
        words = [token.word for token in tokens[position:end] if token.kind == "word"]
        is_label = bool(kept) and kept[-1].kind == "operator" and (label := _label_length(tokens, position))
        if is_label:  # As in `6 + Bobby's 5`.
            kept[-1], position = kept[-1]._replace(doubtful=True), position + label
            continue
        goes_on = end == len(tokens) or tokens[end].kind in ("operator", "relation") or tokens[end].word in ")]"
        if words and goes_on:
            has_numbers = any(token.kind == "number" for token in tokens[position:end]) and len(words) > 1
            has_numbers = has_numbers or bool(re.search(r"[a-z]{4}\d", words[-1]))
            # In `a = 5 for Ann and Bob's share = 7`, the words may begin another statement.
            is_result = re.search(r"=[^-+*=]*$", "".join(token.word for token in kept[-8:]))
            restarts = (
                is_result
                and (len(words) > 2 or words[0] == "of")
                and end < len(tokens)
                and tokens[end].kind == "relation"
            )
            if has_numbers or restarts or any(map(_CHANGES_A_NUMBER.fullmatch, words)) or _JOINS.fullmatch(words[-1]):
                kept[-1] = kept[-1]._replace(doubtful=True)
            position = end
        else:
            kept.append(tokens[position])
            position += 1
    return kept


def _label_length(tokens: Sequence[_Token], start: int) -> int:
    """The number of words before a number, if they only name it."""
    ahead = tokens[start : start + 4]
    words = list(takewhile(lambda token: token.kind == "word", ahead))
    is_plain = not any(_CHANGES_A_NUMBER.fullmatch(each.word) or _JOINS.fullmatch(each.word) for each in words)
    return len(words) if is_plain and ahead[len(words) :] and ahead[len(words)].kind in ("number", "open") else 0


def _end_of_words(tokens: Sequence[_Token], start: int) -> int:
    """The end of a stretch such as `km/h`, `cm^2`, `red pens` or `(for 3 days)`."""
    position = start
    for _ in range(_MOST_WORDS):
        ahead = tokens[position : position + 30]
        text = "".join(token.word if token.kind != "word" else "w" for token in ahead)
        if ahead and ahead[0].kind == "word" and not _NEW_CLAUSE.fullmatch(ahead[0].word):
            position += 1
        elif text.startswith("/w") or (position > start and re.match(r"\^[23](?!\d)|\.[/=*]", text)):
            position += 1 if text[0] == "." else 2
        elif position > start and re.match(r"\^\([23]\)", text):
            position += 4
        elif re.match(r"\([\d.]*w[^()=]*(?:\(\d\))?\)", text) and not re.match(r"\([^)]*\d[w/]*[-+*/]\d", text):
            closing = [place for place, token in enumerate(ahead) if token.word == ")"]
            position += closing[bool(re.match(r"\([^()]*\(", text))] + 1
        else:
            break
    return position


def _chains(tokens: list[_Token], step: int, sure: bool, chain: Chain | None) -> Iterator[tuple[Chain, bool]]:
    """Each chain, and whether it reaches the end of the line. `chain` is the one that the line goes on from."""
    runs = [(found.start(), found.end()) for found in re.finditer("m+", "".join(map(_letter, tokens)))]
    for start, end in runs:
        chain = chain if start == 0 else None
        signs = [place for place in range(start, end) if tokens[place].kind == "relation"]
        for first, last in zip([start - 1, *signs], [*signs, end], strict=True):
            if first < start and last == start:
                continue
            whole = (first >= start or _starts_cleanly(tokens, start)) and (last < end or _ends_cleanly(tokens, end))
            whole = whole and not any(token.doubtful for token in tokens[max(first, start) : last])
            side = _side(tokens[first + 1 : last], step, sure and whole, after_words=first < start > 0)
            if side and chain and first >= start:
                chain.sides.append(side)
                chain.signs.append(tokens[first].word)
                continue
            if chain:
                yield chain, False
            chain = Chain([side], []) if side else None
        if chain:
            yield chain, all(token.word in ".,。" for token in tokens[end:])


def _letter(token: _Token) -> str:
    return " " if token.kind in ("word", "stop", "other") else "m"


def _starts_cleanly(tokens: Sequence[_Token], start: int) -> bool:
    """Not if words tie it to an earlier number, as in `6 boxes of 4 * 3`, or if it hangs on a word or a sign."""
    if start and not tokens[start].text.startswith(" ") and tokens[start - 1].word.isascii():
        return tokens[start - 1].word in (":", ";", "=>")
    if start > 1 and tokens[start - 1].word == "," and re.match(r" \d{3}\b", tokens[start].text):  # `14, 400`
        return tokens[start - 2].kind != "number"
    is_label = [token.kind for token in tokens[start : start + 2]] == ["number", "relation"]
    if is_label and start and tokens[start - 1].kind == "word":  # `Section 2 = x + 5`
        return False
    words = []
    for token in reversed(tokens[max(0, start - _MOST_WORDS) : start]):
        if token.kind != "word" or _NEW_CLAUSE.fullmatch(token.word):
            if token.kind in (*_VALUES, "operator") or token.word in ("...", "|", "~", "{", "}", "!", "#", "@"):
                return False
            break
        words.append(token.word)
    is_total = words[:2] == ["of", "total"]
    return is_total or not (words and (_JOINS.fullmatch(words[0]) or any(map(_CHANGES_A_NUMBER.fullmatch, words[:2]))))


def _ends_cleanly(tokens: Sequence[_Token], end: int) -> bool:
    """Not if it goes on in words, as in `9 thousand`, `2 and 1/2` or `1 hour 30 minutes`."""
    after = tokens[end : end + 3]
    kinds, words = [token.kind for token in after], [token.word for token in after]
    if kinds[:1] == ["word"]:
        is_joined = _JOINS.fullmatch(words[0]) and words[0] != "of"
        return not (_CHANGES_A_NUMBER.fullmatch(words[0]) or is_joined or "number" in kinds or words[1:2] == ["a"])
    is_glued = kinds[1:2] == ["number"] and not after[1].text.startswith(" ") and words[0].isascii()
    return not after or (words[0] in (*".,;:。、!", "=>", "->") and not is_glued)


def _side(tokens: Sequence[_Token], step: int, sure: bool, after_words: bool) -> Side | None:
    text = "".join(token.text for token in tokens).strip().replace("[", "(").replace("]", ")")
    text = text.rstrip(" (")  # A remark opens.
    if text.count("(") != text.count(")"):
        text, sure = re.sub(r"^\(" if text.count("(") > text.count(")") else r"\)$", "", text), False
    if text.startswith("+") or (after_words and text.startswith("- ")):
        return None
    if not (formula := parse_formula(text.removeprefix("±"))) or formula.signs:
        return None
    if (value := value_of(formula.sides[0])) is None and not formula.names:
        return None
    is_doubtful = re.search(r"\d \(|% ?\d|^[a-z]\([\d.]+\)$", text) or _EQUATION_NUMBER.search(text)
    units = () if any(token.units for token in tokens[:-1]) else tokens[-1].units
    return Side(text, formula.sides[0], value, step, sure and not is_doubtful, units)
