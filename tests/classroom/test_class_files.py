"""Who is who in a class file, and which column holds which answer."""

import json
from pathlib import Path

import pytest
from openpyxl import Workbook

from kemrp.classroom.responses import Response, read_responses
from kemrp.problems.parts import Item, items_of
from kemrp.problems.reader import Problem

SHELVES, TENTH = "A shelf holds 17 books. How many do 3 shelves hold?", "What is 10% of 260?"
ITEMS = [Item("1", SHELVES), Item("2", TENTH)]


@pytest.fixture
def read(tmp_path):
    def read_lines(*lines, items=ITEMS):
        (tmp_path / "class.csv").write_text("\n".join(lines), "utf-8")
        responses = read_responses(tmp_path / "class.csv", items)
        answers = {pupil: [each[item.id].answer for item in items] for pupil, each in responses.by_pupil.items()}
        return answers, responses

    return read_lines


def test_moodle_may_give_each_pupil_another_order_and_ends_with_an_average(read):
    answers, responses = read(
        "Last name,First name,ID number,Email address,Status,Grade/2.00,"
        "Question 1,Response 1,Right answer 1,Question 2,Response 2,Right answer 2",
        f"Alder,Nia,007,nia@example.org,Finished,2,{SHELVES},50,51,{TENTH},25,26",
        f"Birch,Tom,,tom@example.org,Finished,1,{TENTH},30,26,{SHELVES},-,51",
        "Overall average,,,,,1.5,,,,,,",
    )
    assert answers == {"Nia Alder": ["50", "25"], "Tom Birch": ["", "30"]}
    assert responses.ids == {"Nia Alder": "007", "Tom Birch": "tom@example.org"}
    assert responses.notes == ["class.csv: these rows are not a pupil's, and are not marked: 4 (Overall average 1.5)."]


@pytest.mark.parametrize(
    "header",
    [
        f"{SHELVES},Show your working,{TENTH},Show your working2",
        f"{SHELVES},Working,{TENTH},Working",
        "Answer,Working,Answer2,Working2",
        "Answer,Working,Answer,Working",
        "Q1,Q1 working,Q2,Q2 working",
    ],
)
def test_a_repeated_title_belongs_to_the_question_before_it(read, header):
    _, responses = read(f"ID,Start time,Email,Name,Name2,{header}", "1,1/5/26,anonymous,,Ann,51,17 x 3,26,260 / 10")
    assert responses.by_pupil == {"Ann": {"1": Response("51", "17 x 3"), "2": Response("26", "260 / 10")}}
    assert (responses.ids, responses.notes) == ({}, [])


@pytest.mark.parametrize(
    ("header", "row", "identifier"),
    [
        ("Parent name,Student email,Pupil name", "Mrs Li,a@example.org,Ann", "a@example.org"),
        ("Student ID,Student,Guardian email", "0042,Ann,li@example.org", "0042"),
        ("ID,Pupil,Name of parent", "S7,Ann,Mrs Li", "S7"),
        ("家长姓名,学号,姓名", "李女士,20240105,Ann", "20240105"),
        ("Student,Teacher name,Name of child", "a@example.org,Mr Wu,Ann", "a@example.org"),
    ],
)
def test_an_id_a_parent_or_an_address_is_not_the_pupil(read, header, row, identifier):
    answers, responses = read(f"{header},Q1,Q2", f"{row},51,26")
    assert (answers, responses.ids, responses.notes) == ({"Ann": ["51", "26"]}, {"Ann": identifier}, [])


def test_with_unknown_headers_the_pupil_is_the_column_of_words(read):
    assert read("Ref,Who,Q1,Q2", ",Max points,1,1", "1001,Ann,51,26")[0] == {"Ann": ["51", "26"]}


def test_a_numbered_option_is_given_by_its_number_unless_that_is_a_value(read):
    items = items_of(Problem("1", "下面是质数的是（ ）。\n①9 ②3 ③15", key="②"))
    answers = read("姓名,第1题", "A,②", "B,1", "C,3", "合计,9", items=items)[0]
    assert (items[0].gold, answers) == ("b", {"A": ["B"], "B": ["A"], "C": ["3"]})


