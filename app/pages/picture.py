"""A solution's concepts as a picture: head, tail, both paths, and the model's own links."""

from itertools import pairwise

from markupsafe import Markup

from kemrp.core.language import Language
from kemrp.core.messages import translatable, translate
from kemrp.core.solution import Solution
from kemrp.kg.drawing.svg import draw_graph

_MOST_DRAWN, _MOST_OFF_PATH = 24, 3


def concept_picture(solution: Solution, language: Language) -> Markup:
    """An SVG element; empty when the solution names no concept."""
    on_paths = [name for path in solution.paths for name in path]
    ends = [name for name in (solution.head, solution.tail) if name]
    found = dict.fromkeys([*on_paths, *ends, *solution.shown[:_MOST_OFF_PATH]])
    names = list(found | dict.fromkeys(solution.path))
    if not names:
        return Markup()
    labels = {name: _label(name, solution, language) for name in names[:_MOST_DRAWN]}
    own = labels.keys() - found.keys() - {*solution.concepts, *solution.rules}
    roles = {"head": [solution.head], "tail": [solution.tail], "own": own}
    notes = [translate("Only the model named a dashed box.", language)] if own else []
    if hidden := len(names) - len(labels):
        notes.append(translate("{count} more concepts are not drawn.", language, count=hidden))
    first = translatable("the path through the head") if len(solution.paths) > 1 else translatable("the path found")
    svg = draw_graph(
        {label: " ".join(role for role in roles if name in roles[role]) for name, label in labels.items()},
        [(labels[head], kind, labels[tail]) for head, kind, tail in _edges(solution) if {head, tail} <= labels.keys()],
        title=translate("Concept graph", language),
        legend={
            "first-path": translate(first, language),
            "second-path": translate("the path through the tail", language),
            "own-link": translate("the model's own link, not in the graph", language),
            "other": translate("another relation in the graph", language),
        },
        note=" ".join(notes),
        language=language,
    )
    return Markup(svg)


def _label(name: str, solution: Solution, language: Language) -> str:
    if name == solution.head == solution.tail:
        return translate("{name} (head and tail)", language, name=name)
    if name == solution.head:
        return translate("{name} (head)", language, name=name)
    return translate("{name} (tail)", language, name=name) if name == solution.tail else name


def _edges(solution: Solution) -> list[tuple[str, str, str]]:
    kinds = zip(("first-path", "second-path"), solution.paths, strict=False)
    edges = [(head, kind, tail) for kind, path in kinds for head, tail in pairwise(path)]
    walked = {frozenset((head, tail)) for head, _, tail in edges}
    taken = {frozenset((link.head, link.tail)) for link in solution.links}
    joined = set().union(*walked)
    # All edges would hide the paths. Draw those that the model took, and those that join an unconnected concept.
    for link in solution.edges:
        pair = frozenset((link.head, link.tail))
        if pair not in walked and (pair in taken or not pair <= joined):
            edges.append((link.head, "other", link.tail))
    return edges + [(link.head, "own-link", link.tail) for link in solution.links if link.relation is None]
