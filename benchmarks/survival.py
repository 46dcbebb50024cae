"""Does a long run survive? All of Ape210K's test set, a server that fails a tenth of its calls, and three kills.

    python -m benchmarks.survival [--data-dir DIR] [--method fast] [--limit N]

The server is scripted, so this proves plumbing and says nothing of accuracy. It exits 1 if a promise is broken.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from kemrp.evals.data.datasets import load_dataset
from tests.support import SOLVED, ChatServer, Refusal

JOBS = 16
KILLS_AT = (0.1, 0.25, 0.4)
"""Early, so that the last process lives long enough to show a leak."""
MOST_GROWTH = 1.05


class FlakyModel:
    """Most faults are of the kind that is retried at once; a 400 is recorded, and tried again on resume."""

    def __init__(self) -> None:
        self.rng, self.outcomes = random.Random(0), list[int]()

    def __call__(self, _: object) -> str:
        status = self.rng.choices([200, 500, 503, 429, 400], [90, 3, 3, 3, 1])[0]
        self.outcomes.append(status)
        if status != 200:
            raise Refusal(status)
        return json.dumps(SOLVED)


def run_once(command: list[str], results: Path, kill_at: float) -> list[tuple[int, int]]:
    """The count of results and the resident kilobytes, twice a second."""
    process, samples = subprocess.Popen(command, stdout=subprocess.DEVNULL), []
    while process.poll() is None:
        lines = results.read_bytes().count(b"\n") if results.exists() else 0
        if lines >= kill_at:
            process.kill()
            process.wait()
            print(f"killed at {lines:,} results")
        elif resident := int(subprocess.getoutput(f"ps -o rss= -p {process.pid}") or 0):
            samples.append((lines, resident))
        time.sleep(0.5)
    if process.returncode > 0:
        sys.exit(f"The run ended with exit code {process.returncode}.")
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir")
    parser.add_argument("--method", default="no-graph", choices=["fast", "no-graph", "cot"])
    parser.add_argument("--limit", type=int, default=5000)
    arguments = parser.parse_args()
    ids = {problem.id for problem in load_dataset("ape210k", "test", arguments.data_dir)}
    size, model = min(arguments.limit, len(ids)), FlakyModel()
    with ChatServer(model) as server, tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-P", "-m", "kemrp", "eval", "ape210k", "--method", arguments.method, "--out", out]
        command += ["--limit", str(size), "--jobs", str(JOBS), "--model", "compatible:x", "--base-url", server.url]
        command += ["--data-dir", arguments.data_dir] if arguments.data_dir else []
        results = Path(out, arguments.method, "results.jsonl")
        for share in KILLS_AT:
            run_once(command, results, share * size)
        samples = run_once(command, results, float("inf"))
        for _ in range(5):
            if not (failed := results.read_bytes().count(b'"failure":"provider"')):
                break
            print(f"resuming for {failed} provider failures")
            run_once(command, results, float("inf"))
        rows = [json.loads(line) for line in results.read_bytes().splitlines()]

    statuses, stored = Counter(model.outcomes), {row["id"] for row in rows}
    early, late = (
        statistics.median(resident for lines, resident in samples if low * size <= lines < high * size) / 1024
        for low, high in ((0.5, 0.6), (0.85, 0.95))
    )
    twice = statuses[200] - sum(row["calls"] for row in rows)
    in_flight = len(KILLS_AT) * JOBS
    promises = {
        f"{len(rows):,} results for {size:,} problems, one each": len(rows) == len(stored & ids) == size,
        f"no failure is left, though {1 - statuses[200] / statuses.total():.1%} of {statuses.total():,} calls failed": (
            not any(row["failure"] for row in rows)
        ),
        f"{twice} replies were paid for twice; {in_flight} could be in flight": twice <= in_flight,
        f"memory is {early:.0f} MB at 55% of the run and {late:.0f} MB at 90%": late <= MOST_GROWTH * early,
    }
    for promise, kept in promises.items():
        print("ok    " if kept else "BROKEN", promise)
    sys.exit(not all(promises.values()))


if __name__ == "__main__":
    main()
