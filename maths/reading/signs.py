"""Decides which words in a sentence are mathematics: variables, functions, and signs such as `plus` and 除以."""

from collections.abc import Sequence, Set
from fractions import Fraction

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Quantity
from kemrp.maths.lexer.lex import is_letter, lone_letters
from kemrp.maths.lexer.tokens import Reading, Token, at
from kemrp.maths.units import UNITS

CLAUSE_WORDS = words.AND | words.OR | words.CONCLUDES | words.EXPLAINS | words.VERIFIES | words.TAKES_BACK
CLAUSE_WORDS |= words.ANNOUNCES | {"that", "means", "leaving"}
_MOST_WORDS = 6
_WITHOUT_BRACKETS = ("sqrt", "cbrt", "sin", "cos", "tan")


def with_signs(
    tokens: Sequence[Token], variables: Set[str], reading: Reading, prefers_ratio: bool = False
) -> list[Token]:
    """With names, functions and signs for the words that are those, and without the nouns inside a calculation."""
    variables, result = variables | lone_letters(tokens), list[Token]()
    tokens = _with_instructions(tokens)
    for place, token in enumerate(tokens):
        if token.kind == "word":
            result += _word(tokens, place, result, variables, reading, prefers_ratio)
        else:
            result.append(_sign(tokens, place, result, variables))
    return _without_nouns(result)


def function_at(tokens: Sequence[Token], place: int) -> Token | None:
    token, after = tokens[place], at(tokens, place + 1)
    if token.text == "pi":
        return token._replace(kind="function")
    name = words.FUNCTION_NAMES.get(token.text)
    if token.text in ("C", "P", "A") and [at(tokens, place + step).text for step in (1, 3, 5)] == list("(,)"):
        is_point = token.text != "C" and at(tokens, place + 6).kind == "stop"
        name = (
            None
            if is_point or (at(tokens, place + 6).kind != "relation" and not place)
            else "comb"
            if token.text == "C"
            else "perm"
        )
    is_called = after.text == "(" and (not after.spaced or at(tokens, place + 2).kind == "number")
    if name and (is_called or (name in _WITHOUT_BRACKETS and after.starts_value)):
        return token._replace(kind="function", text=name)
    return None


def suffix_at(tokens: Sequence[Token], place: int) -> Token | None:
    """A `%` that is no part of a number, or a `!` that is no exclamation."""
    token, after = tokens[place], at(tokens, place + 1)
    if token.text == "%":
        return token._replace(
            kind="operator",
            text="mod" if after.kind == "number" or (after.spaced and after.starts_value) else "percent",
        )
    if (
        token.text == "!"
        and not token.spaced
        and (after.kind in ("operator", "relation", "close") or after.text == "!")
    ):
        return token._replace(kind="operator", text="factorial")
    return None


def letters_in(word: str) -> list[str]:
    """The variables that a run of letters stands for: none if it is a word. Products are in alphabetical order.

    >>> letters_in("xy"), letters_in("x_1"), letters_in("at"), letters_in("km")
    (['x', 'y'], ['x_1'], [], [])
    """
    if (
        word in words.GREEK
        or word == "infty"
        or (word[:1] < "\u0400" and word[:1].isalpha() and word[1:2] in ("", "_"))
    ):
        return [word]
    in_order = len(word) <= 3 and word.isascii() and word.isalpha() and list(word) == sorted(set(word) - set("eiou"))
    return list(word) if in_order and word not in words.SHORT_WORDS and word not in UNITS else []


def _word(
    tokens: Sequence[Token], place: int, done: list[Token], variables: Set[str], reading: Reading, prefers_ratio: bool
) -> list[Token]:
    token, before, after = tokens[place], at(done, len(done) - 1), at(tokens, place + 1)
    text, follows_value = token.text, _follows_value(done)
    is_before_value = after.starts_value or after.text in ("pi", "-") or (is_letter(after) and after.text in variables)
    if before.ends_value and (suffix := suffix_at(tokens, place)):
        return [suffix]
    if function := function_at(tokens, place):
        return [function]
    if before.ends_value and (power := words.RAISES.get(text)):
        return [_as(token, "operator", "^"), _number(token, power)]
    if follows_value and is_before_value and (sign := _operator(token, done, after, variables, reading, prefers_ratio)):
        return [_as(token, "operator", sign)]
    if follows_value and text.lower() in words.REMAINDER and after.quantity and text not in variables:
        return [_as(token, "operator", "R")]
    if text == "twice" and after.quantity:
        return [_number(token, "2"), _as(token, "operator", "*")]
    if is_before_value and (
        sign := words.RELATIONS.get(text) or (words.BOUNDS.get(text) if _follows_name(done, variables) else "")
    ):
        return [_as(token, "relation", sign)]
    if follows_value and text in words.GIVES and after.quantity and (before.ends_value or _has_operation(done)):
        return [_as(token, "relation", "=")._replace(sure=text == "is" and before.ends_value)]
    if letters := _variables(tokens, place, before, variables):
        return [
            _as(token, "name", letter)._replace(spaced=token.spaced and not order)
            for order, letter in enumerate(letters)
        ]
    return [token]


