"""A warm start, and matching one more problem, beside another install, such as an earlier release.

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
MATCHING = """
import sys, time, kemrp
solver = kemrp.Solver(mode="fast")
solver.concepts(sys.argv[1])
began = time.process_time()
for number in range(20, 40):
    solver.concepts(sys.argv[1].replace("6", str(number)))
print((time.process_time() - began) / 20)
"""


def seconds_to_match(command: Path, problem: str, cache: Path) -> float:
    environment = os.environ | {"KEMRP_CACHE_DIR": str(cache)}
    return float(subprocess.check_output([command.with_name("python"), "-c", MATCHING, problem], env=environment))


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
            for name, command in commands.items():
                matching = seconds_to_match(command, problem, Path(caches, name))
                clock, processor = map(median, zip(*(run[name] for run in warm), strict=True))
                print(
                    f"{language}, {name}: {clock:.2f} s, and {processor:.2f} s of the processor; "
                    f"the first start took {first[name][1]:.2f} s of it, and a further problem {1000 * matching:.0f} ms"
                )


if __name__ == "__main__":
    main()
