"""Measures the check and the grader on solutions that others wrote.

python benchmarks/verdicts.py DATA_DIR [PART...] [--half tuning] [--show]

The rules were tuned on the even rows of each set, so the odd rows are reported. MathEDU is halved by problem.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from math_verify import parse, verify

import kemrp
from kemrp.core.errors import KemrpError
from kemrp.maths.answers.grading import final_answer, grade
from kemrp.prompts.reply_parsing import json_objects

_FIRST_MATHQA_TEST_ID = 34312
_HAS_ARITHMETIC = re.compile(r"\d.*(?:[-+*/]|\\(?:times|div|cdot|frac|sqrt))|\\(?:frac|sqrt)")
_HAS_LETTERS = re.compile(r"(?<![\\A-Za-z])[A-Za-z]")


@dataclass
class Data:
    folder: Path
    half: str
    show: Callable[..., None]

    def rows(self, name: str, number: str | None = None) -> list[dict[str, Any]]:
        text = (self.folder / name).read_text(encoding="utf-8")
        rows = json.loads(text) if name.endswith(".json") else list(map(json.loads, text.splitlines()))
        wanted = {"tuning": [0], "reported": [1], "both": [0, 1]}[self.half]
        return [row for place, row in enumerate(rows) if (row[number] if number else place) % 2 in wanted]


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.2%})"


def people(data: Data) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for row in data.rows("benchmarks/gsm8k/train.jsonl"):
        working, _, answer = re.sub(r"<<.*?>>", "", row["answer"]).partition("#### ")
        checked = kemrp.check(row["question"], working, answer=answer)
        counts[checked.status] += 1
        for step in (each for each in checked.steps if each.verdict == "wrong"):
            data.show(checked.status, step.text, step.right_value)
    yield f"GSM8K train, right answers replaced: {share(counts['corrected'], counts.total())}"
    yield f"  checked: {share(counts['checked'], counts.total())}"


def models(data: Data) -> Iterator[str]:
    for model in ("Qwen2-7B-Instruct", "gpt-4o-2024-08-06"):
        counts: Counter[str] = Counter()
        rows = data.rows(f"solutions/zeroeval/gsm.{model}.json")
        for row in rows:
            reply, gold = _reply(row), row["answer"].removeprefix("# ")
            if not (reply.get("reasoning") and reply.get("answer")):
                continue
            checked = kemrp.check(row["question"], str(reply["reasoning"])[:8000], answer=str(reply["answer"]))
            before, after = (grade(answer, gold) for answer in (checked.stated_answer, checked.answer))
            counts[checked.status] += 1
            if after != before:
                counts["mended" if after else "broken"] += 1
            if checked.status != "checked":
                data.show(model, checked.status, before, after, gold, checked.reason, reply["reasoning"][-400:])
        yield f"{model} on GSM8K: {counts['corrected']} corrected, {counts['mended']} mended, {counts['broken']} broken"
        yield f"  checked: {share(counts['checked'], len(rows))}"


def _reply(row: dict[str, Any]) -> dict[str, Any]:
    try:
        return next(reversed(json_objects(row["output"][0])), {})
    except KemrpError:
        return {}


def students(data: Data) -> Iterator[str]:
    problems = json.loads((data.folder / "benchmarks/mathqa/test.json").read_text(encoding="utf-8"))
    rows = [row for part in ("train", "val") for row in data.rows(f"mistakes/mathedu/{part}.json", "id")]
    counts: Counter[str] = Counter()
    for row in (each for each in rows if each["correct_or_not"] == "correct" and each["student_process"].strip()):
        place = row["id"] - _FIRST_MATHQA_TEST_ID
        problem = problems[place]["Problem"] if place >= 0 else ""
        checked = kemrp.check(problem, row["student_process"], answer=str(row["student_answer"]))
        counts.update(["solutions", *{f"with a {step.verdict} step" for step in checked.steps}])
        if problem:
            counts["with a problem"] += 1
            if checked.status == "corrected":
                counts["replaced"] += 1
        for before, step in zip([None, *checked.steps], checked.steps, strict=False):
            counts.update(["steps", step.verdict])
            if _is_calculation(step.text):
                counts["calculations"] += 1
                if step.verdict != "unread":
                    counts["read"] += 1
            if step.verdict == "wrong" or (step.verdict == "unread" and _is_calculation(step.text)):
                data.show(row["id"], step.verdict, before and before.text, step.text, step.right_value)
    yield f"MathEDU's right solutions, steps called wrong: {share(counts['wrong'], counts['steps'])}"
    yield f"  solutions with such a step: {share(counts['with a wrong step'], counts['solutions'])}"
    yield f"  calculations read: {share(counts['read'], counts['calculations'])}"
    yield f"  answers replaced, where the problem is known: {share(counts['replaced'], counts['with a problem'])}"


def _is_calculation(step: str) -> bool:
    """Decided without the product's reader: one side of an equals sign is arithmetic, and the next has a digit."""
    sides = re.sub(r"\\(?:text|mathrm) ?\{[^{}]*\}", "", step).split("=")
    return any(
        _HAS_ARITHMETIC.search(left) and re.search(r"\d", right) and not _HAS_LETTERS.search(left + right)
        for left, right in pairwise(sides)
    )


def grader(data: Data) -> Iterator[str]:
    cases = [
        (row["problem"], str(reply["answer"]), f"${reply['answer']}$", row["answer"])
        for row in data.rows("solutions/zeroeval/math-l5.Qwen2.5-3B-Instruct.json")
        if (reply := _reply(row)).get("answer")
    ]
    cases += [
        (row["question"], final_answer(row["response"][0], row["question"]), row["response"][0], row["gt"])
        for row in data.rows("solutions/qwen-math/math_cot_100.jsonl")
    ]
    agreed = 0
    for problem, answer, whole, gold in cases:
        ours, theirs = kemrp.compare_answers(answer, gold, problem).verdict, verify(parse(f"${gold}$"), parse(whole))
        agreed += (ours == "same") == theirs
        if (ours == "same") != theirs:
            data.show(f"ours {ours}", f"Math-Verify {theirs}", answer, gold)
    yield f"MATH replies, agreement with Math-Verify: {share(agreed, len(cases))}"


def main() -> None:
    parts = {part.__name__: part for part in (people, models, students, grader)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds benchmarks/, solutions/ and mistakes/")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--half", choices=["tuning", "reported", "both"], default="reported")
    parser.add_argument("--show", action="store_true", help="print the cases to read")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - parts.keys():
        parser.error(f"unknown part: {', '.join(unknown)}")
    data = Data(asked.folder, asked.half, lambda *fields: print("   ", *map(repr, fields)) if asked.show else None)
    for name in asked.parts or parts:
        for line in parts[name](data):
            print(line, flush=True)


if __name__ == "__main__":
    main()
