"""Things at places on a page. Distances are in points, or in pixels for a picture, from the top left corner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from kemrp.problems.blocks import Kind
from kemrp.problems.flags import Flag


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box", margin: float = 0) -> bool:
        """Whether the other's centre is inside."""
        return (
            self.left - margin <= other.x <= self.right + margin
            and self.top - margin <= other.y <= self.bottom + margin
        )

    def touches(self, other: "Box", margin: float = 0) -> bool:
        is_beside = other.left > self.right + margin or other.right < self.left - margin
        return not (is_beside or other.top > self.bottom + margin or other.bottom < self.top - margin)


@dataclass(slots=True, eq=False)
class Span(Box):
    """Text on one baseline, from one character to a whole line. A table or a picture is one span too."""

    text: str
    baseline: float
    size: float
    is_bold: bool = False
    is_boxed: bool = False
    red: str = ""
    """What of its text is in red."""
    kind: Kind = "paragraph"
    rows: tuple[tuple[str, ...], ...] = ()
    flags: tuple[Flag, ...] = ()


def around(boxes: Sequence[Box]) -> Box:
    return Box(
        min(box.left for box in boxes),
        min(box.top for box in boxes),
        max(box.right for box in boxes),
        max(box.bottom for box in boxes),
    )


def span_at(box: Box, text: str, baseline: float, size: float, kind: Kind = "paragraph") -> Span:
    return Span(box.left, box.top, box.right, box.bottom, text, baseline, size, kind=kind)


Placed = TypeVar("Placed", bound=Box)


def clusters(boxes: Iterable[Placed], margin: float) -> list[list[Placed]]:
    """Groups of boxes, each of which touches another of its group."""
    groups: list[tuple[Box, list[Placed]]] = []
    done: list[list[Placed]] = []
    for box in sorted(boxes, key=lambda box: box.top):
        done += [members for extent, members in groups if extent.bottom + margin < box.top]
        groups = [group for group in groups if group[0].bottom + margin >= box.top]
        near = [
            group
            for group in groups
            if group[0].touches(box, margin) and any(box.touches(each, margin) for each in reversed(group[1]))
        ]
        members = max((group[1] for group in near), key=len, default=[])
        members += [each for _, others in near if others is not members for each in others] + [box]
        groups = [group for group in groups if not any(group is each for each in near)]
        groups.append((around([box, *(extent for extent, _ in near)]), members))
    return done + [members for _, members in groups]
