"""Reading the fields of a graph's file: names, lists and grades."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from pydantic import TypeAdapter

from kemrp.core import limits
from kemrp.kg.concepts import LEVELS, Concept, Mistake, Story, fold

CONCEPT_FIELDS = ("name", "aliases", "grade", "rule", "cues", "example", "equations")
MISTAKE_FIELDS = ("concept", *Mistake._fields)
PROBLEM_FIELDS = ("concept", "level", "problem", "steps", "answer", "vary")
RELATION_FIELDS = ("head", "relation", "tail")
ERROR_VALUES = frozenset({"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#N/A", "#NULL!"})
"""What a spreadsheet saves in place of text that it took for a formula."""

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_NUMERALS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_GRADES_BEFORE = {"": 0, "小学": 0, "小": 0, "初中": 6, "初": 6, "高中": 9, "高": 9}
_ENGLISH_GRADE = re.compile(r"(?:grade|g)? ?(\d{1,2})(?:[.,]0+|st|nd|rd|th)?(?: grade)?")
_CHINESE_GRADE = re.compile(
    r"(小学|小|初中|初|高中|高|)(\d{1,2}|十[一二]|[一二三四五六七八九十])(?:年级)?\(?(?:[上下](?:册|学期)?)?\)?"
)


def read_prose(cell: str) -> str:
    """LightRAG joins the descriptions of one entity with `<SEP>`."""
    cell = " ".join(dict.fromkeys(part.strip() for part in cell.split("<SEP>")))
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).replace("\xa0", " ").strip()


def read_name(cell: str) -> str:
    return " ".join(read_prose(cell).split())


def read_list(cell: str) -> tuple[str, ...]:
    r"""Items end at a bar or a line break; a bar after a backslash is part of the item.

    >>> read_list(r"sum | total|\|x\|")
    ('sum', 'total', '|x|')
    """
    if not cell:
        return ()
    items = (read_name(re.sub(r"\\(?=[|｜])", "", item)) for item in re.split(r"(?<!\\)[|｜]|\n", cell))
    return tuple(filter(None, items))


def write_list(items: Iterable[str]) -> str:
    # The space keeps an item's last backslash from escaping the bar after it.
    return "|".join(re.sub(r"[|｜]", r"\\\g<0>", item) + (" " if item.endswith("\\") else "") for item in items)


def read_grade(cell: str) -> int | None:
    """The school year. Raises ValueError for a cell that has none and is not empty.

    >>> [read_grade(cell) for cell in ("Grade 3", "三年级上册", "初一", "K", "")]
    [3, 3, 7, 0, None]
    """
    text = fold(cell)
    if not text:
        return None
    if text in ("k", "kindergarten", "学前", "幼儿园"):
        return 0
    if found := _ENGLISH_GRADE.fullmatch(text):
        return int(found[1])
    if found := _CHINESE_GRADE.fullmatch(text.replace(" ", "")):
        year = int(found[2]) if found[2].isdigit() else _NUMERALS.index(found[2]) + 1
        before = _GRADES_BEFORE[found[1]]
        return year if year > before else year + before  # 初中七年级 and 初一 are the same grade.
    raise ValueError(cell)


def read_story(cells: Mapping[str, str]) -> Story:
    """A step is a line of its cell. Raises ValueError, with the cause, for a row that is no solved problem."""
    problem, steps, answer, level, vary = (read_prose(cells.get(field, "")) for field in Story._fields)
    if not (problem and answer):
        raise ValueError(f"it has no {'answer' if problem else 'text'}")
    if len(problem) > limits.PROBLEM_CHARACTERS or len(steps) > limits.WORKING_CHARACTERS:
        raise ValueError(f"its text and its steps may each have {limits.PROBLEM_CHARACTERS:,} characters")
    if (level := fold(level).removesuffix(".0") or "1") not in map(str, LEVELS):
        raise ValueError(f"its level is {level!r}, and not 1, 2 or 3")
    return Story(problem, tuple(filter(None, map(str.strip, steps.split("\n")))), answer, int(level), vary)


def concept_cells(concept: Concept, *, join_lists: bool = True) -> dict[str, object]:
    values = {field: getattr(concept, field) for field in CONCEPT_FIELDS}
    as_cell = write_list if join_lists else list
    return {field: as_cell(value) if isinstance(value, tuple) else value for field, value in values.items()}


def story_cells(story: Story) -> dict[str, object]:
    cells = story._asdict() | {"steps": "\n".join(story.steps)}
    return {field: cells[field] for field in PROBLEM_FIELDS[1:]}


def node_fields(concept: Concept, *, join_lists: bool = True) -> dict[str, object]:
    """For a format with no room for more tables, the misconceptions and the problems are each one text of JSON."""
    tables = {
        "mistakes": [each._asdict() for each in concept.mistakes],
        "problems": [story_cells(each) | {"level": str(each.level)} for each in concept.problems],
    }
    texts = {name: json.dumps(rows, ensure_ascii=False) for name, rows in tables.items() if rows}
    return concept_cells(concept, join_lists=join_lists) | texts


def read_rows(cell: str) -> list[dict[str, str]]:
    """The rows that `node_fields` wrote. Raises ValueError for other text."""
    return TypeAdapter(list[dict[str, str]]).validate_json(cell) if cell else []
