"""Traces as HTML. A saved page has no script, and its own policy forbids it to load anything."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from kemrp.core.language import Language
from kemrp.core.solution import STATUS_MEANINGS, Solution
from kemrp.pages.labels import Words
from kemrp.pages.picture import concept_picture
from kemrp.pages.typesetting import equation_html, problem_html, prose_html, steps_html
from kemrp.traces.spans import Span, Trace

_MOST_HINTED = 3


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
        steps=steps_html,
        equation=equation_html,
        picture=concept_picture,
        key_concepts=key_concepts,
        rows=_rows,
        indented=lambda value: json.dumps(value, ensure_ascii=False, indent=2),
    )
    return environment


def key_concepts(solution: Solution) -> list[str]:
    """What to point a pupil to: the concepts that the problem's wording signals, else those that the model used."""
    used = [name for name in solution.path if name in solution.rules]
    both = [name for name in solution.shown if name in used]
    return list(dict.fromkeys(both or solution.shown or used or solution.path))[:_MOST_HINTED]


def _rows(span: Span, depth: int = 0) -> Iterator[tuple[int, Span]]:
    """The spans below this one, without the routers, whose whole output is the name of the next node."""
    for child in span.children:
        if not isinstance(child.output, str):
            yield depth, child
            yield from _rows(child, depth + 1)
