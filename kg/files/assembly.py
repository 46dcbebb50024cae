"""From tables to a graph. Whatever cannot be used is mended or left out, and recorded as a fault."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import cast

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.tables import Columns, Table, header_key
from kemrp.kg.concepts import Concept, ConceptGraph, Mistake, Relation, RelationKind, Story, fold
from kemrp.kg.files.dialect import CONCEPT_HEADERS, RELATION_HEADERS, RELATION_KINDS
from kemrp.kg.files.faults import MOST_COMPARISONS, Fault, Place, did_you_mean, nearest
from kemrp.kg.files.fields import ERROR_VALUES, read_grade, read_list, read_name, read_prose, read_rows, read_story
from kemrp.kg.files.sources import Sources

_RARE_COLUMNS = ("id", "prerequisites", "mistakes", "problems")
"""Most files lack these, so an unknown column is not taken for a misspelling of one."""


class Assembly:
    """The graph, its faults, and the place where each concept and relation was written."""

    def __init__(self, sources: Sources) -> None:
        self.faults = list(sources.faults)
        self.concept_places: dict[str, Place] = {}
        self.relation_places: dict[Relation, Place] = {}
        self.mistake_places: dict[Mistake, Place] = {}
        self.story_places: dict[Story, Place] = {}
        self.unknown_relations: Counter[str] = Counter()
        self._sources = sources
        self._parts: dict[str, list[Concept]] = {}
        self._spellings: dict[str, str] = {}
        self._aliases: dict[str, set[str]] = {}
        self._ids: dict[str, set[str]] = {}
        self._filtered: dict[str, str] = {}
        self._folded_into: dict[str, str] = {}
        self._repeats: Counter[str] = Counter()
        self._comparisons = 0
        self._required: list[tuple[Place, str, str, str]] = []
        self._mistakes: list[tuple[Place, dict[str, str]]] = []
        self._problems: list[tuple[Place, dict[str, str]]] = []

        self._check_sources()
        for place, cells in self._concept_rows():
            self._add_concept(place, cells)
        self.listed = bool(self._parts or self._filtered)
        """Whether there is a table of concepts. Without one, the relations' ends are the concepts."""
        rows = [*self._relation_rows(), *self._prerequisite_rows()]
        for place, head, kind, tail in rows:
            if kind == "alias":
                self._add_alias(place, head, tail)
        for place, head, kind, tail in rows:
            if kind != "alias":
                self._add_relation(place, head, cast(RelationKind, kind), tail)
        for table in sources.mistakes:
            self._mistakes += [(Place(table.source, number), cells) for number, cells in table.rows]
        for place, cells in self._mistakes:
            self._add_mistake(place, cells)
        for table in sources.problems:
            self._problems += [(Place(table.source, number), cells) for number, cells in table.rows]
        self._add_problems()
        for name in list(self._folded_into):
            self._parts[self._root(name)] += self._parts.pop(name)
        self.graph = ConceptGraph(map(self._merged, self._parts.values()), self.relation_places)

    def _report(self, place: Place, kind: str, cause: str) -> None:
        self.faults.append(Fault(place, kind, cause))

    def _name(self, cell: str) -> str:
        return read_name(cell.replace("_", " ") if self._sources.dialect.underscores_as_spaces else cell)

    def _check_sources(self) -> None:
        sources, dialect = self._sources, self._sources.dialect
        tables = [*sources.concepts, *sources.relations]
        present = {header_key(column): column for table in tables for column in table.columns}
        for column in [*dialect.columns.values(), *dialect.where]:
            if header_key(column) not in present:
                raise InputError(
                    f"No concepts or relations have a column {column!r}."
                    + did_you_mean(nearest(column, present.values()))
                    + "".join(f" {fault}" for fault in sources.faults[:2])
                )
        for role, limit in (("concepts", limits.CONCEPTS), ("relations", limits.RELATIONS)):
            if sum(len(table.rows) for table in getattr(sources, role)) > limit:
                raise InputError(f"The graph has too many {role}: the limit is {limit:,}.")

    def _rows(self, table: Table, known: Columns) -> Iterator[tuple[Place, dict[str, str], bool]]:
        """Each row's cells by our field names, and whether the row passes the filters."""
        columns = {name: self._sources.column(name) for name in known}
        where = {header_key(column): fold(value) for column, value in self._sources.dialect.where.items()}
        filters = {column: where[header_key(column)] for column in table.columns if header_key(column) in where}
        absent = [column for column in columns.values() if column not in table.columns and column not in _RARE_COLUMNS]
        unused = [column for column in table.columns if column not in columns.values() and column not in filters]
        for column in unused[:100]:
            if meant := nearest(column.lower(), absent, 0.75):
                cause = f"the column {column!r} is not read.{did_you_mean(meant)}"
                self._report(Place(table.source), "misspelt-column", cause)
        if unused:
            self._report(Place(table.source), "unused", f"columns that are not read: {', '.join(map(repr, unused))}.")
        left_out = 0
        for number, cells in table.rows:
            kept = all(fold(cells.get(column, "")) == value for column, value in filters.items())
            if not kept:
                left_out += 1
            place, ours = Place(table.source, number), {name: cells.get(column, "") for name, column in columns.items()}
            for value in sorted(ERROR_VALUES.intersection(ours.values())) if kept else ():
                cause = f"{value} is a spreadsheet's error. Type an apostrophe before text that begins with =, + or -."
                self._report(place, "error-cell", cause)
            yield place, ours, kept
        if left_out:
            self._report(Place(table.source), "filtered", f"{left_out:,} rows are left out by the filter.")

    def _concept_rows(self) -> Iterator[tuple[Place, dict[str, str]]]:
        for table in self._sources.concepts:
            named = self._sources.column("name") in table.columns
            for place, cells, kept in self._rows(table, CONCEPT_HEADERS):
                name, identifier = self._name(cells["name"] if named else cells["id"]), self._name(cells["id"])
                if not kept:
                    self._filtered |= {identifier: name, name: name}
                elif name:
                    yield place, cells | {"name": name, "id": identifier}
                else:
                    self._report(place, "no-name", f"the concept {identifier + ' ' if identifier else ''}has no name.")

    def _add_concept(self, place: Place, cells: dict[str, str]) -> None:
        try:
            grade = read_grade(cells["grade"])
        except ValueError:
            grade = None
            self._report(place, "bad-grade", f"{cells['grade']!r} is not a grade: write one whole number, such as 3.")
        concept = Concept(
            name=cells["name"],
            aliases=read_list(cells["aliases"]),
            grade=grade,
            rule=read_prose(cells["rule"]),
            cues=read_list(cells["cues"]),
            example=read_prose(cells["example"]),
            equations=read_list(cells["equations"]),
        )
        name = self._spellings.get(fold(concept.name))
        if name is None:
            name = self._define(place, concept)
        elif cells["id"] and cells["id"] not in self._ids:
            # Merging concepts that the file tells apart would invent paths and cycles.
            cause = f"{concept.name!r} is also the name in {self.concept_places[name].seen_from(place)}"
            name = self._define(place, replace(concept, name=self._numbered(name)))
            self._report(place, "renamed", f"{cause}, under another id. This one is named {name!r}.")
        else:
            cause = f"{concept.name!r} is also the name in {self.concept_places[name].seen_from(place)}."
            self._report(place, "repeated-name", cause)
            self._parts[name].append(concept)
        if cells["prerequisites"]:
            self._required.append((place, cells["prerequisites"], "prerequisite", name))
        for column, rows in (("mistakes", self._mistakes), ("problems", self._problems)):
            try:
                rows.extend((place, row | {"concept": name}) for row in read_rows(cells[column]))
            except ValueError:
                cause = f"the column {column!r} is not read: {column} have a table of their own."
                self._report(place, f"bad-{column.removesuffix('s')}", cause)
        if cells["id"]:
            self._ids.setdefault(cells["id"], set()).add(name)
        for alias in concept.aliases:
            self._aliases.setdefault(fold(alias), set()).add(name)

    def _numbered(self, name: str) -> str:
        while True:
            self._repeats[name] += 1
            if fold(numbered := f"{name} ({self._repeats[name] + 1})") not in self._spellings:
                return numbered

    def _define(self, place: Place, concept: Concept) -> str:
        if len(self._spellings) == limits.CONCEPTS:
            raise InputError(f"{place}: the graph has too many concepts: the limit is {limits.CONCEPTS:,}.")
        self._parts[concept.name] = [concept]
        self._spellings[fold(concept.name)] = concept.name
        self.concept_places[concept.name] = place
        return concept.name

    def _relation_rows(self) -> Iterator[tuple[Place, str, str, str]]:
        meaning_of, name_in = cache(self._sources.dialect.meaning), cache(self._name)
        guess = cache(lambda relation: did_you_mean(nearest(fold(relation), RELATION_KINDS)))
        for table in self._sources.relations:
            skipped: Counter[str] = Counter()
            for place, cells, kept in self._rows(table, RELATION_HEADERS):
                head, relation, tail = name_in(cells["head"]), cells["relation"], name_in(cells["tail"])
                meaning = meaning_of(relation)
                if not kept:
                    continue
                if head in self._filtered and tail in self._filtered and not (self._find(head) or self._find(tail)):
                    skipped["between filtered concepts"] += 1
                elif not head or not tail:
                    self._report(place, "dangling", f"the relation has no {'tail' if head else 'head'}.")
                elif meaning is None:
                    self.unknown_relations[relation] += 1
                    cause = f"unknown relation {relation!r}" if relation else "the relation is not named"
                    cause += f": use prerequisite, composition, related or alias.{guess(relation)}"
                    self._report(place, "unknown-relation", cause)
                elif meaning[0] == "skip":
                    skipped[f"named {relation!r}"] += 1
                else:
                    yield (place, tail, meaning[0], head) if meaning[1] else (place, head, meaning[0], tail)
            for which, count in skipped.items():
                self._report(Place(table.source), "filtered", f"{count:,} relations {which} are left out.")

    def _prerequisite_rows(self) -> Iterator[tuple[Place, str, str, str]]:
        """A cell lists several, unless it is one concept's whole name."""
        for place, cell, kind, name in self._required:
            items = [cell] if self._find(self._name(cell)) else read_list(re.sub("[;；、]", "|", cell))
            for item in items:
                for head in [item] if self._find(self._name(item)) else re.split("[,，]", item):
                    yield place, self._name(head), kind, name

    def _add_mistake(self, place: Place, cells: dict[str, str]) -> None:
        """One that cannot be run is kept, so that an export loses nothing."""
        mistake = Mistake(*(read_prose(cells.get(field, "")) for field in Mistake._fields))
        if len(names := self._find(concept := self._name(cells["concept"]))) != 1:
            cause = f"the mistake is left out: {concept!r} is not among the concepts.{self._suggestion(concept)}"
            self._report(place, "bad-mistake", cause)
            return
        parts = self._parts[names.pop()]
        parts[0] = replace(parts[0], mistakes=(*parts[0].mistakes, mistake))
        self.mistake_places[mistake] = place

    def _add_problems(self) -> None:
        """Their arithmetic is not checked here, since that would slow every start."""
        stories = defaultdict[str, list[Story]](list)
        find = cache(lambda cell: self._find(self._name(cell)))
        for place, cells in self._problems:
            try:
                if len(names := find(concept := cells["concept"])) != 1:
                    raise ValueError(f"{concept!r} is not among the concepts")
                stories[min(names)].append(story := read_story(cells))
                self.story_places[story] = place
            except ValueError as error:
                advice = "" if names else self._suggestion(concept)
                self._report(place, "bad-problem", f"the problem is left out: {error}.{advice}")
        for name, own in stories.items():
            self._parts[name][0] = replace(self._parts[name][0], problems=tuple(own))

    def _find(self, end: str) -> set[str]:
        """The concepts that an end may mean: by id, else by name, else by alias."""
        if end in self._ids:
            names = self._ids[end]
        elif name := end if end in self._parts else self._spellings.get(fold(end)):
            names = {name}
        else:
            names = self._aliases.get(fold(end), set())
        return {self._root(name) for name in names}

    def _root(self, name: str) -> str:
        chain = []
        while name in self._folded_into:
            chain.append(name)
            name = self._folded_into[name]
        self._folded_into.update(dict.fromkeys(chain, name))
        return name

    def _resolve(self, place: Place, end: str) -> str | None:
        names = self._find(end)
        if len(names) == 1:
            if not self.listed and end not in self.concept_places:
                self._report(place, "spelling", f"{end!r} is read as {self._spellings[fold(end)]!r}.")
            return names.pop()
        if names:
            self._report(place, "dangling", f"{end!r} may mean {' or '.join(map(repr, sorted(names)[:3]))}.")
        elif not self.listed:
            return self._define(place, Concept(end))
        elif end in self._filtered:
            self._report(place, "dangling", f"its end {self._filtered[end]!r} is left out by the filter.")
        else:
            self._report(place, "dangling", f"{end!r} is not among the concepts.{self._suggestion(end)}")
        return None

    def _suggestion(self, end: str) -> str:
        if self._comparisons > MOST_COMPARISONS:
            return ""
        self._comparisons += len(self._spellings)
        # Half of a two-character Chinese name is as near as a typo gets.
        spelling = nearest(fold(end), self._spellings, 0.6 if end.isascii() else 0.5)
        return did_you_mean(spelling and self._spellings[spelling])

    def _add_alias(self, place: Place, head: str, tail: str) -> None:
        """The head names the concept, unless only the tail is in the table of concepts."""
        if self.listed and not self._find(head):
            head, tail = tail, head
        if (name := self._resolve(place, head)) is None:
            return
        if self.listed and not self._find(tail) and tail not in self._filtered:
            self._parts[name].append(Concept(tail))
            self._aliases[fold(tail)] = {name}
        elif (other := self._resolve(place, tail)) and other != name:
            self._folded_into[other] = name

    def _add_relation(self, place: Place, head: str, kind: RelationKind, tail: str) -> None:
        first, second = self._resolve(place, head), self._resolve(place, tail)
        if first and second:
            earlier = self.relation_places.setdefault(Relation(first, kind, second), place)
            if earlier is not place:
                cause = f"{first!r} {kind} {second!r} is also in {earlier.seen_from(place)}."
                self._report(place, "repeated-relation", cause)

    def _merged(self, parts: list[Concept]) -> Concept:
        """One concept from rows with one name or joined as aliases: all lists, the lowest grade, the first texts."""
        first = parts[0]
        if len(parts) == 1:
            return first
        worked = next((part for part in parts if part.example or part.equations), first)
        aliases = {fold(alias): alias for part in parts for alias in (part.name, *part.aliases)}
        merged = replace(
            first,
            aliases=tuple(alias for key, alias in aliases.items() if key != fold(first.name)),
            grade=min((part.grade for part in parts if part.grade is not None), default=None),
            rule=next((part.rule for part in parts if part.rule), ""),
            cues=tuple(dict.fromkeys(cue for part in parts for cue in part.cues)),
            example=worked.example,
            equations=worked.equations,
            mistakes=tuple(mistake for part in parts for mistake in part.mistakes),
            problems=tuple(story for part in parts for story in part.problems),
        )
        texts = (text for part in parts for text in (part.rule, part.example, *part.equations))
        for text in dict.fromkeys(texts):
            if text not in ("", merged.rule, merged.example, *merged.equations):
                cause = f"{first.name!r} is made of several rows and keeps the first's text. Left out: {text!r}"
                self._report(self.concept_places[first.name], "merged", cause)
        return merged
