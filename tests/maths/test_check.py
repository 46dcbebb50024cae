import pytest

from kemrp.maths.values import show
from kemrp.maths.working.equations import check_answer, solve_equations


def solved(lines):
    return ", ".join(show(value) for value in solve_equations(lines.split(" | ")))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("answer = 0.1 + 0.2", "0.3"),
        ("answer = 3,884 - 1,000.5", "2883.5"),
        ("answer = gcd(120,180) + max(1,200, 950)", "1260"),
        ("answer = $5 × 20% ÷ 4", "0.25"),
        ("answer = 20% of 50", "10"),
        ("answer = 17 % 5 + 17 mod 4 + 17 // 5", "6"),
        ("answer = 2^3^2 - 2**3", "504"),
        ("answer = -2^2 + 2^-1", "-3.5"),
        ("answer = 3 x 4 + 2x5 + 2 x (1 + 1)", "26"),
        ("answer = 3 1/4 + 1½ + 2又1/4", "7"),
        ("answer = 5! / C(5,2) + perm(4, 2) + |3 - 5|", "26"),
        ("answer = round(2.5) + round(1.005, 2) + ceil(7/2) + math.floor(7/2)", "11.01"),
        ("answer = lcm(4, 6, 10) + min(3, 2) + sqrt(9/4) + cbrt(-8)", "61.5"),
        ("answer = 1.5e3 / 3", "500"),
        (r"answer = \frac{1}{\frac{1}{6} + \frac{1}{12}} \times \sqrt{16}", "16"),
        (r"$\text{Answer} = 2\frac{1}{2} \cdot \left(3 + 1\right)$", "10"),
        ("answer = \frac{1}{2} \times 6", "3"),
        ("Total cost = 5 dollars + 3 dollars | Answer = total_cost * 2", "16"),
        ("speed = 60 km/h | time = 2.5 hours | answer = speed * time", "150"),
        ("speed (km/h) = 60 | answer = 120 miles / speed (in hours)", "2"),
        ("area = 6 m² * 2 | answer = area + 3 cm^2", "15"),
        ("hours = 3 hours | answer = $5/hour * hours", "15"),
        ("pipe 1 rate = 1/6 | John's rate = 1/12 | answer = 1 / (pipe 1 rate + john's rate)", "4"),
        ("单价＝１２元 | 数量＝３（个） | 答案＝单价×（数量＋１）。", "48"),
        ("甲 + 乙 = 10；2甲 + 4乙 = 28 | 答案 = 甲", "6"),
        ("answer = 3万 + 500", "30500"),
        ("1. Let x = 5 # apples | Step 2: y = x + 1 | Add them up | So answer = x + y.", "11"),
        ("answer = b * 2 | b = a + 1 | a = 4", "10"),
        ("a = 8 - 2 = 6 | answer = a * 2 = 12", "12"),
        ("r = 10/3 = 3.33 | answer = r * 3 = 9.99", "10"),
        ("a = 7 * 12 = 85 | answer = a / 2 = 85 / 2 = 42.5", "42"),
        ("answer = 5 * 3 = 15 + 2 = 17", "17"),
        ("answer = 5 * 3 | = 16", "15"),
        ("8 - 2 = a | a * 2 = 12 = answer", "12"),
        ("3 * 4 = 12 | 12 + 5 = 17 | answer = 17", "17"),
        ("x = 5 | x = x + 3 | x = x * 2 | answer = x", "16"),
        ("cost = 5 * 3 | cost = 15 + 2 | answer = cost", "17"),
        ("answer = 7 * 12 | answer = 85", "84"),
        ("y = 2x | y = x + 3 | answer = y", "6"),
        ("d = 120 | d = 60 * t | answer = t", "2"),
        ("total = a + b = 200 | a = 3b | answer = a", "150"),
        ("2x + 3 = 11 | x = 5 | answer = x", "4"),
        ("a * b = 12 | a = 3 | answer = b", "4"),
        ("a + b = 200 | 80a + 100b = 17600 | answer_1 = a | Answer 2 = b", "120, 80"),
        ("x + y = 10, x - y = 2 | answer = (x, y)", "6, 4"),
        ("1/t = 1/6 + 1/12 | answer = t", "4"),
        ("50/x = 60/(x + 1) | answer = x", "5"),
        ("x : 12 = 3 : 4 | answer = x", "9"),
        ("x(x + 2) = 15 | answer = x", "-5, 3"),
        ("x² + 2x = 15 | x = 3 or x = -5 | x > 0 | answer = x", "3"),
        ("x + y = 7 | xy = 12 | 0 < x < y | answer_1 = x | answer_2 = y", "3, 4"),
        ("sqrt(x + 2) = x | answer = x", "2"),
        ("x^2 / (x - 1) = 1 / (x - 1) | answer = x", "-1"),
        ("x^2 = 50 | x > 0 | answer = ceil(x)", "8"),
        ("1000 * (1 + r)^3 = 1331 | answer = r", "0.1"),
        ("2^n = 1024 | answer = n", "10"),
        ("r = 5 | answer = πr^2", "25*pi"),
        ("pi = 3.14 | answer = 2 pi * 5", "31.4"),
        ("c = sqrt(2) = 1.41 | answer = c * c", "2"),
        ("answer = √12", "2*sqrt(3)"),
        ("answer = log(8, 2) + 1", "4"),
        ("answer = floor(log(1000, 10)) + ceil(sqrt(3) * sqrt(3))", "6"),
        ("answer = 3(1/4) * 2 + 2(5/4)", "9"),
        ("answer = 12 000 / 4", "3000"),
    ],
)
def test_reads_equations_as_models_write_them(lines, expected):
    assert solved(lines) == expected


