"""A fresh problem for the user to try, from the graph's own stories and with no model."""

from collections.abc import Iterable, Sequence

from langchain_core.messages import AnyMessage

from kemrp.core.language import detect_language
from kemrp.core.solution import Solution
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.exercises import exercises_for
from kemrp.maths.working.checking import check_solution


def practice_problem(graph: ConceptGraph, concepts: Iterable[str], messages: Sequence[AnyMessage]) -> Solution | None:
    """One that the thread has not had, for the first of the concepts that has any."""
    said = "\n".join(str(message.text) for message in messages)
    for name in dict.fromkeys(name for name in concepts if name in graph.concepts):
        if story := next((each for each in exercises_for(graph, name) if each.problem not in said), None):
            check = check_solution(story.problem, story.steps, [], story.answer)
            return Solution(
                problem=story.problem,
                language=detect_language(story.problem),
                mode="practice",
                answer=story.answer,
                stated_answer=story.answer,
                status="checked" if check.status == "checked" else "unchecked",
                analyze="\n".join(story.steps),
                steps=list(check.steps),
                equations=list(check.equations),
                route=[name],
                rules={name: graph.concepts[name].rule},
            )
    return None
