"""Decides which words in a sentence are mathematics: variables, functions, and signs such as `plus` and 除以."""

from collections.abc import Sequence, Set
from fractions import Fraction

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Quantity
from kemrp.maths.lexer.lex import is_letter, lone_letters
from kemrp.maths.lexer.tokens import Kind, Reading, Token, at, texts_at
from kemrp.maths.reading.letters import variables_at
from kemrp.maths.reading.nouns import follows_value, has_operation, without_nouns

_WITHOUT_BRACKETS = ("sqrt", "cbrt", "sin", "cos", "tan")


def with_signs(tokens: Sequence[Token], variables: Set[str], reading: Reading, prefers_ratio: bool) -> list[Token]:
    """With names, functions and signs for the words that are those, and without the nouns inside a calculation."""
    finder = _SignFinder(_with_instructions(tokens), variables | lone_letters(tokens), reading, prefers_ratio)
    return without_nouns(finder.run())


def function_at(tokens: Sequence[Token], place: int) -> Token | None:
    token, after = tokens[place], at(tokens, place + 1)
    if token.text == "pi":
        return token._replace(kind="function")
    if token.text in words.SQUARE_ROOT and after.starts_value:
        return _as(token, "function", "sqrt")
    name = _counting_function(tokens, place) if token.text in ("C", "P", "A") else words.FUNCTION_NAMES.get(token.text)
    is_called = after.text == "(" and (not after.spaced or at(tokens, place + 2).kind == "number")
    if name and (is_called or (name in _WITHOUT_BRACKETS and after.starts_value)):
        return _as(token, "function", name)
    return None


def _counting_function(tokens: Sequence[Token], place: int) -> str | None:
    """`C(5, 2)` and `P(5, 2)` count choices, unless they are points."""
    letter, after = tokens[place].text, at(tokens, place + 6)
    is_point = (letter != "C" and after.kind == "stop") or (place == 0 and after.kind != "relation")
    if texts_at(tokens, place + 1, 5)[::2] != ["(", ",", ")"] or is_point:
        return None
    return "comb" if letter == "C" else "perm"


def suffix_at(tokens: Sequence[Token], place: int) -> Token | None:
    """A `%` that is no part of a number, or a `!` that is no exclamation."""
    token, after = tokens[place], at(tokens, place + 1)
    if token.text == "%":
        has_operand = after.kind == "number" or (after.spaced and after.starts_value)
        return _as(token, "operator", "mod" if has_operand else "percent")
    goes_on = after.kind in ("operator", "relation", "close") or after.text == "!"
    return _as(token, "operator", "factorial") if token.text == "!" and not token.spaced and goes_on else None


