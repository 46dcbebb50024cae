"""The lexer's passes, in their order."""

from collections.abc import Sequence, Set
from functools import partial

from kemrp.maths.lexer import clocks, measures, numerals
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading, Scan, Token, at
from kemrp.maths.units import UNITS

_BEFORE_A_VARIABLE = ("+", "-", "*", "=", "let", "设")
_AFTER_A_VARIABLE = ("+", "-", "*", "÷", "=", "<", ">", "<=", ">=")


def lex(
    text: str, reading: Reading | None = None, variables: Set[str] = frozenset(), prefers_time: bool = False
) -> Scan:
    """Each number is one token, with its unit. A letter among the `variables` is no unit.

    >>> [token.text for token in lex("one and a half km/h at 下午4点35").tokens]
    ['one and a half', 'at', '下午4点35']
    """
    reading = reading or Reading()
    tokens, boxes, bold = scan(text, reading)
    variables = variables | lone_letters(tokens)
    for rule in (
        numerals.spelled,
        numerals.fraction,
        numerals.mixed,
        numerals.scaled,
        partial(clocks.clock, prefers_time),
        partial(measures.measured, variables),
        numerals.negative,
    ):
        tokens = numerals.joined(tokens, text, reading, rule)
    return Scan(measures.with_units_of_pi(tokens, variables), boxes, bold)


def lone_letters(tokens: Sequence[Token]) -> set[str]:
    """The letters that are surely variables, so that `5m` is no length and `2 x` no sign of multiplication."""
    return {token.text for place, token in enumerate(tokens) if is_letter(token) and _is_a_variable(tokens, place)}


def _is_a_variable(tokens: Sequence[Token], place: int) -> bool:
    before, token, after = (at(tokens, place + step) for step in (-1, 0, 1))
    if before.kind in ("number", "close"):  # Only beside another unknown, as the s of `x + 2s`.
        next_letter = at(tokens, place + (3 if at(tokens, place + 2).quantity else 2))
        return _is_unknown(at(tokens, place - 3), at(tokens, place - 2)) or _is_unknown(next_letter, after)
    is_english = token.text in ("a", "A", "I") and after.kind == "word"
    is_rate = before.text in ("/", "per") or before.text in UNITS
    return (before.text in _BEFORE_A_VARIABLE and not is_english) or (after.text in _AFTER_A_VARIABLE and not is_rate)


def _is_unknown(term: Token, sign: Token) -> bool:
    return sign.text in ("+", "-") and is_letter(term) and term.text.lower() not in UNITS


def is_letter(token: Token) -> bool:
    return token.kind == "word" and len(token.text) == 1 and token.text.isalpha() and token.text < "\u0400"
