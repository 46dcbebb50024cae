"""The class book from the command line: what is kept, rulings, pupils from week to week, and deleting."""

import csv
import json
import random
import re
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from openpyxl import load_workbook

from kemrp.classroom.book import assignments, rulings
from kemrp.classroom.book.database import Book, book_path
from tests.support import saved_table

FORMAT_1 = Path(__file__).parents[1] / "cases" / "book_format_1.sqlite"
PENS, SHARE = "Al has 3 bags of 4 pens. How many pens?", "Jo walks 1/3 mile and runs 2/5 mile. How far does she go?"
SHEET = [["problem", "answer", "points"], [PENS, "12", "2"], [SHARE, "11/15", "3"]]
CLASS = [["Name", "1", "2"], ["Ann Lee", "12", "0.7"], ["Bo Wu", "7", "0.7"], ["Cy Roe", "7", "11/15"]]


@pytest.fixture
def mark(cli, tmp_path):
    def run(answers=CLASS, sheet=SHEET, title="Week 1", *more):
        files = saved_table(tmp_path / "sheet.csv", sheet), saved_table(tmp_path / "class.csv", answers)
        return cli("mark", *files, "--trust-key", "--class", "5B", "--title", title, *more)

    return run


@pytest.fixture
def points(cli):
    def read(title="Week 1"):
        rows = map(json.loads, cli("class", "show", "5B", "--json").out.splitlines())
        return {row["pupil"]: row["points"] for row in rows if row["assignment"] == title}

    return read


@pytest.fixture
def rule(cli):
    return lambda *arguments: cli("class", "rule", "5b", "week 1", *arguments)


def test_three_weeks_give_the_totals_that_are_worked_out_here(cli, mark, rule, tmp_path):
    chance, names = random.Random(1), [f"{one} {two}" for one in ("Ann", "Bo", "=Cy", "Di", "Ed") for two in "UVWXYZ"]
    ids, expected = {name: f"{number:04}" for number, name in enumerate(names)}, {name: [] for name in names}

    def answered(choices, absent=None):
        """Each pupil picks an answer for each question, and earns the points that stand beside it."""
        rows = []
        for name in names:
            picked = [chance.choice(list(each.items())) for each in choices]
            expected[name].append("" if name == absent else f"{sum(points for _, points in picked):g}")
            rows += [] if name == absent else [[ids[name], name, *(answer for answer, _ in picked)]]
        chance.shuffle(rows)
        return [["Student ID", "Name", *range(1, len(choices) + 1)], *rows]

    mark(answered([{"12": 2, "12 pens": 2, "7": 0.5, "": 0}, {"11/15": 3, "3/8": 0, "0.7": 2}]))
    assert rule(1, "--answer", 7, "--points", 0.5).code == rule("Q2", "--answer", "0.70", "--points", 2).code == 0

    parts = "Pens cost $2 each. (a) What do 3 cost? (b) What do 10 cost?"
    coat = "A coat costs $68 after a 15% discount. What was the original price?"
    sheet = [[*SHEET[0], "topic"], [coat, "$80", "4", "reverse percentage"], [parts, "(a) 6 (b) 20", "1; 3", ""]]
    week = answered([{"$80": 4, "80": 4, "78.20": 0}, {"6": 1, "5": 0}, {"20": 3, "12": 0}], absent="Di U")
    mark([["Student ID", "Name", "1", "2a", "2b"], *week[1:]], sheet, "Week 2")

    made = cli("practice", "--for", "5B", "--count", 1, "--json")
    exercises = [json.loads(line) for line in made.out.splitlines()]
    assert "reverse percentage" in [each["concept"] for each in exercises] and "5B practice 1" in made.err
    week = answered([{each["answer"]: 1, "987654": 0} for each in exercises])
    assert cli("mark", "5B practice 1", saved_table(tmp_path / "third.csv", week), "--class", "5B").code == 0

    assert cli("class", "export", "5B", "--out", "book.csv").err == ""
    header, *rows = csv.reader((tmp_path / "book.csv").read_text("utf-8-sig").splitlines())
    assert header == ["Pupil", "ID", "Week 1", "Week 2", "5B practice 1"]
    assert rows == [[re.sub("^=", "'=", name), ids[name], *expected[name]] for name in names]
    cli("class", "export", "5B", "--out", "book.xlsx")
    assert {cell.data_type for cell in load_workbook(tmp_path / "book.xlsx").active["A"]} == {"s"}