@pytest.mark.parametrize(
    ("lines", "stated", "status", "answer"),
    [
        ("answer = 7 * 12", "84 apples", "checked", "84 apples"),
        ("answer = 7 * 12", "$86", "corrected", "$84"),
        ("answer = 7 * 12", "", "corrected", "84"),
        ("answer = 10 / 3", "3.33", "checked", "3.33"),
        ("answer = 10 / 3", "3.34", "corrected", "3.33"),
        ("answer = 1 / 5", "0", "corrected", "0.2"),
        ("answer = 1 / 3", "33.3%", "checked", "33.3%"),
        ("answer = 100 / 4", "25%", "checked", "25%"),
        ("answer = 1 / 4", "20%", "corrected", "25%"),
        ("answer = 100 / 4", "20%", "corrected", "25%"),
        ("answer = 1 / 4", "25", "unchecked", "25"),
        ("answer = 3万 + 5万", "8", "checked", "8"),
        ("answer = pi * 20^2", "1256", "checked", "1256"),
        ("answer = pi * 20^2", r"400\pi", "checked", r"400\pi"),
        ("answer = pi * 20^2", "1300", "corrected", "400*pi"),
        ("x^2 = 49 | answer = x", "7", "checked", "7"),
        ("x^2 = 49 | answer = x", "7 or -7", "checked", "7 or -7"),
        ("x^2 = 49 | answer = x", "6", "unchecked", "6"),
        ("x^2 = 49 | x > 0 | answer = x", "-7", "corrected", "7"),
        ("answer_1 = 2 * 60 | answer_2 = 2 * 40", "80, 120", "checked", "80, 120"),
        ("answer_1 = 2 * 60 | answer_2 = 2 * 40", "120, 90", "corrected", "120, 80"),
        ("answer = 2 * 60", "120, 80", "unchecked", "120, 80"),
        ("answer = 7 * 12", "Tom", "unchecked", "Tom"),
        ("answer = 7 / 2", "3:30 pm", "checked", "3:30 pm"),
        ("answer = 7 * 12", "Yes, 5 are left", "unchecked", "Yes, 5 are left"),
        ("answer = 7 * 12", "2x + 1", "unchecked", "2x + 1"),
        ("apples = 4 | answer = 5 apples + apples", "9", "checked", "9"),
        ("apples = 4 | answer = 5 apples + apples", "24", "checked", "24"),
        ("apples = 4 | answer = 5 apples + apples", "10", "unchecked", "10"),
        ("answer = 12(3/4)", "9", "checked", "9"),
        ("answer = 12(3/4)", "12.75", "checked", "12.75"),
        ("answer = 12(3/4)", "10", "unchecked", "10"),
        ("12(3/4) = 9 | answer = 9", "9", "checked", "9"),
        ("answer = 100 - 20%", "80", "checked", "80"),
        ("answer = 100 - 20%", "70", "unchecked", "70"),
        ("answer = 100 * (1 - 20%)", "70", "corrected", "80"),
        ("answer = 50% - 20%", "40%", "corrected", "30%"),
        ("answer = 90 / 40", "3 buses", "unchecked", "3 buses"),
        ("answer = 113 / 120", "1", "unchecked", "1"),
        ("answer = 2 / 3", "67%", "unchecked", "67%"),
        ("answer = 90 / 40", "4 buses", "corrected", "2.25 buses"),
        ("answer = ceil(90 / 40)", "3 buses", "checked", "3 buses"),
        ("answer_1 = 2 * 4 | answer_2 = 90 / 40", "8, 3", "unchecked", "8, 3"),
        ("answer = 3 - 5", "a loss of 2", "unchecked", "a loss of 2"),
        ("answer = 8 / 10", "八折", "checked", "八折"),
        ("answer = 3 * 0.3333333333333333", "1", "checked", "1"),
        ("answer = 0.1 * 3", "0.30000000000000004", "checked", "0.30000000000000004"),
        ("answer = 10^15 + 1", "1000000000000000", "corrected", "1000000000000001"),
    ],
)
def test_status_and_answer(lines, stated, status, answer):
    check = check_answer(lines.split(" | "), stated)
    assert (check.status, check.answer) == (status, answer)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([], "No calculation"),
        (["total = 7 * 12"], "defines `answer`"),
        (["answer = 84"], "only stated"),
        (["x = 84", "answer = x"], "only stated"),
        (["x = 7 * 11", "answer = 84"], "only stated"),
        (["answer = price * 2"], "nothing fixes `price`"),
        (["x + y = 1", "x + y = 2", "answer = x"], "contradicts"),
        (["3 * 4 = 13", "answer = 13 + 5"], "not equal"),
        (["x^2 = -4", "answer = x"], "no real solution"),
        (["2x = -4", "x > 0", "answer = x"], "`x > 0`"),
        (["answer = sqrt(-4)"], "not real"),
        (["answer = 12 / (3 - 3)"], "divides by zero"),
        (["x / (x - 1) = 1 / (x - 1)", "answer = x"], "divides by zero"),
        (["answer = 9**9**9"], "digits"),
        (["answer = pi * 9**9**9"], "digits"),
        (["answer = factorial(10**9)"], "digits"),
        (["answer = comb(10**9, 10**8)"], "digits"),
        (["answer = 1e999999999"], "digits"),
        (["answer = round(1/3, 10**9)"], "digits"),
        (["x^2 = factorial(10**9)", "answer = x"], "digits"),
        (["answer = 1 + 1", *["= 2" * 150] * 2], "past 500"),
        (["\ufdfa" * 500], "longer than 500"),
        (["answer = len('apple')"], "`len` is not allowed"),
        (["answer = 2 sinh(x)"], "`sinh` is not allowed"),
        (["answer = sqrt(4, 9)"], "2 arguments"),
        (["answer = (1 + 2"], "ends too early"),
        (["answer = " + "(" * 31 + "1+1" + ")" * 31], "nested more than 30"),
        (["answer = " + "1+" * 250 + "1"], "longer than 500"),
        (["answer = " + "1+" * 151 + "1"], "more than 150 operations"),
        (["answer = 1 + 1"] * 61, "more than 60"),
    ],
)
def test_faulty_equations_leave_the_answer_with_a_reason(lines, reason):
    check = check_answer(lines, "84")
    assert (check.status, check.answer, check.computed) == ("unchecked", "84", None)
    assert reason in check.reason.text("en") + check.fault


@pytest.mark.parametrize("line", ["2/3 ÷ 1/6", "2/3÷1/6", r"2/3 \div 1/6", "2/3 / 1/6", "1 ÷ ¼", "1/¼", "24/3/2"])
def test_dividing_by_a_fraction(line):
    assert check_answer([f"answer = {line}"], "4").status == "checked"
