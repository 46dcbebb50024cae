import random

import networkx as nx
import pytest

from kemrp.kg.files.inspection import check_graph
from kemrp.kg.files.loading import assemble


def faults(folder, concepts, relations):
    if concepts:
        (folder / "concepts.csv").write_text(f"name,aliases,grade\n{concepts}", "utf-8")
    (folder / "relations.csv").write_text(f"head,relation,tail\n{relations}", "utf-8")
    return check_graph(assemble([folder]))


@pytest.mark.parametrize(
    ("concept", "relation", "severity", "line"),
    [
        ("", "fracton,related,分数", "error", "row 3: 'fracton' is not among the concepts. Did you mean 'fraction'?"),
        ("", "fraction,related,份数", "error", "row 3: '份数' is not among the concepts. Did you mean '分数'?"),
        ("", "fraction,related,zebra", "error", "relations.csv, row 3: 'zebra' is not among the concepts."),
        ("", "fraction,related,", "error", "relations.csv, row 3: the relation has no tail."),
        ("", "分数,prerequsite,fraction", "error", "or alias. Did you mean 'prerequisite'?"),
        ("Fraction", "", "error", "concepts.csv, row 4: 'Fraction' is also the name in row 2."),
        (",,3", "", "error", "concepts.csv, row 4: the concept has no name."),
        ("ratio", "", "warning", "concepts.csv, row 4: 'ratio' has no relation."),
        ("ratio,Fraction", "ratio,related,分数", "warning", "the alias 'Fraction' of 'ratio' also names 'fraction'."),
        ("", "分数,related,分数", "warning", "relations.csv, row 3: '分数' is joined to itself."),
        ("", "fraction,prerequisite,分数", "warning", "row 3: 'fraction' prerequisite '分数' is also in row 2."),
        ("", "分数,prerequisite,fraction", "warning", "row 3: prerequisite cycle: 分数 -> fraction -> 分数."),
    ],
)
def test_a_fault_is_told_with_file_row_and_cause(tmp_path, concept, relation, severity, line):
    (fault,) = faults(tmp_path, f"fraction\n分数\n{concept}", f"fraction,prerequisite,分数\n{relation}")
    assert fault.severity == severity
    assert str(fault).endswith(line)


def test_a_typo_is_found_without_a_table_of_concepts(tmp_path):
    (fault,) = faults(tmp_path, "", "fraction,related,ratio\nfraction,related,rate\nfracton,related,percent")
    assert str(fault).endswith("relations.csv, row 4: 'fracton' is used only once. Did you mean 'fraction'?")


def test_an_alias_of_two_concepts_is_not_guessed(tmp_path):
    found = faults(tmp_path, "speed,rate\ninterest,rate\ntime", "time,related,rate")
    assert str(found[0]).endswith("row 2: 'rate' may mean 'interest' or 'speed'.")


def test_every_tangle_is_reported_once_by_a_real_cycle(tmp_path):
    for seed in range(40):
        network = nx.gnm_random_graph(10, random.Random(seed).randint(5, 18), seed, directed=True)
        found = faults(tmp_path, "", "\n".join(f"{head},prerequisite,{tail}" for head, tail in network.edges))
        cycles = [fault.cause.split(": ")[1].split(".")[0].split(" -> ") for fault in found if fault.kind == "cycle"]
        assert len(cycles) == sum(len(tangle) > 1 for tangle in nx.strongly_connected_components(network))
        assert all(cycle[0] == cycle[-1] and nx.is_path(network, list(map(int, cycle))) for cycle in cycles)
