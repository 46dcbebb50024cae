import itertools
import json
import shutil
from pathlib import Path

import pytest

import kemrp
from kemrp.evals.records import MANIFEST, RESULTS, Manifest, Result
from kemrp.kg import load_graph, save_graph
from tests.support import PIPES, HashEmbedder, ScriptedModel


def solved(problem, *path, **fields):
    links = [{"head": head, "tail": tail, "relation": None} for head, tail in itertools.pairwise(path)]
    return {"problem": problem, "language": "en", "status": "checked", "links": links} | fields


def save(*solutions):
    Path("solutions.jsonl").write_text("".join(json.dumps(one) + "\n" for one in solutions))


@pytest.fixture
def learn(cli, small_graph):
    shutil.copytree(small_graph, "mine")

    def run(*arguments, source="solutions.jsonl"):
        code, out, err = cli("kg", "learn", source, "--kg", "mine", "--out", "proposals.csv", "--json", *arguments)
        assert code == 0, err
        return json.loads(out)

    return run


def counts(result):
    fields = ("head", "tail", "problems", "head_first", "tail_first")
    return [tuple(map(proposal.get, fields)) for proposal in result["proposals"]]


def test_a_real_solutions_own_link_is_proposed_and_its_graph_edge_is_not(learn):
    solution = kemrp.solve(PIPES, model=ScriptedModel(), embedder=HashEmbedder(), kg="mine", mode="fast")
    Path("solutions.jsonl").write_text(2 * (solution.model_dump_json(indent=2) + "\n"), encoding="utf-16")
    assert learn()["solutions"] == 2
    assert Path("proposals.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "head,relation,tail,problems,head_first,tail_first,new_concepts,example",
        f"work rate,related,guessing,1,1,0,guessing,{PIPES}",
    ]


def test_problems_are_counted_once_in_each_direction_under_any_spelling(learn):
    save(
        solved("one", "speed", "division"),
        solved("One ", "speed", "division"),
        solved("two", "Speed", "quotient"),
        solved("three", "division", "speed", "Time"),
        solved("four", "speed", "time", "area", "probability"),
    )
    frequent = [("speed", "division", 3, 2, 1), ("speed", "Time", 2, 2, 0)]
    assert counts(learn()) == [*frequent, ("area", "probability", 1, 1, 0), ("Time", "area", 1, 1, 0)]
    assert counts(learn("--min-count", 2, "--force")) == frequent


def test_an_edge_that_the_graph_has_or_a_loop_is_not_proposed(learn):
    save(solved("one", "fraction", "division", "quotient", " "))
    assert learn()["proposals"] == []


def test_only_checked_solutions_count(learn):
    save(*(solved("one", "speed", "area", status=status) for status in ("corrected", "unchecked")))
    result = learn()
    assert (result["left_out"], result["proposals"]) == ({"not checked": 2}, [])


def test_a_worksheets_failed_and_wrong_problems_are_left_out(learn):
    failed = {"id": "1", "problem": "one", "error": "timed out", "answer": None, "status": "failed"}
    save(failed, solved("two", "speed", "fraction", matches=False), solved("three", "speed", "area", matches=None))
    result = learn()
    assert counts(result) == [("speed", "area", 1, 1, 0)]
    assert result["left_out"] == {"graded wrong": 1, "not checked": 1}


@pytest.mark.parametrize("folder", ["runs", "runs/full"])
def test_a_runs_wrong_answers_are_left_out(learn, folder):
    Path("runs/full").mkdir(parents=True)
    Path("runs/full", MANIFEST).write_text(
        Manifest(method="full", dataset="a", model="b", problems=3).model_dump_json()
    )
    results = [
        Result(id="1", gold="4", correct=True, **solved("one", "speed", "area")),
        Result(id="2", gold="4", correct=False, **solved("two", "speed", "fraction")),
        Result(id="3", gold="4", correct=False, failure="provider"),
    ]
    Path("runs/full", RESULTS).write_text("".join(result.model_dump_json() + "\n" for result in results))
    result = learn(source=folder)
    assert counts(result) == [("speed", "area", 1, 1, 0)]
    assert result["left_out"] == {"graded wrong": 1, "not checked": 1}


def test_a_bundled_graph_learns_only_from_its_own_language(cli):
    save(*(solved(text, "鸡兔同笼", "圆柱的体积") for text in "甲乙"), solved("one", "speed", "area"))
    result = json.loads(cli("kg", "learn", "solutions.jsonl", "--out", "proposals.xlsx", "--json")[1])
    assert (result["kg"], result["left_out"]) == ("zh", {"in another language": 1})
    assert counts(result) == [("鸡兔同笼", "圆柱的体积", 2, 2, 0)]


def test_the_reviewed_file_is_imported_into_a_new_graph(learn, cli, small_graph):
    save(solved("=one", "area", "speed", "time"))
    learn()
    assert "'=one" in Path("proposals.csv").read_text(encoding="utf-8")
    Path("new-concepts.csv").write_text("name\ntime\n")
    assert cli("kg", "import", "mine", "proposals.csv", "new-concepts.csv", "--out", "grown")[0] == 0
    before = load_graph(small_graph).relations
    assert load_graph("grown").relations == [*before, ("area", "related", "speed"), ("speed", "related", "time")]
    assert load_graph("mine").relations == before


@pytest.mark.parametrize(
    ("graph", "out"),
    [("mine", "mine/relations.csv"), ("mine", "mine/../mine/concepts.xlsx"), ("mine.xlsx", "mine.xlsx")],
)
def test_not_even_force_writes_over_the_graph(learn, cli, graph, out):
    save(solved("one", "speed", "area"))
    save_graph(load_graph("mine"), "mine.xlsx")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    code, _, err = cli("kg", "learn", "solutions.jsonl", "--kg", graph, "--out", out, "--force")
    assert code == 2
    assert "would change the graph" in err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_a_file_under_review_is_not_replaced_unasked(learn, cli):
    save(solved("one", "speed", "area"))
    Path("proposals.csv").write_text("reviewed")
    assert cli("kg", "learn", "solutions.jsonl", "--kg", "mine", "--out", "proposals.csv")[0] == 2
    assert Path("proposals.csv").read_text() == "reviewed"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "There are no solutions in solutions.jsonl"),
        ("Answer: 4", "line 1: This is not JSON"),
        ('\n{"problem": "one", "language": "en"}', "line 2: This is not a saved solution: it has no usable 'status'"),
    ],
)
def test_other_files_are_refused_by_line(cli, content, cause):
    Path("solutions.jsonl").write_text(content)
    code, _, err = cli("kg", "learn", "solutions.jsonl", "--out", "proposals.csv")
    assert (code, len(err.splitlines())) == (2, 1)
    assert cause in err
