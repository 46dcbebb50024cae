"""Traces as HTML. A saved page has no script, and its own policy forbids it to load anything."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kemrp.classroom.marks import plain_number
from kemrp.core.language import Language
from kemrp.core.messages import translatable, translate
from kemrp.core.solution import STATUS_MEANINGS, Solution
from kemrp.core.verdicts import Step
from kemrp.maths.hints import hints_for
from kemrp.pages.messages import for_the_reader
from kemrp.pages.picture import concept_picture
from kemrp.pages.typesetting import equation_html, problem_html, prose_html, steps_html
from kemrp.problems.reader import Reading
from kemrp.traces.spans import Message, Span, Trace

_STAGES = {
    "extract": translatable("Read the problem"),
    "match": translatable("Match concepts"),
    "expand_and_filter": translatable("Expand and filter"),
    "select_endpoints": translatable("Choose head and tail"),
    "score_paths": translatable("Score paths"),
    "reason": translatable("Solve"),
    "check": translatable("Check"),
    "vote": translatable("Vote"),
}


def trace_page(trace: Trace, language: Language | None = None) -> str:
    """In the problem's language, unless one is chosen."""
    return render("problem.html", language or trace.language, trace=trace)


def worksheet_page(
    traces: Sequence[Trace], title: str, reading: Reading | None = None, language: Language | None = None
) -> str:
    values = {"traces": traces, "title": title, "reading": reading, "chosen": language}
    return render("worksheet.html", language or _main_language(traces), **values)


def pupils_page(traces: Sequence[Trace], title: str, language: Language | None = None) -> str:
    """The problems with no answer. With no title it is one problem, and has the hints before the last."""
    return render("pupils.html", language or _main_language(traces), traces=traces, title=title)


def saved_page(traces: Sequence[Trace], title: str, language: Language | None = None) -> str:
    """The page for what a trace file holds."""
    return trace_page(traces[0], language) if len(traces) == 1 else worksheet_page(traces, title, None, language)


def _main_language(traces: Sequence[Trace]) -> Language:
    return Counter(trace.language for trace in traces).most_common(1)[0][0]


def render(template: str, language: Language, /, **values: object) -> str:
    return _environment(language).get_template(template).render(values)


def stage_name(span: str, language: Language) -> str:
    if span.startswith("round "):
        return translate("round {number}", language, number=span.removeprefix("round "))
    return translate("model call" if span.endswith(" call") else _STAGES.get(span, span), language)


@cache
def _environment(language: Language) -> Environment:
    environment = Environment(
        loader=PackageLoader("kemrp.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        _=lambda english, /, **values: translate(english, language, **values),
        language=language,
        colon="：" if language == "zh" else ": ",
        comma="、" if language == "zh" else ", ",
        render=lambda *arguments, **values: Markup(render(*arguments, **values)),
        status_meanings={status: translate(text, language) for status, text in STATUS_MEANINGS.items()},
    )
    environment.filters.update(
        problem=problem_html,
        prose=prose_html,
        lines=steps_html,
        equation=partial(equation_html, language=language),
        picture=partial(concept_picture, language=language),
        for_the_reader=partial(for_the_reader, language=language),
        stage=partial(stage_name, language=language),
        number=plain_number,
        hints=hints_for,
        step_rows=_step_rows,
        warnings=_warnings,
        statuses=_statuses,
        solving_prompt=_solving_prompt,
        rows=_rows,
        indented=lambda value: json.dumps(value, ensure_ascii=False, indent=2),
    )
    return environment


def _warnings(traces: Sequence[Trace]) -> list[tuple[str, str, list[int]]]:
    """Each kind of trouble: its label, its colour, and the places of its problems, from 1."""

    def places(is_so: Callable[[Trace], object]) -> list[int]:
        return [place for place, trace in enumerate(traces, 1) if is_so(trace)]

    def is_unsure(trace: Trace) -> bool:
        return "unsure" in (trace.agreement, trace.solution and trace.solution.confidence)

    def has_false_step(trace: Trace) -> bool:
        return any(step.verdict == "wrong" for step in (trace.solution.steps if trace.solution else ()))

    return [
        (translatable("disagrees"), "failed", places(lambda trace: trace.agreement == "different")),
        (translatable("failed"), "failed", places(lambda trace: trace.error)),
        (translatable("false step"), "failed", places(has_false_step)),
        (translatable("unsure"), "unchecked", places(is_unsure)),
        (translatable("not compared"), "unchecked", places(lambda trace: trace.key_fault)),
    ]


def _statuses(traces: Sequence[Trace]) -> Counter[str]:
    """An answer that disagrees with the key must not count towards a green total."""
    return Counter(trace.solution.status for trace in traces if trace.solution and trace.agreement != "different")


def _step_rows(solution: Solution) -> list[tuple[Markup, Step | None]]:
    """Each line with its step. A displayed formula may span several steps, and must be typeset in one piece."""
    if solution.steps and not re.search(r"\$\$|\\\[|\\begin", solution.analyze):
        return [(line, step) for step in solution.steps for line in steps_html(step.text)]
    whole: list[tuple[Markup, Step | None]] = [(line, None) for line in steps_html(solution.analyze)]
    return whole + [(prose_html(step.text), step) for step in solution.steps if step.verdict == "wrong"]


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
