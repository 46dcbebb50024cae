"""Word's equations and its older EQ fields, as keyboard arithmetic. What has no such form becomes `UNREAD`."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from kemrp.problems.blocks import DOT_ABOVE, OVERLINE, UNDERLINE, UNREAD, grouped, marked
from kemrp.problems.documents.notation import fraction, power, root

_ACCENTS = {"\u0307": DOT_ABOVE, "˙": DOT_ABOVE, "\u0305": OVERLINE, "\u0304": OVERLINE, "¯": OVERLINE, "‾": OVERLINE}
_DOTS = ("·", ".", "•", "˙", "．")
_SWITCH = re.compile(r"\\([a-z])((?:\s*\\(?:[lrb]c\s*\\.|[a-z]{2}\s*-?\d*))*)\s*\(", re.IGNORECASE)


def equation(element: Element, text_of: Callable[[Element], str]) -> str | None:
    """The text of an element of an equation; None for one that is just the text of its children."""

    def parts(name: str) -> list[str]:
        return [text_of(each) for each in element.findall(f"m_{name}")]

    def part(name: str) -> str:
        return "".join(parts(name))

    def setting(name: str, usual: str) -> str:
        found = element.find(f"{element.tag}Pr/m_{name}")
        return usual if found is None else found.get("val", "")

    match element.tag.removeprefix("m_"):
        case "f":
            return fraction(part("num"), part("den")) if setting("type", "") != "noBar" else UNREAD
        case "sSup":
            return power(part("e"), part("sup"))
        case "sSub":
            return f"{part('e')}_{grouped(part('sub'))}"
        case "sSubSup":
            return power(f"{part('e')}_{grouped(part('sub'))}", part("sup"))
        case "rad":
            return root(part("deg"), part("e"))
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts("e")) + setting("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "bar":
            return marked(part("e"), OVERLINE if setting("pos", "bot") == "top" else UNDERLINE)
        case "acc":
            accent = setting("chr", "\u0302")
            return marked(part("e"), _ACCENTS.get(accent, accent))
        case "limUpp" if part("lim").strip() in _DOTS:
            return marked(part("e"), DOT_ABOVE)
        case "eqArr":
            return ", ".join(parts("e")).replace("&", "")
        case "m" if all(len(row.findall("m_e")) == 1 or "=" in text_of(row) for row in element.findall("m_mr")):
            rows = parts("mr")
            return ", ".join(rows) + ("" if all(re.search("[=<>≤≥]", row) for row in rows) else UNREAD)
        case "oMathPara":
            return "\n".join(parts("oMath"))
        case "borderBox":
            return part("e").strip() or "□"
        case "phant":
            return " "
        case "m" | "nary" | "limLow" | "limUpp" | "sPre" | "groupChr":
            return UNREAD + " ".join(map(text_of, element))
    return None


def eq_field(code: str) -> str:
    r"""The code of an EQ field as keyboard arithmetic.

    >>> from kemrp.problems.documents.notation import settled
    >>> settled(eq_field(r"2\f(1,\r(3))"))
    '2 1/(sqrt(3))'
    """
    text, position = "", 0
    while found := _SWITCH.search(code, position):
        arguments, end = _arguments(code, found.end())
        text += _literal(code[position : found.start()])
        text += _switch(found[1].lower(), found[2].lower(), [eq_field(each) for each in arguments])
        position = end
    return text + _literal(code[position:])


def _literal(code: str) -> str:
    code = re.sub(r'\\\* ?(?:"[^"]*"|\w+)', "", code)
    return re.sub(r"\\([(),\\])|\\\w*", lambda found: found[1] or UNREAD, code).strip()


def _arguments(code: str, start: int) -> tuple[list[str], int]:
    """The arguments of the bracket that opens before `start`, and where it ends."""
    arguments, depth = [], 0
    for found in re.compile(r"\\.|[(),;]").finditer(code, start):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if depth < 0 or (not depth and found[0] in ",;"):
            arguments.append(code[start : found.start()])
            start = found.end()
        if depth < 0:
            return arguments, start
    return [UNREAD], len(code)


def _switch(name: str, options: str, arguments: list[str]) -> str:
    match name, arguments:
        case "f", [above, below]:
            return fraction(above, below)
        case "r", [radicand]:
            return root("", radicand)
        case "r", [degree, radicand]:
            return root(degree, radicand)
        case "s", [text] if "up" in options or "do" in options:
            return text if text in _DOTS else f"{'^' if 'up' in options else '_'}{grouped(text)}"
        case "x", [text]:
            return marked(text, OVERLINE) if options.strip() == "\\to" else text or "□"
        case "o", [_, _] if any(each in _DOTS for each in arguments):
            return marked(next((each for each in arguments if each not in _DOTS), UNREAD), DOT_ABOVE)
        case "b", [text]:
            opening = found[1] if (found := re.search(r"\\[lb]c\s*\\(.)", options)) else "("
            is_closed = "\\lc" not in options or "\\rc" in options
            closing = {"(": ")", "[": "]", "{": "}"}.get(opening, opening) if is_closed else ""
            return opening + text + closing
        case "a", _ if len(arguments) == 1 or all("=" in each for each in arguments):
            return ", ".join(arguments)
    return UNREAD + " ".join(arguments)
