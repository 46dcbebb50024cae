"""A flagged problem is neither solved nor marked until it is accepted."""

import json
from pathlib import Path

import pytest

from kemrp.problems import flags
from kemrp.problems.parts import flags_of
from kemrp.problems.reader import read_file
from tests.support import PIPES


def test_it_reaches_the_model_only_when_accepted(cli, served, server):
    Path("sheet.txt").write_text(f"1. {PIPES} See the diagram below.")
    command = ("solve", "--file", "sheet.txt", *served, "--mode", "direct")
    refused = cli(*command)
    assert (refused.code, server.requests) == (1, []) and "figure" in refused.out and "--accept" in refused.err
    assert cli(*command, "--accept", "1")[:2] == (0, "1. 4 (checked)\n")
    assert cli(*command, "--accept", "7").code == 2


def test_what_may_be_its_answer_is_not_printed_for_pupils(cli, served):
    Path("sheet.txt").write_text(f"1. {PIPES}\n2. How many eggs are in 15 boxes of 83?\n1245")
    cli("solve", "--file", "sheet.txt", *served, "--mode", "direct", "--pupils", "pupils.html")
    page = Path("pupils.html").read_text("utf-8").partition("<main")[2]
    assert "15 boxes of 83?" in page and "1245" not in page


def test_it_is_marked_only_when_accepted(cli):
    Path("sheet.csv").write_text("problem,answer\nWhat is 3 + 4?,7\nFind x in the diagram below.,5")
    Path("class.csv").write_text("Name,1,2\nAnn,7,6")

    def marks(*options):
        done = cli("mark", "sheet.csv", "class.csv", "--trust-key", "--json", *options)
        return [json.loads(line)["mark"] for line in done.out.splitlines()]

    assert "wrong" not in marks()
    assert marks("--accept", "2") == ["right", "wrong"]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("1. What is 3 + 4?\n3. What is 5 + 6?", [flags.NUMBERING_GAP]),
        ("1. A coat was ~~$80~~ and is now $60. How much is saved?", [flags.STRUCK_OUT]),
        ("1. A coat is ~~$80~~ $60. What do 2 cost?", []),
        ("1. What is 15% of 80?\n12", [flags.MAY_HOLD_ITS_ANSWER]),
        ("1. Which is even?\nA. 3\nB. 4 ✓\nC. 5", [flags.MAY_HOLD_ITS_ANSWER]),
        ("1. What do 3 pens at $2 cost?\nBring 5 dollars on Friday.", [flags.UNSURE_END]),
        ("# Easy\n1. What is 3 + 4?\n# Hard\n1. What is 5 + 6?\n# Answers\n1. 11", [flags.UNSURE_KEY]),
    ],
)
def test_what_is_not_sure_is_flagged(tmp_path, text, sentences):
    (tmp_path / "sheet.md").write_text(text, "utf-8")
    assert [flag.sentence for flag in flags_of(read_file(tmp_path / "sheet.md").rows[0])] == sentences
