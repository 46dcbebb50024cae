"""Tables as Excel and WPS save them: CSV, TSV and workbooks."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.files import decode, read_bytes, read_text, write_file

__all__ = ["NoHeaderError", "Row", "Table", "read_sheets", "read_table", "read_text", "write_table", "write_workbook"]

Columns = Mapping[str, Sequence[str]]
"""The columns that a caller knows, each with its other headers, best first: `{"problem": ["question", "题目"]}`."""

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".et", ".ods", ".numbers")
_SEPARATORS = ",\t;，；"
_NO_SEPARATOR = "\x1f"
_ROWS_SEARCHED_FOR_HEADER = 30
_PADDING = " \t\n\r\0\xa0\u3000\u200b\ufeff"
_FORMULA = re.compile(r"['\s]*[=+\-@]")


class Only(list[str]):
    """Headers that the user chose. A column that merely has the caller's own name is then not taken."""


class NoHeaderError(InputError):
    """No row names the columns that are required."""


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: dict[str, str]
    """Every column of the table, without padding; an empty cell is ''."""


@dataclass(frozen=True)
class Table:
    source: str
    """The file, and the sheet if it has any, for messages."""
    columns: list[str]
    """In the file's order: known columns under the caller's names, the others as written."""
    rows: list[Row]
    above: Sequence[tuple[int, str]] = ()
    """The rows above the header that are not empty, with their numbers."""


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook, or the text of a CSV file."""

    source: str
    name: str
    content: str | list[list[str]]
    hidden: bool = False

    def table(
        self,
        columns: Columns,
        required: Sequence[str] = (),
        *,
        max_rows: int = limits.RELATIONS,
        header: bool = True,
        may_repeat: bool = False,
    ) -> Table:
        """See `read_table`. With `may_repeat`, a known header may come again, and is then numbered: `answer (2)`."""
        separator, start, names = self._find_header(columns, required) if header else self._no_header(columns)
        if not may_repeat and (twice := [name for name in columns if f"{name} (2)" in names]):
            raise InputError(f"{self.source}, row {start}: two columns are headed {twice[0]!r}. Rename one.")
        self._refuse_too_long(separator, start, max_rows)
        rows: list[Row] = []
        for number, cells in enumerate(islice(self._records(separator), start, None), start + 1):
            cells = [_unguarded(cell.strip(_PADDING)) for cell in cells]
            if not any(cells):
                continue
            if separator and any(cells[len(names) :]):
                raise InputError(
                    f"{self.source}, row {number}: more cells than the {len(names)} columns. "
                    f"Put quotes around a cell that contains {separator!r}."
                )
            cells += [""] * (len(names) - len(cells))
            names += [""] * (len(cells) - len(names))
            for place in [place for place, name in enumerate(names) if cells[place] and not name]:
                names[place] = f"column {place + 1}"
            rows.append(Row(number, {name: cell for name, cell in zip(names, cells, strict=True) if name}))
        names = [name for name in names if name]
        for row in rows:
            if len(row.cells) < len(names):
                row.cells.update({name: "" for name in names if name not in row.cells})
        top = enumerate(self._top(separator)[: max(0, start - 1)], 1)
        above = [(number, text) for number, cells in top if (text := " ".join(cells).strip(_PADDING))]
        return Table(self.source, names, rows, above)

    def _refuse_too_long(self, separator: str, start: int, max_rows: int) -> None:
        """Counting rows is far quicker than building them."""
        lines = self.content.count("\n") + 1 if isinstance(self.content, str) else len(self.content)
        filled = (cells for cells in islice(self._records(separator), start, None) if "".join(cells).strip(_PADDING))
        if lines > max_rows and any(islice(filled, max_rows, None)):
            raise InputError(f"{self.source} has too many rows: the limit is {max_rows:,}.")

    def _separators(self) -> Sequence[str]:
        if not isinstance(self.content, str):
            return [""]
        hint = _separator_line(self.content)
        return hint[1] if hint else _SEPARATORS

    def _records(self, separator: str, *, strict: bool = True) -> Iterator[list[str]]:
        if not isinstance(self.content, str):
            yield from self.content
            return
        hint = _separator_line(self.content)  # A spreadsheet neither shows nor counts this line.
        lines = (line[0] for line in re.compile(".*\n|.+").finditer(self.content, hint.end() if hint else 0))
        number = 1
        try:
            for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
                yield cells
                number += 1
        except csv.Error as error:
            raise InputError(
                f"{self.source}, row {number}: a quotation mark is out of place or a cell is too long ({error}). "
                'Write a " inside quotes as "".'
            ) from None

    def _top(self, separator: str) -> list[list[str]]:
        top: list[list[str]] = []
        with suppress(InputError):  # This may be the wrong separator; the right one's faults are reported later.
            top.extend(islice(self._records(separator, strict=False), _ROWS_SEARCHED_FOR_HEADER))
        return top

    def _no_header(self, columns: Columns) -> tuple[str, int, list[str]]:
        def fitting_rows(separator: str) -> int:
            return sum(len(cells) == len(columns) for cells in self._top(separator))

        separator = max(self._separators(), key=fitting_rows)
        return _NO_SEPARATOR if separator and len(columns) == 1 else separator, 0, list(columns)

    def _find_header(self, columns: Columns, required: Sequence[str]) -> tuple[str, int, list[str]]:
        """The separator and row that name the most known columns; of equals, the widest and then the first."""
        candidates = [
            (separator, number, column_names(cells, columns))
            for separator in self._separators()
            for number, cells in enumerate(self._top(separator), 1)
            if any(cell.strip(_PADDING) for cell in cells)
        ]
        if not candidates:
            raise NoHeaderError(f"{self.source} is empty.")
        separator, number, names = max(
            candidates,
            key=lambda found: (
                len(set(required) & set(found[2])),
                len(columns.keys() & set(found[2])),
                sum(map(bool, found[2])) > 1,
                -found[1],
                len(found[2]),
            ),
        )
        if missing := [name for name in required if name not in names]:
            wanted = " or ".join(map(repr, dict.fromkeys([missing[0], *columns.get(missing[0], ())])))
            found = ", ".join(repr(name[:30]) for name in names[:12] if name)
            raise NoHeaderError(f"{self.source} has no column headed {wanted}. Row {number} has: {found}.")
        # With one column there is no separator, and a spreadsheet may have left commas unquoted.
        return _NO_SEPARATOR if separator and len(names) == 1 else separator, number, names


def header_key(header: str) -> str:
    """A header without the differences of case, width, spacing and punctuation that people do not mean."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def column_names(cells: list[str], columns: Columns) -> list[str]:
    """The header's cells, with the known ones renamed and the repeated ones numbered."""
    names = [_unguarded(cell.strip(_PADDING)) for cell in cells]
    keys = [header_key(name) for name in names]
    for column, synonyms in columns.items():
        if isinstance(synonyms, Only):
            names = [f"{name} (unused)" if name == column else name for name in names]
        wanted = synonyms if isinstance(synonyms, Only) else [column, *synonyms]
        key = next((key for key in map(header_key, wanted) if key in keys), None)
        names = [column if found == key else name for name, found in zip(names, keys, strict=True)]
    seen: Counter[str] = Counter()
    for place, name in enumerate(names):
        seen[name] += 1
        if name and seen[name] > 1:
            names[place] = f"{name} ({seen[name]})"
    return names


