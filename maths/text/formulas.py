"""Parsing text that is mathematics alone, in which every letter is a variable."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from kemrp.maths.limits import EQUATION_CHARACTERS, EquationError
from kemrp.maths.solver.arithmetic import estimate
from kemrp.maths.text.parser import Doubt, Parser, Vocabulary
from kemrp.maths.text.tokens import is_function, tokenise
from kemrp.maths.tree import Node, Number, names_in, substitute
from kemrp.maths.units import read_unit

_GREEK = ("alpha", "beta", "gamma", "theta", "lambda", "phi", "omega")
_LETTERS = re.compile(r"(?<![\d.])log(?:10|2)(?=\()|(?<=\d)[eE](?=[-+]?\d)|[^\W\d_]++(?:_\w++)?")
_SHORT_WORDS = ("at", "as", "an", "am", "by", "my", "any", "act", "art", "ant", "fly", "dry", "cry")


class Formula(NamedTuple):
    sides: tuple[Node, ...]
    signs: tuple[str, ...]

    @property
    def names(self) -> set[str]:
        return {name for side in self.sides for name in names_in(side)}

    def fixed(self, values: dict[str, Fraction]) -> list[Node]:
        """The sides, with these values in place of their variables."""
        return [substitute(side, {name: Number(value) for name, value in values.items()}) for side in self.sides]


def variables_in(word: str) -> list[str]:
    """The variables that a run of letters stands for: none if it is a word. Products are in alphabetical order.

    >>> variables_in("xy"), variables_in("x_1"), variables_in("at"), variables_in("km")
    (['x', 'y'], ['x_1'], [], [])
    """
    if word in _GREEK or re.fullmatch(r"[A-Za-zα-ω](?:_\w+)?", word):
        return [word]
    in_order = re.fullmatch(r"[a-df-hj-np-tv-z]{2,3}", word) and list(word) == sorted(set(word))
    return list(word) if in_order and word not in _SHORT_WORDS and not read_unit(word)[0] else []


@lru_cache(4096)
def parse_formula(text: str, other_reading: Doubt | None = None) -> Formula | None:
    """The sides and signs of text that has been through `plain`. None if it has a word, or does not parse."""
    names: set[str] = set()

    def in_brackets(found: re.Match[str]) -> str:
        """Brackets keep the tokeniser from joining neighbouring letters into one name."""
        word, after = found[0], text[found.end() : found.end() + 2]
        is_exponent = word in "eE" and text[: found.start()][-1:].isdigit() and re.match(r"\d|[-+]\d", after)
        if word == "pi" or is_function(word) or is_exponent:
            return word
        if not (variables := variables_in(word)) or (word in ("f", "g", "P", "C") and after.startswith("(")):
            raise EquationError("it has a word")
        names.update(name if len(name) == 1 else name.casefold() for name in variables)
        return "".join(f"({name})" for name in variables)

    if len(text) > EQUATION_CHARACTERS:
        return None
    try:
        tokens = tokenise(_LETTERS.sub(in_brackets, text).replace(" %", "%"))
        sides, signs = Parser(tokens, Vocabulary(names, other_reading=other_reading)).chain()
    except (EquationError, ValueError):
        return None
    return Formula(tuple(sides), tuple(signs))


def value_of(node: Node, values: dict[str, Fraction] | None = None) -> Fraction | None:
    """None if it has a variable with no value, or no value of its own, as `1/0`."""
    try:
        return estimate(node, values or {})
    except EquationError:
        return None


def calculate(text: str, other_reading: Doubt | None = None) -> Fraction | None:
    formula = parse_formula(text, other_reading)
    return value_of(formula.sides[0]) if formula and not formula.signs else None
