import json
import random
from pathlib import Path

import pytest

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.tables import write_table
from kemrp.problems.reader import BadRow, Problem, read_problems, read_rows

CASES = Path(__file__).parents[1] / "cases/problems"
CLEAN = read_problems(CASES / "problems.csv")
RECORDS = [{"id": each.id, "question": each.text, "answer": each.gold, "topic": each.topic} for each in CLEAN]


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def test_a_table_gives_every_field():
    assert CLEAN[1] == Problem("p2", "一根绳子长5米，剪去2.5米，还剩多少米？", "2.5", {}, "小数")
    assert [each.gold for each in CLEAN] == ["850", "2.5", "3/4", "25%", "12500"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lines.jsonl", "\r\n\r\n".join(map(json.dumps, RECORDS))),
        ("lines.txt", "\ufeff" + "\n".join(map(json.dumps, RECORDS))),
        ("array.json", json.dumps(RECORDS)),
        ("pretty.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
    ],
)
def test_forms_of_json_read_alike(saved, name, text):
    assert read_problems(saved(name, text)) == CLEAN


def test_forms_of_tables_read_alike(saved, tmp_path):
    rows = [["序号", "题目", "答案", "知识点"], *(list(record.values()) for record in RECORDS)]
    write_table(tmp_path / "book.xlsx", ["Week 3"], [[], *rows])
    tabbed = "\r\n".join(map("\t".join, rows))
    for path in [tmp_path / "book.xlsx", saved("unicode.txt", tabbed, "utf-16"), saved("wps.tsv", tabbed, "gbk")]:
        assert read_problems(path) == read_problems(path, need_gold=False) == CLEAN


@pytest.mark.parametrize(
    ("value", "gold"), [(43.0, "43"), (0, "0"), ([3, -5], "3, -5"), ("9*2=<<9*2=18>>18\n#### 18", "18"), ("7,9", "7,9")]
)
def test_forms_of_a_gold_answer(saved, value, gold):
    assert read_problems(saved("a.jsonl", json.dumps({"problem": "How many?", "answer": value})))[0].gold == gold


@pytest.mark.parametrize(
    "fields",
    [
        {"options": "a ) 12 , b ) 1.5 , c ) 9 a.m."},
        {"options": "A. 12  B. 1.5  C. 9 a.m."},
        {"options": "A．12 B．1.5 C．9 a.m."},
        {"options": "A、12，B、1.5，C、9 a.m."},
        {"options": "12 | 1.5 | 9 a.m."},
        {"choices": [12, 1.5, "9 a.m."]},
        {"choices": ["(A) 12", "(B) 1.5", "(C) 9 a.m."]},
        {"options": {"A": 12, "B": "1.5", "C": "9 a.m."}},
        {"A": 12, "B": 1.5, "C": "9 a.m.", "D": ""},
    ],
)
@pytest.mark.parametrize("gold", ["B", "3/2"])
def test_options_are_shown_and_the_gold_is_a_letter(saved, fields, gold):
    [problem] = read_problems(saved("a.jsonl", json.dumps({"problem": "Which?", "answer": gold} | fields)))
    assert (problem.question, problem.gold) == ("Which?\n(a) 12\n(b) 1.5\n(c) 9 a.m.", "b")


def test_ids_are_unique(saved):
    path = saved("a.csv", "id,problem\n1,A?\n1,B?\n1 (2),C?\n,D?\n4,E?\n")
    assert [each.id for each in read_problems(path, need_gold=False)] == ["1", "1 (2)", "1 (2) (2)", "4", "4 (2)"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A 1?\nB 2?\n\n\nC 3?", ["A 1?", "B 2?", "C 3?"]),
        ("Add 1 and 2.\nAdd 3 and 4.", ["Add 1 and 2.", "Add 3 and 4."]),
        ("Ann has 3.\nHow many?\n\nBo has 4.\nHow many?", ["Ann has 3.\nHow many?", "Bo has 4.\nHow many?"]),
        ("Week 3\nName: ____\n\n1. Ann has 3.\n\nHow many?\n2. B?", ["Ann has 3.\nHow many?", "B?"]),
        (
            "一、应用题\n1、甲有多少？\n（1）乙呢？\n（2）丙呢？\n2、丁呢？",
            ["甲有多少？\n（1）乙呢？\n（2）丙呢？", "丁呢？"],
        ),
        ("1.甲有多少？\n2.5个苹果多少钱？", ["甲有多少？", "5个苹果多少钱？"]),
        ("1. How many?\n2. A bag holds\n3.5 kg. How much?", ["How many?", "A bag holds\n3.5 kg. How much?"]),
        ("1. A costs what?\n2.5 kg is its weight.\n2. B?", ["A costs what?\n2.5 kg is its weight.", "B?"]),
        ("1.5 kg costs $3. And 1 kg?\n2.5 kg costs?", ["1.5 kg costs $3. And 1 kg?", "2.5 kg costs?"]),
        ("Ann has 3.\n(1) How many?\n(2) And Bo?\nC?", ["Ann has 3.\n(1) How many?\n(2) And Bo?", "C?"]),
        ("Which?\nA. 1\nB. 2\nNext?", ["Which?\nA. 1\nB. 2", "Next?"]),
        ("Solve these 2 problems.\n1. A?\n2. B?", ["A?", "B?"]),
        ("Part of a rope is 3 m. Find the rest.\nB?", ["Part of a rope is 3 m. Find the rest.", "B?"]),
        ("Ann has 3. How many\nare left?\nB 2?", ["Ann has 3. How many\nare left?", "B 2?"]),
        ("A 1?\nAnd Bo?\nRound to 2 places.\n\nB 2?", ["A 1?\nAnd Bo?\nRound to 2 places.", "B 2?"]),
        ("1.\xa0How\xa0many are left?\0\n2.\xa0How much is it?", ["How many are left?", "How much is it?"]),
        ("Problem 1: A?\nProblem 2: B?", ["A?", "B?"]),
        ("- A?\n- B?\n-3 + 5 = ?", ["A?", "B?", "-3 + 5 = ?"]),
        ("Week 3 homework\n\nA 1?\nB 2?", ["A 1?", "B 2?"]),
        ("A 1?\n\nAdd 3 and 4.\nB 2?\nC 3?", ["A 1?", "Add 3 and 4.", "B 2?", "C 3?"]),
    ],
)
def test_typed_problems_are_told_apart(saved, text, expected):
    assert [each.text for each in read_problems(saved("a.txt", text), need_gold=False)] == expected


