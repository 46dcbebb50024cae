"""The comparison of typed answers."""

import random

import pytest

from kemrp import compare_answers
from kemrp.maths.answers.grading import compare, final_answer
from tests.case_files import cases_in


@pytest.mark.parametrize("case", cases_in("answers.jsonl"), ids=lambda case: f"{case['id']} {case['kind']}")
def test_each_case_gets_its_verdict(case):
    problem, options = case.get("problem", ""), case.get("options", {})
    answer = case.get("answer") or final_answer(case["reply"])
    found = compare(answer, case["gold"], options) if options else compare_answers(answer, case["gold"], problem)
    assert found.verdict in ({"unsure", "different"} if case["verdict"] == "unsure" else {case["verdict"]})
    assert found.reason


def test_a_quantity_equals_itself_in_a_smaller_unit_and_no_other_amount():
    units = [
        ("km", "m", 1000),
        ("hours", "minutes", 60),
        ("dollars", "cents", 100),
        ("千克", "克", 1000),
        ("元", "角", 10),
    ]
    generator = random.Random(0)
    for _ in range(100):
        (large, small, factor), amount = generator.choice(units), generator.randint(2, 500)
        gold = f"{amount} {large}"
        assert compare_answers(f"{amount * factor} {small}", gold).verdict == "same", gold
        assert compare_answers(f"{amount} {small}", gold).verdict == "different", gold
