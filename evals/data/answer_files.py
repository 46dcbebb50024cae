"""Grades a file of answers, whatever system gave them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kemrp.core.errors import InputError
from kemrp.core.verdicts import Comparison
from kemrp.maths.answers.grading import clean_gold, compare, final_answer
from kemrp.problems.fields import read_options, refuse_spoiled
from kemrp.problems.reader import read_records

COLUMNS = {
    "gold": ["correct answer", "target", "reference", "expected", "正确答案", "参考答案", "标准答案"],
    "answer": ["prediction", "答案"],
    "reply": ["response", "回复"],
    "id": ["idx", "编号", "序号", "题号"],
    "options": ["choices", "选项"],
    "problem": ["question", "题目"],
}


def grade_file(path: Path) -> list[tuple[str | int, Comparison]]:
    """Each row's id and verdict, or an error that names the first bad row."""
    verdicts = []
    for position, record in enumerate(read_records(path, COLUMNS, ["gold"]), 1):
        try:
            if record.fault:
                raise InputError(record.fault)
            if record.from_table:
                refuse_spoiled(record.fields["gold"])
                refuse_spoiled(record.fields.get("answer", ""))
            compared = _compared(record.fields)
        except InputError as error:
            raise InputError(f"{record.place}: {error}") from None
        identifier = record.fields.get("id")
        verdicts.append((identifier if isinstance(identifier, str | int) and identifier != "" else position, compared))
    if not verdicts:
        raise InputError(f"{path} holds no answers.")
    return verdicts


def _compared(fields: Mapping[str, Any]) -> Comparison:
    if "gold" not in fields or not fields.keys() & {"answer", "reply"}:
        raise InputError("A row needs 'gold', and 'answer' or 'reply'.")
    gold, options = clean_gold(fields["gold"]), read_options(fields.get("options"))
    answer = answer_in(fields, problem := _written(fields.get("problem")))
    return compare("" if fields.get("failure") else answer, gold, options, problem)


def answer_in(fields: Mapping[str, Any], problem: str) -> str:
    return _written(fields.get("answer")) or final_answer(_written(fields.get("reply")), problem)


def _written(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_written, value))
    return "" if value is None else str(value)
