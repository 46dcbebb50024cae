"""Splits plain arithmetic into numbers, names and signs."""

import re
from dataclasses import dataclass
from typing import Literal

# Each function that a line may call, with its least and greatest number of arguments.
FUNCTIONS = {
    **dict.fromkeys(["sqrt", "cbrt", "abs", "floor", "ceil", "factorial", "exp", "log10", "log2"], (1, 1)),
    **dict.fromkeys(["sin", "cos", "tan", "asin", "acos", "atan", "radians", "degrees"], (1, 1)),
    **dict.fromkeys(["comb", "perm", "mod", "pow", "root"], (2, 2)),
    **dict.fromkeys(["round", "log"], (1, 2)),
    **dict.fromkeys(["min", "max", "gcd", "lcm", "sum", "mean"], (1, 500)),
}
_SYNONYMS = {
    **dict.fromkeys(["binomial", "choose", "combination", "combinations", "ncr"], "comb"),
    **dict.fromkeys(["permutation", "permutations", "npr"], "perm"),
    **dict.fromkeys(["average", "avg"], "mean"),
    **{"ceiling": "ceil", "int": "floor", "hcf": "gcd", "gcf": "gcd", "ln": "log", "lg": "log10"},
    **{"arcsin": "asin", "arccos": "acos", "arctan": "atan"},
    **{"最大公因数": "gcd", "最大公约数": "gcd", "最小公倍数": "lcm"},
}
_COUNTING = {"C": "comb", "P": "perm", "A": "perm"}
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+(?![\w.]))?"
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?")
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?P<word>[^\W\d]\w*(?:'\w*)?)|(?P<sign><=|>=|!=|//|\S)")
_ONE_PAIR = re.compile(r"\([^(),]+,[^(),]+\)")


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "word", "function", "sign", "end"]
    text: str
    glued: bool = False
    """No space comes before it."""

    @property
    def ends_value(self) -> bool:
        return self.kind == "number" or self.text in (")", "%", "!")


def is_function(word: str) -> bool:
    return _SYNONYMS.get(word.casefold(), word.casefold()) in FUNCTIONS


def tokenise(text: str) -> list[Token]:
    """Neighbouring words become one name, so `Total cost` and `total_cost` are the same.

    >>> [token.text for token in tokenise("Total cost = 1,200 x 3")]
    ['total_cost', '=', '1200', '*', '3']
    """
    text = re.sub(r"\b(?:math|np|numpy|sympy)\.(?=[a-z])", "", text).replace("[", "(").replace("]", ")")
    text = re.sub(r"(?<=[\d)])[xX](?=\d)|(?<=[\w)%]) +(?:[xX](?= +(?!or\b|and\b)[\w.])|times(?= +[\w(]))", "*", text)
    text = re.sub(r"(?<=[\d)%]) +of +", "*", re.sub(r"(?<=\d) *per ?cent\b", "%", text))
    text = re.sub(r"\b(sin|cos|tan) ?(\d+(?:\.\d+)?)", r"\1(\2)", text)
    tokens: list[Token] = []
    commas_separate = [False]
    position = 0
    while found := _TOKEN.search(text, position):
        word, glued = found[0], found.start() == position
        position = found.end()
        last = tokens[-1] if tokens else Token("end", "")
        if found.lastgroup == "number":
            if not commas_separate[-1] and (grouped := _GROUPED.match(text, found.start())):
                word, position = grouped[0].replace(",", ""), grouped.end()
            if last.kind == "word" and last.text != "pi" and word.isdigit():
                tokens[-1] = Token("word", f"{last.text.casefold()}_{word}", last.glued)
            else:
                tokens.append(Token("number", word, glued))
        elif found.lastgroup == "word":
            token = _word(word, glued, text[position:])
            if token.kind == last.kind == "word" and "pi" not in (token.text, last.text):
                tokens[-1] = Token("word", f"{last.text}_{token.text}".casefold(), last.glued)
            else:
                tokens.append(token)
        else:
            if word == "(":
                # `gcd(120,180)` has two arguments; `max(1,200, 950)` shows that it separates with a space.
                several = last.kind == "function" and FUNCTIONS[last.text][1] > 1 and last.text != "round"
                commas_separate.append(several and ", " not in text[position:].partition(")")[0])
            elif word == ")" and len(commas_separate) > 1:
                commas_separate.pop()
            tokens.append(Token("sign", word, glued))
    return tokens


def _word(word: str, glued: bool, rest: str) -> Token:
    folded = word.casefold()
    function = _SYNONYMS.get(folded, folded)
    if word in _COUNTING and _ONE_PAIR.match(rest):
        return Token("function", _COUNTING[word], glued)
    if function in FUNCTIONS and (function in ("sqrt", "cbrt", "mod") or re.match(r" *\((?![a-z ]+\) *=)|\(", rest)):
        return Token("function", function, glued)
    if folded == "or":
        return Token("sign", "or")
    # Single letters keep their case: R and r are two radii.
    return Token("word", word if len(word) == 1 else folded, glued)
