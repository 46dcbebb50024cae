"""A warm start of the command line beside that of another install, such as an earlier release. Use an idle machine.

python benchmarks/warm_start.py OTHER_KEMRP_COMMAND
"""

import argparse
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from statistics import median

PROBLEMS = {
    "English": "A coat costs $68 after a 15% discount. What was the original price?",
    "Chinese": "甲管6小时注满水池，乙管12小时注满，两管同时开，几小时注满？",
}


def seconds(command: Path, problem: str, cache: Path) -> tuple[float, float]:
    """On the clock, and of the processor. The command opens the vectors and the embedder, and no chat model."""
    before = os.times()
    subprocess.run(
        [command, "concepts", problem, "--mode", "fast"],
        env=os.environ | {"KEMRP_CACHE_DIR": str(cache)},
        capture_output=True,
        check=True,
    )
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return after.elapsed - before.elapsed, processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    commands = {"this": Path(sysconfig.get_path("scripts"), "kemrp"), "other": arguments.other}
    with tempfile.TemporaryDirectory() as caches:
        for language, problem in PROBLEMS.items():
            first, *warm = (
                {name: seconds(command, problem, Path(caches, name)) for name, command in commands.items()}
                for _ in range(1 + arguments.runs)
            )
            for name in commands:
                clock, processor = map(median, zip(*(run[name] for run in warm), strict=True))
                print(
                    f"{language}, {name}: {clock:.2f} s, and {processor:.2f} s of the processor; "
                    f"the first start took {first[name][1]:.2f} s of it"
                )


if __name__ == "__main__":
    main()
