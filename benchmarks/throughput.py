"""How near does `kemrp eval --jobs 32 --method full` come to 32 calls a second, when each call takes one second?

    python -m benchmarks.throughput [--data-dir DIR] [--limit N]

The graph and the embedder are the real ones. The rate is that of the middle half of the calls, which leaves out the
start and the last problems, when fewer than 32 remain. The same client with no graph (`cot`) stands beside it.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time

from tests.support import ChatServer, script

JOBS = 32


def measure(method: str, problems: int, data_dir: str | None) -> None:
    respond, arrivals = script(), []

    def slowly(messages: list[dict[str, str]]) -> str:
        arrivals.append(time.monotonic())
        time.sleep(1)
        return respond(messages)

    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with ChatServer(slowly) as server, tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-P", "-m", "kemrp", "eval", "gsm8k", "--split", "train", "--method", method]
        command += ["--out", out, "--limit", str(problems), "--jobs", str(JOBS)]
        command += [
            "--model",
            "compatible:x",
            "--base-url",
            server.url,
            *(["--data-dir", data_dir] if data_dir else []),
        ]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    processor = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    # Whole waves of 32, since the calls arrive in bursts.
    first, count = len(arrivals) // 4, len(arrivals) // 2 // JOBS * JOBS
    steady = count / (arrivals[first + count] - arrivals[first])
    whole = len(arrivals) / (arrivals[-1] + 1 - arrivals[0])
    print(
        f"{method}: {problems} problems, {len(arrivals)} calls; {steady:.1f} calls a second ({steady / JOBS:.0%}); "
        f"first call to last reply {whole:.1f} ({whole / JOBS:.0%}); {processor:.0f} processor seconds in all"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir")
    parser.add_argument("--limit", type=int, default=320, help="at least 64")
    arguments = parser.parse_args()
    for method in ("full", "cot"):
        measure(method, max(arguments.limit, 2 * JOBS), arguments.data_dir)


if __name__ == "__main__":
    main()
