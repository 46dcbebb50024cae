"""The start of a diagnosis: the input is checked, and a right solution is found that can be trusted."""

from collections.abc import Sequence
from typing import cast

from kemrp.core.errors import InputError
from kemrp.core.language import detect_language
from kemrp.core.limits import WORKING_CHARACTERS
from kemrp.core.problem import clean_problem
from kemrp.core.solution import Solution
from kemrp.core.verdicts import Diagnosis
from kemrp.maths.answers.grading import compare_answers
from kemrp.maths.mistakes.cases import work_of
from kemrp.maths.mistakes.wording import said
from kemrp.nodes.diagnosis.state import Case, Reference
from kemrp.nodes.toolkit import Toolkit


def read_attempt(case: Case, toolkit: Toolkit) -> Case:
    """Every key is set, so that nothing is left of an earlier attempt on the same thread."""
    problem, working = clean_problem(case.get("problem", "")), case.get("working") or ""
    answer, reference, key = (_text(name, case.get(name)) for name in ("answer", "reference", "key"))
    if isinstance(working, Sequence) and not isinstance(working, str):
        working = [_text("working", step) for step in working]
        _text("working", "".join(working))
    else:
        working = _text("working", working)
    update = cast(Case, Diagnosis(verdict="unsure", reason="", answer=answer).model_dump())
    update |= Case(problem=problem, working=working, reference=reference, key=key, language=detect_language(problem))
    solution = teachers_reference(problem, reference, key) if reference else None
    return update | Case(solution=solution, kind="", reference_step=None)


def _text(name: str, given: object) -> str:
    if not isinstance(given, str | int | float | None):
        raise InputError(f"The {name} must be text, not {type(given).__name__}.")
    if len(text := "" if given is None else str(given).strip()) > WORKING_CHARACTERS:
        raise InputError(f"The {name} is too long: the limit is {WORKING_CHARACTERS:,} characters.")
    return text.encode(errors="replace").decode()


def teachers_reference(problem: str, reference: str, key: str) -> Reference:
    work, language, doubt = work_of(problem, reference), detect_language(problem), ""
    if work.slip is not None:
        doubt = said("false_reference", language, work.slip + 1)
    elif not (work.answer or key):
        doubt = said("empty_reference", language)
    elif key and not _agrees(work.answer, key, problem):
        # The key may be the last result, rounded.
        keyed = work_of(problem, reference, key)
        is_reached = any(keyed.is_answer(each) for each, _ in keyed.program.results[-1:])
        doubt = "" if is_reached or not work.answer else said("reference_differs", language, work.answer, key)
    return Reference(working=reference, answer=key or work.answer, equations=[], doubt=doubt, caveat="")


def own_reference(solution: Solution, key: str) -> Reference:
    """A key that agrees settles it. With no key, the check and any vote must both stand behind the answer."""
    language, doubt = solution.language, ""
    is_sure = solution.confidence == "confirmed" if solution.confidence else solution.status == "checked"
    if key and not _agrees(solution.answer, key, solution.problem):
        doubt = said("we_differ", language, solution.answer, key)
    elif not key and not is_sure:
        doubt = said("we_doubt", language, solution.answer)
    has_slip = any(step.verdict == "wrong" for step in solution.steps)
    return Reference(
        working="" if has_slip else solution.analyze[:WORKING_CHARACTERS],
        answer=key or solution.answer,
        equations=solution.equations,
        doubt=doubt,
        caveat="" if key else said("by_our_solution", language),
    )


def _agrees(answer: str, key: str, problem: str) -> bool:
    return compare_answers(answer, key, problem).verdict == "same"
