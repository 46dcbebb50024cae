"""A marked class as pages: one for the teacher, and a sheet for each pupil."""

import re
from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup

from kemrp.classroom.book.term import Tally, Term
from kemrp.classroom.marks import ClassMarks
from kemrp.classroom.reports.lessons import first_lesson, weakest
from kemrp.classroom.reports.sheets import numbered, practice_for, sheet_for
from kemrp.classroom.reports.summary import FEW, summaries
from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.drawing.svg import draw_graph, relation_legend
from kemrp.pages.rendering import render

SHADE_BOUNDS = (40, 60, 80)
"""The percents of right answers at which a concept's shade gets lighter."""
_MOST_DRAWN, _MOST_LINKING = 14, 3


def findings(marks: ClassMarks, graph: ConceptGraph) -> dict[str, object]:
    """What the saved page and the site both show of an assignment."""
    lesson = first_lesson(marks, graph)
    return {"marks": marks, "summaries": summaries(marks), "weak": weakest(marks), "lesson": lesson, "few": FEW}


def class_page(marks: ClassMarks, graph: ConceptGraph, language: Language | None = None) -> str:
    practice = practice_for(marks, graph)
    sheets = [sheet_for(pupil, marks, practice) for pupil in marks.marks]
    values = findings(marks, graph) | {"practice": numbered(practice), "sheets": sheets}
    return render("class.html", language or marks.language, **values)


def pupil_sheets(marks: ClassMarks, graph: ConceptGraph, language: Language | None = None) -> Iterator[tuple[str, str]]:
    """Each pupil's file name and page, which holds no other pupil's name and no right answer."""
    practice, taken = practice_for(marks, graph), Counter[str]()
    for pupil in marks.marks:
        stem = re.sub(r"\W+", "-", pupil[:60]).strip("-") or "pupil"
        taken[stem.casefold()] += 1
        name = f"{stem}.html" if (count := taken[stem.casefold()]) == 1 else f"{stem}.{count}.html"
        sheets = [sheet_for(pupil, marks, practice)]
        yield name, render("sheet.html", language or marks.language, title=pupil, marks=marks, sheets=sheets)


def sheets_page(marks: ClassMarks, graph: ConceptGraph, language: Language | None = None) -> str:
    """Every pupil's sheet, each on paper of its own."""
    practice = practice_for(marks, graph)
    sheets = [sheet_for(pupil, marks, practice) for pupil in marks.marks]
    return render("sheet.html", language or marks.language, title=marks.title, marks=marks, sheets=sheets)


def practice_key(marks: ClassMarks, graph: ConceptGraph, language: Language | None = None) -> str:
    answers = [(number, each.answer, each.problem) for number, each in numbered(practice_for(marks, graph))]
    return render("key.html", language or marks.language, title=marks.title, answers=answers)


def shade(tally: Tally) -> str:
    """CSS classes. The more went wrong, the darker, so that the order holds in grey too."""
    level = sum(100 * tally.right >= bound * tally.answers for bound in SHADE_BOUNDS)
    return f"shade-{level} few" if tally.answers < FEW else f"shade-{level}"


def term_picture(term: Term, graph: ConceptGraph, language: Language) -> Markup:
    """The weakest concepts on the graph, with what joins them and what comes just before the weakest."""
    marked = [name for name in term.concepts if name in graph.concepts][:_MOST_DRAWN]
    if not marked:
        return Markup()
    near = Counter(each for name in marked for each in graph.neighbours(name) if each not in term.concepts)
    earlier = dict.fromkeys(each for name in marked for each in graph.prerequisites(name)[:1] if each in near)
    linking = [*(name for name, count in near.most_common(1) if count > 1), *earlier][:_MOST_LINKING]
    labels = {name: name for name in linking} | {name: _with_figures(name, term.concepts[name]) for name in marked}
    nodes = {label: shade(term.concepts[name]) if name in marked else "unasked" for name, label in labels.items()}
    edges = [(labels[head], kind, labels[tail]) for head, kind, tail in graph.relations_among(labels)]
    title = translate("Concept graph", language)
    note = translate("A box with no figures has not been asked about.", language) if len(labels) > len(marked) else ""
    return Markup(draw_graph(nodes, edges, title=title, legend=relation_legend(language), note=note, language=language))


def _with_figures(concept: str, tally: Tally) -> str:
    return f"{concept} ({tally.right}/{tally.answers}{'*' if tally.answers < FEW else ''})"
