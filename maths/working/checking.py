"""The check of a solution: its steps, its equations if it has any, and its answer."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from kemrp.core.errors import InputError
from kemrp.core.language import detect_language
from kemrp.core.limits import WORKING_CHARACTERS
from kemrp.core.problem import clean_problem
from kemrp.core.verdicts import CheckedWorking
from kemrp.maths.answers.sameness import is_exactly, same_part
from kemrp.maths.expression import Expression, Name, Quantity, is_operation, replaced, units_of
from kemrp.maths.reading.answer import Answer
from kemrp.maths.reading.parts import Part
from kemrp.maths.reading.question import Question, read_question
from kemrp.maths.reasons import Reason, Why
from kemrp.maths.solver.linear import Root
from kemrp.maths.units import are_unlike
from kemrp.maths.working.agreement import corrected_text, gives_answer, meant_parts, shows, stated_answer
from kemrp.maths.working.equations import Check, check_answer
from kemrp.maths.working.mending import mends_of
from kemrp.maths.working.results import Result
from kemrp.maths.working.solution import WorkedSolution, read_solution
from kemrp.maths.writing import written


def check(
    problem: str, working: str | Sequence[str] = "", equations: str | Sequence[str] = (), answer: str = ""
) -> CheckedWorking:
    """Checks anyone's working exactly, with no model. A list has one step, or one equation, in each item.

    >>> checked = check("47 crates hold 36 each, and 92 break.", "47 * 36 = 1682\\n1682 - 92 = 1590", answer="1590")
    >>> checked.status, checked.answer, [step.verdict for step in checked.steps]
    ('corrected', '1600', ['wrong', 'right'])
    """
    answer = str(answer) if isinstance(answer, int | float) else answer
    for name, given in (("working", working), ("equations", equations), ("answer", [answer]), ("problem", [problem])):
        if not (isinstance(given, Sequence) and all(isinstance(each, str) for each in given)):
            raise InputError(f"The {name} must be text.")
    if (length := sum(map(len, working))) > WORKING_CHARACTERS:
        raise InputError(f"The working has {length:,} characters; the limit is {WORKING_CHARACTERS:,}.")
    if not ("".join(working).strip() or "".join(equations).strip()):
        raise InputError("There is nothing to check: give the working, or equations.")
    lines = equations.splitlines() if isinstance(equations, str) else equations
    found = check_solution(problem.strip() and clean_problem(problem), working, lines, answer.strip())
    return CheckedWorking(
        status=found.status,
        answer=found.answer,
        stated_answer=answer,
        reason=found.reason.text(detect_language(problem or "".join([*working, *lines, answer]))),
        reason_code=found.reason.code,
        steps=list(found.steps),
    )


def check_solution(problem: str, working: str | Sequence[str], equations: Sequence[str], stated: str) -> Check:
    """Equations decide, as they say how each number is used. They neither hide a false step nor overrule true ones."""
    solution = read_solution(working, read_question(problem))
    by_steps = check_steps(solution, stated or solution.answer)
    if not any(map(str.strip, equations)):
        return by_steps
    found = check_answer(equations, stated, problem)
    if not stated and found.status == "corrected":  # There was no answer to correct.
        found = replace(found, status="checked", reason=Why.CHECKED(value=found.answer))
    if found.status == "checked" and solution.false_claim:
        is_mended_alike = by_steps.status == "corrected" and by_steps.answer != found.answer
        found = (
            by_steps if is_mended_alike and stated else replace(found, status="unchecked", reason=_false_step(solution))
        )
    elif found.status == "corrected" and by_steps.status == "checked":
        found = replace(found, status="unchecked", answer=stated, reason=Why.STEPS_DIFFER(value=found.computed))
    elif found.computed is None and not found.fault and by_steps.status == "checked":
        found = by_steps
    # The mended steps must lead to the answer that is given.
    steps = by_steps.steps if by_steps.answer == found.answer else solution.steps()
    return replace(
        found,
        steps=steps,
        equations=by_steps.equations if found is by_steps and found.status == "corrected" else equations,
    )


def check_steps(solution: WorkedSolution, stated: str) -> Check:
    answer = stated_answer(stated, solution.question)
    if solution.failure:
        return Check("unchecked", stated, Why[solution.failure.kind.upper()](), steps=solution.steps())
    if solution.false_claim:
        return _corrected(solution, answer, stated) or Check(
            "unchecked", stated, _false_step(solution), steps=solution.steps()
        )
    giving = results_giving(solution, answer)
    if doubtful := next((claim for claim in solution.claims if claim.finding == "doubtful"), None):
        reason = Why.DOUBTFUL_STEP(step=doubtful.right.step + 1)
    elif (giving and all(each.is_proved for each in giving)) or _ends_in_its_kind(solution, answer):
        equations = equations_for(solution, giving) if giving else []
        return Check("checked", stated, Why.CHECKED(value=stated), stated, steps=solution.steps(), equations=equations)
    elif not giving and (last := _final_results(solution)) and last[-1].is_proved:
        reason = Why.NOT_FINAL(value=written(last[-1].written.expression))
    else:
        reason = Why.NONE()
    return Check("unchecked", stated, reason, steps=solution.steps())


def _false_step(solution: WorkedSolution) -> Reason:
    slip = solution.false_claim
    assert slip
    return Why.WRONG_STEP(step=slip.right.step + 1, result=slip.right_value)


def _final_results(solution: WorkedSolution) -> list[Result]:
    """The last result, with those that are as final: a system's other unknowns, or a remainder's quotient."""
    results = [each for each in solution.results if not each.verifies]

    def is_final(result: Result) -> bool:
        last = results[-1]
        is_solved = any(isinstance(each.calculation, Root) for each in (result, last))
        return result.claims == last.claims or bool(is_solved and result.name and last.name)

    return list(filter(is_final, results))


def results_giving(solution: WorkedSolution, answer: Answer) -> list[Result]:
    """A result for each part of the answer, if one of them is final. An intermediate result is no answer."""
    question, results = solution.question, [each for each in solution.results if not each.verifies]
    for reading in answer.readings:
        parts = meant_parts(reading, question)
        if len(parts) == 1 and parts[0].kind == "tuple":
            parts = parts[0].items
        giving = [next((each for each in reversed(results) if _shows(part, each, question)), None) for part in parts]
        if None not in giving and set(giving) & set(_final_results(solution)):
            return list(filter(None, giving))
    return []


def _shows(part: Part, result: Result, question: Question) -> bool:
    is_a_sum = not (isinstance(result.calculation, Root) or is_operation(result.calculation, "*", "/"))
    units = units_of(result.calculation) if is_a_sum else ()
    return any(shows(part, replace(each, units=each.units or units), question) for each in _forms_of(result))


def _forms_of(result: Result) -> list[Quantity]:
    """A chain may give its result in several forms, as `2/8 = 1/4 = 25%` and `90 minutes = 1.5 hours` do."""
    claims = [claim for claim in result.claims if claim.chain is result.claims[-1].chain and claim.finding == "right"]
    others = (claim.right.quantity for claim in claims if claim.right.span < result.written.span)
    return [result.written.quantity or Quantity(result.value), *filter(None, others)]


def _ends_in_its_kind(solution: WorkedSolution, answer: Answer) -> bool:
    """Whether the last claim is right, and is the answer's inequality, roots, or quotient and remainder."""
    if not solution.claims or (last := solution.claims[-1]).finding != "right" or not answer.parts:
        return False
    region, part = last.line and last.line.region, answer.parts[0]
    if part.region:
        return bool(region and region.equals(part.region))
    if region and is_operation(last.right.expression, "±"):
        return gives_answer([Quantity(root) for root in region.roots], answer, solution.question, all_of_them=False)
    return part.kind == "remainder" and bool(same_part(part, Part(last.right.expression, last.right.span), is_exactly))


