"""Cuts a model's lines into statements, without their numbering, labels and comments."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kemrp.maths.limits import EQUATION_CHARACTERS, EQUATIONS, EquationError, quote
from kemrp.maths.text.notation import plain
from kemrp.maths.text.parser import SIGNS
from kemrp.maths.text.tokens import Token, tokenise

_OPENING = re.compile(
    r"^\s*(?:[-*•] +(?=[^\W\d]{2})|\d+[.)] +(?=[^\W\d]|\d+ *[^\d ])|\(\d+\) +(?=\w))?"
    r"(?:(?:let|so|then|thus|therefore|hence|and|where)\b[, ]+|(?:所以|因此|解得|解|设|则)[:, ]*(?=[A-Za-z]))*",
    re.IGNORECASE,
)
_LABEL = re.compile(r"^[^\W\d]\w[\w ']*:\s*(?=[^:]*[=<>])")
_ANSWER = re.compile(r"(?:the_)?(?:final_)?(?:answers?|ans|最终答案|答案|答)_?(\d{0,2})")


@dataclass(frozen=True)
class Statement:
    tokens: Sequence[Token]
    line: str


def statements_in(equations: Sequence[str]) -> list[Statement]:
    too_many = EquationError(f"there are more than {EQUATIONS} equations")
    if len(equations) > EQUATIONS:
        raise too_many
    statements: list[Statement] = []
    for line in equations:
        # Unicode normalisation can turn one character into 18.
        if len(line) > EQUATION_CHARACTERS or len(unicodedata.normalize("NFKC", line)) > 3 * EQUATION_CHARACTERS:
            raise EquationError(f"{quote(line)} is longer than {EQUATION_CHARACTERS} characters")
        for piece in re.split(r"[;\n。]|=>|(?<= )->", plain(re.sub("[①-⑳]", " ", line))):
            for tokens in _split(_tokens(piece)):
                if tokens[0].text == "=" and statements:
                    tokens = [*statements.pop().tokens, *tokens]
                    if len(tokens) > EQUATION_CHARACTERS:
                        raise EquationError(
                            f"{quote(line)} continues an equation past {EQUATION_CHARACTERS} characters"
                        )
                statements.append(Statement(tokens, line))
        if len(statements) > EQUATIONS:
            raise too_many
    return statements


def _tokens(piece: str) -> list[Token]:
    piece = re.sub(r"(?:^|\s)#.*|\s//\s*[A-Za-z]+ [A-Za-z].*", "", piece)
    piece = _OPENING.sub("", re.sub(r"==|:=", "=", piece).rstrip(" .,"))
    piece = re.sub(r"(?i)^(answer\w*|答案)\s*:(?!.*=)", r"\1 =", piece)
    piece = re.sub(r"\s+and\s+(?=[^=<>]+[=<>])", ", ", piece) if re.search(r"[=<>].*\sand\s", piece) else piece
    return [
        Token("word", "answer" + (f"_{int(found[1])}" if found[1] else ""), token.glued)
        if (found := _ANSWER.fullmatch(token.text))
        else token
        for token in tokenise(_LABEL.sub("", piece))
    ]


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    """One statement for each of `x = 1, y = 2`, and one for each value of `answer = x, y`."""
    if [token.text for token in tokens[:3]] == ["answer", "=", "("] and tokens[-1].text == ")":
        inner = _at_commas(tokens[3:-1])
        if len(inner) > 1:
            tokens = tokens[:2] + tokens[3:-1]
    parts = _at_commas(tokens)
    related = [any(token.text in SIGNS for token in part) for part in parts]
    if len(parts) > 1 and not any(related[1:]) and [token.text for token in tokens[:2]] == ["answer", "="]:
        for number, part in enumerate([parts[0][2:], *parts[1:]], start=1):
            yield [Token("word", f"answer_{number}"), tokens[1], *part]
    elif len(parts) > 1 and all(related):
        yield from parts
    elif tokens:
        yield tokens


def _at_commas(tokens: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "(") - (token.text == ")")
        if depth < 0:
            return [list(tokens)]
        if token.text == "," and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
