"""The token, and the notations that have two readings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kemrp.maths.expression import Quantity, Span

Kind = Literal[
    "number", "word", "name", "function", "operator", "relation", "open", "close", "stop", "item", "unknown", "end"
]
Ambiguity = Literal["space", "comma", "full stop", "hyphen", "recurring", "clock", "out of", "letter", "and", "mixed"]
"""`43 500`, `6,5`, `2。65`, `1-5/12`, `0.16 recurring`, `2:30`, `11 out of 15`, `5m`, `3 and 1/5`, `50 1/2`."""


class Token(NamedTuple):
    kind: Kind
    text: str
    """A sign in its keyboard form, or a word in lower case. A lone letter keeps its case."""
    start: int = 0
    end: int = 0
    spaced: bool = True
    """A space comes before it."""
    quantity: Quantity | None = None
    sure: bool = True
    """False if it has another reading, or if words that may change it were passed over."""
    passed: tuple[str, ...] = ()
    """The words after it that were passed over, as `pens` in `3 pens + 4`."""

    @property
    def ends_value(self) -> bool:
        return self.kind in ("number", "name", "close") or self.text == "pi"

    @property
    def starts_value(self) -> bool:
        return self.kind in ("number", "name", "open", "function")


END = Token("end", "")


def at(tokens: Sequence[Token], place: int) -> Token:
    return tokens[place] if 0 <= place < len(tokens) else END


def texts_at(tokens: Sequence[Token], start: int, count: int) -> list[str]:
    return [at(tokens, place).text for place in range(start, start + count)]


@dataclass
class Reading:
    """How the ambiguous notations of one text are read, and which of them it has."""

    unusual: frozenset[Ambiguity] = frozenset()
    met: set[Ambiguity] = field(default_factory=set)

    def choose(self, ambiguity: Ambiguity, usually: bool) -> bool:
        self.met.add(ambiguity)
        return usually != (ambiguity in self.unusual)


class Scan(NamedTuple):
    tokens: list[Token]
    boxes: list[Span]
    r"""The content of each `\boxed{}`."""
    bold: list[Span]
