"""What each release stored opens whole.

A folder of `cases/stored` is named for a release's commit. That release's own command wrote its files, from
`problems.csv` and a scripted model, so never edit them:

    graph*                   kg export
    solution.json, trace     solve --mode full --second-opinion --json --trace
    solutions, worksheet-*   solve --file --mode fast --json --trace, with --samples 2 where it existed
    runs                     eval --method cot,fast --second-opinion
    stopped_build            kg build, killed in the middle of a line
    examples.jsonl           kg learn --examples
"""

import csv
import html
import json
import shutil
from pathlib import Path

import pytest

from kemrp import Solution
from kemrp.evals.records import read_run
from kemrp.evals.running.fingerprints import graph_hash
from kemrp.kg import load_graph
from kemrp.problems.solved import read_solved
from kemrp.traces.spans import read_traces
from tests.support import PIPES, STORED

WORKSHEET_FIELDS = {"id", "error", "expected", "key_fault", "matches", "verdict"}


@pytest.fixture(params=sorted(folder.name for folder in STORED.iterdir() if folder.is_dir()))
def release(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / request.param)


def records(path):
    text = path.read_text("utf-8")
    return [json.loads(each) for each in (text.splitlines() if path.suffix == ".jsonl" else [text])]


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) if path.exists() else []


def values_by_place(value, place=()):
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from values_by_place(part, (*place, key))
    elif value is not None:
        yield place, value


def lost(stored, opened):
    """The stored values that the opened record lacks. A second opinion is kept as a note."""
    kept = dict(values_by_place(opened.model_dump(mode="json")))
    notes = " ".join(value for place, value in kept.items() if place[-2:-1] == ("notes",))
    return [
        (place, value)
        for place, value in values_by_place(stored)
        if kept.get(place) != value and not ("second_opinion" in place and _as_noted(place[-1], value) in notes)
    ]


def _as_noted(field, value):
    return f"opinion {'agrees' if value else 'disagrees'}" if field == "agrees" else value


@pytest.mark.parametrize("name", ["graph", "graph.xlsx", "graph.json", "graph.graphml"])
def test_a_graph_opens_whole(release, name):
    graph = load_graph(release / name)
    assert list(graph.concepts) == ["fraction", "unit rate", "work rate", "reverse percentage", "百分数"]
    assert graph.concepts["work rate"].aliases == ("work problem", "工程问题")
    assert graph.concepts["reverse percentage"].rule == '=Original × (1 - p), so divide by "1 - p".'
    assert sorted(graph.relations) == sorted(tuple(row.values()) for row in rows(release / "graph/relations.csv"))
    mistakes = [{"concept": name} | each._asdict() for name in graph.concepts for each in graph.concepts[name].mistakes]
    assert mistakes == rows(release / "graph/mistakes.csv")
    # The release took this hash over every other field of every concept.
    assert graph_hash([graph]) == read_run(release / "runs/fast").manifest.graph_hash


def test_solutions_open_whole(release):
    saved = [*records(release / "solution.json"), *records(release / "solutions.jsonl")]
    solved = [{key: each[key] for key in each.keys() - WORKSHEET_FIELDS} for each in saved if not each.get("error")]
    assert [lost(each, Solution.model_validate(each)) for each in solved] == [[]] * len(solved)
    assert Solution.model_validate(solved[0]).notes == ["A second opinion agrees: 4."]


@pytest.mark.parametrize("source", ["solution.json", "solutions.jsonl", "runs"])
def test_a_graph_and_a_library_learn_from_solutions(release, cli, source):
    done = cli("kg", "learn", release / source, "--kg", release / "graph", "--out", "new.csv", "--examples", "a.jsonl")
    assert done.code == 0, done.err
    assert [(row["head"], row["tail"]) for row in rows(Path("new.csv"))] == [("work rate", "reciprocal")]


def test_a_library_of_examples_opens_whole():
    path = STORED / "974c06c" / "examples.jsonl"
    assert [lost(*pair) for pair in zip(records(path), read_solved(path), strict=True)] == [[]]


@pytest.mark.parametrize("name", ["trace.json", "worksheet-traces.jsonl"])
def test_traces_open_whole_and_in_the_worksheets_order(release, cli, name):
    saved, opened = sorted(records(release / name), key=lambda each: each["id"]), read_traces(release / name)
    assert [lost(*pair) for pair in zip(saved, opened, strict=True)] == [[]] * len(saved)
    assert cli("show", release / name, "--html", "page.html").code == 0
    page = html.unescape(Path("page.html").read_text("utf-8"))
    assert PIPES in page and "The rates add up." in page


@pytest.mark.parametrize("method", ["cot", "fast"])
def test_a_run_opens_whole(release, method):
    manifest, results = read_run(folder := release / "runs" / method)
    assert lost(records(folder / "manifest.json")[0], manifest) == []
    assert [lost(*pair) for pair in zip(records(folder / "results.jsonl"), results, strict=True)] == [[]] * 4


def test_runs_are_compared(release, cli):
    done = cli("compare", release / "runs", "--out", "report")
    assert done.code == 0, done.err
    assert "50.0" in done.out and "75.0" in done.out


def test_a_run_that_was_stopped_goes_on_with_only_the_missing_problem(release, cli, server):
    path = release / "runs/cot/results.jsonl"
    path.write_bytes(kept := b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))
    server.respond = lambda _: "The answer is 4."
    model = ["--model", "compatible:scripted", "--base-url", server.url]
    done = cli("eval", STORED / "problems.csv", "--method", "cot", "--out", release / "runs", *model)
    assert (done.code, len(server.requests)) == (0, 1), done.err
    assert path.read_bytes().startswith(kept) and len(records(path)) == 4
