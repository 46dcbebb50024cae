"""What to teach first: a topic or a misconception, with the answers that show it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kemrp.classroom.marks import ClassMarks, Marked, Question
from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.kg.concepts import ConceptGraph

_FEWEST_PUPILS = 3
_LEAST_SHARE = 0.2
"""Of the answers to the questions concerned. Below this, or `_FEWEST_PUPILS`, it is no lesson for the class."""
_MOST_WEAK = 6
_STEPS_BACK = 2
"""Further back, every concept rests on counting."""


class Evidence(NamedTuple):
    pupil: str
    question: Question
    marked: Marked


class Lesson(NamedTuple):
    concept: str
    evidence: list[Evidence]
    answers: int
    """All those marked right or wrong, on the questions concerned."""
    leads_to: str | None = None
    """Set if this is a prerequisite of the topic that most went wrong, and the same pupils missed both."""

    @property
    def pupils(self) -> list[str]:
        return list(dict.fromkeys(each.pupil for each in self.evidence))

    @property
    def wrong(self) -> int:
        return len(self.evidence)

    @property
    def misconception(self) -> str | None:
        """The one that reproduces the answers of at least half of these pupils."""
        shown = {(each.marked.answer.diagnosis.misconception, each.pupil) for each in self.evidence}
        counts = Counter(name for name, _ in shown if name)
        least = max(_FEWEST_PUPILS, len(self.pupils) / 2)
        return min((name for name in counts if counts[name] >= least), key=lambda n: (-counts[n], n), default=None)

    @property
    def answers_shown(self) -> list[list[Evidence]]:
        """The evidence by question and answer, the commonest first."""
        groups = defaultdict(list)
        for each in self.evidence:
            groups[each.question.id, each.marked.answer.group].append(each)
        return sorted(groups.values(), key=len, reverse=True)

    def reasons(self, language: Language) -> Iterator[str]:
        if self.misconception:
            yield translate("The commonest mistake: {name}.", language, name=self.misconception)
        counts = {"pupils": len(self.pupils), "wrong": self.wrong, "answers": self.answers}
        yield translate("{pupils} pupils missed it, in {wrong} of {answers} answers.", language, **counts)
        if not self.misconception and any(each.question.is_concept_guessed for each in self.evidence):
            yield translate("The topic is guessed from the wording of the questions.", language)
        if self.leads_to:
            yield translate("It comes before {topic}, and the same pupils missed both.", language, topic=self.leads_to)


def concept_missed(question: Question, marked: Marked) -> str | None:
    """Where a mistake is proved to lie, and otherwise the question's own concept."""
    found = marked.answer.diagnosis
    return (found.concept if found.reproduced else None) or question.concept


def lessons_of(marks: ClassMarks) -> list[Lesson]:
    """One for every concept that anyone missed, with the most pupils first."""
    evidence, judged = defaultdict[str, list[Evidence]](list), Counter[str]()
    for question in marks.questions:
        for pupil, given in marks.marks.items():
            judged[question.id] += given[question.id].outcome in ("right", "wrong")
            if given[question.id].outcome == "wrong" and (concept := concept_missed(question, given[question.id])):
                evidence[concept].append(Evidence(pupil, question, given[question.id]))
    lessons = []
    for concept, shown in evidence.items():
        asked = {each.id for each in marks.questions if each.concept == concept} | {each.question.id for each in shown}
        lessons.append(Lesson(concept, shown, sum(judged[each] for each in asked)))
    return sorted(lessons, key=lambda each: (-len(each.pupils), -each.wrong / each.answers, each.concept))


def weakest(marks: ClassMarks) -> list[Lesson]:
    return lessons_of(marks)[:_MOST_WEAK]


def first_lesson(marks: ClassMarks, graph: ConceptGraph) -> Lesson | None:
    """None where the evidence is thin."""
    lessons = [each for each in lessons_of(marks) if _is_shown_by_enough(each)]
    if not lessons:
        return None
    worst, *others = lessons
    earlier = set(_prerequisites(graph, worst.concept)) if others else set()
    for lesson in others:
        if lesson.concept in earlier and 2 * len({*lesson.pupils} & {*worst.pupils}) >= len(worst.pupils):
            return lesson._replace(leads_to=worst.concept)
    return worst


def _is_shown_by_enough(lesson: Lesson) -> bool:
    return len(lesson.pupils) >= _FEWEST_PUPILS and lesson.wrong >= _LEAST_SHARE * lesson.answers


def _prerequisites(graph: ConceptGraph, concept: str) -> Iterator[str]:
    names = [concept] if concept in graph.concepts else []
    for _ in range(_STEPS_BACK):
        names = [earlier for name in names for earlier in graph.prerequisites(name)]
        yield from names
