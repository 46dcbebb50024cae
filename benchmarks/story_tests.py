"""How often each test against the story rejects right answers and wrong ones, on training and validation problems.

python benchmarks/story_tests.py DATA_DIR [--show]
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from kemrp.evals.data.datasets import load_dataset
from kemrp.maths.plausibility import TESTS, failed_test


def answers(data: Path) -> dict[str, list[tuple[str, str]]]:
    sets = {
        f"right, {name} {split}": [(each.text, each.gold) for each in load_dataset(name, split, data / "benchmarks")]
        for name, split in (("gsm8k", "train"), ("math23k", "valid"), ("ape210k", "valid"))
    }
    training = {"".join(problem.split()) for problem, _ in sets["right, gsm8k train"]}
    rows = json.loads((data / "mistakes/stepverify/dataset.json").read_text("utf-8"))
    wrong = {(row["problem"], row["student_incorrect_solution"][-1].strip()) for row in rows}
    return sets | {"wrong, Stepverify": sorted(pair for pair in wrong if "".join(pair[0].split()) in training)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds benchmarks/ and mistakes/")
    parser.add_argument("--show", action="store_true", help="print the right answers that are rejected")
    asked = parser.parse_args()
    for name, pairs in answers(asked.data).items():
        failed = [failed_test(*pair) for pair in pairs]
        counts = Counter(failed)
        print(f"{name}, of {len(pairs):,}: {', '.join(f'{test.name.lower()} {counts[test]}' for test in TESTS)}")
        for test, (problem, answer) in zip(failed, pairs, strict=True):
            if test and asked.show and name.startswith("right"):
                print(f"    {test}: {problem[-100:]} {answer}")


if __name__ == "__main__":
    main()
