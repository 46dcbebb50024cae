"""The workflow that diagnoses a pupil's answer and working. With a reference, it calls no chat model."""

from typing import Literal, cast

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph

from kemrp.core.errors import AccessError, ModelError
from kemrp.core.language import detect_language
from kemrp.core.verdicts import Diagnosis
from kemrp.graph.running import run, solve_problem
from kemrp.graph.steps import Builder, add_plain_nodes
from kemrp.maths.mistakes.wording import said
from kemrp.nodes.diagnosis.concepts import name_concept
from kemrp.nodes.diagnosis.judge import judge
from kemrp.nodes.diagnosis.reference import own_reference, read_attempt
from kemrp.nodes.diagnosis.reproduce import reproduce, suggest_cause
from kemrp.nodes.diagnosis.state import Attempt, Case, Outcome, Reference
from kemrp.nodes.toolkit import Toolkit


def diagnose_workflow(context: type) -> Builder:
    builder = StateGraph(Case, context_schema=context, input_schema=Attempt, output_schema=Outcome)
    add_plain_nodes(builder, read_attempt, solve, judge, reproduce, suggest_cause, name_concept)
    builder.add_edge(START, "read_attempt")
    builder.add_conditional_edges("read_attempt", after_reading)
    builder.add_edge("solve", "judge")
    builder.add_conditional_edges("judge", after_judging)
    builder.add_conditional_edges("reproduce", after_reproducing)
    builder.add_edge("suggest_cause", "name_concept")
    builder.add_edge("name_concept", END)
    return builder


def after_reading(case: Case) -> Literal["solve", "judge"]:
    return "judge" if case["solution"] else "solve"


def after_judging(case: Case) -> Literal["reproduce", "name_concept"]:
    return "reproduce" if case["verdict"] == "wrong" else "name_concept"


def after_reproducing(case: Case) -> Literal["suggest_cause", "name_concept"]:
    return "suggest_cause" if case.get("suggest") and not case["mistake"] else "name_concept"


def solve(case: Case, toolkit: Toolkit) -> Case:
    return Case(solution=solved_reference(case["problem"], case["key"], toolkit))


def solved_reference(problem: str, key: str, toolkit: Toolkit) -> Reference:
    """Our own solution as a reference. The model sees the problem alone."""
    try:
        return own_reference(solve_problem(problem, toolkit), key)
    except AccessError:
        raise
    except ModelError as error:
        doubt = said("we_failed", detect_language(problem), error)
        return Reference(working="", answer=key, equations=[], doubt=doubt, caveat="")


def diagnose_attempt(attempt: Attempt, toolkit: Toolkit, config: RunnableConfig | None = None) -> Diagnosis:
    return Diagnosis.model_validate(run(diagnose_workflow, attempt, toolkit, config))


def diagnose_against(solution: Reference, attempt: Attempt, toolkit: Toolkit) -> Diagnosis:
    """The same nodes, for a class: its reference is found once, and its pupils' working stays out of every trace."""
    case = read_attempt(cast(Case, attempt), toolkit) | Case(solution=solution, suggest=attempt.get("suggest", False))
    case |= judge(case, toolkit)
    if after_judging(case) == "reproduce":
        case |= reproduce(case, toolkit)
        case |= suggest_cause(case, toolkit) if after_reproducing(case) == "suggest_cause" else {}
    return Diagnosis.model_validate(case | name_concept(case, toolkit))
