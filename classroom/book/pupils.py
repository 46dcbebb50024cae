"""A class's pupils, who stay the same from week to week however a form spells them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher
from itertools import count
from sqlite3 import Connection
from typing import NamedTuple

from kemrp.classroom.book.classes import clean_name, no_longer_kept
from kemrp.classroom.errors import TranslatableError
from kemrp.core.language import HAN
from kemrp.core.messages import translatable
from kemrp.kg.concepts import fold

IN_ORDER = "school_id = '', CAST(school_id AS INTEGER), school_id, pupils.id"
"""By ID, as in the school's register, since a form lists pupils as they hand in. Without IDs, as they first came."""
_ALIKE = 0.8
"""How much of two spellings must match for the teacher to be asked: one slip in a name of five letters."""
_SAME_ID = 0.99
"""The likeness of a pupil with the same ID: only one with the very same name is likelier."""
_MOST_COMPARISONS = 20_000
_STANDS_IN_FOR_A_NAME = re.compile(r"\(.*\)")
"""Such as `(row 5)`. Once the teacher has said who that was, next week's fifth row is not the same pupil."""


class Pupil(NamedTuple):
    id: int
    name: str
    school_id: str
    """The ID that came in with the class file, if one did."""
    spellings: list[str]
    may_be: int | None


def pupils_of(db: Connection, class_id: int) -> list[Pupil]:
    query = f"SELECT id, name, school_id, spellings, may_be FROM pupils WHERE class_id = ? ORDER BY {IN_ORDER}"
    rows = db.execute(query, [class_id])
    return [Pupil(id_, name, school_id, json.loads(known), may_be) for id_, name, school_id, known, may_be in rows]


def pupil_named(db: Connection, class_id: int, name: str) -> Pupil:
    """By name, by an earlier spelling, or by ID."""
    pupils = pupils_of(db, class_id)
    found = [each for each in pupils if each.name == name] or [
        each for each in pupils if _spelling(name) in each.spellings or (each.school_id and each.school_id == name)
    ]
    if len(found) != 1:
        names = ", ".join(each.name for each in (found or pupils)[:60])
        raise TranslatableError(translatable("“{name}” is not one pupil of these: {names}."), name=name, names=names)
    return found[0]


def pupil_by_id(db: Connection, class_id: int, pupil_id: int) -> Pupil:
    if pupil := next((each for each in pupils_of(db, class_id) if each.id == pupil_id), None):
        return pupil
    raise no_longer_kept()


def doubtful_pairs(pupils: list[Pupil]) -> list[tuple[Pupil, Pupil]]:
    """Each new name with the earlier pupil that it may be."""
    by_id = {each.id: each for each in pupils}
    return [(each, by_id[each.may_be]) for each in pupils if each.may_be in by_id]


def recognise(roster: list[Pupil], names: Collection[str], school_ids: Mapping[str, str]) -> dict[str, Pupil]:
    """The roster's pupils who are surely among these names. Where an ID and a name disagree, neither decides."""
    by_id, by_spelling = defaultdict(list), defaultdict(list)
    for pupil in roster:
        by_id[_bare_id(pupil.school_id)].append(pupil)
        for spelling in pupil.spellings:
            by_spelling[spelling].append(pupil)

    def by_both(spelling: str, school_id: str) -> list[Pupil]:
        return [each for each in by_id[school_id] if school_id and spelling in map(_unnumbered, each.spellings)]

    def by_name(spelling: str, school_id: str) -> list[Pupil]:
        return [each for each in by_spelling[spelling] if not _are_rival_ids(school_id, _bare_id(each.school_id))]

    def by_id_and_likeness(spelling: str, school_id: str) -> list[Pupil]:
        owners = by_id[school_id] if school_id and not by_spelling[spelling] else []
        return [each for each in owners if any(_likeness(spelling, known) >= _ALIKE for known in each.spellings)]

    known, taken = dict[str, Pupil](), set[int]()
    for find in (by_both, by_name, by_id_and_likeness):
        for name in (name for name in names if name not in known):
            school_id = _bare_id(school_ids.get(name, ""))
            found = find(_unnumbered(_spelling(name)) if school_id else _spelling(name), school_id)
            if len(found) == 1 and found[0].id not in taken:
                known[name] = found[0]
                taken.add(found[0].id)
    return known


def namesakes_without_ids(roster: list[Pupil], names: Iterable[str], school_ids: Mapping[str, str]) -> list[str]:
    """Names that several pupils of the roster share, and that only the order of the rows tells apart."""
    pupils = Counter(name for each in roster for name in set(map(_unnumbered, each.spellings)))
    return [name for name in names if name not in school_ids and pupils[_unnumbered(_spelling(name))] > 1]


def enrol(db: Connection, class_id: int, names: list[str], school_ids: Mapping[str, str]) -> dict[str, int]:
    """Each name's pupil. A name that is only like an absent pupil's is a new pupil until the teacher settles it."""
    roster = pupils_of(db, class_id)
    known = recognise(roster, names, school_ids)
    for name, pupil in known.items():
        _remember(db, pupil, [_spelling(name)], school_ids.get(name, ""))
    ids = {name: pupil.id for name, pupil in known.items()}
    present, taken = set(ids.values()), {each.name for each in roster}
    absent, new = [each for each in roster if each.id not in present], [name for name in names if name not in known]
    for name in new:
        school_id = school_ids.get(name, "")
        like = _most_alike(name, school_id, absent) if len(absent) * len(new) <= _MOST_COMPARISONS else None
        shown = next(each for number in count(1) if (each := _numbered(name, number)) not in taken)
        taken.add(shown)
        ids[name] = db.execute(
            "INSERT INTO pupils (class_id, name, school_id, spellings, may_be) VALUES (?, ?, ?, ?, ?) RETURNING id",
            [class_id, shown, school_id, _as_json([_spelling(name)]), like and like.id],
        ).fetchone()[0]
    return ids


