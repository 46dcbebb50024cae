"""Tells the letters that are variables from those that are words, units and labels."""

from collections.abc import Sequence, Set

from kemrp.maths import vocabulary as words
from kemrp.maths.lexer.tokens import Token, at
from kemrp.maths.units import UNITS

_LONGEST_PRODUCT = 3


def variables_at(tokens: Sequence[Token], place: int, before: Token, variables: Set[str]) -> list[str]:
    """The variables that the word at this place stands for, if any. `before` is the token before it, as it was read."""
    token = tokens[place]
    if not (letters := letters_in(token.text, variables)) or _is_a_word(tokens, place, before, variables):
        return []
    is_used = _touches_mathematics(tokens, place, before) or token.text == "infty"
    return letters if is_used and not _is_a_label(tokens, place, before, variables) else []


def letters_in(word: str, variables: Set[str] = frozenset()) -> list[str]:
    """The variables that a run of letters may stand for. Unless they are known, a product is in alphabetical order.

    >>> letters_in("xy"), letters_in("x_1"), letters_in("at"), letters_in("at", {"a", "t"}), letters_in("km")
    (['x', 'y'], ['x_1'], [], ['a', 't'], [])
    """
    is_one_letter = word[:1].isalpha() and word[:1] < "\u0400" and word[1:2] in ("", "_")
    if is_one_letter or word in words.GREEK or word == "infty":
        return [word]
    if len(word) > _LONGEST_PRODUCT or not (word.isascii() and word.isalpha()) or word in UNITS:
        return []
    is_in_order = list(word) == sorted(set(word) - set("eiou")) and word not in words.SHORT_WORDS
    return list(word) if is_in_order or set(word) <= variables else []


def _is_a_word(tokens: Sequence[Token], place: int, before: Token, variables: Set[str]) -> bool:
    """As in `a box`, `I think`, `5k`, `km/h` and `f(x)`."""
    token, after = tokens[place], at(tokens, place + 1)
    is_before_word = after.kind == "word" and len(after.text) > 1 and after.text not in words.CLAUSE_WORDS
    if token.text in ("a", "A", "I", "i", *words.SHORT_WORDS) and token.spaced and is_before_word:
        return True
    if after.text == "(" and not after.spaced and token.text in ("f", "g", "h", "P"):
        return True
    is_thousand = token.text in ("k", "K") and before.quantity and after.kind in ("end", "stop", "word")
    is_rate = before.text == "/" and (token.text in UNITS or len(at(tokens, place - 2).text) > 1)
    return bool(is_thousand or (is_rate and at(tokens, place - 2).kind != "close")) and token.text not in variables


def _is_a_label(tokens: Sequence[Token], place: int, before: Token, variables: Set[str]) -> bool:
    """As in `A: 18`, `A 18 B 27` and `Answer: B`."""
    token, after = tokens[place], at(tokens, place + 1)
    is_known = token.text in variables
    if after.text == ":" and not (is_known or before.ends_value or at(tokens, place + 3).kind == "relation"):
        return True
    if before.quantity and token.spaced:
        return bool(after.quantity and after.spaced) or (
            token.text.isupper() and after.kind in ("word", "end") and not is_known
        )
    return before.text == ":" and before.kind == "stop" and after.kind in ("end", "stop")


def _touches_mathematics(tokens: Sequence[Token], place: int, before: Token) -> bool:
    after = at(tokens, place + 1)
    if (
        before.ends_value
        or before.kind in ("operator", "relation", "function")
        or after.kind in ("operator", "relation")
    ):
        return True
    is_a_coordinate = before.text in ("(", "{", "[", ",") and after.text in (")", "}", "]", ",")
    is_bounded = after.text in words.BOUNDS or (after.text == "is" and at(tokens, place + 2).text in words.BOUNDS)
    return is_a_coordinate or is_bounded or after.text in words.RAISES or (after.kind == "open" and not after.spaced)
