"""Problems from a user's own file: text, CSV, workbook or JSON lines. See docs/reference/files.md."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.files import read_bytes, read_text
from kemrp.core.io.json_rows import filled_lines, json_rows, refuse_too_many
from kemrp.core.io.tables import (
    OTHER_SPREADSHEETS,
    WORKBOOK_SUFFIXES,
    Columns,
    NoHeaderError,
    Sheet,
    Table,
    column_names,
    read_table,
)
from kemrp.core.problem import clean_problem
from kemrp.problems.blocks import FIGURE, Block, Document
from kemrp.problems.documents.text import text_blocks
from kemrp.problems.fields import COLUMNS, LETTERS, as_text, columns_with, read_key, read_options, refuse_spoiled
from kemrp.problems.flags import Flag
from kemrp.problems.structure.finding import find_problems
from kemrp.problems.table_rows import Passed, problem_rows, tables_in

if TYPE_CHECKING:
    from kemrp.problems.documents.pictures import ImageReaderLoader

__all__ = ["BadRow", "Problem", "read_problems", "read_rows"]

_TABLES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *OTHER_SPREADSHEETS)
_JSON = (".json", ".jsonl", ".ndjson")
_DOCUMENTS = (".docx", ".pdf", ".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
_NOT_READ = (".doc", ".rtf", ".wps", ".odt", ".heic", ".parquet")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_MOST_ROWS = limits.PROBLEMS_IN_FILE
_MARKDOWN = (".md", ".markdown")
_LINES_PER_PROBLEM = 10


@dataclass(frozen=True)
class Problem:
    id: str
    """Unique in its file or split."""
    text: str
    gold: str = ""
    """The right answer, or with options its letter; empty when the file gives none."""
    options: dict[str, str] = field(default_factory=dict)
    """Each option by its lower-case letter."""
    topic: str = ""
    key: str = field(default="", compare=False)
    """The answer as it was written."""
    key_fault: str = field(default="", compare=False)
    """Why there is a key but no `gold`."""
    capitals: bool = field(default=False, compare=False)
    """Whether its author wrote the options' letters as capitals."""
    solution: str = field(default="", compare=False)
    """The author's worked solution, for marking. No method may see it."""
    form: str = field(default="", compare=False)
    """The form that the answer must have, where the author names it."""
    points: str = field(default="", compare=False)
    """As written: one number, or one for each part."""
    flags: tuple[Flag, ...] = field(default=(), compare=False)
    """What the reading of its document was not sure of. `parts.flags_of` adds what its text shows."""
    accepted: bool = field(default=False, compare=False)
    """Whether a person has taken it as it was read, in spite of its flags."""

    @property
    def as_written(self) -> str:
        """The question, with the author's own letters."""
        options = (f"({letter.upper() if self.capitals else letter}) {text}" for letter, text in self.options.items())
        return "\n".join([self.text, *options])

    @property
    def question(self) -> str:
        """All that a method may see."""
        return "\n".join([self.text, *(f"({letter}) {text}" for letter, text in self.options.items())])


@dataclass(frozen=True)
class BadRow:
    id: str
    text: str
    """The problem as far as it could be read."""
    error: str
    """One line that names the file, the row and the cause."""


class Source(NamedTuple):
    """A problem's piece of its file, to show beside what was read."""

    text: str
    picture: bytes | None = None
    """A PNG of its part of the page, for a PDF or a photo."""


@dataclass
class Reading:
    rows: list[Problem | BadRow] = field(default_factory=list)
    passed: Passed = field(default_factory=list)
    read_by: str = ""
    """What read the pictures, if there were any."""
    document: Document = field(default_factory=Document, repr=False)
    blocks: dict[str, Sequence[Block]] = field(default_factory=dict, repr=False)
    """By a row's id, the blocks of the document that it comes from."""

    def source_of(self, row: Problem | BadRow) -> Source:
        if not (blocks := self.blocks.get(row.id)):
            return Source(row.as_written if isinstance(row, Problem) else row.text)
        text = "\n".join(block.source or block.text or FIGURE for block in blocks)
        regions = [region for block in blocks for region in block.regions]
        if not (regions and self.document.picture_of):
            return Source(text)
        from kemrp.problems.documents.pages.pieces import piece_of_page

        return Source(text, piece_of_page(regions, self.document.picture_of))


class Record(NamedTuple):
    place: str
    fields: Mapping[str, Any]
    fault: str = ""
    from_table: bool = False
    flags: tuple[Flag, ...] = ()
    blocks: Sequence[Block] = ()


