"""An answer: the values that a text concludes with, the words around them, and whatever could not be read."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Operation, Quantity, Span, nodes_in, numbers_in
from kemrp.maths.lexer.tokens import Reading, Token, at
from kemrp.maths.limits import ANSWER_CHARACTERS, EQUATIONS
from kemrp.maths.reading.chains import Chain, Passage, Piece, read_passage
from kemrp.maths.reading.clauses import Clause, conclusion_of
from kemrp.maths.reading.parts import Part, is_ordering, parts_in, region_of
from kemrp.maths.reading.question import Question, stems
from kemrp.maths.solver.regions import Region

_MOST_RANGES, _QUOTED_CHARACTERS = 8, 20


@dataclass(frozen=True, eq=False)
class Answer:
    text: str
    parts: tuple[Part, ...] = ()
    others: tuple[Part, ...] = ()
    """Values that it names on the way, or beside its conclusion."""
    remarks: tuple[str, ...] = ()
    """The conclusion's words that belong to no value, in their order."""
    tokens: tuple[Token, ...] = ()
    """The conclusion's words and signs, outside its values."""
    unread: str = ""
    """The first sign that was not understood."""
    is_hedged: bool = False
    """Its values are joined by `or`."""
    is_announced: bool = False
    order: str = ""
    """The signs between its values, as in `2/3 < 0.7`."""
    span: Span = (0, 0)
    """Of its conclusion."""
    alternatives: tuple["Answer", ...] = ()
    """Its other readings, where the notation has two."""

    @property
    def readings(self) -> tuple["Answer", ...]:
        return self, *self.alternatives

    @property
    def only_word(self) -> str:
        """What it means, if it is one word."""
        return words.ALONE_MEANS.get(self.remarks[0], self.remarks[0]) if len(self.remarks) == 1 else ""

    @property
    def quantities(self) -> list[Quantity]:
        """Its numbers, if it has nothing but numbers."""
        numbers = [part.quantity for part in self.parts if part.quantity and part.kind == "quantity"]
        return numbers if len(numbers) == len(self.parts) else []


@lru_cache(4096)  # Pupils give the same answers, and a vote compares each try with every other.
def read_answer(text: str, question: Question) -> Answer:
    """
    >>> from kemrp.maths.reading.question import read_question
    >>> [part.kind for part in read_answer("3 km, 2:30 pm, 2x + 1, (1, 2), 7 R 2", read_question("")).parts]
    ['quantity', 'clock', 'expression', 'tuple', 'remainder']
    """
    if len(text) > ANSWER_CHARACTERS:
        return Answer(text, unread=text[:_QUOTED_CHARACTERS])
    usual = Reading()
    answer = answer_in(read_passage(text, question.variables, question.asks, usual), question)
    choices = (Reading(frozenset(some)) for count in (1, 2) for some in combinations(sorted(usual.met), count))
    passages = (read_passage(text, question.variables, question.asks, reading) for reading in choices)
    return replace(answer, alternatives=tuple(answer_in(passage, question) for passage in passages))


def answer_in(passage: Passage, question: Question) -> Answer:
    """What a bare answer, a sentence or a whole solution concludes with."""
    conclusion, rest = conclusion_of(passage)
    parts = {part: clause.item for clause in conclusion for part in parts_in(clause, question)}
    parts = {part: item for part, item in parts.items() if not _begins_a_word(part, passage, question)}
    used = _used_again(parts, question)
    others = [*used, *(part for clause in rest[-EQUATIONS:] for part in parts_in(clause, question))]
    is_hedged = any(clause.opener in words.OR for clause in conclusion[1:])
    orderings = (chain for clause in conclusion for chain in clause.chains if is_ordering(chain))
    return Answer(
        passage.text,
        parts=tuple(_joined_ranges([part for part in parts if part not in used][: EQUATIONS + 1], is_hedged)),
        others=tuple(sorted(others, key=lambda part: part.span)[-EQUATIONS:]),
        remarks=tuple(word for clause in conclusion for word in _remarks(clause)),
        tokens=tuple(token for clause in conclusion for token in clause.tokens),
        unread=next(_unread(conclusion, list(parts), passage), ""),
        is_hedged=is_hedged,
        is_announced=any(clause.is_announced for clause in conclusion),
        order="".join(sign for chain in orderings for sign in chain.signs),
        span=(conclusion[0].span[0], conclusion[-1].span[1]) if conclusion else (0, 0),
    )


