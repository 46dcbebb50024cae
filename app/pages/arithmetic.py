"""Plain arithmetic such as `1/6 + x^2`, with its fractions, powers and roots typeset.

The rest stays text, so that a long line can wrap. The check's parser cannot serve: its tree forgets how a line was
written. What has two readings, such as `1/2x` or `3/4/5`, is left as it was typed.
"""

import re
from dataclasses import dataclass, field

from markupsafe import Markup, escape

_NUMBER = r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?%?|[0-9]*\.?[0-9]+%?"
_IN_PROSE = re.compile(rf"({_NUMBER})|([A-Za-zπ][A-Za-z0-9_]*)|\*\*|//|\s+|.")
_IN_EQUATION = re.compile(rf"({_NUMBER})|([^\W\d]\w*(?: [^\W\d]\w*|\xa0\d+)*)|\*\*|//|\s+|.")
_SIGNS = {"*": "×", "-": "−", "pi": "π"}
_NOT_BEFORE_FRACTION = ("/", "//", "%", "^", "**", ":", "√")
_UNITS = set("dghlLms")
_DEEPEST = 12


@dataclass
class _Piece:
    """A token, a bracket with its content, or something built from those."""

    typed: str
    kind: str = "sign"
    parts: list["_Piece"] = field(default_factory=list)
    wordy: bool = False
    """Whether it holds a word of a sentence, as in `km/h`."""

    @property
    def is_operand(self) -> bool:
        return self.kind not in ("sign", "space")


def arithmetic_html(text: str, *, equation: bool = False) -> Markup:
    """In an equation every word names a quantity; in prose only single letters do."""
    levels: list[list[_Piece]] = [[]]
    for token in (_IN_EQUATION if equation else _IN_PROSE).finditer(text):
        kind = "mn" if token[1] else "mi" if token[2] else "space" if token[0].isspace() else "sign"
        wordy = kind == "mi" and not equation and not re.fullmatch(r".[_0-9]*|pi", token[0])
        if token[0] == "(":
            levels.append([])
            if len(levels) > _DEEPEST:
                return escape(text)
        levels[-1].append(_Piece(token[0], kind, wordy=wordy))
        if token[0] == ")" and len(levels) > 1:
            bracket = _of("bracket", _built(levels.pop(), equation))
            if levels[-1] and levels[-1][-1].typed == "sqrt":
                levels[-1][-1] = _of("msqrt", [bracket])
            else:
                levels[-1].append(bracket)
    return _as_text(_built([piece for level in levels for piece in level], equation), equation)


def _of(kind: str, parts: list[_Piece]) -> _Piece:
    return _Piece("", kind, parts, any(part.wordy for part in parts))


def _built(pieces: list[_Piece], equation: bool) -> list[_Piece]:
    return _fractions(_terms(_powers(pieces)), equation)


def _beside(pieces: list[_Piece], place: int, step: int) -> tuple[int, _Piece]:
    """The next piece in that direction that is not a space; a blank one past either end."""
    place += step
    place += step * (0 <= place < len(pieces) and pieces[place].kind == "space")
    return place, pieces[place] if 0 <= place < len(pieces) else _Piece("")


def _powers(pieces: list[_Piece]) -> list[_Piece]:
    pieces = list(pieces)
    for place in reversed(range(len(pieces))):
        if place < len(pieces) and pieces[place].typed in ("^", "**"):
            (start, base), (end, exponent) = _beside(pieces, place, -1), _beside(pieces, place, 1)
            if exponent.typed == "-" and end + 1 < len(pieces) and pieces[end + 1].is_operand:
                exponent, end = _of("mrow", pieces[end : end + 2]), end + 1
            tower = {"^", "**"} & {_beside(pieces, start, -1)[1].typed, _beside(pieces, end, 1)[1].typed}
            if base.is_operand and exponent.is_operand and not exponent.wordy and not tower:
                pieces[start : end + 1] = [_of("msup", [base, exponent])]
    return pieces


