"""Finds the calculations among the words of a text.

Reading is generous, since a calculation that comes out true was surely read as it was meant. A side has `sure=False`
whenever reading had to guess, since one that comes out false may only have been misread.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import takewhile

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import (
    Expression,
    Name,
    Operation,
    Quantity,
    Span,
    as_quantity,
    bare,
    is_operation,
    nodes_in,
)
from kemrp.maths.lexer.lex import lex
from kemrp.maths.lexer.tokens import Reading, Token, at
from kemrp.maths.limits import EquationError
from kemrp.maths.reading.parser import LimitError, Parser
from kemrp.maths.reading.signs import with_signs

_WORDS_BACK = 6


@dataclass(frozen=True, eq=False)
class Side:
    expression: Expression
    span: Span
    step: int
    sure: bool
    """It was read whole, and no word was passed over that may change it."""
    nouns: tuple[str, ...] = ()

    @property
    def value(self) -> Fraction | None:
        return self.expression.value

    @cached_property
    def quantity(self) -> Quantity | None:
        return as_quantity(self.expression)

    @property
    def is_calculation(self) -> bool:
        """A fraction or a percent counts, since `3/4 = 0.75` claims something and `3 = 5` is only a label."""
        return not self.quantity or self.quantity.form in ("fraction", "mixed", "percent", "standard")


@dataclass(eq=False)
class Chain:
    """Sides with a sign between each two, perhaps over several lines. A lone value is a chain of one side."""

    sides: list[Side]
    signs: list[str] = field(default_factory=list)
    is_supposed: bool = False
    """Its sentence has a word such as `let` or `if`."""

    @property
    def start(self) -> int:
        return self.sides[0].span[0]

    @property
    def end(self) -> int:
        return self.sides[-1].span[1]

    def links(self) -> Iterator[tuple[Side, str, Side]]:
        return zip(self.sides, self.signs, self.sides[1:], strict=False)


Piece = Token | Chain


@dataclass(frozen=True, eq=False)
class Passage:
    """A text, as its chains and the tokens between them."""

    text: str
    pieces: list[Piece]
    tokens: list[Token]
    """All of them, as the lexer gave them."""
    boxes: list[Span]
    bold: list[Span]

    @cached_property
    def chains(self) -> list[Chain]:
        return [piece for piece in self.pieces if isinstance(piece, Chain)]

    @cached_property
    def sides(self) -> list[Side]:
        return [side for chain in self.chains for side in chain.sides]


def read_passage(
    text: str, variables: Set[str] = frozenset(), asks: str = "", reading: Reading | None = None
) -> Passage:
    """`asks` is `time` or `ratio` where the question settles what `2:30` and `25 to 5` are.

    >>> [[side.value for side in chain.sides] for chain in read_passage("So 4 jars * $3 a jar\\n= $12 in all.").chains]
    [[Fraction(12, 1), Fraction(12, 1)]]
    """
    reading = reading or Reading()
    tokens, boxes, bold = lex(text, reading, variables, prefers_time=asks == "time")
    signs = with_signs(_without_bullets(tokens), variables, reading, prefers_ratio=asks == "ratio")
    return Passage(text, _ChainFinder(signs).pieces(), tokens, boxes, bold)


def read_expression(text: str, variables: Set[str] = frozenset()) -> Expression | None:
    """The text as one expression, or None if it is anything more or less."""
    match read_passage(text, variables).pieces:
        case [Chain([side])]:
            return side.expression
    return None


def _without_bullets(tokens: list[Token]) -> list[Token]:
    """A spaced dash that starts one of several lines is a bullet, unless algebra follows."""
    starts = [place + 1 for place, token in enumerate(tokens) if token.text == "\n"]
    result = list(tokens)
    for place in [0, *starts] if starts else ():
        if at(tokens, place).text in ("-", "*") and at(tokens, place + 1).spaced:
            letter = place + (2 if at(tokens, place + 1).quantity else 1)
            if at(tokens, letter).text not in ("b", "n", "x", "y", "z") or at(tokens, letter + 1).quantity:
                result[place] = tokens[place]._replace(kind="item", text="")
    return result


class _ChainFinder:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens, self._place = tokens, 0
        self._line_ends = [token.start for token in tokens if token.text == "\n"]
        ends = [place for place, token in enumerate(tokens) if token.text in ("\n", ".")]
        self._sentence_ends = [*ends, len(tokens)]
        self._denied, self._supposed = (
            {bisect_left(ends, place) for place, token in enumerate(tokens) if token.text in marks}
            for marks in (words.DENIES | {"?", "!="}, words.SUPPOSES)
        )

    def pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        while (start := self._place) < len(self._tokens):
            try:
                side = self._side()
            except LimitError:
                pieces.append(self._tokens[start]._replace(kind="unknown"))
                continue
            follows_a_value = bool(pieces) and isinstance(pieces[-1], Chain)
            if side and not (follows_a_value and is_operation(side.expression, "()")):  # That is an aside: `3/4 (75%)`.
                pieces.append(self._chain(side, start))
            else:
                pieces.append(self._tokens[start])
                self._place = start + 1
        return pieces

    def _chain(self, first: Side, start: int) -> Chain:
        sentence = bisect_left(self._sentence_ends, start)
        chain = Chain(
            [replace(first, sure=first.sure and self._starts_cleanly(start))], is_supposed=sentence in self._supposed
        )
        while (sign := self._next_sign(chain, start)) is not None:
            place, self._place = self._place, sign + 1
            try:
                side = self._right_side()
            except LimitError:
                side = None
            if not side:
                self._place = place
                break
            chain.signs.append(self._tokens[sign].text)
            chain.sides.append(replace(side, sure=side.sure and self._tokens[sign].sure))
        if not self._ends_cleanly(self._place):
            chain.sides[-1] = replace(chain.sides[-1], sure=False)
        if sentence in self._denied:
            chain.sides = [replace(side, sure=False) for side in chain.sides]
        return chain

    def _next_sign(self, chain: Chain, start: int) -> int | None:
        """The place of the sign at which the chain goes on, on this line or the next."""
        tokens, place = self._tokens, self._place
        if at(tokens, place).kind == "relation":
            return place
        is_open = isinstance(bare(chain.sides[-1].expression), Operation)
        while is_open and at(tokens, place).kind == "word" and place < self._place + 3:
            place += 1
        place += at(tokens, place).text in (".", ",")
        if at(tokens, place).text != "\n":
            return None
        subject = list(takewhile(lambda token: token.kind == "word", tokens[place + 1 : place + 12]))
        if at(tokens, sign := place + 1 + len(subject)).text not in ("=", "≈"):
            return None
        # `Cost = 3 * 4` goes on in `Cost = 12`.
        before = [token.text for token in tokens[max(0, start - len(subject) - 1) : start]]
        return sign if not subject or (is_open and before == [*(token.text for token in subject), "="]) else None

    def _right_side(self) -> Side | None:
        start = self._place
        side = self._side()
        if not side or at(self._tokens, self._place).kind != "relation":
            return side
        end, self._place = self._place, start
        shorter = self._side(joins_spaced_names=False)
        # In `5x=20 x=4` and `3:5=12:x x=20`, another equation begins.
        is_another = shorter and (shorter.value is not None or self._tokens[end - 1].text in shorter.expression.names)
        if is_another and self._place < end:
            return shorter
        self._place = end
        return side

    def _side(self, joins_spaced_names: bool = True) -> Side | None:
        start = self._place
        if not ((first := at(self._tokens, start)).starts_value or first.text in ("-", "+", "±", "|")):
            return None
        parser = Parser(self._tokens, start, joins_spaced_names)
        try:
            expression = parser.expression()
        except LimitError:
            self._place = max(parser.place, start + 1)
            raise
        except EquationError:
            return None
        self._place, tokens = parser.place, self._tokens[start : parser.place]
        sure = (
            all(token.sure for token in tokens)
            and first.text != "+"
            and not any(map(_may_be_a_label, nodes_in([expression])))
        )
        span = min(token.start for token in tokens), max(token.end for token in tokens)
        nouns = tuple(noun for token in tokens for noun in token.passed)
        return Side(expression, span, bisect_left(self._line_ends, span[0]), sure, nouns)

    def _starts_cleanly(self, start: int) -> bool:
        """Not if words tie it to an earlier number, as in `6 boxes of 4 * 3`, or if it hangs on a word or a sign."""
        earlier, before, first, second = (at(self._tokens, start + step) for step in (-2, -1, 0, 1))
        if not before.sure or (first.text == "-" and second.spaced):
            return False
        is_a_words_number = not first.spaced or (first.quantity and second.kind == "relation")  # As in `Day 1 = 5`.
        if before.kind == "word" and before.text.isascii() and is_a_words_number:
            return False
        if before.text in (",", ".") and first.quantity and earlier.quantity:
            is_a_result = at(self._tokens, start - 3).kind == "relation"
            return earlier.sure and (is_a_result or not _may_be_thousands(first))  # Not for `14, 400 / 80`.
        if before.ends_value:  # The calculation before it has ended, as in `30/5=6 6x2=12`.
            return first.spaced and earlier.kind == "relation" and not _may_be_thousands(first)
        clause = list(takewhile(_is_in_clause, reversed(self._tokens[max(0, start - _WORDS_BACK) : start])))
        texts = [token.text for token in clause]
        is_tied = bool(texts) and texts[0] in words.TIES_TO_A_NUMBER and texts[1:2] != ["total"]
        return (
            all(token.kind == "word" for token in clause)
            and not is_tied
            and words.CHANGES_A_NUMBER.isdisjoint(texts[:2])
        )

    def _ends_cleanly(self, end: int) -> bool:
        """Not if it goes on in words or signs, as in `9 k`, `2 and 3` or `5 +`."""
        first, second, third = (at(self._tokens, end + step) for step in range(3))
        if first.kind == "word":
            return first.text not in words.CHANGES_A_NUMBER and not second.quantity
        if first.kind == "open":
            return second.kind == "word"
        if first.quantity:
            return first.spaced and second.kind == "operator" and not _may_be_thousands(first)
        if first.text == "\n":
            return second.kind != "operator"
        may_be_a_point = first.text in (".", ",") and second.quantity and not second.spaced and third.kind != "operator"
        return first.kind in ("stop", "end", "item") and first.text != "..." and not may_be_a_point


def _may_be_thousands(number: Token) -> bool:
    return len(number.text) == 3


def _is_in_clause(token: Token) -> bool:
    return token.kind not in ("stop", "item", "relation") and token.text not in words.CLAUSE_WORDS


def _may_be_a_label(node: Expression) -> bool:
    """`(1) + (2)` adds equations, `a(4)` is a term of a sequence, and `12 (3)` may be a value with a note."""
    match node:
        case Operation("*", (Operation("^", (_, Quantity())) as power, Name() as name), symbol=""):
            return power.span[1] < name.span[0] and power.value is not None  # `2 ^ 2 n` may have lost its braces.
        case Operation("()", (Quantity(form="whole", value=value),), symbol="()"):
            return value < 10
    return False
