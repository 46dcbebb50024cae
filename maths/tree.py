"""The syntax tree: the only form in which a model's mathematics travels."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Number:
    value: Fraction
    step: Fraction = Fraction(1)
    """The worth of the last digit written: 1/100 for `3.33`."""


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Call:
    """An operator or a whitelisted function. `+` and `*` take any number of arguments, and `pi` none."""

    function: str
    arguments: tuple["Node", ...] = ()


Node = Number | Name | Call


@dataclass(frozen=True)
class Relation:
    left: Node
    sign: str
    right: Node
    line: str
    """What the model wrote, for reasons to quote."""

    @property
    def names(self) -> set[str]:
        return names_in(self.left) | names_in(self.right)


def names_in(node: Node) -> set[str]:
    if isinstance(node, Call):
        return {name for argument in node.arguments for name in names_in(argument)}
    return {node.text} if isinstance(node, Name) else set()


def substitute(node: Node, replacements: Mapping[str, Node]) -> Node:
    if isinstance(node, Call):
        return Call(node.function, tuple(substitute(argument, replacements) for argument in node.arguments))
    return replacements.get(node.text, node) if isinstance(node, Name) else node
