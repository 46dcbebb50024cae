"""A question's form, topic and points."""

import pytest

from kemrp.problems.parts import accepting, items_of
from kemrp.problems.reader import Problem, read_file

PARTS = "Pens cost $2. (a) What do 3 cost? (b) What do 4 cost?"


@pytest.mark.parametrize("header", ["problem,form,topic,points", "题目,答案形式,知识点,分值"])
def test_the_optional_columns_reach_each_part(tmp_path, header):
    rows = [header, "What is 1/2 + 1/4?,decimal,fractions,2", f"{PARTS},(a) decimal (b) percent,money,1; 3", "2 + 2,,,"]
    (tmp_path / "sheet.csv").write_text("\n".join(rows), "utf-8")
    items = [item for row in read_file(tmp_path / "sheet.csv").rows for item in items_of(row)]
    assert [(item.form, item.topic, item.points) for item in items] == [
        ("decimal", "fractions", 2),
        ("decimal", "money", 1),
        ("percent", "money", 3),
        ("", "", None),
    ]


@pytest.mark.parametrize(
    ("text", "cell", "points"),
    [
        ("What is 2 + 2? [3 marks]", "", [3]),
        ("What is 2 + 2? [3 marks]", "0", [0]),
        ("（5分）一箱24盒，15箱有多少盒？", "", [5]),
        (PARTS, "3 marks", [1.5, 1.5]),
        (PARTS, "(a) 2 (b) 1", [2, 1]),
        (PARTS, "2,3", [2, 3]),
        ("Pens cost $2. (a) What do 3 cost? (1 mark) (b) And 4? (2 marks) (Total 3 marks)", "", [1, 2]),
        (f"(4 points) {PARTS}", "", [2, 2]),
    ],
)
def test_points_come_from_the_column_or_else_the_text(text, cell, points):
    items = items_of(Problem("1", text, points=cell))
    assert [item.points for item in items] == points
    assert not any(word in item.question for item in items for word in ("mark", "points", "分）"))


def test_points_that_cannot_be_read_are_flagged_until_accepted():
    row = Problem("1", PARTS, points="1; 2; 3")
    assert all("1; 2; 3" in item.error for item in items_of(row)) and "分值" in items_of(row, "zh")[0].error
    assert [item.error for item in items_of(accepting([row], ["1"])[0])] == ["", ""]
