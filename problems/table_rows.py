"""The rows of a teacher's tables: every sheet is read, and what is no problem is listed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kemrp.core import limits
from kemrp.core.io.tables import Columns, NoHeaderError, Row, Table, header_key, read_sheets

_STORIES = {"body", "story", "context", "passage", "stem", "材料", "题干", "已知条件"}
_TOTAL = re.compile(r"(?:grand |sub)?totals?(?: marks| points)?[:：]?|合计|总计|总分|小计", re.IGNORECASE)
_IS_A_NUMBER = re.compile(r"(?:q|第)? ?\d+[a-h]?[.)题]?", re.IGNORECASE)

Passed = list[tuple[str, str]]
"""What was passed over: its place, and its text."""


def tables_in(path: Path, columns: Columns, required: Sequence[str], passed: Passed) -> Iterator[Table]:
    failures, sheets = list[NoHeaderError](), read_sheets(path)
    for sheet in sheets:
        try:
            if sheet.hidden and len(failures) < sheets.index(sheet):
                raise NoHeaderError(f"{sheet.source} is hidden.")
            yield sheet.table(columns, required, max_rows=limits.PROBLEMS_IN_FILE)
        except NoHeaderError as error:
            failures.append(error)
            if any(map(any, sheet.content)):
                passed.append((sheet.source, "(a hidden sheet, or one with no column of problems)"))
    if len(failures) == len(sheets):
        raise failures[0] if failures else NoHeaderError(f"{path} is empty.")


def problem_rows(table: Table, columns: Columns, passed: Passed) -> Iterator[Row]:
    """With the whole problem under `problem`, wherever the table keeps it."""
    names = {header_key(name) for name in ("problem", *columns["problem"])}
    others = [name for name in table.columns if name not in columns]
    stories = [name for name in others if header_key(name) in _STORIES]
    text = next((name for name in others if header_key(name) in names and name not in stories), None)
    is_numbered = text and all(_IS_A_NUMBER.fullmatch(row.cells["problem"] or "0") for row in table.rows)
    passed += [(f"{table.source}, row {number}", line) for number, line in table.above]
    unread = [name for name in others if name not in stories and not (is_numbered and name == text)]
    if unread:
        passed.append((table.source, f"(the columns {', '.join(unread)})"))
    for number, cells in table.rows:
        if is_numbered and text:  # Its column `Question` holds the questions' numbers.
            cells = cells | {"problem": cells[text], "id": cells.get("id") or cells["problem"].rstrip(".)")}
        filled = [cell for cell in cells.values() if cell]
        if whole := re.fullmatch(r"(\d+)\.0", cells.get("id", "")):  # A column with a gap may be saved as decimals.
            cells = cells | {"id": whole[1]}
        if _TOTAL.fullmatch(cells["problem"] or filled[0]) or not re.search(r"\w", "".join(filled)):
            passed.append((f"{table.source}, row {number}", " | ".join(filled)))
        else:
            yield Row(number, cells | {"problem": " ".join(filter(None, map(cells.get, (*stories, "problem"))))})
