"""Traces as HTML. A saved page has no script, and its own policy forbids it to load anything."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kemrp.classroom.hints import hints_for
from kemrp.core.language import Language
from kemrp.core.solution import STATUS_MEANINGS, Solution
from kemrp.pages.labels import Words
from kemrp.pages.picture import concept_picture
from kemrp.pages.typesetting import equation_html, problem_html, prose_html, steps_html
from kemrp.traces.spans import Message, Span, Trace


def trace_page(trace: Trace) -> str:
    return render("problem.html", trace.language, trace=trace)


def worksheet_page(traces: Sequence[Trace], title: str) -> str:
    language = Counter(trace.language for trace in traces).most_common(1)[0][0]
    statuses = Counter(trace.solution.status if trace.solution else "failed" for trace in traces)
    return render("worksheet.html", language, traces=traces, title=title, statuses=statuses)


def saved_page(traces: Sequence[Trace], title: str) -> str:
    """The page for what a trace file holds."""
    return trace_page(traces[0]) if len(traces) == 1 else worksheet_page(traces, title)


def render(template: str, language: Language, **values: object) -> str:
    return _environment().get_template(template).render(values, t=Words(language))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("kemrp.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(Words=Words, STATUS_MEANINGS=STATUS_MEANINGS)
    environment.filters.update(
        problem=problem_html,
        prose=prose_html,
        equation=equation_html,
        picture=concept_picture,
        hints=hints_for,
        step_rows=_step_rows,
        solving_prompt=_solving_prompt,
        rows=_rows,
        indented=lambda value: json.dumps(value, ensure_ascii=False, indent=2),
    )
    return environment


def _step_rows(solution: Solution) -> list[tuple[Markup, str | None]]:
    """Each step with its concept. A displayed formula may span several steps, and must be typeset in one piece."""
    if not solution.route or re.search(r"\$\$|\\\[|\\begin", solution.analyze):
        return [(line, None) for line in steps_html(solution.analyze)]
    return [(line, step.concept) for step in solution.steps for line in steps_html(step.text)]


def _solving_prompt(root: Span) -> list[Message]:
    """The messages of the first call that solves, without the standing instructions."""
    calls = (span.call for _, span in _rows(root) if span.call and span.name.startswith("reason"))
    return next(([message for message in call.prompt if message.role != "system"] for call in calls), [])


def _rows(span: Span, depth: int = 0) -> Iterator[tuple[int, Span]]:
    """The spans below this one, without the routers, whose whole output is the name of the next node."""
    for child in span.children:
        if not isinstance(child.output, str):
            yield depth, child
            yield from _rows(child, depth + 1)