def test_a_ruling_covers_a_group_one_pupil_can_be_excepted_and_each_can_be_undone(cli, mark, rule, points):
    mark()
    assert "unsure answers" in cli("class", "export", "5B", "--out", "book.csv").err
    for arguments, expected in [
        (["--pupil", "bo wu", "--points", 0], [2, 0, 3]),
        (["--answer", "0.7", "--points", 3], [5, 0, 3]),
        (["--answer", "0.7", "--points", 1.5, "--comment", "Give it exactly."], [3.5, 0, 3]),
        (["--pupil", "Bo Wu", "--undo"], [3.5, 1.5, 3]),
    ]:
        assert rule(2, *arguments).code == 0 and list(points().values()) == expected
    cli("class", "show", "5B", "Week 1", "--sheets", "sheets")
    sheet = Path("sheets/Ann-Lee.html").read_text("utf-8")
    assert "Give it exactly." in sheet and "Bo Wu" not in sheet and "11/15" not in sheet
    rule(2, "--answer", "0.7", "--undo")
    assert list(points().values()) == [5, 3, 3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([3, "--answer", 7, "--points", 1], "no question 3. It has: 1, 2."),
        ([1, "--answer", 8, "--points", 1], "which are: 12 | 7."),
        ([1, "--answer", 7, "--points", 2.5], "from 0 to 2 points"),
        ([1, "--answer", 7, "--points", "nan"], "from 0 to 2 points"),
        ([1, "--pupil", "Zed", "--points", 1], "Ann Lee, Bo Wu, Cy Roe"),
        ([1, "--answer", 7, "--undo"], "no ruling to undo"),
        ([1, "--points", 1], "--answer or --pupil"),
    ],
)
def test_a_ruling_that_cannot_be_made_says_why(mark, rule, arguments, cause):
    mark()
    done = rule(*arguments)
    assert done.code == 2 and cause in done.err


def test_one_slip_earns_part_marks_by_a_rule_that_later_weeks_keep(mark, points):
    sheet = [["problem", "solution", "points"], [PENS, "3 * 4 = 12", "4"]]
    answers = [["Name", "1"], ["Ann Lee", "3 x 4 = 13"], ["Bo Wu", "13"]]
    assert "one slip earns 50%" in mark(answers, sheet).out
    mark(answers, sheet, "Week 2", "--part-marks", 75)
    mark(answers, sheet, "Week 3")
    assert [list(points(f"Week {week}").values()) for week in (1, 2, 3)] == [[2, 0], [3, 0], [3, 0]]


def test_marking_again_with_a_late_pupil_or_a_mended_key_keeps_the_rulings(mark, rule, points):
    mark()
    rule(2, "--answer", "0.7", "--points", 3)
    rule(1, "--pupil", "Bo Wu", "--points", 1)
    late = [CLASS[0], ["Di Fox", "7", "0.7"]]
    mark(late)
    assert points() == {"Ann Lee": 5, "Bo Wu": 4, "Cy Roe": 3, "Di Fox": 3}
    mark(late, [SHEET[0], [PENS, "7", "2"], [SHARE, "2", "6"]])
    assert points() == {"Ann Lee": 6, "Bo Wu": 7, "Cy Roe": 2, "Di Fox": 8}
    done = mark([CLASS[0], ["Bo Wu", "", "0.7"]])
    assert "replace the earlier ones" in done.err and points()["Bo Wu"] == 3


def test_a_ruling_does_not_spread_to_a_group_that_a_mended_key_joins_to_its_own(mark, rule, points):
    answers = [["Name", "1"], ["Ann Lee", "12"], ["Bo Wu", "3 + 4 = 8. 8 + 4 = 12"]]
    mark(answers, [["problem", "solution"], [PENS, "3 * 4 = 12"]])
    assert rule(1, "--answer", answers[2][1], "--points", 0.5).out.count("\n") == 1
    mark(answers, [["problem", "solution"], [PENS, "3 * 5 = 15"]])
    assert points() == {"Ann Lee": 0, "Bo Wu": 0.5}


def test_next_weeks_file_with_last_weeks_title_replaces_nothing(mark, points):
    mark()
    done = mark([CLASS[0], ["Ann Lee", "5", "6"]], [SHEET[0], ["What is 2 + 3?", "5", ""], ["What is 3 + 3?", "6", ""]])
    assert done.code == 2 and "another title" in done.err and points()["Ann Lee"] == 2