def _operator(
    token: Token, done: list[Token], after: Token, variables: Set[str], reading: Reading, prefers_ratio: bool
) -> str:
    before, text = done[-1], token.text
    if text in ("x", "X"):
        is_subscript = (
            after.quantity and not after.spaced and token.spaced and text in variables and before.kind != "word"
        )
        return (
            "*"
            if (after.quantity and not is_subscript) or (text not in variables and after.text != "-" and after.spaced)
            else ""
        )
    if text == "of":
        is_share = before.kind == "close" or at(done, len(done) - 2).text == "/"
        return "*" if is_share or (before.quantity and before.quantity.form in ("percent", "fraction", "mixed")) else ""
    if text == "的":
        return "*" if before.quantity and after.quantity else ""
    if text == "to":
        return ":" if prefers_ratio and after.quantity else ""
    if text == "out of":
        return "/" if before.quantity and after.quantity and reading.choose("out of", True) else ""
    sign = words.OPERATORS.get(text, "")
    return "" if after.text == "-" and not after.spaced else sign


def _variables(tokens: Sequence[Token], place: int, before: Token, variables: Set[str]) -> list[str]:
    token, after = tokens[place], at(tokens, place + 1)
    if (
        token.text in ("a", "A", "I")
        and after.kind == "word"
        and len(after.text) > 1
        and token.spaced
        and after.text not in CLAUSE_WORDS
    ):
        return []
    if (
        token.text in ("k", "K")
        and before.quantity
        and token.text not in variables
        and after.kind in ("end", "stop", "word")
    ):
        return []
    is_rate = (
        before.text == "/"
        and (token.text in UNITS or at(tokens, place - 2).kind == "word")
        and token.text not in variables
    )
    is_called = after.text == "(" and not after.spaced and token.text in "fghP"
    is_label = after.text == ":" and token.text not in variables and not before.ends_value
    touches = (
        before.ends_value
        or before.kind in ("operator", "relation", "function")
        or after.kind in ("operator", "relation")
    )
    touches = (
        touches
        or (after.kind == "open" and not after.spaced)
        or (before.text in ("(", "{", "[", ",") and after.text in (")", "}", "]", ","))
    )
    is_bounded = after.text in words.BOUNDS or (after.text == "is" and at(tokens, place + 2).text in words.BOUNDS)
    if (
        is_rate
        or is_called
        or (is_label and at(tokens, place + 3).kind != "relation")
        or not (touches or is_bounded or token.text == "infty")
    ):
        return []
    is_label = before.quantity and token.spaced and after.quantity  # As the B of `A 18 B 27`.
    is_label = is_label or (
        before.quantity
        and token.spaced
        and token.text.isupper()
        and after.kind in ("word", "end")
        and token.text not in variables
    )
    return (
        []
        if is_label or (before.text == ":" and before.kind == "stop" and after.kind in ("end", "stop"))
        else letters_in(token.text)
    )


def _sign(tokens: Sequence[Token], place: int, done: list[Token], variables: Set[str]) -> Token:
    token, before, after = tokens[place], at(done, len(done) - 1), at(tokens, place + 1)
    if token.text == ":":
        has_nouns = (
            at(done, len(done) - 2).quantity and at(tokens, place + 2).kind == "word" and token.spaced == after.spaced
        )
        is_label = (
            before.quantity
            and after.spaced
            and not token.spaced
            and at(done, len(done) - 2).kind == "word"
            and at(tokens, place + 2).kind != "end"
        )
        is_ratio = (before.ends_value or has_nouns) and (after.starts_value or is_letter(after)) and not is_label
        return token if is_ratio else token._replace(kind="stop")
    if token.text == "..." and after.quantity and _follows_value(done):
        return _as(token, "operator", "R")
    if (
        token.text == "-"
        and before.kind == "word"
        and not _follows_value(done)
        and token.spaced == after.spaced
        and len(before.text) > 1
    ):
        return token._replace(kind="stop", sure=False)  # A dash, or a sign: `Ana - 18`.
    if (
        token.text == "-"
        and not token.spaced
        and not after.spaced
        and after.kind == "word"
        and len(after.text) > 2
        and after.text not in words.FUNCTION_NAMES
        and after.text != "infty"
    ):
        return token._replace(kind="word")
    if (
        token.quantity
        and before.text in words.NUMBERED
        and (after.text in (":", "=") or (after.text == "-" and after.spaced))
    ):
        return token._replace(kind="word", quantity=None)
    if token.quantity and before.kind == "word" and is_letter(before) and not token.spaced and after.text == "=":
        done.pop()  # The roots x1 and x2.
        return before._replace(kind="name", text=f"{before.text}_{token.text}", end=token.end)
    return (before.ends_value and suffix_at(tokens, place)) or token


