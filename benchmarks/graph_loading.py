"""How the time and memory of loading a graph grow, from the Chinese graph to ten joined copies of it.

python benchmarks/graph_loading.py
"""

import tempfile
import time
import timeit
import tracemalloc
from dataclasses import replace
from pathlib import Path

from kemrp.kg import ConceptGraph, load_graph, save_graph
from kemrp.kg.concepts import Relation

FORMATS = ("folder", "graph.xlsx", "graph.json", "graph.graphml")
REPEATS = 3


def copies(graph: ConceptGraph, count: int) -> ConceptGraph:
    concepts = [
        replace(one, name=f"{one.name}{copy}", aliases=tuple(f"{alias}{copy}" for alias in one.aliases))
        for copy in range(count)
        for one in graph.concepts.values()
    ]
    relations = [
        Relation(f"{head}{copy}", kind, f"{tail}{(copy + 1) % count}")
        for copy in range(count)
        for head, kind, tail in graph.relations
    ]
    return ConceptGraph(concepts, relations)


def seconds(path: Path, *, collector: bool = True) -> float:
    """Processor time, which other programs disturb less than the clock."""
    setup = "import gc; gc.collect()" + ("; gc.enable()" if collector else "")
    return min(timeit.repeat(lambda: load_graph(path), setup, time.process_time, repeat=REPEATS, number=1))


def peak_megabytes(path: Path) -> float:
    tracemalloc.start()
    load_graph(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 10**6


def main() -> None:
    graphs = [copies(load_graph("zh"), count) for count in (1, 10)]
    print(" and ".join(f"{len(one.concepts):,} concepts with {len(one.relations):,} relations" for one in graphs))
    print("| Format | Seconds, 1× | 10× | Ratio | Ratio, collector off | Peak MB, 1× | 10× | Ratio |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in FORMATS:
            paths = [Path(folder, size, name) for size in ("small", "large")]
            for graph, path in zip(graphs, paths, strict=True):
                save_graph(graph, path)
            short, long = map(seconds, paths)
            bare_short, bare_long = (seconds(path, collector=False) for path in paths)
            small, large = map(peak_megabytes, paths)
            print(
                f"| {name.removeprefix('graph')} | {short:.2f} | {long:.2f} | {long / short:.1f} "
                f"| {bare_long / bare_short:.1f} | {small:.1f} | {large:.1f} | {large / small:.1f} |"
            )


if __name__ == "__main__":
    main()
