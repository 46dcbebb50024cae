"""A mistake in the graph's terms: its concept, what to revisit, and a hint."""

import re
from functools import lru_cache

from kemrp.kg.retrieval.retriever import Retriever
from kemrp.kg.route import concepts_by_form, concepts_of_steps, is_basic
from kemrp.maths.answers.hiding import without_answer
from kemrp.maths.mistakes.cases import Work
from kemrp.maths.mistakes.wording import hint_for, joined, said
from kemrp.nodes.diagnosis.state import Case, pupil_in, reference_in
from kemrp.nodes.toolkit import Toolkit

_MOST_PREREQUISITES, _LEADING = 3, 3
_CALCULATION = re.compile(r"(?<![\d./])[\d./]++(?: ?[-+*/] ?[\d./]++)+")
_CONVERSION = {"en": "unit conversion", "zh": "单位换算"}


def name_concept(case: Case, toolkit: Toolkit) -> Case:
    retriever, language, step = retriever_in(case, toolkit), case["language"], case["first_wrong_step"]
    concept = case["concept"] or _concept_of(case, retriever)
    update = Case(concept=concept)
    if case["verdict"] != "wrong" and step is None:
        return update
    known = retriever.graph.concepts.get(concept or "")
    remedies = (each.remedy for each in (known.mistakes if known else ()) if each.name == case["misconception"])
    kind = case["kind"] or "slip" * case["step_is_proved"]
    rule = known.rule if known and kind != "slip" else ""
    advice = next(remedies, "") or joined(language, hint_for(kind, language), rule)
    where = "" if step is None else said("hint_step", language, step + 1)
    update["hint"] = joined(language, where, without_answer(advice, reference_in(case).answer, case["problem"]))
    return update | Case(prerequisites=retriever.graph.prerequisites(concept)[:_MOST_PREREQUISITES] if concept else [])


def retriever_in(case: Case, toolkit: Toolkit) -> Retriever:
    return toolkit.resources.retriever(case["language"], toolkit.options.max_grade)


@lru_cache(256)
def likely_concepts(retriever: Retriever, right: Work) -> list[str]:
    """Those whose misconceptions are tried: the problem's, its steps', and those next to the leading ones."""
    found = [match.name for match in retriever.find(right.problem)]
    near = (name for leading in found[:_LEADING] for name in retriever.graph.neighbours(leading))
    # A problem such as `1/3+2/5=?` has no word to match.
    written = _CALCULATION.findall(right.problem.replace("×", "*").replace("÷", "/"))
    by_form = (retriever.graph.resolve(name) for each in written for name in concepts_by_form(each))
    return list(dict.fromkeys(filter(None, [*found, *_route(retriever, right), *near, *by_form])))


def _concept_of(case: Case, retriever: Retriever) -> str | None:
    """A slip belongs to its operation. Any other mistake belongs to the problem's topic before a bare operation."""
    if case["kind"] == "slip" and (slip := (pupil := pupil_in(case)).slip) is not None:
        return _route(retriever, pupil)[slip]
    if case["kind"] == "unit" and (name := retriever.graph.resolve(_CONVERSION[case["language"]])):
        return name
    route, place = _route(retriever, right := reference_in(case)), case["reference_step"]
    changed = route[place : place + 1] if place is not None else []
    topics = [*_sure_topics(retriever, right), *(name for name in (*changed, *route) if name and not is_basic(name))]
    return next(filter(None, (*topics, *changed, *route, *likely_concepts(retriever, right))), None)


@lru_cache(256)
def _route(retriever: Retriever, work: Work) -> list[str | None]:
    return concepts_of_steps(work.texts, work.problem, retriever)


@lru_cache(256)
def _sure_topics(retriever: Retriever, right: Work) -> list[str]:
    return [match.name for match in retriever.find(right.problem) if match.confident]
