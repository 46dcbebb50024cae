"""Whether wrong answers are filed under a teacher's topic, and whether a curriculum's topics give varied practice.

python benchmarks/topics.py DATA_DIR [--show]
"""

import argparse
import json
import random
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from kemrp import Solver
from kemrp.classroom.practice import Topics
from kemrp.core.settings import Settings
from kemrp.kg.exercises import exercises_for
from kemrp.nodes.resources import Resources

QUESTIONS = (Path(__file__).parents[1] / "tests/cases/marks.jsonl", Path(__file__).parent / "labels/questions.jsonl")
"""Both are model-written and model-labelled. The second was written without sight of the graph's problems."""
TOPICS_EACH = 30


def filing(path: Path, show: bool) -> None:
    solver, filed, named = Solver(), Counter(), []
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        for answer in case.get("wrong", []):
            found = solver.diagnose(
                case["problem"], answer=answer, reference=case.get("solution") or case["key"], key=case["key"]
            )
            named.append(bool(found.mistake) or found.reason_code != "wrong")
            if "topic" in case:
                filed[found.concept and bool(re.search(case["topic"], found.concept))] += 1
            if show:
                print(case["problem"], answer, found.concept, found.mistake or found.reason, sep=" | ")
    print(f"{path.name}: wrong answers under their topic {filed[True]}, another {filed[False]}, none {filed[None]}")
    print(f"wrong answers whose fault is named: {sum(named)} of {len(named)}")


def curricula(data: Path) -> dict[str, list[str]]:
    marble = json.loads((data / "graphs/marble/topics.json").read_text("utf-8"))["topics"]
    rcae = json.loads((data / "graphs/rcae/china_primary_school_math_knowledge_graph.json").read_text("utf-8"))["nodes"]
    return {
        "en": [each["name"] for each in marble if each["subject"] == "Mathematics"],
        "zh": [each["properties"]["node_name"] for each in rcae],
    }


def seen_while_tuning(names: list[str]) -> set[str]:
    seen = set(random.Random(0).sample(names, 40))
    for seed in (1, 2):
        seen |= set(random.Random(seed).sample(sorted(set(names) - seen), 30))
    return seen


def practice(data: Path, show: bool) -> None:
    resources = Resources(Settings.read())
    for language, names in curricula(data).items():
        graph, varied = resources.graph(language), 0
        finder = Topics(graph, lambda language=language: resources.retriever(language, None))
        for topic in random.Random(3).sample(sorted(set(names) - seen_while_tuning(names)), TOPICS_EACH):
            concepts = finder.named([topic])
            made = [each for name in concepts for each in islice(exercises_for(graph, name), 6)]
            stories = {re.sub(r"[\d.,]", "", each.problem) for each in made}
            varied += len(made) == 6 and len(stories) >= 4
            if show:
                print(topic, *concepts, len(made), len(stories), sep=" | ")
        print(f"{language}: topics with four stories in six problems: {varied} of {TOPICS_EACH}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds graphs/")
    parser.add_argument("--show", action="store_true", help="print each case")
    asked = parser.parse_args()
    for questions in QUESTIONS:
        filing(questions, asked.show)
    practice(asked.data, asked.show)
