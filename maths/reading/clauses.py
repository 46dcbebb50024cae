"""Cuts a passage into clauses, and finds those that state its conclusion."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from kemrp.maths import vocabulary as words
from kemrp.maths.expression import Span
from kemrp.maths.lexer.tokens import Token
from kemrp.maths.reading.chains import Chain, Passage, Piece

Role = Literal["states", "explains", "verifies", "aside"]
_OPENERS = words.AND | words.OR | words.CONCLUDES | words.TAKES_BACK | words.EXPLAINS | words.VERIFIES
_RESTARTS = words.CONCLUDES | words.TAKES_BACK | {"no", "=>"}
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
    label_start: int | None = None
    """Where that label is, if the clause comes right after it."""
    pieces: list[Piece] = field(default_factory=list)

    @property
    def chains(self) -> list[Chain]:
        return [piece for piece in self.pieces if isinstance(piece, Chain)]

    @property
    def tokens(self) -> list[Token]:
        return [piece for piece in self.pieces if isinstance(piece, Token)]

    @property
    def span(self) -> Span:
        return self.pieces[0].start if self.label_start is None else self.label_start, self.pieces[-1].end

    @property
    def has_content(self) -> bool:
        return any(
            isinstance(piece, Chain) or piece.text in words.CHOICES or piece.text.lower() not in words.FILLERS
            for piece in self.pieces
        )

    @property
    def has_a_choice(self) -> bool:
        return any(token.text.lower() in words.CHOICES and token.text != "a" for token in self.tokens)


@lru_cache(16)
def clauses_of(passage: Passage) -> list[Clause]:
    cutter = _ClauseCutter(passage)
    for place, piece in enumerate(passage.pieces):
        if isinstance(piece, Token) and (clause := cutter.opened_by(piece, place)):
            last = cutter.clauses[-1]
            cutter.clauses.append(clause)
            clause.opener = clause.opener or ("" if last.pieces else last.opener)
        else:
            cutter.clauses[-1].pieces.append(piece)
    return [clause for clause in cutter.clauses if clause.pieces]


class _ClauseCutter:
    def __init__(self, passage: Passage) -> None:
        self.clauses, self._passage, self._depth = [Clause()], passage, 0

    def opened_by(self, token: Token, place: int) -> Clause | None:
        """The clause that begins after the token, if the token parts two."""
        last = self.clauses[-1]
        if token.text in words.ANNOUNCES:
            return self._announcement() if last.role != "aside" and self._announces(token, place) else None
        if token.kind == "item" or token.text in _SENTENCE_ENDS:
            return self._sentence(token, place)
        if token.kind in ("open", "close"):
            self._depth = max(0, self._depth + (1 if token.kind == "open" else -1))
            is_plain = last.role in ("states", "aside")
            return self._next(("aside" if self._depth else "states") if is_plain else last.role)
        if token.kind == "stop" and token.text not in (":", "...", "-"):
            return replace(self._next(last.role), opener="=>" if token.text == "=>" else "")
        if token.kind == "word" and (token.text in _OPENERS or self._takes_back(token, place)):
            return replace(self._next(self._role_after(token.text)), opener=token.text)
        return None

    def _next(self, role: Role) -> Clause:
        last = self.clauses[-1]
        return Clause(role, "", last.sentence, last.item, last.is_announced)

    def _texts_after(self, place: int) -> list[str]:
        """A value is empty text."""
        return [each.text if isinstance(each, Token) else "" for each in self._passage.pieces[place + 1 : place + 7]]

    def _announces(self, token: Token, place: int) -> bool:
        """As `answer:` and `the answer to the question is` do, and `to answer this` does not."""
        first, *rest = self._texts_after(place) or [""]
        return not token.text.isascii() or first in ("", *_AFTER_THE_WORD_ANSWER) or (first == "to" and "is" in rest)

    def _takes_back(self, token: Token, place: int) -> bool:
        """As in `52 no its 51`."""
        if token.text != "no" or not any(clause.chains for clause in self.clauses[-2:]):
            return False
        after = self._texts_after(place)
        return "" in after and set(after[: after.index("")]) <= words.FILLERS | {","}

    def _announcement(self) -> Clause:
        self._depth, last = 0, self.clauses[-1]
        return Clause("states", "answer", last.sentence + 1, last.item, is_announced=True)

    def _sentence(self, token: Token, place: int) -> Clause:
        """An announcement goes on through a list, or until it has stated something."""
        self._depth, last = 0, self.clauses[-1]
        is_listed = any(
            isinstance(each, Token) and each.kind == "item" for each in self._passage.pieces[place : place + 2]
        )
        is_announced = last.is_announced and (is_listed or not self._has_stated() or self._follows_a_colon(token))
        part = token.text if token.kind == "item" else ""
        role: Role = "verifies" if last.role == "verifies" and not part else "states"
        return Clause(
            role, "", last.sentence + (not is_announced), part or last.item, is_announced, token.start if part else None
        )

    def _follows_a_colon(self, token: Token) -> bool:
        return self._passage.text[: token.start].rstrip("* ").endswith((":", "："))

    def _has_stated(self) -> bool:
        sentence = (each for each in self.clauses[-8:] if each.sentence == self.clauses[-1].sentence)
        return any(each.role == "states" and each.has_content for each in sentence)

    def _role_after(self, word: str) -> Role:
        last = self.clauses[-1]
        if word in words.VERIFIES:
            return "verifies"
        if word in words.EXPLAINS and last.role == "states" and self._has_stated():
            return "explains"
        return "states" if word in words.CONCLUDES and last.role == "verifies" and not last.pieces else last.role


def conclusion_of(passage: Passage) -> tuple[list[Clause], list[Clause]]:
    """The clauses that state the answer, and the others but for checks. A reason and an aside state none."""
    clauses = clauses_of(passage)
    stating = [clause for clause in clauses if clause.role == "states" and clause.has_content]
    if announced := [clause for clause in stating if clause.is_announced]:
        stating = _last_announced(announced)
    elif not stating:
        stating = [clause for clause in clauses if clause.role == "aside"] or clauses
    elif _is_prose(stating):
        stating = _last_sentences(stating)
    by_part: dict[str, list[Clause]] = {}
    for clause in stating:
        by_part.setdefault(clause.item, []).append(clause)
    conclusion = dict.fromkeys(clause for part in by_part.values() for clause in _after_so(part))
    # An aside with no value gives a unit or a noun, as in 12（个）.
    nouns = {before: each.pieces for before, each in pairwise(clauses) if each.role == "aside" and not each.chains}
    rest = [clause for clause in clauses if clause not in conclusion and clause.role != "verifies"]
    return [replace(clause, pieces=clause.pieces + nouns.get(clause, [])) for clause in conclusion], rest


def _last_announced(clauses: list[Clause]) -> list[Clause]:
    """The last announcement that has a value, or else the last one. Each part may have its own."""
    with_values = [clause for clause in clauses if clause.chains or len(clause.pieces) < 4] or clauses
    return _in_last_sentences(clauses, with_values if with_values[-1].item else with_values[-1:])


def _in_last_sentences(clauses: Sequence[Clause], candidates: Sequence[Clause]) -> list[Clause]:
    """For each part, the clauses of the sentence that its last candidate is in."""
    last = {clause.item: clause.sentence for clause in candidates}
    return [clause for clause in clauses if last.get(clause.item) == clause.sentence]


def _is_prose(clauses: list[Clause]) -> bool:
    """A Chinese token is about half a word."""
    length = sum(1 if token.text.isascii() else 0.5 for clause in clauses for token in clause.tokens)
    return length > _LONG_TEXT and clauses[0].sentence != clauses[-1].sentence


def _last_sentences(clauses: list[Clause]) -> list[Clause]:
    """The last one with a number in digits or a concluded choice, passing over a courtesy. Parts have one each."""

    def has_digits(clause: Clause) -> bool:
        return any(not (side.quantity and side.quantity.is_spelled) for chain in clause.chains for side in chain.sides)

    concluded = [clause for clause in clauses if clause.opener in words.CONCLUDES]
    candidates = [each for each in clauses if has_digits(each) or (each in concluded and each.has_a_choice)] or clauses
    sums_up = concluded and concluded[-1].sentence == candidates[-1].sentence
    return _in_last_sentences(clauses, candidates[-1:] if sums_up else candidates)


def _after_so(clauses: list[Clause]) -> list[Clause]:
    """From the last `so` or `no wait` that is followed by a value or a choice, or that no value comes before."""
    values = [place for place, clause in enumerate(clauses) if clause.chains]
    last_answer = max([*values, *(place for place, clause in enumerate(clauses) if clause.has_a_choice)], default=-1)
    starts = [place for place, clause in enumerate(clauses) if clause.opener in _RESTARTS]
    return clauses[max((place for place in starts if place <= last_answer or not values), default=0) :]
