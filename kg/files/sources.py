"""Every kind of graph file, as tables of concepts and tables of relations."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.tables import (
    OTHER_SPREADSHEETS,
    WORKBOOK_SUFFIXES,
    NoHeaderError,
    Row,
    Sheet,
    Table,
    column_names,
    header_key,
    read_sheets,
    read_text,
)
from kemrp.kg.files.dialect import CONCEPT_HEADERS, MISTAKE_HEADERS, PROBLEM_HEADERS, RELATION_HEADERS, Dialect
from kemrp.kg.files.faults import Fault, Place, did_you_mean, nearest
from kemrp.kg.files.fields import write_list

FORMAT = 1
_ROLES = {"concepts": "concepts", "概念": "concepts", "relations": "relations", "关系": "relations"}
_ROLES |= {"mistakes": "mistakes", "常见错误": "mistakes", "problems": "problems", "例题": "problems"}
# Excel saves UTF-16 as .txt. Unreadable formats are listed too, so that they get an error and are not skipped.
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES, *OTHER_SPREADSHEETS)


@dataclass
class Sources:
    """The tables found so far. Their columns keep the names that `dialect.columns` gives."""

    dialect: Dialect = field(default_factory=Dialect)
    concepts: list[Table] = field(default_factory=list)
    relations: list[Table] = field(default_factory=list)
    mistakes: list[Table] = field(default_factory=list)
    problems: list[Table] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def add(self, path: Path) -> None:
        before = self._count()
        suffix = path.suffix.lower()
        if path.is_dir():
            self._add_folder(path)
        elif suffix in (".json", ".jsonl"):
            self._add_json(path)
        elif suffix in (".graphml", ".xml"):
            self._add_graphml(path)
        else:
            self._add_sheets(read_sheets(path))
        if self._count() == before:
            wanted = "concepts.csv or relations.csv" if path.is_dir() else "concepts or relations"
            reasons = "".join(f" {fault}" for fault in self.faults[-2:] if fault.place.file.startswith(str(path)))
            raise InputError(f"{path} holds no {wanted}.{reasons}")

    def _count(self) -> int:
        return len(self.concepts) + len(self.relations) + len(self.mistakes) + len(self.problems)

    def column(self, name: str) -> str:
        return self.dialect.columns.get(name, name)

    def _add_folder(self, folder: Path) -> None:
        files = graph_files(folder)
        for file in files:
            self.add(file)
        present = {_ROLES[header_key(file.stem)] for file in files}
        missing = [name for name, role in _ROLES.items() if role not in present]
        for file in _tables_in(folder):
            if file not in files and (meant := nearest(file.stem.lower(), missing)):
                cause = f"not read, because of its name.{did_you_mean(meant + file.suffix)}"
                self.faults.append(Fault(Place(str(file)), "misspelt-file", cause))

    def _add_sheets(self, sheets: list[Sheet]) -> None:
        named = {_ROLES.get(header_key(sheet.name)) for sheet in sheets}
        failures = []
        for sheet in sheets:
            own = _ROLES.get(header_key(sheet.name))
            # A sheet with another name is known by its header, unless a rightly named one already has that role.
            roles = [own] if own else [role for role in ("relations", "concepts") if role not in named]
            errors = []
            for role in roles:
                try:
                    self._add_sheet(sheet, role)
                    break
                except NoHeaderError as error:
                    errors.append(error)
            else:
                if own:
                    raise errors[0]
                failures.append(errors[:1])
                if any(sheet.content):
                    self.faults.append(Fault(Place(sheet.source), "unread", "not read as concepts or as relations."))
        if sheets and len(failures) == len(sheets):
            raise InputError(f"{failures[0][0]} For other layouts, see `kemrp kg import --help`.")

    def _add_sheet(self, sheet: Sheet, role: str) -> None:
        if role == "mistakes":
            self.mistakes.append(sheet.table(MISTAKE_HEADERS, ["concept", "right", "wrong"], max_rows=limits.CONCEPTS))
        elif role == "problems":
            self._add_problems(sheet)
        elif not self.dialect.header:
            self.relations.append(_by_position(sheet.table({"1": [], "2": [], "3": []}, header=False)))
        elif role == "relations":
            ends = [self.column("head"), self.column("tail")]
            self.relations.append(sheet.table(self.dialect.headers(RELATION_HEADERS), ends, max_rows=limits.RELATIONS))
        else:
            headers = self.dialect.headers(CONCEPT_HEADERS)
            self.concepts.append(sheet.table(headers, [self.column("name")], max_rows=limits.CONCEPTS))

    def _add_problems(self, sheet: Sheet) -> None:
        """A worksheet of this name may lie beside a graph, which must still load."""
        try:
            table = sheet.table(PROBLEM_HEADERS, ["concept", "problem", "answer"], max_rows=limits.PROBLEMS_IN_FILE)
        except NoHeaderError:
            cause = "not read as the graph's problems, which need the columns concept, problem and answer."
            self.faults.append(Fault(Place(sheet.source), "bad-problem", cause))
            table = Table(sheet.source, [], [])
        self.problems.append(table)

    def add_records(self, source: str, records: Iterable[Mapping[str, Any]]) -> None:
        """A list of objects: relations if they have two ends, else concepts if they have a name or an id."""
        rows = [dict(_flattened(record)) for record in records]
        keys = list(dict.fromkeys(key for row in rows for key in row))
        # `properties.name` also answers to `name`, where that is not taken.
        short = [key.rpartition(".")[2] for key in keys]
        wanted = {*self.dialect.columns.values(), *self.dialect.where}
        counts = Counter(short)
        headers = [
            name if counts[name] == 1 and key not in wanted else key for key, name in zip(keys, short, strict=True)
        ]
        names = column_names(headers, self.dialect.headers(RELATION_HEADERS))
        tables = self.relations
        if not {self.column("head"), self.column("tail")} <= set(names):
            names, tables = column_names(headers, self.dialect.headers(CONCEPT_HEADERS)), self.concepts
            if not {self.column("name"), self.column("id")} & set(names):
                if rows:
                    cause = f"not read: name its head and tail with --column. It has: {', '.join(headers[:12])}."
                    self.faults.append(Fault(Place(source), "unread", cause))
                return
        renamed = dict(zip(keys, names, strict=True))
        cells = ({renamed[key]: value for key, value in row.items()} for row in rows)
        tables.append(Table(source, names, [Row(number, row) for number, row in enumerate(cells, 1)]))

    def _add_json(self, path: Path) -> None:
        text = read_text(path)
        try:
            if path.suffix.lower() == ".jsonl":
                text = (
                    "[" + "\n".join(f"{line}," if line.strip() else "" for line in text.split("\n")).rstrip(",\n") + "]"
                )
            document = json.loads(text)
            for source, items in _lists(path, document):
                if all(isinstance(item, list) and len(item) in (2, 3) for item in items):
                    rows = [dict(zip("123", map(_as_cell, item), strict=False)) for item in items]
                    self.relations.append(_by_position(Table(source, [], [Row(*row) for row in enumerate(rows, 1)])))
                else:
                    self.add_records(source, (item if isinstance(item, dict) else {"": item} for item in items))
        except InputError:
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None

    def _add_graphml(self, path: Path) -> None:
        import warnings
        from xml.etree.ElementTree import ParseError

        import networkx as nx

        text = read_text(path).strip()
        try:
            with warnings.catch_warnings(action="ignore"):  # About attributes with no declared type.
                graph = cast("nx.MultiGraph[str]", nx.parse_graphml(text, force_multigraph=True))
        except (ParseError, nx.NetworkXError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{path} is not valid GraphML: {error}.") from None
        check_format(path, graph.graph)
        if not graph.is_directed():
            cause = "the graph is undirected, so which end of a relation comes first is not known."
            self.faults.append(Fault(Place(str(path)), "undirected", cause))
        node_default, edge_default = graph.graph.get("node_default", {}), graph.graph.get("edge_default", {})
        self.add_records(
            f"{path}, nodes", (node_default | data | {"id": node} for node, data in graph.nodes(data=True))
        )
        # The library groups edges by their head; numbered edges go back to the file's order.
        edges = sorted(graph.edges(keys=True, data=True), key=lambda edge: edge[2] if isinstance(edge[2], int) else 0)
        self.add_records(
            f"{path}, edges", (edge_default | data | {"head": head, "tail": tail} for head, tail, _, data in edges)
        )


def _tables_in(folder: Path) -> list[Path]:
    """Without the lock files and hidden copies that Excel, WPS and macOS leave there."""
    try:
        files = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    return [file for file in files if file.suffix.lower() in _TABLE_SUFFIXES and not file.name.startswith(("~", "."))]


def graph_files(folder: Path) -> list[Path]:
    """The files in a folder that make up its graph."""
    found: dict[str, Path] = {}
    for file in _tables_in(folder):
        role = _ROLES.get(header_key(file.stem))
        if role and found.setdefault(role, file) != file:
            raise InputError(f"{folder} has both {found[role].name} and {file.name}: keep one of them there.")
    return list(found.values())


def _by_position(table: Table) -> Table:
    """Three columns are head, relation and tail; two are head and tail."""
    names = ["head", "relation", "tail"] if any(row.cells.get("3") for row in table.rows) else ["head", "tail"]
    rows = [Row(row.number, dict(zip(names, row.cells.values(), strict=False))) for row in table.rows]
    return Table(table.source, names, rows)


def _lists(path: Path, document: object) -> list[tuple[str, list[Any]]]:
    if not isinstance(document, dict):
        return [(str(path), document)] if isinstance(document, list) and document else []
    check_format(path, document.get("graph"))
    return [(f"{path}, {key}", items) for key, items in document.items() if isinstance(items, list) and items]


def check_format(source: object, about: object) -> None:
    if isinstance(about, dict) and (version := about.get("kemrp_format")) not in (None, FORMAT, str(FORMAT)):
        raise InputError(f"{source} is in format {version!r}, and this KEMRP reads format {FORMAT}: upgrade KEMRP.")


def _flattened(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", _as_cell(value)


def _as_cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return write_list(str(item) for item in value if item is not None)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()
