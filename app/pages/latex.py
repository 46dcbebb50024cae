"""LaTeX as MathML, which a browser typesets with no script and no font from the network."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

_LONGEST = 1_000
_DEFINITION = re.compile(r"\\(?:(?:re)?new[a-z]|[egx]?def|let(?![a-z])|Declare)")
"""Macros can expand without end."""
_LAYOUT = {"accent", "columnalign", "displaystyle", "fence", "form", "linethickness", "mathvariant", "stretchy"}
"""The attributes that are kept. Others could make a link, set a style or cover the page."""
_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
_BREAKS, _LONG_ROW = {"=", "+", "−", "×", "÷", "≈", "<", ">"}, 12
_CHARACTER = re.compile("&#x([0-9A-Fa-f]{1,5});")


def latex_html(formula: str, display: bool = False) -> Markup | None:
    """None for a formula that cannot be typeset."""
    if len(formula) > _LONGEST or _DEFINITION.search(formula):
        return None
    try:
        # To TeX a bare % starts a comment, but people and models mean a percent.
        formula = re.sub(r"(?<!\\)%", r"\\%", formula)
        # The library knows no `aligned`, and would print its & signs.
        formula = re.sub(r"\\begin\{(?:aligned|align\*?|split|gathered)\}", r"\\begin{array}{rl}", formula)
        formula = re.sub(r"\\end\{(?:aligned|align\*?|split|gathered)\}", r"\\end{array}", formula)
        pieces = [
            Markup('<math displaystyle="true">{}</math>').format(each)
            for each in _pieces(convert_to_element(formula)[0])
        ]
    except Exception:  # The library's errors have no common base, and some are IndexError or StopIteration.
        return None
    return Markup('<span class="formula{}">{}</span>').format(" display" * display, Markup().join(pieces))


def _pieces(row: Element) -> Iterator[Markup]:
    """Browsers do not wrap MathML, so a long formula is cut before its signs into pieces that can wrap."""
    is_long = row.tag == "mrow" and len(row) > _LONG_ROW
    starts = [place for place, part in enumerate(row) if is_long and place and _characters(part) in _BREAKS]
    if not starts:
        yield _written(row)
        return
    for start, end in pairwise([0, *starts, len(row)]):
        # Without an empty operand before it, a sign would be spaced as that of a number.
        yield Markup("<mrow>{}{}</mrow>").format(
            Markup("<mi></mi>") * bool(start), Markup().join(map(_written, row[start:end]))
        )


def _characters(element: Element) -> str:
    return _CHARACTER.sub(lambda found: chr(int(found[1], 16)), element.text or "")


def _written(element: Element) -> Markup:
    """The library's own writer leaves the text of `\\text{<b>}` unescaped."""
    if len(element) != _PARTS.get(element.tag, len(element)):
        raise ValueError(f"{element.tag} lacks a part, so a browser would show it wrongly")
    if element.tag == "mspace":
        return Markup('<mspace width="0.25em"></mspace>')
    if element.tag == "mphantom":  # It hides a blank's answer, which must not be in the page at all.
        return Markup('<mspace width="1.5em" height="0.7em"></mspace>')
    if element.tag == "menclose" or (element.tag == "munder" and _characters(element[-1]) in ("_", "―", "̲")):
        look, parts = ("boxed", element[:]) if element.tag == "menclose" else ("underlined", element[:1])
        look = look if element.get("notation", "box") == "box" else ""
        return Markup('<mrow class="{}">{}</mrow>').format(look, Markup().join(map(_written, parts)))
    attributes = Markup().join(
        Markup(' {}="{}"').format(name, value)
        for name, value in element.items()
        if name in _LAYOUT and re.fullmatch("[a-z -]+|0", value)
    )
    return Markup("<{0}{1}>{2}{3}</{0}>").format(
        element.tag, attributes, escape(_characters(element)), Markup().join(map(_written, element))
    )
