"""Each main job once with a real model, since a scripted one proves only the plumbing. The model is loaded once."""

import csv
import json
import os
from pathlib import Path

import pytest

from kemrp import compare_answers
from kemrp.models.downloads.weights import DEFAULT_MODEL, _copy_path
from tests.support import saved_table

pytestmark = [pytest.mark.slow, pytest.mark.real_model]
APPLES = "Tom has 20 apples and gives 8 to Ann. How many are left?"
# Read now, before the fixtures clear the environment.
MODEL, OWN_CACHE = os.environ.get("KEMRP_TEST_MODEL"), os.environ.get("KEMRP_CACHE_DIR", "")


@pytest.fixture
def real(cli, monkeypatch, small_graph):
    """Runs a command with the model that KEMRP_TEST_MODEL names, or with the default one if it is on this machine."""
    monkeypatch.setenv("KEMRP_CACHE_DIR", OWN_CACHE)
    if not (MODEL or _copy_path(DEFAULT_MODEL).exists()):
        pytest.skip("needs the local model; KEMRP_TEST_MODEL=local downloads it")

    def run(*arguments, stdin=""):
        options = ["--model", MODEL or "local", "--kg", small_graph, "--mode", "direct", "--timeout", 900]
        done = cli(*arguments, *options, stdin=stdin)
        assert done.code == 0, done.err
        return done.out

    return run


def test_it_solves(real):
    solution = json.loads(real("solve", APPLES, "--json"))
    assert compare_answers(solution["answer"], "12").verdict == "same" and solution["status"] == "checked"


def test_it_follows_a_change_in_a_chat(real):
    changed = real("chat", stdin=f"{APPLES}\nWhat if he gives 5 apples to Ann?\n").rpartition("Problem: ")[2]
    assert "20 apples" in changed and "gives 5" in changed and "Answer: 15" in changed


def test_it_diagnoses_with_no_key(real):
    found = json.loads(real("diagnose", APPLES, "--working", "20 + 8 = 28", "--json"))
    assert (found["verdict"], found["reproduced"]) == ("wrong", True)


def test_it_solves_a_worksheet(real):
    saved_table(Path("sheet.csv"), [["problem", "answer"], [APPLES, "12"], ["一盒6支笔，4盒有多少支？", "24"]])
    real("solve", "--file", "sheet.csv", "--out", "answers.csv")
    with Path("answers.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["matches"] for row in csv.DictReader(file)] == ["yes", "yes"]
