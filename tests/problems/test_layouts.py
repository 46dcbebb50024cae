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


@pytest.mark.parametrize(
    ("name", "count", "flagged"),
    [
        ("W2_Day5_Sheet.md", 5, ""),
        ("fraction_math_test.pdf", 27, ""),
        ("word_problems_frac_decimal_percentage.docx", 15, ""),
        ("zh_grade4.pdf", 35, "二-2 三-1 三-4 三-5 四-2 四-3 四-4 四-5 五-1 五-2 五-3 六-1 六-3 六-5"),
        ("zh_grade5.pdf", 27, "二-2 二-3 二-4 三-2 三-5 三-8 四-1 四-2 四-3 五-1 五-2 五-4"),
    ],
)
def test_a_real_paper_has_all_its_problems_and_those_with_a_figure_are_flagged(shared_data, name, count, flagged):
    rows = list(map(summary, read_file(shared_data / "worksheets" / name).rows))
    assert (len(rows), [row["id"] for row in rows if "flagged" in row]) == (count, flagged.split())
