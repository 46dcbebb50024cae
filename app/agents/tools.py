"""KEMRP as LangChain tools: short text for the agent's model, and the whole record as the artifact."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, Field

from kemrp.core.errors import AccessError, InputError, ModelError
from kemrp.core.limits import WORKING_CHARACTERS
from kemrp.core.problem import clean_problem
from kemrp.core.solution import STATUS_MEANINGS, Findings, Solution
from kemrp.core.threads import in_thread
from kemrp.core.verdicts import CheckedWorking, Diagnosis
from kemrp.maths.hints import hints_text
from kemrp.maths.working.checking import check
from kemrp.plain_text import diagnosis_text, mended_steps, rival_lines
from kemrp.solver import Solver

SOLVE = "solve_math_problem"
FIND = "find_math_concepts"
CHECK = "check_math_working"
DIAGNOSE = "diagnose_math_mistake"
DESCRIPTIONS = {
    SOLVE: "Solve one math word problem, in English or Chinese. Returns the answer, the steps, and whether the "
    "arithmetic was checked exactly.",
    FIND: "Find the math concepts that a word problem needs, in English or Chinese, with their rules and the paths "
    "between them. It does not solve the problem: use it for hints, or before solving it yourself.",
    CHECK: "Check the arithmetic and algebra in some working exactly, step by step, in English or Chinese. Each step "
    "is right, wrong (with its right value) or unread. It does not judge whether the method fits the problem.",
    DIAGNOSE: "Mark a pupil's answer or working, in English or Chinese: right, wrong or unsure. For a wrong one it "
    "finds the first wrong step, the mistake that gives the pupil's numbers, the concept, and a hint.",
}
Reference = Annotated[str, Field(description="A right solution, if you have one. Otherwise the problem is solved.")]
Working = Annotated[str, Field(description="The working, with a step on each line. LaTeX is read too.")]
Answer = Annotated[str, Field(description="The final answer that the working states, if any.")]
HintCount = Annotated[
    int, Field(ge=0, description="For a pupil: 1 to 3 give that many hints in place of the solution. 0 gives it whole.")
]
Problem = Annotated[str, Field(description="The whole problem as it was posed, with every number and the question.")]

Record = TypeVar("Record", bound=BaseModel)
# A summary goes into the agent's context, so it is kept short. The artifact has everything.
_MOST_CONCEPTS = 8
_MOST_STEPS_CHARACTERS = 1200
_MOST_LINE_CHARACTERS = 300


def as_tool(solver: Solver | None = None, /, **settings: Any) -> BaseTool:
    """A tool that solves a problem; its artifact is the `Solution`. Give a `Solver`, or the settings for one."""
    solve = _solver(solver, settings).solve

    def run(problem: Problem, hint: HintCount = 0) -> tuple[str, Solution]:
        solution = _with_tool_errors(solve, problem)
        if hint:
            return (hints := only_hints(solution, hint)).analyze, hints
        return solution_summary(solution), solution

    return _structured(SOLVE, run)


def as_concepts_tool(solver: Solver | None = None, /, **settings: Any) -> BaseTool:
    """A tool that finds concepts, rules and paths; its artifact is the `Findings`.

    Give a `Solver`, or the settings for one. There `mode` defaults to `fast`, which needs no chat model.
    """
    find = _solver(solver, settings, mode="fast").concepts

    def run(problem: Problem) -> tuple[str, Findings]:
        findings = _with_tool_errors(find, problem)
        return findings_summary(findings), findings

    return _structured(FIND, run)


def as_check_tool() -> BaseTool:
    """A tool that checks anyone's working, with no model; its artifact is the `CheckedWorking`."""

    def run(problem: Problem, working: Working, answer: Answer = "") -> tuple[str, CheckedWorking]:
        try:
            checked = check(problem, working, answer=answer)
        except InputError as error:
            raise ToolException(f"Error: {error}") from None
        return checked_summary(checked), checked

    return _structured(CHECK, run)


