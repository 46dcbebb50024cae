"""A pupil's answer against the key. The cases are model-written and model-labelled."""

import random
from collections import Counter
from fractions import Fraction

import pytest

from kemrp import InputError
from kemrp.maths.expression import Quantity
from kemrp.maths.mistakes.attempts import read_right_work, read_work
from kemrp.maths.mistakes.diagnosis import diagnose, hint_for
from kemrp.maths.reading.chains import read_expression
from kemrp.maths.reading.question import numbers_written, read_question
from kemrp.maths.values import show
from kemrp.maths.writing import in_form_of, written
from tests.case_files import cases_in

LABELS = ("right", "wrong", "unsure", "blank")
SHARE = "Ann has 21 sweets and eats 14. What part has she eaten?"


def diagnosed(problem, answer, key, solution="", form=""):
    question = read_question(problem, form)
    return diagnose(read_work(question, "", answer), read_right_work(question, solution or key, key)).diagnosis


def mark(*given, **more):
    found = diagnosed(*given, **more)
    return "blank" if found.blank else found.verdict


def marks_in(name, labels, with_solution):
    for case in cases_in(name):
        for label in labels:
            for answer in case.get(label, []):
                solution = case.get("solution", "") if with_solution else ""
                yield label, mark(case["problem"], answer, case["key"], solution), answer


@pytest.mark.parametrize(
    ("name", "labels", "with_solution", "most_unsure"),
    [
        ("marks.jsonl", LABELS, False, 0.05),
        ("marks.jsonl", LABELS, True, 0.05),
        ("more_marks.jsonl", ("right", "wrong", "blank"), True, 0.09),
    ],
)
def test_no_mark_is_false_and_few_are_unsure(name, labels, with_solution, most_unsure):
    marks = list(marks_in(name, labels, with_solution))
    assert [each for each in marks if each[1] not in (each[0], "unsure")] == []
    assert sum(label != given for label, given, _ in marks) <= most_unsure * len(marks)


def test_the_keys_own_text_is_right():
    cases = cases_in("marks.jsonl") + cases_in("more_marks.jsonl")
    assert {mark(case["problem"], case["key"], case["key"]) for case in cases} == {"right"}


@pytest.mark.parametrize(
    ("form", "answer", "verdict"),
    [
        ("", "14/21", "right"),
        ("simplest", "14/21", "wrong"),
        ("Simplest; fraction", "2/3", "right"),
        ("2 dp", "0.67", "right"),
        ("2 dp", "0.667", "wrong"),
        ("两位小数", "2/3", "wrong"),
    ],
)
def test_a_teachers_form_decides(form, answer, verdict):
    assert mark(SHARE, answer, "2/3", form=form) == verdict


@pytest.mark.parametrize(("answer", "verdict"), [("3/4", "wrong"), ("4 out of 9", "unsure")])
def test_an_answer_that_holds_the_keys_number_is_wrong_only_if_it_is_plain(answer, verdict):
    assert mark("Two pipes take 6 and 12 hours. How long do both take?", answer, "4") == verdict


def test_any_form_overrules_the_question_and_an_unknown_one_is_refused():
    problem = f"{SHARE} Give it in its simplest form."
    assert "the simplest form" in diagnosed(problem, "14/21", "2/3").reason
    assert mark(problem, "14/21", "2/3", form="any") == "right"
    with pytest.raises(InputError, match="'neat' is not known"):
        mark(problem, "14/21", "2/3", form="neat")


def test_a_sign_that_is_not_understood_never_leaves_a_definite_mark():
    chance, tried = random.Random(0), 0
    for case in cases_in("marks.jsonl"):
        for answer in (each for each in case["right"] + case["wrong"] if len(each) < 9 and "=" not in each):
            place, tried = chance.randint(0, len(answer)), tried + 1
            spoilt = answer[:place] + chance.choice("¤⊕§@٣") + answer[place:]
            assert mark(case["problem"], spoilt, case["key"]) == "unsure", spoilt
    assert tried > 200


def test_another_number_beside_a_right_answer_is_never_right():
    chance = random.Random(0)
    for case in (case for case in cases_in("marks.jsonl") if numbers_written(case["key"])):
        for shape in ("{} {}", "{} ({})", "{}, {}", "{} or {}", "{}\n{}", "{1} {0}"):
            spoilt = shape.format(case["key"], chance.randint(7001, 7999))
            assert mark(case["problem"], spoilt, case["key"]) != "right", spoilt


def test_every_value_that_is_printed_reads_back_as_itself():
    chance = random.Random(0)
    models = [read_expression(text) for text in ("1,590", "2 1/2", "3/4", "20%", "2:3", "3又1/2")]
    for _ in range(300):
        value = Fraction(chance.randint(-(10**6), 10**6), chance.choice([1, 2, 8, 25, 100, 3, 7, 12]))
        texts = [show(value), written(Quantity(value)), written(Quantity(value), for_people=True)]
        texts += [in_form_of(model, value) for model in models if (value * 1000).denominator == 1]
        assert {read_expression(text).value for text in texts} == {value}, texts


def test_a_stated_calculation_gives_the_pupils_answer_and_no_hint_holds_the_key():
    chance, stated = random.Random(0), Counter()
    for _ in range(60):
        size, extra, count = chance.randint(11, 49), chance.randint(2, 9), chance.randint(101, 399)
        key = -(-count // size) + extra
        problem = read_question(f"{count} pupils ride in buses of {size}, and {extra} more buses carry bags. How many?")
        right = read_right_work(problem, f"{count} / {size} = {key - extra}\n{key - extra} + {extra} = {key}")
        for answer in (key - 1, key - extra, key - 2 * extra, f"{count / size + extra:.2f}", count * size + extra):
            finding = diagnose(read_work(problem, "", str(answer)), right)
            if calculation := finding.diagnosis.calculation:
                left, sign, result = calculation.rsplit(" ", 2)
                gap = abs(read_expression(left).value - Fraction(result))
                assert Fraction(result) == Fraction(answer) and gap <= (Fraction(1, 200) if sign == "≈" else 0), (
                    calculation
                )
                stated[sign] += 1
            hint = hint_for(finding, right, rule=f"Think of {key} buses.")
            assert key not in numbers_written(hint) - problem.numbers, hint
    assert stated["="] > 100 and stated["≈"] > 20
