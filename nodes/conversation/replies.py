"""What the chat says of a solution, and of the user's own answer."""

from kemrp.core.language import Language
from kemrp.core.messages import translator
from kemrp.core.solution import STATUS_MEANINGS, Solution, marked_step
from kemrp.core.verdicts import Diagnosis
from kemrp.maths.plausibility import failed_test
from kemrp.maths.reasons import sentences


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def solution_reply(solution: Solution, language: Language) -> str:
    _ = translator(language)
    status = ", ".join(_(each) for each in (solution.confidence, solution.status) if each)
    doubt = failed_test(solution.problem, solution.answer)
    verdict = sentences(
        language,
        _("Answer: {answer} ({status}).", answer=solution.answer, status=status),
        solution.status_reason or _(STATUS_MEANINGS[solution.status]),
        solution.confidence_reason if solution.confidence else doubt.text(language) if doubt else "",
    )
    return paragraphs(solution.working(language), verdict)


def diagnosis_reply(found: Diagnosis, language: Language, hidden: bool) -> str:
    """Repeats the answer, so that the user sees what was judged. When `hidden`, only the verdict and hint are given."""
    _ = translator(language)
    verdict = {
        "right": _("Your answer, {answer}, is right.", answer=found.answer),
        "wrong": _("Your answer, {answer}, is not right.", answer=found.answer),
        "unsure": _("I cannot say for sure whether your answer, {answer}, is right.", answer=found.answer),
    }[found.verdict]
    caveat = "" if found.verdict == "unsure" else _("That goes by my own solution.")
    if hidden:
        return paragraphs(sentences(language, verdict, caveat), found.hint)
    reason = caveat if found.reason_code in ("right", "wrong") else found.reason
    false_steps = "\n".join(marked_step(step, language) for step in found.steps if step.verdict == "wrong")
    return paragraphs(sentences(language, verdict, reason), false_steps, found.mistake, found.hint)