def _corrected(solution: WorkedSolution, answer: Answer, stated: str) -> Check | None:
    """Every calculation that ends in the stated answer must give one and the same other value."""
    slip, giving = solution.false_claim, results_giving(solution, answer)
    if not slip or len(giving) != 1 or answer.text != stated:
        return None
    result, mends = giving[0], mends_of(solution)
    alike = (each for each in solution.results if each.value == result.value and not each.verifies)
    values = {mends.get(each, each).value for each in alike}
    if len(values) != 1 or (value := values.pop()) is None or value == result.value:
        return None
    right = corrected_text(answer, [value * _answers_scale(answer, result)], solution.question)
    if not right or right == stated:
        return None
    steps = solution.steps()
    for each, mend in mends.items():
        steps[each.step].mended = "; ".join(filter(None, [steps[each.step].mended, mend.text])) or None
    reason = Why.MENDED(step=slip.right.step + 1, result=slip.right_value, value=right, stated=stated)
    return Check("corrected", right, reason, right, steps=steps, equations=equations_for(solution, giving))


def _answers_scale(answer: Answer, result: Result) -> Fraction:
    """The factor from the result to the answer, which may be a percent or in another unit."""
    number, last = next(iter(answer.quantities), None), result.written.quantity
    if not (number and last and last.value):
        return Fraction(1)
    return (
        number.value / last.value if number.scale != last.scale or are_unlike(number.units, last.units) else Fraction(1)
    )


def equations_for(solution: WorkedSolution, giving: Sequence[Result]) -> list[str]:
    """The calculations up to the answer, with each earlier result by its name."""
    results = [each for each in solution.results[: max(map(solution.results.index, giving)) + 1] if not each.verifies]
    names = {result: f"step_{number}" for number, result in enumerate(results, 1)}
    names |= {result: f"answer_{number}" if len(giving) > 1 else "answer" for number, result in enumerate(giving, 1)}
    lines: list[str] = []
    for result in results:
        named: dict[Expression, Expression] = {
            node: Name(names[source.result])
            for node, source in result.sources.items()
            if source.result in names
            and source.result
            and source.is_certain
            and (source.result.is_proved or source.result.is_false)
        }
        calculation = replaced(result.calculation, named)
        if isinstance(calculation, Root):
            lines += [f"{written(each.left)} = {written(each.right)}" for each in calculation.equations]
        lines.append(
            f"{names[result]} = {calculation.symbol if isinstance(calculation, Root) else written(calculation)}"
        )
    return list(dict.fromkeys(lines))
