"""Cuts a passage into clauses, and finds those that state its conclusion."""

import itertools
from dataclasses import dataclass, field
from typing import Literal

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Span
from kemrp.maths.lexer.tokens import Token
from kemrp.maths.reading.chains import Chain, Passage, Piece

Role = Literal["states", "explains", "verifies", "aside"]
_OPENERS = words.AND | words.OR | words.CONCLUDES | words.TAKES_BACK | words.EXPLAINS | words.VERIFIES
_AFTER_THE_WORD_ANSWER = ("is", "are", ":", "=", "\n", "是", "为", "would", "will", "-")
_SENTENCE_ENDS = (".", "!", "?", "\n")
_LONG_TEXT = 12
"""With more words than this between its values, a text is prose, and only its last sentence concludes."""


@dataclass(eq=False)
class Clause:
    role: Role = "states"
    opener: str = ""
    sentence: int = 0
    item: str = ""
    """The part that it is in: `a` after (a), (1) or ①."""
    is_announced: bool = False
    pieces: list[Piece] = field(default_factory=list)

    @property
    def chains(self) -> list[Chain]:
        return [piece for piece in self.pieces if isinstance(piece, Chain)]

    @property
    def span(self) -> Span:
        first, last = self.pieces[0], self.pieces[-1]
        return first.sides[0].span[0] if isinstance(first, Chain) else first.start, last.sides[-1].span[
            1
        ] if isinstance(last, Chain) else last.end

    @property
    def has_content(self) -> bool:
        return any(
            isinstance(piece, Chain) or piece.text in words.CHOICES or piece.text.lower() not in words.FILLERS
            for piece in self.pieces
        )


def clauses_of(passage: Passage) -> list[Clause]:
    clauses, depth = [Clause()], 0
    for place, piece in enumerate(passage.pieces):
        last = clauses[-1]
        following = passage.pieces[place + 1 : place + 7]
        if isinstance(piece, Chain) or not (mark := _mark(piece, following, last)):
            last.pieces.append(piece)
            continue
        clause = Clause(
            last.role, piece.text if piece.kind == "word" else "", last.sentence, last.item, last.is_announced
        )
        has_stated = any(
            each.has_content and each.role == "states" for each in clauses[-8:] if each.sentence == last.sentence
        )
        if piece.kind in ("open", "close"):
            depth = max(0, depth + (1 if piece.kind == "open" else -1))
            clause.role = (
                "aside"
                if depth and last.role == "states"
                else "states"
                if not depth and last.role == "aside"
                else last.role
            )
        elif mark == "announces":
            clause.role, clause.is_announced, clause.opener, depth = "states", True, "answer", 0
            clause.sentence += 1
        elif piece.kind == "item" or piece.text in _SENTENCE_ENDS:
            clause.item, depth = piece.text if mark == "part" else last.item, 0
            is_listed = piece.kind == "item" or any(
                isinstance(each, Token) and each.kind == "item" for each in following[:1]
            )
            clause.is_announced = last.is_announced and (is_listed or not has_stated or _ends_in_colon(passage, piece))
            clause.sentence += not clause.is_announced
            clause.role = "verifies" if last.role == "verifies" and mark != "part" else "states"
        elif piece.text in words.VERIFIES:
            clause.role = "verifies"
        elif piece.text in words.EXPLAINS:
            clause.role = "explains" if has_stated and last.role == "states" else last.role
        elif piece.text in words.CONCLUDES and last.role == "verifies" and not last.pieces:
            clause.role = "states"
        if not last.pieces and not clause.opener:
            clause.opener = last.opener
        clauses.append(clause)
    return [clause for clause in clauses if clause.pieces]


def _mark(token: Token, following: list[Piece], clause: Clause) -> str:
    """How the token parts two clauses, if it does."""
    texts = [piece.text if isinstance(piece, Token) else "" for piece in following]
    if token.text in words.ANNOUNCES:
        is_named = texts[:1] == ["to"] and "is" in texts  # `The answer to the question is`
        is_direct = not token.text.isascii() or not texts or not texts[0] or texts[0] in _AFTER_THE_WORD_ANSWER
        return "announces" if (is_named or is_direct) and clause.role != "aside" else ""
    if token.kind == "item":
        return "part" if token.text else "step"
    if token.kind == "stop":
        return "stop" if token.text not in (":", "...", "-") else ""
    return "word" if token.kind in ("open", "close") or (token.kind == "word" and token.text in _OPENERS) else ""