def read_problems(path: str | Path, need_gold: bool = True, chosen: Mapping[str, str] | None = None) -> list[Problem]:
    """Every problem of the file, or an error that names the first bad row."""
    rows = read_file(Path(path), need_gold, chosen=chosen).rows
    if bad := [row for row in rows if isinstance(row, BadRow)]:
        raise InputError(bad[0].error + (f" In all, {len(bad):,} rows are bad." if len(bad) > 1 else ""))
    return [row for row in rows if isinstance(row, Problem)]


def read_rows(path: str | Path, need_gold: bool = True) -> list[Problem | BadRow]:
    """Like `read_problems`, but a bad row keeps its place, so that the caller can go on past it."""
    return read_file(Path(path), need_gold).rows


def read_file(
    path: Path,
    need_gold: bool = False,
    image_reader: "ImageReaderLoader | None" = None,
    chosen: Mapping[str, str] | None = None,
) -> Reading:
    """The rows, with all that was passed over. `image_reader` may offer a chat model to read pictures.

    `chosen` gives the file's column for a field, where the usual headers do not find it.
    """
    reading = Reading()
    records = list(_problem_records(path, need_gold, reading, image_reader, columns_with(chosen or {})))
    reading.rows = rows_of(records, need_gold)
    reading.blocks = {row.id: each.blocks for row, each in zip(reading.rows, records, strict=True) if each.blocks}
    if not reading.rows:
        raise InputError(f"{path} holds no problems.")
    return reading


def rows_of(records: Iterable[Record], need_gold: bool = False) -> list[Problem | BadRow]:
    rows: list[Problem | BadRow] = []
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for position, (place, fields, fault, from_table, flags, _) in enumerate(records, 1):
        refuse_too_many(position, place)
        identifier = label = as_text(fields.get("id")) or str(position)
        while identifier in taken:
            repeats[label] += 1
            identifier = f"{label} ({repeats[label] + 1})"
        taken.add(identifier)
        try:
            if fault:
                raise InputError(fault)
            problem = _problem(identifier, fields, need_gold, from_table)
            rows.append(replace(problem, flags=flags) if flags else problem)
        except InputError as error:
            text = as_text(fields.get("problem"))[: limits.PROBLEM_CHARACTERS]
            rows.append(BadRow(identifier, text, f"{place}: {error}"))
    return rows


def _problem_records(
    path: Path, need_gold: bool, reading: Reading, image_reader: "ImageReaderLoader | None", columns: Columns
) -> Iterable[Record]:
    required, suffix = ["problem", "gold"] if need_gold else ["problem"], path.suffix.lower()
    if suffix in (*_JSON, *_NOT_READ) or (need_gold and suffix in _DOCUMENTS):
        return read_records(path, columns, required)
    if suffix in _TABLES:
        try:
            tables = list(tables_in(path, columns, required, reading.passed))
        except NoHeaderError as error:
            try:  # Its solutions may end in their answers.
                tables = list(tables_in(path, columns, ["problem", "solution"], reading.passed))
            except NoHeaderError:
                raise error from None
        return _sheet_records(tables, reading.passed)
    if suffix in _DOCUMENTS:
        return _document_records(path, _read_document(path, image_reader), reading)
    text = read_text(path)
    if _JSON_START.match(text):
        return _json_records(text, path, columns)
    if need_gold or "\t" in text[:10_000]:
        with suppress(NoHeaderError):  # Excel's "Unicode text" is a table too.
            table = Sheet(str(path), path.stem, text).table(columns, required, max_rows=_MOST_ROWS)
            if len(table.columns) > 1 or need_gold:
                return _sheet_records([table], reading.passed)
    if need_gold:
        raise InputError(f"{path} has no answers: use a table or JSON lines with 'problem' and 'answer'.")
    lines = filled_lines(text, path, _LINES_PER_PROBLEM)
    return _document_records(path, Document(text_blocks(text, lines, suffix in _MARKDOWN)), reading)


def _read_document(path: Path, image_reader: "ImageReaderLoader | None") -> Document:
    content = read_bytes(path)
    if path.suffix.lower() == ".docx":
        from kemrp.problems.documents.word.reader import read_word

        return Document(read_word(path, content))
    from kemrp.problems.documents.pdf.reader import read_pdf  # Their libraries are slow to load.
    from kemrp.problems.documents.pictures import PictureReader, read_picture

    return (read_pdf if path.suffix.lower() == ".pdf" else read_picture)(path, content, PictureReader(image_reader))


