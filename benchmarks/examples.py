"""How often a library's closest example is a twin: a MathQA problem that is solved by the same formula.

python benchmarks/examples.py DATA_DIR [--problems 300] [--split test] [--write FILE.jsonl]

The library is MathQA's dev set. With `--split valid`, which chose the threshold, each problem's own row is left out.
`--write` saves the problems that are shown an example, for `kemrp eval`. Their topic says whether it is a twin.
"""

import argparse
import json
import random
from pathlib import Path

from kemrp.core.settings import Settings
from kemrp.kg.retrieval.library import CLOSE
from kemrp.nodes.resources import Resources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds mathqa/")
    parser.add_argument("--problems", type=int, default=300)
    parser.add_argument("--split", choices=["valid", "test"], default="valid")
    parser.add_argument("--write", type=Path)
    asked = parser.parse_args()
    files = {"valid": asked.data / "mathqa/dev.json", "test": asked.data / "mathqa/test.json"}
    rows = {split: json.loads(path.read_text("utf-8")) for split, path in files.items()}
    formulas = {row["Problem"].strip(): row["linear_formula"].strip("|") for row in rows["valid"]}
    resources = Resources(Settings.read(examples=files["valid"]))
    library, retriever = resources.library, resources.retriever("en", None)
    closest, lines = [], []
    for row in random.Random(0).sample(rows[asked.split], asked.problems):
        scored = library.scored(problem := row["Problem"].strip(), retriever, 0.3)
        others = [(score, each.problem) for score, each in scored if each.problem != problem]
        score, text = max(others, default=(0, ""))
        closest.append((score, is_twin := formulas.get(text) == row["linear_formula"].strip("|")))
        if score >= CLOSE:
            fields = {"problem": problem, "options": row["options"], "answer": row["correct"]}
            lines.append(json.dumps(fields | {"topic": "twin" if is_twin else "no twin"}) + "\n")
    if asked.write:
        asked.write.write_text("".join(lines), "utf-8")
    print(f"{len(library.examples):,} examples; {asked.problems} problems. The threshold is {CLOSE}.")
    for low in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
        shown = [is_twin for score, is_twin in closest if score >= low]
        print(f"from {low}: {len(shown)} are shown one; for {sum(shown)} it has the same formula")


if __name__ == "__main__":
    main()
