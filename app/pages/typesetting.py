"""Text from a person, a graph or a model as HTML: its mathematics is typeset, and its markup stays text."""

import re
from collections.abc import Callable, Iterator

from markupsafe import Markup, escape

from kemrp.core.language import Language
from kemrp.maths.lexer.layout import formulas_in
from kemrp.pages.arithmetic import arithmetic_html, equation_as_html
from kemrp.pages.latex import latex_html

_BOLD = re.compile(r"(?<![A-Za-z0-9_)*])\*\*(?=[^\s*])([^*\n]{1,200})(?<=\S)\*\*(?![A-Za-z0-9(])")
_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_LONGEST = 50_000


def problem_html(text: str) -> Markup:
    """A problem keeps its wording: only what is marked as LaTeX is typeset."""
    return Markup().join(_pieces(text, escape))


def prose_html(text: str) -> Markup:
    return Markup().join(_pieces(text, _plain))


def steps_html(text: str) -> list[Markup]:
    """A step for each line. A displayed formula belongs to the line that leads to it."""
    steps: list[Markup] = []
    for line in filter(None, map(Markup.strip, prose_html(_HEADING.sub("", text)).split("\n"))):
        if steps and line.startswith('<span class="formula display">'):
            steps[-1] += line
        else:
            steps.append(line)
    return steps


def equation_html(text: str, language: Language = "en") -> Markup:
    if "\\" in text:
        return (
            prose_html(text) if any(mark in text for mark in ("$", "\\(", "\\[")) else latex_html(text) or escape(text)
        )
    return equation_as_html(text, language)


def _pieces(text: str, plain: Callable[[str], Markup]) -> Iterator[Markup]:
    if len(text) > _LONGEST:
        yield escape(text)
        return
    done = 0
    for start, end, latex, is_displayed in formulas_in(text):
        yield plain(text[done:start].replace("\\$", "$"))
        yield latex_html(" ".join(latex.split()), is_displayed) or escape(text[start:end])
        done = end
    yield plain(text[done:].replace("\\$", "$"))


def _plain(text: str) -> Markup:
    return Markup("\n").join(
        Markup().join(
            Markup("<b>{}</b>").format(arithmetic_html(part)) if place % 2 else arithmetic_html(part)
            for place, part in enumerate(_BOLD.split(line))
        )
        for line in text.split("\n")
    )
