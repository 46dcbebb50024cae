"""The local model's time, memory and accuracy, beside another install of KEMRP in the same run. Use an idle machine.

    python benchmarks/local_model.py worksheet one accuracy start --reference PYTHON [--data-dir DIR]

PYTHON is the other install's interpreter. Both must have made their 4-bit copies. The two take turns, so that they
meet the same changes in the machine's speed. Times are those of the whole command, loading included.
`start` makes this install's copy again in a folder of its own, from weights that an earlier run downloaded.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from kemrp.evals.data.datasets import load_dataset
from kemrp.models.downloads.weights import DEFAULT_MODEL

MODEL = ["--model", f"local:{DEFAULT_MODEL}", "--timeout", "3000"]


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    gigabytes: float
    """The most that the command and its children held together."""
    output: str

    def __str__(self) -> str:
        written = sum(json.loads(line)["usage"]["output_tokens"] for line in self.output.splitlines())
        return (
            f"{self.seconds:.1f} s; {self.processor_seconds:.0f} s of processor; {self.gigabytes:.2f} GB; "
            f"{written} reply tokens"
        )


def kemrp(python: str, *arguments: object, **environment: str) -> Run:
    command = [python, "-P", "-m", "kemrp", *map(str, arguments), *MODEL]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        began, peak, busy = time.perf_counter(), 0, dict[int, float]()
        process = psutil.Popen(command, stdout=output, env=os.environ | environment)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                busy |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.2)
        if process.returncode:
            sys.exit(f"Failed: {' '.join(command)}")
        output.seek(0)
        return Run(time.perf_counter() - began, sum(busy.values()), peak / 1e9, output.read())


def compare(label: str, commands: list[list[object]], pythons: dict[str, str]) -> None:
    seconds = dict.fromkeys(pythons, 0.0)
    for command in commands:
        for name, python in pythons.items():
            run = kemrp(python, *command, "--json")
            seconds[name] += run.seconds
            print(f"{label}, {name}: {run}", flush=True)
    print(f"{label}: {seconds['reference'] / seconds['this']:.2f} times as fast", flush=True)


def worksheet(problems: list[str], pythons: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "sheet.jsonl")
        sheet.write_text("\n".join(json.dumps({"problem": problem}) for problem in problems))
        compare(f"A worksheet of {len(problems)}", [["solve", "--file", sheet]], pythons)


def accuracy(pythons: dict[str, str], data_dir: Path | None, out: Path) -> None:
    """Each install solves and grades in its own way. A run that is already in `out` is not paid for again."""
    for name, python in pythons.items():
        right = 0
        for dataset in ("gsm8k", "math23k"):
            sample = [dataset, "--limit", 15, "--seed", 2, *(["--data-dir", data_dir] if data_dir else [])]
            kemrp(python, "eval", *sample, "--method", "direct", "--out", folder := out / name / dataset)
            results = (folder / "direct" / "results.jsonl").read_text("utf-8").splitlines()
            right += sum(json.loads(line)["correct"] for line in results)
        print(f"Right answers, {name}: {right} of 30", flush=True)


def start(problem: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        for label in ("A first start", "The next start"):
            print(f"{label}: {kemrp(sys.executable, 'solve', problem, '--json', KEMRP_CACHE_DIR=cache)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=["worksheet", "one", "accuracy", "start"])
    parser.add_argument("--reference", metavar="PYTHON", required=True)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs/local-model"), help="for the runs of `accuracy`")
    arguments = parser.parse_args()
    pythons = {"reference": arguments.reference, "this": sys.executable}
    chinese, english = (
        [problem.question for problem in random.Random(0).sample(load_dataset(name, split, arguments.data_dir), count)]
        for name, split, count in [("math23k", "valid", 16), ("gsm8k", "train", 2)]
    )
    if "worksheet" in arguments.parts:
        worksheet(chinese, pythons)
    if "one" in arguments.parts:
        compare("One problem", [["solve", problem] for problem in [*chinese[:2], *english]], pythons)
    if "accuracy" in arguments.parts:
        accuracy(pythons, arguments.data_dir, arguments.out)
    if "start" in arguments.parts:
        start(chinese[0])


if __name__ == "__main__":
    main()
