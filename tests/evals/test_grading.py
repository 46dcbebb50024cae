import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

from kemrp.core.errors import InputError
from kemrp.maths.answers.grading import clean_gold, final_answer, grade, parse_options

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/grading.jsonl").read_text("utf-8").splitlines()
]
OPTIONS = parse_options("a ) 10 % loss , b ) 10 % gain , c ) 1 / 3 , d ) 0.33 , e ) none of these")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']}-{case['kind']}")
def test_recorded_case(case):
    assert grade(case["answer"], case["gold"], parse_options(case.get("options", ""))) is case["correct"], case["why"]


@pytest.mark.parametrize(
    ("answer", "gold", "correct"),
    [
        ("33.33%", "1/3", True),
        ("33.3%", "1/3", True),
        ("33%", "1/3", False),
        ("3.5万元", "3.5", True),
        ("3.5万元", "35000", True),
        ("2.5 million dollars", "2500000", True),
        ("一共有两万三千五百个", "23500", True),
        ("三千克", "3", True),
        ("负三点五", "-3.5", True),
        ("二又三分之一", "7/3", True),
        ("Twenty-five apples", "25", True),
        ("one hundred and five", "105", True),
        ("two thirds", "2/3", True),
        ("2(2/5)", "2.4", True),
        ("482", "962-480", True),
        ("3½", "3.5", True),
        (r"5\sqrt{6}", "12.25", True),
        ("√8", "2*sqrt(2)", True),
        ("20π", "20", False),
        (r"1.2 \times 10^{3}", "1200", True),
        ("231 cm 2", "231", True),
        ("60 km/h", "60", True),
        ("a 5-hour trip", "5", True),
        ("12（个）", "12", True),
        ("4 : 6", "2:3", True),
        ("3:2", "2:3", False),
        ("2:4:6", "1 : 2 : 3", True),
        ("3:2:1", "1:2:3", False),
        ("3/4 (75%)", "0.75", True),
        ("7 × 12 = 84", "84", True),
        ("x₁=3，x₂=-5", "-5, 3", True),
        ("x = ±3", "3, -3", True),
        ("（1）120棵；（2）80棵", "80, 120", True),
        ("120，180", "180, 120", True),
        ("0.33, 0.344", "1/3, 0.33", False),
        ("0.33, 0.333", "1/3, 0.331", True),
        ("0.00", "0.001", False),
        ("10 000", "10000", True),
        ("12\u202f345", "12345", True),
        ("120 180", "180, 120", True),
        ("2千元", "2000", True),
        ("2千米", "2000", False),
        ("two and a half hours", "2.5", True),
        ("三个半小时", "3.5", True),
        ("3个半圆", "3", True),
        ("一半", "0.5", True),
        ("Tom.", "tom", True),
        ("", "", False),
    ],
)
def test_other_spellings(answer, gold, correct):
    assert grade(answer, gold) is correct
    assert grade(gold, answer) is correct


@pytest.mark.parametrize(
    ("answer", "letters"),
    [
        ("B", "b"),
        (r"\boxed{\text{(c)}}", "c"),
        ("**D.** 0.33", "d"),
        ("Option A is right", "a"),
        ("选C", "c"),
        ("c) 0.33", "c"),
        ("0.33", "d"),
        ("2/6", "c"),
        ("a loss of 10%", "a"),
        ("The answer is a gain of 10%", "b"),
        ("It is none of these.", "e"),
        ("b or c", ""),
        ("17", ""),
    ],
)
def test_an_answer_picks_one_option(answer, letters):
    assert "".join(letter for letter in OPTIONS if grade(answer, letter, OPTIONS)) == letters


def test_options_with_the_same_text_are_both_right():
    assert grade("a", "c", {"A": "5", "B": "6", "C": "5"})


@pytest.mark.parametrize(
    "text",
    [
        "a ) ( a + b ) / 2 , b ) 1,200 , c ) 3",
        "['a ) ( a + b ) / 2', 'b ) 1,200', 'c ) 3']",
        "a ) a ) ( a + b ) / 2 , b ) b ) 1,200 , c ) c ) 3",
        "a ) a ) ( a + b ) / 2 , b ) b ) 1,200 , c ) b ) 3",
        "(A) ( a + b ) / 2 (B) 1,200 (C) 3",
    ],
)
def test_forms_of_options(text):
    assert parse_options(text) == {"a": "( a + b ) / 2", "b": "1,200", "c": "3"}


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.16699999999999998, "0.167"),
        ("0.30000000000000004", "0.3"),
        (43.0, "43"),
        (1e-7, "0.0000001"),
        (123456789012345.0, "123456789012345"),
        ([3, -5.0], "3, -5"),
        ("((5)/(9))", "5/9"),
        ("10((2)/(3))", "10 2/3"),
        ("2(2/5)", "2 2/5"),
        ("20%", "20%"),
    ],
)
def test_clean_gold(value, text):
    assert clean_gold(value) == text


@pytest.mark.parametrize("value", [None, float("nan"), " ", [], {"a": 1}])
def test_a_gold_without_a_value_is_refused(value):
    with pytest.raises(InputError, match="gold answer"):
        clean_gold(value)


