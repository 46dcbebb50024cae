"""Concepts and their relations as an SVG picture that is legible on a phone."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from kemrp.core.language import Language
from kemrp.core.messages import translate
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.drawing.layout import Bracket, Edge, brackets, ports, top_to_bottom

# Lengths are in pixels.
_WIDTH = 360  # A small phone's screen.
_MARGIN = 6
_FONT_SIZE = 14  # As in `_STYLE`.
_LINE_HEIGHT = 18
_PADDING = 7  # Inside a box.
_GAP = 8  # Between two boxes.
_ARROW_GAP = 26  # Between two boxes that a straight arrow joins.
_PORT_SPACING = 10  # Between the edges that touch one side of a box.
_FIRST_LANE_OFFSET = 20  # From the boxes to the nearest lane.
_LANE_WIDTH = 11
_ALL_LANES_WIDTH = 120  # Lanes get narrower rather than take more room than this from the labels.
_MOST_LINES = 5  # Of one label.
_MOST_NEIGHBOURS = 40  # The rest are only counted, in a note.
_STYLE = """
.kg{font:14px system-ui,"PingFang SC","Microsoft YaHei","Noto Sans CJK SC",sans-serif;max-width:100%;height:auto}
.kg .paper{fill:var(--kg-paper,#fff)}
.kg text{fill:var(--kg-text,#1f2933)}
.kg .node rect{fill:var(--kg-box,#f3f5f8);stroke:var(--kg-border,#9aa5b1)}
.kg .node text{text-anchor:middle}
.kg .focus rect{fill:var(--kg-focus,#dbeafe);stroke:var(--kg-prerequisite,#1d4ed8);stroke-width:2}
.kg .edge{color:var(--kg-other,#b91c1c)}
.kg .edge path{fill:none;stroke:currentColor;stroke-width:1.5;stroke-dasharray:8 3 2 3}
.kg .edge polygon{fill:currentColor}
.kg .prerequisite{color:var(--kg-prerequisite,#1d4ed8)}.kg .prerequisite path{stroke-dasharray:none}
.kg .composition{color:var(--kg-composition,#047857)}.kg .composition path{stroke-dasharray:6 3}
.kg .related{color:var(--kg-related,#6b7280)}.kg .related path{stroke-dasharray:2 3}
.kg .key{font-size:13px}
"""


def relation_legend(language: Language) -> dict[str, str]:
    return {
        "prerequisite": translate("comes before", language),
        "composition": translate("is part of", language),
        "related": translate("is related to", language),
    }


def draw_graph(
    nodes: Mapping[str, str],
    edges: Iterable[Edge],
    *,
    title: str,
    legend: Mapping[str, str] | None = None,
    note: str = "",
    language: Language = "en",
) -> str:
    """An `<svg>` element, fit for a file or a page.

    `nodes` gives each label's CSS classes, such as `focus`; they keep their order as far as the arrows allow. An edge
    is (head, kind, tail); its kind is its CSS class, and `related` has no arrow. `legend` explains the kinds in use. A
    page can restyle `.kg .node.CLASS rect` and `.kg .edge.KIND`, or set the `--kg-*` colours.
    """
    drawn = [edge for edge in dict.fromkeys(edges) if edge[0] != edge[2] and edge[0] in nodes and edge[2] in nodes]
    names = top_to_bottom(list(nodes), drawn)
    shapes, y = _column({name: nodes[name] for name in names}, brackets(names, drawn))
    kinds = {kind for _, kind, _ in drawn}
    for kind, meaning in (legend or {}).items():
        if kind in kinds:
            y += _LINE_HEIGHT + 2
            shapes.append(_edge(kind, [f"M{_MARGIN} {y - 5:g}h34"], [(_MARGIN + 36, y - 5, 0)], "key"))
            shapes.append(f'<text class="key" x="{_MARGIN + 44}" y="{y:g}">{escape(meaning)}</text>')
    for line in _wrapped(note, _WIDTH - 2 * _MARGIN):
        y += _LINE_HEIGHT + 2
        shapes.append(f'<text class="key" x="{_MARGIN}" y="{y:g}">{escape(line)}</text>')
    height = round(y + 2 * _MARGIN)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="kg" role="img" lang="{language}" width="{_WIDTH}" '
        f'height="{height}" viewBox="0 0 {_WIDTH} {height}"><title>{escape(title)}</title><style>{_STYLE}</style>\n'
        '<rect class="paper" width="100%" height="100%"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff\ud800-\udfff]", "", svg)  # XML has no way to write these.


def draw_neighbourhood(graph: ConceptGraph, concept: str, depth: int = 1) -> str:
    """The concept, the nearest of those within `depth` relations, and the relations that reach them."""
    centre = graph.named(concept)
    distances, ring = {centre: 0}, [centre]
    for distance in range(1, depth + 1):
        ring = list(dict.fromkeys(far for near in ring for far in graph.neighbours(near) if far not in distances))
        distances |= dict.fromkeys(ring, distance)
    shown = dict(list(distances.items())[: _MOST_NEIGHBOURS + 1])
    edges = [
        edge
        for edge in graph.relations
        if edge.head in shown and edge.tail in shown and min(shown[edge.head], shown[edge.tail]) < depth
    ]
    hidden = len(distances) - len(shown)
    return draw_graph(
        {name: "focus" if name == centre else "" for name in _grouped(centre, list(shown), edges)},
        edges,
        title=centre,
        legend=relation_legend(graph.language),
        note=translate("{count} more concepts are not shown.", graph.language, count=hidden) if hidden else "",
        language=graph.language,
    )


def _grouped(centre: str, names: list[str], edges: Sequence[Edge]) -> list[str]:
    """What leads to the centre, the centre, then what follows, with the ends of one kind of edge side by side."""
    places = {centre: (1, "")}
    for head, kind, tail in edges:
        if centre in (head, tail):
            places.setdefault(tail if head == centre else head, (2 if head == centre or kind == "related" else 0, kind))
    return sorted(names, key=lambda name: places.get(name, (3, "")))


def _column(nodes: Mapping[str, str], found: list[Bracket]) -> tuple[list[str], float]:
    """The boxes and edges, and where they end."""
    lanes = [max((one.lane + 1 for one in found if one.side == side), default=0) for side in (-1, 1)]
    lane_width = min(_LANE_WIDTH, _ALL_LANES_WIDTH / max(1, sum(lanes)))
    before, after = (_MARGIN + (_FIRST_LANE_OFFSET + (count - 1) * lane_width if count else 0) for count in lanes)
    room = _WIDTH - before - after
    width = min(room, max([120, *(_text_width(name) + 4 * _PADDING for name in nodes)]))
    left = before + (room - width) / 2
    arrow_gaps = {one.span[0] for one in found if not one.side}

    shapes, y = [], float(_MARGIN)
    touches: dict[tuple[Bracket, int], float] = {}
    for row, (name, classes) in enumerate(nodes.items()):
        lines = _wrapped(name, width - 2 * _PADDING)
        sides = [ports(found, row, side) for side in (-1, 1)]
        height = max(len(lines) * _LINE_HEIGHT + 2 * _PADDING, (max(map(len, sides)) + 1) * _PORT_SPACING)
        middle = y + height / 2
        spans = "".join(
            f'<text x="{left + width / 2:g}" y="{middle + (place - (len(lines) - 1) / 2) * _LINE_HEIGHT + 5:g}">'
            f"{escape(line)}</text>"
            for place, line in enumerate(lines)
        )
        shapes.append(
            f'<g class="{escape(f"node {classes}".strip())}"><title>{escape(name)}</title>'
            f'<rect x="{left:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="6"/>{spans}</g>'
        )
        for side in sides:
            touches |= {
                (one, row): middle + (place - (len(side) - 1) / 2) * _PORT_SPACING for place, one in enumerate(side)
            }
        touches |= {(one, row): y + height if row == one.span[0] else y for one in ports(found, row, 0)}
        y += height + (_ARROW_GAP if row in arrow_gaps else _GAP)
    for one in found:
        x = left + width * (1 + one.side) / 2
        heights = [touches[one, row] for row in (one.hub, *one.spokes)]
        shapes.append(_bracket(one, x, x + one.side * (_FIRST_LANE_OFFSET + one.lane * lane_width), *heights))
    return shapes, y


def _bracket(bracket: Bracket, x: float, trunk: float, hub: float, *spokes: float) -> str:
    down = 1 if spokes[0] > hub else -1
    tails = spokes if bracket.hub_is_head else [hub]
    if not bracket.side:
        turn = 90 * down * (1 if bracket.hub_is_head else -1)
        return _edge(bracket.kind, [f"M{x:g} {hub:g}V{spokes[0]:g}"], [(x, tails[0], turn)])
    bend = trunk - 8 * bracket.side
    # Every line starts at the node that they share, so that their dashes coincide where they overlap.
    paths = [
        f"M{x:g} {hub:g}H{bend:g}Q{trunk:g} {hub:g} {trunk:g} {hub + 8 * down:g}"
        f"V{spoke - 8 * down:g}Q{trunk:g} {spoke:g} {bend:g} {spoke:g}H{x:g}"
        for spoke in spokes
    ]
    return _edge(bracket.kind, paths, [(x, tail, 180 if bracket.side > 0 else 0) for tail in tails])


def _edge(kind: str, paths: list[str], tips: list[tuple[float, float, int]], classes: str = "") -> str:
    """Arrowheads are shapes, not markers: those need ids, which clash when a page holds several pictures."""
    parts = [f'<path d="{path}"/>' for path in paths] + [
        f'<polygon points="0,0 -9,-4 -9,4" transform="translate({x:g} {y:g}) rotate({turn})"/>'
        for x, y, turn in tips
        if kind != "related"
    ]
    return f'<g class="{escape(f"edge {kind} {classes}".strip())}">{"".join(parts)}</g>'


def _text_width(text: str) -> float:
    """An upper estimate, since the reader's font is not known."""

    def ems(character: str) -> float:
        if character in " iljtfr.,:;'()":
            return 0.42
        if character in "mwMW%@&+=<>#^~" or not character.isascii():
            return 1.3 if unicodedata.category(character) == "So" else 1.02
        return 0.8 if character.isupper() else 0.64

    return _FONT_SIZE * sum(map(ems, text))


def _pieces(text: str, width: float) -> Iterator[str]:
    """What a line may not break within: a word that fits, else a character, each with its closing punctuation."""
    for word in re.findall(r" ?(?:[!-~\xa1-\u052f]+|[（“《]?\S)[，。、；：？！）”》]?", " ".join(text.split())):
        yield from [word] if _text_width(word) <= width else word


def _wrapped(text: str, width: float) -> list[str]:
    lines: list[str] = []
    for piece in _pieces(text, width):
        if lines and _text_width(lines[-1] + piece) <= width:
            lines[-1] += piece
        elif len(lines) == _MOST_LINES:
            lines[-1] = lines[-1][:-3] + "…"
            break
        else:
            lines.append(piece.lstrip())
    return lines
