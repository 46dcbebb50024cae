"""`kemrp mark`: class files as forms export them, the summary, the workbook and the sheets."""

import csv
import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from kemrp import InputError
from kemrp.classroom.responses import Response, read_responses
from kemrp.core import limits
from kemrp.problems.parts import Item
from tests.support import PIPES

EXAMPLE = Path(__file__).parents[2] / "examples" / "class"
FIRST, SECOND = "Al has 3 bags of 4 pens. How many pens?", "小明有12块糖，吃了5块，还剩几块？"
ITEMS = [Item("1", FIRST), Item("2", SECOND)]
READ = {"Ann Li": {"1": Response("12"), "2": Response("7")}, "Bo": {"1": Response("7"), "2": Response()}}
FILES = {
    "plain": [["Name", "1", "2"], ["Ann Li", "12", "7"], ["Bo", "7", ""]],
    "titled": [["Class 5", "Tuesday"], [], ["pupil", "q2", "Question 1"], ["Ann Li", "7", "12"], ["Bo", "-", "7"]],
    "no name header": [["", "Q1", "Q2"], ["Ann Li", "12", "7"], ["Bo", "7", ""]],
    "google": [
        ["Timestamp", "Email Address", "Score", "What is your name?", FIRST, f"{FIRST} [Score]", SECOND],
        ["2026/1/5", "a@example.org", "1 / 2", "Ann Li", "12", "1", "7"],
        ["2026/1/5", "b@example.org", "0 / 2", "Bo", "7", "0", ""],
    ],
    "microsoft": [
        [
            "ID",
            "Start time",
            "Email",
            "Name",
            "Total points",
            "First name",
            "Last name",
            FIRST,
            f"Points - {FIRST}",
            SECOND,
        ],
        ["1", "1/5/26", "anonymous", "", "2", "Ann", "Li", "12", "1", "7"],
        ["2", "1/5/26", "anonymous", "", "0", "Bo", "", "7", "0", ""],
    ],
    "问卷星": [
        ["序号", "提交答卷时间", "所用时间", "来源", "来自IP", "1、您的姓名：", f"2、{FIRST}", f"3、{SECOND}"],
        ["1", "2026/1/5", "60秒", "微信", "", "Ann Li", "12", "7"],
        ["2", "2026/1/5", "50秒", "微信", "", "Bo", "7", "(空)"],
    ],
    "rows": [
        ["Student", "Question", "Answer"],
        ["Ann Li", "1", "12"],
        ["", "Q2", "7"],
        ["Bo", "1", "7"],
        ["BO", "2", ""],
    ],
    "rows by id": [
        ["pupil", "id", "answer"],
        ["Ann Li", "1", "12"],
        ["Bo", "1", "7"],
        ["Ann Li", "2", "7"],
        ["Bo", "2", ""],
    ],
}


def saved(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize("form", FILES)
def test_every_layout_gives_the_same_answers(tmp_path, form):
    responses = read_responses(saved(tmp_path / "class.csv", FILES[form]), ITEMS)
    assert responses.by_pupil == READ
    assert [note.endswith("not marked: 1 (Class 5 Tuesday).") for note in responses.notes] == [True] * (
        form == "titled"
    )


def test_a_rule_line_is_no_pupil_and_a_question_may_be_saved_as_a_decimal(tmp_path):
    rows = [["pupil", "question", "answer"], ["---", "---", "---"], ["Ann", "1.0", "12"]]
    responses = read_responses(saved(tmp_path / "class.csv", rows), ITEMS)
    assert (responses.by_pupil, responses.notes) == ({"Ann": {"1": Response("12")}}, [])


def test_nothing_is_dropped_without_a_word(tmp_path):
    rows = [
        ["Name", "Q1", "Show your working", "Q9"],
        ["Ann", "12", "3 x 4 = 12", "1"],
        ["Ann", "3 + 4 = 7", "", ""],
        ["", "5", "", ""],
    ]
    responses = read_responses(saved(tmp_path / "class.csv", rows), ITEMS)
    assert {pupil: each["1"] for pupil, each in responses.by_pupil.items()} == {
        "Ann": Response("12", "3 x 4 = 12"),
        "Ann (2)": Response("", "3 + 4 = 7"),
        "(row 4)": Response("5"),
    }
    assert "not marked: Q9." in responses.notes[0] and "more than once" in responses.notes[1]


def test_a_file_that_names_no_question_or_is_too_large_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="names a question of the worksheet"):
        read_responses(saved(tmp_path / "class.csv", [["1、姓名", "2、第一问", "3、第二问"], ["甲", "1", "2"]]), ITEMS)
    monkeypatch.setattr(limits, "CLASS_ANSWERS", 3)
    with pytest.raises(InputError, match="too many answers: the limit is 3"):
        read_responses(saved(tmp_path / "class.csv", FILES["plain"]), ITEMS)


def test_the_example_class_is_marked_with_no_model(cli, tmp_path):
    outputs = ["--json", "--out", "marks.xlsx", "--html", "class.html", "--sheets", "sheets"]
    done = cli("mark", EXAMPLE / "worksheet.csv", EXAMPLE / "answers.csv", *outputs)
    rows = {(row["pupil"][-1], row["id"]): row for row in map(json.loads, done.out.splitlines())}
    assert done.code == 0 and len(rows) == 48
    assert rows["E", "6"]["blank"] and rows["B", "1"]["reproduced"] and rows["D", "1"]["verdict"] == "wrong"
    grid = list(load_workbook(tmp_path / "marks.xlsx")["Marks"].values)
    assert grid[5] == ("Pupil E", *["wrong"] * 5, "blank", 0, 5, 0, 1, 0, 6)
    page, sheet = ((tmp_path / name).read_text("utf-8") for name in ("class.html", "sheets/Pupil-B.html"))
    assert "Teach first" in page and "Answers to the practice" in page
    assert "<small>reverse percentage" in sheet and [each for each in "ACDEFGH" if f"Pupil {each}" in sheet] == []


def test_each_question_is_solved_once_and_no_name_reaches_the_model(cli, served, server, tmp_path):
    saved(tmp_path / "sheet.csv", [["problem", "answer"], [PIPES, "4"], [f"{PIPES} Think.", "5"]])
    names = ["=cmd()", "<script>Zed</script>", "Yan", "Xia"]
    saved(
        tmp_path / "class.csv",
        [
            ["Name", "1", "2"],
            *([name, answer, "4"] for name, answer in zip(names, ["4", "18", "2026-03-04", "9" * 8001], strict=True)),
        ],
    )
    done = cli(
        "mark", "sheet.csv", "class.csv", *served, "--mode", "fast", "--out", "marks.xlsx", "--html", "class.html"
    )
    assert len(server.requests) == 2 and "Zed" not in json.dumps([each["body"] for each in server.requests])
    assert "Question 1: right 1, unsure 2, wrong 1" in done.out and "Question 2: unsure 4" in done.out
    assert "Most of the class answered 4. Check the key." in done.out
    assert "<script>" not in (tmp_path / "class.html").read_text("utf-8")
    assert load_workbook(tmp_path / "marks.xlsx")["Marks"]["A2"].data_type == "s"
    trusting = cli("mark", "sheet.csv", "class.csv", *served, "--trust-key")
    assert len(server.requests) == 2 and "Question 2: wrong 4" in trusting.out


def test_an_output_cannot_replace_the_class_file(cli):
    done = cli("mark", EXAMPLE / "worksheet.csv", EXAMPLE / "answers.csv", "--out", EXAMPLE / "answers.csv")
    assert done.code == 2 and "would replace" in done.err
