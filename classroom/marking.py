"""Marking a class. Each question is solved once, and each distinct response is diagnosed once."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

from kemrp.classroom.responses import Response, Responses
from kemrp.core.errors import InputError
from kemrp.core.language import Language, detect_language
from kemrp.core.progress import waiting
from kemrp.core.threads import as_they_end
from kemrp.core.verdicts import Diagnosis, Mark
from kemrp.graph.diagnosing import diagnose_against, solved_reference
from kemrp.kg.concepts import ConceptGraph
from kemrp.maths.mistakes.wording import said
from kemrp.nodes.diagnosis.reference import read_attempt, teachers_reference
from kemrp.nodes.diagnosis.state import Attempt, Case, Reference
from kemrp.nodes.toolkit import Toolkit
from kemrp.problems.fields import refuse_spoiled
from kemrp.problems.parts import Item

Outcome = Mark | Literal["blank"]
OUTCOMES: tuple[Outcome, ...] = ("right", "wrong", "unsure", "blank")


class Marked(NamedTuple):
    response: Response
    diagnosis: Diagnosis
    overruled: Mark | None = None

    @property
    def outcome(self) -> Outcome:
        return self.overruled or (self.diagnosis.verdict if any(self.response) else "blank")


@dataclass
class ClassMarks:
    title: str
    items: list[Item]
    references: dict[str, Reference]
    graph: ConceptGraph
    notes: list[str]
    marks: dict[str, dict[str, Marked]] = field(default_factory=dict)
    """By pupil, and then by the question's id."""

    @property
    def language(self) -> Language:
        return _language_of(self.items)

    def records(self) -> Iterator[dict[str, object]]:
        for pupil, marks in self.marks.items():
            for question, marked in marks.items():
                yield {
                    "pupil": pupil,
                    "id": question,
                    "blank": not any(marked.response),
                    **marked.diagnosis.model_dump(),
                }

    def overrule(self, pupil: str, question: str, verdict: Mark) -> None:
        if not (marked := self.marks.get(pupil, {}).get(question)):
            raise InputError("The class has no such answer.")
        is_ours = verdict == marked._replace(overruled=None).outcome
        self.marks[pupil][question] = marked._replace(overruled=None if is_ours else verdict)


def mark_class(
    title: str,
    items: Sequence[Item],
    responses: Responses,
    toolkit: Toolkit,
    *,
    trust_key: bool = False,
    suggest: bool = False,
    watch: Callable[[str], None] = lambda _: None,
) -> ClassMarks:
    """`watch` hears how far it has come, and may stop the work."""
    answered = {question for each in responses.by_pupil.values() for question in each}
    asked, notes = [item for item in items if item.id in answered], list(responses.notes)
    if missing := [item.id for item in items if item.id not in answered]:
        notes.append(f"The class file has no answers to these questions: {', '.join(missing)}.")
    graph = toolkit.resources.graph(_language_of(asked))
    marks = ClassMarks(title, asked, _references(asked, toolkit, trust_key, watch), graph, notes)
    names = _any_name(responses) if suggest else None
    known: dict[tuple[str, Response], Marked] = {}
    with waiting("Marking") as wait:
        for pupil, given in responses.by_pupil.items():
            watch(done := f"{len(marks.marks):,} / {len(responses.by_pupil):,}")
            wait.done, marks.marks[pupil] = done, {}
            for item in asked:
                if (key := (item.id, response := given.get(item.id, Response()))) not in known:
                    known[key] = Marked(response, _diagnosed(item, response, marks.references[item.id], toolkit, names))
                marks.marks[pupil][item.id] = known[key]
    return marks


def _language_of(items: Sequence[Item]) -> Language:
    return detect_language(" ".join(item.question for item in items[:50]))


def _references(
    items: Sequence[Item], toolkit: Toolkit, trust_key: bool, watch: Callable[[str], None]
) -> dict[str, Reference]:
    references, unsolved = dict[str, Reference](), list[Item]()
    for item in items:
        if item.solution:
            references[item.id] = teachers_reference(item.question, item.solution, _key(item))
        elif trust_key and item.gold:
            references[item.id] = Reference(working="", answer=_key(item), equations=[], doubt="", caveat="")
        elif doubt := item.error or item.key_fault:
            references[item.id] = Reference(working="", answer=item.key, equations=[], doubt=doubt, caveat="")
        else:
            unsolved.append(item)
    jobs = toolkit.profile.at_once if unsolved and toolkit.profile.batches else 1
    with waiting("Solving the questions") as wait:
        for item, solved in as_they_end(
            lambda item: solved_reference(item.question, _key(item), toolkit), unsolved, jobs
        ):
            references[item.id] = solved.result()
            watch(done := f"{len(references):,} / {len(items):,}")
            wait.done = done
    return references


def _key(item: Item) -> str:
    return f"({item.gold}) {item.options[item.gold]}" if item.gold in item.options else item.gold


def _any_name(responses: Responses) -> re.Pattern[str]:
    words = {word for pupil in responses.by_pupil for word in re.findall(r"[^\W\d_]{2,}", pupil)}
    patterns = (rf"\b{word}\b" if word.isascii() else word for word in sorted(words, key=len, reverse=True))
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


def _diagnosed(
    item: Item, response: Response, reference: Reference, toolkit: Toolkit, names: re.Pattern[str] | None
) -> Diagnosis:
    """With `names`, the model may suggest a cause, unless the response holds a pupil's name."""
    if not any(response):
        return Diagnosis(verdict="unsure", reason=said("blank", detect_language(item.question)))
    suggest = names is not None and not names.search(" ".join(response))
    attempt = Attempt(problem=item.question, working=response.working, answer=response.answer, suggest=suggest)
    try:
        refuse_spoiled(response.answer.removeprefix("="))
        read_attempt(cast(Case, attempt), toolkit)
    except InputError as error:  # One cell must not stop the class.
        return Diagnosis(verdict="unsure", reason=str(error), answer=response.answer[:100])
    return diagnose_against(reference, attempt, toolkit)
