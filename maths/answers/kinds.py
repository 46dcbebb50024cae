"""The kinds of answer. A `Clock` is one too."""

from dataclasses import dataclass
from fractions import Fraction

from kemrp.maths.answers.clock import Clock
from kemrp.maths.answers.stated_values import Reading
from kemrp.maths.solver.regions import Region
from kemrp.maths.text.formulas import Formula
from kemrp.maths.tree import Node
from kemrp.maths.units import Unit


@dataclass(frozen=True)
class Quantity:
    """A number, with or without a unit."""

    number: Reading
    units: tuple[Unit, ...] = ()
    """What its unit may mean: 分 is a minute or a fen."""


@dataclass(frozen=True)
class Ratio:
    terms: tuple[Fraction, ...]


@dataclass(frozen=True)
class Expression:
    tree: Node


@dataclass(frozen=True)
class Relation:
    """An equation, or an inequality that cannot be solved for one variable."""

    formula: Formula


@dataclass(frozen=True)
class Range:
    """An inequality or an interval."""

    region: Region
    variable: str = ""


@dataclass(frozen=True)
class Ordered:
    """A tuple, such as a point."""

    parts: tuple["Part", ...]


@dataclass(frozen=True)
class Remainder:
    quotient: int
    remainder: int


@dataclass(frozen=True)
class Words:
    """Words, a choice's letter, or mathematics that cannot be read."""

    text: str


Kind = Quantity | Clock | Ratio | Expression | Relation | Range | Ordered | Remainder | Words


@dataclass(frozen=True)
class Part:
    """One of an answer's values."""

    readings: tuple[Kind, ...]
    """The likeliest first: `2:30` is a time or a ratio, and `(1, 2)` a point or an interval."""
    words: frozenset[str] = frozenset()
    """Its label, and what it counts."""

    @property
    def quantity(self) -> Quantity | None:
        """None unless it is most likely a number."""
        return self.readings[0] if isinstance(self.readings[0], Quantity) else None
