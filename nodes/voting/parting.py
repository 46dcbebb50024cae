"""The step at which two solutions begin to differ."""

from collections.abc import Iterator
from fractions import Fraction

from kemrp.maths.reading.question import numbers_written, read_question
from kemrp.maths.working.equations import check_answer
from kemrp.maths.working.solution import read_solution
from kemrp.nodes.state import State


def own_step(solution: State, other: State, problem: str) -> str:
    """The solution's first step with a result that is nowhere in the other one or in the problem."""
    shared = numbers_written(problem).union(*(numbers_written(text) for text, _ in _results(other, problem)))
    shared |= numbers_written(other["analyze"])
    results = list(_results(solution, problem))
    return next((text for text, value in results if value not in shared), results[-1][0] if results else "")


def _results(solution: State, problem: str) -> Iterator[tuple[str, Fraction]]:
    lines = solution["equations"]
    if lines != solution["analyze"].splitlines():
        steps = [str(step["text"]) for step in solution["steps"]]
        ends = (chain.sides[-1] for chain in read_solution(steps, read_question(problem)).passage.chains if chain.signs)
        yield from ((steps[end.step], end.value) for end in ends if end.value is not None)
        return
    for count, line in enumerate(lines, 1):  # Formulas come without their results.
        name = line.partition("=")[0].strip()
        so_far = lines[:count]
        if name != "answer":
            so_far.append(f"answer = {name}")
        value = check_answer(so_far, "").computed
        if value and (numbers := numbers_written(value)):
            yield f"{line} = {value}", min(numbers) if "/" in value else max(numbers)
