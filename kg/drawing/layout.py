"""Where a picture's nodes and edges go: the nodes in one column, the edges in lanes on both sides of it.

So no label covers another, no edge crosses a label, and the width does not grow with the number of nodes.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

Edge = tuple[str, str, str]
"""Head, kind and tail."""


@dataclass(eq=False)
class Bracket:
    """Edges of one kind and direction that meet at one row, drawn with one trunk."""

    kind: str
    hub: int
    hub_is_head: bool
    spokes: list[int]
    side: int = 0
    """-1 is left and 1 is right; 0 is straight across the gap between two rows."""
    lane: int = 0

    @property
    def span(self) -> range:
        return range(min(self.hub, *self.spokes), max(self.hub, *self.spokes) + 1)


def top_to_bottom(names: Sequence[str], edges: Sequence[Edge]) -> list[str]:
    """The names in their order, but with each head moved above its tail. A cycle is cut where it is met."""
    rank = {name: place for place, name in enumerate(names)}
    heads: dict[str, list[str]] = {name: [] for name in names}
    for head, kind, tail in sorted(edges, key=lambda edge: -rank[edge[0]]):
        if kind != "related":
            heads[tail].append(head)
    order, seen = [], set()
    for start in names:
        stack = [] if start in seen else [start]
        while stack:
            seen.add(stack[-1])
            if not heads[stack[-1]]:
                order.append(stack.pop())
            elif (head := heads[stack[-1]].pop()) not in seen:
                stack.append(head)
    return order


def brackets(names: Sequence[str], edges: Sequence[Edge]) -> list[Bracket]:
    """Every edge in one bracket, and every bracket in the innermost lane that is free along its span."""
    rows = {name: row for row, name in enumerate(names)}
    choices = []
    for head, kind, tail in edges:
        start, end = rows[head], rows[tail]
        # `related` has no direction, so either end may be called its head.
        choices.append([((kind, start, True, end > start), end), ((kind, end, kind == "related", start > end), start)])
    sizes = Counter(key for pair in choices for key, _ in pair)
    spokes = defaultdict(list)
    for pair in choices:
        key, spoke = max(pair, key=lambda choice: sizes[choice[0]])
        spokes[key].append(spoke)
    found = [Bracket(kind, hub, is_head, ends) for (kind, hub, is_head, _), ends in spokes.items()]
    gaps: set[int] = set()
    taken: dict[tuple[int, int], set[int]] = defaultdict(set)
    for bracket in sorted(found, key=lambda bracket: len(bracket.span)):
        if len(bracket.span) == 2 and bracket.span[0] not in gaps:
            gaps.add(bracket.span[0])
            continue
        lanes = ((lane, side) for lane in range(len(found)) for side in (-1, 1))
        bracket.lane, bracket.side = next(lane for lane in lanes if taken[lane].isdisjoint(bracket.span))
        taken[bracket.lane, bracket.side].update(bracket.span)
    return found


def ports(found: Sequence[Bracket], row: int, side: int) -> list[Bracket]:
    """The brackets that touch one side of a row, from top to bottom, nested so that they cross least."""

    def height(bracket: Bracket) -> tuple[bool, int]:
        goes_down = (bracket.spokes[0] if row == bracket.hub else bracket.hub) > row
        return goes_down, -bracket.lane if goes_down else bracket.lane

    return sorted((one for one in found if one.side == side and row in (one.hub, *one.spokes)), key=height)
