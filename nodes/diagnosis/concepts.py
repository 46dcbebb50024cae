"""A mistake in the graph's terms: the misconceptions to try, and the concept that it belongs to."""

from functools import lru_cache

from kemrp.kg.retrieval.retriever import Match, Retriever
from kemrp.kg.route import CONVERSION, concepts_of_steps
from kemrp.kg.shapes import concepts_by_form
from kemrp.kg.topics import concept_spelled, topic_of
from kemrp.maths.mistakes.attempts import RightWork
from kemrp.maths.mistakes.diagnosis import Finding
from kemrp.maths.mistakes.misconceptions import Rule

_LEADING_CONCEPTS = 3
_MIXED_UNIT_CONCEPTS = ("units of time", "时间单位", *CONVERSION)
"""A story about speed does not point to these, though its `2 hours 30 minutes` needs them."""


@lru_cache(256)
def rules_for(retriever: Retriever, right: RightWork) -> dict[Rule, str]:
    """The misconceptions of the likely concepts, each with its concept."""
    matches = retriever.find(right.question.text)
    sure = _sure_concepts(matches, retriever, right)
    return {
        Rule(mistake.name, mistake.right, mistake.wrong, mistake.explanation, name in sure): name
        for name in dict.fromkeys([*sure, *_likely_concepts(matches, retriever, right)])
        for mistake in retriever.graph.concepts[name].mistakes
    }


def concept_of(finding: Finding, right: RightWork, topic: str, retriever: Retriever) -> str | None:
    """The teacher's topic, or else the question's if that is sure, or else the misconception's concept."""
    if topic:
        return concept_spelled(topic, retriever.graph) or topic
    return topic_of(right.solution, retriever) or _owner(finding, right, retriever)


def remedy_of(finding: Finding, right: RightWork, retriever: Retriever) -> str:
    mistakes = retriever.graph.concepts[owner].mistakes if (owner := _owner(finding, right, retriever)) else ()
    return next((each.remedy for each in mistakes if each.name == finding.diagnosis.misconception), "")


def _owner(finding: Finding, right: RightWork, retriever: Retriever) -> str | None:
    rules = rules_for(retriever, right) if (named := finding.diagnosis.misconception) else {}
    return next((concept for rule, concept in rules.items() if rule.name == named), None)


def _sure_concepts(matches: list[Match], retriever: Retriever, right: RightWork) -> list[str]:
    """The topic, and the concepts that the problem's own wording, calculations and units name."""
    named = (match.name for match in matches if match.confident)
    # A problem such as `1/3+2/5=?` has no word to match.
    sums = (side.expression for side in right.question.passage.sides if not side.quantity)
    by_form = (retriever.graph.resolve(name) for each in sums for name in concepts_by_form(each))
    has_mixed_units = any(each.form == "compound" for each in right.question.quantities)
    units = map(retriever.graph.resolve, _MIXED_UNIT_CONCEPTS if has_mixed_units else ())
    return list(filter(None, [topic_of(right.solution, retriever), *named, *by_form, *units]))


def _likely_concepts(matches: list[Match], retriever: Retriever, right: RightWork) -> list[str]:
    """The concepts of the problem and of its steps, and the neighbours of the best matches."""
    found = [match.name for match in matches]
    near = (name for leading in found[:_LEADING_CONCEPTS] for name in retriever.graph.neighbours(leading))
    route = concepts_of_steps(right.solution.texts, right.question.text, retriever)
    return list(filter(None, [*found, *route, *near]))
