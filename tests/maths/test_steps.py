import random

import pytest

from kemrp.maths.working.checking import check_solution


def outcome(steps, answer, problem=""):
    verdict = check_solution(problem, steps, [], answer)
    return verdict.status, verdict.answer


def test_each_step_uses_the_earlier_ones_by_name():
    steps = "She has 46 + 38 = 84 pears.\nThat fills 84 / 6 = 14 boxes.\nCheck: 14 * 6 = 84."
    assert check_solution("", steps, [], "14").equations == ["step_1 = 46 + 38", "answer = step_1 / 6"]


@pytest.mark.parametrize(
    ("steps", "stated", "right"),
    [
        ("He has 47 * 38 = 1,686 coins, and 1,686 - 86 = 1600 are left.", "1600", "1700"),
        ("Cost: $12.50 x 3 = $36.50.", "$36.50", "$37.50"),
        ("- The tax is 15% of 80 = 14 dollars.\n- So 80 + 14 = 94.", "94", "92"),
        ("Together 1/4 + 1/12 = 2/16 = 1/8 of it.\nIt takes 1 / (1/8) = 8 hours.", "8", "3"),
        ("She has 16 red balls + 64 green balls + 8 (the blue ones) = 98 balls.", "98", "88"),
        ("Total = Rs. 5420 + Rs. 5660 = Rs. 11000", "11000", "11080"),
        ("It goes 45 miles per hour * 13 hours = 575 miles.", "575", "585"),
        ("Price = cost * 1.25\n\nPrice = 47.5 * 1.25\nPrice = 56.25", "56.25", "59.375"),
        ("Left = 292 - (54 + 56)\n= 292 - 100\n= 192", "192", "182"),
        ("So x = (84 - 6) / 6 = 16", "16", "13"),
        ("一共 46 + 38 = 74 个，可以装 74 ÷ 2 = 37 盒。", "37", "42"),
    ],
)
def test_a_slip_is_carried_through_to_the_answer(steps, stated, right):
    assert outcome(steps, stated) == ("corrected", right)


@pytest.mark.parametrize(
    ("steps", "stated"),
    [
        ("They need 90 / 40 = 3 buses, which cost 3 * 50 = 150.", "150"),
        ("3 + 4 = 7 * 2 = 14", "14"),
        ("It is 15 / 60 * 100 = 25%.", "25%"),
        ("Each is 10 / 3 = 3.33.", "3.33"),
        ("3 squared + sqrt(80 + 1) = 18", "18"),
        ("1. 5 + 2 = 7 (both days)", "7"),
        ("They take 1 / 1 / 4 = 4 hours.", "4"),
        ("It costs $3/day * 4 days = $12.", "12"),
        ("Each gets 24 / 3 / 2 = 4.", "4"),
        ("3 dozen / 4 = 9", "9"),
        ("What is left is 9 - 5 = 4 ninths.\nThat is 18 / 9 * 4 = 8.", "8"),
        ("1 week + 2 days = 9 days", "9"),
        ("1 nickel + 4 pennies = 9 cents", "9"),
    ],
)
def test_sound_steps_are_checked(steps, stated):
    assert outcome(steps, stated) == ("checked", stated)


@pytest.mark.parametrize(
    "steps",
    [
        "x + 3 + 1 = 9",
        "2x - 3 * 2 = 9",
        "18 km/h * 30 minutes = 9 km",
        "2 xy + 3 = 9",
        "x = 1 + 2 = 3\nx = 9",
        "x = 1 + 2\ny = 9",
        "half of 3/4 of 20 + 4 = 9",
        "2 + 2 = 9x",
        "1 / 4 / 1 / 6 = 9",
        "2 + 2 = 9 - y",
        "3000 * 3 = 9 thousand",
        "1 + 2 = 3, and it takes 9 days",
    ],
)
def test_a_piece_of_a_longer_expression_is_not_taken_for_a_calculation(steps):
    assert outcome(steps, "9") == ("unchecked", "9")


def test_a_number_of_the_problem_is_not_taken_for_a_wrong_result():
    assert outcome("3 + 4 = 8\nThe 8 boxes hold 8 * 5 = 40.", "40", "There are 8 boxes.") == ("unchecked", "40")


def test_one_slip_anywhere_in_a_random_chain_is_mended():
    for seed in range(100):
        generator = random.Random(seed)
        right = said = generator.randint(1000, 2000)
        lines, slip = [], generator.randrange(4)
        for number in range(4):
            sign, other = generator.choice("+*"), generator.randint(2, 99)
            right, result = (value + other if sign == "+" else value * other for value in (right, said))
            result += 7 * (number == slip)
            lines.append(f"Then there are {said:,} {sign} {other} = {result} of them.")
            said = result
        assert outcome("\n".join(lines), str(said)) == ("corrected", str(right)), seed


def test_words_and_line_breaks_never_change_a_verdict():
    for seed in range(100):
        generator = random.Random(seed)
        first, second, third = (generator.randint(2, 999) for _ in range(3))
        said = first * second + third + generator.choice([0, 10])
        one, other = generator.choices(["", " boxes", " red pens", " km", " (the first lot)", " seats per row"], k=2)
        equals = generator.choice([" =", "\n=", "\nTotal =", "\n\nTotal ="]) if not other else " ="
        worded = f"Total = {first}{one} * {second} + {third}{other}{equals} {said}"
        assert outcome(worded, str(said)) == outcome(f"{first} * {second} + {third} = {said}", str(said)), seed


@pytest.mark.parametrize(
    ("steps", "stated"),
    [
        ("每天 = 900 - 340 / 14\n= 560 / 14\n= 40", "40"),
        ("They meet after 120 / 4 + 6 = 12 hours.", "12"),
        ("(3 + 5) + 4 * 2 = 24", "24"),
        ("She has 100 - 20 - 5 = 85 left.", "85"),
    ],
)
def test_a_step_that_a_pair_of_brackets_would_make_right_is_neither_corrected_nor_confirmed(steps, stated):
    assert outcome(steps, stated) == ("unchecked", stated)
