import ast
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kemrp.maths
from kemrp.maths import limits
from kemrp.maths.working.equations import check_answer

HOSTILE = {
    "answer = 9**9**9": "digits",
    "answer = factorial(10**9)": "digits",
    "answer = 9!!!!": "digits",
    "answer = exp(exp(exp(10)))": "digits",
    "x^2 = 9**9**9; answer = x": "digits",
    "a = 10^900; b = a * a; answer = b": "digits",
    "answer = 1 / 0": "divides by zero",
    "answer = 5 mod 0": "divides by zero",
    "answer = sqrt(2) / (sqrt(8) - 2 * sqrt(2))": "divides by zero",
    "answer = " + "2^" * 200 + "1": "nested",
    "answer = " + "√" * 90 + "2": "nested",
    "answer = eval('6 * 14')": "not allowed",
    "answer = (1).__class__": "not expected",
}


def test_hostile_equations_are_refused_in_any_thread():
    with ThreadPoolExecutor(4) as pool:
        checks = pool.map(lambda line: check_answer([line], "84"), HOSTILE)
    for (line, reason), check in zip(HOSTILE.items(), checks, strict=True):
        assert (check.status, check.answer) == ("unchecked", "84"), line
        assert reason in check.reason.text("en") + check.fault, line


@pytest.mark.slow
def test_endless_solving_is_stopped_in_a_thread_and_others_carry_on():
    systems = [["x^3999 + x^7 = 4", "answer = x"], ["x^2 = 49", "x > 0", "answer = x"]]
    with ThreadPoolExecutor(2) as pool:
        endless, quadratic = pool.map(lambda lines: check_answer(lines, "7"), systems)
    assert (endless.status, endless.reason.text("en")) == (
        "unchecked",
        "It is too hard to check exactly within 2 seconds.",
    )
    assert quadratic.status == "checked"
    assert check_answer(["x^2 = 64", "x > 0", "answer = x"], "7").answer == "8"


def test_the_time_limit_also_holds_without_sympy(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0)
    assert "within 2 seconds" in check_answer(["answer = 7 * 12"], "84").reason.text("en")


def test_program_text_is_not_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for program in ["open('mark', 'w')", "__import__('pathlib').Path('mark').touch()"]:
        assert check_answer([f"answer = {program}"], program).status == "unchecked"
        assert check_answer([f"x^2 = {program}", "answer = x"], "1").status == "unchecked"
    assert list(tmp_path.iterdir()) == []


def test_the_source_calls_nothing_that_runs_text():
    sources = [ast.parse(path.read_text("utf-8")) for path in Path(kemrp.maths.__file__).parent.rglob("*.py")]
    calls = [node.func for source in sources for node in ast.walk(source) if isinstance(node, ast.Call)]
    called = {ast.unparse(function).rpartition(".")[2] for function in calls}
    assert "Rational" in called
    assert not called & {"eval", "exec", "sympify", "parse_expr", "lambdify", "S"}


def test_any_text_gets_a_status_and_a_one_line_reason():
    rng = random.Random(0)
    values = ["0", "1", "2", "7", "0.5", "1,200", "20%", "x", "y", "answer", "(1/2)", "3 hours", "5万", "甲", "9!"]
    signs = [*"++--**//^=<(),:;| ", " = ", " mod ", "max(", "gcd(", "round(", r"\frac{", "}", "\n", "\0", "²", " or "]
    statuses = set()
    for _ in range(600):
        lines = [
            rng.choice(["answer = ", "answer = ", "x = ", "y = ", ""])
            + "".join(rng.choice(values) + rng.choice(signs) for _ in range(rng.randint(0, 3)))
            + rng.choice(values)
            for _ in range(rng.randint(1, 3))
        ]
        stated = rng.choice(values)
        check = check_answer(lines, stated)
        statuses.add(check.status)
        assert check.reason.text("en").isprintable(), lines
        assert (check.answer != stated) == (check.status == "corrected"), lines
    assert statuses == {"checked", "corrected", "unchecked"}
