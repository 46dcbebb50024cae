"""A marked class as pages: one for the teacher, and a sheet for each pupil."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from markupsafe import Markup

from kemrp.classroom.marking import OUTCOMES, ClassMarks
from kemrp.classroom.practice import exercises_for
from kemrp.classroom.summary import (
    FEW,
    Lesson,
    Weakness,
    concept_results,
    first_lesson,
    paths_back,
    questions_of,
    weakest,
)
from kemrp.classroom.variation import Exercise
from kemrp.core.language import Language
from kemrp.kg.drawing.svg import LEGENDS, draw_graph
from kemrp.pages.labels import Words
from kemrp.pages.rendering import render

_EXERCISES_A_CONCEPT = 2


def class_page(marks: ClassMarks, language: Language | None = None, editable: bool = False) -> str:
    """With `editable`, each mark is a control that the site listens to."""
    results, words = concept_results(marks), Words(language or marks.language)
    weak, lesson = weakest(results), first_lesson(results, marks.graph)
    values = {"questions": questions_of(marks), "weak": weak, "lesson": lesson, "few": FEW, "outcomes": OUTCOMES}
    values |= {"picture": _picture(marks, weak, lesson, words), "practice": _practice(marks), "editable": editable}
    return render("class.html", words.language, marks=marks, **values)


def pupil_sheets(marks: ClassMarks, language: Language | None = None) -> Iterator[tuple[str, str]]:
    """Each pupil's file name and page, which holds no other pupil's name and no answer to the practice."""
    practice, taken = _practice(marks), Counter[str]()
    for pupil in marks.marks:
        stem = re.sub(r"\W+", "-", pupil[:60]).strip("-") or "pupil"
        taken[stem.casefold()] += 1
        name = f"{stem}.html" if (count := taken[stem.casefold()]) == 1 else f"{stem}.{count}.html"
        yield name, render("sheet.html", language or marks.language, marks=marks, pupil=pupil, practice=practice)


def _practice(marks: ClassMarks) -> dict[str, list[Exercise]]:
    """Every pupil who missed a concept gets the same problems, so the teacher's key is short."""
    missed = (
        each.diagnosis.concept for given in marks.marks.values() for each in given.values() if each.outcome == "wrong"
    )
    names = [name for name in dict.fromkeys(missed) if name and name in marks.graph.concepts]
    practice = {name: list(islice(exercises_for(marks.graph, name), _EXERCISES_A_CONCEPT)) for name in names}
    return {name: exercises for name, exercises in practice.items() if exercises}


def _picture(marks: ClassMarks, weak: list[Weakness], lesson: Lesson | None, words: Words) -> Markup:
    if not lesson:
        return Markup()
    labels = {each.concept: f"{each.concept} ({each.wrong}/{each.answers})" for each in weak}
    for name in lesson.leads_to:
        path = next(path for path in paths_back(marks.graph, name) if path[-1] == lesson.concept)
        labels = {step: step for step in path} | labels
    missed = {each.concept for each in weak}
    nodes = {label: "focus" if name == lesson.concept else "weak" * (name in missed) for name, label in labels.items()}
    edges = [(labels[head], kind, labels[tail]) for head, kind, tail in marks.graph.relations_among(labels)]
    legend = LEGENDS[words.language]
    return Markup(draw_graph(nodes, edges, title=words("Weak concepts"), legend=legend, language=words.language))