def test_a_flagged_problem_is_not_marked_until_it_is_accepted(mark, points):
    sheet = [["problem", "answer", "solution"], ["In the figure below, what is x?", "12", "3 * 4 = 12"]]
    assert "refers to a figure" in mark(CLASS, sheet).out and points()["Ann Lee"] == 0
    mark(CLASS, sheet, "Week 1", "--accept", 1)
    assert points()["Ann Lee"] == 1


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        (["Ann Lee", ""], ["ann  LEE", "7"], "same"),
        (["Ann Lee", "007"], ["Lee, Ann", "7"], "same"),
        (["Ann Lee", "7"], ["Ann Lee", "ann@example.org"], "same"),
        (["张伟", ""], ["张　伟", ""], "same"),
        (["Ann Lee", ""], ["Lee, Ann", ""], "asked"),
        (["Ann Lee", ""], ["Ann L.", ""], "asked"),
        (["Ann Lee", ""], ["Anne Lee", ""], "asked"),
        (["Ann Lee", ""], ["Ann", ""], "asked"),
        (["王小明", ""], ["王晓明", ""], "asked"),
        (["Ann Lee", "7"], ["Ann Lee", "8"], "asked"),
        (["Ann Lee", "7"], ["Bo Wu", "7"], "asked"),
        (["Ann Lee", ""], ["Bo Lee", ""], "other"),
        (["张伟", ""], ["张敏", ""], "other"),
    ],
)
def test_a_pupil_is_known_again_or_the_teacher_is_asked(mark, points, first, second, outcome):
    mark([["Name", "Student ID", "1"], [*first, "12"]])
    done = mark([["Name", "Student ID", "1"], [*second, "12"]], SHEET, "Week 2")
    assert ("same" if len(points()) == 1 else "asked" if "kemrp class same" in done.err else "other") == outcome


def test_a_settled_name_is_known_from_then_on(cli, mark, points):
    mark()
    later = [CLASS[0], ["Lee, Ann", "12", ""], ["Bo W", "12", ""]]
    mark(later, SHEET, "Week 2")
    cli("class", "same", "5B", "Lee, Ann", "Ann Lee")
    cli("class", "same", "5B", "Bo W", "Bo Wu", "--no")
    assert "class same" not in mark(later, SHEET, "Week 3").err
    assert points("Week 2") == points("Week 3") == {"Ann Lee": 2, "Bo Wu": None, "Cy Roe": None, "Bo W": 2}
    assert "both answered" in cli("class", "same", "5B", "Bo Wu", "Cy Roe").err


def test_a_row_with_no_name_is_not_taken_for_the_pupil_whose_it_once_was(cli, mark, points):
    mark()
    mark(nameless := [CLASS[0], CLASS[2], ["", "12", ""]], SHEET, "Week 2")
    assert cli("class", "same", "5B", "(row 3)", "Ann Lee").code == 0
    mark(nameless, SHEET, "Week 3")
    assert (points("Week 2")["Ann Lee"], points("Week 3")["Ann Lee"], points("Week 3")["(row 3)"]) == (2, None, 2)


def test_equal_answers_are_one_group_however_they_were_typed_and_no_attempt_is_blank(mark, rule, points):
    typed = ["0.3", ".3", "3/10", "0.30 miles", "idk"]
    assert "blank 1" in mark([["Name", "2"], *([f"Pupil {at}", text] for at, text in enumerate(typed))]).out
    rule(2, "--answer", "0.3", "--points", 1)
    assert list(points().values()) == [1, 1, 1, 1, 0]


def test_a_concept_is_practised_until_the_pupils_who_missed_it_get_it_right(cli, mark):
    sheet = [["problem", "answer", "topic"], ["A $68 coat was 15% off. What did it cost before?", "80", "discount"]]
    mark([["Name", "1"], ["Ann Lee", "7"]], sheet, "Version A")
    mark([["Name", "1"], ["Bo Wu", "80"]], sheet, "Version B")
    assert json.loads(cli("practice", "--for", "5B", "--count", 1, "--json").out)["concept"] == "discount"
    mark([["Name", "1"], ["Ann Lee", "80"]], sheet, "Week 2")
    assert "missed no concept" in cli("practice", "--for", "5B").err