def _ends_in_colon(passage: Passage, token: Token) -> bool:
    return passage.text[: token.start].rstrip("* ").endswith((":", "："))


def conclusion_of(passage: Passage) -> tuple[list[Clause], list[Clause]]:
    """The clauses that state the answer, and the others. A check, a reason and an aside state none."""
    clauses = clauses_of(passage)
    stating = [clause for clause in clauses if clause.role == "states" and clause.has_content]
    if announced := _announced([clause for clause in stating if clause.is_announced]):
        stating = announced
    elif not stating:
        stating = [clause for clause in clauses if clause.role == "aside"] or clauses
    elif _is_prose(stating):
        stating = _last_sentences(stating)
    conclusion = [
        clause
        for item in dict.fromkeys(each.item for each in stating)
        for clause in _after_so([each for each in stating if each.item == item])
    ]
    # An aside with no value gives a unit or a noun, as in 12（个）.
    ends = {clause.span[1] for clause in conclusion}
    for before, clause in itertools.pairwise(clauses):
        if clause.role == "aside" and not clause.chains and before.span[1] in ends and before in conclusion:
            before.pieces += clause.pieces
    return conclusion, [clause for clause in clauses if clause not in conclusion and clause.role != "verifies"]


def _announced(clauses: list[Clause]) -> list[Clause]:
    """The last announcement that has a value, or else the last one. Each part may have its own."""
    with_values = [clause for clause in clauses if clause.chains or len(clause.pieces) < 4] or clauses
    last = {clause.item: clause.sentence for clause in with_values}
    if with_values and not with_values[-1].item:
        last = {"": last[""]}
    return [clause for clause in clauses if last.get(clause.item) == clause.sentence]


def _is_prose(clauses: list[Clause]) -> bool:
    count = sum(isinstance(piece, Token) and piece.text.isascii() for clause in clauses for piece in clause.pieces)
    count += (
        sum(isinstance(piece, Token) and not piece.text.isascii() for clause in clauses for piece in clause.pieces) // 2
    )
    return count > _LONG_TEXT and clauses[0].sentence != clauses[-1].sentence


def _last_sentences(clauses: list[Clause]) -> list[Clause]:
    """The last one with a number in digits, passing over a courtesy. With parts or a list, the last of each."""
    with_digits = [
        clause
        for clause in clauses
        if any(not (side.quantity and side.quantity.is_spelled) for chain in clause.chains for side in chain.sides)
    ]
    if not with_digits or any(
        clause.opener in words.CONCLUDES
        and not with_digits[-1].sentence >= clause.sentence
        and any(
            isinstance(piece, Token) and piece.text.lower() in words.CHOICES and piece.text != "a"
            for piece in clause.pieces
        )
        for clause in clauses
    ):
        with_digits = clauses
    last = {clause.item: clause.sentence for clause in with_digits}
    concluded = [clause.sentence for clause in clauses if clause.opener in words.CONCLUDES]
    if concluded and concluded[-1] == with_digits[-1].sentence:
        last = {with_digits[-1].item: concluded[-1]}
    return [clause for clause in clauses if last.get(clause.item) == clause.sentence]


def _after_so(clauses: list[Clause]) -> list[Clause]:
    """From the last `so` or `no wait` that is followed by a value or a choice."""
    for start in reversed(range(1, len(clauses))):
        if clauses[start].opener in words.CONCLUDES | words.TAKES_BACK:
            pieces = [piece for clause in clauses[start:] for piece in clause.pieces]
            if any(isinstance(piece, Chain) or piece.text.lower() in words.CHOICES for piece in pieces) or (
                not any(each.role == "states" and each.chains and not each.chains[-1].signs for each in clauses[:start])
                and not any(each.chains for each in clauses[:start])
            ):
                return clauses[start:]
    return clauses
