"""The cause of a wrong answer: a change to the reference that gives it, or else the chat model's guess."""

from kemrp.core.errors import AccessError, ModelError
from kemrp.maths.mistakes.misconceptions import Rule
from kemrp.maths.mistakes.reproducing import causes_of
from kemrp.maths.mistakes.wording import cause_in_words, joined, said
from kemrp.nodes.diagnosis.concepts import likely_concepts, retriever_in
from kemrp.nodes.diagnosis.judge import is_only_a_slip, reaches_answer
from kemrp.nodes.diagnosis.state import Case, pupil_in, reference_in
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.reply_parsing import read_text
from kemrp.prompts.workflow import SUGGEST_CAUSE

_MOST_OTHER_CAUSES, _SUGGESTION_TOKENS = 3, 200


def reproduce(case: Case, toolkit: Toolkit) -> Case:
    pupil, right, language = pupil_in(case), reference_in(case), case["language"]
    retriever = retriever_in(case, toolkit)
    owners = {
        Rule(mistake.name, mistake.right, mistake.wrong, mistake.explanation): name
        for name in likely_concepts(retriever, right)
        for mistake in retriever.graph.concepts[name].mistakes
    }
    slip = () if pupil.slip is None else (pupil.slip + 1, pupil.check.steps[pupil.slip].right_value)
    causes = [] if reaches_answer(pupil, right) else causes_of(pupil, right, tuple(owners))
    is_misconceived = any(cause.changes[0].kind == "misconception" for cause in causes)
    if slip and is_only_a_slip(pupil, right) and not is_misconceived:
        return Case(mistake=said("mended", language, *slip), reproduced=True, kind="slip")
    if not causes and slip:
        return Case(mistake=said("false_step", language, *slip), kind="slip")
    if not causes:
        return Case(mistake=said("not_copied", language), kind="stopped") if reaches_answer(pupil, right) else {}
    answer = pupil.number.text if pupil.number else pupil.answer
    first, *others = (cause_in_words(cause, answer, language) for cause in causes[: _MOST_OTHER_CAUSES + 1])
    change = causes[0].changes[0]
    update = Case(mistake=joined(language, first, said("several", language) * bool(others)), other_causes=others)
    if change.kind == "misconception":
        concept = next(name for rule, name in owners.items() if rule.name == change.values[0])
        update |= Case(misconception=str(change.values[0]), concept=concept)
    return update | Case(reproduced=True, kind=change.kind, reference_step=change.old.step)


def suggest_cause(case: Case, toolkit: Toolkit) -> Case:
    """The reply is only shown. It changes no verdict, so an instruction in a pupil's working can gain nothing."""
    pupil, right = pupil_in(case), reference_in(case)
    texts = {"reference": "\n".join([*right.texts, right.answer]), "working": "\n".join(pupil.texts)}
    question = SUGGEST_CAUSE.question(case["language"], problem=case["problem"], answer=pupil.answer, **texts)
    try:
        return Case(suggestion=read_text(toolkit.sample(question, max_tokens=_SUGGESTION_TOKENS).text))
    except AccessError:
        raise
    except ModelError:
        return {}
