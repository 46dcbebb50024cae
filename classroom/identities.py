"""Who wrote each row of a class file, and when."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from dateutil import parser

from kemrp.classroom.columns import Role, role_of
from kemrp.core.io.tables import Row, Table

_GIVEN_NAME = re.compile("first|given|forename|^名字?$", re.IGNORECASE)
_FAMILY_NAME = re.compile("last|family|surname|^姓氏?$", re.IGNORECASE)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


class Author(NamedTuple):
    name: str
    id: str = ""
    """The pupil's ID, or else their email address, as it was written."""
    group: str = ""
    time: str | None = None
    """None where the file has no column of times, and so does not come from a form."""


class Authors:
    """The columns that say who wrote a row, chosen from those that hold no answer."""

    def __init__(self, table: Table, others: Sequence[str], has_row_for_each_answer: bool) -> None:
        self._table, self._carries_down = table, has_row_for_each_answer
        self._values = {name: {row.cells[name] for row in table.rows} - {"", "anonymous"} for name in others}
        times = self._with_role("time")
        self._time = times[-1] if times else None  # A form's end comes after its start.
        self._ids = [name for name in self._with_role("id") if not self._counts_rows(name)] + self._with_role("email")
        self._groups = self._with_role("group")
        self.names = self._name_columns()

    def of_rows(self) -> Iterator[tuple[Author, Row]]:
        """With a row for each answer, a pupil is often named only on the first of their rows."""
        last = Author("")
        for row in self._table.rows:
            halves = [row.cells[name] for name in self.names if row.cells[name]]
            name = " ".join(("" if re.fullmatch(r"[\u3400-\u9fff]+", "".join(halves)) else " ").join(halves).split())
            author = Author(name, self._first_filled(row, self._ids), self._first_filled(row, self._groups))
            if self._carries_down and not author.id and name in ("", last.name):
                author = last
            last = author
            yield author._replace(time=row.cells[self._time] if self._time else None), row

    def _first_filled(self, row: Row, columns: list[str]) -> str:
        return next((row.cells[name] for name in columns if row.cells[name] in self._values[name]), "")

    def _with_role(self, role: Role | None) -> list[str]:
        return [name for name, values in self._values.items() if values and self._role(name) == role]

    def _role(self, column: str) -> Role | None:
        role = role_of(column)
        holds_addresses = role in (None, "name") and all(map(_EMAIL.fullmatch, self._values[column]))
        return "email" if holds_addresses else role

    def _counts_rows(self, column: str) -> bool:
        """A form numbers its submissions under `ID`, and a database its rows."""
        is_bare = column.casefold() in ("id", "编号") or bool(re.search("response|submission", column, re.IGNORECASE))
        is_unique = len(self._values[column]) == len(self._table.rows)
        return is_bare and is_unique and (self._time is not None or self._carries_down)

    def _name_columns(self) -> list[str]:
        """A form may have a column for the account's name beside its own question for it."""
        named = self._with_role("name")
        given, family = ([name for name in named if half.search(name)] for half in (_GIVEN_NAME, _FAMILY_NAME))
        if family and not given and "Name" in named and len(named) == 2:
            given = ["Name"]
        if given and family and given[0] != family[0]:
            is_chinese = not "".join(self._values[family[0]]).isascii() and not family[0].isascii()
            return [family[0], given[0]] if is_chinese else [given[0], family[0]]
        first = [name for name in self._with_role(None) if name in self._table.columns[:2]]
        named = named or sorted(first, key=lambda name: any(map(str.isdigit, "".join(self._values[name]))))[:1]
        return [max(named, key=lambda name: len(self._values[name]))] if named else []


def is_earlier(time: str, other: str) -> bool:
    """True only if it is so whether the day or the month comes first. Otherwise the order of the rows decides."""
    try:
        return all(_moment(time, day_first) < _moment(other, day_first) for day_first in (False, True))
    except (ValueError, OverflowError):
        return False


def _moment(time: str, day_first: bool) -> datetime:
    time = re.sub(r"([上下])午 ?([\d:]+)", lambda found: f"{found[2]} {'AM' if found[1] == '上' else 'PM'}", time[:60])
    time = re.sub("[年月]", "/", re.sub(r"日|星期.", " ", time))
    return parser.parse(time, dayfirst=day_first and not re.match(r"\d{4}", time), ignoretz=True)
