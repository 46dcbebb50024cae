"""Each pupil's own sheet: their mistakes, and practice that fits, within two printed pages."""

import math
import unicodedata
from collections import Counter
from itertools import islice
from typing import NamedTuple

from kemrp.classroom.marks import ClassMarks, Marked, Question
from kemrp.classroom.reports.lessons import concept_missed, lessons_of
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.exercises import Exercise, exercises_for

_EXERCISES_A_CONCEPT, _MOST_EXERCISES = 2, 4
# Two pages of A4 or Letter hold 92 lines of 95 letters in page.css's print style. The rest allows for page breaks.
_LINES, _LINE_WIDTH = 74, 80
_LINES_OF_HEADINGS, _LINES_TO_WORK_IN, _MOST_LINES_A_BLOCK = 8, 3, 16
_MARKS_A_LINE = 8

Practice = dict[str, list[Exercise]]


class PupilSheet(NamedTuple):
    pupil: str
    shown: list[tuple[Question, Marked]]
    """The wrong answers, and those with a comment, that there is room for."""
    left_out: list[str]
    """The ids of the others, and of those left blank."""
    exercises: list[tuple[str, Exercise]]
    """Each with its number in the teacher's key."""


def practice_for(marks: ClassMarks, graph: ConceptGraph) -> Practice:
    """Every pupil who missed a concept gets the same problems, so the teacher's key is short."""
    asked, practice = {question.text for question in marks.questions}, {}
    for concept in (each.concept for each in lessons_of(marks) if each.concept in graph.concepts):
        fresh = (each for each in exercises_for(graph, concept) if each.problem not in asked)
        if exercises := list(islice(fresh, _EXERCISES_A_CONCEPT)):
            practice[concept] = exercises
    return practice


def numbered(practice: Practice) -> list[tuple[str, Exercise]]:
    return [(f"P{number}", each) for number, each in enumerate((e for each in practice.values() for e in each), 1)]


def sheet_for(pupil: str, marks: ClassMarks, practice: Practice) -> PupilSheet:
    given = [(question, marks.marks[pupil][question.id]) for question in marks.questions]
    missed = Counter(concept_missed(question, marked) for question, marked in given if marked.outcome == "wrong")
    missed.update({question.concept: 0 for question, marked in given if marked.outcome == "blank"})
    concepts = [concept for concept, _ in missed.most_common() if concept in practice]
    # One problem for each concept comes before a second for any.
    fitting = [each[at] for at in range(_EXERCISES_A_CONCEPT) for c in concepts if at < len(each := practice[c or ""])]
    chosen = [each for each in fitting if _lines(each.problem) <= _LINES_TO_WORK_IN * 2][:_MOST_EXERCISES]
    room = _LINES - _LINES_OF_HEADINGS - math.ceil(len(given) / _MARKS_A_LINE)
    room -= sum(_lines(each.problem) + _LINES_TO_WORK_IN for each in chosen)
    shown, left_out = [], []
    for question, marked in given:
        if marked.outcome == "wrong" or (marked.ruling and marked.ruling.comment):
            if (lines := _lines_of_mistake(question, marked)) <= min(room, _MOST_LINES_A_BLOCK):
                shown.append((question, marked))
                room -= lines
            else:
                left_out.append(question.id)
        elif marked.outcome == "blank":
            left_out.append(question.id)
    return PupilSheet(pupil, shown, left_out, [each for each in numbered(practice) if each[1] in chosen])


def _lines_of_mistake(question: Question, marked: Marked) -> int:
    found, comment = marked.answer.diagnosis, marked.ruling.comment if marked.ruling else ""
    texts = [question.text, *(step.text for step in found.steps), marked.answer.text, found.hint, comment]
    return 1 + sum(map(_lines, texts))


def _lines(text: str) -> int:
    widths = (sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in line) for line in text.splitlines())
    return sum(math.ceil(max(1, width) / _LINE_WIDTH) for width in widths)
