"""The book's file, its tables, and transactions on it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from kemrp.classroom.errors import TranslatableError
from kemrp.core.errors import KemrpError
from kemrp.core.messages import translatable

FORMAT = 1
_BUSY_SECONDS = 60
# AUTOINCREMENT never gives an id out twice, so a page that was left open cannot act on a newer row.
_TABLES = """
CREATE TABLE classes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, folded_name TEXT NOT NULL UNIQUE
);
CREATE TABLE pupils (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class_id INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
    name TEXT NOT NULL,
    school_id TEXT NOT NULL,
    spellings TEXT NOT NULL, -- JSON: every folded name that the pupil is known by.
    may_be INTEGER REFERENCES pupils ON DELETE SET NULL, -- Until the teacher says whether they are one pupil.
    UNIQUE (class_id, name)
);
CREATE INDEX pupils_by_doubt ON pupils (may_be);
CREATE TABLE worksheets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class_id INTEGER REFERENCES classes ON DELETE CASCADE, -- Set for a sheet that was made from a class's mistakes.
    title TEXT NOT NULL,
    added_on TEXT NOT NULL DEFAULT (date('now', 'localtime')),
    content TEXT NOT NULL -- JSON: the problems as the teacher mended them.
);
CREATE TABLE solutions (
    worksheet_id INTEGER NOT NULL REFERENCES worksheets ON DELETE CASCADE,
    question TEXT NOT NULL,
    trace TEXT NOT NULL,
    PRIMARY KEY (worksheet_id, question)
);
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class_id INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
    worksheet_id INTEGER REFERENCES worksheets ON DELETE SET NULL,
    title TEXT NOT NULL,
    folded_title TEXT NOT NULL,
    added_on TEXT NOT NULL DEFAULT (date('now', 'localtime')),
    language TEXT NOT NULL,
    out_of REAL NOT NULL,
    slip_percent INTEGER NOT NULL,
    trust_key INTEGER NOT NULL,
    is_outdated INTEGER NOT NULL DEFAULT 0,
    notes TEXT NOT NULL, -- JSON
    questions TEXT NOT NULL, -- JSON
    UNIQUE (class_id, folded_title)
);
CREATE TABLE answers (
    assignment_id INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    pupil_id INTEGER NOT NULL REFERENCES pupils ON DELETE CASCADE,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    working TEXT NOT NULL,
    diagnosis TEXT NOT NULL, -- JSON
    PRIMARY KEY (assignment_id, question, pupil_id)
);
CREATE INDEX answers_by_pupil ON answers (pupil_id);
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- The latest for a group or a pupil counts, and undoing it deletes it.
    assignment_id INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    question TEXT NOT NULL,
    answer_group TEXT NOT NULL,
    pupil_id INTEGER REFERENCES pupils ON DELETE CASCADE,
    share REAL NOT NULL,
    comment TEXT NOT NULL,
    overrules TEXT NOT NULL
);
CREATE INDEX rulings_by_assignment ON rulings (assignment_id);
CREATE TABLE marks ( -- Worked out from the answers and rulings whenever they change, so that totals are quick.
    assignment_id INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    pupil_id INTEGER NOT NULL REFERENCES pupils ON DELETE CASCADE,
    question TEXT NOT NULL,
    concept TEXT,
    outcome TEXT NOT NULL,
    points REAL NOT NULL,
    PRIMARY KEY (assignment_id, pupil_id, question)
) WITHOUT ROWID;
CREATE INDEX marks_by_pupil ON marks (pupil_id);
CREATE TABLE solves (
    name TEXT PRIMARY KEY,
    visitor TEXT NOT NULL, -- Empty for the teacher.
    title TEXT NOT NULL,
    conversation TEXT NOT NULL, -- JSON
    traces TEXT NOT NULL -- JSON
);
CREATE INDEX solves_by_visitor ON solves (visitor);
"""


def data_folder() -> Path:
    return Path(os.environ.get("KEMRP_DATA_DIR") or user_data_path("kemrp", appauthor=False)).expanduser()


def book_path() -> Path:
    return data_folder() / "book.sqlite"


class Book:
    """Each transaction has a connection of its own, so that threads and processes can share the book."""

    def __init__(self) -> None:
        self.path = book_path()
        with self._reporting_failure():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
        with self.reading() as db:
            version = _format_of(db)
        if version > FORMAT:
            message = translatable("{path} was written by a newer KEMRP: upgrade it.")
            raise TranslatableError(message, path=self.path)
        if not version:
            with self.writing() as db:
                if not _format_of(db):  # Another process may have come first.
                    for statement in _TABLES.split(";"):
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {FORMAT}")

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """When the block ends its changes are on the disk, or else none of them is."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._reporting_failure(), closing(sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level=None)) as db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")  # What is deleted is overwritten.
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute(begin)
            yield db
            db.commit()

    def compact(self) -> None:
        """Rewrites the file, since a page that SQLite has rearranged can keep a copy of a deleted row."""
        with self._reporting_failure(), closing(sqlite3.connect(self.path, _BUSY_SECONDS)) as db:
            db.execute("VACUUM")

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise KemrpError(f"Cannot use the class book {self.path}: {error}. The last change was not kept.") from None


def _format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
