"""What every style provides."""

from abc import ABC, abstractmethod

from kemrp.core.errors import ReplyError
from kemrp.core.language import Language, detect_language
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.answers.grading import is_numbers
from kemrp.maths.working.checking import check_solution
from kemrp.maths.working.equations import Check
from kemrp.models.chat import RUNAWAY, Completion
from kemrp.nodes.briefing import Briefing
from kemrp.nodes.state import State
from kemrp.prompts.replies import IndependentTry, Reasoning
from kemrp.prompts.templates import Prompt, Question

_TRUST = {None: 0, "unchecked": 1, "corrected": 2, "checked": 3}


class Style(ABC):
    prompt: Prompt[Reasoning]
    repair_prompt: Prompt[Reasoning] | None
    independent_prompt: Prompt[IndependentTry]

    def question(self, problem: str, language: Language, briefing: Briefing) -> Question[Reasoning]:
        return self.prompt.question(language, problem=problem, **briefing.as_notes(language))

    @abstractmethod
    def parse(self, reply: Completion, problem: str, language: Language) -> Reasoning:
        """The answer, steps and equations in a reply. Raises a ReplyError if it has no answer."""

    def check(self, solution: Reasoning, problem: str) -> Check:
        return check_solution(problem, solution.analyze, solution.equations, solution.answer)

    def fault(self, verdict: Check, problem: str) -> str:
        """Why a reply that has an answer should be repaired all the same; empty if it should not."""
        return verdict.fault

    def can_repair(self, state: State) -> bool:
        return self.repair_prompt is not None

    @abstractmethod
    def repair_question(self, state: State, graph: ConceptGraph) -> Question[Reasoning]:
        """The one question that follows a faulty first reply."""

    @abstractmethod
    def parse_independent(self, reply: Completion) -> Reasoning:
        """The answer in a reply to `independent_prompt`."""

    def read(self, state: State) -> tuple[State, str]:
        """The checked solution in the latest reply, and its fault."""
        if (reply := Completion(**state["replies"][-1])).finish_reason == RUNAWAY:
            raise ReplyError("The reply went in circles, and was stopped.", "cut_off")
        solution = self.parse(reply, state["problem"], state["language"])
        verdict = self.check(solution, state["problem"])
        update = _as_state(solution, verdict, state["problem"]) | State(repaired=len(state["replies"]) > 1)
        return update, self.fault(verdict, state["problem"])

    def checked(self, solution: Reasoning, problem: str) -> State:
        return _as_state(solution, self.check(solution, problem), problem)

    def read_independent(self, reply: Completion, problem: str) -> State:
        """The checked solution in a reply to `independent_prompt`."""
        solution = self.parse_independent(reply)
        return _as_state(
            solution, check_solution(problem, solution.analyze, solution.equations, solution.answer), problem
        )

    def read_repair(self, state: State) -> State:
        """The solution in the second reply, or nothing if the first one is better checked."""
        update, _ = self.read(state)
        if state["answer"] and _loses_its_kind(state["stated_answer"], update["answer"] or "", state["problem"]):
            return {}
        return update if _TRUST[update["status"]] >= _TRUST[state["status"]] else {}


def _as_state(solution: Reasoning, verdict: Check, problem: str) -> State:
    return State(
        answer=verdict.answer,
        status=verdict.status,
        stated_answer=solution.answer,
        status_reason="" if verdict.status == "checked" else verdict.reason.text(detect_language(problem)),
        analyze=solution.analyze,
        interpret=solution.interpret,
        steps=[step.model_dump() for step in verdict.steps],
        equations=list(verdict.equations),
        path=solution.path,
    )


def _loses_its_kind(first: str, second: str, problem: str) -> bool:
    """A repair must not turn a time, a word or an inequality into a bare number."""
    return is_numbers(second, problem) and not is_numbers(first, problem)
