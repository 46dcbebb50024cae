"""The next worksheet, made from what a class got wrong."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count as counting
from itertools import islice
from string import ascii_uppercase
from typing import NamedTuple

from kemrp.classroom.book import assignments, classes, worksheets
from kemrp.classroom.book.database import Book
from kemrp.classroom.errors import TranslatableError
from kemrp.classroom.reports.lessons import first_lesson, lessons_of
from kemrp.core.language import Language
from kemrp.core.messages import translatable, translate
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.exercises import Exercise, exercises_for, versions_for

_RECENT_ASSIGNMENTS, _MOST_CONCEPTS = 3, 4
PROBLEMS_A_CONCEPT = 2


class Version(NamedTuple):
    worksheet_id: int
    title: str
    exercises: list[Exercise]


def language_of_class(book: Book, class_name: str) -> Language:
    with book.reading() as db:
        done = assignments.assignments_of(db, classes.class_named(db, class_name).id)
    return done[-1].language if done else "en"


def concepts_to_practise(book: Book, class_name: str, graph: ConceptGraph) -> list[str]:
    """What the class missed lately and the graph has problems for: "Teach first", then what most pupils missed.

    Each pupil counts by their latest assignment that had the concept, so one that all have since mastered is left out.
    """
    with book.reading() as db:
        found = classes.class_named(db, class_name)
        recent = [
            assignments.marks_of(db, each) for each in assignments.assignments_of(db, found.id)[-_RECENT_ASSIGNMENTS:]
        ]
    missing = defaultdict[str, set[str]](set)
    for marks in recent:
        for concept in filter(None, (each.concept for each in marks.questions)):
            missing[concept] -= marks.marks.keys()
        for lesson in lessons_of(marks):
            missing[lesson.concept].update(lesson.pupils)
    first = [each.concept for marks in recent[-1:] if (each := first_lesson(marks, graph))]
    ranked = sorted(missing, key=lambda name: (name not in first, -len(missing[name])))
    names = (name for name in ranked if missing[name] and name in graph.concepts)
    if chosen := list(islice((name for name in names if any(exercises_for(graph, name))), _MOST_CONCEPTS)):
        return chosen
    message = translatable("{name} has lately missed no concept that the graph has problems for.")
    raise TranslatableError(message, name=found.name)


def set_next_sheet(
    book: Book,
    class_name: str,
    graph: ConceptGraph,
    versions: int = 2,
    count: int = PROBLEMS_A_CONCEPT,
    seed: int = 0,
    concepts: Sequence[str] = (),
    level: int | None = None,
) -> list[Version]:
    """Makes the versions, which have the same concepts in the same order, and keeps each as a worksheet."""
    concepts = list(dict.fromkeys(map(graph.named, concepts))) or concepts_to_practise(book, class_name, graph)
    with book.reading() as db:
        done = assignments.assignments_of(db, classes.class_named(db, class_name).id)
        seen = {question.text for each in done for question in assignments.marks_of(db, each).questions}
    sheets: list[list[Exercise]] = [[] for _ in range(versions)]
    for concept in concepts:
        made = versions_for(graph, concept, versions, seed + len(done), level)
        for alike in islice((each for each in made if seen.isdisjoint(one.problem for one in each)), count):
            for sheet, exercise in zip(sheets, alike, strict=True):
                sheet.append(exercise)
    if not sheets[0]:
        raise TranslatableError(translatable("The graph has no problem for this that the class has not had."))
    return keep_versions(book, class_name, sheets, graph.language)


def keep_versions(book: Book, class_name: str, sheets: list[list[Exercise]], language: Language) -> list[Version]:
    """Under titles such as `5B practice 2 A`, which `kemrp mark` takes in place of a file."""
    with book.writing() as db:
        found = classes.class_named(db, class_name)
        taken = {each.title for each in worksheets.list_worksheets(db)}
        taken |= {each.title for each in assignments.assignments_of(db, found.id)}
        titles = (translate("{name} practice {number}", language, name=found.name[:150], number=n) for n in counting(1))
        stem = next(each for each in titles if not {each, f"{each} A"} & taken)
        versions = []
        for letter, exercises in zip(ascii_uppercase, sheets, strict=False):
            title = f"{stem} {letter}" if len(sheets) > 1 else stem
            sheet = worksheets.Sheet(rows=[_row(number, each) for number, each in enumerate(exercises, 1)])
            versions.append(Version(worksheets.add_worksheet(db, title, sheet, found.id), title, exercises))
    return versions


def _row(number: int, exercise: Exercise) -> worksheets.Row:
    return worksheets.Row(
        id=str(number),
        problem=exercise.problem,
        gold=exercise.answer,
        solution="\n".join(exercise.steps),
        topic=exercise.concept,
        accepted=True,  # A story may speak of a figure, but it never needs one.
    )