@pytest.mark.parametrize(
    ("reply", "gold"),
    [
        ("3 * 4 = 12\nThe answer is 12. I used 2 steps.", "12"),
        ("The answer is 5. Wait, 2 + 4 = 6, so the answer is **6**.", "6"),
        (r"First \boxed{3} pens. Then the answer is $\boxed{\frac{7}{2}}$ for 2 people.", "3.5"),
        (r"So x = \boxed{120} and y = \boxed{80}.", "80, 120"),
        ("9 * 2 = 18\n#### 18", "18"),
        ("#### 1. Multiply\n9 * 2 = 18", "18"),
        ('{"analyze": "2 + 2", "answer": "4", "rounds": 3}', "4"),
        ("### Final Answer\n\n\\[\n1,250\n\\]", "1250"),
        ("**Answer:**\n- Type A: 120 plants\n- Type B: 80 plants", "120, 80"),
        ("<think>The answer is 3.</think>It takes 4 hours.", "4"),
        ("5 * 3 = 15\nTherefore, after 3 days, he has 15 apples.", "15"),
        ("He has 15 apples after 3 days.", "15"),
        ("12 / 3 = 4. So it takes 4 hours to fill 1 tank.", "4"),
        ("Thus the 2 pipes take **4 hours** to fill 1 tank.", "4"),
        ("So the total is 7 * 12 = 84.\nHope this helps with one of them!", "84"),
        ("So x = 4.\nCheck: 2 * 4 + 3 = 11", "4"),
        ("The answer is 84 because there are 7 boxes of 12.", "84"),
        ("So the share is 3/4, or 75%.", "0.75"),
        ("The school bought 120 of type A and 80 of type B.", "120, 80"),
        ("60×5=300（米）\n答：5天可以修300米。", "300"),
        ("300÷60=5（天）\n答：5天可以修300米。", "5"),
        ("答：甲种120棵，乙种80棵。", "120, 80"),
        ("因为3×4=12，所以一共需要4.5万元。", "45000"),
        ("所以最终答案是：八分之三", "3/8"),
        ("twelve", "12"),
        ("5 * 9 = 45\nHats cost $45 and belts cost $30, for a total of 45 + 30 = $75 in all.", "75"),
        ("Dividing both sides by 6, we get p = 4", "4"),
        ("Solving, we get x = 120 and y = 80.", "120, 80"),
        ("She walks 2 hours.\nShe arrives at 5 + 2 = 7:00 pm.", "7"),
    ],
)
def test_final_answer(reply, gold):
    assert grade(final_answer(reply), gold), final_answer(reply)


@pytest.mark.parametrize(
    "reply",
    ["1/3 of 3 is 1.\nThe correct option is **C**.", "It is 2/6, which matches option (c).", "算得2/6，故选C。"],
)
def test_final_answer_keeps_a_letter(reply):
    assert grade(final_answer(reply), "c", OPTIONS)


@pytest.mark.parametrize("answer", ["18 hours", "18 dollars", "18 meters", "Rs. (18)"])
def test_final_answer_ends_with_its_sentence(answer):
    assert final_answer(f"The answer is {answer}. Ask again if you need more.") == answer


def test_final_answer_leaves_out_numbers_of_the_problem():
    assert final_answer("Ann needs 4 hours to paint 3 walls.", "How long does Ann need for 3 walls?") == "4 hours"


def test_any_text_can_be_graded():
    rng = random.Random(0)
    pieces = [
        *"0123456789()[]{}+-*/^%.,:=$ \n万亿十点两²½√π±!٣",
        "**",
        r"\frac",
        r"\boxed{",
        "answer is ",
        "分之",
        " so ",
    ]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 25)))
        assert not grade(final_answer(text), "987654.321")
        assert not grade(text, "a", {"a": "987654.321", "b": "1"})


def gold_answers(folder):
    def rows(path):
        text = (folder / path).read_text("utf-8")
        return json.loads(text if text.lstrip()[0] == "[" else "[" + re.sub(r"\}\s*\n\s*\{", "},{", text) + "]")

    for path in ["math23k/math23k_test.json", "math23k/valid23k_processed.json", "cm17k/test.json", "cm17k/valid.json"]:
        yield from (row["ans"] for row in rows(path))
    for path in ["ape210k/test.ape.json", "ape210k/valid.ape.json"]:
        yield from (row["ans"] for row in rows(path))
    for path in ["gsm8k/test.jsonl", "gsm8k/train.jsonl"]:
        yield from (row["answer"].rpartition("#### ")[2] for row in rows(path))
    yield from (row["target"] for row in rows("mawps/test.jsonl"))


def test_every_gold_value_matches_itself_and_no_changed_value(shared_data):
    golds = {clean_gold(raw): raw for raw in gold_answers(shared_data / "benchmarks")}
    assert len(golds) > 2000
    for gold, raw in golds.items():
        changed = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 7), gold, count=1)
        assert grade(gold, gold) and not grade(changed, gold), gold
        if isinstance(raw, str):
            assert grade(raw, gold), gold
        if re.fullmatch(r"-?[\d.]+|\d+/\d+", gold):
            assert grade(str(Fraction(gold)), gold), gold


@pytest.mark.parametrize("file", ["dev.json", "test.json"])
def test_every_mathqa_option_matches_itself_and_no_other(shared_data, file):
    for row in json.loads((shared_data / "benchmarks/mathqa" / file).read_text("utf-8")):
        options, gold = parse_options(row["options"]), row["correct"]
        assert "".join(options) == "abcde", row["options"]
        for letter, text in options.items():
            right = text.strip(" .") == options[gold].strip(" .")
            assert grade(letter, gold, options) is right, row["options"]
            # An option that is the variable `d` reads as the letter d.
            assert text in options or grade(text, gold, options) is right, row["options"]
