"""Solves a system: by elimination where that is enough, and with SymPy otherwise."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from kemrp.maths.arithmetic import satisfies
from kemrp.maths.expression import Name, Quantity, Relation, estimate
from kemrp.maths.limits import Deadline, EquationError, quote
from kemrp.maths.solver.linear import Elimination
from kemrp.maths.solver.system import System, blaming
from kemrp.maths.solver.worker import solve_symbolically
from kemrp.maths.values import Value, magnitude

Answers = tuple[Value, ...]
"""One value for each of `answer_1`, `answer_2`, ..."""


def solve_system(system: System, deadline: Deadline) -> list[Answers]:
    """The answers of each real solution that meets the conditions, in ascending order. Never empty."""
    elimination = Elimination(deadline)
    equations, claims = list(system.equations), list(system.claims)
    waiting = list(equations)
    while True:
        waiting = _eliminate(waiting, elimination)
        names = {name for equation in equations for name in equation.names}
        known = {name: value for name in names if (value := elimination.value(name)) is not None}
        solutions: Sequence[Mapping[str, Value]] = [known]
        useful = [claim for claim in claims if not claim.names <= known.keys()]
        too_few = len(waiting) < sum(map(elimination.is_free, names))
        if waiting and not (known.keys() >= set(system.answers) or (useful and too_few)):
            solutions = _with_sympy(equations, known, deadline)
        settled = {name for name in names if all(name in solution for solution in solutions)}
        if not solutions or settled >= set(system.answers):
            return _tested(solutions, equations, system, deadline)
        claim = next((claim for claim in useful if not claim.names <= settled), None)
        if claim is None:
            raise _undetermined(names - settled, equations)
        claims.remove(claim)
        equations.append(claim)
        waiting.append(claim)


def _eliminate(equations: list[Relation], elimination: Elimination) -> list[Relation]:
    while True:
        waiting = []
        for equation in equations:
            with blaming(equation.line):
                if not elimination.absorb(equation):
                    waiting.append(equation)
        if len(waiting) == len(equations):
            return waiting
        equations = waiting


def _with_sympy(
    equations: Sequence[Relation], known: Mapping[str, Fraction], deadline: Deadline
) -> list[Mapping[str, Value]]:
    numbers = {name: Quantity(value) for name, value in known.items()}
    rest = [equation.substituted(numbers) for equation in equations if not equation.names <= known.keys()]
    for equation in rest:
        deadline.left()
        # A constant such as factorial(10**9) is refused here at once; SymPy would set out to calculate it.
        with blaming(equation.line):
            estimate(equation.left, {})
            estimate(equation.right, {})
    return [{**known, **solution} for solution in solve_symbolically(rest, deadline)]


def _tested(
    solutions: Sequence[Mapping[str, Value]], equations: Sequence[Relation], system: System, deadline: Deadline
) -> list[Answers]:
    """Clearing denominators and squaring both add false roots, so each solution is put back into every line."""
    failure = EquationError("the equations have no real solution", "contradiction")
    answers: set[Answers] = set()
    for solution in solutions:
        values = {name: magnitude(value) for name, value in solution.items()}
        try:
            for relation in [*equations, *system.conditions]:
                deadline.left()
                with blaming(relation.line):
                    _test(relation, values)
        except EquationError as error:
            failure = error
        else:
            answers.add(tuple(solution[name] for name in system.answers))
    deadline.left()
    if not answers:
        raise failure
    return sorted(answers, key=lambda answer: [magnitude(value) for value in answer])


def _test(relation: Relation, values: Mapping[str, Fraction]) -> None:
    left, right = estimate(relation.left, values), estimate(relation.right, values)
    if left is not None and right is not None and not satisfies(left, relation.sign, right):
        raise EquationError("no solution of the other equations meets it", "contradiction")


def _undetermined(names: set[str], equations: Sequence[Relation]) -> EquationError:
    defined = {equation.left.text for equation in equations if isinstance(equation.left, Name)}
    missing = ", ".join(quote(name.rstrip("′")) for name in sorted(names - defined or names or {"answer"})[:4])
    return EquationError(f"the equations do not determine the answer: nothing fixes {missing}", "undetermined")
