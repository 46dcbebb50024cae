"""Text from a person, a graph or a model as HTML: its mathematics is typeset, and its markup stays text."""

import re
from collections.abc import Callable, Iterator

from markupsafe import Markup, escape

from kemrp.core.language import Language
from kemrp.pages.arithmetic import arithmetic_html
from kemrp.pages.latex import latex_html

_BRACES = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,99}\}){0,99}\}){0,200}\}"
_FORMULA = re.compile(
    r"\$\$(?P<block>[^$]{1,1000})\$\$|\\\[(?P<bracketed>(?:(?!\\\[).){1,1000}?)\\\]"
    r"|\\\((?P<inline>(?:(?!\\\().){1,1000}?)\\\)"
    r"|(?<!\\)\$(?P<dollars>(?:\\\$|[^$\n]){1,500}+)\$(?![0-9])"
    rf"|(?P<bare>\\[dt]?frac{_BRACES}{_BRACES}|\\(?:sqrt|boxed){_BRACES}|\\(?:times|div|cdot|pi|approx)(?![A-Za-z]))",
    re.DOTALL,
)
_BOLD = re.compile(r"(?<![A-Za-z0-9_)*])\*\*(?=[^\s*])([^*\n]{1,200})(?<=\S)\*\*(?![A-Za-z0-9(])")
_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_LINE_END = re.compile(r" *(?:\n|$)")
_OUR_NAMES = re.compile(r"\b(answer|step)(?:_(\d+))?\b", re.IGNORECASE)
_NAMES = {  # Without a number, and with one.
    "en": {"answer": ("answer", "answer\xa0{}"), "step": ("step", "step\xa0{}")},
    "zh": {"answer": ("答案", "答案{}"), "step": ("结果", "第{}步结果")},
}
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
    if "\\" not in text:
        text = _OUR_NAMES.sub(lambda name: _NAMES[language][name[1].lower()][bool(name[2])].format(name[2]), text)
    if "\\" in text:
        return prose_html(text) if re.search(r"\$|\\[(\[]", text) else latex_html(text) or escape(text)
    return arithmetic_html(text, equation=True) if len(text) <= _LONGEST else escape(text)


def _pieces(text: str, plain: Callable[[str], Markup]) -> Iterator[Markup]:
    if len(text) > _LONGEST:
        yield escape(text)
        return
    done = place = 0
    while found := _FORMULA.search(text, place):
        kind = found.lastgroup or ""
        if kind == "dollars" and _is_money(
            found[kind], text[found.start() - 1 : found.start()], text[found.end() :][:2]
        ):
            place = found.start() + 1
            continue
        yield plain(text[done : found.start()].replace("\\$", "$"))
        # Question banks write $$ inside sentences too.
        display = kind in ("block", "bracketed") and bool(_LINE_END.match(text, found.end()))
        yield latex_html(" ".join(found[kind].split()), display) or escape(found[0])
        done = place = found.end()
    yield plain(text[done:].replace("\\$", "$"))


def _is_money(between: str, before: str, after: str) -> bool:
    """Whether two dollar signs belong to prices, as in `$5 and $x`, `$ 5 , $ 6` or `5$, 6$`, and not to a formula."""
    if re.search(r"\\[A-Za-z]|[_^]\{", between) and not re.search(r" (?:and|or) |[，。]$", between[-6:]):
        return False
    if before.isdigit() or (re.fullmatch(r" \d", after) and re.fullmatch(r" ?[\d.,]+ ?[-+*/=,;] ?", between)):
        return True
    lopsided = between[0].isspace() != between[-1].isspace() or between[-1] in "+-*/=,(（，"
    is_prose = re.search(r"(?:^| )[a-z]{2,} (?![-+*/=<>])|[，。]", between)
    has_chinese = re.search(r"[\u3400-\u9fff]", between) and (between[0].isdigit() or "=" not in between)
    return bool(lopsided or is_prose or has_chinese)


def _plain(text: str) -> Markup:
    return Markup("\n").join(
        Markup().join(
            Markup("<b>{}</b>").format(arithmetic_html(part)) if place % 2 else arithmetic_html(part)
            for place, part in enumerate(_BOLD.split(line))
        )
        for line in text.split("\n")
    )
