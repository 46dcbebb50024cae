"""A small file for each way in which a document or a class file has been misread."""

import json
from pathlib import Path

import pytest

from kemrp.classroom.responses import read_responses
from kemrp.problems.parts import items_of
from kemrp.problems.reader import read_file

CASES = Path(__file__).parents[1] / "cases/documents"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "problems" in case])
def test_a_document_is_read_truly(name):
    items, case = [item for row in read_file(CASES / name).rows for item in items_of(row)], EXPECTED[name]
    for item, phrases in zip(items, case["problems"], strict=True):
        for phrase in phrases:
            assert any(each in item.question for each in ([phrase] if isinstance(phrase, str) else phrase))
        assert [text for text in case.get("never", []) if text in item.question] == []
        assert case.get("or_flagged") or not item.error
    for item, key in zip(items, case.get("keys", []), strict=False):
        assert key in item.gold


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "marks" in case])
def test_a_class_file_gives_each_pupil_their_own_answers(name):
    items = [item for row in read_file(CASES / EXPECTED[name]["worksheet"]).rows for item in items_of(row)]
    responses = read_responses(CASES / name, items)
    for (pupil, given), (expected, marks) in zip(
        responses.by_pupil.items(), EXPECTED[name]["marks"].items(), strict=True
    ):
        assert pupil.startswith(expected) and not responses.notes
        assert ["right" if given[item.id].answer == item.gold else "wrong" for item in items] == marks
