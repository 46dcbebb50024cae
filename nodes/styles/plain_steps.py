"""`steps`: plain sentences, for a model too small for JSON. The equations are read from its calculations.

Such a model cannot mend a reply when told what was wrong. So its repair is one of two other things: in a problem with
options it picks a letter, and in any other it starts afresh from a different prompt.

The prompt has no fixed examples, which tripled its length and did not help. A solved problem shown as an earlier
turn of the dialogue makes the reply as brief as itself. On validation problems that did better than a note in Chinese,
and worse in English, so the graph's solved problems are shown as a turn in Chinese, and as a note in English.
"""

from dataclasses import replace

from kemrp.core.errors import ReplyError
from kemrp.core.language import Language
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.examples import read_example
from kemrp.maths.answers.choices import letters_named, picked
from kemrp.maths.answers.final_answer import final_answer
from kemrp.maths.reading.answer import read_answer
from kemrp.maths.reading.question import read_question
from kemrp.maths.reasons import Why
from kemrp.maths.working.equations import Check, check_answer
from kemrp.models.chat import Completion
from kemrp.nodes.briefing import Briefing, briefing_in, other_knowledge
from kemrp.nodes.state import State
from kemrp.nodes.styles.style import Style
from kemrp.prompts.replies import Reasoning
from kemrp.prompts.reply_parsing import read_text, without_thinking
from kemrp.prompts.templates import Question
from kemrp.prompts.workflow import INDEPENDENT_SMALL, PICK_OPTION, REASON_SMALL

_PATH_LABELS = {"en": "\nConcepts used: ", "zh": "\n用到的知识点："}
"""Replies in stored runs may end in a line that starts so. It is no part of the steps."""


class PlainSteps(Style):
    prompt = REASON_SMALL
    repair_prompt = PICK_OPTION
    independent_prompt = INDEPENDENT_SMALL

    def question(self, problem: str, language: Language, briefing: Briefing) -> Question[Reasoning]:
        """It shows no paths that the search found. A worked example of the right form becomes an earlier turn."""
        concepts, paths, example, similar, paths_are_chosen = briefing
        paths = paths if paths_are_chosen else []
        if similar and (owner := briefing.owner_of_similar):
            if language == "en":
                values = briefing._replace(paths=paths).as_notes(language)
                return self.prompt.question(language, problem=problem, worked=None, **values)
            # The rule opens the other problem's solution, where it does no harm if it does not fit this one.
            worked_story = similar.model_copy(update={"steps": [*filter(None, [owner.rule]), *similar.steps]})
            others = Briefing([each for each in concepts if each is not owner]).as_notes(language)
            return self.prompt.question(language, problem=problem, worked=worked_story, **others)
        if similar:
            return self.prompt.question(language, problem=problem, worked=similar, **Briefing().as_notes(language))
        if worked := example and read_example(example.example):
            if len(worked.steps) == 1:  # After an example of one line, the model would solve in one line too.
                worked = worked._replace(steps=(example.rule, *worked.steps))
            concepts, example = [each for each in concepts if each != example], None
        values = Briefing(concepts, paths, example).as_notes(language)
        return self.prompt.question(language, problem=problem, worked=worked, **values)

    def parse(self, reply: Completion, problem: str, language: Language) -> Reasoning:
        steps, _, path = read_text(reply.text, reply.cut_off).partition(_PATH_LABELS[language])
        if not (answer := final_answer(steps, problem)):
            raise ReplyError("The reply states no answer.", "wrong_shape")
        return Reasoning(answer=answer, analyze=steps, path=[path])

    def fault(self, verdict: Check, problem: str) -> str:
        options = _options(problem)
        # What looks like options may be parts of the question, answered as in `(a) 2 days (b) 5 days`.
        answers_each_part = len(read_answer(verdict.answer, read_question(problem)).parts) >= len(options)
        return "" if answers_each_part or picked(verdict.answer, options) else "The answer is none of the options."

    def can_repair(self, state: State) -> bool:
        """With no concept to add or to take away, a fresh start would send the same prompt again."""
        return bool(
            _options(state["problem"]) or state["shown"] or state.get("fallback_example") or state.get("similar")
        )

    def repair_question(self, state: State, graph: ConceptGraph) -> Question[Reasoning]:
        problem, language = state["problem"], state["language"]
        if not (options := _options(problem)):
            return self.question(problem, language, briefing_in(state | other_knowledge(state), graph))
        first = self.question(problem, language, briefing_in(state, graph))
        pick = PICK_OPTION.question(language, list(options), reply=without_thinking(state["replies"][0]["text"]))
        return replace(pick, messages=first.messages + pick.messages)

    def read_repair(self, state: State) -> State:
        if options := _options(state["problem"]):
            return _guess(state, options)
        update = super().read_repair(state)
        return update | State(shown=other_knowledge(state)["shown"], similar=None) if update else {}

    def parse_independent(self, reply: Completion) -> Reasoning:
        """Formulas such as `total = boxes * 12`, which we solve. Asked for steps, it would repeat its mistake."""
        lines = read_text(reply.text, reply.cut_off).splitlines()
        if (verdict := check_answer(lines, "")).computed is None:
            raise ReplyError(verdict.reason.text("en"), "wrong_shape")
        return Reasoning(answer=verdict.computed, analyze="\n".join(lines), equations=lines)


def _options(problem: str) -> dict[str, str]:
    """The problem's options, if any has a number. `(a) in hours (b) in minutes` are parts of the question."""
    question = read_question(problem)
    return (
        dict(question.options) if any(read_answer(each, question).parts for each in question.options.values()) else {}
    )


def _guess(state: State, options: dict[str, str]) -> State:
    """The option that the model picked after steps that led to none. It is never passed off as calculated."""
    first, pick = (Completion(**reply) for reply in state["replies"])
    if len(letters := options.keys() & letters_named(read_text(pick.text, pick.cut_off))) != 1:
        raise ReplyError("The reply names no option.", "wrong_shape")
    option = f"({(letter := letters.pop())}) {options[letter]}"
    return State(
        answer=option,
        stated_answer=option,
        status="unchecked",
        status_reason=(Why.GUESS_AFTER if state["answer"] else Why.GUESS).text(
            state["language"], answer=state["answer"]
        ),
        analyze=state["analyze"] or without_thinking(first.text),
        steps=[step | {"mended": None} for step in state["steps"]],
        equations=[],
        repaired=True,
    )
