"""What a class's marks say: each question's common mistakes, the weak concepts, and what to teach first."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kemrp.classroom.marking import ClassMarks, Marked, Outcome
from kemrp.core.verdicts import Diagnosis
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.answers.comparison import same_answer
from kemrp.maths.answers.grading import compare_answers
from kemrp.problems.parts import Item

FEW = 5
"""A claim that rests on fewer answers than this is marked as weak evidence."""
_MOST_GROUPS, _MOST_WRONG_ANSWERS, _MOST_WEAK, _FEWEST_AGREEING = 40, 5, 6, 3
_MASTERED = 0.8
_STEPS_BACK = 2
"""Further back, every concept rests on counting."""


class WrongAnswer(NamedTuple):
    answer: str
    pupils: int
    cause: str
    is_suggestion: bool


class Question(NamedTuple):
    item: Item
    right_answer: str
    doubt: str
    counts: Counter[Outcome]
    wrong_answers: list[WrongAnswer]
    against_key: WrongAnswer | None
    """Set if most of those who answered agree on something other than the key."""


class Weakness(NamedTuple):
    concept: str
    wrong: int
    answers: int
    """Those marked right or wrong, on the questions where it came up."""
    pupils: int


class Lesson(NamedTuple):
    concept: str
    leads_to: list[str]
    wrong: int


def questions_of(marks: ClassMarks) -> list[Question]:
    questions = []
    for item in marks.items:
        given, reference = [each[item.id] for each in marks.marks.values()], marks.references[item.id]
        wrong = _grouped((each for each in given if each.outcome == "wrong"), item)
        answered = [each for each in given if each.outcome != "blank"]
        leader = next(iter(_grouped(answered, item)), None)
        is_most = leader and leader.pupils >= _FEWEST_AGREEING and 2 * leader.pupils > len(answered)
        if not (
            leader
            and is_most
            and compare_answers(leader.answer, reference["answer"], item.question).verdict == "different"
        ):
            leader = None
        counts = Counter(each.outcome for each in given)
        questions.append(
            Question(item, reference["answer"], reference["doubt"], counts, wrong[:_MOST_WRONG_ANSWERS], leader)
        )
    return questions


def _grouped(given: Iterable[Marked], item: Item) -> list[WrongAnswer]:
    """The commonest first. Only common spellings are compared with one another, so that the time stays linear."""
    spellings = defaultdict(list)
    for each in given:
        spellings[each.diagnosis.answer].append(each.diagnosis)
    groups: dict[str, list[Diagnosis]] = {}
    for answer in sorted(filter(None, spellings), key=lambda answer: -len(spellings[answer]))[:_MOST_GROUPS]:
        first = next((other for other in groups if same_answer(answer, other, item.question)), answer)
        groups.setdefault(first, []).extend(spellings[answer])
    found = []
    for answer, diagnoses in sorted(groups.items(), key=lambda group: -len(group[1])):
        causes = Counter(each.mistake for each in diagnoses if each.mistake).most_common(1)
        suggestion = next((each.suggestion for each in diagnoses if each.suggestion), "")
        found.append(
            WrongAnswer(answer, len(diagnoses), causes[0][0] if causes else suggestion, not causes and bool(suggestion))
        )
    return found


def concept_results(marks: ClassMarks) -> list[Weakness]:
    """Every concept that came up, with the most wrong answers first."""
    judged, wrong = Counter[str](), Counter[str]()
    questions, pupils = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for pupil, given in marks.marks.items():
        for question, marked in given.items():
            judged[question] += marked.outcome in ("right", "wrong")
            if concept := marked.diagnosis.concept:
                questions[concept].add(question)
                wrong[concept] += marked.outcome == "wrong"
                pupils[concept] |= {pupil} if marked.outcome == "wrong" else set()
    found = (
        Weakness(name, wrong[name], sum(judged[each] for each in ids), len(pupils[name]))
        for name, ids in questions.items()
    )
    return sorted(found, key=lambda each: (-each.wrong, each.answers, each.concept))


def weakest(results: list[Weakness]) -> list[Weakness]:
    return [each for each in results[:_MOST_WEAK] if each.wrong]


def first_lesson(results: list[Weakness], graph: ConceptGraph) -> Lesson | None:
    """The prerequisite behind the most wrong answers, the earliest of equals; with none shared, the weakest concept."""
    weak = {each.concept: each.wrong for each in weakest(results) if each.concept in graph.concepts}
    mastered = {each.concept for each in results if each.answers - each.wrong >= _MASTERED * max(each.answers, FEW)}
    behind = defaultdict(list)
    for name in weak:
        for earlier in dict.fromkeys(step for path in paths_back(graph, name) for step in path):
            behind[earlier].append(name)
    lessons = [Lesson(name, later, sum(map(weak.__getitem__, later))) for name, later in behind.items()]
    shared = [each for each in lessons if len(each.leads_to) > 1 and each.concept not in mastered]
    if not shared:
        return next((Lesson(name, [name], wrong) for name, wrong in weak.items()), None)
    return min(shared, key=lambda each: (-each.wrong, graph.concepts[each.concept].grade or 0, each.concept))


def paths_back(graph: ConceptGraph, name: str) -> list[list[str]]:
    """From the concept through its prerequisites, the shortest first."""
    paths = [[name]]
    for path in paths:
        paths += [[*path, earlier] for earlier in graph.prerequisites(path[-1])] if len(path) <= _STEPS_BACK else []
    return paths