def _begins_a_word(part: Part, passage: Passage, question: Question) -> bool:
    """As the 三 of 三轮车 does, if the question has that word too."""
    start, end = part.span
    word = passage.text[start : end + 1]
    is_a_numeral = end - start == 1 and word[0] in words.DIGITS and word[1:].isalpha() and word[1] not in words.COUNTERS
    return is_a_numeral and word in question.text and word[1] != "倍"


def _used_again(parts: dict[Part, str], question: Question) -> set[Part]:
    """The values that a later calculation in the same item goes on from, equations that are then solved, and checks."""
    values = {part.expression.value for part in parts} - question.numbers
    checks = {part for part in parts if _is_a_check(part, values, question)}
    last_use: dict[tuple[str, Fraction | None], int] = {}
    for part in (part for part in parts if part not in checks):
        for node in nodes_in(side for side in part.earlier if isinstance(side, Operation)):
            last_use[parts[part], node.value] = part.earlier[0].span[0]
    solved = {part.name for part in parts}

    def is_used(part: Part) -> bool:
        if part.kind == "equation":
            return any(name.lower() in solved for name in part.relations[0].names)
        values = {each.expression.value for each in (part.items if part.kind == "remainder" else [part])} - {None}
        is_an_operand = any(last_use.get((parts[part], value), -1) > part.span[0] for value in values)
        return is_an_operand and part.words.isdisjoint("xyz")

    return checks | set(filter(is_used, parts))


def _is_a_check(part: Part, found: Set[Fraction | None], question: Question) -> bool:
    """As `270 - 54 = 216` is, where the question gives 216 and the answer has found 270."""
    uses_a_result = any(number.value in found for side in part.earlier for number in numbers_in(side))
    return uses_a_result and part.expression.value in question.numbers


def _joined_ranges(parts: list[Part], is_union: bool) -> list[Part]:
    """`x < 0 or x > 2` is one range, and so is `(-∞, 0) ∪ (2, ∞)`. Without `or`, two intervals are two points."""
    names = {name for part in parts for each in part.relations for name in each.names}
    are_points = any(part.kind == "tuple" for part in parts) and not is_union
    if not 1 < len(parts) <= _MOST_RANGES or len(names) > 1 or are_points:
        return parts
    if len(regions := [region for part in parts if (region := region_of(part))]) != len(parts):
        return parts
    region = reduce(Region.__or__ if is_union else Region.__and__, regions)
    return [replace(parts[-1], region=region, span=(parts[0].span[0], parts[-1].span[1]))]


def _remarks(clause: Clause) -> list[str]:
    """All the words of a clause with no value, and otherwise those after a calculation. Articles are left out."""
    tokens = clause.tokens
    if chains := clause.chains:
        tokens = [token for token in tokens if token.start >= chains[-1].end and chains[-1].signs]
    is_article = [
        token.text == "a" and at(tokens, place + 1).text not in ("", "is", "was") for place, token in enumerate(tokens)
    ]
    return list(dict.fromkeys(stems(token for token, skips in zip(tokens, is_article, strict=True) if not skips)))


def _unread(conclusion: Sequence[Clause], parts: Sequence[Part], passage: Passage) -> Iterator[str]:
    """The signs that belong to no value."""
    spans = [
        (piece.start, piece.end)
        for clause in conclusion
        for before, piece, after in zip([None, *clause.pieces], clause.pieces, [*clause.pieces[1:], None], strict=False)
        if isinstance(piece, Token) and _is_left_over(before, piece, after)
    ]
    spans += [part.span for part in parts if part.kind == "expression" and not part.expression.names]  # Such as 12/0.
    spans += [(0, _QUOTED_CHARACTERS)] if len(parts) > EQUATIONS else []
    return (passage.text[start:end] for start, end in spans)


def _is_left_over(before: Piece | None, token: Token, after: Piece | None) -> bool:
    if token.text in ("=", "≈"):  # After words, it ends a label.
        return isinstance(before, Chain)
    if token.text == "/":  # Before a word, it is a rate.
        return not (isinstance(after, Token) and after.kind == "word")
    may_be_a_minus = not token.sure and isinstance(after, Chain)
    return token.kind in ("unknown", "operator", "relation", "function") or token.text == "..." or may_be_a_minus
