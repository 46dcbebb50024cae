"""The results of some working, and where each number in their calculations came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from typing import Literal, NamedTuple

from kemrp.maths.expression import Expression, Name, Operation, Quantity, as_quantity, bare, is_operation, operation
from kemrp.maths.reading.chains import Chain, Passage, Side
from kemrp.maths.reading.clauses import clauses_of
from kemrp.maths.reading.question import Question, quantities_in
from kemrp.maths.solver.linear import Root
from kemrp.maths.working.algebra import Line, lines_of
from kemrp.maths.working.claims import Claim
from kemrp.maths.working.equalities import carries_on, first_operand

_MOST_EQUATIONS = 12


class Source(NamedTuple):
    origin: Literal["given", "implied", "result", "unexplained"]
    result: "Result | None" = None
    is_certain: bool = True
    """False if the number is an earlier result, and may also stand for something else that is equal by chance."""


@dataclass(eq=False)
class Result:
    calculation: Expression
    """As it was written. For an unknown, it is the `Root` of the equations that were set up for it."""
    written: Side
    claims: list[Claim]
    sources: dict[Expression, Source] = field(default_factory=dict)
    """For each number in the calculation. A fraction that was given or found is one number."""
    verifies: bool = False
    """It only tests an answer that has been found."""
    name: str = ""
    """The letter that it is the value of."""

    @property
    def value(self) -> Fraction:
        return self.written.value or Fraction(0)

    @property
    def step(self) -> int:
        return self.written.step

    @property
    def is_proved(self) -> bool:
        return bool(self.claims) and all(claim.finding == "right" for claim in self.claims)

    @property
    def is_false(self) -> bool:
        return any(claim.finding == "wrong" for claim in self.claims)

    @property
    def uses(self) -> list["Result"]:
        return [source.result for source in self.sources.values() if source.result]


def results_of(passage: Passage, claims: Sequence[Claim], question: Question) -> list[Result]:
    checks = {chain for clause in clauses_of(passage) if clause.role == "verifies" for chain in clause.chains}
    finder = _SourceFinder(passage, question)
    set_up, solving = [line for line in lines_of(question) if line.is_equation], list[Claim]()
    for chain, group in groupby(claims, key=lambda claim: claim.chain):
        in_chain = list(group)
        algebra = [claim for claim in in_chain if claim.line and claim.line.is_equation]
        set_up += [claim.line for claim in algebra if claim.line and claim.finding == "loose"]
        solving += [claim for claim in algebra if claim.finding != "loose"]
        results = list(_calculations(in_chain))
        if algebra and (line := algebra[0].line) and line.is_solved and algebra[0].finding != "loose":
            results = [_solved(line, chain, set_up, [*solving, *(each for each in in_chain if not each.line)])]
        elif results and isinstance(label := chain.sides[0].expression, Name):
            results[-1].name = label.text
        elif results:
            solving += [claim for claim in in_chain if algebra and not claim.line]
        for result in (result for result in results if result.written.value is not None):
            finder.add(result)
            result.verifies = chain in checks or finder.returns_to_a_given(result)
    return finder.results


def _calculations(claims: Sequence[Claim]) -> Iterator[Result]:
    """Each stretch of a chain from a calculation to its result. `3 + 4 = 7 * 2 = 14` has two."""
    stretch: list[Claim] = []
    for claim in claims if set(claims[0].chain.signs) <= {"=", "≈"} else ():
        if isinstance(result := claim.right.expression, Operation) and result.operator == "R":
            yield from _quotient_and_remainder(claim, result)
        elif claim.line:
            stretch = []
        elif claim.left.value != claim.right.value and carries_on(claim.left, claim.right):
            first = first_operand(claim.right.expression) or claim.right.expression
            yield Result((stretch or [claim])[0].left.expression, _side(first, claim.right), [*stretch, claim])
            stretch = []
        elif stretch or claim.left.is_calculation or claim.finding == "right":
            stretch.append(claim)
    if stretch and not stretch[0].left.is_calculation and not stretch[-1].right.quantity:  # `45 = 60 - 15`
        yield Result(stretch[-1].right.expression, stretch[0].left, stretch)
    elif stretch:
        yield Result(stretch[0].left.expression, stretch[-1].right, stretch)


def _quotient_and_remainder(claim: Claim, result: Operation) -> Iterator[Result]:
    division = bare(claim.left.expression)
    if isinstance(division, Operation) and division.operator == "/":
        calculations = operation("floor", division), operation("mod", *division.operands)
        for calculation, written in zip(calculations, result.operands, strict=True):
            yield Result(calculation, _side(written, claim.right), [claim])


def _side(node: Expression, whole: Side) -> Side:
    return Side(node, node.span, whole.step, whole.sure)


def _solved(line: Line, chain: Chain, set_up: Sequence[Line], claims: Sequence[Claim]) -> Result:
    """The value that a line such as `x = 7` gives, with the equations that it was solved from."""
    name, names = min(line.names), set(line.names)
    for _ in range(3):  # An unknown may be tied to the others through further equations.
        names.update(*(each.names for each in set_up if each.names & names))
    lines = [each for each in set_up if each.names & names][-_MOST_EQUATIONS:]
    sides = tuple(side.expression for each in lines for side in (each.left, each.right))
    chains = {each.chain for each in claims if each.line and each.line.names & names}
    written = chain.sides[-1] if isinstance(line.left.expression, Name) else line.left
    return Result(
        Root("root of", sides, symbol=name), written, [each for each in claims if each.chain in chains], name=name
    )


class _SourceFinder:
    def __init__(self, passage: Passage, question: Question) -> None:
        self.results: list[Result] = []
        self._question, self._by_value, self._used = question, dict[Fraction, list[Result]](), set[Result]()
        self._first_written: dict[Fraction, int] = {}
        for number in quantities_in(passage):
            self._first_written.setdefault(number.value, number.span[0])
        self._nouns = {
            token.quantity.span[0]: after.text
            for token, after in zip(passage.tokens, passage.tokens[1:], strict=False)
            if token.quantity and after.kind == "word"
        }

    def add(self, result: Result) -> None:
        self._find(result.calculation, result, is_whole=True)
        self._used.update(result.uses)
        self._by_value.setdefault(result.value, []).append(result)
        self.results.append(result)

    def returns_to_a_given(self, result: Result) -> bool:
        """As `15 + 9 = 24` does after `24 - 9 = 15`: it uses the last result to reach a number that led to it."""
        last = next((each for each in reversed(self.results) if each is not result and not each.verifies), None)
        if not (last and last in result.uses and result.is_proved and _undoes(result.calculation, last.calculation)):
            return False
        numbers = {result.value, *(node.value for node in result.sources)} - {last.value}
        is_given = result.value in self._question.numbers or not self._question.numbers
        return is_given and result.value != last.value and numbers <= {node.value for node in last.sources}

    def _find(self, node: Expression, result: Result, is_whole: bool = False) -> None:
        if isinstance(node, Quantity):
            result.sources[node] = self._source_of(node)
        elif not is_whole and not is_operation(node, "()") and (source := self._source_as_one_number(node)):
            result.sources[node] = source
        elif isinstance(node, Operation):
            for operand in node.operands:
                self._find(operand, result)

    def _source_as_one_number(self, node: Expression) -> Source | None:
        """For `-3` or `3/4`, if it was given or found so. Otherwise `6/2` is a division of two numbers."""
        if not (number := as_quantity(node)) or (source := self._source_of(number)).origin not in ("given", "result"):
            return None
        found = source.result.written.quantity if source.result else number
        is_a_share = found and found.form == "fraction" and 0 < number.value < 1
        return source if is_a_share or number.form != "fraction" else None

    def _source_of(self, number: Quantity) -> Source:
        value, question = number.value, self._question
        is_given, earlier = (
            value in question.numbers or number.unscaled in question.numbers,
            self._by_value.get(value, []),
        )
        unused = [each for each in earlier if each not in self._used]
        if not (unused or (earlier and not is_given)):
            return Source("given" if is_given else "implied" if value in question.implied else "unexplained")
        source = (unused or earlier)[-1]
        noun = self._nouns.get(number.span[0])
        is_constant = value in question.implied and not (noun and noun == self._nouns.get(source.written.span[0]))
        came_before = self._first_written.get(value, source.written.span[0]) < source.claims[0].left.span[0]
        return Source("result", source, not (is_given or is_constant or came_before or len(earlier) > 1))


def _undoes(later: Expression, earlier: Expression) -> bool:
    pair = {getattr(bare(later), "operator", ""), getattr(bare(earlier), "operator", "")}
    return not isinstance(later, Root) and (isinstance(earlier, Root) or pair in ({"+", "-"}, {"*", "/"}))
