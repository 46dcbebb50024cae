"""The concept that each step of a solution uses, read from its calculation. No model is called."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from kemrp.kg.concepts import Concept
from kemrp.kg.examples import read_example
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.shapes import OPERATIONS, concepts_by_form
from kemrp.kg.topics import topic_of, uses
from kemrp.maths.expression import (
    ARITHMETIC,
    numbers_in,
    operators_in,
)
from kemrp.maths.limits import EquationError
from kemrp.maths.reading.chains import Chain
from kemrp.maths.reading.equations import read_equations
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.units import conversion_factors
from kemrp.maths.working.solution import read_solution

_LEAST_SUPPORT = 0.045
"""For a concept's share of the problem's evidence, times the part of a step's terms that are the concept's own."""
CONVERSION, _EQUATION = ("unit conversion", "单位换算"), ("equation", "方程")
_BASIC = {*CONVERSION, *_EQUATION, *OPERATIONS}
_SIGNS = {*ARITHMETIC, "^", "pi", "sqrt"}


def concepts_of_steps(steps: Sequence[str], problem: str, retriever: Retriever) -> list[str | None]:
    """For each step its concept, or None if it calculates nothing.

    A concept of the problem is taken if the step has its words and calculates as its example does. The problem's topic
    also gets the first equation and the steps with several operations, or else the last step, if the solution uses
    it. Any other step gets its operation.
    """
    found = {match.name: match.score for match in retriever.find(problem)}
    topics = [retriever.graph.concepts[name] for name in found if name not in _BASIC]
    solution = read_solution(steps, question := read_question(problem))
    leading = retriever.graph.concepts.get(topic_of(solution, retriever) or "")
    leading = leading if leading and leading.name not in _BASIC and uses(solution, leading) else None
    used: list[str | None] = [None] * len(steps)
    start, has_equation = 0, False
    for chain in solution.passage.chains:
        if not (form := _form_of(chain)) or used[place := chain.sides[0].step]:
            continue
        text = " ".join(steps[max(start, place - 2) : place + 1])  # The lines before it say what it is for.
        overlaps = retriever.evidence.overlap(text)
        support = {
            each.name: found[each.name] * float(overlaps[retriever.index.rows[each.name]])
            for each in topics
            if form in _forms_in(each)
        }
        if support and max(support.values()) >= _LEAST_SUPPORT:
            used[place] = max(support, key=support.__getitem__)
        elif leading and (not has_equation if form == {"x"} else len(form) > 1):
            used[place] = leading.name
        else:
            used[place] = next(filter(None, map(retriever.graph.resolve, _by_operation(chain, question))), None)
        start, has_equation = place + 1, has_equation or form == {"x"}
    if leading and start and leading.name not in used:
        used[start - 1] = leading.name
    return used


def _form_of(chain: Chain) -> frozenset[str]:
    """The signs of its first calculation, and `x` if it has a variable. Empty if it calculates nothing."""
    sums = [side.expression for side in chain.sides if chain.signs and operators_in(side.expression) & _SIGNS]
    numeric = next((each for each in sums if not each.names), None)
    return frozenset(operators_in(numeric) & _SIGNS if numeric else "x" if sums else "")


@lru_cache(1024)
def _forms_in(concept: Concept) -> set[frozenset[str]]:
    worked = read_example(concept.example)
    forms = set(map(_form_of, read_solution(worked.steps if worked else [], read_question("")).passage.chains))
    with suppress(EquationError):
        for statement in next(read_equations(concept.equations)):
            forms.add(frozenset(operators_in(statement.sides[1]) & _SIGNS if statement.subject else "x"))
    return forms - {frozenset()}


def _by_operation(chain: Chain, question: Question) -> Iterator[str]:
    side = next((side for side in chain.sides if side.value is not None and side.is_calculation), None)
    if _form_of(chain) == {"x"} or not side:
        yield from _EQUATION
        return
    numbers = numbers_in(side.expression)
    factors = conversion_factors(question.units) - question.numbers - {2, 3, 4, 5, 8}
    has_units = any(number.units for each in chain.sides for number in numbers_in(each.expression))
    if (
        len(numbers) == 2
        and _form_of(chain) <= {"*", "/"}
        and has_units
        and any(each.value in factors for each in numbers)
    ):
        yield from CONVERSION
    yield from concepts_by_form(side.expression, {each.value for each in question.quantities if each.form == "percent"})