def _document_records(path: Path, document: Document, reading: Reading) -> Iterator[Record]:
    found = find_problems(document.blocks, is_typed=path.suffix.lower() not in (*_DOCUMENTS, *_MARKDOWN))
    refuse_too_many(len(found.problems), path)
    reading.document, reading.read_by = document, document.read_by
    reading.passed += [(f"{path}, {block.place}", block.text.replace("\t", "  ")) for block in found.passed]
    for each in found.problems:
        fields = {
            "id": each.label,
            "problem": each.plain_text,
            "gold": each.key,
            "solution": each.solution,
            "points": each.points,
        }
        flags = tuple(dict.fromkeys(each.flags))
        yield Record(f"{path}, {each.as_read[0].place}", fields, flags=flags, blocks=[*each.shared, *each.as_read])


def _sheet_records(tables: Sequence[Table], passed: Passed) -> Iterator[Record]:
    for table in tables:
        for number, cells in problem_rows(table, COLUMNS, passed):
            yield Record(f"{table.source}, row {number}", cells, from_table=True)


def read_records(path: Path, columns: Columns, required: Sequence[str]) -> Iterator[Record]:
    """The rows of a table or of a JSON file, with known fields under the names in `columns`."""
    if path.suffix.lower() in _NOT_READ:
        raise InputError(f"{path} is in a format that is not read: save it as .docx, PDF, JPEG, text, CSV or .xlsx.")
    if path.suffix.lower() in _DOCUMENTS:
        raise InputError(f"{path} is in a format that is not read here: save it as CSV, .xlsx or JSON lines.")
    if path.suffix.lower() in _TABLES:
        return _table_records(read_table(path, columns, required, max_rows=_MOST_ROWS))
    text = read_text(path)
    if path.suffix.lower() in _JSON or _JSON_START.match(text):
        return _json_records(text, path, columns)
    return _table_records(Sheet(str(path), path.stem, text).table(columns, required, max_rows=_MOST_ROWS))


def _table_records(table: Table) -> Iterator[Record]:
    return (Record(f"{table.source}, row {row.number}", row.cells, from_table=True) for row in table.rows)


def _json_records(text: str, path: Path, columns: Columns) -> Iterator[Record]:
    names = cache(lambda keys: column_names(list(keys), columns))
    is_nested = any("." in header for headers in columns.values() for header in headers)
    for place, fields, fault in json_rows(text, path):
        inner = ((key, value) for key, value in fields.items() if is_nested and isinstance(value, dict))
        fields = fields | {f"{key}.{name}": each for key, value in inner for name, each in value.items()}
        yield Record(f"{path}, {place}", dict(zip(names(tuple(fields)), fields.values(), strict=True)), fault)


def _problem(identifier: str, fields: Mapping[str, Any], need_gold: bool, from_table: bool) -> Problem:
    if "problem" not in fields:
        raise InputError("There is no field named 'problem' or 'question'.")
    text = clean_problem("" if fields["problem"] is None else fields["problem"])
    text = clean_problem(text.replace("\xa0", " ").replace("\0", ""))  # Web pages and exports leave these.
    options = read_options(fields.get("options") or {each: fields.get(f"option {each}") for each in LETTERS})
    is_in_solution = "gold" not in fields and re.search(r"####|\\boxed", as_text(fields.get("solution")))
    given = fields.get("solution" if is_in_solution else "gold")
    key, fault = as_text(given), ""
    try:
        gold = read_key(given, options)
        if from_table:
            refuse_spoiled(gold)
    except InputError as error:
        if need_gold:
            raise
        gold, fault = "", str(error) if key else ""
    labels = as_text(fields.get("options"))
    capitals = not re.match(r"\W*a\b", labels) and bool(re.match(r"\W*A\b", labels) or not labels or key.isupper())
    solution = fields.get("solution") or (key if re.search(r"####|\d ?[-+*/×÷x] ?\(?\d[^=]*= ?\$?\d", key) else "")
    solution = "\n".join(map(as_text, solution if isinstance(solution, list) else [solution]))
    topic, key = as_text(fields.get("topic")), key if fault or options else gold
    form, points = as_text(fields.get("form")), as_text(fields.get("points"))
    problem = Problem(identifier, text, gold, options, topic, key, fault, capitals, solution, form, points)
    clean_problem(problem.question)
    return problem
