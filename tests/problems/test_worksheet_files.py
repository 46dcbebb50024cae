"""Worksheets as teachers have them."""

import json
import random
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from PIL import Image, ImageDraw, ImageFont

from kemrp.core.errors import InputError
from kemrp.problems.parts import items_of
from kemrp.problems.reader import read_file

CASES = Path(__file__).parents[1] / "cases/worksheets"
EXPECTED = {
    name: case for name, case in json.loads((CASES / "expected.json").read_bytes()).items() if "note" not in case
}


def items(path):
    return [item for row in read_file(Path(path)).rows for item in items_of(row)]


@pytest.fixture
def typed(tmp_path):
    def save(text):
        (path := tmp_path / "sheet.txt").write_text(text, "utf-8")
        return path

    return save


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_holds_its_problems(name):
    rows, case = read_file(CASES / name).rows, EXPECTED[name]
    for row, pieces in zip(rows, case["problems_hold"], strict=True):
        assert [piece for piece in pieces if piece not in row.text] == []
    assert [row.gold for row in rows] == case.get("keys", [row.gold for row in rows])


def test_parts_and_a_shared_passage():
    read = items(CASES / "homework.txt")
    assert " ".join(item.id for item in read) == "1 2(a) 2(b) 3 4 5(a) 5(b) 5(c) 6 7 8 9 10"
    assert [item.id for item in read if "cinema" in item.question] == ["6", "7"]


def test_cells_are_read_as_they_are_shown():
    read = items(CASES / "keys-as-excel-stores-them.xlsx")
    assert [item.gold for item in read] == ["25%", "3:30 PM", "25:36", "", "", ""]
    assert all(item.key and item.key_fault for item in read[3:])
    assert items(CASES / "superscript.xlsx")[0].question == "What is 5^2 + 1?"


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("1. A?\n2. B?\nAnswers: 1. 7  2. 2.5", {"1": "7", "2": "2.5"}),
        ("1. A?\n2. B?\n**Answer key**\n1) 3:30\n2) 4.", {"1": "3:30", "2": "4."}),
        (
            "1、甲有多少？\n2、乙呢？\n（1）丙？\n（2）丁？\n参考答案\n1、7\n2、（1）3\n（2）4",
            {"1": "7", "2(1)": "3", "2(2)": "4"},
        ),
        ("1.甲有多少？\n2.乙有多少？\n答案：\n1.7\n2.11", {"1": "7", "2": "11"}),
        ("1. Pens cost $2.\na. And 3?\nb. And 4?\nAnswers\n1a. 6\n1b. 8", {"1(a)": "6", "1(b)": "8"}),
        ("1. Work out:\na) 3 + 4\nb) 5 + 6\nc) 1 + 1\nAnswer: 7; 11; 2", {"1(a)": "7", "1(b)": "11", "1(c)": "2"}),
        ("What is 3 + 4?\nAnswer: 7\nWhat is 5 + 6?\nAnswer: 11", {"1": "7", "2": "11"}),
        (
            "一、填空\n1．3.5米=（ ）厘米。\n二、应用\n1．甲呢？\n答案\n一、1．350\n二、1．40",
            {"一-1": "350", "二-1": "40"},
        ),
        ("1、甲有多少？\n答案：\n2、乙有多少？\n答案：", {"1": "", "2": ""}),
        ("1 Add 3 and 4.\n2 Add 5 and 6.\nAnswers\n1 7\n2 - 11", {"1": "7", "2": "11"}),
        ("#1 A?\nSolution: 3 + 4\nAnswer: 7\n#2: B?", {"1": "7", "2": ""}),
        ("1. Which are even?\nA. 2  B. 3  C. 4\nAnswer: A, C", {"1": "A, C"}),
        ("1. Which is even?\nA. 3  B. 4  C. 5\nAnswer: B", {"1": "b"}),
    ],
)
def test_keys_find_their_problems_and_are_kept_from_the_model(typed, text, keys):
    read = items(typed(text))
    assert {item.id: item.gold for item in read} == keys
    assert not any("Answer" in item.question or "参考" in item.question for item in read)


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        (
            "A baker has 48 rolls.\n\nQ1. What is half?\n\nA train goes 9 km in 2 hours.\n\nQ2. How fast is it?",
            ["A baker has 48 rolls.\nWhat is half?", "A train goes 9 km in 2 hours.\nHow fast is it?"],
        ),
        (
            "1. What is the mean?\n\nThe marks are 3 and 5.\n\n2. And why?",
            ["What is the mean?\nThe marks are 3 and 5.", "And why?"],
        ),
        (
            "1. Do this.\n1. Take 5\n2. Double it\nWhat is it?\n2. B?",
            ["Do this.\n1. Take 5\n2. Double it\nWhat is it?", "B?"],
        ),
        (
            "1. Tim saves $5 a week. What has he by the\nend of the 2 years?",
            ["Tim saves $5 a week. What has he by the\nend of the 2 years?"],
        ),
        ("1. Add 3 and 4, and find the\ntotal.", ["Add 3 and 4, and find the\ntotal."]),
        (
            "Warm-up: what is 2 + 2?\n1. What is 3 + 3?\n\nChallenge\n2. B?",
            ["Warm-up: what is 2 + 2?", "What is 3 + 3?", "B?"],
        ),
    ],
)
def test_text_between_problems_goes_to_the_right_one(typed, text, problems):
    assert [item.question for item in items(typed(text))] == problems


