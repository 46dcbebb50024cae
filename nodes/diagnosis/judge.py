"""The verdict, and the first wrong step."""

from kemrp.maths.answers.grading import compare_answers
from kemrp.maths.mistakes.cases import Work
from kemrp.maths.mistakes.judging import judged
from kemrp.maths.mistakes.locating import first_wrong_step
from kemrp.maths.mistakes.wording import joined
from kemrp.nodes.diagnosis.state import Case, pupil_in, reference_in
from kemrp.nodes.toolkit import Toolkit


def judge(case: Case, toolkit: Toolkit) -> Case:
    pupil, solution = pupil_in(case), case["solution"]
    assert solution
    step, update = pupil.slip, Case(answer=pupil.answer, verdict="unsure", reason=solution["doubt"])
    if not solution["doubt"]:
        verdict, reason = judged(pupil, right := reference_in(case))
        update |= Case(verdict=verdict, right_answer=right.answer, answer_group=pupil.answer.casefold())
        update["only_a_slip"] = is_only_a_slip(pupil, right)
        update["reason"] = joined(case["language"], reason, solution["caveat"])
        if verdict == "wrong" and not (is_only_a_slip(pupil, right) or reaches_answer(pupil, right)):
            step = first_wrong_step(pupil, right)
    steps = [each.model_dump() for each in pupil.check.steps]
    if step is not None:
        steps[step]["verdict"] = "wrong"
    return update | Case(steps=steps, first_wrong_step=step, step_is_proved=step is not None and step == pupil.slip)


def is_only_a_slip(pupil: Work, right: Work) -> bool:
    """Whether the pupil's own method gives the right answer once its arithmetic is mended."""
    return pupil.check.status == "corrected" and _same(pupil.check.answer, right)


def reaches_answer(pupil: Work, right: Work) -> bool:
    """Whether the working ends in the right answer, whatever answer is then given."""
    return any(right.is_answer(written) for written, _ in pupil.program.results[-1:]) and (
        pupil.slip is not None or not any(pupil.is_answer(number) for each in pupil.numbers_by_step for number in each)
    )


def _same(answer: str, right: Work) -> bool:
    return compare_answers(answer, right.answer, right.problem).verdict == "same"
