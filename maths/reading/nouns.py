"""The nouns and remarks inside a calculation, as in `4 red pens * $3 (each)`."""

from collections.abc import Sequence

from kemrp.maths import vocabulary as words
from kemrp.maths.lexer.tokens import Token, at

_MOST_WORDS, _LONGEST_REMARK, _LONGEST_CALCULATION = 6, 30, 40
"""In tokens. They keep the time linear in the length of the text."""


def follows_value(done: Sequence[Token]) -> bool:
    """Whether a value came last, or one with only its nouns after it."""
    for token in reversed(done[-4:]):
        if token.ends_value:
            return True
        if (token.kind != "word" and token.text != ",") or token.text in words.CLAUSE_WORDS:
            break
    return False


def has_operation(done: Sequence[Token]) -> bool:
    """Whether an operator has come since the last relation or stop. A comma at the very end is passed over."""
    recent = done[-_LONGEST_CALCULATION : -1 if done and done[-1].text == "," else None]
    marks = (token.kind for token in reversed(recent) if token.kind in ("operator", "relation", "stop"))
    return next(marks, "") == "operator"


def without_nouns(tokens: Sequence[Token]) -> list[Token]:
    """Drops the nouns and remarks that follow a value inside a calculation, and the names before one."""
    kept, place = list[Token](), 0
    while place < len(tokens):
        last = at(kept, len(kept) - 1)
        end = end_of_nouns(tokens, place) if last.ends_value or last.kind == "operator" else place
        if end > place and _goes_on(kept, end - place, at(tokens, end)):
            kept[-1], place = _passing(last, tokens[place:end]), end
        else:
            kept.append(tokens[place])
            place += 1
    return kept


def _goes_on(kept: Sequence[Token], length: int, after: Token) -> bool:
    if kept[-1].kind == "operator":  # As in `6 + Bobby's 5`.
        return length <= 3 and after.kind in ("number", "open") and follows_value(kept[-5:-1])
    # After a bare number, words before `=` name the next value, as in `Ana = 18 Ben = 27`.
    return after.kind in ("operator", "close") or (after.kind == "relation" and has_operation(kept))


def _passing(token: Token, passed: Sequence[Token]) -> Token:
    """The token, with the words that were passed over after it. It is unsure if they may change the calculation."""
    texts = tuple(each.text for each in passed if each.kind == "word")
    may_change = not words.CHANGES_A_NUMBER.isdisjoint(texts) or passed[-1].text in words.TIES_TO_A_NUMBER
    may_be_an_operand = any(each.quantity for each in passed) or (token.kind == "operator" and texts != ("the",))
    return token._replace(sure=token.sure and not (may_change or may_be_an_operand), passed=texts)


def end_of_nouns(tokens: Sequence[Token], start: int) -> int:
    """The end of a stretch such as `red pens`, `元/个` or `(for 3 days)`."""
    place = start
    for _ in range(_MOST_WORDS):
        if not (length := _noun_length(tokens, place, place > start)):
            break
        place += length
    return place


def _noun_length(tokens: Sequence[Token], place: int, is_after_a_noun: bool) -> int:
    token, after = at(tokens, place), at(tokens, place + 1)
    match token.text:
        case "/":
            return 2 if after.kind == "word" else 0
        case ".":  # It ends an abbreviation.
            return int(is_after_a_noun and after.text in ("/", "=", "*"))
        case ",":  # It comes before `remainder`, or before words such as `which gives`.
            return int(after.text == "R" or (after.text == "=" and after.end - after.start > 1))
        case "(":
            return _remark_length(tokens[place : place + _LONGEST_REMARK])
    return int(token.kind == "word" and token.text not in words.CLAUSE_WORDS)


def _remark_length(tokens: Sequence[Token]) -> int:
    """With its brackets. It is 0 unless they hold words and no calculation."""
    end = next((place for place, token in enumerate(tokens) if place and token.kind in ("open", "close")), 0)
    inside = tokens[1:end]
    signs = (place for place, token in enumerate(inside) if token.kind in ("operator", "relation"))
    has_calculation = any(at(inside, place + 1).kind != "word" for place in signs)
    has_words = any(token.kind == "word" for token in inside)
    return end + 1 if has_words and not has_calculation and tokens[end].kind == "close" else 0
