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
from kemrp.maths.mistakes.attempts import read_right_work
from kemrp.maths.reading.demands import named_demand
from kemrp.maths.reading.question import read_question
from kemrp.maths.reasons import Why
from kemrp.nodes.diagnosis.state import Case, Reference
from kemrp.nodes.toolkit import Toolkit

_TEXTS = ("answer", "reference", "key", "form", "topic")


def read_attempt(case: Case, toolkit: Toolkit) -> Case:
    """Every key is set, so that nothing is left of an earlier attempt on the same thread."""
    problem, working = clean_problem(case.get("problem", "")), case.get("working") or ""
    answer, reference, key, form, topic = (_text(name, case.get(name)) for name in _TEXTS)
    named_demand(form)
    if isinstance(working, Sequence) and not isinstance(working, str):
        working = [_text("working", step) for step in working]
        _text("working", "".join(working))
    else:
        working = _text("working", working)
    update = cast(Case, Diagnosis(verdict="unsure", reason="", answer=answer).model_dump())
    update |= Case(problem=problem, working=working, reference=reference, key=key, language=detect_language(problem))
    solution = teachers_reference(problem, reference, key) if reference else None
    return update | Case(solution=solution, given_answer=answer, form=form, topic=topic)


def _text(name: str, given: object) -> str:
    if not isinstance(given, str | int | float | None):
        raise InputError(f"The {name} must be text, not {type(given).__name__}.")
    if len(text := "" if given is None else str(given).strip()) > WORKING_CHARACTERS:
        raise InputError(f"The {name} is too long: the limit is {WORKING_CHARACTERS:,} characters.")
    return text.encode(errors="replace").decode()


def teachers_reference(problem: str, reference: str, key: str) -> Reference:
    question, doubt = read_question(problem), ""
    work = read_right_work(question, reference)
    if slip := work.solution.false_claim:
        doubt = Why.FALSE_REFERENCE.text(question.language, step=slip.right.step + 1)
    elif not (work.answer or key):
        doubt = Why.EMPTY_REFERENCE.text(question.language)
    elif key and work.answer and read_right_work(question, reference, key).contradicts_its_answer(work.answer):
        doubt = Why.REFERENCE_DIFFERS.text(question.language, answer=work.answer, key=key)
    return Reference(working=reference, answer=key or work.answer, equations=[], doubt=doubt, caveat="")


def own_reference(solution: Solution, key: str) -> Reference:
    """A key that agrees settles it. With no key, the check and any vote must both stand behind the answer."""
    language, doubt = solution.language, ""
    is_sure = solution.confidence == "confirmed" if solution.confidence else solution.status == "checked"
    if key and not _agrees(solution.answer, key, solution.problem):
        doubt = Why.WE_DIFFER.text(language, answer=solution.answer, key=key)
    elif not key and not is_sure:
        doubt = Why.WE_DOUBT.text(language, answer=solution.answer)
    has_slip = any(step.verdict == "wrong" for step in solution.steps)
    return Reference(
        working="" if has_slip else solution.analyze[:WORKING_CHARACTERS],
        answer=key or solution.answer,
        equations=solution.equations,
        doubt=doubt,
        caveat="" if key else Why.BY_OUR_SOLUTION.text(language),
    )


def _agrees(answer: str, key: str, problem: str) -> bool:
    return compare_answers(answer, key, problem).verdict == "same"
