"""Runs `kemrp mark` on labelled answers, and counts the marks that are false or unsure. No chat model is called.

python -m benchmarks.marks tests/cases/marks.jsonl tests/cases/blind_marks.jsonl [--show]

An answer that is labelled `unsure` is one that teachers would mark differently.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.marking_speed import write_table

LABELS = ("right", "wrong", "blank", "unsure")


def marks(cases: list[dict[str, Any]], with_solutions: bool) -> Iterator[tuple[str, str, str]]:
    """Each answer's label, its mark, and its text beside the key."""
    answers = {
        (f"Pupil {place}", str(number)): (label, text)
        for number, case in enumerate(cases, 1)
        for place, (label, text) in enumerate((label, text) for label in LABELS for text in case.get(label, []))
    }
    questions = [
        (number, case["problem"], case["key"], case.get("solution", "") if with_solutions else "")
        for number, case in enumerate(cases, 1)
    ]
    with tempfile.TemporaryDirectory() as folder:
        worksheet = write_table(Path(folder, "sheet.csv"), [("id", "problem", "answer", "solution"), *questions])
        rows = [(*place, text) for place, (_, text) in answers.items()]
        responses = write_table(Path(folder, "class.csv"), [("pupil", "question", "answer"), *rows])
        command = [sys.executable, "-m", "kemrp", "mark", worksheet, responses, "--trust-key", "--json"]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    found = {(row["pupil"], row["id"]): "blank" if row["blank"] else row["verdict"] for row in map(json.loads, lines)}
    for place, (label, text) in answers.items():
        yield label, found.get(place, "not marked"), f"{text!r} for {cases[int(place[1]) - 1]['key']!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print the marks that differ from their labels")
    asked = parser.parse_args()
    for path in asked.files:
        cases = list(map(json.loads, path.read_bytes().splitlines()))
        for with_solutions in (False, True):
            counts: Counter[str] = Counter()
            for label, mark, text in marks(cases, with_solutions):
                kind = mark if mark in ("unsure", "not marked") else "as labelled" if mark == label else "false"
                counts[f"labelled unsure, marked {mark}" if label == "unsure" else kind] += 1
                if asked.show and mark != label:
                    print(f"  {label} is marked {mark}: {text}")
            print(path.name, "with solutions" if with_solutions else "key alone", counts.total(), dict(counts))


if __name__ == "__main__":
    main()
