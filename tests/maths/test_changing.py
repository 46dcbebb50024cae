"""Solving a changed problem from the old equations."""

import random

import pytest

from kemrp.maths.working.changing import solve_again

APPLES = "Tom has 20 apples and gives away 8. How many are left?"
COAT = "A coat costs $68 after a 15% discount. What was the original price?"
LATER = "Tom has 20 apples, eats 10 and buys 7. How many has he?"


@pytest.mark.parametrize(
    ("problem", "equations", "answer", "old", "new", "new_answer"),
    [
        (APPLES, ["left = 20 - 8 = 12", "answer = left"], "12 apples", "8", "5", "15 apples"),
        (COAT, ["step_1 = 1 - 0.15", "answer = 68 / step_1"], "$80", "15", "20", "$85"),
        (COAT, ["answer * (1 - 15/100) = 68"], "80", "15", "20", "85"),
        (COAT, ["answer = 68 / (100% - 15%)"], "80", "15", "20", "85"),
        ("甲每小时行60千米，3小时行多少千米？", ["answer = 60 * 3"], "180千米", "3", "5", "300千米"),
    ],
)
def test_one_changed_number_gives_the_new_answer(problem, equations, answer, old, new, new_answer):
    assert solve_again(problem, equations, answer, problem.replace(old, new)).answer == new_answer


@pytest.mark.parametrize(
    ("problem", "equations", "answer", "old", "new"),
    [
        pytest.param(APPLES, ["answer = 20 - 8"], "12", "gives away 8", "finds 5", id="a word changes too"),
        pytest.param(
            APPLES, ["answer = 20 - 8"], "12", "20 apples and gives away 8", "9 apples and gives away 5", id="two"
        ),
        pytest.param(APPLES, ["answer = 20 - 8"], "12", "20", "5", id="the result turns negative"),
        pytest.param(COAT, ["answer = 68 / (1 - 0.15)"], "80", "15%", "$10", id="another unit"),
        pytest.param(COAT, ["answer = 68 / 0.85"], "80", "15", "20", id="worked out in the head"),
        pytest.param(LATER, ["answer = 10 + 7"], "17", "10", "4", id="a given is unused"),
        pytest.param(LATER, ["left = 20 - 10", "answer = 10 + 7"], "17", "10", "4", id="a result equals a given"),
        pytest.param("Al has 4 bags of 4.", ["answer = 4 * 4"], "16", "4 bags", "5 bags", id="given twice"),
        pytest.param("7 a day for a week?", ["answer = 7 * 7"], "49", "7", "9", id="also a constant"),
        pytest.param("40 go in vans of 8.", ["answer = 40 / 8"], "5", "40", "43", id="no longer whole"),
    ],
)
def test_the_equations_are_not_reused_where_that_is_not_proved_sound(problem, equations, answer, old, new):
    assert solve_again(problem, equations, answer, problem.replace(old, new)) is None


def test_a_reused_solution_is_never_wrong_whatever_numbers_coincide():
    generator, reused = random.Random(0), 0
    story = "Al has {} figs, eats {} and then gets {} times what is left. How many does he get?"
    for _ in range(150):
        numbers = [generator.randint(7, 12), generator.randint(1, 6), generator.randint(2, 6)]
        had, eaten, times = numbers
        left = generator.choice(["left", had - eaten])
        equations = [f"left = {had} - {eaten}", f"answer = {left} * {times}"]
        changed = numbers.copy()
        changed[generator.randrange(3)] += generator.randint(1, 4)
        if again := solve_again(story.format(*numbers), equations, str((had - eaten) * times), story.format(*changed)):
            reused += 1
            assert again.answer == str((changed[0] - changed[1]) * changed[2]), (numbers, equations, changed)
    assert reused > 30