def _as(token: Token, kind: str, text: str) -> Token:
    return token._replace(kind=kind, text=text)  # type: ignore[arg-type]


def _number(token: Token, digits: str) -> Token:
    return token._replace(
        kind="number", text=digits, quantity=Quantity(Fraction(digits), (token.start, token.end), digits)
    )


def _follows_value(done: Sequence[Token]) -> bool:
    """Whether a value came last, or one with only its nouns after it."""
    for token in reversed(done[-4:]):
        if token.ends_value:
            return True
        if (token.kind != "word" and token.text != ",") or token.text in CLAUSE_WORDS:
            break
    return False


def _follows_name(done: list[Token], variables: Set[str]) -> bool:
    if done and done[-1].text == "is" and at(done, len(done) - 2).kind == "name":
        done.pop()
    return bool(done) and done[-1].kind == "name"


def _has_operation(tokens: Sequence[Token]) -> bool:
    """Whether an operator has come since the last sign or stop."""
    marks = (token for token in reversed(tokens[-40:]) if token.kind in ("operator", "relation", "stop"))
    return next((token.kind for token in marks if token is not tokens[-1] or token.text != ","), "") == "operator"


def _with_instructions(tokens: Sequence[Token]) -> Sequence[Token]:
    """`multiply 3 by 4` as `3 * 4`, and `subtract 3 from 7` as `7 - 3`."""
    result, place = list[Token](), 0
    while place < len(tokens):
        sign = words.INSTRUCTIONS.get(tokens[place].text)
        ahead = [token for token in tokens[place + 1 : place + 8] if token.text != "the"] if sign else []
        link = next((order for order, token in enumerate(ahead[:4]) if token.text in ("by", "and", "to", "from")), 0)
        if (
            sign
            and link
            and ahead[0].quantity
            and at(ahead, link + 1).quantity
            and all(token.kind == "word" for token in ahead[1:link])
        ):
            first, second = (ahead[link + 1], ahead[0]) if sign == "-" else (ahead[0], ahead[link + 1])
            result += [first, _as(ahead[link], "operator", sign)._replace(sure=False), second]
            place = tokens.index(ahead[link + 1], place)
        else:
            result.append(tokens[place])
        place += 1
    return result


def _without_nouns(tokens: Sequence[Token]) -> list[Token]:
    """Drops the nouns and remarks that follow a value inside a calculation, and the names before one."""
    kept, place = list[Token](), 0
    while place < len(tokens):
        last = at(kept, len(kept) - 1)
        end = end_of_nouns(tokens, place) if last.ends_value or last.kind == "operator" else place
        passed, after = tokens[place:end], at(tokens, end)
        if last.kind == "operator":  # As in `6 + Bobby's 5`.
            goes_on = len(passed) <= 3 and after.kind in ("number", "open") and _follows_value(kept[-5:-1])
        else:  # After a bare number, words before `=` name the next value, as in `Ana = 18 Ben = 27`.
            goes_on = after.kind in ("operator", "close") or (after.kind == "relation" and _has_operation(kept))
        if passed and goes_on:
            texts = tuple(token.text for token in passed if token.kind == "word")
            is_plain = words.CHANGES_A_NUMBER.isdisjoint(texts) and passed[-1].text not in words.TIES_TO_A_NUMBER
            is_plain = (
                is_plain
                and not any(token.quantity for token in passed)
                and (last.kind != "operator" or texts == ("the",))
            )
            kept[-1], place = last._replace(sure=last.sure and is_plain, passed=texts), end
        else:
            kept.append(tokens[place])
            place += 1
    return kept


def end_of_nouns(tokens: Sequence[Token], start: int) -> int:
    """The end of a stretch such as `red pens`, `元/个` or `(for 3 days)`."""
    place = start
    for _ in range(_MOST_WORDS):
        token, after = at(tokens, place), at(tokens, place + 1)
        if token.kind == "word" and token.text not in CLAUSE_WORDS:
            place += 1
        elif token.text == "/" and after.kind == "word":
            place += 2
        elif (token.text == "." and place > start and after.text in ("/", "=", "*")) or (
            token.text == "," and (after.text == "R" or (after.text == "=" and not after.sure))
        ):
            place += 1
        elif token.text == "(" and (length := _remark_length(tokens[place + 1 : place + 30])):
            place += length + 2
        else:
            break
    return place


def _remark_length(tokens: Sequence[Token]) -> int:
    """Of what comes before a closing bracket, if it has words and no calculation."""
    length = next((place for place, token in enumerate(tokens) if token.kind in ("open", "close")), 0)
    inside = tokens[:length]
    has_calculation = any(
        token.kind in ("operator", "relation") and at(inside, place + 1).kind != "word"
        for place, token in enumerate(inside)
    )
    has_words = any(token.kind == "word" for token in inside)
    return length if has_words and not has_calculation and tokens[length].kind == "close" else 0
