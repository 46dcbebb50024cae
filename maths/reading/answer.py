"""An answer: the values that a text concludes with, the words around them, and whatever could not be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import combinations
from typing import Literal

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import (
    Expression,
    Name,
    Operation,
    Quantity,
    Relation,
    Span,
    as_quantity,
    bare,
    is_operation,
    nodes_in,
    operation,
    rewritten,
    units_of,
)
from kemrp.maths.lexer.tokens import Reading, Token
from kemrp.maths.limits import ANSWER_CHARACTERS, EQUATIONS
from kemrp.maths.reading.chains import Chain, Passage, Piece, Side, read_passage
from kemrp.maths.reading.clauses import Clause, conclusion_of
from kemrp.maths.reading.question import Question, stem, stems
from kemrp.maths.solver.regions import Region, solution_set

Kind = Literal["quantity", "clock", "ratio", "expression", "equation", "range", "tuple", "remainder"]
_KINDS: dict[str, Kind] = {":": "ratio", "::": "ratio", ",": "tuple", "R": "remainder"}
_ANY = Name("")


@dataclass(frozen=True, eq=False)
class Part:
    """One of an answer's values."""

    expression: Expression
    span: Span
    words: frozenset[str] = frozenset()
    """Its label, and what it counts."""
    relations: tuple[Relation, ...] = ()
    """Set for an equation or an inequality, whose last side is the expression."""
    region: Region | None = None
    earlier: tuple[Expression, ...] = ()
    """The sides before it, if it is the result of a calculation."""
    nouns: tuple[str, ...] = ()
    """Those inside it, as in `2 boys : 3 girls`."""
    is_incidental: bool = False
    """It follows a word such as `in` or `per`, as the 8 of `120 pages in 8 minutes` does."""

    @cached_property
    def kind(self) -> Kind:
        node = bare(self.expression)
        if self.relations or self.region:
            return "range" if self.region else "equation"
        if isinstance(node, Operation) and node.operator in _KINDS:
            return _KINDS[node.operator]
        if node.value is None:
            return "expression"
        return "clock" if self.quantity and self.quantity.form == "clock" else "quantity"

    @cached_property
    def quantity(self) -> Quantity | None:
        """None unless it is one number. One that is not worked out, such as `9π`, has the form `calculated`."""
        node = bare(self.expression)
        if self.relations or node.value is None or is_operation(node, ":"):
            return None
        return as_quantity(node) or Quantity(node.value, self.span, form="calculated", units=units_of(node))

    @property
    def items(self) -> list["Part"]:
        """The terms of a ratio, a tuple or a remainder, or the measures of `2 hours 5 minutes`."""
        node = bare(self.expression)
        operands = node.operands if isinstance(node, Operation) else node.parts if isinstance(node, Quantity) else ()
        return [Part(each, each.span) for each in operands]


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
        return Answer(text, unread=text[:20])
    usual = Reading()
    answer = answer_in(read_passage(text, question.variables, question.asks, usual), question)
    choices = (Reading(frozenset(some)) for count in (1, 2) for some in combinations(sorted(usual.met), count))
    passages = (read_passage(text, question.variables, question.asks, reading) for reading in choices)
    return replace(answer, alternatives=tuple(answer_in(passage, question) for passage in passages))


def answer_in(passage: Passage, question: Question) -> Answer:
    """What a bare answer, a sentence or a whole solution concludes with."""
    conclusion, rest = conclusion_of(passage)
    parts = [part for clause in conclusion for part in _parts_in(clause, question)]
    others = [part for clause in rest for part in _parts_in(clause, question)]
    tokens = [piece for clause in conclusion for piece in clause.pieces if isinstance(piece, Token)]
    is_hedged = any(clause.opener in words.OR for clause in conclusion[1:])
    used = _used_again(parts, conclusion)
    signs = (sign for clause in conclusion for chain in clause.chains if _is_ordering(chain) for sign in chain.signs)
    unread = next(_unread(conclusion, parts, passage.text), "") or (passage.text[:20] if len(parts) > EQUATIONS else "")
    return Answer(
        passage.text,
        tuple(_joined_ranges([part for part in parts if part not in used][: EQUATIONS + 1], is_hedged)),
        tuple(sorted([*others, *used], key=lambda part: part.span)[-EQUATIONS:]),
        tuple(word for clause in conclusion for word in _remarks(clause)),
        tuple(tokens),
        unread,
        is_hedged,
        any(clause.is_announced for clause in conclusion),
        "".join(signs),
        (conclusion[0].span[0], conclusion[-1].span[1]) if conclusion else (0, 0),
    )


