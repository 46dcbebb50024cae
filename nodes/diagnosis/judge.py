"""The nodes that diagnose: the exact diagnosis with its concept and hint, and the chat model's guess at a cause."""

from typing import cast

from kemrp.core.errors import AccessError, ModelError
from kemrp.core.verdicts import Diagnosis
from kemrp.kg.topics import uses
from kemrp.maths.mistakes.diagnosis import diagnose, hint_for
from kemrp.maths.reasons import sentences
from kemrp.nodes.diagnosis.concepts import concept_of, remedy_of, rules_for
from kemrp.nodes.diagnosis.reference import read_attempt
from kemrp.nodes.diagnosis.state import Attempt, Case, Reference, pupil_in, reference_in
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.reply_parsing import read_text
from kemrp.prompts.workflow import SUGGEST_CAUSE

_MOST_PREREQUISITES = 3
"""How many are listed for the pupil to revisit."""
_SUGGESTION_TOKENS = 200
"""Room for a sentence or two."""


def judge(case: Case, toolkit: Toolkit) -> Case:
    pupil, right, reference = pupil_in(case), reference_in(case), case["solution"]
    assert reference
    retriever = toolkit.resources.retriever(case["language"], toolkit.options.max_grade)
    finding = diagnose(pupil, right, lambda: tuple(rules_for(retriever, right)), is_trusted=not reference["doubt"])
    found = finding.diagnosis
    if reference["doubt"] and not found.blank:
        found.reason, found.reason_code = reference["doubt"], "doubtful_reference"
    elif not found.blank:
        found.reason = sentences(case["language"], found.reason, reference["caveat"])
    found.concept = concept_of(finding, right, case["topic"], retriever)
    if found.verdict == "wrong" or found.first_wrong_step is not None:
        known = retriever.graph.concepts.get(found.concept or "")
        rule = known.rule if known and uses(right.solution, known) else ""
        found.hint = hint_for(finding, right, rule, remedy_of(finding, right, retriever))
        found.prerequisites = retriever.graph.prerequisites(known.name)[:_MOST_PREREQUISITES] if known else []
    return cast(Case, found.model_dump())


def wants_a_suggestion(case: Case) -> bool:
    return bool(case.get("suggest")) and case["reason_code"] in ("wrong", "lucky") and not case["mistake"]


def suggest_cause(case: Case, toolkit: Toolkit) -> Case:
    """The reply is only shown. It changes no verdict, so an instruction in a pupil's working can gain nothing."""
    pupil, right = pupil_in(case), reference_in(case)
    texts = {"reference": "\n".join([*right.solution.texts, right.answer]), "working": "\n".join(pupil.solution.texts)}
    question = SUGGEST_CAUSE.question(case["language"], problem=case["problem"], answer=pupil.answer, **texts)
    try:
        return Case(suggestion=read_text(toolkit.sample(question, max_tokens=_SUGGESTION_TOKENS).text))
    except AccessError:
        raise
    except ModelError:
        return {}


def diagnose_against(solution: Reference, attempt: Attempt, toolkit: Toolkit) -> Diagnosis:
    """The same nodes, for a class: its reference is found once, and its pupils' working stays out of every trace."""
    case = read_attempt(cast(Case, attempt), toolkit) | Case(solution=solution, suggest=attempt.get("suggest", False))
    case |= judge(case, toolkit)
    return Diagnosis.model_validate(case | (suggest_cause(case, toolkit) if wants_a_suggestion(case) else {}))
