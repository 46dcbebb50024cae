import json
from pathlib import Path

import pytest

from kemrp.core.errors import InputError
from kemrp.evals.data.answer_files import grade_file

CASES = Path(__file__).parents[1] / "cases/grading.jsonl"


def marks(path):
    return [(name, comparison.verdict == "same") for name, comparison in grade_file(path)]


def test_the_command_prints_a_verdict_a_line(cli):
    cases = map(json.loads, CASES.read_text("utf-8").splitlines())
    done = cli("grade", CASES)
    assert done.code == 0
    rows = list(map(json.loads, done.out.splitlines()))
    assert [(row["id"], row["correct"]) for row in rows] == [(case["id"], case["correct"]) for case in cases]
    assert all(row["correct"] == (row["verdict"] == "same") and row["reason"] for row in rows)


def test_replies_numbers_and_failures(tmp_path):
    rows = [
        {"id": 0, "answer": 1e-7, "gold": "0.0000001"},
        {"reply": "3 * 4 = 12. The answer is 12, in 2 steps.", "gold": 12.0},
        {"answer": [9, 15], "gold": [15, 9]},
        {"answer": "12", "gold": "b", "options": {"a": "3", "b": "12"}},
        {"answer": None, "gold": 1},
        {"answer": "1", "gold": 1, "failure": "reply"},
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert marks(path) == [(0, True), (2, True), (3, True), (4, True), (5, False), (6, False)]


def test_a_table(tmp_path):
    (path := tmp_path / "a.csv").write_text("题号;答案;正确答案\n甲;八分之三;3/8\n乙;;4", "gbk")
    assert marks(path) == [("甲", True), ("乙", False)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"answer": 1, "gold": 1}\n{"gold": 1}', "line 2: A row needs"),
        ("a.jsonl", '{"answer": 1, "gold": ""}', "line 1: The gold answer"),
        ("a.jsonl", '{"answer": 1,', "line 1: This is not JSON"),
        ("a.jsonl", "", "holds no answers"),
        ("a.csv", "answer,gold\n3/4,4-Mar", "row 2: .* is a date"),
        ("a.csv", "answer,gold\n4-Mar,3/4", "row 2: .* is a date"),
    ],
)
def test_a_bad_row_is_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        grade_file(tmp_path / name)
