"""The local model's time, memory and accuracy on 30 problems, beside another install of KEMRP in the same run.

    python benchmarks/local_model.py --reference PYTHON [--data-dir DIR] [--out DIR]

PYTHON is the other install's interpreter. Both must have made their 4-bit copies. The two take turns, so that they
meet the same changes in the machine's speed. Times are those of the whole command, loading included.
On a busy machine, allow one core (`taskset -c 0`) and read the processor's time: threads that wait may spin.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from kemrp.evals.data.datasets import load_dataset
from kemrp.maths.answers.grading import grade
from kemrp.models.downloads.weights import DEFAULT_MODEL

OPTIONS = ["--model", f"local:{DEFAULT_MODEL}", "--mode", "direct", "--timeout", "3000", "--json"]


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    gigabytes: float
    """The most that the command and its children held together."""
    solutions: list[dict[str, Any]]


def solve(python: str, questions: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder, Path(folder, "output").open("w+", encoding="utf-8") as output:
        sheet = Path(folder, "sheet.jsonl")
        sheet.write_text("\n".join(json.dumps({"problem": question}) for question in questions))
        given = questions if len(questions) == 1 else ["--file", str(sheet)]
        began, peak, busy = time.perf_counter(), 0, dict[int, float]()
        process = psutil.Popen([python, "-P", "-m", "kemrp", "solve", *given, *OPTIONS], stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                busy |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.5)
        output.seek(0)
        solutions = [json.load(output)] if len(questions) == 1 else [json.loads(line) for line in output]
        if len(solutions) != len(questions):
            sys.exit(f"{python} answered {len(solutions)} of {len(questions)} problems.")
        return Run(time.perf_counter() - began, sum(busy.values()), peak / 1e9, solutions)


def stored_or_solved(path: Path, python: str, questions: list[str]) -> Run:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(solve(python, questions))))
    return Run(**json.loads(path.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reference", metavar="PYTHON", required=True)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs/local-model"), help="runs found here are not repeated")
    arguments = parser.parse_args()
    chinese, english = (
        random.Random(0).sample(load_dataset(name, split, arguments.data_dir), count)
        for name, split, count in [("math23k", "valid", 18), ("gsm8k", "train", 12)]
    )
    sheets = {
        "chinese-16": chinese[:16],
        **{f"single-{number}": [each] for number, each in enumerate([*chinese[16:], *english[10:]], 1)},
        "english-10": english[:10],
    }
    for label, problems in sheets.items():
        for name, python in {"this": sys.executable, "reference": arguments.reference}.items():
            run = stored_or_solved(arguments.out / name / f"{label}.json", python, [each.question for each in problems])
            pairs = zip(run.solutions, problems, strict=True)
            right = sum(grade(solution.get("answer", ""), each.gold, problem=each.question) for solution, each in pairs)
            written = sum(solution.get("usage", {}).get("output_tokens", 0) for solution in run.solutions)
            print(
                f"{label}, {name}: {run.seconds:.0f} s; {run.processor_seconds:.0f} s of processor; "
                f"{run.gigabytes:.2f} GB; {written} reply tokens; {right} of {len(problems)} right",
                flush=True,
            )


if __name__ == "__main__":
    main()
