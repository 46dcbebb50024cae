"""`json`: a JSON object with the steps, the answer, and equations for the exact check."""

from dataclasses import replace

from kemrp.core.language import Language, detect_language
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.answers.grading import is_numbers
from kemrp.maths.reasons import Why
from kemrp.maths.working.equations import Check
from kemrp.models.chat import Completion
from kemrp.nodes.briefing import briefing_in
from kemrp.nodes.state import State
from kemrp.nodes.styles.style import Style
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.reply_parsing import read_reply
from kemrp.prompts.templates import Prompt, Question
from kemrp.prompts.workflow import INDEPENDENT_TRY, REASON, REPAIR


class EquationsJson(Style):
    prompt = REASON
    repair_prompt: Prompt[Reasoning] | None = REPAIR
    independent_prompt = INDEPENDENT_TRY

    def parse(self, reply: Completion, problem: str, language: Language) -> Reasoning:
        return read_reply(reply.text, Reasoning, reply.cut_off)

    def fault(self, verdict: Check, problem: str) -> str:
        """A number that nothing confirms needs equations. A time, a word or an inequality does not."""
        if verdict.equations or verdict.status != "unchecked":
            return verdict.fault
        return Why.NO_EQUATIONS.text(detect_language(problem)) if is_numbers(verdict.answer, problem) else ""

    def repair_question(self, state: State, graph: ConceptGraph) -> Question[Reasoning]:
        """The dialogue goes on: the model sees its reply, and is told what was wrong."""
        question = self.question(state["problem"], state["language"], briefing_in(state, graph))
        first = Completion(**state["replies"][0])
        reply = "…" if first.cut_off else first.text  # Shown a reply that was cut off, a model only continues it.
        more = REPAIR.question(state["language"], reply=reply, fault=state["fault"], cut_off=first.cut_off)
        return replace(question, messages=question.messages + more.messages)

    def parse_independent(self, reply: Completion) -> Reasoning:
        return read_reply(reply.text, Reasoning, reply.cut_off)
