"""What decides a method's results: its settings, and hashes of the data, prompts and graph that it uses."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

from kemrp.core.language import Language
from kemrp.core.solution import Example
from kemrp.evals.methods.catalogue import Method
from kemrp.kg.concepts import Concept, ConceptGraph
from kemrp.models.profiles import Profile
from kemrp.problems.reader import Problem


def method_settings(method: Method) -> dict[str, Any]:
    """Only the options that it reads, so that one folder can hold runs that differ in the others."""
    thinking = {"think": True} if method.options.think else {}  # Runs from before this option did not think.
    if not method.baseline:
        voting = {"samples": method.options.samples} if method.options.samples > 1 else {}
        unused = {"timeout"} if method.uses_graph else {"timeout", "rounds", "max_grade", "path_candidates"}
        return method.options.model_dump(exclude={"think", "samples", *unused}) | thinking | voting
    thinking |= {"own_method": True} if method.own else {}
    used = {"temperature", "max_tokens", *(["max_grade"] if method.uses_graph else [])}
    return method.options.model_dump(include=used) | thinking | ({"calls_of": method.follows} if method.follows else {})


def data_hash(problems: Sequence[Problem]) -> str:
    return _digest(sorted((problem.id, problem.question, problem.gold) for problem in problems))


def prompt_hash(method: Method, profile: Profile, languages: Sequence[Language]) -> str:
    if method.own:
        return method.own.code_hash
    used = [(prompt, language) for language in languages for prompt in method.calls(profile)]
    sources = [text for prompt, language in used for text in prompt.sources(language)]
    return _digest([*sources, *(prompt.pattern_for(language) for prompt, language in used if profile.patterns)])


def graph_hash(graphs: Iterable[ConceptGraph]) -> str:
    """A hash of the content, so that neither the file's format nor the order of its rows matters.

    The misconceptions play no part in solving, and nor do a problem's level and bounds.
    """
    return _digest(
        row
        for graph in dict.fromkeys(graphs)
        for row in (
            *(_solving_fields(graph.concepts[name]) for name in sorted(graph.concepts)),
            *sorted(graph.relations),
        )
    )


def _solving_fields(concept: Concept) -> tuple[object, ...]:
    fields = (
        concept.name,
        concept.aliases,
        concept.grade,
        concept.rule,
        concept.cues,
        concept.example,
        concept.equations,
    )
    return *fields, *sorted((each.problem, each.steps, each.answer) for each in concept.problems)


def library_hash(examples: Iterable[Example]) -> str:
    return _digest(sorted((each.problem, each.steps, each.answer) for each in examples))


def _digest(rows: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(row).encode())
    return digest.hexdigest()