def test_a_total_under_another_column_is_no_pupil(read):
    assert read("Timestamp,Name,Q1,Q2", "1/5/26,Ann,51,26", "Total,,51,26")[0] == {"Ann": ["51", "26"]}


@pytest.mark.parametrize("kept", [[], ["--class", "5B"]])
@pytest.mark.parametrize("header", ["Q1", "Pens cost $2. (i) What do 3 pens cost? (ii) What do 4 pens cost?"])
def test_one_box_for_a_problem_with_parts_is_marked_whole(cli, kept, header):
    problem = "Pens cost $2. (i) What do 3 pens cost? (ii) What do 4 pens cost?"
    Path("sheet.csv").write_text(f"problem,answer\n{problem},(i) 6 (ii) 8")
    Path("class.csv").write_text(f"Name,{header}\nAnn,6 and 8\nBob,(i) 6 (ii) 9")
    done = cli("mark", "sheet.csv", "class.csv", "--trust-key", "--json", *kept)
    marks = [(each["id"], each["mark"], each["out_of"]) for each in map(json.loads, done.out.splitlines())]
    assert marks == [("1", "right", 2), ("1", "wrong", 2)]


def test_an_id_column_is_not_the_question(read):
    answers, responses = read("ID,Name,Question,Answer", "1,A,1,80", "1,A,2,60", "2,B,1,70", ",,2,17")
    assert (answers, responses.ids) == ({"A": ["80", "60"], "B": ["70", "17"]}, {"A": "1", "B": "2"})
    answers, responses = read("ID,Name,Question,Answer", "1,A,1,80", "2,A,2,60")
    assert (answers, responses.ids) == ({"A": ["80", "60"]}, {})


def test_two_pupils_of_one_name_stay_two_and_the_later_of_two_submissions_counts(read):
    answers, responses = read(
        "Timestamp,Student ID,Name,Q1,Q2",
        "2026/01/06 9:00 AM,1,Ann,51,26",
        "2026/01/05 9:00 AM,2,Ann,1,2",
        "2026/01/05 3:00 PM,1,Ann,50,25",
        "2026/01/07 9:00 AM,2,Ann,3,",
        "2026/01/08 9:00 AM,2,Ann,-,-",
    )
    assert answers == {"Ann": ["51", "26"], "Ann (2)": ["3", ""]}
    assert responses.ids == {"Ann": "1", "Ann (2)": "2"}
    assert "Ann answered more than once. The latest answers count, and these rows do not: 4." in responses.notes[0]
    assert "do not: 3, 6." in responses.notes[1] and "another pupil: Ann." in responses.notes[2]


def test_a_chinese_worksheet_gets_its_notes_in_chinese(read):
    items = [Item("1", "一箱牛奶有24盒，15箱一共有多少盒？")]
    answers, responses = read("提交答卷时间,姓,名,第1题", "2026/1/5,王,小明,300", "2026/1/6,王,小明,360", items=items)
    assert answers == {"王小明": ["360"]} and "以最后一次为准，第 2 行不计" in responses.notes[0]


@pytest.mark.parametrize("form", ["0%", "0%_)", "0.0%_);(0.0%)", "0%;[Red]-0%"])
def test_a_cell_formatted_as_a_percent_is_one(tmp_path, form):
    book = Workbook()
    for row in (["Name", "Q1"], ["Ann", 0.25]):
        book.active.append(row)
    book.active["B2"].number_format = form
    book.save(tmp_path / "class.xlsx")
    assert read_responses(tmp_path / "class.xlsx", ITEMS).by_pupil == {"Ann": {"1": Response("25%")}}


def test_the_second_part_of_question_1_is_not_question_12(read):
    items = [Item("1(2)", "And how many are left?"), Item("12", "What is 3 + 4?"), Item("1 (2)", "What is 5 + 6?")]
    assert read("Name,Q12,1 (2),1(2)", "Ann,7,11,5", items=items)[0] == {"Ann": ["5", "7", "11"]}