def as_diagnose_tool(solver: Solver | None = None, /, **settings: Any) -> BaseTool:
    """A tool that finds a pupil's mistake; its artifact is the `Diagnosis`. Give a `Solver`, or its settings."""
    diagnose = _solver(solver, settings).diagnose

    def run(
        problem: Problem, working: Working = "", answer: Answer = "", reference: Reference = ""
    ) -> tuple[str, Diagnosis]:
        if max(map(len, (working, answer, reference))) > WORKING_CHARACTERS:
            raise ToolException(f"Error: The working is too long: the limit is {WORKING_CHARACTERS:,} characters.")
        found = _with_tool_errors(lambda text: diagnose(text, working, answer, reference), problem)
        return diagnosis_summary(found), found

    return _structured(DIAGNOSE, run)


def diagnosis_summary(found: Diagnosis) -> str:
    steps = [step.model_copy(update={"text": _cut(step.text)}) for step in found.steps]
    return diagnosis_text(found.model_copy(update={"steps": steps}), "en").replace("\n\n", "\n")


def checked_summary(checked: CheckedWorking) -> str:
    steps = (
        f"Step {number}, {step.verdict}: {_cut(step.text)}"
        + (f" (should be {step.right_value})" if step.right_value else "")
        for number, step in enumerate(checked.steps, 1)
    )
    return _lines(f"Answer: {_cut(checked.answer)}", f"Status: {checked.status}. {checked.reason}", *steps)


def only_hints(solution: Solution, count: int) -> Solution:
    """Many clients show the whole record to their model or their user, so it must not hold the answer either."""
    kept = solution.model_dump(include={"problem", "language", "mode", "model", "usage"})
    return Solution(**kept, answer="", stated_answer="", status="unchecked", analyze=hints_text(solution, count))


def solution_summary(solution: Solution) -> str:
    rivals = " ".join(rival_lines(solution))
    return _lines(
        solution.confidence and f"Confidence: {solution.confidence}. {solution.confidence_reason}",
        f"Answer: {solution.answer}",
        f"Status: {solution.status}. {STATUS_MEANINGS[solution.status]} {solution.status_reason}".strip(),
        solution.shown and f"Concepts: {', '.join(solution.shown[:_MOST_CONCEPTS])}",
        rivals and f"Other answers: {_cut(rivals, _MOST_STEPS_CHARACTERS)}",
        solution.equations and f"Equations: {_cut('; '.join(solution.equations), _MOST_STEPS_CHARACTERS)}",
        # After a correction the steps end in the wrong number, which an agent would repeat.
        solution.status != "corrected"
        and solution.analyze
        and f"Steps: {_cut(solution.working('en'), _MOST_STEPS_CHARACTERS)}",
        (mended := mended_steps(solution.steps)) and f"Mended steps: {_cut('; '.join(mended), _MOST_STEPS_CHARACTERS)}",
    )


def findings_summary(findings: Findings) -> str:
    if not findings.concepts:
        return "No concept of the graph fits this problem."
    rules = (f"- {name}: {findings.rules.get(name, '')}" for name in findings.concepts[:_MOST_CONCEPTS])
    return _lines(
        "Concepts, best first (the later ones may not apply):",
        *(_cut(line.removesuffix(": ")) for line in rules),
        *(f"Path: {_cut(' > '.join(path))}" for path in dict.fromkeys(map(tuple, findings.paths))),
    )


def _solver(solver: Solver | None, settings: dict[str, Any], **defaults: Any) -> Solver:
    if solver is None:
        return Solver(**defaults | settings)
    if settings or not isinstance(solver, Solver):
        raise InputError("Give either a Solver, or settings by name, such as model='deepseek'.")
    return solver


def _with_tool_errors(work: Callable[[str], Record], problem: str) -> Record:
    """An error that the agent can work around becomes the tool's reply. One that needs a person is raised."""
    try:
        problem = clean_problem(problem)
    except InputError as error:
        raise ToolException(f"Error: {error}") from None
    try:
        return work(problem)
    except AccessError:
        raise
    except ModelError as error:
        raise ToolException(f"Error: {error}") from None


def _structured(name: str, run: Callable[..., object]) -> BaseTool:
    async def run_in_thread(**arguments: object) -> object:
        return await in_thread(lambda: run(**arguments))

    return StructuredTool.from_function(
        run,
        run_in_thread,
        name=name,
        description=DESCRIPTIONS[name],
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def _lines(*lines: object) -> str:
    return "\n".join(str(line) for line in lines if line)


def _cut(text: str, longest: int = _MOST_LINE_CHARACTERS) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"
