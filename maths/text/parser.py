"""Builds trees from tokens, and decides which words are quantities and which are units."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from kemrp.maths.limits import NESTING, EquationError, quote
from kemrp.maths.solver.arithmetic import apply, bounded
from kemrp.maths.text.tokens import FUNCTIONS, Token
from kemrp.maths.tree import Call, Name, Node, Number

Doubt = Literal["unit", "mixed", "percent", "scale", "3.14", "22/7"]
"""Notation with a second reading: `3 hours` beside a quantity `hours`, `2(1/2)`, `80 - 5%`, `5万` and `pi`."""

SIGNS = ("=", "<", ">", "<=", ">=", "!=")
SCALES = {"万亿": 10**12, "千万": 10**7, "百万": 10**6, "万": 10**4, "亿": 10**8}
SCALES |= {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}
_UNIT = re.compile(
    r"[mghslL]|[kcdm]m|[km]g|ml|ft|mph|(?:sec|second|min|minute|hr|hour|day|week|month|year|mile|dollar|cent)s?"
    r"|小时|时|分钟?|秒|天|[千厘分毫]?米|千?克|元"
)
_END = Token("end", "")
_MINUS_ONE = Number(Fraction(-1))


@dataclass
class Vocabulary:
    """What the lines of one system share."""

    names: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    other_reading: Doubt | None = None
    doubts: list[Doubt] = field(default_factory=list)

    def learn(self, statements: Iterable[Sequence[Token]]) -> None:
        """A word is a quantity if it appears anywhere that a unit cannot."""
        for tokens in statements:
            padded = [_END, _END, *tokens, _END]
            for earlier, before, token, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
                trails = before.ends_value or (before.text == "/" and token.glued and _UNIT.fullmatch(token.text))
                remark = before.text == "(" and (earlier.ends_value or earlier.kind == "word")
                remark = remark and (after.text in (")", "/") or "_" in token.text)
                called = after.text == "(" and after.glued
                if token.kind == "word" and not (trails or remark or called):
                    self.names.add(token.text)
                    if before is _END and after.text == "=":
                        self.defined.add(token.text)

    def takes_other(self, doubt: Doubt) -> bool:
        if doubt not in self.doubts:
            self.doubts.append(doubt)
        return doubt == self.other_reading


def _negative(node: Node) -> Node:
    return Number(-node.value, node.step) if isinstance(node, Number) else Call("*", (_MINUS_ONE, node))


def _inverse(node: Node) -> Node:
    return Call("^", (node, _MINUS_ONE))


def _joined(function: str, nodes: Sequence[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Call(function, tuple(nodes))


def _scaled(node: Node, factor: Fraction) -> Node:
    if isinstance(node, Number):
        return Number(bounded(node.value * factor), node.step * factor)
    return Call("*", (node, Number(factor)))


def _has_pi(node: Node) -> bool:
    return isinstance(node, Call) and (node.function == "pi" or any(map(_has_pi, node.arguments)))


def _call(function: str, arguments: Sequence[Node]) -> Node:
    least, most = FUNCTIONS[function]
    if not least <= len(arguments) <= most:
        raise EquationError(f"{function} cannot take {len(arguments)} argument{'s' * (len(arguments) != 1)}")
    first = arguments[0]
    match function:
        case "sqrt" | "cbrt":
            return Call("^", (first, Number(Fraction(1, 2 if function == "sqrt" else 3))))
        case "root":
            return Call("^", (first, _inverse(arguments[1])))
        case "log10" | "log2":
            return Call("log", (first, Number(Fraction(function[3:]))))
        case "radians" | "degrees":  # Angles are in degrees already.
            return first
        case "sin" | "cos" | "tan" if _has_pi(first):
            return Call(function, (Call("*", (first, Number(Fraction(180)), _inverse(Call("pi")))),))
        case "mean":
            return Call("*", (Call("+", tuple(arguments)), Number(Fraction(1, len(arguments)))))
    return Call({"sum": "+", "pow": "^"}.get(function, function), tuple(arguments))


class Parser:
    """Recursive descent over one statement."""

    def __init__(self, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        self._tokens = tokens
        self._vocabulary = vocabulary
        self._position = 0
        self._depth = 0

    def chain(self) -> tuple[list[Node], list[str]]:
        """The sides of `a = b < c`, and the signs between them."""
        sides, signs = [self._ratio()], []
        while sign := self._take(*SIGNS):
            signs.append(sign)
            sides.append(self._ratio())
        if self._peek() is not _END:
            raise self._unexpected()
        return sides, signs

    def _peek(self, ahead: int = 0) -> Token:
        position = self._position + ahead
        return self._tokens[position] if 0 <= position < len(self._tokens) else _END

    def _take(self, *texts: str) -> str | None:
        text = self._peek().text
        if text not in texts:
            return None
        self._position += 1
        return text

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise self._unexpected()

    def _unexpected(self) -> EquationError:
        token = self._peek()
        return EquationError("it ends too early" if token is _END else f"{quote(token.text)} is not expected there")

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > NESTING + 1:
            raise EquationError(f"it is nested more than {NESTING} deep")

    def _ratio(self) -> Node:
        node = self._sum()
        return Call("*", (node, _inverse(self._sum()))) if self._take(":") else node

    def _sum(self) -> Node:
        terms = [self._product()]
        adds_percents = self._peek(-1).text == "%"
        while sign := self._take("+", "-"):
            start = self._position
            term = self._product() if sign == "+" else _negative(self._product())
            is_percent = self._position == start + 2 and self._peek(-1).text == "%"
            # On a pocket calculator, `80 - 5%` takes off 5% of 80.
            if is_percent and not adds_percents and len(terms) == 1 and self._vocabulary.takes_other("percent"):
                term = Call("*", (terms[0], term))
            terms.append(term)
        return _joined("+", terms)

    def _product(self) -> Node:
        depth, factors = self._depth, [self._signed()]
        while True:
            if sign := self._take("//", "%", "mod"):
                self._deeper()
                left, right = _joined("*", factors), self._signed()
                quotient = Call("floor", (Call("*", (left, _inverse(right))),))
                factors = [quotient if sign == "//" else Call("mod", (left, right))]
            elif self._take("/"):
                factors.append(_inverse(self._signed()))
            elif self._take("*") or self._multiplies():
                factors.append(self._signed())
            else:
                self._depth = depth
                return _joined("*", factors)

    def _multiplies(self) -> bool:
        token = self._peek()
        if token.text in ("x", "X") and self._peek(1).text == "(" and token.text not in self._vocabulary.names:
            self._position += 1
            return True
        return token.kind in ("word", "function") or token.text == "("

    def _signed(self) -> Node:
        negative = False
        while sign := self._take("+", "-"):
            negative ^= sign == "-"
        depth = self._depth
        self._deeper()
        node = self._suffixed(self._atom())
        if self._take("^"):
            node = Call("^", (node, self._signed()))
        self._depth = depth
        return _negative(node) if negative else node

    def _suffixed(self, node: Node) -> Node:
        while True:
            after = self._peek(1)
            operand_follows = after.kind == "number" or after.text == "(" or after.text in self._vocabulary.names
            # `17 % 5` and `17%5` are remainders, but `20% x` is a share of x.
            is_modulo = operand_follows and (after.kind == "number" or not self._peek().glued)
            if not is_modulo and self._take("%"):
                self._deeper()
                node = _scaled(node, Fraction(1, 100))
            elif self._take("!"):
                self._deeper()
                node = Call("factorial", (node,))
            elif self._peek(-1).ends_value and self._is_unit():
                word = self._peek().text
                scale = next((SCALES[name] for name in SCALES if word.startswith(name)), 1)
                if scale > 1 and not self._vocabulary.takes_other("scale"):
                    self._deeper()
                    node = _scaled(node, Fraction(scale))
                self._skip_unit()
            elif not self._skip_remark():
                return node

    def _is_unit(self) -> bool:
        token, names = self._peek(), self._vocabulary.names
        if token.text == "/":
            word = self._peek(1).text
            return len(word) > 1 and word not in names and bool(_UNIT.fullmatch(word))
        if token.kind != "word" or token.text == "pi" or self._letters(token.text):
            return False
        if self._peek(1).text == "(" and self._peek(1).glued and token.text.isascii():
            return False
        is_symbol = bool(re.fullmatch(r"[A-Za-zα-ω]_?\d*", token.text))
        if is_symbol and not _UNIT.fullmatch(token.text):
            return False
        if token.text not in names:
            return True
        usually = token.text == self._tokens[0].text or (not is_symbol and bool(_UNIT.fullmatch(token.text)))
        usually = usually and not (is_symbol and token.glued)
        return usually != self._vocabulary.takes_other("unit")

    def _skip_unit(self) -> None:
        self._take("/")
        self._position += 1
        while True:
            ahead = [self._peek(index).text for index in range(4)]
            if ahead[0] == "^" and ahead[1] in ("2", "3"):
                self._position += 2
            elif ahead in (["^", "(", "2", ")"], ["^", "(", "3", ")"]):
                self._position += 4
            elif ahead[0] == "/" and self._peek(1).kind == "word" and self._is_rate(self._peek(1)):
                self._position += 2
            else:
                return

    def _is_rate(self, token: Token) -> bool:
        unknown = token.text not in self._vocabulary.names and (len(token.text) > 1 or not token.text.isascii())
        return unknown or (token.glued and bool(_UNIT.fullmatch(token.text)))

    def _skip_remark(self) -> bool:
        """Passes over `(km/h)`, `(个)` or `(since he keeps 2)`."""
        first = self._peek(1)
        if self._peek().text != "(" or first.kind != "word" or first.text in self._vocabulary.names:
            return False
        if first.text == "pi" or (len(first.text) == 1 and first.text.isascii() and not _UNIT.fullmatch(first.text)):
            return False
        rest = [token.text for token in self._tokens[self._position :]]
        if ")" not in rest:
            return False
        self._position += rest.index(")") + 1
        return True

    def _atom(self) -> Node:
        token = self._peek()
        if self._take("("):
            node = self._ratio()
            self._expect(")")
            return node
        if self._take("|"):
            node = self._sum()
            self._expect("|")
            return Call("abs", (node,))
        if token.kind in ("sign", "end"):
            raise self._unexpected()
        self._position += 1
        if token.kind == "number":
            return self._number(token.text)
        if token.kind == "word":
            return self._name(token.text)
        if not self._take("("):
            self._deeper()
            return _call(token.text, [self._atom()])
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self._expect(")")
        return _call(token.text, arguments)

    def _number(self, text: str) -> Node:
        digits, _, exponent = text.lower().partition("e")
        node: Node = Number(Fraction(digits), Fraction(1, 10 ** len(digits.partition(".")[2])))
        if exponent:
            return _scaled(node, apply("^", [Fraction(10), Fraction(exponent)]))
        if text.isdigit() and self._peek().text == "(" and self._peek().glued:
            for length in (5, 9):
                ahead = "".join(self._peek(index).text for index in range(length))
                found = re.fullmatch(r"\((\d+)/(\d+)\)", ahead) or re.fullmatch(r"\(\((\d+)\)/\((\d+)\)\)", ahead)
                if found and int(found[1]) < int(found[2]) and not self._vocabulary.takes_other("mixed"):
                    self._position += length
                    return Call("+", (node, Number(Fraction(int(found[1]), int(found[2])))))
        return node

    def _name(self, text: str) -> Node:
        vocabulary = self._vocabulary
        if text == "pi" and text not in vocabulary.defined:
            if vocabulary.takes_other("3.14"):
                return Number(Fraction("3.14"))
            return Number(Fraction(22, 7)) if vocabulary.takes_other("22/7") else Call("pi")
        if letters := self._letters(text):
            # Only the last letter of `xy^2` is squared.
            rest = [Token("word", letter, glued=True) for letter in letters[1:]]
            self._tokens = [*self._tokens[: self._position], *rest, *self._tokens[self._position :]]
            return Name(letters[0])
        if self._peek().text == "(" and self._peek().glued and text not in vocabulary.names:
            labelled = (self._position == 1 and len(text) > 1) or not text.isascii()
            if not (labelled and self._skip_remark()):
                allowed = (
                    "sqrt, gcd, lcm, floor, ceil, round, min, max, abs, comb, perm, factorial, log, sin, cos or tan"
                )
                raise EquationError(f"the function {quote(text)} is not allowed (use {allowed})")
        return Name(text)

    def _letters(self, text: str) -> str:
        """The factors of `xy`, where x and y are quantities."""
        letters = text.replace("_", "") if re.fullmatch(r"[a-z](?:_?[a-z]){1,2}", text) else ""
        if "_" in text and text in self._vocabulary.defined:
            return ""
        return letters if all(letter in self._vocabulary.names for letter in letters) else ""
