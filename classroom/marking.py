"""Marking a class. Each question is solved once, and each distinct response is diagnosed once."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from kemrp.classroom.marks import NO_ANSWER, SLIP_PERCENT, Answer, ClassMarks, Question, score
from kemrp.classroom.privacy import without_names
from kemrp.classroom.references import References
from kemrp.classroom.responses import Response, Responses
from kemrp.core.errors import InputError
from kemrp.core.language import Language, detect_language
from kemrp.core.messages import translate
from kemrp.core.progress import waiting
from kemrp.core.solution import Solution
from kemrp.core.verdicts import Diagnosis
from kemrp.kg.topics import concept_spelled
from kemrp.maths.reasons import Why
from kemrp.nodes.diagnosis.judge import diagnose_against
from kemrp.nodes.diagnosis.reference import read_attempt
from kemrp.nodes.diagnosis.state import Attempt, Case, Reference
from kemrp.nodes.toolkit import Toolkit
from kemrp.problems.fields import refuse_spoiled
from kemrp.problems.parts import Item

Given = Mapping[str, Mapping[str, Response]]
"""Responses by pupil, and then by the question's id."""


class Marking(NamedTuple):
    language: Language
    questions: list[Question]
    answers: dict[tuple[str, Response], Answer]
    """By the question's id and the response."""
    notes: list[str]


@dataclass
class Marker:
    toolkit: Toolkit
    trust_key: bool = False
    suggest: bool = False
    watch: Callable[[str], None] = lambda _: None
    """Hears how far the work has come, and may stop it."""
    solutions: Mapping[str, Solution] = field(default_factory=dict)
    """Those that are already paid for, by the question's text."""

    def mark(
        self,
        items: Sequence[Item],
        given: Sequence[Mapping[str, Response]],
        names: Collection[str],
        earlier: Sequence[Question] = (),
    ) -> Marking:
        """`names` are kept from the model. An `earlier` question's reference is used again if nothing has changed."""
        answered = {question for responses in given for question in responses}
        asked, notes = [item for item in items if item.id in answered], list[str]()
        language = detect_language(" ".join(item.question for item in asked[:50]))
        if missing := ", ".join(item.id for item in items if item.id not in answered):
            notes.append(translate("The class file has no answers to these questions: {ids}.", language, ids=missing))
        known = {each.source: each.reference for each in earlier}
        references = References(self.toolkit, self.trust_key, self.solutions, known)
        right, answers = references.of(asked, self.watch), dict[tuple[str, Response], Answer]()
        with waiting("Marking") as wait:
            for count, responses in enumerate(given):
                self.watch(done := f"{count:,} / {len(given):,}")
                wait.done = done
                for item in asked:
                    if (key := (item.id, response := responses.get(item.id, Response()))) not in answers:
                        answers[key] = self._answer(item, response, right[item.id], names)
        references.forget()
        concepts = _commonest_concepts(answers)
        graph = self.toolkit.resources.graph(language)
        questions = [
            Question(
                id=item.id,
                text=_as_printed(item),
                points=1 if item.points is None else item.points,
                reference=right[item.id],
                concept=(concept_spelled(item.topic, graph) or item.topic) if item.topic else concepts.get(item.id),
                is_concept_guessed=not item.topic,
                source=references.sources.get(item.id, ""),
            )
            for item in asked
        ]
        return Marking(language, questions, answers, notes)

    def _answer(self, item: Item, response: Response, reference: Reference, names: Collection[str]) -> Answer:
        if not any(response):
            reason = Why.BLANK.text(detect_language(item.question))
            return Answer(response, Diagnosis(verdict="unsure", reason=reason, reason_code="blank", blank=True))
        attempt = Attempt(
            problem=item.question, working=response.working, answer=response.answer, form=item.form, topic=item.topic
        )
        try:
            refuse_spoiled(response.answer.removeprefix("="))
            read_attempt(cast(Case, attempt), self.toolkit)
        except InputError as error:  # One cell must not stop the class.
            return Answer(response, Diagnosis(verdict="unsure", reason=str(error), answer=response.answer[:100]))
        found = diagnose_against(reference, attempt, self.toolkit)
        if self.suggest and found.verdict == "wrong" and not found.mistake:
            attempt["answer"], attempt["working"] = (without_names(text, item.question, names) for text in response)
            attempt["suggest"] = True
            found.suggestion = diagnose_against(reference, attempt, self.toolkit).suggestion
        return Answer(response, found)


def mark_class(
    title: str, items: Sequence[Item], responses: Responses, marker: Marker, slip_percent: int = SLIP_PERCENT
) -> ClassMarks:
    """Marks that are kept nowhere."""
    marking = marker.mark(items, list(responses.by_pupil.values()), responses.by_pupil)
    answers = {
        pupil: {each.id: marking.answers.get((each.id, given.get(each.id, Response())), NO_ANSWER) for each in items}
        for pupil, given in responses.by_pupil.items()
    }
    marks = score(marking.questions, answers, slip_percent=slip_percent)
    notes = [*responses.notes, *marking.notes]
    return ClassMarks(title, marking.language, marking.questions, marks, notes, slip_percent)


def _commonest_concepts(answers: Mapping[tuple[str, Response], Answer]) -> dict[str, str]:
    """Each question's concept. A right answer has the problem's own, so those come before any mistake's."""
    counts: Counter[tuple[bool, str, str]] = Counter()
    for (question, _), (_, found) in answers.items():
        if found.concept:
            counts[not found.reproduced, question, found.concept] += 1
    return {question: concept for _, question, concept in sorted(counts, key=lambda key: (key[0], counts[key]))}


def _as_printed(item: Item) -> str:
    """Without the instruction to the model that follows a later part."""
    story, part, _ = item.question.rpartition(item.printed) if item.printed else ("", "", "")
    return story + part or item.question
