"""The lexer's passes, in their order."""

from collections.abc import Iterator, Sequence, Set
from functools import partial

from kemrp.maths.lexer import measures, numerals
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading, Scan, Token, at
from kemrp.maths.units import UNITS

_SIGNS = ("+", "-", "*", "/", "÷", "^", "=", "<", ">", "<=", ">=")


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
        partial(measures.clock, prefers_time),
        partial(measures.measured, variables),
        numerals.negative,
    ):
        tokens = numerals.joined(tokens, text, reading, rule)
    return Scan(tokens, boxes, bold)


def lone_letters(tokens: Sequence[Token]) -> set[str]:
    """The letters that are surely variables, so that `5m` is no length and `2 x` no sign of multiplication."""
    return set(_lone_letters(tokens))


def _lone_letters(tokens: Sequence[Token]) -> Iterator[str]:
    for place, token in enumerate(tokens):
        if not is_letter(token):
            continue
        before, after = at(tokens, place - 1), at(tokens, place + 1)
        if before.kind not in ("number", "close"):
            is_operand = before.text in ("+", "-", "*", "=", "let", "设") and not (
                token.text in "aAI" and after.kind == "word"
            )
            is_rate = before.text in ("/", "per") or before.text in UNITS
            if is_operand or (after.text in _SIGNS and after.text not in ("/", "^") and not is_rate):
                yield token.text
        elif _is_unknown(at(tokens, place - 3), at(tokens, place - 2)) or _is_unknown(
            at(tokens, place + 2 + bool(at(tokens, place + 2).quantity)), after
        ):
            yield token.text  # As the s of `x + 2s`.


def _is_unknown(term: Token, sign: Token) -> bool:
    return sign.text in ("+", "-") and is_letter(term) and term.text.lower() not in UNITS


def is_letter(token: Token) -> bool:
    return token.kind == "word" and len(token.text) == 1 and token.text.isalpha() and token.text < "\u0400"
