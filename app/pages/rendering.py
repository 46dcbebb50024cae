"""Traces as HTML. A saved page has no script, and its own policy forbids it to load anything."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kemrp.core.language import Language
from kemrp.core.solution import STATUS_MEANINGS, Solution
from kemrp.maths.hints import hints_for
from kemrp.pages.labels import Words
from kemrp.pages.messages import for_the_reader
from kemrp.pages.picture import concept_picture
from kemrp.pages.typesetting import equation_html, problem_html, prose_html, steps_html
from kemrp.problems.reader import Reading
from kemrp.traces.spans import Message, Span, Trace


def trace_page(trace: Trace, language: Language | None = None, hidden: bool = False) -> str:
    """In the problem's language, unless one is chosen. `hidden` sets the switch that hides the solution."""
    return render("problem.html", language or trace.language, trace=trace, hidden=hidden)


def worksheet_page(
    traces: Sequence[Trace],
    title: str,
    reading: Reading | None = None,
    language: Language | None = None,
    hidden: bool = False,
) -> str:
    def numbers(is_so: Callable[[Trace], object]) -> list[int]:
        return [number for number, trace in enumerate(traces, 1) if is_so(trace)]

    warnings = [
        ("disagrees", "failed", numbers(lambda trace: trace.agreement == "different")),
        ("failed", "failed", numbers(lambda trace: not trace.solution)),
        (
            "unsure",
            "unchecked",
            numbers(lambda trace: "unsure" in (trace.agreement, trace.solution and trace.solution.confidence)),
        ),
        ("not compared", "unchecked", numbers(lambda trace: trace.key_fault)),
    ]
    # An answer that disagrees with the key must not count towards a green total.
    statuses = Counter(trace.solution.status for trace in traces if trace.solution and trace.agreement != "different")
    values = {"traces": traces, "title": title, "reading": reading, "chosen": language, "hidden": hidden}
    return render("worksheet.html", language or _main_language(traces), statuses=statuses, warnings=warnings, **values)


def pupils_page(traces: Sequence[Trace], title: str, language: Language | None = None) -> str:
    """The problems with no answer. With no title it is one problem, and has the hints before the last."""
    return render("pupils.html", language or _main_language(traces), traces=traces, title=title)


def saved_page(traces: Sequence[Trace], title: str, language: Language | None = None, hidden: bool = False) -> str:
    """The page for what a trace file holds."""
    if len(traces) == 1:
        return trace_page(traces[0], language, hidden)
    return worksheet_page(traces, title, None, language, hidden)


def _main_language(traces: Sequence[Trace]) -> Language:
    return Counter(trace.language for trace in traces).most_common(1)[0][0]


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
        for_the_reader=for_the_reader,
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