def test_typed_problems_keep_their_numbers(saved):
    assert [each.id for each in read_problems(saved("a.txt", "第7题 甲？\n第9题 乙？"), need_gold=False)] == ["7", "9"]


def test_no_typed_question_is_lost(saved):
    rng = random.Random(0)
    starts = ["", "", "\n", "1. ", "2.", "3、", "(1) ", "2) ", "A. ", "# ", "- ", "Q4: ", "Part A ", "2.5 ", "１．"]
    for _ in range(200):
        questions = [f"x{number}?" for number in range(rng.randint(1, 6))]
        path = saved("a.txt", "\n".join(rng.choice(starts) + each for each in questions))
        read = " ".join(row.text for row in read_rows(path, need_gold=False))
        assert [read.count(each) for each in questions] == [1] * len(questions), path.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "problem,answer\nA?,1\n\nB?,\nC?,", "row 4: The answer is missing. In all, 2 rows"),
        ("a.csv", "problem,answer\n,1", "row 2: The problem is empty"),
        ("a.csv", "problem,answer\nA?,4-Mar", "row 2: .* is a date"),
        ("a.csv", "problem,answer\nA?,3月4日", "row 2: .* is a date"),
        ("a.csv", "problem,answer\nA?,#DIV/0!", "row 2: .* spreadsheet's error"),
        ("a.csv", "problem;answer\nA?;2,5", "row 2: .* one number or two"),
        ("a.csv", "problem,answer,options\nA?,e,1|2", "row 2: .* none of the options"),
        ("a.csv", "problem,answer,options\nA?,1,1 2 3", "row 2: The options cannot be read"),
        ("a.csv", "problem,answer,options\nA?,1," + "1|" * 5000, "row 2: The options are too long"),
        ("a.csv", "problem\nA?", "no column headed"),
        ("a.csv", "problem,answer\n", "holds no problems"),
        ("a.jsonl", '{"problem": "A?", "answer": 1}\n\n{"problem": "B', "line 3: This is not JSON"),
        ("a.jsonl", '{"problem": "A?", "answer": NaN}', "line 1: .* has no value"),
        ("a.jsonl", '{"problem": "\\ud800", "answer": 1}', "line 1: .* not text"),
        ("a.jsonl", '{"body": "A?", "answer": 1}', "line 1: There is no field named 'problem'"),
        ("a.json", '[{"problem": "A?", "answer": 1}, 7]', "item 2: This is not a JSON object"),
        ("a.json", "[" * 1_000_000, "nested too deeply"),
        ("a.txt", "A?\nB?", "has no answers"),
        ("a.docx", "A?", "format that is not read"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_is_named(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        read_problems(saved(name, text))


def test_a_caller_can_go_on_past_a_bad_row(saved):
    long = "x" * (limits.PROBLEM_CHARACTERS + 1)
    first, bad, last = read_rows(saved("a.csv", f"problem,answer\nA?,\n{long},2\nC?,3"), need_gold=False)
    assert (first, last) == (Problem("1", "A?"), Problem("3", "C?", "3"))
    assert isinstance(bad, BadRow) and bad.id == "2" and "row 3: The problem is too long" in bad.error


@pytest.mark.parametrize(("name", "line"), [("a.txt", "A?"), ("a.csv", "problem"), ("a.jsonl", '{"problem": "A?"}')])
def test_too_many_problems_are_refused(saved, name, line):
    with pytest.raises(InputError, match="limit is 100,000"):
        read_rows(saved(name, f"{line}\n" * (limits.PROBLEMS_IN_FILE + 2)), need_gold=False)
