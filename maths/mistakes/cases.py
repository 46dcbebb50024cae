"""The two sides of a diagnosis: a right solution, and a pupil's attempt."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache

from kemrp.maths.agreement import shows
from kemrp.maths.answers.choices import options_in, picked
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.answers.stated_values import Reading
from kemrp.maths.answers.typed import numbers_in
from kemrp.maths.mistakes.programs import Program
from kemrp.maths.mistakes.terms import Term, terms_in
from kemrp.maths.working.chains import chains_in
from kemrp.maths.working.checking import check_solution
from kemrp.maths.working.equalities import is_calculation
from kemrp.maths.working.mending import numbers_written
from kemrp.maths.working.steps import steps_in

_DEFINES_ANSWER = re.compile(r"(?:^|[;\n])\s*answer(?:_\d)? ?=")


class Work:
    """Anyone's working and answer. With no answer given, it is the one that the working ends in."""

    def __init__(self, problem: str, working: str | tuple[str, ...], answer: str = "", equations: Sequence[str] = ()):
        self.problem, self.texts = problem, steps_in(working)
        text = "\n".join(self.texts)
        own_equations = re.split(r"[;\n]", text) if _DEFINES_ANSWER.search(text) else []
        self._equations = equations or own_equations
        self._answer = answer or ("" if own_equations else _answer_in(self.texts, problem))
        self.check = check_solution(problem, self.texts, own_equations, self._answer)
        self.answer = self._answer or self.check.answer
        self.slip = next((place for place, step in enumerate(self.check.steps) if step.verdict == "wrong"), None)
        """The first false calculation."""

    @cached_property
    def number(self) -> Reading | None:
        """None unless the answer is one number, or an option that is."""
        options = options_in(self.problem)
        is_letter = not re.search(r"\d", self.answer) and len(letters := picked(self.answer, options)) == 1
        numbers = numbers_in(options[letters.pop()] if is_letter else self.answer, self.problem)
        return numbers[0].number if len(numbers) == 1 else None

    @cached_property
    def program(self) -> Program:
        """From the steps, or from the equations if the steps do not reach the answer."""
        (program := Program(self.problem)).read_steps(self.texts)
        if self._equations and not any(self.is_answer(value) for value, _ in program.results):
            (program := Program(self.problem)).read_equations(self._equations)
        return program

    @cached_property
    def terms(self) -> list[Term]:
        """All that lead to the answer, which is the last. Empty if the answer is not one number."""
        if not self.number:
            return []
        exact = (term for _, term in reversed(self.program.results) if self.is_answer(term.value))
        return terms_in([next(exact, None) or self.program.giving(self.number.value, max(0, len(self.texts) - 1))])

    @cached_property
    def numbers_by_step(self) -> list[set[Fraction]]:
        return [numbers_written(text) for text in self.texts]

    @cached_property
    def numbers(self) -> set[Fraction]:
        """All that it writes or works out on the way."""
        worked_out = (term.value for term in (*self.program.terms, *self.terms))
        return {value for value in worked_out if value is not None}.union(*self.numbers_by_step)

    def is_answer(self, value: Fraction | None) -> bool:
        if value is None or not self.number:
            return False
        near = (abs(target - self.number.written) <= 1 for target in (value, value / self.number.scale))
        return any(near) and shows(self.number, value)


def _answer_in(steps: Sequence[str], problem: str) -> str:
    """A lone line with no calculation is the answer itself, whatever its kind."""
    if len(steps) == 1 and "=" not in steps[0] and len(steps[0]) < 40 and not re.search("answer|答|##", steps[0], re.I):
        return steps[0]
    return final_answer("\n".join(steps), problem)


@lru_cache(256)
def solution_of(problem: str, working: str, answer: str, equations: tuple[str, ...] = ()) -> Work:
    """Where a right solution is only an answer, a problem such as `What is 52 - 27?` has the calculation itself."""
    work = work_of(problem, working, answer, equations)
    sums = (side for chain in chains_in([problem]) for side in chain.sides if is_calculation(side))
    own = None if work.program.terms else next((side for side in sums if work.is_answer(side.value)), None)
    return Work(problem, f"{own.text} = {work.number.text}", work.answer) if own and work.number else work


work_of = lru_cache(256)(Work)
"""A class sets many attempts against one solution, and each node of a diagnosis asks for both."""
