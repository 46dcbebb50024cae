"""Problems from a user's own file: text, CSV, workbook or JSON lines. The forms are in docs/datasets.md."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.files import read_text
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
from kemrp.maths.answers.grading import clean_gold, grade, parse_options
from kemrp.problems.typed_text import split_problems

__all__ = ["BadRow", "Problem", "read_problems", "read_rows"]

_LETTERS = "abcdefgh"
COLUMNS = {
    "problem": [
        "question",
        "problems",
        "questions",
        "题目",
        "问题",
        "题干",
        "raw_text",
        "original_text",
        "text",
        "input",
    ],
    "gold": [
        "correct answer",
        "answer",
        "answers",
        "答案",
        "正确答案",
        "参考答案",
        "标准答案",
        "ans",
        "target",
        "correct",
    ],
    "id": ["idx", "no", "number", "编号", "序号", "题号"],
    "options": ["choices", "选项"],
    "topic": ["category", "知识点", "考点", "examination_point", "type", "类型"],
} | {f"option {letter}": [letter, f"选项{letter}"] for letter in _LETTERS}
_TABLES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *OTHER_SPREADSHEETS)
_JSON = (".json", ".jsonl", ".ndjson")
_DOCUMENTS = (".doc", ".docx", ".pdf", ".rtf", ".wps", ".odt", ".parquet")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_MOST_ROWS = limits.PROBLEMS_IN_FILE
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_SPOILED = {
    rf"\d{{4}}([-/])\d\d?\1\d\d?|\d\d?/\d\d?/\d{{4}}|\d\d?-{_MONTH}(?:-\d+)?|{_MONTH}-\d\d?|\d\d?月\d\d?日": (
        "is a date, which a spreadsheet may have made of a fraction: type it again in a cell formatted as text"
    ),
    r"#[A-Z/0]+[!?]?|#+": "is a spreadsheet's error",
    r"-?\d[\d. ]*,(?:\d\d?|\d{4,}) ?%?|-?0,\d+": "may be one number or two: write 3.5 for a decimal, or 3, 5 for two",
}
_LINES_A_PROBLEM = 10

log = logging.getLogger(__name__)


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


class Record(NamedTuple):
    place: str
    fields: Mapping[str, Any]
    fault: str = ""
    from_table: bool = False


def read_problems(path: str | Path, need_gold: bool = True) -> list[Problem]:
    """Every problem of the file, or an error that names the first bad row."""
    rows = read_rows(path, need_gold)
    if bad := [row for row in rows if isinstance(row, BadRow)]:
        raise InputError(bad[0].error + (f" In all, {len(bad):,} rows are bad." if len(bad) > 1 else ""))
    return [row for row in rows if isinstance(row, Problem)]


def read_rows(path: str | Path, need_gold: bool = True) -> list[Problem | BadRow]:
    """Like `read_problems`, but a bad row keeps its place, so that the caller can go on past it."""
    rows: list[Problem | BadRow] = []
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for position, (place, fields, fault, from_table) in enumerate(_problem_records(Path(path), need_gold), 1):
        identifier = label = _text(fields.get("id")) or str(position)
        while identifier in taken:
            repeats[label] += 1
            identifier = f"{label} ({repeats[label] + 1})"
        taken.add(identifier)
        try:
            if fault:
                raise InputError(fault)
            rows.append(_problem(identifier, fields, need_gold, from_table))
        except InputError as error:
            text = _text(fields.get("problem"))[: limits.PROBLEM_CHARACTERS]
            rows.append(BadRow(identifier, text, f"{place}: {error}"))
    if not rows:
        raise InputError(f"{path} holds no problems.")
    return rows


def _problem_records(path: Path, need_gold: bool) -> Iterator[Record]:
    required = ["problem", "gold"] if need_gold else ["problem"]
    if path.suffix.lower() in (*_TABLES, *_JSON, *_DOCUMENTS):
        return read_records(path, COLUMNS, required)
    text = read_text(path)
    if _JSON_START.match(text):
        return _json_records(text, path, COLUMNS)
    if need_gold or "\t" in text[:10_000]:
        with suppress(NoHeaderError):  # Excel's "Unicode text" is a table too.
            return _table_records(Sheet(str(path), path.stem, text).table(COLUMNS, required, max_rows=_MOST_ROWS))
    if need_gold:
        raise InputError(f"{path} has no answers: use a table or JSON lines with 'problem' and 'answer'.")
    lines = filled_lines(text, path, _LINES_A_PROBLEM)
    typed = split_problems(lines)
    refuse_too_many(len(typed), path)
    if typed and typed[0].line > lines[0][0]:
        log.info("%s: the problems begin on line %d; the text above is taken as a title.", path, typed[0].line)
    return (Record(f"{path}, line {each.line}", {"id": each.label, "problem": "\n".join(each.lines)}) for each in typed)


def read_records(path: Path, columns: Columns, required: Sequence[str]) -> Iterator[Record]:
    """The rows of a table or of a JSON file, with known fields under the names in `columns`."""
    if path.suffix.lower() in _DOCUMENTS:
        raise InputError(f"{path} is in a format that is not read: save it as text, CSV, .xlsx or JSON lines.")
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
    for place, fields, fault in json_rows(text, path):
        yield Record(f"{path}, {place}", dict(zip(names(tuple(fields)), fields.values(), strict=True)), fault)


def _text(value: object) -> str:
    return "" if value is None else str(value).strip().encode(errors="replace").decode()


def _problem(identifier: str, fields: Mapping[str, Any], need_gold: bool, from_table: bool) -> Problem:
    if "problem" not in fields:
        raise InputError("There is no field named 'problem' or 'question'.")
    text = clean_problem("" if fields["problem"] is None else fields["problem"])
    text = clean_problem(text.replace("\xa0", " ").replace("\0", ""))  # Web pages and exports leave these.
    options = read_options(fields.get("options") or {each: fields.get(f"option {each}") for each in _LETTERS})
    try:
        gold = _gold(fields.get("gold"), options)
        if from_table:
            refuse_spoiled(gold)
    except InputError:
        if need_gold:
            raise
        gold = ""
    problem = Problem(identifier, text, gold, options, _text(fields.get("topic")))
    clean_problem(problem.question)
    return problem


def read_options(given: object) -> dict[str, str]:
    """Options by letter, from a mapping, a list, or one text with labels or with `|` between them."""
    if isinstance(given, dict):
        options = {str(letter).strip().lower(): _text(text) for letter, text in given.items() if _text(text)}
    else:
        text = "\n".join(map(_text, given)) if isinstance(given, list) else _text(given)
        if len(text) > limits.PROBLEM_CHARACTERS:
            raise InputError(f"The options are too long: the limit is {limits.PROBLEM_CHARACTERS:,} characters.")
        labelled = re.sub(r"(?<![^\s,;，；])[(（]?([A-Ha-h])(?:[．、）：]|[.:](?!m\b))", r" \1) ", text)
        options = parse_options(labelled)
        options = {letter: option.rstrip("，；") for letter, option in options.items()}
        if len(options) < 2:
            parts = [part.strip() for part in re.split(r"[|\n]", text) if part.strip()]
            options = dict(zip(_LETTERS + "?", parts, strict=False))
    if len(options) == 1 or not options.keys() <= set(_LETTERS):
        raise InputError("The options cannot be read: write two to eight, as `a) 12, b) 15` or `12 | 15`.")
    return options


def _gold(value: object, options: Mapping[str, str]) -> str:
    if not _text(value):
        raise InputError("The answer is missing.")
    gold = _text(clean_gold(value.rpartition("#### ")[2] if isinstance(value, str) else value))
    if options:
        letters = [letter for letter in options if grade(gold, letter, options)]
        if not letters:
            raise InputError(f"The answer {gold[:40]!r} is none of the options.")
        return gold.lower() if gold.lower() in options else letters[0]
    if not grade(gold, gold):
        raise InputError(f"The answer {gold[:40]!r} cannot be graded: give the final value alone.")
    return gold


def refuse_spoiled(gold: str) -> None:
    """What a spreadsheet has changed, or written in its own locale, would otherwise be graded as other numbers."""
    for pattern, fault in _SPOILED.items():
        if re.fullmatch(pattern, gold[:100], re.IGNORECASE):
            raise InputError(f"The answer {gold[:40]!r} {fault}.")
