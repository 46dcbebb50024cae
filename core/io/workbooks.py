"""Excel workbooks, as rows of text. Imported only when needed, since openpyxl is slow to load."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.properties import PageSetupProperties

from kemrp.core.errors import InputError
from kemrp.core.io.files import refuse_oversize

_MOST_ROWS = 1_048_576
"""Excel's limit for a sheet."""
_MOST_CHARACTERS = 32_767
"""Excel's limit for a cell."""
_MOST_COLUMNS = 256
"""Columns further right are not read."""
_ROWS_MEASURED = 1000
"""Only this many rows are measured for widths and heights, so that a long sheet is written quickly."""
_WIDEST_COLUMN = 40
"""In characters. Longer text wraps."""
_LINE_HEIGHT = 15
"""In points, as Excel's default row."""
_TALLEST_ROW = 409
"""In points: Excel's limit."""
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_NO_VALUE = re.compile(rb"</f>\s*(?:<v ?/>|<v></v>)?\s*</c>")
_RAISED = re.compile(rb'("superscript" ?/>(?:<[^t>][^>]*>){0,20}<t(?: [^>]*)?>)(?!(?:st|nd|rd|th)<)([^<]+)')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_sheets(path: Path, content: bytes) -> dict[str, tuple[list[list[str]], bool]]:
    """Every sheet by its name, and whether it is hidden; the visible ones first. Empty rows keep their place."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            refuse_oversize(path, sum(member.file_size for member in archive.infolist()))
            parts = {name: archive.read(name) for name in archive.namelist()}
        has_formulas = any(map(_NO_VALUE.search, parts.values()))
        if any(b"superscript" in part for part in parts.values()):
            content = _with_powers(parts)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            formulas = load_workbook(io.BytesIO(content), read_only=True) if has_formulas else None
            sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            return {
                sheet.title: (_rows(path, sheet, formulas and formulas[sheet.title]), sheet.sheet_state != "visible")
                for sheet in sheets
            }
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, XML or openpyxl, each in its own way.
        raise InputError(f"{path} is not a readable workbook ({error}): save it again as .xlsx or CSV.") from None


def _with_powers(parts: Mapping[str, bytes]) -> bytes:
    """The workbook with 5² written as 5^(2). When openpyxl reads row by row, it drops the raising and leaves 52."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            powers = _RAISED.sub(lambda run: run[1] + (b"^%b" if run[2].isdigit() else b"^(%b)") % run[2], part)
            archive.writestr(name, powers)
    return content.getvalue()


def _rows(path: Path, sheet: Any, formulas: Any) -> list[list[str]]:
    """A formula whose value was never stored is given as it was typed."""
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()  # Some programs record a wrong size.
    typed = formulas.iter_rows(values_only=True) if formulas else iter(())
    rows: list[list[str]] = []
    for cells in sheet.iter_rows():
        if len(rows) == _MOST_ROWS:
            raise InputError(f"{path}, sheet {sheet.title} has too many rows: the limit is {_MOST_ROWS:,}.")
        pairs = zip_longest(cells[:_MOST_COLUMNS], next(typed, ())[: len(cells[:_MOST_COLUMNS])])
        row = [
            str(text or "") if cell.value is None and cell.data_type != "str" else _shown(cell) for cell, text in pairs
        ]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
    return rows


def _shown(cell: Any) -> str:
    """As the spreadsheet shows it, except that a number keeps all its digits."""
    value, form = cell.value, cell.number_format or ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, time | timedelta):
        return _clock(value, form)
    if type(value) not in (int, float):
        return "" if value is None else unescape(str(value))
    if found := re.search(r'[0#?](?:_.)?((?:\\.|"[^"]*"| )+)$', form.partition(";")[0]):  # A unit that is only text.
        return f"{value:.15g}" + re.sub(r'["\\]', "", found[1]).rstrip()
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", form):  # Quotes and these three signs make a character mere text.
        return f"{value * 100:.15g}%"
    if found := re.search(r"[?#]/(\?+)", form):
        return str(Fraction(value).limit_denominator(10 ** len(found[1]) - 1))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _clock(value: time | timedelta, form: str) -> str:
    seconds = (
        value.total_seconds() if isinstance(value, timedelta) else (value.hour * 60 + value.minute) * 60 + value.second
    )
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if "h" not in form.lower():
        return f"{hours * 60 + minutes}:{seconds:02}"
    rest = f":{minutes:02}"
    if seconds or "s" in form.lower():
        rest += f":{seconds:02}"
    if "AM/PM" in form.upper():
        return f"{hours % 12 or 12}{rest} {'PM' if hours >= 12 else 'AM'}"
    return f"{hours}{rest}"


def workbook_bytes(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """A workbook in which no cell is a formula. A sheet's first row stays in view, and prints on every page."""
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
        longest = (max(max(_line_widths(cell)) for cell in column) for column in zip_longest(*rows[:_ROWS_MEASURED]))
        widths = [min(length + 2, _WIDEST_COLUMN) for length in longest]
        for number, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        for number, row in enumerate(rows[:_ROWS_MEASURED], 1):  # LibreOffice would print each as one line.
            cells = zip(row, widths, strict=False)
            lines = max(
                (sum(each // (width - 1) + 1 for each in _line_widths(cell)) for cell, width in cells), default=1
            )
            sheet.row_dimensions[number].height = min(lines * _LINE_HEIGHT, _TALLEST_ROW)
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        sheet.print_title_rows, sheet.print_options.gridLines = "1:1", True
        for row in rows:
            sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _line_widths(cell: object) -> list[int]:
    """The width of each line of the cell. A Chinese character counts as two."""
    return [len(line.encode("gb18030", "replace")) for line in str(cell).split("\n")]


def _escaped(text: str) -> str:
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _text_cell(sheet: Any, text: str) -> Any:
    if not text:
        return None
    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"
    cell.number_format = "@"  # It stays text after an edit, too.
    cell.alignment = _WRAPPED
    return cell
