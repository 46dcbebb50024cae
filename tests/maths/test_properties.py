"""Problems are built backwards from known values, so the right result never comes from the code under test."""

import operator
import random
from fractions import Fraction

import pytest

from kemrp.maths.answers.comparison import same_answer
from kemrp.maths.working.equations import check_answer, solve_equations

OPERATORS = [
    (operator.add, 1, ["+", " + ", "＋"]),
    (operator.sub, 1, ["-", " − ", "－"]),
    (operator.mul, 2, ["*", " × ", r" \times ", r" \cdot "]),
    (operator.truediv, 2, [" / ", "÷", r" \div "]),
]


def number(rng):
    whole, top, bottom = rng.randint(1, 9999), rng.randint(1, 6), rng.randint(7, 12)
    return rng.choice(
        [
            (Fraction(whole), str(whole)),
            (Fraction(whole), f"${whole:,}"),
            (Fraction(whole, 100), f"{whole / 100:.2f}"),
            (Fraction(whole, 100), f"({whole}%)"),
            (Fraction(-whole), f"(-{whole})"),
            (Fraction(top**2), f"{top}^2"),
            (Fraction(top, bottom), rf"\frac{{{top}}}{{{bottom}}}"),
            (whole + Fraction(top, bottom), rf"{whole}\frac{{{top}}}{{{bottom}}}"),
        ]
    )


def expression(rng, depth):
    """A value, its text with no more brackets than precedence needs, and that precedence."""
    if depth == 0 or (depth < 3 and rng.random() < 0.3):
        return *number(rng), 3
    function, level, signs = rng.choice(OPERATORS)
    (a, left, left_level), (b, right, right_level) = expression(rng, depth - 1), expression(rng, depth - 1)
    if b == 0:
        return expression(rng, depth)
    left = f"({left})" if left_level < level else left
    right = f"({right})" if right_level <= level else right
    return function(a, b), left + rng.choice(signs) + right, level


def test_arithmetic_is_exact_in_any_notation():
    rng = random.Random(1)
    for _ in range(300):
        value, text, _ = expression(rng, 3)
        assert solve_equations([f"answer = {text}"]) == [value], text


def test_a_right_answer_is_checked_and_a_wrong_one_becomes_right():
    rng = random.Random(2)
    for _ in range(150):
        value, text, _ = expression(rng, 3)
        assert check_answer([f"answer = {text}"], str(value)).status == "checked", text
        check = check_answer([f"answer = {text}"], str(abs(value) * 3 + 2))
        assert check.status == "corrected", text
        assert same_answer(check.answer, str(value)), text


def test_linear_systems_in_any_order():
    rng = random.Random(3)
    for _ in range(100):
        names = rng.sample(["x", "y", "z", "adults", "total_cost", "甲", "乙"], rng.randint(1, 5))
        values = [Fraction(rng.randint(-50, 50), rng.randint(1, 4)) for _ in names]
        lines = [f"answer_{index} = {name}" for index, name in enumerate(names, start=1)]
        for name in names:
            # A dominant diagonal leaves exactly one solution.
            row = [rng.randint(40, 60) if other == name else rng.randint(-9, 9) for other in names]
            terms = " + ".join(f"{coefficient}*{other}" for coefficient, other in zip(row, names, strict=True))
            lines.append(f"{terms} = {sum(map(operator.mul, row, values))}")
        rng.shuffle(lines)
        assert solve_equations(lines) == values, lines


def test_quadratics_give_every_root_that_meets_the_condition():
    rng = random.Random(4)
    for _ in range(30):
        low, high = sorted(Fraction(rng.randint(-20, 20), rng.randint(1, 3)) for _ in range(2))
        lines = [f"x^2 - ({low + high})*x + ({low * high}) = 0", "answer = x"]
        assert solve_equations(lines) == sorted({low, high}), lines
        assert solve_equations([*lines, f"x >= {(low + high) / 2}"]) == [high], lines


@pytest.mark.parametrize("separator", [", ", "；", " and ", "、"])
def test_several_values_match_in_any_order_and_spelling(separator):
    rng = random.Random(5)
    for _ in range(50):
        values, texts = zip(*(number(rng) for _ in range(rng.randint(1, 4))), strict=True)
        answer, gold = separator.join(texts), rng.sample(values, len(values))
        assert same_answer(answer, ", ".join(map(str, gold))), answer
        assert not same_answer(answer, ", ".join(map(str, [gold[0] + Fraction(1, 13), *gold[1:]]))), answer
        assert not same_answer(answer, ", ".join(map(str, [*gold, gold[0]]))), answer
