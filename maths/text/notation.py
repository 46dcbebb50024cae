"""Rewrites LaTeX, full-width characters and typeset symbols as keyboard arithmetic."""

import re
import unicodedata
from fractions import Fraction

from kemrp.maths.limits import NESTING

_SYMBOLS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∙✕∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("$¥€£₹¢`\u200b\ufeff", "")
    | {"∶": ":", "≈": "=", "≤": "<=", "≥": ">=", "≠": "!=", "π": " pi ", "’": "'", "【": "[", "】": "]"}
    | {"⌊": " floor(", "⌋": ")", "⌈": " ceil(", "⌉": ")", "√": " sqrt ", "∛": " cbrt ", "⇒": "=>", "→": "=>"}
)
_COMMANDS = {
    **dict.fromkeys(["times", "cdot", "ast"], "*"),
    **dict.fromkeys(["le", "leq", "leqslant"], "<="),
    **dict.fromkeys(["ge", "geq", "geqslant"], ">="),
    **dict.fromkeys(["ne", "neq"], "!="),
    **dict.fromkeys(["Rightarrow", "rightarrow", "implies", "to"], "=>"),
    **dict.fromkeys(["left", "right", "displaystyle", "big", "Big", "bigg", "Bigg"], ""),
    **dict.fromkeys(["quad", "qquad", "therefore"], " "),
    **dict.fromkeys(["ldots", "cdots", "dots"], "..."),
    **{"div": "/", "approx": "=", "lt": "<", "gt": ">", "pm": "±", "circ": "°", "bmod": " mod "},
    **{"lfloor": " floor(", "rfloor": ")", "lceil": " ceil(", "rceil": ")"},
}
_GROUP = r"\s{0,9}\{([^{}]*+)\}"
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\(?:text[a-z]*|math[a-z]+|boxed|fbox|mbox|operatorname|boldsymbol)" + _GROUP, r" \1 "),
        (r"_\{ ?([\w ]{0,40}?) ?\}", r"_\1"),
        (r"\^" + _GROUP, r"^(\1)"),
        (r"(?<![\w.^])(\d+)\s*\\[dtc]?frac\s*\{\s*(\d+)\s*\}\s*\{\s*(\d+)\s*\}", r"(\1+\2/\3)"),
        (r"\\[dtc]?frac" + _GROUP * 2, r"((\1)/(\2))"),
        (r"\\[dt]?binom" + _GROUP * 2, r" comb(\1, \2)"),
        (r"\\sqrt\s*\[(\d+)\]" + _GROUP, r" root(\2, \1)"),
        (r"\\sqrt" + _GROUP, r" sqrt(\1)"),
        (r"(?<![\w}\]^])\{(\w)\}", r"\1"),
    ]
]
_DOTTED = r"(?:\\dot ?\{\d\}|\d\u0307)"
_REPEATING = re.compile(
    r"(?<![\d.])(\d{1,20})\.(\d{0,20}?)(?:\\(?:overline|bar) ?(\{\d{1,20}\}|\d)|(?<=\.)(\(\d{1,20}\))"
    rf"|({_DOTTED}(?:\d{{0,20}}{_DOTTED})?)|(?:\.{{3,6}}+|\\[lc]?dots)(?! ?\d))"
)
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,/])[1-9]\d{0,2}(?:[ \xa0\u2009\u202f]\d{3})+(?![\d/])")
# In `2/3 ÷ 1/6` and `2/3 / 1/6`, a slash with no spaces around it is a fraction's bar.
_DIVISOR_FRACTION = re.compile(r"(÷|\\div|/ ) *(\d+[/⁄]\d+)(?![\d/^]|\.\d)")
# In a JSON string, a lone backslash before these commands arrives as a control character.
_ESCAPED = re.compile(r"\t(?=imes|ext|frac)|\f(?=rac)|\x08(?=oxed|inom)|\r(?=ight|floor|ceil)")
_ESCAPES = {"\t": r"\t", "\f": r"\f", "\x08": r"\b", "\r": r"\r"}


def plain(text: str) -> str:
    r"""The same mathematics in ASCII operators. Words are left as they are.

    >>> plain(r"\frac{1}{2} × ６²")
    '((1)/(2)) * 6^(2)'
    """
    text = _ESCAPED.sub(lambda found: _ESCAPES[found[0]], text)
    text = _REPEATING.sub(_repeating_decimal, text.replace("…", "..."))
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", text)
    text = re.sub("，(?!0[0-9]{2})", ", ", text)
    text = _SPACED_THOUSANDS.sub(_without_spaces, text)
    text = _DIVISOR_FRACTION.sub(r"\1(\2)", unicodedata.normalize("NFKC", text)).translate(_SYMBOLS)
    if "\\" in text or "{" in text:
        text = _without_latex(text)
    text = re.sub(r"\^\s*\(?\s*°\s*\)?|°[CF]?", " ", text)
    text = re.sub(r"(?<![\w.)])\*\*(?=\S)([^*]+)(?<=\S)\*\*(?![\d(])", r"\1", text).replace("**", "^")
    text = re.sub(
        r"(?<![\d.])(\d+)\s*又\s*\(*(\d+)\)?/\(?(\d+)", r"\1 \2/\3", re.sub(r"又\((\d+/\d+)\)", r"又\1", text)
    )
    return re.sub(r"(?<![\w./^])(?<![/^] )(\d++) ++(\d++) ?/ ?(\d+)(?!\.?\d)", _mixed_number, text).strip()


def _repeating_decimal(found: re.Match[str]) -> str:
    whole, places, *marked = found.groups()
    if not (block := re.sub(r"\D", "", "".join(filter(None, marked)))):
        if not (repeats := re.fullmatch(r"(\d*?)(\d+?)\2+", places)):
            return found[0]
        places, block = repeats.groups()
    value = Fraction(f"{whole}.{places}0") + Fraction(int(block), (10 ** len(block) - 1) * 10 ** len(places))
    return f"({value})"


def _without_spaces(found: re.Match[str]) -> str:
    """`120 180` may be two numbers, but not `10 000`, nor one that is typeset with a narrow space."""
    return "".join(found[0].split()) if " 0" in found[0] or " " not in found[0] else found[0]


def _mixed_number(found: re.Match[str]) -> str:
    whole, top, bottom = found.groups()
    return f"({whole}+{top}/{bottom})" if (len(top), top) < (len(bottom), bottom) else found[0]


def _without_latex(text: str) -> str:
    text = re.sub(r"\\(?:begin|end)\{[a-z*]+\}|&", " ", text).replace("{,}", ",")
    text = re.sub(r"\\\\(?=[a-zA-Z]{2}|[%()\[\]])", r"\\", text).replace("\\\\", ";")
    text = re.sub(r"(?<=\d)\\[,;: ](?=\d{3}(?!\d))|\\!", "", text)
    text = re.sub(r"\\[()\[\],;: ]|~", " ", text)
    text = re.sub(r"(\\[dtc]?frac) ?(\d) ?(\d)", r"\1{\2}{\3}", text)
    text = re.sub(r"(\\[dtc]?frac(?:\{[^{}]*+\})?|\\sqrt) ?(\d)", r"\1{\2}", text)
    for _ in range(NESTING):
        before = text
        for pattern, replacement in _RULES:
            text = pattern.sub(replacement, text)
        if text == before:
            break
    text = re.sub(r"\\([a-zA-Z]+)", lambda found: _COMMANDS.get(found[1], f" {found[1]} "), text)
    return text.replace("\\", "").replace("{", "(").replace("}", ")")
