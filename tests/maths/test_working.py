"""`kemrp.check`: a verdict for each step, and a correction only on proof."""

import json

import pytest

import kemrp
from kemrp.core.errors import InputError
from tests.case_files import cases_in


@pytest.mark.parametrize("case", cases_in("checks.jsonl"), ids=lambda case: f"{case['id']} {case['kind']}")
def test_each_case_ends_with_its_final_answer(case):
    checked = kemrp.check(case["problem"], case.get("working", ""), case.get("equations", ()), case["answer"])
    assert checked.answer == case["final"]


@pytest.mark.parametrize(
    ("step", "verdict", "right_value"),
    [
        ("68 x 0.15 = 12", "wrong", "10.2"),
        ("They pay .5*12 = 6 dollars", "right", None),
        (r"\frac{3}{4} \times 12 = 9", "right", None),
        (r"$\frac{1}{2} + \frac{1}{3} = \frac{2}{5}$", "wrong", "5/6"),
        (r"84 \div 7 = 14", "wrong", "12"),
        ("（120－30）÷6＝15（千克）", "right", None),
        ("47×36＝1682（个）", "wrong", "1692"),
        ("47 ÷ 5 = 9 R 2", "right", None),
        ("47÷5＝9……3", "wrong", "9 R 2"),
        ("10 / 3 = 3.33", "right", None),
        ("3 + 4 = 7 * 2 = 14", "right", None),
        ("1.5 hours = 90 minutes", "right", None),
        ("2 hours + 30 minutes = 32", "unread", None),
        ("10 * sin(30°) = 5", "right", None),
        ("10 * cos 60° = 6", "wrong", "5"),
        ("Add the two amounts.", "unread", None),
        ("So 1% is equal to 48/96 ounces.", "unread", None),
        ("25% = 1/5", "wrong", "1/4"),
        ("0.5 * 0.5 = 0.3", "unread", None),
        ("He loses 5 thousand a day, so 5 * 3 = $15,000.", "unread", None),
        ("Is 6 * 7 = 48?", "unread", None),
    ],
)
def test_the_verdict_on_one_step(step, verdict, right_value):
    (found,) = kemrp.check("", [step]).steps
    assert (found.verdict, found.right_value) == (verdict, right_value)


@pytest.mark.parametrize(
    ("problem", "working", "verdicts"),
    [
        ("Solve 2x + 3 = 11.", "2x = 8\nx = 4", "right right"),
        ("Solve 2x + 3 = 11.", "2x = 14\nx = 7", "wrong right"),
        ("Solve -2x > 6.", "x > -3", "wrong"),
        ("Solve -2x > 6.", "x < -3", "right"),
        ("", "a(1) = 4\na(4) = 25", "unread unread"),
        ("", "1 / 0,6 = 1,666\n1,666 - 1 = 0.666", "unread unread"),
        ("解方程：3(x－2)＝12", "3x－6＝12\n3x＝18\nx＝5", "right right wrong"),
        ("", "\\begin{aligned} A &= 6 \\times 7 \\\\ &= 48 \\end{aligned}", "unread wrong"),
    ],
)
def test_each_line_must_follow_from_those_before(problem, working, verdicts):
    assert [step.verdict for step in kemrp.check(problem, working).steps] == verdicts.split()


@pytest.mark.parametrize(
    ("problem", "working", "stated", "mended"),
    [
        ("Solve 2x + 3 = 11.", "2x = 14\nx = 7", "7", "4"),
        ("47箱，每箱36个，坏了92个，还剩多少个？", "47×36＝1682（个）\n1682－92＝1590（个）", "1590个", "1600个"),
        ("Three share $10. What does each get?", "10 / 3 = 3.43", "$3.43", "$3.33"),
    ],
)
def test_a_mended_answer_keeps_its_form(problem, working, stated, mended):
    checked = kemrp.check(problem, working, answer=stated)
    assert (checked.status, checked.answer, checked.stated_answer) == ("corrected", mended, stated)
    assert mended in checked.reason


def test_the_reason_is_in_the_language_of_the_problem():
    assert "第 1 步" in kemrp.check("一共有多少个？", "6×7＝48").reason


@pytest.mark.parametrize(
    ("working", "message"), [("", "nothing to check"), ("1 + 1 = 2\n" * 9999, "the limit is"), (7, "must be text")]
)
def test_bad_input_is_named(working, message):
    with pytest.raises(InputError, match=message):
        kemrp.check("", working)


def test_the_command_shows_the_mended_steps(cli):
    done = cli("check", "47 crates hold 36 each. 92 break.", "--working", "-", stdin="47 * 36 = 1682\n1682 - 92 = 1590")
    assert done.code == 0
    assert "1692 - 92 = 1600" in done.out
    printed = json.loads(cli("check", "--working", "6 * 7 = 42", "--json").out)
    assert (printed["status"], printed["answer"]) == ("checked", "42")


def test_the_tool_needs_no_model():
    assert "42" in kemrp.as_check_tool().invoke({"problem": "What is 6 times 7?", "working": "6 * 7 = 48"})


@pytest.mark.parametrize("case", cases_in("statuses.jsonl"), ids=lambda case: case["kind"])
def test_a_status_is_given_only_on_proof(case):
    checked = kemrp.check(case["problem"], case.get("working", ""), case.get("equations", ()), case.get("answer", ""))
    assert checked.status != case.get("never")
    assert kemrp.compare_answers(checked.answer, case.get("final", checked.answer)).verdict == "same"
