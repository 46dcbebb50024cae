"""A diagnosis, as a pure function of a pupil's work and a right solution."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kemrp.core.verdicts import Diagnosis
from kemrp.maths.answers.hiding import without_answer
from kemrp.maths.marking.grouping import group_of
from kemrp.maths.marking.marker import is_no_attempt
from kemrp.maths.mistakes.attempts import RightWork, Work
from kemrp.maths.mistakes.explaining import calculation_of, cause_in_words
from kemrp.maths.mistakes.locating import suspected_step
from kemrp.maths.mistakes.misconceptions import Rule
from kemrp.maths.mistakes.recognising import fault_in
from kemrp.maths.mistakes.reproducing import Cause, causes_of
from kemrp.maths.reading.question import Question
from kemrp.maths.reasons import Reason, Why, sentences
from kemrp.maths.working.results import Result

_MOST_OTHER_CAUSES = 3
_FORM_FAULTS = (Why.WRONG_FORM, Why.UNCHANGED, Why.WRONG_ORDER)
_HINTS = {
    Why.SLIP: Why.HINT_SLIP,
    Why.STOPPED: Why.HINT_STOPPED,
    Why.INCOMPLETE: Why.HINT_STOPPED,
    Why.SKIPPED: Why.HINT_SKIPPED,
    Why.UNCONVERTED: Why.HINT_UNCONVERTED,
    Why.WRONG_UNIT: Why.HINT_UNCONVERTED,
    Why.ROUNDING: Why.HINT_ROUNDING,
    Why.UNROUNDED: Why.HINT_ROUNDING,
    Why.ROUNDED_EARLY: Why.HINT_ROUNDED_EARLY,
    **dict.fromkeys(_FORM_FAULTS, Why.HINT_FORM),
}


class Finding(NamedTuple):
    diagnosis: Diagnosis
    """All but what a concept graph or a model adds: the concept, its prerequisites, the hint and a suggestion."""
    kind: Why | None = None
    """The kind of mistake, which chooses the hint."""
    remedy: str = ""
    """What to ask the pupil, for a mistake that has its own question."""


def diagnose(
    pupil: Work, right: RightWork, rules: Callable[[], tuple[Rule, ...]] = tuple, is_trusted: bool = True
) -> Finding:
    """If the right solution is not trusted, only false calculations are found. `rules` gives the misconceptions."""
    question, slip = pupil.question, pupil.solution.false_claim
    key = right.answer
    is_blank = _is_blank([pupil.answer, *pupil.solution.texts], key, question)
    reason = Why.BLANK() if is_blank else _reason(pupil, right) if is_trusted else Why.UNDECIDED()
    found = Diagnosis(
        verdict=reason.verdict,
        reason=reason.text(question.language),
        reason_code=reason.code,
        blank=is_blank,
        answer=pupil.answer,
        answer_group="" if is_blank else group_of(pupil.answer, key, question),
        right_answer=key if is_trusted else "",
        steps=list(pupil.check.steps) if slip else pupil.solution.steps(),
        first_wrong_step=slip.right.step if slip else None,
        step_is_proved=bool(slip),
    )
    if reason.why not in (Why.WRONG, Why.LUCKY):
        return Finding(found, Why.SLIP if slip and found.verdict != "wrong" else reason.why)
    only_a_slip = pupil.check.status == "corrected" and right.marker.mark(pupil.check.answer).why is Why.RIGHT
    only_a_slip &= not _only_states_a_root(pupil)
    is_reached = _reaches_the_answer(pupil, right)
    causes = [] if is_reached else causes_of(pupil, right, rules())
    step = None if only_a_slip or is_reached else suspected_step(pupil, right, causes)
    if step is not None and step != found.first_wrong_step:
        found = found.model_copy(update={"suspected_step": step, "step_is_proved": False})
    is_arithmetic = only_a_slip and not (slip and slip.line)
    is_named = is_arithmetic or is_reached or any(cause.changes[0].misconception for cause in causes)
    if not is_named and reason.why is Why.WRONG and (fault := fault_in(pupil, right)):
        mistake, remedy = fault.in_words(question.language)
        return Finding(found.model_copy(update={"mistake": mistake, "reproduced": True}), None, remedy)
    update, kind = _cause(pupil, causes, is_reached, only_a_slip)
    return Finding(found.model_copy(update={"only_a_slip": only_a_slip, **update}), kind)


def _reason(pupil: Work, right: RightWork) -> Reason:
    if not pupil.answer.strip() or _is_blank([pupil.answer], right.answer, pupil.question):
        return Why.NO_ANSWER()
    if pupil.is_answer_given or pupil.solution.passage.boxes:
        reason = right.marker.mark(pupil.answer)
    else:
        reason = right.marker.mark_working(pupil.solution.without_checks)
    if reason.why is Why.WRONG and any(
        _is_rounded_otherwise(each, pupil, right) for each in pupil.solution.results[-1:]
    ):
        return Why.NEAR()
    if reason.why is Why.WRONG and _has_its_unit_in_the_working(pupil, right):
        return Why.OTHER_UNIT()
    if reason.why is not Why.RIGHT or not pupil.solution.false_claim:
        return reason
    # A false calculation with a result that belongs in the solution was probably only written down wrongly.
    is_astray = any(each.is_false and each.value not in right.sound_numbers for each in pupil.solution.results)
    return Why.LUCKY() if is_astray and pupil.check.status == "corrected" and right.operations else Why.PEN_SLIP()


def _only_states_a_root(pupil: Work) -> bool:
    """A wrong `x = 9` alone shows no method, so it cannot be a slip in one."""
    return [claim.line is not None and claim.line.is_solved for claim in pupil.solution.claims] == [True]


def _is_blank(texts: Sequence[str], key: str, question: Question) -> bool:
    """The key itself may be a word such as 不会."""
    return all(is_no_attempt(text, question) and not (key and text.strip() == key.strip()) for text in texts)


def _has_its_unit_in_the_working(pupil: Work, right: RightWork) -> bool:
    """As when the answer is 1000, the working ends in `1000 m`, and the key is 1 km."""
    solution, answer = pupil.solution, pupil.number and pupil.number.quantity
    last = solution.passage.sides[-1].quantity if solution.passage.sides else None
    if not (answer and last and last.unscaled == answer.value and (last.units or last.scale != 1)):
        return False
    return right.marker.mark(solution.passage.text[slice(*last.span)]).verdict != "wrong"


def _is_rounded_otherwise(result: Result, pupil: Work, right: RightWork) -> bool:
    """Whether the pupil and the key have rounded one value to different places."""
    is_rounded = result.value.denominator > 1 and result.value != result.calculation.value and not result.is_false
    return is_rounded and pupil.is_answer(result.value) and right.is_answer(result.calculation.value)


def _reaches_the_answer(pupil: Work, right: RightWork) -> bool:
    """Whether the working ends in the right answer, whatever answer is then given."""
    is_written = any(pupil.is_answer(number) for numbers in pupil.solution.numbers_by_step for number in numbers)
    ends_rightly = any(right.is_answer(result.value) for result in pupil.solution.results[-1:])
    return ends_rightly and (bool(pupil.solution.false_claim) or not is_written)


def _cause(
    pupil: Work, causes: Sequence[Cause], is_reached: bool, only_a_slip: bool
) -> tuple[Mapping[str, object], Why | None]:
    language, slip = pupil.question.language, pupil.solution.false_claim
    if slip and (not causes or (only_a_slip and not any(cause.changes[0].misconception for cause in causes))):
        why = Why.ONLY_A_SLIP if only_a_slip else Why.FALSE_STEP
        return (
            {
                "mistake": why.text(language, step=slip.right.step + 1, result=slip.right_value),
                "reproduced": only_a_slip,
            },
            Why.SLIP,
        )
    if not causes:
        return ({"mistake": Why.NOT_COPIED.text(language)}, Why.STOPPED) if is_reached else ({}, None)
    first, *others = (cause_in_words(cause, pupil) for cause in causes[: _MOST_OTHER_CAUSES + 1])
    change = causes[0].changes[0]
    update = {
        "mistake": sentences(language, first, Why.OTHER_CAUSES.text(language) if others else ""),
        "calculation": calculation_of(causes[0], pupil),
        "reproduced": True,
        "other_causes": others,
        "misconception": change.misconception or None,
    }
    return update, change.why


def hint_for(finding: Finding, right: RightWork, rule: str = "", remedy: str = "") -> str:
    """For the pupil: where to look, and what to ask. `remedy` is the misconception's, and `rule` the concept's."""
    found, language = finding.diagnosis, right.question.language
    remedy = remedy or finding.remedy
    advice = remedy or _HINTS.get(finding.kind or Why.HINT, Why.HINT).text(language)
    rule = "" if remedy or finding.kind in (Why.SLIP, *_FORM_FAULTS) else rule
    step, why = (
        (found.suspected_step, Why.HINT_SUSPECTED_STEP)
        if found.suspected_step is not None
        else (found.first_wrong_step, Why.HINT_PROVED_STEP)
    )
    texts = ["" if step is None else why.text(language, step=step + 1), advice, rule]
    # A sentence with a blank in it would show where the answer goes.
    return sentences(language, *(text for text in texts if text == without_answer(text, right.answer, right.question)))
