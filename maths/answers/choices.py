"""Multiple choice: the options that an answer picks."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from kemrp.maths import vocabulary as words
from kemrp.maths.answers.comparison import same_answer
from kemrp.maths.answers.wording import bare_text, content
from kemrp.maths.lexer.layout import split_options
from kemrp.maths.lexer.scanner import scan
from kemrp.maths.lexer.tokens import Reading, Token, at
from kemrp.maths.limits import ANSWER_CHARACTERS
from kemrp.maths.reading.answer import Answer, read_answer
from kemrp.maths.reading.question import read_question

_NAMES_ONE = words.ANNOUNCES | {"option", "choice", "letter", "choose", "选", "项", "择"}
_BETWEEN = ("is", "be", ":", "是", "为", "(", "[", "'", "*", "\n", "would", "will")
_LETTERS, _AFTER_A_LETTER = frozenset("abcdefgh"), ("is", "or", "and", "because", "cos")
_JOINS = words.OR | {",", "/", "and", "和"}


def parse_options(text: str) -> dict[str, str]:
    return split_options(text)[1]


def options_in(problem: str) -> Mapping[str, str]:
    return read_question(problem).options


@lru_cache(1024)
def letters_named(answer: str) -> frozenset[str]:
    """The option letters that an answer names: one, unless it hedges or names none.

    >>> set(letters_named("The answer is (B), 27."))
    {'b'}
    """
    scanned = scan(answer[:ANSWER_CHARACTERS], Reading()).tokens
    tokens = [
        token for token in scanned if token.kind != "item" or any(map(str.isalpha, answer[token.start : token.end]))
    ]
    places = [place for place in range(len(tokens)) if _may_be_an_option(tokens, place)]
    for is_named in (_is_announced, _starts, _ends):
        for place in (place for place in places if is_named(tokens, place)):
            named = {tokens[place].text.lower()}
            while (place := _next_letter(tokens, place)) in places:
                named.add(tokens[place].text.lower())
            return frozenset(named)
    return frozenset()


def _may_be_an_option(tokens: Sequence[Token], place: int) -> bool:
    """Not an article, a variable or a unit."""
    before, token, after, second = (at(tokens, place + step) for step in (-1, 0, 1, 2))
    if token.kind == "item" or token.text.lower() not in _LETTERS:
        return token.kind == "item" and bool(token.text)
    is_before_a_noun = after.kind in ("word", "number") and after.text.isascii() and after.text not in _AFTER_A_LETTER
    is_operand = after.kind in ("operator", "relation") and second.kind == "word" and after.text not in ("/", ":")
    touches_a_number = before.kind == "number" or (after.kind == "number" and not after.spaced)
    return not (is_operand or touches_a_number or (token.text.lower() == "a" and is_before_a_noun))


def _is_announced(tokens: Sequence[Token], place: int) -> bool:
    before = (token.text for token in reversed(tokens[max(0, place - 5) : place]) if token.text not in _BETWEEN)
    return next(before, "") in _NAMES_ONE


def _starts(tokens: Sequence[Token], place: int) -> bool:
    is_first = all(token.text in _BETWEEN or token.text.lower() in words.FILLERS for token in tokens[:place])
    return is_first and (tokens[place].kind == "item" or at(tokens, place + 1).text not in ("+", "-", "*", "^"))


def _ends(tokens: Sequence[Token], place: int) -> bool:
    before, after = at(tokens, place - 1), at(tokens, place + 1)
    is_bracketed = tokens[place].kind == "item" or (before.text == "(" and after.text == ")")
    return is_bracketed or (before.text in (",", ":", ";", "is", *words.CONCLUDES) and after.text in ("", ".", ")"))


def _next_letter(tokens: Sequence[Token], place: int) -> int:
    ahead = [
        each for each in range(place + 1, min(place + 6, len(tokens))) if tokens[each].text not in ("(", ")", "option")
    ]
    return ahead[1] if len(ahead) > 1 and tokens[ahead[0]].text in _JOINS else -1


def picked(answer: str, options: Mapping[str, str]) -> set[str]:
    """A letter outweighs a value, and a value picks the closest options. Options with the same text go together."""
    texts = {letter: bare_text(text) for letter, text in options.items()}
    if (text := bare_text(answer)) and text in texts.values() and text not in options:  # Such as `e = 256`.
        return {letter for letter in options if texts[letter] == text}
    if named := letters_named(answer) & options.keys():
        chosen = {texts[letter] for letter in named}
        return {letter for letter in options if {texts[letter]} == chosen}
    fits = {letter: _fit(answer, option) for letter, option in options.items()}
    return {letter for letter, fit in fits.items() if fit == max(fits.values()) > (0,)}


def _fit(answer: str, option: str) -> tuple[int, ...]:
    given, offered = (read_answer(text, read_question("")) for text in (answer, option))
    if len(bare_text(option)) > 8 and bare_text(option) in bare_text(answer) and not (given.parts or offered.parts):
        return (1, 0)
    values = [[part.expression.value for part in each.parts] for each in (given, offered)]
    is_exact = bool(given.parts) and values[0] == values[1] and None not in values[0]
    # With the very numbers of an option, words that are merely unfamiliar do not rule it out.
    if not ((same := same_answer(answer, option)) or (same is None and is_exact)):
        return (0,)
    return (2 if is_exact else 1, bool(same), len(_words_of(given) & _words_of(offered)))


def _words_of(answer: Answer) -> frozenset[str]:
    return content([*answer.remarks, *(word for part in answer.parts for word in part.words)])
