"""Wrong and right solutions that others wrote, each with a right solution and with people's labels."""

import json
import zlib
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from kemrp.maths.answers.choices import parse_options
from kemrp.problems.solved import steps_of_formula

_FIRST_MATHQA_TEST_ID = 34312
_AS_ARITHMETIC = [
    ("inverse(", "divide(1, "),
    ("negate(", "subtract(0, "),
    ("speed(", "divide("),
    ("rectangle_area(", "multiply("),
    ("const_pi", "3.14"),
]


class Case(NamedTuple):
    problem: str
    working: str | tuple[str, ...]
    answer: str
    reference: str
    label: Any
    key: str = ""


def _rows(path: Path) -> list[dict[str, Any]]:
    text = path.read_text(encoding="utf-8")
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


def in_half(cases: Iterator[Case], half: str) -> list[Case]:
    """Split by problem, so that no problem is on both sides."""
    wanted = {"tuning": [0], "reported": [1], "both": [0, 1]}[half]
    return [case for case in cases if zlib.crc32("".join(case.problem.split()).encode()) % 2 in wanted]


def mr_gsm8k(data: Path) -> Iterator[Case]:
    """The label is the first wrong step, or None. Rows whose problem is not in GSM8K as it stands are left out."""
    solutions = {"".join(row["question"].split()): row["answer"] for row in _rows(data / "benchmarks/gsm8k/test.jsonl")}
    for row in _rows(data / "mistakes/mr-gsm8k/processed_test.json"):
        if reference := solutions.get("".join(row["problem"].split())):
            yield Case(row["problem"], tuple(row["steps"]), "", reference, None if row["label"] < 0 else row["label"])


def stepverify(data: Path) -> Iterator[Case]:
    """A case for each teacher's label. The last line of each solution is its answer."""
    for row in _rows(data / "mistakes/stepverify/dataset.json"):
        steps = tuple(row["student_incorrect_solution"])
        yield Case(row["problem"], steps, steps[-1].strip(), row["reference_solution"], row["incorrect_index"])


def mathedu(data: Path) -> Iterator[Case]:
    """The label says if the teachers found it right. The reference is MathQA's formula, and the key its option."""
    problems = _rows(data / "benchmarks/mathqa/test.json")
    for row in (row for name in ("train", "val") for row in _rows(data / f"mistakes/mathedu/{name}.json")):
        if row["id"] >= _FIRST_MATHQA_TEST_ID:
            asked = problems[row["id"] - _FIRST_MATHQA_TEST_ID]
            formula = reduce(lambda text, pair: text.replace(*pair), _AS_ARITHMETIC, asked["annotated_formula"])
            key, reference = parse_options(asked["options"])[asked["correct"]], steps_of_formula(formula)
            is_right = row["correct_or_not"] == "correct"
            yield Case(asked["Problem"], row["student_process"], row["student_answer"], reference, is_right, key)


def mae(data: Path) -> Iterator[Case]:
    """The label is the misconception's id. Rows that need a picture are left out."""
    for row in _rows(data / "mistakes/mae/data.json"):
        if not row["Question image"]:
            yield Case(row["Question"], "", row["Incorrect Answer"], row["Correct Answer"], row["Misconception ID"])