def _separator_line(text: str) -> re.Match[str] | None:
    return re.match(r'"?sep=([^"\n ])"?[,;\t]*\n', text, re.IGNORECASE)


def read_sheets(path: str | Path) -> list[Sheet]:
    """The sheets of a workbook; a CSV file is one sheet, named after the file."""
    path = Path(path)
    content = read_bytes(path)
    if path.suffix.lower() in OTHER_SPREADSHEETS or content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is in a format that is not read, or has a password: save it as .xlsx or CSV.")
    if path.suffix.lower() in WORKBOOK_SUFFIXES or content.startswith(b"PK\x03\x04"):
        from kemrp.core.io import workbooks

        sheets = workbooks.read_sheets(path, content)
        return [Sheet(f"{path}, sheet {name}", name, *sheet) for name, sheet in sheets.items()]
    return [Sheet(str(path), path.stem, decode(content, path))]


def read_table(
    path: str | Path,
    columns: Columns,
    required: Sequence[str] = (),
    *,
    max_rows: int = limits.RELATIONS,
    header: bool = True,
) -> Table:
    """The first sheet that has the `required` columns, without its title and empty rows.

    With `header=False` every row is data, and `columns` names the columns in order.
    """
    failures = []
    for sheet in read_sheets(path):
        try:
            return sheet.table(columns, required, max_rows=max_rows, header=header)
        except NoHeaderError as error:
            failures.append(error)
    raise failures[0] if failures else NoHeaderError(f"{path} is empty.")


def _guarded(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_workbook(path: str | Path, sheets: Mapping[str, Iterable[Sequence[object]]]) -> None:
    """Write each sheet's rows, header first."""
    from kemrp.core.io import workbooks

    def kept(value: object) -> object:
        # A workbook needs no apostrophe against formulas, but our reader removes one, as it must for a re-saved CSV.
        return _guarded(value) if isinstance(value, str) and value.startswith("'") else value

    guarded = {title: ([kept(value) for value in row] for row in rows) for title, rows in sheets.items()}
    write_file(Path(path), workbooks.workbook_bytes(guarded))


def write_table(path: str | Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a workbook, TSV or CSV, by the suffix. Text stays text; numbers stay numbers; None is an empty cell."""
    path = Path(path)
    if path.suffix.lower() in (*OTHER_SPREADSHEETS, ".xlsm"):
        raise InputError(f"Cannot write {path}: use .xlsx or .csv.")
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, {"Sheet1": [columns, *rows]})
        return
    text = io.StringIO()
    text.write("\ufeff")  # Without the mark, Excel reads the file in the system's old code page.
    writer = csv.writer(text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
    writer.writerow(map(_guarded, columns))
    writer.writerows(map(_guarded, row) for row in rows)
    write_file(path, text.getvalue())
