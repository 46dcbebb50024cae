"""A fresh problem for the user to try, from the graph's own stories and with no model."""

from collections.abc import Iterable, Sequence

from langchain_core.messages import AnyMessage

from kemrp.core.language import detect_language
from kemrp.core.solution import Solution
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.exercises import Exercise, exercises_for
from kemrp.maths.working.checking import check_solution


def practice_problem(graph: ConceptGraph, concepts: Iterable[str], messages: Sequence[AnyMessage]) -> Solution | None:
    """One that the thread has not had, for the first of the concepts that has any."""
    thread_text = "\n".join(str(message.text) for message in messages)
    for name in dict.fromkeys(name for name in concepts if name in graph.concepts):
        if exercise := next((each for each in exercises_for(graph, name) if each.problem not in thread_text), None):
            return _as_solution(exercise, name, graph.concepts[name].rule)
    return None


def _as_solution(exercise: Exercise, concept: str, rule: str) -> Solution:
    check = check_solution(exercise.problem, exercise.steps, [], exercise.answer)
    return Solution.model_validate(
        {
            "problem": exercise.problem,
            "language": detect_language(exercise.problem),
            "mode": "practice",
            "answer": exercise.answer,
            "stated_answer": exercise.answer,
            "status": "checked" if check.status == "checked" else "unchecked",
            "analyze": "\n".join(exercise.steps),
            "steps": check.steps,
            "equations": check.equations,
            "route": [concept],
            "rules": {concept: rule},
        }
    )
