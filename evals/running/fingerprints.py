"""What decides a method's results: its settings, and hashes of the data, prompts and graph that it uses."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from typing import Any

from jinja2 import Environment, meta

from kemrp.core.language import Language
from kemrp.evals.methods.catalogue import Method
from kemrp.kg.concepts import ConceptGraph
from kemrp.problems.reader import Problem
from kemrp.prompts import templates, workflow


def method_settings(method: Method) -> dict[str, Any]:
    """Only the options that it reads, so that one folder can hold runs that differ in the others."""
    thinking = {"think": True} if method.options.think else {}  # Runs from before this option did not think.
    if method.runs_workflow:
        unused = {"timeout"} if method.uses_graph else {"timeout", "rounds", "max_grade", "path_candidates"}
        return method.options.model_dump(exclude={"think", *unused}) | thinking
    used = {"temperature", "max_tokens", *(["max_grade"] if method.uses_graph else [])}
    return method.options.model_dump(include=used) | thinking | ({"calls_of": method.follows} if method.follows else {})


def data_hash(problems: Sequence[Problem]) -> str:
    return _digest(sorted((problem.id, problem.question, problem.gold) for problem in problems))


def prompt_hash(method: Method, small: bool, languages: Sequence[Language]) -> str:
    names = method.templates(small)
    sources = [text for language in languages for name in names for text in _sources(f"{language}/{name}.jinja")]
    patterns = [getattr(workflow, f"{name.upper()}_PATTERN", None) for name in names if small]
    return _digest([*sources, *patterns])


def graph_hash(graphs: Iterable[ConceptGraph]) -> str:
    """Of the content, so that neither the file's format nor the order of its rows matters."""
    return _digest(
        row
        for graph in dict.fromkeys(graphs)
        for row in (*(astuple(graph.concepts[name]) for name in sorted(graph.concepts)), *sorted(graph.relations))
    )


def _sources(file: str) -> Iterator[str]:
    yield (source := (templates.FOLDER / file).read_text(encoding="utf-8"))
    for included in filter(None, meta.find_referenced_templates(Environment().parse(source))):
        yield from _sources(included)


def _digest(rows: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(row).encode())
    return digest.hexdigest()
