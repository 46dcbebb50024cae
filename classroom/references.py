"""The right solution of each question: the teacher's where there is one, and otherwise ours, paid for once."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from kemrp.core.io.files import write_file
from kemrp.core.language import detect_language
from kemrp.core.messages import translate
from kemrp.core.progress import waiting
from kemrp.core.settings import cache_folder
from kemrp.core.solution import Solution
from kemrp.core.threads import as_they_end
from kemrp.nodes.diagnosis.reference import own_reference, teachers_reference
from kemrp.nodes.diagnosis.state import Reference
from kemrp.nodes.toolkit import Toolkit
from kemrp.problems.parts import Item

_AS_JSON = TypeAdapter(Reference)


class References:
    """Our solutions are kept in the cache until `forget`, so that marking that was stopped goes on where it was."""

    def __init__(
        self, toolkit: Toolkit, trust_key: bool, solutions: Mapping[str, Solution], earlier: Mapping[str, Reference]
    ) -> None:
        """`solutions` are by the question's text, and `earlier` references by their source."""
        self._toolkit, self._trust_key, self._solutions, self._earlier = toolkit, trust_key, solutions, earlier
        self.sources: dict[str, str] = {}
        """By the id of each question that needed the model."""

    def of(self, items: Sequence[Item], watch: Callable[[str], None]) -> dict[str, Reference]:
        found = {item.id: reference for item in items if (reference := self._without_the_model(item))}
        unsolved = [item for item in items if item.id not in found]
        self.sources = {item.id: self._source(item) for item in unsolved}
        jobs = self._toolkit.profile.at_once if unsolved and self._toolkit.profile.batches else 1
        with waiting("Solving the questions") as wait:
            for item, solved in as_they_end(self._solved, unsolved, jobs):
                found[item.id] = solved.result()
                watch(done := f"{len(found):,} / {len(items):,}")
                wait.done = done
        return found

    def forget(self) -> None:
        for source in self.sources.values():
            _file_of(source).unlink(missing_ok=True)

    def _without_the_model(self, item: Item) -> Reference | None:
        if item.error:
            return _bare(item.key, translate("Not marked: {reason}", detect_language(item.question), reason=item.error))
        if item.solution:
            return teachers_reference(item.question, item.solution, _key(item))
        solution = self._solutions.get(item.question)
        ours = own_reference(solution, _key(item)) if solution else None
        if self._trust_key and item.gold and (ours is None or ours["doubt"]):
            return _bare(_key(item))
        return _bare(item.key, item.key_fault) if item.key_fault else ours

    def _source(self, item: Item) -> str:
        resources = self._toolkit.resources
        settings = resources.settings.model_dump_json(exclude={"timeout"})
        return hashlib.sha256(repr((item.question, _key(item), resources.chat.choice, settings)).encode()).hexdigest()

    def _solved(self, item: Item) -> Reference:
        source = self.sources[item.id]
        if (earlier := self._earlier.get(source)) and not earlier["doubt"]:
            return earlier
        with suppress(OSError, ValueError):
            return _AS_JSON.validate_json(_file_of(source).read_bytes())
        from kemrp.graph.diagnosing import solved_reference  # LangGraph is slow to import, and a key may do.

        reference = solved_reference(item.question, _key(item), self._toolkit)
        has_failed = reference["doubt"] and not (reference["working"] or reference["equations"])
        if not has_failed:
            write_file(_file_of(source), _AS_JSON.dump_json(reference))
        return reference


def _file_of(source: str) -> Path:
    return cache_folder() / "unfinished" / f"reference-{source[:32]}.json"


def _bare(answer: str, doubt: str = "") -> Reference:
    return Reference(working="", answer=answer, equations=[], doubt=doubt, caveat="")


def _key(item: Item) -> str:
    return f"({item.gold}) {item.options[item.gold]}" if item.gold in item.options else item.gold
