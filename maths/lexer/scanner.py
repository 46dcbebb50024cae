"""Cuts text into digits, words and signs, whether it is typed, full-width or LaTeX. Each keeps its place."""

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from kemrp.maths.expression import Quantity, Span
from kemrp.maths.lexer.layout import formulas_in
from kemrp.maths.lexer.tokens import Kind, Reading, Scan, Token, at
from kemrp.maths.limits import DIGITS
from kemrp.maths.units import UNITS
from kemrp.maths.vocabulary import FUNCTION_NAMES, PHRASES

# One character for one, so that places stay. The Chinese comma stays too, since it does not group thousands.
_KEYBOARD = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"} | str.maketrans(
    "−–—‐‑﹣×·⋅∙✕✖∗➕➖➗⁄∕∶’‘【】￥º˚\u3000\u200b\ufeff\ufe0f`", "------*******+-÷//:''[]¥°°     "
)
_SPELLED_OUT = {
    "⌊": "floor(",
    "⌈": "ceil(",
    "⌋": ")",
    "⌉": ")",
    "∛": "cbrt",
    "π": "pi",
    "兀": "pi",
    "∞": "infty",
    "∪": "or",
}
_SPELLED_OUT |= {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "≒": "≈", "⇒": "=>", "→": "=>", "∴": "so"}
_SPELLED_OUT |= {"∵": "because", "℃": "°c", "℉": "°f", "∈": "in", "…": "...", "==": "=", ":=": "=", "->": "=>"}
_SPELLED_OUT |= {
    "+-": "±",
    "+/-": "±",
    "**": "^",
    "，": ",",
    "、": ",",
    "。": ".",
    '"': "",
    "“": "",
    "”": "",
    "✓": "",
    "✔": "",
    "~": "",
}
_COMMANDS = {
    name: meaning
    for meaning, names in {
        "*": "times cdot ast imes",
        "<=": "le leq leqslant",
        ">=": "ge geq geqslant",
        "!=": "ne neq",
        "≈": "approx fallingdotseq doteq simeq",
        "=>": "Rightarrow rightarrow Longrightarrow implies to",
        "...": "ldots cdots dots",
        "": "left right ight displaystyle big Big bigg Bigg checkmark hline , ; : ! ( ) [ ] { }",
        ";": "quad qquad \\",
        "÷": "div",
        "<": "lt",
        ">": "gt",
        "±": "pm",
        "°": "circ degree",
        "mod": "bmod",
        "or": "cup",
        "floor(": "lfloor",
        "ceil(": "lceil",
        ")": "rfloor rceil",
        **{sign: sign for sign in "%$&"},
        **{word: word for word in ("pi", "infty", "in", "therefore", "because", "sin", "cos", "tan", "log", "ln")},
        **{word: word for word in ("alpha", "beta", "gamma", "theta", "lambda", "phi", "omega", "chi", "gcd", "min")},
    }.items()
    for name in names.split()
}
_FUNCTION_COMMANDS = {"frac": "frac", "dfrac": "frac", "tfrac": "frac", "cfrac": "frac", "rac": "frac"}
_FUNCTION_COMMANDS |= {"sqrt": "sqrt", "binom": "binom", "dbinom": "binom"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["+", "-", "*", "/", "÷", "^", "±", "//", ":", "|"], "operator"),
    **dict.fromkeys(["=", "≈", "<", ">", "<=", ">=", "!="], "relation"),
    **dict.fromkeys("([{", "open"),
    **dict.fromkeys(")]}", "close"),
    **dict.fromkeys([",", ";", ".", "?", "!", "\n", "=>", "..."], "stop"),
    **dict.fromkeys(["%", "‰", "$", "¥", "€", "£", "₹", "¢", "°", "°c", "°f", "&", "′"], "word"),
}

