"""Single problems that were solved on the page, each with the conversation about it."""

import secrets
from sqlite3 import Connection
from typing import NamedTuple

from kemrp.classroom.book.classes import no_longer_kept

_LISTED = 50
_KEPT_FOR_PUPILS = 500
"""In all, so that a class on the network cannot fill the teacher's disk."""


class Solve(NamedTuple):
    name: str
    """Its address, which cannot be guessed."""
    title: str
    traces: str
    """As JSON, like `conversation`."""
    conversation: str


def add_solve(db: Connection, visitor: str, title: str, traces: str) -> str:
    """`visitor` is empty for the teacher. Returns the solve's name."""
    name = secrets.token_hex(8)
    db.execute("INSERT INTO solves VALUES (?, ?, ?, '[]', ?)", [name, visitor, title, traces])
    db.execute(
        """DELETE FROM solves WHERE rowid IN
        (SELECT rowid FROM solves WHERE visitor > '' ORDER BY rowid DESC LIMIT -1 OFFSET ?)""",
        [_KEPT_FOR_PUPILS],
    )
    return name


def latest_solves(db: Connection, visitor: str) -> list[tuple[str, str]]:
    """Names and titles, the newest first."""
    query = "SELECT name, title FROM solves WHERE visitor = ? ORDER BY rowid DESC LIMIT ?"
    return db.execute(query, [visitor, _LISTED]).fetchall()


def solve_named(db: Connection, visitor: str, name: str) -> Solve:
    query = "SELECT name, title, traces, conversation FROM solves WHERE name = ? AND visitor = ?"
    if row := db.execute(query, [name, visitor]).fetchone():
        return Solve(*row)
    raise no_longer_kept()


def keep_conversation(db: Connection, name: str, conversation: str) -> None:
    db.execute("UPDATE solves SET conversation = ? WHERE name = ?", [conversation, name])


def delete_solve(db: Connection, visitor: str, name: str) -> None:
    db.execute("DELETE FROM solves WHERE name = ? AND visitor = ?", [name, visitor])
