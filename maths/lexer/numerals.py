"""Joins tokens into numbers: number words, fractions, mixed numbers, percents and recurring decimals.

cn2an and text2num were tried. They read 一共 as a number, and leave `7 tenths`, 二成五 and 12分之17 unread.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Quantity
from kemrp.maths.lexer.tokens import END, Reading, Token, at

Found = tuple[Quantity, int] | None
"""A number, and the place of the token after it."""
Rule = Callable[[Sequence[Token], int, Reading], Found]
_LONGEST_NUMERAL = 40
_ENDS_A_NUMBER = frozenset(["", *"+*/÷^=),.\n"])


def joined(tokens: list[Token], text: str, reading: Reading, rule: Rule) -> list[Token]:
    """With one token for each number that the rule finds."""
    result, done = list[Token](), 0
    for place in _possible_starts(tokens):
        if place >= done and (found := rule(tokens, place, reading)):
            result += [*tokens[done:place], _as_token(found[0], tokens[place : found[1]], text)]
            done = found[1]
    return result + tokens[done:]


def _possible_starts(tokens: Sequence[Token]) -> list[int]:
    """Most numbers are followed by a sign that no rule reads."""
    return [
        place
        for place, (token, after) in enumerate(pairwise([*tokens, END]))
        if (after.text not in _ENDS_A_NUMBER if token.quantity else token.text in words.STARTS_A_NUMBER)
    ]


def _as_token(number: Quantity, tokens: Sequence[Token], text: str) -> Token:
    span = tokens[0].start, tokens[-1].end
    number = replace(number, span=span, text=number.text if number.units and number.text else text[slice(*span)])
    sure = all(token.sure for token in tokens) and tokens[-1].text not in words.MAY_BE_A_NOUN
    return Token("number", number.text, *span, tokens[0].spaced, number, sure)


def whole_at(tokens: Sequence[Token], place: int) -> Quantity | None:
    number = at(tokens, place).quantity
    return number if number and number.form == "whole" and number.scale == 1 and not number.units else None


def spelled(tokens: Sequence[Token], start: int, _: Reading) -> Found:
    """`two hundred and five`, 三百五, 三点五, and digits with multipliers, such as `2.5 million` or 3万5千."""
    first = tokens[start]
    is_pronoun = first.text == "one" and at(tokens, start - 1).text in words.BEFORE_THE_PRONOUN_ONE
    is_multiplied = at(tokens, start + 1).text in words.MULTIPLIERS and (first.quantity or first.text == "a")
    if is_pronoun or not (is_multiplied or first.text in words.DIGITS or first.text == "十"):
        return None
    groups, digits, end = _groups(tokens, start)
    last = tokens[end - 1]
    if groups and digits and digits < 10 and not last.spaced and tokens[end - 2].text in ("百", "千", "万"):
        digits *= groups[-1].multiplier // 10  # 三百五 is 350, where 三百零五 is 305.
    total = sum((group.value for group in groups), digits or Fraction(0))
    if at(tokens, end).text in ("point", "点") and (places := _places(tokens, end + 1)):
        total, end = total + Fraction(f"0.{places}"), end + 1 + len(places)
        scale = Fraction(words.MULTIPLIERS.get(at(tokens, end).text, 1))
        return Quantity(total * scale, form="decimal", precision=scale / 10 ** len(places), scale=scale), end + (
            scale > 1
        )
    is_scaled = len(groups) == 1 and digits is None and (first.quantity or last.text in ("万", "亿"))
    scale = Fraction(groups[0].multiplier if is_scaled else 1)
    precision = ((first.quantity and first.quantity.precision) or 1) * scale
    return Quantity(total, form="decimal" if total / scale % 1 else "whole", precision=precision, scale=scale), end


class _Group(NamedTuple):
    value: Fraction
    multiplier: int


def _groups(tokens: Sequence[Token], start: int) -> tuple[list[_Group], Fraction | None, int]:
    """The groups that end in a multiplier, the digits after the last of them, and the place after it all."""
    groups, place = list[_Group](), start
    digits: Fraction | None = None
    while place < start + _LONGEST_NUMERAL:
        token, after = at(tokens, place), at(tokens, place + 1)
        if multiplier := words.MULTIPLIERS.get(token.text):
            lower = [group.value for group in groups if group.multiplier < multiplier]
            if digits is None and not lower and token.text != "十":
                break
            count = sum(lower, digits or Fraction(0)) or Fraction(1)
            groups, digits = [*groups[: len(groups) - len(lower)], _Group(count * multiplier, multiplier)], None
        elif (value := _digit(token, place == start, after)) is not None and _may_follow(digits, value, token):
            digits = (digits or 0) + value
        elif not _joins(token, after, digits):
            break
        place += 1
    return groups, digits, place


def _digit(token: Token, is_first: bool, after: Token) -> Fraction | None:
    if token.quantity and (is_first or not token.spaced or after.text in words.MULTIPLIERS):
        return token.quantity.value
    if token.text in words.DIGITS and (is_first or token.text.isascii() or not token.spaced):
        return Fraction(words.DIGITS[token.text])
    return Fraction(1) if is_first and token.text == "a" else None


def _may_follow(digits: Fraction | None, value: Fraction, token: Token) -> bool:
    """`twenty five` is one number, and `two five` is two."""
    is_english = token.text.isascii() and not token.quantity
    return not digits or (is_english and digits in range(20, 100, 10) and value < 10)


def _joins(token: Token, after: Token, digits: Fraction | None) -> bool:
    """As the `and` and the hyphens of `six-hundred and twenty-five` do."""
    value = words.DIGITS.get(after.text)
    if token.text == "and":
        return digits is None and value is not None
    may_go_on = after.text in words.MULTIPLIERS or (value is not None and _may_follow(digits, Fraction(value), after))
    return token.text == "-" and not token.spaced and after.text.isascii() and may_go_on


def _places(tokens: Sequence[Token], start: int) -> str:
    """The spelled digits after a point. In 四点三十五分 they are minutes."""
    end = start
    while words.DIGITS.get(at(tokens, end).text, 10) < 10 and end < start + _LONGEST_NUMERAL:
        end += 1
    is_time = at(tokens, end).text in ("十", "分")
    return "" if is_time else "".join(str(words.DIGITS[token.text]) for token in tokens[start:end])


def fraction(tokens: Sequence[Token], place: int, _: Reading) -> Found:
    """`7 tenths`, `a half`, 八分之三 and `\\frac{3}{4}`. With a slash it is a division, which the parser reads."""
    first, second = tokens[place], at(tokens, place + 1)
    if first.text == "frac" and [at(tokens, place + step).text for step in (1, 3, 4, 6)] == list("{}{}"):
        return _fraction(whole_at(tokens, place + 2), whole_at(tokens, place + 5), place + 7)
    if second.text == "分之":
        return _fraction(whole_at(tokens, place + 2), whole_at(tokens, place), place + 3)
    one = Quantity(Fraction(1), text="1")
    if first.text in ("half", "一半") and second.text not in ("past", "after"):
        return _fraction(one, Quantity(Fraction(2), text="2"), place + 1 + (second.text in ("a", "an")))
    name = place + 1 + (second.text == "-" and not second.spaced)
    size = words.DENOMINATORS.get(at(tokens, name).text)
    if size and at(tokens, name + 1).text not in ("past", "to", "after"):
        top = one if first.text in ("a", "an") else whole_at(tokens, place)
        is_ordinal = top and top.value > 1 and not tokens[name].text.endswith("s") and size > 2  # `3 fourth graders`
        are_coins = top and top.value >= 4 and tokens[name].text == "quarters"
        found = None if is_ordinal or are_coins else _fraction(top, Quantity(Fraction(size), text=str(size)), name + 1)
        return found and (replace(found[0], scale=Fraction(1, size)), found[1])
    return None


def _fraction(top: Quantity | None, bottom: Quantity | None, end: int) -> Found:
    if not (top and bottom and bottom.value):
        return None
    return Quantity(top.value / bottom.value, form="fraction", parts=(top, bottom)), end


def mixed(tokens: Sequence[Token], place: int, reading: Reading) -> Found:
    """`1 3/4`, `1¾`, `1 and 3/4`, `1-3/4`, 1又3/4 and 三个半."""
    whole, link = whole_at(tokens, place), at(tokens, place + 1)
    is_attached = link.quantity and not link.spaced
    if not whole or (at(tokens, place - 1).text in ("/", "^") and not is_attached):
        return None
    if link.text == "个" and at(tokens, place + 2).text == "半":
        return Quantity(whole.value + Fraction(1, 2), form="decimal"), place + 3
    is_hyphen = link.text == "-" and not link.spaced
    start = place + 1 + (is_hyphen or link.text in ("and", "&", "又"))
    is_bracketed = link.text == "又" and at(tokens, start).text == "("
    start += is_bracketed
    if (share := at(tokens, start).quantity) and share.form == "fraction":
        found: Found = share, start + 1
    elif at(tokens, start + 1).text == "/" and at(tokens, start + 3).text not in ("/", "^"):
        found = _fraction(whole_at(tokens, start), whole_at(tokens, start + 2), start + 3)
    else:
        return None
    if not found or (found[0].value >= 1 and link.text != "又"):
        return None
    if link.quantity and link.spaced and not reading.choose("mixed", True):
        return None
    if is_hyphen and not reading.choose("hyphen", False):
        return None
    if link.text in ("and", "&") and not reading.choose(
        "and", at(tokens, place - 1).kind not in ("operator", "relation")
    ):
        return None
    return Quantity(whole.value + found[0].value, form="mixed", parts=(whole, *found[0].parts)), found[1] + is_bracketed


def scaled(tokens: Sequence[Token], place: int, reading: Reading) -> Found:
    """`25%`, 百分之二十五, 七五折, 二成五, `3 dozen` and `0.6 recurring`."""
    first, after = tokens[place], at(tokens, place + 1)
    if after.quantity and (first.text == "百分之" or _opens(tokens, place)):
        return _times(after.quantity, Fraction(1, 100)), place + 2
    if not (number := first.quantity) or number.units:
        return None
    if scale := words.SCALES.get(after.text):
        following = at(tokens, place + 2)
        is_modulo = after.text == "%" and following.quantity and after.spaced == following.spaced
        return None if is_modulo else (_times(number, scale), place + 2)
    digits = [number.value]
    if after.quantity and not after.spaced and number.is_spelled and at(tokens, place + 2).text == "折":
        digits, place = [number.value, after.quantity.value], place + 1
    if at(tokens, place + 1).text in words.TENTHS and digits[0] not in range(
        20, 101, 10
    ):  # 80折 is no way to say 八折.
        if after.text == "成" and (more := whole_at(tokens, place + 2)) and more.value < 10:
            digits, place = [number.value, more.value], place + 1
        tenths = digits[0] / (10 if digits[0] > 10 else 1) + sum(digits[1:], Fraction(0)) / 10
        return Quantity(tenths / 10, form="decimal", scale=Fraction(1, 10)), place + 2
    is_marked = after.text == "r" and not after.spaced and not at(tokens, place + 2).quantity
    if (after.text in words.RECURRING or is_marked) and number.form == "decimal" and number.precision:
        return _recurring(number, number.precision, reading), place + 2
    return None


def _opens(tokens: Sequence[Token], place: int) -> bool:
    """Whether a percent sign comes before its number, as in `%25`."""
    is_first = at(tokens, place - 1).kind in ("end", "stop", "relation")
    return tokens[place].text == "%" and is_first and not at(tokens, place + 1).spaced


def _times(number: Quantity, scale: Fraction) -> Quantity:
    form = "percent" if scale == Fraction(1, 100) else number.form
    precision = number.precision and number.precision * scale
    return replace(number, value=number.value * scale, form=form, precision=precision, scale=scale)


def _recurring(number: Quantity, precision: Fraction, reading: Reading) -> Quantity:
    """In `0.16 recurring`, the last digit may recur, or both."""
    places = number.text.rpartition(".")[2]
    block = places[-1]
    if len(set(places)) > 1 and places.isdigit() and not reading.choose("recurring", True):
        block = places
    return Quantity(
        number.value + precision * Fraction(int(block) if block.isdigit() else 0, 10 ** len(block) - 1),
        form="recurring",
    )


def negative(tokens: Sequence[Token], place: int, _: Reading) -> Found:
    """`negative 3`, 零下5 and `5 degrees below zero`. After a number, `minus` subtracts."""
    first, after = tokens[place], at(tokens, place + 1)
    is_sign = first.text in words.NEGATIVE and (
        first.text != "minus" or at(tokens, place - 1).kind not in ("number", "close")
    )
    number = after.quantity if is_sign else first.quantity if after.text in words.BELOW_ZERO else None
    return (replace(number, value=-number.value, text=f"-{number.text}"), place + 2) if number else None
