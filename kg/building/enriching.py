"""Filling a bare list of topics with rules, cues, examples and mistakes. What its author wrote is never replaced."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kemrp.kg.concepts import Concept, ConceptGraph, Mistake, fold
from kemrp.kg.examples import read_example
from kemrp.kg.retrieval.words import tokens
from kemrp.maths.mistakes.misconceptions import fault_of
from kemrp.maths.working.equations import check_answer
from kemrp.prompts.building import Draft

Drafter = Callable[[Sequence[str]], Sequence[Draft | None]]
_FIELDS = ("rule", "cues", "example", "mistakes", "problems")
_FILLERS = {token for word in ("a", "the", "of", "and", "problem", "word") for token in tokens(word)}


class Filled(NamedTuple):
    """A line of the report."""

    concept: str
    source: str
    fields: str
    note: str = ""


def enriched(graph: ConceptGraph, bundled: ConceptGraph, draft: Drafter | None) -> tuple[ConceptGraph, list[Filled]]:
    """A topic is filled from the bundled concept that has its name or an alias, up to word forms and order."""
    by_words = {_words(spelling): each for each in bundled.concepts.values() for spelling in each.aliases}
    by_words |= {_words(name): each for name, each in bundled.concepts.items()}
    by_words.pop(frozenset(), None)
    concepts, report = dict(graph.concepts), dict[str, Filled]()
    for name, concept in graph.concepts.items():
        exact = bundled.concepts.get(bundled.resolve(name) or "")
        if match := exact or next(
            filter(None, (by_words.get(_words(each)) for each in (name, *concept.aliases))), None
        ):
            # Its names find a problem too, but as aliases they could clash with the author's other topics.
            names = (each for each in (match.name, *match.aliases) if fold(each) != fold(name))
            concepts[name] = _filled(concept, replace(match, cues=(*match.cues, *names)))
            report[name] = Filled(name, f"bundled: {match.name}", _gained(concept, concepts[name]))
    bare = [
        name for name, concept in graph.concepts.items() if name not in report and not (concept.rule and concept.cues)
    ]
    for name, reply in zip(bare, draft(bare) if draft and bare else [None] * len(bare), strict=True):
        if reply:
            source, note = _checked(name, reply)
            concepts[name] = _filled(graph.concepts[name], source)
            report[name] = Filled(name, "model-written", _gained(graph.concepts[name], concepts[name]), note)
        else:
            report[name] = Filled(name, "", "", "No bundled concept matches, and there is no draft.")
    return ConceptGraph(concepts.values(), graph.relations), [report[name] for name in concepts if name in report]


def _words(name: str) -> frozenset[str]:
    return frozenset(tokens(name.removesuffix("问题").replace("的", ""))) - _FILLERS


def _filled(own: Concept, source: Concept) -> Concept:
    worked = own if own.example or own.equations else source
    return replace(
        own,
        rule=own.rule or source.rule,
        cues=own.cues or source.cues,
        example=worked.example,
        equations=worked.equations,
        mistakes=own.mistakes or source.mistakes,
        problems=own.problems or source.problems,
    )


def _gained(before: Concept, after: Concept) -> str:
    return ", ".join(field for field in _FIELDS if getattr(before, field) != getattr(after, field))


def _checked(name: str, draft: Draft) -> tuple[Concept, str]:
    """An example is kept only if its equations give its answer, and a mistake only if its formulas can be run."""
    concept, notes = Concept(name, rule=draft.rule, cues=tuple(draft.cues)), ["Review it."]
    worked = read_example(draft.example)
    if worked and check_answer(draft.equations, worked.answer, worked.problem).status == "checked":
        concept = replace(concept, example=draft.example, equations=tuple(draft.equations))
    else:
        notes.append("The drafted example failed the check, and is left out.")
    if draft.mistake and draft.right != draft.wrong and not fault_of(draft.right, draft.wrong):
        concept = replace(concept, mistakes=(Mistake(draft.mistake, draft.right, draft.wrong),))
    else:
        notes.append("The drafted mistake cannot be run, and is left out.")
    return concept, " ".join(notes)
