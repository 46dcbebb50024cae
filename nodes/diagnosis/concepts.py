"""A mistake in the graph's terms: the misconceptions to try, and the concept that it belongs to."""

from functools import lru_cache

from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.route import CONVERSION, concepts_by_form, concepts_of_steps, is_basic
from kemrp.maths.mistakes.attempts import RightWork, Work
from kemrp.maths.mistakes.diagnosis import Finding
from kemrp.maths.mistakes.misconceptions import Rule
from kemrp.maths.reasons import Why
from kemrp.maths.working.solution import WorkedSolution

_LEADING = 3


@lru_cache(256)
def rules_for(retriever: Retriever, right: RightWork) -> dict[Rule, str]:
    """The misconceptions of the likely concepts, each with its concept."""
    return {
        Rule(mistake.name, mistake.right, mistake.wrong, mistake.explanation): name
        for name in _likely_concepts(retriever, right)
        for mistake in retriever.graph.concepts[name].mistakes
    }


def concept_of(finding: Finding, pupil: Work, right: RightWork, topic: str, retriever: Retriever) -> str | None:
    """A slip belongs to its operation. Any other mistake belongs to the problem's topic before a bare operation."""
    found = finding.diagnosis
    if found.misconception:
        return next(name for rule, name in rules_for(retriever, right).items() if rule.name == found.misconception)
    if name := retriever.graph.resolve(topic):
        return name
    if finding.kind is Why.SLIP and found.first_wrong_step is not None:
        return _route(retriever, pupil.solution)[found.first_wrong_step]
    if finding.kind is Why.UNCONVERTED and (name := next(filter(None, map(retriever.graph.resolve, CONVERSION)), None)):
        return name
    route = _route(retriever, right.solution)
    changed = [route[result.step] for result, tree in right.trees.items() if tree is finding.changed]
    topics = [*_sure_topics(retriever, right), *(name for name in (*changed, *route) if name and not is_basic(name))]
    return next(filter(None, (*topics, *changed, *route, *_likely_concepts(retriever, right))), None)


@lru_cache(256)
def _likely_concepts(retriever: Retriever, right: RightWork) -> list[str]:
    """The problem's, its steps', and those next to the leading ones."""
    found = [match.name for match in retriever.find(right.question.text)]
    near = (name for leading in found[:_LEADING] for name in retriever.graph.neighbours(leading))
    # A problem such as `1/3+2/5=?` has no word to match.
    sums = (side.expression for side in right.question.passage.sides if not side.quantity)
    by_form = (retriever.graph.resolve(name) for each in sums for name in concepts_by_form(each))
    return list(dict.fromkeys(filter(None, [*found, *_route(retriever, right.solution), *near, *by_form])))


@lru_cache(256)
def _route(retriever: Retriever, solution: WorkedSolution) -> list[str | None]:
    return concepts_of_steps(solution.texts, solution.question.text, retriever)


@lru_cache(256)
def _sure_topics(retriever: Retriever, right: RightWork) -> list[str]:
    return [match.name for match in retriever.find(right.question.text) if match.confident]
