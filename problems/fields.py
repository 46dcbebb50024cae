"""A problem's fields in a table or a JSON record: their headers, and reading the options and the answer."""

import re
from collections.abc import Mapping

from kemrp.core import limits
from kemrp.core.errors import InputError
from kemrp.core.io.tables import Columns, Only, header_key
from kemrp.maths.answers.grading import clean_gold, final_answer, grade, parse_options

LETTERS = "abcdefgh"
COLUMNS = {
    "problem": [
        "question",
        "problems",
        "questions",
        "题目",
        "问题",
        "题干",
        "raw_text",
        "original_text",
        "text",
        "input",
    ],
    "gold": [
        "correct answer",
        "answer",
        "answers",
        "答案",
        "正确答案",
        "参考答案",
        "标准答案",
        "ans",
        "target",
        "correct",
        "answer_value",
    ],
    "id": ["idx", "queId", "no", "number", "编号", "序号", "题号"],
    "options": ["choices", "选项", "answer_option_list"],
    "solution": ["worked solution", "model solution", "reference", "working", "解答", "参考解答", "解题过程", "解析"],
    "topic": ["concept", "category", "主题", "知识点", "考点", "examination_point", "type", "类型"],
    "form": ["answer form", "answer format", "答案形式", "答案格式", "形式"],
    "points": ["marks", "mark", "point", "pts", "max marks", "max points", "score", "分值", "满分", "分数"],
} | {f"option {letter}": [letter, f"选项{letter}"] for letter in LETTERS}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_SPOILED = {
    rf"\d{{4}}([-/])\d\d?\1\d\d?|\d\d?/\d\d?/\d{{4}}|\d\d?-{_MONTH}(?:-\d+)?|{_MONTH}-\d\d?|\d\d?月\d\d?日": (
        "is a date, which a spreadsheet may have made of a fraction: type it again in a cell formatted as text"
    ),
    r"=.+": "is a formula whose value was never stored: open the file in a spreadsheet and save it",
    r"#[A-Z/0]+[!?]?|#+": "is a spreadsheet's error",
    r"-?\d[\d. ]*,(?:\d\d?|\d{4,}) ?%?|-?0,\d+": "may be one number or two: write 3.5 for a decimal, or 3, 5 for two",
}


def columns_with(chosen: Mapping[str, str]) -> Columns:
    """The usual headers, but for each field that `chosen` names, that column alone."""
    fields = {"gold" if field.lower() == "answer" else field.lower(): header for field, header in chosen.items()}
    if unknown := fields.keys() - COLUMNS.keys():
        raise InputError(
            f"--column has no field {min(unknown)!r}. "
            "Use problem, answer, id, options, topic, form, points or solution."
        )
    taken = set(map(header_key, fields.values()))
    others = {
        name: headers for name, headers in COLUMNS.items() if name not in fields and header_key(name) not in taken
    }
    kept = {name: [each for each in headers if header_key(each) not in taken] for name, headers in others.items()}
    return kept | {field: Only([header]) for field, header in fields.items()}


def as_text(value: object) -> str:
    return "" if value is None else str(value).strip().encode(errors="replace").decode()


def read_options(given: object) -> dict[str, str]:
    """Options by letter, from a mapping, a list, or one text with labels or with `|` between them."""
    if (
        isinstance(given, list)
        and given
        and all(isinstance(each, list) and each and isinstance(each[0], dict) for each in given)
    ):
        # TAL-SCQ5K wraps each option in a list, and has rows with one option or with ten.
        return {as_text(each[0].get("aoVal")).lower(): as_text(each[0].get("content")) for each in given}
    if isinstance(given, dict):
        options = {str(letter).strip().lower(): as_text(text) for letter, text in given.items() if as_text(text)}
    else:
        text = "\n".join(map(as_text, given)) if isinstance(given, list) else as_text(given)
        if len(text) > limits.PROBLEM_CHARACTERS:
            raise InputError(f"The options are too long: the limit is {limits.PROBLEM_CHARACTERS:,} characters.")
        labelled = re.sub(r"(?<![^\s,;，；])[(（]?([A-Ha-h])(?:[．、）：]|[.:](?!m\b))", r" \1) ", text)
        options = parse_options(labelled)
        options = {letter: option.rstrip("，；") for letter, option in options.items()}
        if len(options) < 2:
            parts = [part.strip() for part in re.split(r"[|\n]", text) if part.strip()]
            options = dict(zip(LETTERS + "?", parts, strict=False))
    if len(options) == 1 or not options.keys() <= set(LETTERS):
        raise InputError("The options cannot be read: write two to eight, as `a) 12, b) 15` or `12 | 15`.")
    return options


def read_key(value: object, options: Mapping[str, str]) -> str:
    if not as_text(value):
        raise InputError("The answer is missing.")
    if isinstance(value, str) and ("####" in value or "\\boxed" in value):
        value = value.rpartition("####")[2] if "####" in value else final_answer(value)
    gold = as_text(clean_gold(value))
    if gold.lower() in options:
        return gold.lower()
    named = re.sub(r"\band\b|[\s,，、;；&和()（）]", "", gold.lower())
    is_a_text = gold.lower() in map(str.lower, options.values())
    if len(set(named)) == len(named) > 1 and set(named) <= options.keys() and not is_a_text:  # Several are right.
        return gold
    if options:
        letters = [letter for letter in options if grade(gold, letter, options)]
        if not letters:
            raise InputError(f"The answer {gold[:40]!r} is none of the options.")
        return letters[0]
    if not grade(gold, gold):
        raise InputError(f"The answer {gold[:40]!r} cannot be graded: give the final value alone.")
    return gold


def refuse_spoiled(gold: str) -> None:
    """What a spreadsheet has changed, or written in its own locale, would otherwise be graded as other numbers."""
    for pattern, fault in _SPOILED.items():
        if re.fullmatch(pattern, gold[:100], re.IGNORECASE):
            raise InputError(f"The answer {gold[:40]!r} {fault}.")
