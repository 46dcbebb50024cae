"""Times `kemrp mark` on 30 pupils and 20 questions, beside the command of another install. No chat model is called.

python -m benchmarks.marking_speed DATA_DIR OTHER_INSTALL/bin/kemrp

The questions and a third of the working are Stepverify's. Every pupil adds a line, so that no two answers are equal.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.mistake_sets import stepverify

ROUNDS = 3


def write_class(data: Path, folder: Path, pupils: int) -> list[Path]:
    cases = list({each.problem: each for each in stepverify(data)}.values())[:20]
    questions = [(number, case.problem, case.reference) for number, case in enumerate(cases, 1)]
    answers = []
    for pupil in range(pupils):
        name = "".join(chr(ord("a") + int(digit)) for digit in str(pupil))
        for number, case in enumerate(cases, 1):
            *steps, answer = case.reference.splitlines() if pupil % 3 else case.working
            answers.append((f"Pupil {name}", number, answer.strip(), "\n".join([f"my{name}", *steps])))
    return [
        write_table(folder / "worksheet.csv", [("id", "problem", "solution"), *questions]),
        write_table(folder / "answers.csv", [("pupil", "question", "answer", "working"), *answers]),
    ]


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def processor_seconds(command: Path, files: Sequence[Path]) -> float:
    """Unlike the clock, these do not count other programs' work."""
    before = os.times()
    subprocess.run([command, "mark", *files, "--json"], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path)
    parser.add_argument("--pupils", type=int, default=30)
    asked = parser.parse_args()
    commands = Path(sys.executable).with_name("kemrp"), asked.other
    with tempfile.TemporaryDirectory() as folder:
        files = write_class(asked.data, Path(folder), asked.pupils)
        rounds = [[processor_seconds(command, files) for command in commands] for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"Best of {ROUNDS}: this install {ours:.1f} s, the other {theirs:.1f} s; {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    main()