def _parts_in(clause: Clause, question: Question) -> Iterator[Part]:
    """Words belong to the value after them if the clause starts with a label, and otherwise to the one before."""
    gaps: list[list[Token]] = [[]]
    for piece in clause.pieces:
        if isinstance(piece, Chain):
            gaps.append([])
        elif piece.kind in ("word", "name"):
            gaps[-1].append(piece)
    labels_lead = (
        any(stem(token.text) not in words.FILLERS or token.text in ("A", "a") for token in gaps[0])
        and gaps[0][-1].text not in words.INCIDENTAL
    )
    for place, chain in enumerate(clause.chains):
        before, after = gaps[place], gaps[place + 1]
        if place and before[:1] and before[0].text in words.COUNTERS:
            before = before[1:]
        leads = [
            labels_lead or (bool(gap) and not gap[-1].text.isascii() and len(gap) > 1) for gap in (gaps[place], after)
        ]
        own_after = (
            after
            if place + 1 == len(clause.chains) or not leads[1]
            else [token for token in after[:1] if token.text in words.COUNTERS]
        )
        own = [*(before if not place or leads[0] else []), *own_after]
        label = frozenset(
            [
                *stems(token for token in own if token.text != "a" or own[-1] is token or before[-1:] == [token]),
                *filter(None, [clause.item]),
            ]
        )
        preposition = next((token.text for token in reversed(gaps[place][-2:]) if token.text in words.INCIDENTAL), "")
        if not (
            (before and stem(before[-1].text) == "not" and not chain.signs and question.language == "en")
            or (before[-1:] and before[-1].text == "不是")
        ):
            for part in _parts_of(chain, before, question):
                yield replace(part, words=part.words | label, is_incidental=bool(preposition) and not chain.signs)


def _parts_of(chain: Chain, before: Sequence[Token], question: Question) -> Iterator[Part]:
    first, last = chain.sides[0], chain.sides[-1]
    if _is_ordering(chain):
        yield from (Part(side.expression, side.span) for side in chain.sides)
        return
    span, sign = (first.span[0], last.span[1]), words.BOUNDS.get(before[-1].text, "") if before else ""
    relations = tuple(
        Relation(left.expression, sign.replace("≈", "="), right.expression) for left, sign, right in chain.links()
    )
    if not chain.signs and sign in ("<", ">"):
        relations = (Relation(_ANY, sign, last.expression),)
    if any(each.sign != "=" for each in relations):
        regions = [region for each in relations if (region := solution_set(each))]
        region = reduce(Region.__and__, regions) if len(regions) == len(relations) else None
        yield Part(last.expression, span, relations=relations, region=region)
        return
    label = first.expression if chain.signs and isinstance(first.expression, Name) else None
    if chain.signs and isinstance(last.expression, Name) and first.value is not None:  # `4 = x`
        label, last = last.expression, chain.sides[-2]
    elif (
        len(chain.sides) == 2
        and first.quantity
        and not first.is_calculation
        and not last.quantity
        and last.value is not None
        and first.value not in question.numbers
    ):
        last = first  # `45 = 60 - 15`
    is_restated = first.expression.names and any(
        first.expression.names == side.expression.names and _is_written_in(side, first)
        for each in question.passage.chains
        for side in each.sides
        if not each.signs
    )
    is_solved = (label and not last.expression.names) or is_restated or is_operation(last.expression, ",")
    if chain.signs and (first.expression.names or last.expression.names) and not is_solved:
        yield Part(last.expression, span, relations=(Relation(first.expression, "=", last.expression),))
        return
    # The roots x_1 and x_2 have no order, so they are no labels.
    names = frozenset([label.text.lower()] if label and "_" not in label.text else [])
    earlier = tuple(side.expression for side in chain.sides if side is not last and side.expression is not label)
    for expression in _each_sign(last.expression):
        yield Part(expression, last.span, names, earlier=earlier, nouns=tuple(map(stem, last.nouns)))


def _is_written_in(one: Side, other: Side) -> bool:
    shapes = ([getattr(node, "operator", node.value) for node in nodes_in([side.expression])] for side in (one, other))
    return next(shapes) == next(shapes) and not isinstance(one.expression, Name)


def _each_sign(node: Expression) -> list[Expression]:
    """`±3` as two values, and `{1, 2}` as its members."""
    if isinstance(node, Operation) and node.symbol == "{}" and node.operator == ",":
        return list(node.operands)

    def with_sign(each: Expression, sign: str) -> Expression | None:
        if not (isinstance(each, Operation) and each.operator == "±"):
            return None
        return operation(sign if len(each.operands) == 2 else "()" if sign == "+" else "neg", *each.operands)

    plus, minus = (rewritten(node, lambda each, sign=sign: with_sign(each, sign)) for sign in "+-")  # type: ignore[misc]
    return [node] if plus is node else [plus, minus]


