"""Plain arithmetic such as `1/6 + x^2`, with its fractions, powers and roots typeset from the check's own tree.

The rest stays text, so that a long line can wrap. What a reader may take in two ways, as `1/2x` or `3/4/5`, is left
as it was typed.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from markupsafe import Markup, escape

from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.maths.expression import Expression, Name, Operation, Quantity, Span, is_operation
from kemrp.maths.limits import EquationError
from kemrp.maths.reading.chains import read_passage
from kemrp.maths.reading.equations import read_equations

Edit = tuple[Span, Markup]
_SIGNS = {"*": "×", "-": "−"}


def arithmetic_html(text: str) -> Markup:
    """In prose only single letters are variables."""
    return _Typesetter(text).html(side.expression for side in read_passage(text).sides)


def equation_as_html(text: str, language: Language) -> Markup:
    """In an equation every word names a quantity."""
    with suppress(EquationError):
        return _Typesetter(text, language).html(side for each in next(read_equations([text])) for side in each.sides)
    return escape(text)


class _Typesetter:
    def __init__(self, text: str, language: Language | None = None) -> None:
        """The language is given for an equation, whose names and signs are shown as a person would write them."""
        self._text, self._language = text, language

    def html(self, trees: Iterable[Expression]) -> Markup:
        pieces, done = list[Markup](), 0
        for (start, end), shown in sorted(
            (edit for tree in trees for edit in self._edits(tree)), key=lambda edit: edit[0]
        ):
            if start >= done:
                pieces += escape(self._text[done:start]), shown
                done = end
        return Markup().join([*pieces, escape(self._text[done:])])

    def _edits(self, node: Expression, is_unclear: bool = False) -> Iterator[Edit]:
        if not is_unclear and (stack := self._stack(node)):
            before, span, math = stack
            yield from self._edits(before) if before else ()
            yield from self._sign_edits(before.span[1], span[0]) if before and before.span[1] <= span[0] else ()
            yield span, Markup('<span class="formula"><math displaystyle="true">{}</math></span>').format(math)
        elif self._language and (isinstance(node, Name) or is_operation(node, "pi")):
            yield node.span, escape(self._name(node))
        elif isinstance(node, Operation):
            for operand in node.operands:
                yield from self._edits(operand, _is_unclear_in(operand, node))
            for first, second in zip(node.operands, node.operands[1:], strict=False):
                yield from self._sign_edits(first.span[1], second.span[0])

    def _sign_edits(self, start: int, end: int) -> Iterator[Edit]:
        between = self._text[start:end]
        if between.strip() == "*" or (self._language and between.strip() == "-"):
            yield (start, end), escape(between.replace(between.strip(), _SIGNS[between.strip()]))

    def _stack(self, node: Expression) -> tuple[Expression | None, Span, Markup] | None:
        """A node that is typeset: what stays text before it, its place, and its MathML."""
        match node:
            case Quantity(form="mixed", parts=(_, top, bottom)) if self._between(top, bottom) == "/":
                return None, (top.span[0], bottom.span[1]), self._layout("mfrac", top, bottom)
            case Operation("/", (top, bottom)) if self._between(top, bottom) == "/":
                before = None
                if isinstance(top, Operation) and top.operator == "*" and top.symbol:
                    before, top = top.operands  # `3 * x / 4` is 3 times the fraction.
                elif isinstance(top, Operation) and top.operator == "neg":
                    top = top.operands[0]
                is_clear = not is_operation(top, "/", "mod") and not is_operation(bottom, "neg", "factorial")
                is_clear = is_clear and not self._text.startswith("!", bottom.span[1])
                if is_clear and self._is_plain(top) and self._is_plain(bottom):
                    return before, (top.span[0], bottom.span[1]), self._layout("mfrac", top, bottom)
            case Operation("^", (base, power)) if self._between(base, power) in ("^", "**"):
                if not is_operation(power, "^") and self._is_plain(node):
                    return (
                        None,
                        node.span,
                        Markup("<msup>{}{}</msup>").format(self._math(base), self._math(power, True)),
                    )
            case Operation("sqrt", (inner,)) if self._is_plain(inner):
                return None, node.span, self._layout("msqrt", inner)
        return None

    def _between(self, first: Expression, second: Expression) -> str:
        return self._text[first.span[1] : second.span[0]].strip()

    def _is_plain(self, node: Expression) -> bool:
        """With no unit, word or LaTeX in it."""
        if not isinstance(node, Operation):
            typed = self._text[slice(*node.span)]
            return isinstance(node, Name) or (bool(typed) and set(typed) <= set("0123456789.,% /"))
        if node.symbol == "/" and is_operation(node.operands[0], "/"):
            return False  # Its spaces tell `2 ÷ 1 / 6` from `2 ÷ 1/6`, and a formula would lose them.
        signs = (self._between(*pair) for pair in zip(node.operands, node.operands[1:], strict=False))
        return all(map(self._is_plain, node.operands)) and not any(each.isalpha() for sign in signs for each in sign)

    def _layout(self, tag: str, *parts: Expression) -> Markup:
        return Markup("<{0}>{1}</{0}>").format(tag, Markup().join(self._math(part, True) for part in parts))

    def _math(self, node: Expression, is_bare: bool = False, is_unclear: bool = False) -> Markup:
        """`is_bare` drops a bracket whose work the layout does."""
        if is_bare and isinstance(node, Operation) and node.operator == "()":
            return self._math(node.operands[0])
        if isinstance(node, Name) or is_operation(node, "pi"):
            return Markup("<{0}>{1}</{0}>").format("mi" if len(name := self._name(node)) == 1 else "mtext", name)
        stack = None if is_unclear else self._stack(node)
        inner = [stack[0]] if stack and stack[0] else [] if stack or not isinstance(node, Operation) else node.operands
        edits = [(each.span, self._math(each, False, not stack and _is_unclear_in(each, node))) for each in inner]
        if not (edits := [*edits, stack[1:]] if stack else edits):
            return Markup("<mn>{}</mn>").format(self._text[slice(*node.span)])
        pieces, done = list[Markup](), node.span[0]
        for (start, end), math in (*edits, ((node.span[1], node.span[1]), Markup())):
            sign = self._text[done:start].strip()
            pieces += Markup("<mo>{}</mo>").format(_SIGNS.get(sign, sign)) if sign else Markup(), math
            done = end
        return Markup("<mrow>{}</mrow>").format(Markup().join(pieces))

    def _name(self, node: Expression) -> str:
        """A name such as `total_cost` reads as words, while `x_1` stays."""
        if not isinstance(node, Name):
            return "π"
        stem, _, number = node.text.partition("_")
        if self._language and stem == "answer" and (number.isdigit() or not number):
            return translate("answer\xa0{number}", self._language, number=number).rstrip("\xa0")
        if self._language and stem == "step" and number.isdigit():
            return translate("step\xa0{number}", self._language, number=number)
        typed = self._text[slice(*node.span)]
        return node.text if len(node.text) == 1 else typed.replace("_", " ") if len(typed) > 3 else typed


def _is_unclear_in(operand: Expression, parent: Expression) -> bool:
    """The first division of `1/2x`, `3/4/5` and `1/4!`, and the upper power of `2^3^2`."""
    if not (isinstance(parent, Operation) and isinstance(operand, Operation)):
        return False
    is_first = operand is parent.operands[0]
    if operand.operator == "/":
        return is_first and (parent.symbol == "/" or (parent.operator == "*" and not parent.symbol))
    return operand.operator == parent.operator == "^"