_DOTTED = r"(?:\\dot ?\{\d\}|\d\u0307)"
_PATTERNS = {
    "space": r"(?:[^\S\n](?!imes|ext|rac|ight)| )+|\\ |&(?! [A-Za-z\d]|$)|(?<![^\n])[#•]{1,6}(?= )"
    r"|\\(?:begin|end)\{\w+\*?\}",
    "item": r"(?<![^\n])(?i:step) \d\d?[:.)]|(?<![^\n])\d\d?(?:[.)] +(?=[^\s=]|-\d)(?![-+*/] )|、(?=\D))"
    r"|(?<![^\s,，;.。:\u3400-\u9fff])(?:\((?:[a-fA-F]|i{1,3}|iv)\)(?![-+*/^=(])"
    r"|\([1-9]\)(?= ?(?:[^-+*/÷^:=,;)\s]|-\d)))|[①-⑳]",
    "bare_item": r"(?<![^\s,，;.])(?:[a-f1-9]|i{1,3})\)|(?<![^\n])(?:[a-f]|i{1,3})\.(?= )",
    "recurring": r"(?<![\d.])(\d{0,20})\.(\d{0,20}?)(?:\\(?:overline|bar) ?(\{\d{1,20}\}|\d)"
    r"|(\(\d{1,20}\))(?<!\.\(\d\d\d\d\))(?! ?[-+*/=(])"
    rf"|({_DOTTED}(?:\d{{0,20}}{_DOTTED})?)|((?:\d[\u0305\u0304])+)|(?:\.{{3,6}}+|…+|\\[lc]?dots)(?! ?\d))",
    "number": r"\d++(?:\.\d++)?|(?<![\d.)A-Za-wyz\u3400-\u9fff])\.\d++|(?<=[是为有约])\.\d++",
    "vulgar": "[¼-¾⅐-⅞]",
    "power": "[⁻⁰¹²³⁴-⁹]+",
    "degree": r"(?:\^ ?(?:\{ ?\\circ ?\}|\\circ|°)|°)(?: ?([CFcf])\b)?",
    "wrapper": r"(?:\\|\t|\x08)(t?ext[a-z]*|math[a-z]+|b?oxed|fbox|mbox|operatorname|boldsymbol) ?\{",
    "short_fraction": r"\\[dt]?frac ?(\d) ?(\d)",
    # In a JSON string, the backslash and first letter of `\times` or `\frac` arrive as a control character.
    "command": r"\\\\(?=[a-z]{3})[a-z]+|[\\\t\f\r][A-Za-z]+|\\.",
    "word": r"(?i:[ap]\.m\b\.?)|(?i:rs ?\.)|(?:(?:math|np|numpy|sympy)\.(?=[a-z]))?"
    r"(?:log(?:10|2)(?=\()|[A-Za-zÀ-ÖØ-öø-ɏα-ορ-ω]+(?:'[a-z]{0,2}(?![a-z]))?(?:_\{[^{}]{1,40}\}|_[^\W_]+|[₀-₉]+)*)",
    "chinese": r"[\u3400-\u9fff〇]",
    "sign": r"\+/-|\+-(?=\d)(?<![\w)]\+-)(?<! \+-)|<=|>=|!=|==|:=|=>|->|//|\*\*|[.。…]{3,}|…+|(?s:.)",
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()), re.ASCII)
_RECURRING = re.compile(_PATTERNS["recurring"], re.ASCII)
_SEPARATORS = frozenset(",，。{\\ \xa0\u2009\u202f")
_GROUPS = re.compile(r"(?:(?:,|，(?=0)|\{,\}|,\\!|\\[,; ]|[\xa0\u2009\u202f])[0-9]{3}(?![0-9]))+(?:\.[0-9]+)?")
_LAKHS = re.compile(r"(?:,[0-9]{2}){1,3},[0-9]{3}(?![0-9]|,[0-9])")
_SPACED_GROUPS = re.compile(r"(?: [0-9]{3}(?![0-9/]))+(?:\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"(,|。)([0-9]+)(?![0-9]|[,./][0-9])")
_EXPONENT = re.compile(r" ?[eE]([-+]?[0-9]{1,9})(?![\w.])")
_OPERATOR_NEXT = re.compile(r" ?(?:[-+*/÷]|[xX] ?[0-9])")
_NUMBERS_ALONE = re.compile(r"[-0-9.,]*[)\]]")
_BOLD = re.compile(r"(?<![A-Za-z0-9_.)*])\*\*(?=[^\s*])([^*\n]{1,200}?(?: \* [^*\n]{1,80}?){0,4})(?<=\S)\*\*(?![0-9(])")
_CALCULATOR_NOTE = re.compile(r"<<[^<>]{0,200}>>|\$\$")
_MATRIX = re.compile(r"(\\begin\{[pb]matrix\})([^\n]{0,400}?)(\\end\{[pb]matrix\})")
_ROMAN_ITEMS = {"i": "a", "ii": "b", "iii": "c", "iv": "d"}
_KNOWN = PHRASES | UNITS.keys()
_PREFIXES = {phrase[:end] for phrase in _KNOWN for end in range(1, len(phrase) + 1)}
_NEXT_WORD = re.compile(r"[ -]([A-Za-z']+)")


def scan(text: str, reading: Reading) -> Scan:
    """
    >>> [token.text for token in scan("１，2 \\\\times .5 divided by x²", Reading()).tokens]
    ['1', ',', '2', '*', '.5', 'divided by', 'x', '^', '2']
    """
    scanner = _Scanner(text.translate(_KEYBOARD), reading)
    scanner.run()
    return Scan(scanner.tokens, scanner.boxes, scanner.bold)


@cache
def _tokens_of(keyboard: str) -> list[Token]:
    return scan(keyboard, Reading()).tokens


def _decimal(digits: str, span: Span, text: str, exponent: int | None = None) -> Quantity:
    value, precision = _value_and_precision(digits)
    if exponent is None:
        return Quantity(value, span, text, "decimal" if "." in digits else "whole", precision)
    power = Fraction(10) ** exponent
    return Quantity(value * power, span, text, "standard", precision * power, parts=(_decimal(digits, span, digits),))


@lru_cache(4096)
def _value_and_precision(digits: str) -> tuple[Fraction, Fraction]:
    return Fraction(digits), Fraction(1, 10 ** len(digits.partition(".")[2]))


class _Rest(NamedTuple):
    digits: str
    end: int
    sure: bool


class _Scanner:
    def __init__(self, text: str, reading: Reading) -> None:
        self.tokens: list[Token] = []
        self.boxes: list[Span] = []
        self.bold = [found.span(1) for found in _BOLD.finditer(text)] if "**" in text else []
        self._text, self._reading = self._without_markup(text), reading
        self._start = self._end = 0
        self._spaced, self._has_decimal_comma = True, False
        self._next_item = ""
        """After `(1)`, a `(2)` is a label even where it touches a number."""
        self._open: list[tuple[str, int]] = []
        """Each bracket that is still open, or the command that it belongs to, and where its content starts."""

    def _without_markup(self, text: str) -> str:
        """With spaces for what only lays it out."""
        if self.bold:
            text = _BOLD.sub(r"  \1  ", text)
        text = _CALCULATOR_NOTE.sub(lambda found: " " * len(found[0]), text)
        text = _MATRIX.sub(_as_tuple, text)
        characters = list(text)
        for start, end, *_ in formulas_in(text) if "$" in text else ():
            if text[start] == "$":
                characters[start] = characters[end - 1] = " "
        return "".join(characters)

    def run(self) -> None:
        while self._end < len(self._text):
            found = _TOKEN.match(self._text, self._end)
            assert found and found.lastgroup
            self._start, self._end = found.span()
            read: Callable[[str], None] = getattr(self, f"_{found.lastgroup}")
            read(found[0])

    def _add(self, kind: Kind, text: str, quantity: Quantity | None = None, sure: bool = True) -> None:
        self.tokens.append(Token(kind, text, self._start, self._end, self._spaced, quantity, sure))
        self._spaced = False

    def _add_keyboard(self, keyboard: str) -> None:
        self._spaced = self._spaced or not keyboard
        for token in _tokens_of(keyboard):
            number = token.quantity and _decimal(token.text, (self._start, self._end), token.text)
            self._add(token.kind, token.text, number)

    def _space(self, _: str) -> None:
        self._spaced = True

    def _item(self, text: str) -> None:
        """The first part is `a`, whether it is written (a), (1) or ①. The number of a step, as `1.`, is left out."""
        if at(self.tokens, len(self.tokens) - 1).kind in ("operator", "relation", "function") and text[0] == "(":
            self._end = self._start + 1
            return self._sign("(")
        return self._add_item(text)

    def _add_item(self, text: str) -> None:
        self._next_item = f"({int(text[1]) + 1})" if text[0] == "(" and text[1].isdigit() else ""
        label = unicodedata.normalize("NFKC", text).strip("().:、 ").lower()
        label = _ROMAN_ITEMS.get(label, label)
        if label.isdigit():
            label = chr(ord("a") + int(label) - 1) if text[0] == "(" or len(text) == 1 or text.endswith(")") else ""
        return self._add("item", label if len(label) == 1 else "")

    def _is_the_next_item(self) -> bool:
        follows_a_sign = at(self.tokens, len(self.tokens) - 1).kind in ("operator", "relation", "function")
        return bool(self._next_item) and self._text.startswith(self._next_item, self._start) and not follows_a_sign

    def _bare_item(self, text: str) -> None:
        if not self._open:
            return self._item(text)
        self._end = self._start + 1
        return self._number(text[0]) if text[0].isdigit() else self._word(text[0])

    def _recurring(self, text: str) -> None:
        found = _RECURRING.fullmatch(text)
        assert found
        whole, places, *marked = found.groups()
        if not (block := re.sub("[^0-9]", "", "".join(filter(None, marked)))):
            if not (repeats := re.fullmatch(r"(\d*?)(\d+?)\2+", places)):
                return self._cut_short(whole, places)
            places, block = repeats.groups()
        value = Fraction(f"0{whole}.{places}0") + Fraction(int(block), (10 ** len(block) - 1) * 10 ** len(places))
        return self._add("number", text, Quantity(value, (self._start, self._end), text, "recurring"))

    def _cut_short(self, whole: str, places: str) -> None:
        """`3.14...` is a number. The dots of `9...` may come before a remainder."""
        if places:
            digits = f"{whole}.{places}"
            return self._add("number", digits, _decimal(digits, (self._start, self._end), digits), sure=False)
        self._end = self._start + (len(whole) or 1)
        return self._number(whole) if whole else self._sign(".")

    def _number(self, digits: str) -> None:
        sure, exponent = True, None
        if "." not in digits and (rest := self._rest_of_number(digits)):
            more, self._end, sure = rest
            digits += more
        if found := _EXPONENT.match(self._text, self._end):
            exponent, self._end = int(found[1]), found.end()
        text = self._text[self._start : self._end]
        if len(digits) + abs(exponent or 0) > DIGITS:
            return self._add("unknown", "too large")
        return self._add("number", text, _decimal(digits, (self._start, self._end), text, exponent), sure)

    def _rest_of_number(self, digits: str) -> _Rest | None:
        """The digits that follow a separator, if they belong to the number."""
        if self._text[self._end : self._end + 1] not in _SEPARATORS:
            return None
        is_listed = bool(self._open and _NUMBERS_ALONE.match(self._text, self._open[-1][1]))
        groups = _GROUPS.match(self._text, self._end) or _SPACED_GROUPS.match(self._text, self._end)
        if (lakhs := _LAKHS.match(self._text, self._end)) and len(digits) <= 2 and self._reading.choose("comma", True):
            return _Rest(lakhs[0].replace(",", ""), lakhs.end(), False)
        if groups and len(digits) <= 3 and digits[0] != "0":
            return self._thousands(digits, groups, is_listed)
        places = _DECIMAL_COMMA.match(self._text, self._end)
        return self._places(digits, places, is_listed) if places and (self._spaced or not self._follows(",")) else None

    def _thousands(self, digits: str, found: re.Match[str], is_listed: bool) -> _Rest | None:
        more, is_spaced, may_end_a_step = (
            re.sub("[^0-9.]", "", found[0]),
            found[0][0] == " ",
            self._may_end_a_step(found),
        )
        if more[0] == "0" or not (is_spaced or is_listed or (may_end_a_step and more == digits)):
            return _Rest(more, found.end(), not self._has_decimal_comma and (more[0] == "0" or not may_end_a_step))
        joins = self._reading.choose("space" if is_spaced else "comma", is_spaced and not may_end_a_step)
        return _Rest(more, found.end(), False) if joins else None

    def _places(self, digits: str, found: re.Match[str], is_listed: bool) -> _Rest | None:
        separator, places = found.groups()
        is_listed = is_listed or any(bracket == "call" for bracket, _ in self._open[-1:])
        is_apart = self._may_end_a_step(found) or len(places) == 3 or digits == places
        if not self._reading.choose(
            "comma" if separator == "," else "full stop", not is_listed and (digits == "0" or not is_apart)
        ):
            return None
        self._has_decimal_comma |= separator == ","
        return _Rest(f".{places}", found.end(), False)

    def _may_end_a_step(self, found: re.Match[str]) -> bool:
        """In `5x120=600,600-8=592`, the next calculation begins with the result."""
        return self._follows("=") and bool(_OPERATOR_NEXT.match(self._text, found.end()))

    def _follows(self, sign: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].text == sign

    def _vulgar(self, text: str) -> None:
        self._add_fraction(*unicodedata.normalize("NFKC", text).split("⁄"))

    def _short_fraction(self, text: str) -> None:
        self._add_fraction(*re.findall("[0-9]", text))

    def _add_fraction(self, top: str, bottom: str) -> None:
        self._add("function", "frac")
        self._add_keyboard(f"{{{top}}}{{{bottom}}}")

    def _power(self, text: str) -> None:
        self._add_keyboard("^" + unicodedata.normalize("NFKC", text))

    def _degree(self, text: str) -> None:
        self._add("word", "°" + text[-1].lower() * (text[-1] in "CFcf" and not text.endswith("circ")))

    def _wrapper(self, text: str) -> None:
        self._open.append(("box" if "oxed" in text or "fbox" in text else "text", self._end))
        self._spaced = True

    def _command(self, text: str) -> None:
        name = text[1:].lstrip("\\") or "\\"
        if name in _FUNCTION_COMMANDS:
            self._add("function", _FUNCTION_COMMANDS[name])
        elif name in _COMMANDS:
            self._add_keyboard(_COMMANDS[name])
        else:
            self._add("unknown", text)

    def _word(self, text: str) -> None:
        word = phrase = text.lower()
        end = self._end
        while f"{phrase} " in _PREFIXES and (found := _NEXT_WORD.match(self._text, end)):
            phrase, end = f"{phrase} {found[1].lower()}", found.end()
            if phrase in _KNOWN:
                word, self._end = phrase, end
        if not word.isalpha() and " " not in word and word not in _KNOWN:
            word = re.sub(r"^(?:math|np|numpy|sympy)\.|[{}]|(?<=rs) ?\.", "", re.sub("[₀-₉]+", r"_\g<0>", word))
        self._add("word", text if len(word) == 1 else unicodedata.normalize("NFKC", word))

    def _chinese(self, word: str) -> None:
        if word in _SPELLED_OUT:
            return self._sign(word)
        end = self._end
        while (end := end + 1) <= len(self._text) and (longer := self._text[self._start : end]) in _PREFIXES:
            if longer in _KNOWN:
                word, self._end = longer, end
        return self._add("word", word)

    def _sign(self, sign: str) -> None:
        sign = "..." if sign[0] == "…" or (len(sign) >= 3 and sign[0] != "+") else sign
        if sign == "(" and self._is_the_next_item():
            self._end = self._start + len(self._next_item)
            self._add_item(self._next_item)
        elif sign in _SPELLED_OUT:
            self._add_keyboard(_SPELLED_OUT[sign])
        elif sign == "√":
            self._add("function", "sqrt")
        elif sign in ")]}" and self._open and self._open[-1][0] in ("box", "text") and sign == "}":
            command, start = self._open.pop()
            self.boxes += [(start, self._start)] if command == "box" else []
        elif sign not in _KINDS and (plain := unicodedata.normalize("NFKC", sign)) != sign and len(plain) < 5:
            self._add_keyboard(plain)  # Such as ㎡, 𝑥 and a narrow space.
        else:
            self._add(kind := _KINDS.get(sign, "unknown"), sign)
            if kind == "open":
                is_call = at(self.tokens, len(self.tokens) - 2).text in FUNCTION_NAMES
                self._open.append(("call" if is_call else sign, self._end))
            elif (kind == "close" or sign == "\n") and self._open and self._open[-1][0] not in ("box", "text"):
                self._open.pop()


def _as_tuple(matrix: re.Match[str]) -> str:
    entries = matrix[2].replace("\\\\", ", ").replace("&", ",")
    return "(".rjust(len(matrix[1])) + entries + ")".ljust(len(matrix[3]))
