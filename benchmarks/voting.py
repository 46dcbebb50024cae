"""Adds a vote to the first replies of stored runs, and reports accuracy against calls and precision against coverage.

python benchmarks/voting.py OUT_FOLDER... --replies FILE [--samples 5] [--limit N] [--majority N] [--plot FILE.svg]

Each folder holds runs of `cot` and `fast`, in the style `steps`. The workflow is given the replies of `fast` again, and
the model only makes the further tries. They are stored in FILE, so a stopped run goes on and a changed rule is replayed
at no cost. `--plot` needs matplotlib.
"""

import argparse
import hashlib
import json
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from kemrp.core.errors import ModelError, ReplyError
from kemrp.core.settings import Settings
from kemrp.core.threads import as_they_end
from kemrp.evals.methods.baselines import SAMPLING_TEMPERATURE, read_answer
from kemrp.evals.records import Result, read_run
from kemrp.graph.running import solve_problem
from kemrp.maths.answers.grading import grade
from kemrp.models.chat import Completion, Request
from kemrp.nodes.briefing import Briefing
from kemrp.nodes.modes import mode_named
from kemrp.nodes.resources import Resources
from kemrp.nodes.styles import STYLES
from kemrp.nodes.toolkit import Toolkit
from kemrp.prompts.templates import Question

Item = TypeVar("Item")
LEVELS = ("confirmed", "likely", "unsure")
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


class Problem(NamedTuple):
    data: str
    place: int
    """In its data set's sample."""
    cot: Result
    fast: Result


class Outcome(NamedTuple):
    right: bool
    calls: int
    confidence: str | None = None


def voted(result: Result, toolkit: Toolkit, samples: int) -> Outcome:
    first = [Completion(text, "length" if at in result.cut_off else "stop") for at, text in enumerate(result.replies)]
    toolkit = replace(toolkit, options=toolkit.options.model_copy(update={"samples": samples}), first=first)
    try:
        solution = solve_problem(result.problem, toolkit)
    except ModelError:
        return Outcome(False, result.calls + samples - 1)
    right = grade(solution.answer, result.gold, result.options, result.problem)
    return Outcome(bool(right), result.calls + max(0, len(solution.votes) - 1), solution.confidence)


def plain_majority(cot: Result, toolkit: Toolkit, calls: int) -> Outcome:
    """As the method `self-consistency`. The first reply wins a tie, so samples stop once half agree with it."""
    question = STYLES["steps"].question(cot.problem, cot.language, Briefing([]))
    replies = [Completion(text, "length" if cot.cut_off else "stop") for text in cot.replies]

    def answer_of(some: Sequence[Completion]) -> str:
        cut_off = [at for at, each in enumerate(some) if each.cut_off]
        with suppress(ReplyError):
            return read_answer(cot.model_copy(update={"replies": [each.text for each in some], "cut_off": cut_off}))
        return ""

    def agreeing() -> int:
        return sum(bool(cot.answer) and answer_of([each]) == cot.answer for each in replies)

    while len(replies) < calls and 2 * agreeing() < calls:
        seed = zlib.crc32(f"{cot.id} {len(replies)}".encode()) >> 1
        replies.append(toolkit.sample(question, temperature=SAMPLING_TEMPERATURE, seed=seed))
    return Outcome(bool(grade(answer_of(replies), cot.gold, cot.options, cot.problem)), calls)


