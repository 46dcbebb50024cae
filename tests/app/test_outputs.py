"""No command destroys a file."""

import os
import threading
from pathlib import Path

import pytest
from openpyxl import load_workbook

from kemrp import InputError
from kemrp.cli.outputs import partial_path, save
from kemrp.cli.trace_file import trace_file
from kemrp.core.io.files import replacing_together, write_file
from kemrp.traces.spans import Trace, read_traces
from tests.support import PIPES


def test_a_file_that_kemrp_did_not_write_takes_force(cli):
    command = ("practice", "reverse percentage", "--html", "homework.docx")
    Path("homework.docx").write_text("mine")
    refused = cli(*command)
    assert (refused.code, refused.out, Path("homework.docx").read_text()) == (2, "", "mine")
    assert "--force" in refused.err
    assert cli(*command, "--force").code == cli(*command, "--seed", "1").code == 0
    with Path("homework.docx").open("a") as file:
        file.write("an edit")
    assert cli(*command).code == 2


@pytest.mark.parametrize("by_variable", [False, True])
def test_the_graph_is_never_replaced(cli, server, small_graph, by_variable):
    cli("kg", "export", "--kg", small_graph, "--out", "graph.xlsx")
    os.link("graph.xlsx", "link.xlsx")
    Path("sheet.txt").write_text(PIPES)
    before, model = Path("graph.xlsx").read_bytes(), ["--model", "compatible:test", "--base-url", server.url]
    option, variable = ([], {"KEMRP_KG": "graph.xlsx"}) if by_variable else (["--kg", "graph.xlsx"], {})
    for command in (["solve", "--file", "sheet.txt", *model], ["practice", "work"], ["kg", "export"]):
        for name in ("graph.xlsx", "link.xlsx"):
            done = cli(*command, *option, "--out", name, "--force", **variable)
            assert done.code == 2 and "would replace the file that is read" in done.err
    assert Path("graph.xlsx").read_bytes() == before and not server.requests


def test_a_failed_run_does_not_write_over_someone_elses_partial_file(tmp_path):
    for name in ("a.csv", "a.partial.csv"):
        (tmp_path / name).write_text("mine")
    assert partial_path(tmp_path / "a.csv").name == "a.partial2.csv"


@pytest.mark.parametrize("is_there", [False, True])
def test_runs_that_overlap_share_a_trace_file_and_a_later_run_replaces_it(tmp_path, is_there):
    path = tmp_path / "run.jsonl"

    def problems():
        return {trace.problem for trace in read_traces(path)} - {"old"}

    if is_there:
        path.write_text(Trace(problem="old").model_dump_json() + "\n")
    with trace_file(path) as first:
        first.add(Trace(problem="a"))
        with trace_file(path) as second:
            second.add(Trace(problem="b"), indent=2)
            second.complete()
        first.add(Trace(problem="c"))
        first.complete()
    assert problems() == {"a", "b", "c"} and list(tmp_path.iterdir()) == [path]
    with trace_file(path) as later:
        later.add(Trace(problem="d"))
        assert problems() == {"a", "b", "c"}
        later.complete()
    assert problems() == {"d"}


def test_two_processes_append_to_one_trace_file(start, served, server, tmp_path):
    both_running, solve = threading.Barrier(2, timeout=200), server.respond
    server.respond = lambda messages: (both_running.wait(), solve(messages))[1]
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f'id,problem\n{name}1,"{PIPES}"\n{name}2,"{PIPES}"')
    command = ("solve", *served, "--mode", "direct", "--trace", "run.jsonl", "--file")
    assert [each.wait() for each in [start(*command, f"{name}.csv") for name in "ab"]] == [0, 0]
    assert sorted(trace.id for trace in read_traces(tmp_path / "run.jsonl")) == ["a1", "a2", "b1", "b2"]


def test_the_table_of_answers_prints_on_one_pages_width(cli, served):
    Path("sheet.txt").write_text(PIPES)
    cli("solve", "--file", "sheet.txt", *served, "--mode", "direct", "--out", "answers.xlsx")
    sheet = load_workbook("answers.xlsx").active
    assert sheet.sheet_properties.pageSetUpPr.fitToPage and sheet.page_setup.fitToHeight == 0
    assert sheet["B2"].alignment.wrap_text and sheet.column_dimensions["A"].width < sheet.column_dimensions["B"].width


def test_one_output_that_fails_does_not_lose_the_others(tmp_path):
    (tmp_path / "file").touch()
    paths = [tmp_path / "a", tmp_path / "file" / "b", tmp_path / "c"]
    with pytest.raises(InputError, match="Cannot write"):
        save(*((path, lambda path: write_file(path, "text")) for path in paths))
    assert [path.exists() for path in paths] == [True, False, True]


def test_files_that_belong_together_are_replaced_all_or_none(tmp_path, monkeypatch):
    for name in ("a", "b", "notes"):
        (tmp_path / name).write_text("old")
    moved, replace = [], Path.replace

    def fail_at_the_third(draft, target):
        moved.append(draft)
        if len(moved) == 3:
            raise OSError(28, "No space left on device")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", fail_at_the_third)
    for expected in ({"a": "old", "b": "old"}, {"a": "new", "b": "new", "c": "new"}):
        try:
            with replacing_together(tmp_path) as drafts:
                for name in "abc":
                    (drafts / name).write_text("new")
        except InputError as error:
            assert "No space left" in str(error)
        assert {path.name: path.read_text() for path in tmp_path.iterdir()} == expected | {"notes": "old"}
