"""The two sides of a diagnosis: a pupil's work, and a right solution as one tree."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from kemrp.maths.answers.grading import compare_answers
from kemrp.maths.answers.pairing import likeliest
from kemrp.maths.expression import (
    ARITHMETIC,
    Expression,
    Name,
    Operation,
    Quantity,
    as_quantity,
    bare,
    nodes_in,
    operation,
    replaced,
    rewritten,
    substituted,
)
from kemrp.maths.lexer.layout import steps_in, with_calculator_notes
from kemrp.maths.limits import Deadline, EquationError
from kemrp.maths.marking.marker import Marker
from kemrp.maths.mistakes.regrouping import regrouped_values
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.equations import read_equations
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question, stems
from kemrp.maths.reasons import Why
from kemrp.maths.solver.linear import Root
from kemrp.maths.solver.system import build_system
from kemrp.maths.working.agreement import missing_last_step, shows, stated_answer
from kemrp.maths.working.checking import check_steps
from kemrp.maths.working.equations import Check, check_answer
from kemrp.maths.working.results import Result
from kemrp.maths.working.solution import WorkedSolution, read_solution

_MOST_RESULTS = 40


@dataclass(frozen=True, eq=False)
class Work:
    """Anyone's working and answer."""

    solution: WorkedSolution
    answer: str
    is_answer_given: bool = True
    """False if it was taken from the working."""

    @property
    def question(self) -> Question:
        return self.solution.question

    @cached_property
    def check(self) -> Check:
        return check_steps(self.solution, self.answer)

    @cached_property
    def number(self) -> Part | None:
        """None unless the answer is one number, or an option that is."""
        parts = likeliest(stated_answer(self.answer, self.question).parts, 1, self.question)
        return parts[0] if len(parts) == 1 and parts[0].kind == "quantity" else None

    @cached_property
    def numbers(self) -> frozenset[Fraction]:
        """All that it writes or works out on the way."""
        worked_out = nodes_in(result.calculation for result in self.solution.results)
        return frozenset(node.value for node in worked_out if node.value is not None).union(
            *self.solution.numbers_by_step
        )

    @cached_property
    def leading_results(self) -> list[Result]:
        """Those that the answer comes from."""
        results = self.solution.results
        leading = [each for each in results if self.is_answer(each.value)][-1:] or results[-1:]
        for result in leading:
            leading += [each for each in result.uses if each not in leading]
        return leading

    def is_answer(self, value: Fraction | None) -> bool:
        if value is None or not self.number or not (number := self.number.quantity):
            return False
        low, high = self._bounds
        is_near = low <= value <= high or (number.scale != 1 and abs(value - number.unscaled) <= 1)
        return is_near and shows(self.number, Quantity(value), self.question)

    @cached_property
    def _bounds(self) -> tuple[Fraction, Fraction]:
        """Of what may round to the answer. Most values are ruled out by them, which is quick."""
        number = self.number and self.number.quantity
        assert number
        return number.value - number.scale, number.value + number.scale


def read_work(question: Question, working: str | Sequence[str], answer: str = "") -> Work:
    """With no answer it is the one that the working ends in. With no working, the answer may hold some."""
    solution = read_solution(working or (answer if "=" in answer or "＝" in answer else ""), question)
    is_bare = len(solution.texts) == 1 and not solution.claims and len(solution.texts[0]) < 40
    return Work(solution, answer or (solution.texts[0] if is_bare else solution.answer), bool(answer))