def test_namesakes_follow_their_ids_and_without_ids_the_teacher_is_told(mark, points):
    header = ["Name", "Student ID", "1"]
    mark([header, ["Ann Lee", "1", "12"], ["Ann Lee", "2", "7"]])
    mark([header, ["Ann Lee", "2", "7"], ["Ann Lee", "1", "12"]], SHEET, "Week 2")
    assert points("Week 2") == points() == {"Ann Lee": 2, "Ann Lee (2)": 0}
    assert "order of the rows" in mark([["Name", "1"], ["Ann Lee", "12"]], SHEET, "Week 3").err


def test_a_deleted_pupil_or_class_leaves_nothing_in_the_file(cli, mark, rule, points):
    twice = ["Zebedee Quill", "zq77", "31415926"]
    mark([["Name", "Student ID", "1"], ["Ann Lee", "1", "7"], twice, twice])
    rule(1, "--answer", "31415926", "--points", 1, "--comment", "Nearly pi")
    rule(1, "--answer", "7", "--points", 1, "--comment", "Ask Zebedee Quill")
    cli("class", "delete", "5B", "--pupil", "zq77")
    assert points() == {"Ann Lee": 1}
    assert not re.search(b"(?i)zebedee|zq77|31415926|Nearly pi", book_path().read_bytes())
    cli("class", "delete", "5B")
    assert cli("class", "list").out == "" and not re.search(b"(?i)ann lee|5b", book_path().read_bytes())
    assert [each.name for each in book_path().parent.iterdir()] == ["book.sqlite"]


@pytest.mark.skipif(sys.platform == "win32", reason="reads POSIX permissions")
def test_only_its_owner_can_read_the_book_and_no_output_replaces_it(cli, mark):
    mark()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (book_path(), book_path().parent)] == [0o600, 0o700]
    assert "would replace" in mark(CLASS, SHEET, "Week 1", "--html", book_path(), "--force").err


def test_rulings_from_many_threads_are_all_kept(mark, points):
    names = [f"Pupil {number}" for number in range(12)]
    mark([["Name", "1"], *([name, "7"] for name in names)])

    def rule_for(name):
        with Book().writing() as db:
            rulings.rule(db, assignments.assignment_by_id(db, 1), "1", 1.5, pupil=name)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(rule_for, names))
    assert set(points().values()) == {1.5}


def test_a_full_disk_refuses_the_change_and_loses_nothing(mark, rule, points, monkeypatch):
    mark()
    rule(1, "--answer", 7, "--points", 1)
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        (db := connect(*arguments, **options)).execute("PRAGMA max_page_count = 1")  # It cannot go below its size.
        return db

    monkeypatch.setattr(sqlite3, "connect", with_no_room)
    done = rule(1, "--answer", 7, "--points", 2, "--comment", "x" * 8000)
    assert done.code == 1 and "disk is full" in done.err and points()["Bo Wu"] == 1


@pytest.mark.slow
def test_a_process_that_is_killed_in_the_middle_of_a_change_leaves_the_book_as_it_was(mark, points):
    mark()
    change = """
from kemrp.classroom.book.database import Book
with Book().writing() as db:
    db.execute("PRAGMA cache_size = 1")
    db.execute("DELETE FROM classes")
    db.execute("INSERT INTO solves VALUES ('', '', '', '', zeroblob(5000000))")
    print(flush=True)
    input()
"""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", change], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        assert writer.stdout.readline() and book_path().stat().st_size > 1_000_000
        writer.kill()
    assert points() == {"Ann Lee": 2, "Bo Wu": 0, "Cy Roe": 3}


def test_a_book_of_format_1_opens_whole_and_a_newer_or_damaged_one_is_left_alone(cli, rule, points):
    book_path().parent.mkdir()
    shutil.copy(FORMAT_1, book_path())
    assert points() == {"Ann Lee": 3.5, "Bo Wu": 0, "Cy Roe": 3} and points("Week 2")["Ann Lee"] == 5
    assert "Give it exactly." in cli("class", "show", "5B", "Week 1", "--json").out
    saved_table(Path("late.csv"), [CLASS[0], ["Di Fox", "12", "0.7"]])
    cli("mark", "Week 1", "late.csv", "--class", "5B", "--trust-key")
    assert points() == {"Ann Lee": 3.5, "Bo Wu": 0, "Cy Roe": 3, "Di Fox": 3.5}
    with closing(sqlite3.connect(book_path())) as db:
        db.execute("PRAGMA user_version = 2")
    assert "newer KEMRP" in cli("class", "list").err
    book_path().write_text(damaged := "not a book " * 200)
    assert "Cannot use the class book" in cli("class", "list").err and book_path().read_text() == damaged
