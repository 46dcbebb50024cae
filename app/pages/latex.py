"""LaTeX as MathML, which a browser typesets with no script and no font from the network."""

import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

_LONGEST = 1_000
_DEFINITION = re.compile(r"\\(?:(?:re)?new[a-z]|[egx]?def|let(?![a-z])|Declare)")
"""Macros can expand without end."""
_LAYOUT = {"accent", "columnalign", "displaystyle", "fence", "form", "linethickness", "mathvariant", "stretchy"}
"""The attributes that are kept. Others could make a link, set a style or cover the page."""
_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
_CHARACTER = re.compile("&#x([0-9A-Fa-f]{1,5});")


def latex_html(formula: str, display: bool = False) -> Markup | None:
    """None for a formula that cannot be typeset."""
    if len(formula) > _LONGEST or _DEFINITION.search(formula):
        return None
    try:
        # To TeX a bare % starts a comment, but people and models mean a percent.
        body = _written(convert_to_element(re.sub(r"(?<!\\)%", r"\\%", formula))[0])
    except Exception:  # The library's errors have no common base, and some are IndexError or StopIteration.
        return None
    return Markup('<span class="formula{}"><math displaystyle="true">{}</math></span>').format(
        " display" * display, body
    )


def _written(element: Element) -> Markup:
    """The library's own writer leaves the text of `\\text{<b>}` unescaped."""
    if len(element) != _PARTS.get(element.tag, len(element)):
        raise ValueError(f"{element.tag} lacks a part, so a browser would show it wrongly")
    text = _CHARACTER.sub(lambda found: chr(int(found[1], 16)), element.text or "")
    if element.tag == "mspace":
        return Markup('<mspace width="0.25em"></mspace>')
    tag = {"mphantom": "mrow", "menclose": "mrow"}.get(element.tag, element.tag)
    attributes = Markup().join(
        Markup(' {}="{}"').format(name, value)
        for name, value in element.items()
        if name in _LAYOUT and re.fullmatch("[a-z -]+|0", value)
    )
    return Markup("<{0}{1}>{2}{3}</{0}>").format(tag, attributes, escape(text), Markup().join(map(_written, element)))
