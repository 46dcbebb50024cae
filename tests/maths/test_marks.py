"""A pupil's answer against the key. The cases are model-written and model-labelled."""

from collections import Counter

import pytest

from kemrp.maths.mistakes.attempts import read_right_work, read_work
from kemrp.maths.mistakes.diagnosis import diagnose
from kemrp.maths.reading.question import read_question
from tests.case_files import cases_in

LABELS = ("right", "wrong", "unsure", "blank")


def diagnosed(problem, answer, key, solution="", form=""):
    question = read_question(problem, form)
    return diagnose(read_work(question, "", answer), read_right_work(question, solution or key, key)).diagnosis


def mark(*given, **more):
    found = diagnosed(*given, **more)
    return "blank" if found.blank else found.verdict


@pytest.mark.parametrize("with_solution", [False, True])
def test_no_mark_is_false_and_few_are_unsure(with_solution):
    false, counts = [], Counter()
    for case in cases_in("marks.jsonl"):
        for label, answer in [(each, text) for each in LABELS for text in case.get(each, [])]:
            given = mark(case["problem"], answer, case["key"], case.get("solution", "") * with_solution)
            counts[given != label] += 1
            if given not in (label, "unsure"):
                false.append((case["key"], answer, given))
    assert false == []
    assert counts[True] <= 0.05 * counts.total()


def test_the_keys_own_text_is_right():
    assert {mark(case["problem"], case["key"], case["key"]) for case in cases_in("marks.jsonl")} == {"right"}