def point(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    """Mean calls, and percent right."""
    count = len(outcomes)
    return sum(each.calls for each in outcomes) / count, 100 * sum(each.right for each in outcomes) / count


def report(name: str, problems: Sequence[Problem], outcomes: Sequence[Outcome]) -> None:
    for data in [*dict.fromkeys(each.data for each in problems), "all"]:
        some = [outcome for each, outcome in zip(problems, outcomes, strict=True) if data in (each.data, "all")]
        counts = Counter((each.confidence, each.right) for each in some)
        levels = [
            f"; {level} {counts[level, True]} of {total}"
            for level in LEVELS
            if (total := counts[level, True] + counts[level, False])
        ]
        right = sum(each.right for each in some)
        print(f"{name}, {data}: {right} of {len(some)} in {point(some)[0]:.2f} calls{''.join(levels)}", flush=True)


def plot(path: Path, cot: Sequence[Outcome], votes: dict[int, list[Outcome]], problems: Sequence[Problem]) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    left.plot(*zip(*map(point, votes.values()), strict=True), "o-", label="fast, with up to N samples")
    for samples, outcomes in votes.items():
        left.annotate(samples, point(outcomes), xytext=(-3, 6), textcoords="offset points")
    left.plot(*point(cot), "s", label="one cot reply")
    left.set(xlabel="Calls a problem", ylabel="Right, %", title=f"Accuracy, {len(cot)} problems")
    for data in [*dict.fromkeys(each.data for each in problems), "all"]:
        some = [got for each, got in zip(problems, votes[max(votes)], strict=True) if data in (each.data, "all")]
        kept = [*([each for each in some if each.confidence in LEVELS[:count]] for count in (1, 2)), some]
        shares = [(100 * len(each) / len(some), point(each)[1]) for each in kept if each]
        right.plot(*zip(*shares, strict=True), "o-", label=data)
    right.set(xlabel="Problems kept, %", ylabel="Right, %", title="Keeping confirmed; also likely; everything")
    for axes in (left, right):
        axes.margins(0.12)
        axes.legend()
    figure.savefig(path, metadata={"Date": None})


def read_problems(folder: Path, limit: int | None) -> list[Problem]:
    manifest, results = read_run(folder / "fast")
    cots = {each.id: each for each in read_run(folder / "cot")[1]}
    # By a hash, since the order in the file favours the problems with short replies.
    chosen = sorted(results, key=lambda each: hashlib.sha256(each.id.encode()).digest())[:limit]
    return [Problem(manifest.dataset, place, cots[each.id], each) for place, each in enumerate(chosen)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--replies", type=Path, required=True)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--limit", type=int, help="problems of each run")
    parser.add_argument("--majority", type=int, default=0, help="problems of each run for a plain vote at equal calls")
    parser.add_argument("--plot", type=Path)
    asked = parser.parse_args()
    lines = asked.replies.read_text("utf-8").splitlines() if asked.replies.exists() else []
    stored = {row["key"]: Completion(**row["reply"]) for row in map(json.loads, lines)}
    resources = Resources(Settings.read(model=read_run(asked.folders[0] / "fast")[0].model, mode="fast"))
    toolkit = Replay(resources, resources.settings, mode_named, first=[], stored=stored, file=asked.replies)
    problems = [each for folder in asked.folders for each in read_problems(folder, asked.limit)]
    problems.sort(key=lambda each: each.place)  # A stopped run has then done as much of each data set.

    def for_each(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        done = dict(as_they_end(lambda at: work(items[at]), range(len(items)), toolkit.profile.at_once))
        return [done[at].result() for at in range(len(items))]

    report("cot", problems, cot := [Outcome(each.cot.correct, each.cot.calls) for each in problems])
    votes = {}
    for samples in range(asked.samples, 0, -1):
        votes[samples] = for_each(lambda each, samples=samples: voted(each.fast, toolkit, samples), problems)
        report(f"up to {samples}", problems, votes[samples])
    if asked.plot:
        plot(asked.plot, cot, votes, problems)
    if pairs := [pair for pair in zip(problems, votes[asked.samples], strict=True) if pair[0].place < asked.majority]:
        some, ours = zip(*pairs, strict=True)
        report(f"up to {asked.samples}", some, ours)
        plain = for_each(lambda pair: plain_majority(pair[0].cot, toolkit, pair[1].calls), pairs)
        report("plain majority", some, plain)


if __name__ == "__main__":
    main()