def _terms(pieces: list[_Piece]) -> list[_Piece]:
    """Operands that touch, such as `2x` or `gcd(4, 6)`, are one term."""
    terms: list[_Piece] = []
    for piece in pieces:
        if not (piece.is_operand and terms and terms[-1].is_operand):
            terms.append(piece)
        elif terms[-1].kind == "term":
            terms[-1].parts.append(piece)
            terms[-1].wordy |= piece.wordy
        else:
            terms[-1] = _of("term", [terms[-1], piece])
    return terms


def _fractions(pieces: list[_Piece], equation: bool) -> list[_Piece]:
    pieces = list(pieces)
    for place in reversed(range(len(pieces))):
        if place < len(pieces) and pieces[place].typed == "/":
            (start, top), (end, bottom) = _beside(pieces, place, -1), _beside(pieces, place, 1)
            before, after = _beside(pieces, start, -1)[1], _beside(pieces, end, 1)[1]
            tight = end - start == 2
            # As the check reads it: in `2 / 2/5` and `2 ÷ 2/5`, a slash with no spaces is a fraction's bar.
            divides = before.typed == "÷" or (before.typed == "/" and pieces[start - 1].kind == "space")
            divisor = divides and tight and top.typed.isdecimal() and bottom.typed.isdecimal()
            term = _beside(pieces, _beside(pieces, start, -1)[0], -1)[1]
            follows_label = before.typed == ":" and (term.wordy or not term.is_operand)  # And is no part of a ratio.
            unclear = (
                (before.typed in _NOT_BEFORE_FRACTION and not (divisor or follows_label))
                or after.typed in ("/", "!", "^", "**", "²", "³")
                or bottom.kind == "term"
                or (before.typed == "÷" and (equation or not tight) and not divisor)
                or (before.is_operand and not before.wordy and not (tight and top.kind == bottom.kind == "mn"))
            )
            words = top.wordy or bottom.wordy or (not equation and bottom.typed in _UNITS)
            if top.is_operand and bottom.is_operand and not unclear and not words:
                pieces[start : end + 1] = [_of("mfrac", [top, bottom])]
    return pieces


def _as_text(pieces: list[_Piece], equation: bool) -> Markup:
    shown = []
    for place, piece in enumerate(pieces):
        if piece.kind in ("bracket", "term"):
            shown.append(_as_text(piece.parts, equation))
        elif piece.parts:
            shown.append(
                Markup('<span class="formula"><math displaystyle="true">{}</math></span>').format(_math(piece))
            )
        elif equation:
            shown.append(escape(_as_shown(piece.typed)))
        else:
            between = _beside(pieces, place, -1)[1].is_operand and _beside(pieces, place, 1)[1].is_operand
            even = between and (pieces[place - 1].kind == "space") == (pieces[place + 1].kind == "space")
            shown.append(escape("×" if piece.typed == "*" and even else piece.typed))
    return Markup().join(shown)


def _as_shown(typed: str) -> str:
    """A name such as `total_cost` reads as words, while `x_1` stays."""
    return _SIGNS.get(typed, typed.replace("_", " ") if len(typed) > 3 else typed)


def _math(piece: _Piece, bare: bool = False) -> Markup:
    """`bare` drops a bracket whose work the layout does."""
    if piece.kind == "space":
        return Markup('<mspace width="0.1em"></mspace>')
    if not piece.parts:
        tag = {"sign": "mo", "mi": "mi" if len(piece.typed) == 1 else "mtext"}.get(piece.kind, piece.kind)
        return Markup("<{0}>{1}</{0}>").format(tag, _as_shown(piece.typed))
    if piece.kind in ("mfrac", "msup", "msqrt"):
        parts = (_math(part, bare=bool(place) or piece.kind != "msup") for place, part in enumerate(piece.parts))
        return Markup("<{0}>{1}</{0}>").format(piece.kind, Markup().join(parts))
    content = piece.parts[1:-1] if bare and piece.kind == "bracket" else piece.parts
    return Markup("<mrow>{}</mrow>").format(Markup().join(map(_math, content)))
