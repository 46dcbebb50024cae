"""The error rate of the bundled graphs, from a seeded sample of their rows. The verdicts are model-labelled.

python benchmarks/graph_sample.py                          the rates
python benchmarks/graph_sample.py --draw NEW.csv --seed 1  a fresh sample, with no verdicts yet
python benchmarks/graph_sample.py --labels NEW.csv         its rates, once each verdict is `right` or `wrong`

A concept is wrong if its rule is false or lacks a condition that a school problem could break, if its example is
wrong, or if an alias names something that the rule does not cover. A relation is wrong if its kind or its direction
is, or if its ends have no real link. The labels keep each row as it was drawn, so mending it does not lower the rate.
"""

import argparse
import random
from pathlib import Path

from scipy.stats import binomtest

from kemrp.core.io.tables import read_table, write_table
from kemrp.kg import load_graph

LABELS = Path(__file__).parent / "labels" / "graph-sample.csv"
COLUMNS = ("graph", "table", "row", "verdict", "reason")
GRAPHS = ("en", "zh")
SIZE = 100


def rows_of(name: str) -> list[tuple[str, str]]:
    """Each row's table and text. Cues are left out: benchmarks/concepts.py measures them."""
    graph = load_graph(name)
    concepts = [
        [one.name, "|".join(one.aliases), f"grade {one.grade}", one.rule, one.example, "|".join(one.equations)]
        for one in graph.concepts.values()
    ]
    tables = {"concepts": concepts, "relations": graph.relations}
    return [(table, " ; ".join(filter(None, row))) for table, rows in tables.items() for row in rows]


def draw(path: Path, seed: int) -> None:
    samples = {name: sorted(random.Random(seed).sample(rows_of(name), SIZE)) for name in GRAPHS}
    write_table(path, COLUMNS, ([name, *row, "", ""] for name, sample in samples.items() for row in sample))


def report(path: Path) -> None:
    rows = read_table(path, dict.fromkeys(COLUMNS, ()), COLUMNS).rows
    if unjudged := [number for number, cells in rows if cells["verdict"] not in ("right", "wrong")]:
        raise SystemExit(f"{path}, row {unjudged[0]}: the verdict must be right or wrong.")
    print("| Graph | Rows | Sampled | Wrong | Rate | 95% Wilson interval | Wrong rows edited since |")
    print("|---" * 7 + "|")
    for name in GRAPHS:
        present = set(rows_of(name))
        for table in ("all", "concepts", "relations"):
            sample = [cells for _, cells in rows if cells["graph"] == name and table in ("all", cells["table"])]
            wrong = [(cells["table"], cells["row"]) for cells in sample if cells["verdict"] == "wrong"]
            low, high = binomtest(len(wrong), len(sample)).proportion_ci(method="wilson")
            print(
                f"| {name} | {table} | {len(sample)} | {len(wrong)} | {len(wrong) / len(sample):.1%} "
                f"| {low:.1%} to {high:.1%} | {sum(row not in present for row in wrong)} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--labels", type=Path, default=LABELS)
    parser.add_argument("--draw", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not arguments.draw:
        report(arguments.labels)
    elif arguments.draw.exists():
        parser.error(f"{arguments.draw} already exists.")
    else:
        draw(arguments.draw, arguments.seed)


if __name__ == "__main__":
    main()
