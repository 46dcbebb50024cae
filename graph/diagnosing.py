"""The workflow that diagnoses a pupil's answer and working. With a reference, it calls no chat model."""

from typing import Literal

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph

from kemrp.core.errors import AccessError, ModelError
from kemrp.core.language import detect_language
from kemrp.core.verdicts import Diagnosis
from kemrp.graph.running import run, solve_problem
from kemrp.graph.steps import Builder, add_plain_nodes
from kemrp.maths.reasons import Why
from kemrp.nodes.diagnosis.judge import judge, suggest_cause, wants_a_suggestion
from kemrp.nodes.diagnosis.reference import own_reference, read_attempt
from kemrp.nodes.diagnosis.state import Attempt, Case, Outcome, Reference
from kemrp.nodes.toolkit import Toolkit


def diagnose_workflow(context: type) -> Builder:
    builder = StateGraph(Case, context_schema=context, input_schema=Attempt, output_schema=Outcome)
    add_plain_nodes(builder, read_attempt, solve, judge, suggest_cause)
    builder.add_edge(START, "read_attempt")
    builder.add_conditional_edges("read_attempt", after_reading)
    builder.add_edge("solve", "judge")
    builder.add_conditional_edges("judge", after_judging)
    builder.add_edge("suggest_cause", END)
    return builder


def after_reading(case: Case) -> Literal["solve", "judge"]:
    return "judge" if case["solution"] else "solve"


def after_judging(case: Case) -> Literal["suggest_cause", "__end__"]:
    return "suggest_cause" if wants_a_suggestion(case) else "__end__"


def solve(case: Case, toolkit: Toolkit) -> Case:
    return Case(solution=solved_reference(case["problem"], case["key"], toolkit))


def solved_reference(problem: str, key: str, toolkit: Toolkit) -> Reference:
    """Our own solution as a reference. The model sees the problem alone."""
    try:
        return own_reference(solve_problem(problem, toolkit), key)
    except AccessError:
        raise
    except ModelError as error:
        doubt = Why.WE_FAILED.text(detect_language(problem), error=error)
        return Reference(working="", answer=key, equations=[], doubt=doubt, caveat="")


def diagnose_attempt(attempt: Attempt, toolkit: Toolkit, config: RunnableConfig | None = None) -> Diagnosis:
    return Diagnosis.model_validate(run(diagnose_workflow, attempt, toolkit, config))