@dataclass(frozen=True, eq=False)
class RightWork(Work):
    equations: tuple[str, ...] = ()

    @cached_property
    def marker(self) -> Marker:
        sums = (side.value for side in self.question.passage.sides if not side.quantity)
        exact = {
            value for value in (*sums, *(each.calculation.value for each in self.solution.results)) if value is not None
        }
        return Marker(self.question, self.answer, exact, frozenset(stems(self.solution.passage.tokens)))

    def contradicts_its_answer(self, ending: str) -> bool:
        """Whether the working, which ends in `ending`, surely gives another answer than the key.

        A teacher's working may stop before a last step, such as rounding up or naming the cheaper shop.
        """
        if (
            self.marker.mark(ending).why is not Why.WRONG
            or compare_answers(ending, self.answer, self.question.text).verdict != "different"
        ):
            return False
        if not self.solution.results and self.solution.texts != [ending]:  # A remark in words works nothing out.
            return False
        key, reached = stated_answer(self.answer, self.question), read_answer(ending, self.question)
        last = reached.quantities
        if not last or len(last) != len(key.quantities):
            return not last and [part.kind for part in key.parts] == [part.kind for part in reached.parts]
        if any(each.form == "calculated" for each in key.quantities):  # The last step may only add π or a root.
            return False
        is_written = all(each.value in self.numbers or each.unscaled in self.numbers for each in key.quantities)
        is_an_earlier_step = any(
            self.is_answer(each.value) for result in self.solution.results[-1:] for each in result.uses
        )
        return (is_an_earlier_step or not is_written) and not missing_last_step(
            key, [each.value for each in last], self.question
        )

    @cached_property
    def trees(self) -> dict[Result, Expression]:
        """Each result's calculation, in which a number that an earlier step gave is that step's tree."""
        trees: dict[Result, Expression] = {}
        for result in [each for each in self.solution.results if not each.verifies][:_MOST_RESULTS]:
            links = {node: self._linked(node, result, trees) for node in result.sources}
            tree = _plain(replaced(result.calculation, links), set(links.values()))
            gap = result.value - (tree.value or result.value)
            is_rounded = result.value.denominator == 1 and 0 < abs(gap) < 1
            trees[result] = operation("ceil" if gap > 0 else "floor", tree) if is_rounded else tree
        return trees

    def _linked(self, node: Expression, result: Result, trees: dict[Result, Expression]) -> Expression:
        source, number = result.sources[node], as_quantity(node) or node
        if source.result in trees and source.result:
            return trees[source.result]
        is_unexplained = source.origin == "unexplained" and number.value is not None
        return next(self._done_in_the_head(number.value or Fraction(0), trees), number) if is_unexplained else number

    def _done_in_the_head(self, value: Fraction, trees: dict[Result, Expression]) -> Iterator[Expression]:
        """One operation, on a result that no step uses, that gives the number."""
        used = {each for result in self.solution.results for each in result.uses}
        others = [*list(trees.values())[-8:], *self.question.quantities[:12]]
        for tree in [tree for result, tree in reversed(trees.items()) if result not in used][:2]:
            division = tree.operands[0] if isinstance(tree, Operation) and tree.operator == "floor" else tree
            options = [operation(rounding, division) for rounding in ("ceil", "floor") if tree.value != value]
            pairs = (pair for other in others if other is not tree for pair in ((tree, other), (other, tree)))
            options += [operation(sign, *pair) for pair in pairs for sign in ARITHMETIC]
            yield from (each for each in options if each.value == value)

    @cached_property
    def tree(self) -> Expression | None:
        """That of the answer: from the steps, the equations, or a problem such as `What is 52 - 27?` itself."""
        if not (self.number and self.number.quantity):
            return None
        sums = (_plain(side.expression) for side in self.question.passage.sides if side.is_calculation)
        for tree in (*reversed(self.trees.values()), *_tree_of_equations(self.equations), *sums):
            if self.is_answer(tree.value):
                return tree
        return next(self._done_in_the_head(self.number.quantity.value, self.trees), self.number.quantity)

    @cached_property
    def nodes(self) -> list[Expression]:
        """All that lead to the answer, which is the last."""
        return nodes_in([self.tree] if self.tree else [])

    @cached_property
    def operations(self) -> list[Operation]:
        return [node for node in nodes_in([*self.trees.values(), *self.nodes[-1:]]) if isinstance(node, Operation)]

    @cached_property
    def sound_numbers(self) -> frozenset[Fraction]:
        """Those that a right method may pass through: its own, and those of its sums and products in another order."""
        numbers = self.numbers | self.question.numbers | regrouped_values(self.operations)
        return numbers | {number * 100 for number in numbers if number < 1}


@lru_cache(256)  # A class sets many attempts against one solution.
def read_right_work(question: Question, working: str, answer: str = "", equations: tuple[str, ...] = ()) -> RightWork:
    steps = steps_in(working)
    if not equations and any(step.lower().replace(" ", "").startswith(("answer=", "answer_")) for step in steps):
        equations = tuple(steps)
    found = check_answer(equations, "", question.text) if equations and not answer else None
    answer = answer or (found and found.computed) or read_work(question, working).answer
    solution = read_solution([with_calculator_notes(step) for step in steps], question)
    return RightWork(solution, answer, equations=equations)


def _plain(node: Expression, finished: set[Expression] | None = None) -> Expression:
    """Without brackets, which a tree does not need. What is `finished` has none."""

    def rule(each: Expression) -> Expression | None:
        return (
            each if finished and each in finished else _plain(bare(each), finished) if bare(each) is not each else None
        )

    return rewritten(node, rule)


def _tree_of_equations(equations: Sequence[str]) -> Iterator[Expression]:
    with suppress(EquationError):
        system = build_system(next(read_equations(equations)), Deadline())
        named: dict[str, Expression] = {}
        sides: list[Expression] = []
        for equation in system.equations:
            left, right = (substituted(_plain(side), named) for side in (equation.left, equation.right))
            if isinstance(left, Name) and not right.names:
                named[left.text] = right
            else:
                sides += left, right
        yield named.get(system.answers[0]) or Root("root of", tuple(sides), symbol=system.answers[0])
