"""Excel workbooks, as rows of text. Imported only when needed, since openpyxl is slow to load."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from kemrp.core.errors import InputError
from kemrp.core.io.files import refuse_oversize

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_576, 256, 32_767
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_sheets(path: Path, content: bytes) -> dict[str, list[list[str]]]:
    """Every sheet by its name, the visible ones first. Empty rows keep their place."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            refuse_oversize(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            return {sheet.title: _rows(path, sheet) for sheet in sheets}
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, XML or openpyxl, each in its own way.
        raise InputError(f"{path} is not a readable workbook ({error}): save it again as .xlsx or CSV.") from None


def _rows(path: Path, sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs record a wrong size.
    rows: list[list[str]] = []
    for cells in sheet.iter_rows():
        if len(rows) == _MOST_ROWS:
            raise InputError(f"{path}, sheet {sheet.title} has too many rows: the limit is {_MOST_ROWS:,}.")
        row = [_shown(cell) for cell in cells[:_MOST_COLUMNS]]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
    return rows


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) in (int, float) and cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    return f"{value:.15g}" if isinstance(value, float) else unescape(str(value))


def workbook_bytes(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """A workbook in which no cell is a formula. The first row of each sheet stays in view."""
    tables = {title: list(rows) for title, rows in sheets.items()}
    for title, rows in tables.items():
        for number, row in enumerate(rows, 1):
            if any(len(_escaped(value)) > _MOST_CHARACTERS for value in row if isinstance(value, str)):
                raise InputError(
                    f"Row {number} of sheet {title} has a cell above Excel's {_MOST_CHARACTERS:,} characters: use CSV."
                )
    book = Workbook(write_only=True)
    for title, rows in tables.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for letter in "ABCDEFGHIJKL":
            sheet.column_dimensions[letter].width = 28
        for row in rows:
            sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _escaped(text: str) -> str:
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _text_cell(sheet: Any, text: str) -> Any:
    if not text:
        return None
    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"
    cell.number_format = "@"  # It stays text after an edit, too.
    return cell