def _is_ordering(chain: Chain) -> bool:
    return bool({"<", ">"} & set(chain.signs)) and all(side.value is not None for side in chain.sides)


def _used_again(parts: Sequence[Part], conclusion: Sequence[Clause]) -> list[Part]:
    """The values that a later calculation of the same part goes on from, and equations that are then solved."""
    last_use: dict[tuple[str, Fraction | None], int] = {}
    for clause in conclusion:
        for chain in (chain for chain in clause.chains if chain.signs and not _is_ordering(chain)):
            for node in nodes_in(side.expression for side in chain.sides[:-1] if side.is_calculation):
                last_use[clause.item, node.value] = chain.sides[0].span[0]
    items = {part: next(each.item for each in conclusion if each.span[1] >= part.span[1]) for part in parts}
    solved = {word for part in parts for word in part.words if not part.relations}
    used = []
    for part in parts:
        values = [each.expression.value for each in (part, *(part.items if part.kind == "remainder" else []))]
        is_named = not part.words.isdisjoint("xyz")
        is_operand = any(
            value is not None and last_use.get((items[part], value), -1) > part.span[0] for value in values
        )
        is_solved = part.kind == "equation" and any(name.lower() in solved for name in part.relations[0].names)
        if (is_operand and not is_named) or is_solved:
            used.append(part)
    return used


def _joined_ranges(parts: list[Part], is_union: bool) -> list[Part]:
    """`x < 0 or x > 2` is one range, and so is `(-∞, 0) ∪ (2, ∞)`."""
    regions = [region for part in parts if (region := region_of(part))]
    is_interval = any(part.kind == "tuple" for part in parts)
    names = {name for part in parts for each in part.relations for name in each.names}
    if (
        len(regions) != len(parts)
        or len(parts) < 2
        or len(parts) > 8
        or len(names) > 1
        or (is_interval and not is_union)
    ):
        return parts
    region = reduce(Region.__or__ if is_union else Region.__and__, regions)
    return [replace(parts[0], region=region, span=(parts[0].span[0], parts[-1].span[1]))]


def region_of(part: Part) -> Region | None:
    """Its set of numbers, if it is an inequality or may be an interval."""
    node = part.expression
    if part.region or not (isinstance(node, Operation) and node.operator == "," and len(node.operands) == 2):
        return part.region
    signs = ">" if node.symbol[0] == "(" else ">=", "<" if node.symbol[1] == ")" else "<="
    ends = [Relation(_ANY, sign, end) for sign, end in zip(signs, node.operands, strict=True) if end.names != {"infty"}]
    regions = [region for end in ends if (region := solution_set(end))]
    return reduce(Region.__and__, regions, Region((), lambda _: True)) if len(regions) == len(ends) else None


def _remarks(clause: Clause) -> list[str]:
    """All the words of a clause with no value, and otherwise those after a calculation."""
    pieces: Sequence[Piece] = clause.pieces
    if clause.chains:
        pieces = pieces[pieces.index(clause.chains[-1]) + 1 :] if clause.chains[-1].signs else []
    tokens = [piece for piece in pieces if isinstance(piece, Token)]
    return [
        stem(each.text)
        for place, each in enumerate(tokens)
        if each.kind in ("word", "name")
        and not (each.text == "a" and place + 1 < len(tokens) and tokens[place + 1].text not in ("is", "was"))
    ]


def _unread(conclusion: Sequence[Clause], parts: Sequence[Part], text: str) -> Iterator[str]:
    for clause in conclusion:
        for place, piece in enumerate(clause.pieces):
            if isinstance(piece, Chain):
                continue
            before = clause.pieces[place - 1] if place else None
            after = clause.pieces[place + 1] if place + 1 < len(clause.pieces) else None
            is_label = piece.text in ("=", "≈") and not isinstance(before, Chain)
            is_rate = piece.text == "/" and isinstance(after, Token) and after.kind == "word"
            is_dash = not piece.sure and isinstance(after, Chain)
            if (
                (piece.kind in ("unknown", "operator", "relation", "function") and not (is_label or is_rate))
                or is_dash
                or piece.text == "..."
            ):
                yield text[piece.start : piece.end]
    for part in parts:
        if part.kind == "expression" and not part.expression.names:  # Such as 12/0.
            yield text[slice(*part.span)]
