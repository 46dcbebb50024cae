"""The values that a clause states, each with the words that label it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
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
    operation,
    rewritten,
    units_of,
)
from kemrp.maths.lexer.tokens import Token
from kemrp.maths.reading.chains import Chain, Side
from kemrp.maths.reading.clauses import Clause
from kemrp.maths.reading.question import Question, stem, stems
from kemrp.maths.solver.regions import Region, solution_set
from kemrp.maths.writing import written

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
    name: str = ""
    """The letter or word that it is set equal to, without a subscript."""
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


def parts_in(clause: Clause, question: Question) -> Iterator[Part]:
    """Words belong to the value after them if they are a label, and otherwise to the one before."""
    gaps: list[list[Token]] = [[]]
    for piece in clause.pieces:
        if isinstance(piece, Chain):
            gaps.append([])
        elif piece.kind in ("word", "name"):
            gaps[-1].append(piece)
    triples = zip(clause.pieces, clause.pieces[1:], clause.pieces[2:], strict=False)
    names = {
        value: stem(word.text)
        for word, sign, value in triples
        if isinstance(word, Token) and isinstance(sign, Token) and sign.text == "="
    }
    labels_lead = _is_a_label(gaps[0])
    splits = [0, *(_nouns_in(gap, labels_lead) for gap in gaps[1:-1]), len(gaps[-1])]
    for place, chain in enumerate(clause.chains):
        before, after = gaps[place], gaps[place + 1]
        if _is_denied(chain, before) or not words.REJECTS.isdisjoint(token.text for token in after):
            continue
        label = {*_label(before[splits[place] :]), *_label(after[: splits[place + 1]]), clause.item} - {""}
        is_incidental = not chain.signs and any(token.text in words.INCIDENTAL for token in before[-2:])
        for part in _parts_of(chain, before, question):
            yield replace(
                part, words=part.words | label, name=part.name or names.get(chain, ""), is_incidental=is_incidental
            )


def _is_a_label(gap: Sequence[Token]) -> bool:
    has_content = any(stem(token.text) not in words.FILLERS or token.text in ("A", "a") for token in gap)
    return has_content and gap[-1].text not in words.INCIDENTAL


def _nouns_in(gap: Sequence[Token], labels_lead: bool) -> int:
    """How many of the words between two values belong to the first. In Chinese a label always comes first."""
    if labels_lead or (len(gap) > 1 and not gap[-1].text.isascii()):
        return int(bool(gap) and gap[0].text in words.COUNTERS)
    return len(gap)


def _label(tokens: Sequence[Token]) -> list[str]:
    """An `a` before another word is the article."""
    return stems(token for token in tokens if token.text != "a" or token is tokens[-1])


def _is_denied(chain: Chain, before: Sequence[Token]) -> bool:
    """As the 12 of `18, not 12`. 不 and 没 mostly deny the verb."""
    return (
        bool(before) and not chain.signs and before[-1].text in words.NEGATES - {"no", "不", "没", "非", "无", "没有"}
    )


def _parts_of(chain: Chain, before: Sequence[Token], question: Question) -> list[Part]:
    if is_ordering(chain):
        return [Part(side.expression, side.span) for side in chain.sides]
    span, last = (chain.start, chain.end), chain.sides[-1].expression
    if relations := _inequalities(chain, words.BOUNDS.get(before[-1].text, "") if before else ""):
        regions = [region for each in relations if (region := solution_set(each))]
        region = reduce(Region.__and__, regions) if len(regions) == len(relations) else None
        return [Part(last, span, relations=relations, region=region)]
    if _is_an_equation(chain, question):
        return [Part(last, span, relations=(Relation(chain.sides[0].expression, "=", last),))]
    result, label = _result(chain, question), _name(chain)
    name, _, subscript = (label.text.lower() if label else "").partition("_")
    names = frozenset([name] if name and not subscript else [])  # The roots x_1 and x_2 have no order.
    earlier = tuple(side.expression for side in chain.sides if side is not result and side.expression is not label)
    part = Part(last, result.span, names, earlier=earlier, nouns=tuple(map(stem, result.nouns)), name=name)
    return [replace(part, expression=each) for each in _each_sign(result.expression)]


def is_ordering(chain: Chain) -> bool:
    return bool({"<", ">"} & set(chain.signs)) and all(side.value is not None for side in chain.sides)


def _inequalities(chain: Chain, sign_in_words: str) -> tuple[Relation, ...]:
    if not chain.signs and sign_in_words in ("<", ">"):
        return (Relation(_ANY, sign_in_words, chain.sides[0].expression),)
    if set(chain.signs) <= {"=", "≈"}:
        return ()
    return tuple(
        Relation(left.expression, sign.replace("≈", "="), right.expression) for left, sign, right in chain.links()
    )


def _is_an_equation(chain: Chain, question: Question) -> bool:
    """Not if it gives a letter's value or a point, or begins with the question's own expression."""
    first, last = chain.sides[0].expression, chain.sides[-1].expression
    if not (chain.signs and (first.names or last.names)) or is_operation(last, ","):
        return False
    if _name(chain) and not _result(chain, question).expression.names:
        return False
    asked = (written(each.sides[0].expression) for each in question.passage.chains if not each.signs)
    return isinstance(first, Name) or not first.names or written(first) not in asked


def _name(chain: Chain) -> Name | None:
    """The letter of `x = 4` and `4 = x`."""
    first, last = chain.sides[0].expression, chain.sides[-1].expression
    name = last if isinstance(last, Name) and first.value is not None else first
    return name if chain.signs and isinstance(name, Name) else None


def _result(chain: Chain, question: Question) -> Side:
    """The last side, but for `4 = x` and `45 = 60 - 15`."""
    first, last = chain.sides[0], chain.sides[-1]
    if last.expression is _name(chain):
        return chain.sides[-2]
    is_reversed = len(chain.sides) == 2 and not first.is_calculation and not last.quantity and last.value is not None
    return first if is_reversed and first.value not in question.numbers else last


def _each_sign(node: Expression) -> list[Expression]:
    """`±3` as two values, and `{1, 2}` as its members."""
    if isinstance(node, Operation) and node.symbol == "{}" and node.operator == ",":
        return list(node.operands)
    plus, minus = (rewritten(node, partial(_with_sign, sign)) for sign in "+-")
    return [node] if plus is node else [plus, minus]


def _with_sign(sign: str, node: Expression) -> Expression | None:
    if not (isinstance(node, Operation) and node.operator == "±"):
        return None
    return operation(sign if len(node.operands) == 2 else {"+": "()", "-": "neg"}[sign], *node.operands)


def region_of(part: Part) -> Region | None:
    """Its set of numbers, if it is an inequality or may be an interval."""
    node = part.expression
    if part.region or not (isinstance(node, Operation) and node.operator == "," and len(node.operands) == 2):
        return part.region
    signs = ">" if node.symbol[0] == "(" else ">=", "<" if node.symbol[1] == ")" else "<="
    ends = [Relation(_ANY, sign, end) for sign, end in zip(signs, node.operands, strict=True) if end.names != {"infty"}]
    regions = [region for end in ends if (region := solution_set(end))]
    return reduce(Region.__and__, regions, Region((), lambda _: True)) if len(regions) == len(ends) else None