def keep_apart(db: Connection, pupil: Pupil, other: Pupil) -> None:
    query = "UPDATE pupils SET may_be = NULL WHERE id = ? AND may_be = ?"
    db.executemany(query, [(pupil.id, other.id), (other.id, pupil.id)])


def merge(db: Connection, pupil: Pupil, into: Pupil) -> None:
    """`pupil` turns out to be `into`, who gets their answers and is known by their name too."""
    both = db.execute(
        """SELECT title FROM assignments WHERE id IN (SELECT assignment_id FROM answers WHERE pupil_id = ?
        INTERSECT SELECT assignment_id FROM answers WHERE pupil_id = ?)""",
        [pupil.id, into.id],
    ).fetchone()
    if both or pupil.id == into.id:
        message = translatable("{one} and {other} both answered “{title}”, so they cannot be made one pupil.")
        raise TranslatableError(message, one=pupil.name, other=into.name, title=both[0] if both else "")
    for table in ("answers", "rulings", "marks"):
        db.execute(f"UPDATE {table} SET pupil_id = ? WHERE pupil_id = ?", [into.id, pupil.id])
    db.execute("UPDATE pupils SET may_be = ? WHERE may_be = ? AND id != ?", [into.id, pupil.id, into.id])
    db.execute("DELETE FROM pupils WHERE id = ?", [pupil.id])
    _remember(db, into, pupil.spellings, pupil.school_id)


def rename(db: Connection, class_id: int, pupil: Pupil, name: str) -> None:
    name = clean_name(name)
    if any(each.name == name and each.id != pupil.id for each in pupils_of(db, class_id)):
        raise TranslatableError(translatable("Another pupil is called {name}."), name=name)
    db.execute("UPDATE pupils SET name = ? WHERE id = ?", [name, pupil.id])
    _remember(db, pupil, [_spelling(name)], "")


def is_mentioned(pupil: Pupil, text: str) -> bool:
    words = (re.escape(each) for each in (*pupil.spellings, fold(pupil.school_id)) if each)
    return any(re.search(rf"(?<![a-z0-9]){each}(?![a-z0-9])", _spelling(text)) for each in words)


def _remember(db: Connection, pupil: Pupil, spellings: list[str], school_id: str) -> None:
    """A pupil keeps their first ID, unless that was only an email address."""
    if pupil.school_id and not ("@" in pupil.school_id and school_id and "@" not in school_id):
        school_id = pupil.school_id
    every = list(dict.fromkeys([*pupil.spellings, *spellings]))
    known = _as_json([each for each in every if not _STANDS_IN_FOR_A_NAME.fullmatch(each)] or every)
    query = "UPDATE pupils SET spellings = ?, school_id = ? WHERE id = ?"
    db.execute(query, [known, school_id, pupil.id])


def _as_json(spellings: list[str]) -> str:
    return json.dumps(spellings, ensure_ascii=False)


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"


def _unnumbered(spelling: str) -> str:
    return re.sub(r" \(\d+\)$", "", spelling)


def _bare_id(school_id: str) -> str:
    """A spreadsheet drops the zeros at the start of a number."""
    return re.sub(r"^0+(?=\d+$)", "", fold(school_id))


def _are_rival_ids(one: str, other: str) -> bool:
    """One form may ask for a pupil's number, and the next for their email address."""
    return bool(one and other) and one != other and ("@" in one) == ("@" in other)


def _spelling(name: str) -> str:
    """Class lists pad a Chinese name of two characters with a space."""
    return re.sub(f"(?<={HAN.pattern}) (?={HAN.pattern})", "", fold(name))


def _most_alike(name: str, school_id: str, pupils: list[Pupil]) -> Pupil | None:
    def likeness(pupil: Pupil) -> float:
        has_the_id = school_id and _bare_id(school_id) == _bare_id(pupil.school_id)
        by_name = max(_likeness(_unnumbered(_spelling(name)), _unnumbered(each)) for each in pupil.spellings)
        return max(by_name, _SAME_ID) if has_the_id else by_name

    best = max(pupils, key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None


def _likeness(one: str, other: str) -> float:
    """From 0 to 1. A name in another order, shortened or cut to initials counts as alike."""
    fewer, more = sorted((_parts(one), _parts(other)), key=len)
    matching = sum(any(part.startswith(each) or each.startswith(part) for each in more) for part in fewer)
    # One character of three may be mistyped as another of the same sound.
    needed = min(2, len(fewer)) if HAN.search(one) and len(more) <= 3 else len(fewer)
    ratio = SequenceMatcher(None, one, other).ratio()
    return max(ratio, _ALIKE + ratio / 10) if matching >= needed and _share_a_part(one, other) else ratio


def _share_a_part(one: str, other: str) -> bool:
    return any(len(part) > 1 or HAN.match(part) for part in {*_parts(one)} & {*_parts(other)})


def _parts(spelling: str) -> list[str]:
    return re.findall(rf"{HAN.pattern}|\w+", spelling[:100])