class _SignFinder:
    def __init__(self, tokens: Sequence[Token], variables: Set[str], reading: Reading, prefers_ratio: bool) -> None:
        self._tokens, self._variables, self._reading, self._prefers_ratio = tokens, variables, reading, prefers_ratio
        self._done: list[Token] = []

    def run(self) -> list[Token]:
        for place, token in enumerate(self._tokens):
            if token.kind != "word":
                found = self._number(place) if token.quantity else [self._sign(place)]
            else:
                signs = self._word(place) if token.text in words.MAY_BE_A_SIGN else None
                found = self._names(place) if signs is None else signs
            self._done += found
        return self._done

    def _back(self, count: int = 1) -> Token:
        return at(self._done, len(self._done) - count)

    def _word(self, place: int) -> list[Token] | None:
        """What the word is as a sign or a function, if it is one."""
        token, before, after = self._tokens[place], self._back(), at(self._tokens, place + 1)
        text, is_after_value = token.text, follows_value(self._done)
        is_before_value = after.starts_value or after.text in ("pi", "-") or after.text in self._variables
        if function := (before.ends_value and suffix_at(self._tokens, place)) or function_at(self._tokens, place):
            return [function]
        if before.ends_value and (power := words.RAISES.get(text)) and (text != "方" or not before.quantity):
            return [_as(token, "operator", "^"), _number(token, power)]
        if is_after_value and is_before_value and (sign := self._operator(place)):
            return [_as(token, "operator", sign)]
        if text == "派" and before.quantity and after.kind != "word":
            return [_as(token, "function", "pi")]
        ends_a_power = text == "次方" and self._back(2).text == "^"
        if ends_a_power or (text == "倍" and before.quantity and after.text in words.SQUARE_ROOT):
            return []
        if is_after_value and text.lower() in words.REMAINDER and after.quantity and text not in self._variables:
            return [_as(token, "operator", "R")]
        if text == "twice" and after.quantity:
            return [_number(token, "2"), _as(token, "operator", "*")]
        if text in words.EITHER_SIGN and is_before_value:
            return [_as(token, "operator", "±")]
        if is_before_value and (sign := words.RELATIONS.get(text) or self._bound(text)):
            return [_as(token, "relation", sign)]
        if (
            is_after_value
            and text in words.GIVES
            and after.quantity
            and (before.ends_value or has_operation(self._done))
        ):
            return [_as(token, "relation", "=")._replace(sure=text == "is" and before.ends_value)]
        return None

    def _operator(self, place: int) -> str:
        before, (token, after, second) = self._back(), (at(self._tokens, place + step) for step in range(3))
        match token.text:
            case "x" | "X" if before.text == ",":
                return ""
            case "x" | "X" if token.text in self._variables:
                begins_a_term = token.spaced and not after.spaced and before.kind != "word"  # As in `x1 = 3 x2 = 4`.
                is_a_power = after.text in ("2", "3") and not after.spaced and second.text in ("+", "-")  # `4x2 - 9`
                return "*" if after.quantity and not (begins_a_term or is_a_power) else ""
            case "x" | "X":
                return "*" if after.quantity or (after.spaced and after.text != "-") else ""
            case "of":
                is_a_share = before.quantity and before.quantity.form in ("percent", "fraction", "mixed")
                return "*" if is_a_share or before.kind == "close" or self._back(2).text == "/" else ""
            case "的" if second.text == "次方":
                return "^"
            case "的":
                is_a_share = after.quantity and (after.quantity.form != "whole" or second.text in ("/", "倍"))
                return "*" if before.quantity and is_a_share else ""
            case "to":
                return ":" if self._prefers_ratio and after.quantity else ""
            case "out of":
                return "/" if before.quantity and after.quantity and self._reading.choose("out of", True) else ""
        return "" if after.text == "-" and not after.spaced else words.OPERATORS.get(token.text, "")

    def _bound(self, text: str) -> str:
        """The sign for `at least` in `x is at least 3`. The `is` is dropped."""
        if text in words.BOUNDS and self._back().text == "is" and self._back(2).kind == "name":
            self._done.pop()
        return words.BOUNDS.get(text, "") if self._back().kind == "name" else ""

    def _names(self, place: int) -> list[Token]:
        token = self._tokens[place]
        letters = variables_at(self._tokens, place, self._back(), self._variables)
        if len(letters) < 2:
            return [token._replace(kind="name") if letters else token]
        starts = enumerate(letters, token.start)
        return [Token("name", each, start, start + 1, token.spaced and start == token.start) for start, each in starts]

    def _number(self, place: int) -> list[Token]:
        token, before, after = self._tokens[place], self._back(), at(self._tokens, place + 1)
        if self._is_a_label(token, after):
            return [token._replace(kind="word", quantity=None, text=str(token.quantity and token.quantity.value))]
        if token.spaced or not (before.kind == "name" or is_letter(before)):
            return [token]
        if after.text == "=" and self._back(2).kind not in ("operator", "relation"):  # The roots x1 and x2.
            return [self._done.pop()._replace(kind="name", text=f"{before.text}_{token.text}", end=token.end)]
        if token.text in ("2", "3") and (before.kind == "name" or before.text in self._variables):  # x2 is x².
            return [self._done.pop()._replace(kind="name"), _as(token, "operator", "^")._replace(sure=False), token]
        return [token]

    def _is_a_label(self, number: Token, after: Token) -> bool:
        """As in `Day 2:`, 四年级 and 四：."""
        if after.text in words.AFTER_A_LABEL or (after.text == ":" and number.text in words.DIGITS):
            return True
        return self._back().text in words.NUMBERED and (
            after.text in (":", "=") or (after.text == "-" and after.spaced)
        )

    def _sign(self, place: int) -> Token:
        token, before, after = self._tokens[place], self._back(), at(self._tokens, place + 1)
        if token.text == ":":
            return token if self._is_a_ratio(place) else token._replace(kind="stop")
        if token.text == "..." and after.quantity and follows_value(self._done):
            return _as(token, "operator", "R")
        if token.text == "-":
            is_after_word = before.kind == "word" and len(before.text) > 1 and not follows_value(self._done)
            if is_after_word and token.spaced == after.spaced:
                return token._replace(kind="stop", sure=False)  # A dash, or a sign: `Ana - 18`.
            is_before_word = after.kind == "word" and len(after.text) > 2 and after.text not in words.MATHEMATICAL
            if is_before_word and not (token.spaced or after.spaced):
                return token._replace(kind="word")  # A hyphen.
        return (before.ends_value and suffix_at(self._tokens, place)) or token

    def _is_a_ratio(self, place: int) -> bool:
        """Whether a colon joins two terms, as in `2:3` and `2 boys : 3 girls`, and ends no label, as `for y:` does."""
        colon, after, second = (at(self._tokens, place + step) for step in range(3))
        has_nouns = self._back(2).quantity and second.kind == "word" and colon.spaced == after.spaced
        starts_a_sentence = after.spaced and not colon.spaced and second.kind != "end"
        ends_a_label = self._back(2).kind == "word" and (starts_a_sentence or second.text in ("+", "-", "*", "÷"))
        return (
            bool(self._back().ends_value or has_nouns) and (after.starts_value or is_letter(after)) and not ends_a_label
        )


def _as(token: Token, kind: Kind, text: str) -> Token:
    return token._replace(kind=kind, text=text)


def _number(token: Token, digits: str) -> Token:
    return _as(token, "number", digits)._replace(quantity=Quantity(Fraction(digits), (token.start, token.end), digits))


def _with_instructions(tokens: Sequence[Token]) -> Sequence[Token]:
    """`multiply 3 by 4` as `3 * 4`, and `subtract 3 from 7` as `7 - 3`."""
    result, place = list[Token](), 0
    while place < len(tokens):
        found = _instruction(tokens, place) if tokens[place].text in words.INSTRUCTIONS else None
        calculation, place = found or ([tokens[place]], place + 1)
        result += calculation
    return result


def _instruction(tokens: Sequence[Token], place: int) -> tuple[list[Token], int] | None:
    sign = words.INSTRUCTIONS[tokens[place].text]
    ahead = [token for token in tokens[place + 1 : place + 8] if token.text != "the"]
    link = next((order for order, token in enumerate(ahead[:4]) if token.text in ("by", "and", "to", "from")), 0)
    first, second = at(ahead, 0), at(ahead, link + 1)
    if not (link and first.quantity and second.quantity and all(token.kind == "word" for token in ahead[1:link])):
        return None
    operator, end = _as(ahead[link], "operator", sign)._replace(sure=False), tokens.index(second, place) + 1
    return [second, operator, first] if sign == "-" else [first, operator, second], end