def test_chinese_problems_that_look_like_options_or_filled_blanks_stay_whole(typed):
    problems = [
        "一个数的75%是150，这个数的(2/5)=．",
        "A、B两地相隔470千米，每小时行47千米，几小时到达？",
        "12、15和18的和是多少？",
    ]
    assert [item.question for item in items(typed("\n".join(problems)))] == problems


def test_options_keep_their_letters_and_a_key_that_is_none_of_them_is_named(typed):
    (item,) = items(typed("1. Which is even?\nA. 3\nB. 4\nAnswer: E"))
    assert item.question == "Which is even?\n(A) 3\n(B) 4" and "none of the options" in item.key_fault


@pytest.mark.parametrize(
    ("problem", "is_flagged"),
    [
        ("如图，求阴影部分的面积。", True),
        ("Find x in the diagram below.", True),
        ("一条路长1.2千米，画在图上长4厘米。比例尺是多少？", False),
        ("步行的占25%，在扇形统计图中圆心角是多少度？", False),
        ("还剩下图书多少本？", False),
        ("Figure out 3 + 4, to 2 significant figures.", False),
    ],
)
def test_a_figure_is_flagged(typed, problem, is_flagged):
    assert bool(items(typed(problem))[0].error) == is_flagged


def test_no_line_is_lost(typed):
    generator = random.Random(0)
    forms = [
        *(
            "{n}. How many {}?",
            "{n}、{}有多少？",
            "{n}a. Find {}.",
            "(a) And {}?",
            "({n}) {}?",
            "Part A: Find {}.",
            "{}",
        ),
        *(
            "Section B: {}",
            "Section A: 120 {}",
            "# {}",
            "## Problem {n} {}",
            "一、{}",
            "二、{}有3本书，求总数。",
            "- 3 {}",
        ),
        *(
            "Use {} for questions 2 and 3.",
            "A farm has 12 {}.",
            "Answer: {}",
            "Answers\n{n}. {}",
            "Name: {} ____",
            "\n{}:",
        ),
    ]
    for _ in range(500):
        words = [f"word{chr(97 + place)}z" for place in range(generator.randint(1, 12))]
        text = "\n".join(generator.choice(forms).format(word, n=generator.randint(1, 4)) for word in words)
        reading = read_file(
            typed(f"What is 1 + 1?\n{text}" if generator.random() < 0.2 else f"1. What is 1 + 1?\n{text}")
        )
        found = f"{reading.rows} {reading.passed}"
        assert [word for word in words if word not in found] == [], text


def test_a_word_file_has_its_numbers_tables_and_equations(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Class 7B"
    document.add_heading("Week 3")
    paragraph = document.add_paragraph("What is 5", "List Number")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" + 3")
    part = "<m:{0}><m:r><m:t>{1}</m:t></m:r></m:{0}>".format
    namespace = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    paragraph._p.append(parse_xml(f"<m:oMath {namespace}><m:f>{part('num', 1)}{part('den', 2)}</m:f></m:oMath>"))
    paragraph.add_run("?")
    document.add_paragraph("The table shows books read.", "List Number")
    for cell, text in zip(document.add_table(2, 2)._cells, ["Ann", "4", "Bob", "7"], strict=True):
        cell.text = text
    document.add_paragraph("What is the mean?")
    document.save(tmp_path / "sheet.docx")
    reading = read_file(tmp_path / "sheet.docx")
    assert [(row.id, row.text) for row in reading.rows] == [
        ("1", "What is 5^2 + 3 1/2?"),
        ("2", "The table shows books read.\nAnn | 4\nBob | 7\nWhat is the mean?"),
    ]
    assert [text for _, text in reading.passed] == ["Class 7B", "Week 3"]


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.jpg"])
def test_a_damaged_document_is_named(tmp_path, name):
    (tmp_path / name).write_text("What is 3 + 4?")
    with pytest.raises(InputError, match=f"{name} is not a readable"):
        read_file(tmp_path / name)


def test_too_large_a_picture_is_refused(tmp_path):
    Image.new("1", (8000, 7000)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="50 megapixels"):
        read_file(tmp_path / "a.png")


@pytest.fixture
def photo():
    picture = Image.new("RGB", (900, 200), "white")
    lines = "1. Ann has 12 pens. How many are left if 5 break?\n2. What is 35 + 47?"
    ImageDraw.Draw(picture).text((30, 40), lines, "black", ImageFont.load_default(32), spacing=30)
    return picture.rotate(2, fillcolor="white")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["photo.jpg", "scan.pdf"])
def test_a_tilted_picture_is_read_with_no_model(tmp_path, photo, name):
    pytest.importorskip("rapidocr")
    photo.save(tmp_path / name)
    reading = read_file(tmp_path / name)
    assert (reading.read_by, [row.id for row in reading.rows]) == ("RapidOCR", ["1", "2"])
    assert "35+47" in reading.rows[1].text.replace(" ", "")
    assert [bool(row.flags) for row in reading.rows] == [False, True]


def test_a_model_that_sees_reads_the_picture(cli, served, server, photo):
    photo.save("photo.png")
    solving = server.respond
    server.respond = lambda messages: "1. How long?" if isinstance(messages[-1]["content"], list) else solving(messages)
    code, out, err = cli("solve", "--file", "photo.png", *served, "--mode", "fast", KEMRP_PROFILE='{"sees": true}')
    assert (code, out) == (0, "1. 4 (checked)\n") and "read by compatible:test" in err
