"""How often the solver reproduces a validation set's gold answer from its gold equation.

python benchmarks/gold_equations.py DATA_DIR [--misses]
"""

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from kemrp.maths.answers.grading import clean_gold, grade
from kemrp.maths.answers.pairing import pair_off
from kemrp.maths.limits import EquationError
from kemrp.maths.values import show
from kemrp.maths.working.equations import check_answer, solve_equations

Row = tuple[str, list[str], str]


def arithmetic(row: dict[str, str]) -> Row:
    return row["id"], ["answer = " + row["equation"].removeprefix("x=")], clean_gold(row["ans"])


def math23k(folder: Path) -> Iterator[Row]:
    return map(arithmetic, json.loads((folder / "math23k/valid23k_processed.json").read_text("utf-8")))


def ape210k(folder: Path) -> Iterator[Row]:
    return map(arithmetic, map(json.loads, (folder / "ape210k/valid.ape.json").read_text("utf-8").splitlines()))


def cm17k(folder: Path) -> Iterator[Row]:
    for row in json.loads((folder / "cm17k/valid.json").read_text("utf-8")):
        answers = ["answer_1 = x", "answer_2 = y"] if "y" in row["equation"] else ["answer = x"]
        yield str(row["id"]), [*row["equation"].split(";"), *answers], clean_gold(row["ans"])


def outcome(equations: list[str], gold: str) -> str:
    try:
        values = [show(value) for value in solve_equations(equations)]
    except EquationError:
        return "not solved"
    # A gold equation has no condition to choose among its roots, so the gold values need only be among them.
    if pair_off(gold.split(", "), values, grade):
        return "reproduced"
    if check_answer(equations, gold).status == "checked":
        return "accepted by the check only"
    return "another value"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the folder that holds math23k/, ape210k/ and cm17k/")
    parser.add_argument("--misses", action="store_true", help="list each row that is not reproduced")
    arguments = parser.parse_args()
    for load in (math23k, ape210k, cm17k):
        counts: Counter[str] = Counter()
        seconds = []
        for identifier, equations, gold in load(arguments.data_dir):
            started = time.perf_counter()
            kind = outcome(equations, gold)
            seconds.append(time.perf_counter() - started)
            counts[kind] += 1
            if arguments.misses and kind != "reproduced":
                print(f"  {identifier}, {kind}: {equations} gold {gold}: {check_answer(equations, gold).reason.code}")
        share, median = counts["reproduced"] / counts.total(), statistics.median(seconds) * 1000
        print(f"{load.__name__}: {share:.2%} of {counts.total()}, median {median:.1f} ms; {dict(counts)}")


if __name__ == "__main__":
    main()
