"""Whole papers, model-written, as LaTeX, a browser, Word and LibreOffice lay them out."""

import json
from pathlib import Path

import pytest

from kemrp.problems.parts import items_of
from kemrp.problems.reader import read_file

CASES = Path(__file__).parents[1] / "cases/layouts"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


def summary(row):
    items = items_of(row)
    if items[0].error:
        return {"id": row.id, "flagged": True}
    keys, points = [item.key for item in items], round(sum(item.points or 0 for item in items), 2)
    extras = {"parts": len(items) > 1 and len(items), "keys": any(keys) and keys, "points": points}
    return {"id": row.id, "text": row.text} | {name: value for name, value in extras.items() if value}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_problem_is_read_exactly_or_flagged(name):
    assert [summary(row) for row in read_file(CASES / name).rows] == EXPECTED[name]
