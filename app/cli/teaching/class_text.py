"""Marks and classes as text for the terminal."""

import shlex
from collections import Counter
from collections.abc import Iterator
from functools import partial

from kemrp.classroom.book.classes import class_named
from kemrp.classroom.book.database import Book
from kemrp.classroom.book.pupils import doubtful_pairs, pupils_of
from kemrp.classroom.book.term import Gradebook, Term
from kemrp.classroom.marks import ClassMarks, Outcome, plain_number
from kemrp.classroom.reports.lessons import Lesson, first_lesson, weakest
from kemrp.classroom.reports.summary import summaries
from kemrp.cli.terminal import say
from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.kg.concepts import ConceptGraph


def marks_text(marks: ClassMarks, graph: ConceptGraph) -> str:
    return "\n".join(_marks_lines(marks, graph))


def points_line(marks: ClassMarks, pupil: str) -> str:
    tally = _tally(Counter(each.outcome for each in marks.marks[pupil].values()), marks.language)
    return f"{pupil}: {tally} · {plain_number(marks.points_of(pupil))}/{plain_number(marks.out_of)}"


def _marks_lines(marks: ClassMarks, graph: ConceptGraph) -> Iterator[str]:
    language = marks.language
    yield from map(partial(points_line, marks), marks.marks)
    if any(each.sign == "part" and not each.ruling for given in marks.marks.values() for each in given.values()):
        yield translate(
            "A sound method with one slip earns {percent}% of the points.", language, percent=marks.slip_percent
        )
    for each in summaries(marks):
        yield f"\n{translate('Question {id}', language, id=each.question.id)}: {_tally(each.counts, language)}"
        yield from (f"  {warning}" for warning in each.warnings(language))
        for group in (group for group in each.groups if group.is_open):
            reason = "" if each.question.reference["doubt"] else group.example.diagnosis.reason
            yield f"  ? {group.example.text[:100]} ({len(group.members)})  {reason}".rstrip()
        yield from (f"  {group.described(language)}" for group in each.common_mistakes)
    yield ""
    for weak in weakest(marks):
        counts = translate("{wrong} wrong of {answers} answers", language, wrong=weak.wrong, answers=weak.answers)
        yield f"{weak.concept}: {counts}"
    yield from lesson_lines(first_lesson(marks, graph), language)


def lesson_lines(lesson: Lesson | None, language: Language) -> Iterator[str]:
    if not lesson:
        return
    yield f"{translate('Teach first', language)}: {lesson.concept}"
    yield from (f"  {line}" for line in lesson.reasons(language))
    for shown in lesson.answers_shown:
        question, pupils = shown[0].question.id, ", ".join(each.pupil for each in shown)
        yield f"  {translate('Question {id}', language, id=question)}, {shown[0].marked.answer.text[:60]}: {pupils}"


def class_lines(gradebook: Gradebook, term: Term, language: Language) -> Iterator[str]:
    """The assignments, each pupil's points for them in that order, and each concept over time."""
    for number, each in enumerate(gradebook.assignments, 1):
        unsure = gradebook.unsure(each)
        waiting = f" · {translate('unsure', language)} {unsure}" if unsure else ""
        yield f"{number}. {each.title} · {each.added_on} · /{plain_number(each.out_of)}{waiting}"
    yield ""
    for pupil in gradebook.pupils:
        totals = (gradebook.totals.get((pupil.id, each.id)) for each in gradebook.assignments)
        points = ", ".join(str(plain_number(total.points)) if total else "-" for total in totals)
        yield f"{pupil.name}: {points} · {'/'.join(str(plain_number(each)) for each in gradebook.overall(pupil))}"
    if term.concepts:
        yield f"\n{translate('Right answers, of those marked right or wrong', language)}"
    for concept, tally in term.concepts.items():
        tallies = (term.by_assignment.get((concept, each.id)) for each in term.assignments)
        over_time = ", ".join(f"{each.right}/{each.answers}" if each else "-" for each in tallies)
        yield f"{concept}: {over_time} · {tally.right}/{tally.answers}"


def say_doubtful_names(class_name: str) -> None:
    with Book().reading() as db:
        found = class_named(db, class_name)
        pairs = doubtful_pairs(pupils_of(db, found.id))
    for new, earlier in pairs:
        command = shlex.join(["kemrp", "class", "same", found.name, new.name, earlier.name])
        say(f"warning: Is {new.name} {earlier.name}? If so, run: {command} (if not, add --no)", err=True)


def _tally(counts: Counter[Outcome], language: Language) -> str:
    return ", ".join(f"{translate(outcome, language)} {count}" for outcome, count in sorted(counts.items()))
