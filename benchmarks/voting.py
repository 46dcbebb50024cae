"""Adds a vote to the first replies of stored runs, and reports accuracy against calls and precision against coverage.

python benchmarks/voting.py RUN_FOLDER... --replies FILE [--samples 5] [--limit N]

Each folder holds a run of `fast` with one sample. The workflow is given that run's replies again, and the model only
makes the further tries. They are stored in FILE, so a stopped run goes on and a changed rule is replayed at no cost.
"""

import argparse
import hashlib
import json
import threading
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from kemrp.core.errors import ModelError
from kemrp.core.settings import Settings
from kemrp.core.solution import Solution
from kemrp.core.threads import as_they_end
from kemrp.evals.records import Result, read_run
from kemrp.graph.running import solve_problem
from kemrp.maths.answers.grading import grade
from kemrp.models.chat import Completion, Request
from kemrp.nodes.resources import Resources
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.templates import Question

_writing = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Replay(Toolkit):
    first: list[Completion]
    stored: dict[str, Completion]
    file: Path

    def complete(self, question: Question[Any]) -> Completion:
        """The first try and its repair. A vote's tries do not come through here."""
        return self.first.pop(0) if self.first else self.sample(question)

    def _send(self, request: Request) -> Completion:
        if (key := hashlib.sha256(repr(replace(request, name="")).encode()).hexdigest()) not in self.stored:
            self.stored[key] = super()._send(request)
            with _writing, self.file.open("a", encoding="utf-8") as file:
                print(json.dumps({"key": key, "reply": asdict(self.stored[key])}), file=file)
        return self.stored[key]


def report(name: str, outcomes: list[tuple[Result, Solution | None]]) -> None:
    levels: Counter[tuple[str | None, bool]] = Counter()
    calls = 0
    for result, solution in outcomes:
        right = bool(solution and grade(solution.answer, result.gold, result.options, result.problem))
        levels[solution and solution.confidence, right] += 1
        calls += result.calls + (len(solution.votes) - 1 if solution else 0)
    right, before = sum(count for key, count in levels.items() if key[1]), sum(each.correct for each, _ in outcomes)
    print(f"{name}: {right} of {len(outcomes)} right in {calls / len(outcomes):.1f} calls; {before} with one sample")
    for level in ("confirmed", "likely", "unsure"):
        print(f"  {level}: {levels[level, True]} of {levels[level, True] + levels[level, False]} right", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--replies", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--limit", type=int, help="problems of each run")
    asked = parser.parse_args()
    lines = asked.replies.read_text("utf-8").splitlines() if asked.replies.exists() else []
    stored = {row["key"]: Completion(**row["reply"]) for row in map(json.loads, lines)}
    runs = list(map(read_run, asked.folders))
    resources = Resources(Settings.read(model=runs[0].manifest.model, mode="fast", samples=asked.samples))

    def solve(result: Result) -> Solution | None:
        first = [
            Completion(text, "length" if at in result.cut_off else "stop") for at, text in enumerate(result.replies)
        ]
        try:
            toolkit = Replay(resources, resources.settings, first=first, stored=stored, file=asked.replies)
            return solve_problem(result.problem, toolkit)
        except ModelError:
            return None

    pooled = []
    for manifest, results in runs:
        # By a hash, since the order in the file favours the problems with short replies.
        chosen = sorted(results, key=lambda each: hashlib.sha256(each.id.encode()).digest())[: asked.limit]
        outcomes = [(each, done.result()) for each, done in as_they_end(solve, chosen, resources.chat.profile.at_once)]
        report(manifest.dataset, outcomes)
        pooled += outcomes
    report("all", pooled)


if __name__ == "__main__":
    main()
