"""Problems with their solutions, for a library of examples. Only what the exact check confirms is kept."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from kemrp.core.errors import InputError
from kemrp.core.io.files import read_text, write_file
from kemrp.core.problem import clean_problem
from kemrp.core.progress import waiting
from kemrp.core.settings import cache_folder
from kemrp.core.solution import Example
from kemrp.maths.answers.grading import clean_gold, final_answer
from kemrp.maths.reading.chains import read_expression
from kemrp.maths.values import show
from kemrp.maths.working.checking import check_solution
from kemrp.problems.fields import COLUMNS, read_options
from kemrp.problems.reader import Record, read_records

_COLUMNS = COLUMNS | {
    "solution": ["working", "steps", "analyze", "rationale", "explanation", "解答", "解析", "解题过程", "步骤"],
    "equations": ["equation", "算式", "方程"],
}
_AS_JSON = TypeAdapter(list[Example | None])
_NOT_CHECKED = ("corrected", "unchecked", "failed")
_LONGEST_WORKING = 1500
"""A longer example would crowd the problem out of a small model's attention."""
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "^"}
_OPERATION = re.compile(rf"({'|'.join(_SIGNS)})\(([-\d./]+), ?([-\d./]+)\)")
_CONCLUSION = re.compile(
    r"(?:(?:the |hence |so )?(?:correct )?(?:answer|ans|option)\b|答案)[^=\n]{0,30}$|####[^\n]*$", re.IGNORECASE
)


def read_solved(path: Path) -> list[Example]:
    """The file's confirmed solutions. How many were left out is logged, with the place of the first."""
    records = list(read_records(path, _COLUMNS, ["problem"]))
    found = _confirmed_once(records)
    if not any(found):
        raise InputError(
            f"{path} has no solution that the check confirms. Give each `problem` a `solution` with its calculations "
            "written out, as in 12 * 3 = 36, and an `answer`."
        )
    if left_out := [record.place for record, example in zip(records, found, strict=True) if not example]:
        message = "The check could not confirm %d of %d examples, so they are left out. The first: %s."
        logging.getLogger("kemrp").warning(message, len(left_out), len(records), left_out[0])
    return _distinct(filter(None, found))


def _confirmed_once(records: Sequence[Record]) -> list[Example | None]:
    """Checking a large library takes minutes, so the outcome is kept in the cache, under the hash of its rows."""
    rows = repr([version("kemrp"), *((record.fault, record.fields) for record in records)])
    kept = cache_folder() / "examples" / f"{hashlib.sha256(rows.encode(errors='replace')).hexdigest()[:32]}.json"
    with suppress(OSError, ValueError):
        return _AS_JSON.validate_json(kept.read_bytes())
    with waiting("Checking the examples, once"):
        found = [None if record.fault else confirmed(record.fields) for record in records]
    write_file(kept, _AS_JSON.dump_json(found))
    return found


def add_solved(path: Path, solutions: Iterable[Mapping[str, Any]]) -> int:
    """Adds saved solutions to a library of JSON lines, which keeps every line that it has. Returns how many are new."""
    before = read_text(path).rstrip() if path.exists() else ""
    known = {_key(str(row.fields.get("problem"))) for row in read_records(path, _COLUMNS, [])} if before else set()
    rows = ({**each, "gold": each["answer"], "solution": each["analyze"]} for each in solutions)
    new = [each for each in _distinct(filter(None, map(confirmed, rows))) if _key(each.problem) not in known]
    write_file(path, "".join(f"{line}\n" for line in (before, *(each.model_dump_json() for each in new)) if line))
    return len(new)


def _distinct(examples: Iterable[Example]) -> list[Example]:
    return list({_key(example.problem): example for example in examples}.values())


def _key(problem: str) -> str:
    return " ".join(problem.lower().split())


def confirmed(fields: Mapping[str, Any]) -> Example | None:
    """The row as an example, if its steps or else its equations give its answer, with no false step.

    >>> confirmed({"problem": "What do 3 pens at $2 cost?", "solution": "They cost 3 * 2 = 6.", "gold": "6"}).steps
    ['They cost 3 * 2 = 6.']
    """
    if False in (fields.get("matches"), fields.get("correct")) or fields.get("status") in _NOT_CHECKED:
        return None
    with suppress(InputError):
        problem = clean_problem(fields.get("problem") or "")
        gold = clean_gold(fields["gold"]) if fields.get("gold") not in (None, "") else ""
        working = fields.get("solution")
        if "####" in gold:  # GSM8K keeps the working in the answer.
            gold, working = gold.rpartition("####")[2].strip(), gold
        working = "\n".join(_lines(working))
        answer = read_options(fields.get("options") or {}).get(gold.lower(), gold) or final_answer(working, problem)
        working = _CONCLUSION.sub("", re.sub(r"<<[^<>]{0,200}>>", "", working[: _LONGEST_WORKING + 1]).strip(' "\n'))
        equations = [re.sub(r"^x ?=(?!.*x)", "answer = ", line) for line in _lines(fields.get("equations"))]
        operations = steps_of_formula(str(fields.get("annotated_formula", "")))
        for steps, lines in ((working, []), (working, equations), ("", equations), (operations, [])):
            if answer and (steps or lines) and len(steps) < _LONGEST_WORKING:
                check = check_solution(problem, steps, lines, answer)
                if check.status == "checked" and all(step.verdict != "wrong" for step in check.steps):
                    shown = [step.text for step in check.steps] or [_with_result(line, answer) for line in lines]
                    return Example(problem=problem, steps=shown, answer=answer, equations=lines)
    return None


def steps_of_formula(formula: str) -> str:
    r"""MathQA's formula as steps. Many of its written solutions belong to a problem with other numbers.

    >>> steps_of_formula("divide(add(4, 1), const_100)")
    '4 + 1 = 5\n5 / 100 = 0.05'
    """
    formula = re.sub(r"const_(\d+)(?:_(\d+))?", lambda found: ".".join(filter(None, found.groups())), formula[:1000])
    steps = []
    while found := _OPERATION.search(formula):
        left, right = (f"({each})" if re.search("[-/]", each) else each for each in found.groups()[1:])
        node = read_expression(step := f"{left} {_SIGNS[found[1]]} {right}")
        if not node or (value := node.value) is None:
            return ""
        steps.append(f"{step} = {show(value)}")
        formula = formula.replace(found[0], show(value))
    return "" if "(" in formula else "\n".join(steps)


def _with_result(equation: str, answer: str) -> str:
    return re.sub(r"^answer ?= ?(.*)", lambda found: f"{found[1]} = {answer}", equation)


def _lines(value: object) -> Iterator[str]:
    for item in value if isinstance(value, list) else [value]:
        yield from item.splitlines() if isinstance(item, str) else ()
