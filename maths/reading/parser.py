"""The one parser: from tokens to an Expression. It reads the longest expression that starts at a place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from kemrp.maths.expression import Expression, Name, Operation, Quantity, as_quantity, is_operation, operators_in
from kemrp.maths.lexer.tokens import END, Token, at
from kemrp.maths.limits import EQUATION_CHARACTERS, NESTING, OPERATIONS, EquationError, quote
from kemrp.maths.vocabulary import FUNCTIONS


class LimitError(EquationError):
    """No shorter expression is tried, since a piece of this one would mislead."""


class Parser:
    def __init__(self, tokens: Sequence[Token], start: int = 0, joins_spaced_names: bool = True) -> None:
        """Without `joins_spaced_names`, `20 x` is not a product: the x begins another equation."""
        self.place = self._start = start
        self.failure: EquationError | None = None
        """Why it stopped where it did, if an operand there could not be read."""
        self._tokens, self._joins_spaced_names, self._depth = tokens, joins_spaced_names, 0
        self._operations = 0

    def expression(self) -> Expression:
        """Raises an EquationError if none starts here."""
        terms = [self._sum()]
        if rest := self._after(("R",), self._sum):
            return _joined("R", terms[0], rest[1])
        while term := self._after((":",), self._sum):
            terms.append(term[1])
        return terms[0] if len(terms) == 1 else _joined(":" if len(terms) == 2 else "::", *terms)

    def unexpected(self) -> EquationError:
        token = self._peek()
        return EquationError("it ends too early" if token is END else f"{quote(token.text)} is not expected there")

    def _peek(self, ahead: int = 0) -> Token:
        return at(self._tokens, self.place + ahead)

    def _take(self, *signs: str) -> Token | None:
        token = self._peek()
        if token.text not in signs or token.kind in ("word", "name") or (token.kind, token.text) == ("stop", ":"):
            return None
        self.place += 1
        return token

    def _after(self, signs: tuple[str, ...], operand: Callable[[], Expression]) -> tuple[str, Expression] | None:
        """One of the signs, or with none given no sign, and its operand. If that fails, nothing is taken."""
        place, depth = self.place, self._depth
        sign = self._take(*signs)
        if signs and not sign:
            return None
        self._operations += 1
        if self._operations > OPERATIONS:
            raise LimitError(f"it has more than {OPERATIONS} operations")
        try:
            return sign.text if sign else "", operand()
        except LimitError:
            raise
        except EquationError as error:
            self.place, self._depth, self.failure = place, depth, self.failure or error
            return None

    def _sum(self) -> Expression:
        node = self._product()
        while term := self._after(("+", "-", "±"), self._product):
            node = _joined(term[0], node, term[1])
        return node

    def _product(self) -> Expression:
        node = self._fraction()
        while factor := self._after(("*", "/", "÷", "//", "mod"), self._fraction) or self._implied_factor():
            sign, right = factor
            node = _joined("/" if sign in ("÷", "//") else sign or "*", node, right, symbol=sign)
            node = _joined("floor", node) if sign == "//" else node
        return node

    def _implied_factor(self) -> tuple[str, Expression] | None:
        before, token, place = self._peek(-1), self._peek(), self.place
        follows_a_bracket = token.quantity and not token.spaced and before.kind == "close"
        if token.kind not in ("name", "function", "open") and not follows_a_bracket:
            return None
        if token.spaced and token.kind == "name" and not self._joins_spaced_names:
            return None
        if not (factor := self._after((), self._signed)):
            return None
        stands_apart = (
            token.spaced and token.kind == "open" and self._peek().kind not in ("operator", "relation", "close")
        )
        if is_operation(factor[1], ",") or (stands_apart and not factor[1].names and before.kind != "name"):
            self.place = place  # It is a remark, as in `40 (34/0.85)`.
            return None
        return factor

    def _fraction(self) -> Expression:
        """A slash with no spaces between whole numbers is a fraction's bar, so `6 ÷ 3/4` is 8. But `24/3/2` is 4."""
        before, node = self._peek(-1), self._signed()
        bar, bottom = self._peek(), self._peek(1)
        is_tight = bar.text == "/" and not (bar.spaced or bottom.spaced)
        begins_a_mixed_number = self._peek(2).text == "(" and not self._peek(2).spaced  # As in `2/1(1/2)`.
        is_free = (
            (before.text != "/" or before.spaced) and self._peek(2).text not in ("^", "!") and not begins_a_mixed_number
        )
        if not (is_tight and is_free and bottom.quantity and _is_whole(node) and _is_whole(bottom.quantity)):
            return node
        self.place += 2
        return _joined("/", node, bottom.quantity, symbol="bar")

    def _signed(self) -> Expression:
        self._depth += 1
        if self._depth > NESTING + 1:
            raise LimitError(f"it is nested more than {NESTING} deep")
        if self.place - self._start > EQUATION_CHARACTERS:
            raise LimitError(f"it is longer than {EQUATION_CHARACTERS} characters")
        if sign := self._take("-", "+", "±"):
            node = self._signed()
            if sign.text != "+":
                node = Operation("neg" if sign.text == "-" else "±", (node,), (sign.start, node.span[1]))
        else:
            node = self._power()
        self._depth -= 1
        return node

    def _power(self) -> Expression:
        node = self._atom()
        for _ in range(NESTING):
            if not (sign := self._take("percent", "factorial")):
                break
            operands = (node, Quantity(Fraction(100), text="100")) if sign.text == "percent" else (node,)
            node = Operation("/" if sign.text == "percent" else "factorial", operands, (node.span[0], sign.end), "%")
        exponent = self._after(("^",), self._signed)
        return _joined("^", node, exponent[1]) if exponent else node

    def _atom(self) -> Expression:
        token = self._peek()
        if not (token.starts_value or token.text == "|"):
            raise self.unexpected()
        self.place += 1
        if token.quantity:
            return self._mixed_number(token.quantity) or token.quantity
        if token.kind == "name":
            return Name(token.text, (token.start, token.end))
        if token.kind == "function":
            return self._call(token)
        items = [self.expression()]
        while self._take(","):
            items.append(self.expression())
        closings = ("|",) if token.text == "|" else (")", "]") if token.text != "{" else ("}",)
        if not (closing := self._take(*closings)):
            raise self.failure or self.unexpected()
        operator = "," if len(items) > 1 else "abs" if token.text == "|" else "()"
        return Operation(operator, tuple(items), (token.start, closing.end), token.text + closing.text)

    def _mixed_number(self, whole: Quantity) -> Quantity | None:
        """`2(1/2)` and `2((1)/(2))`, as data sets write a mixed number. It may also be a product."""
        if self._peek().text != "(" or self._peek().spaced or not _is_whole(whole):
            return None
        for shape in ("(#/#)", "((#)/(#))", "(#)"):
            ahead = self._tokens[self.place : self.place + len(shape)]
            if "".join("#" if token.quantity else token.text for token in ahead) == shape:
                numbers = [token.quantity for token in ahead if token.quantity]
                terms = numbers[0].parts if len(numbers) == 1 else numbers
                if len(terms) == 2 and all(map(_is_whole, terms)) and terms[0].value < terms[1].value:
                    self.place += len(shape)
                    value, text = (
                        whole.value + terms[0].value / terms[1].value,
                        f"{whole.text}({terms[0].text}/{terms[1].text})",
                    )
                    return Quantity(value, (whole.span[0], ahead[-1].end), text, "mixed", parts=(whole, *terms))
        return None

    def _call(self, function: Token) -> Expression:
        name = function.text
        if name == "pi":
            return Operation("pi", (), (function.start, function.end))
        argument = self._nested_atom()  # It needs no brackets in `√12` and `cos 60°`.
        arguments = (
            list(argument.operands)
            if isinstance(argument, Operation) and argument.operator in (",", "()")
            else [argument]
        )
        end = argument.span[1]
        has_a_degree = name == "sqrt" and isinstance(argument, Operation) and argument.symbol == "[]"
        if has_a_degree or name in ("frac", "binom"):
            second = self._nested_atom()
            pair = (second, argument) if name == "sqrt" else (argument, second)
            return Operation(
                {"frac": "/", "binom": "comb", "sqrt": "root"}[name], pair, (function.start, second.span[1]), "bar"
            )
        least, most = FUNCTIONS[name]
        if not least <= len(arguments) <= min(most, OPERATIONS):
            raise EquationError(f"{name} cannot take {len(arguments)} argument{'s' * (len(arguments) != 1)}")
        return replace(_function(name, arguments), span=(function.start, end))

    def _nested_atom(self) -> Expression:
        depth = self._depth
        if depth > NESTING:
            raise LimitError(f"it is nested more than {NESTING} deep")
        self._depth += 1
        atom = self._atom()
        self._depth = depth
        return atom


def _is_whole(node: Expression) -> bool:
    number = as_quantity(node)
    return bool(number and number.form == "whole" and not is_operation(node, "()"))


def _joined(operator: str, *operands: Expression, symbol: str = "") -> Operation:
    return Operation(operator, operands, (operands[0].span[0], operands[-1].span[1]), symbol)


def _function(name: str, arguments: Sequence[Expression]) -> Operation:
    """In the few operations that `arithmetic` has. Angles are in degrees, unless they hold π."""
    first = arguments[0]
    match name:
        case "cbrt" | "log10" | "log2":
            return _joined(
                "root" if name == "cbrt" else "log", first, Quantity(Fraction(name[3:] if name != "cbrt" else 3))
            )
        case "radians" | "degrees":
            return _joined("()", first)
        case "sin" | "cos" | "tan" if "pi" in operators_in(first):
            return _joined(name, _joined("/", _joined("*", first, Quantity(Fraction(180))), Operation("pi")))
        case "sum" | "mean":
            for argument in arguments[1:]:
                first = _joined("+", first, argument)
            total = _joined("()", first)
            return total if name == "sum" else _joined("/", total, Quantity(Fraction(len(arguments))))
    return _joined("^" if name == "pow" else name, *arguments)
