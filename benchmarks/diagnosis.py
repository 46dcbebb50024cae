"""Measures `kemrp.diagnose` and `kemrp mark` on mistakes that others wrote. No chat model is called.

python -m benchmarks.diagnosis DATA_DIR [PART...] [--half tuning] [--run FOLDER]

The parts are steps, causes, rights and mae; `own`, which needs --run, a GSM8K run of `fast` whose replies are
the references; and `fit`, which prints the weights for maths/mistakes/locating.py.
"""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import mistake_sets as sets
from benchmarks.mistake_sets import Case, in_half
from kemrp import Diagnosis, Solver
from kemrp.evals.records import read_run
from kemrp.maths.mistakes.attempts import read_right_work, read_work
from kemrp.maths.mistakes.locating import WEIGHTS, candidate_steps, signs_of
from kemrp.maths.mistakes.reproducing import causes_of
from kemrp.maths.reading.question import read_question
from kemrp.maths.reasons import Why

CONTROLS_EACH = 3
"""Other problems' wrong answers that each problem is tried with. With one, chance moves the count by a quarter."""


class Bench:
    def __init__(self, data: Path, half: str, run: Path | None) -> None:
        self.data, self.half, self.run, self.solver = data, half, run, Solver()
        self._known: dict[Case, Diagnosis] = {}

    def diagnosed(self, case: Case) -> Diagnosis:
        if (case := case._replace(label=None)) not in self._known:
            reference = case.reference or case.key
            self._known[case] = self.solver.diagnose(case.problem, case.working, case.answer, reference, key=case.key)
        return self._known[case]

    def step(self, case: Case) -> int | None:
        found = self.diagnosed(case)
        return found.first_wrong_step if found.suspected_step is None else found.suspected_step

    def f1(self, name: str, cases: Sequence[Case]) -> None:
        hits = Counter((case.label is None, self.step(case) == case.label) for case in cases)
        sizes = [hits[kind, True] + hits[kind, False] for kind in (False, True)]
        faulty, sound = hits[False, True] / sizes[0], hits[True, True] / sizes[1]
        print(f"{name}: F1 {200 * faulty * sound / (faulty + sound):.1f}", end="; ")
        print(f"faulty {share(hits[False, True], sizes[0])}; sound {share(hits[True, True], sizes[1])}")

    def steps(self) -> None:
        self.f1("MR-GSM8K", in_half(sets.mr_gsm8k(self.data), self.half))
        cases = in_half(sets.stepverify(self.data), self.half)
        print("Stepverify:", share(sum(self.step(each) == each.label for each in cases), len(cases)))

    def own(self) -> None:
        """The run's solution is the reference, and GSM8K's answer the key. Where they differ, the verdict is unsure."""
        assert self.run, "`own` needs --run."
        results = {"".join(each.problem.split()): each for each in read_run(self.run).results}
        cases = [(each, results.get("".join(each.problem.split()))) for each in sets.mr_gsm8k(self.data)]
        ours = [each._replace(reference=result.replies[-1], key=result.gold) for each, result in cases if result]
        self.f1(f"MR-GSM8K, {len({each.problem for each in ours})} problems, our solutions", ours)
        self.f1("The same, GSM8K's solutions", [each for each, result in cases if result])
        print("Unsure with our solutions:", sum(self.diagnosed(each).verdict == "unsure" for each in ours))

    def causes(self) -> None:
        written = {each._replace(label=None): None for each in in_half(sets.stepverify(self.data), self.half)}
        students = [each for each in in_half(sets.mathedu(self.data), self.half) if not each.label]
        for name, cases in (("Stepverify", list(written)), ("MathEDU", students)):
            cases, rng = [each for each in cases if self.diagnosed(each).verdict == "wrong"], random.Random(0)
            swapped = [
                each._replace(working=one.working, answer=one.answer)
                for each in cases
                for one in rng.sample([other for other in cases if other.problem != each.problem], CONTROLS_EACH)
            ]
            for what, tried in (("reproduced", cases), ("control", swapped)):
                counts = [
                    sum(self.diagnosed(each).reproduced for each in tried),
                    sum(self.diagnosed(each._replace(working="")).reproduced for each in tried),
                ]
                print(f"{name}, {what}: {share(counts[0], len(tried))}; answer alone {share(counts[1], len(tried))}")

    def rights(self) -> None:
        """With the key alone as the reference, so that a faulty formula of MathQA's cannot make a verdict unsure."""
        cases = [each._replace(reference="") for each in in_half(sets.mathedu(self.data), self.half) if each.label]
        counts = Counter(self.diagnosed(each).verdict for each in cases)
        print(
            "MathEDU's right solutions:",
            "; ".join(f"{name} {share(count, len(cases))}" for name, count in counts.items()),
        )

    def mae(self) -> None:
        """Each name is printed, since only a reader can say whether it is MaE's misconception."""
        cases = list(sets.mae(self.data))
        named = [(each, found) for each in cases if (found := self.diagnosed(each)).misconception]
        for each, found in named:
            print(f"  {each.label}: {found.misconception} ({' '.join(each.problem.split())[:60]})")
        print("MaE, a misconception is named:", share(len(named), len(cases)))

    def fit(self) -> None:
        """A softmax over each solution's steps, on the tuning half."""
        rows = []
        for case in in_half(chain(sets.mr_gsm8k(self.data), sets.stepverify(self.data)), "tuning"):
            question = read_question(case.problem)
            pupil, right = read_work(question, case.working, case.answer), read_right_work(question, case.reference)
            steps = candidate_steps(pupil)
            if case.label in steps and right.marker.mark(pupil.answer).why is Why.WRONG:
                signs = signs_of(pupil, right, causes_of(pupil, right))
                rows.append((np.array([[step in signs[name] for name in WEIGHTS] for step in steps]), case.label))

        def loss(weights: np.ndarray) -> float:
            return weights @ weights + sum(
                np.logaddexp.reduce(steps @ weights) - steps[at] @ weights for steps, at in rows
            )

        print(dict(zip(WEIGHTS, minimize(loss, np.zeros(len(WEIGHTS))).x.round(1).tolist(), strict=True)))


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["steps", "causes", "rights", "mae"])
    parser.add_argument("--half", choices=["tuning", "reported", "both"], default="reported")
    parser.add_argument("--run", type=Path)
    asked = parser.parse_args()
    bench = Bench(asked.data, asked.half, asked.run)
    for part in asked.parts:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
