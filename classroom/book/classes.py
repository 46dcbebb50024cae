"""The book's classes."""

from sqlite3 import Connection
from typing import NamedTuple

from kemrp.classroom.errors import TranslatableError
from kemrp.core.messages import translatable
from kemrp.kg.concepts import fold

_LONGEST_NAME = 200


class Class(NamedTuple):
    id: int
    name: str


class ClassListing(NamedTuple):
    id: int
    name: str
    pupils: int
    assignments: int


def clean_name(name: str) -> str:
    """A name or title that a teacher typed, without stray spaces."""
    if not 0 < len(name := " ".join(name.encode(errors="replace").decode().split())) <= _LONGEST_NAME:
        raise TranslatableError(translatable("A name or title must have 1 to {most} characters."), most=_LONGEST_NAME)
    return name


def list_classes(db: Connection) -> list[ClassListing]:
    rows = db.execute(
        """SELECT id, name, (SELECT count(*) FROM pupils WHERE class_id = classes.id),
        (SELECT count(*) FROM assignments WHERE class_id = classes.id) FROM classes ORDER BY folded_name"""
    )
    return [ClassListing(*row) for row in rows]


def find_class(db: Connection, name: str) -> Class | None:
    row = db.execute("SELECT id, name FROM classes WHERE folded_name = ?", [fold(clean_name(name))]).fetchone()
    return Class(*row) if row else None


def class_named(db: Connection, name: str) -> Class:
    if found := find_class(db, name):
        return found
    names = ", ".join(each.name for each in list_classes(db)) or "-"
    raise TranslatableError(translatable("The book has no class “{name}”. It has: {names}."), name=name, names=names)


def class_by_id(db: Connection, class_id: int) -> Class:
    if row := db.execute("SELECT id, name FROM classes WHERE id = ?", [class_id]).fetchone():
        return Class(*row)
    raise no_longer_kept()


def add_class(db: Connection, name: str) -> Class:
    """Or the class that already has this name."""
    name = clean_name(name)
    db.execute("INSERT OR IGNORE INTO classes (name, folded_name) VALUES (?, ?)", [name, fold(name)])
    return class_named(db, name)


def delete_class(db: Connection, class_id: int) -> None:
    """With its pupils, their answers, the rulings, and the sheets that were made from its mistakes."""
    db.execute("DELETE FROM classes WHERE id = ?", [class_id])


def no_longer_kept() -> TranslatableError:
    return TranslatableError(translatable("This is no longer kept."))
