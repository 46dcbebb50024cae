"""A solution's concepts as a picture: head, tail, both paths, and the model's own links."""

from itertools import pairwise

from markupsafe import Markup

from kemrp.core.solution import Solution
from kemrp.kg.drawing.svg import draw_graph
from kemrp.pages.labels import Words

_MOST_DRAWN, _MOST_OFF_PATH = 24, 3


def concept_picture(solution: Solution) -> Markup:
    """An SVG element; empty when the solution names no concept."""
    words = Words(solution.language)
    on_paths = [name for path in solution.paths for name in path]
    ends = [name for name in (solution.head, solution.tail) if name]
    found = dict.fromkeys([*on_paths, *ends, *solution.shown[:_MOST_OFF_PATH]])
    names = list(found | dict.fromkeys(solution.path))
    if not names:
        return Markup()
    labels = {name: _label(name, solution, words) for name in names[:_MOST_DRAWN]}
    own = labels.keys() - found.keys() - {*solution.concepts, *solution.rules}
    roles = {"head": [solution.head], "tail": [solution.tail], "own": own}
    notes = [words("Only the model named a dashed box.")] if own else []
    notes += [words("{} more concepts are not drawn.", len(names) - len(labels))] if len(names) > len(labels) else []
    svg = draw_graph(
        {label: " ".join(role for role in roles if name in roles[role]) for name, label in labels.items()},
        [(labels[head], kind, labels[tail]) for head, kind, tail in _edges(solution) if {head, tail} <= labels.keys()],
        title=words("Concept graph"),
        legend={
            "first-path": words("the path through the head" if len(solution.paths) > 1 else "the path found"),
            "second-path": words("the path through the tail"),
            "own-link": words("the model's own link, not in the graph"),
            "other": words("another relation in the graph"),
        },
        note=" ".join(notes),
        language=solution.language,
    )
    return Markup(svg)


def _label(name: str, solution: Solution, words: Words) -> str:
    ends = " and ".join(end for end, concept in (("head", solution.head), ("tail", solution.tail)) if concept == name)
    return words(f"{{}} ({ends})", name) if ends else name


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
