"""What each column of a class file holds, whichever form or spreadsheet it comes from."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple
from unicodedata import normalize

from kemrp.core.io.tables import Columns, header_key
from kemrp.problems.parts import Item

Role = Literal["bookkeeping", "adult", "email", "id", "group", "time", "name"]
_ROLES: dict[Role, str] = {
    "bookkeeping": r"^(?:no\.?|(?:total )?(?:score|points|marks?)|total|quiz feedback|grade posted time|state|status"
    r"|time taken|duration|grade ?/.*|institution|department|序号|所用时间|来源|来源详情|来自ip|总分|状态"
    r"|用时|成绩/.*|(?:right answer|正确答案) ?\d+)$",
    "adult": r"\b(?:parent|guardian|carer|mother|father|mum|mom|dad|teacher|tutor|school|phone|mobile)s?\b"
    r"(?!.*\b(?:id|e-?mail)\b)|\b(?:parent|guardian|carer|teacher)s?\b|家长|监护人|父亲|母亲|老师|教师|班主任|学校|电话|手机",
    "email": r"e-?mail|user ?name|邮箱|电子邮件|用户名|账号",
    "id": r"\b(?:id|upn)\b|(?:student|pupil|roll|seat|candidate|admission) ?(?:id|number|no\b|#)"
    r"|学号|座位?号|考号|学籍号|编号",
    "group": r"^(?:\d+[.、] ?)?(?:your )?(?:class|form|group|period|section)(?: name)?\W*$|班级",
    "time": r"^(?:timestamp|date|(?:start|completion|last modified|submission) time|started(?: on)?|completed"
    r"|submitted(?: at| on)?|提交(?:答卷)?时间|(?:开始|完成|结束)时间|时间戳记?)$",
    "name": r"\b(?:(?:first|last|full)?name\d?|surname|forename|pupil|student|learner|child|kid)\b"
    r"|姓名|名字|^(?:学生|同学|姓氏?|名)$",
}
_ABOUT_A_QUESTION = re.compile(r"^(?:points|feedback|分数|得分|反馈) - |\[(?:score|feedback)\]$", re.IGNORECASE)
_WORKING = re.compile(
    r"(?:show )?(?:your )?\b(?:workings?(?: out)?|work|steps|method)\b(?: for)?|(?:解题)?过程|步骤", re.I
)
_ANSWER = re.compile(r"(?:your )?\b(?:answer|response)\b|答案|作答|回答", re.IGNORECASE)
_LABEL = re.compile(
    r"\s*(?:question|problem|q|第|试?题)? ?(\d{1,6}(?: ?[(（](?:[a-t]|\d\d?)[)）]|[a-h]\b)?)题?(?:[)、．:：]|\.(?!\d)"
    r"|\s*$)",
    re.I,
)
_SHORTEST_BEGINNING, _LONGEST_NAME_HEADER = 12, 45


class AnswerColumn(NamedTuple):
    question: str
    """Its id in the worksheet."""
    is_working: bool = False
    asked_in: str = ""
    """The column that holds the question's text in each row. Moodle may give each pupil another order."""


class Questions:
    """Finds the worksheet's question that a header, or a cell, names."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._wholes = {item.id: item.whole.id for item in items if item.whole}
        ids = [*(item.id for item in items), *self._wholes.values()]
        self._by_id = {_id_key(name): name for name in reversed(ids)} | {name: name for name in ids}
        self._by_text: dict[str, list[str]] = {}
        for item in items:
            text = item.printed or (item.question.partition("\n(")[0] if item.options else item.question)
            self._by_text.setdefault(header_key(text), []).append(item.id)

    @property
    def headers(self) -> Columns:
        """Those by which the header row is told from a title above it."""
        some = self._items[:3]
        return {
            "Name": ["pupil", "student", "姓名", "学生"],
            "question": ["question id", "question number", "problem", "q", "题号", "题目"],
            "answer": ["response", "pupil answer", "student answer", "答案", "作答", "学生答案"],
            "working": ["work", "steps", "solution", "过程", "解题过程", "步骤"],
            "Timestamp": ["start time", "提交答卷时间"],
            "Response 1": [],
        } | {f"Q{item.id}": [f"question {item.id}", f"第{item.id}题"] for item in some if len(item.id) == 1}

    def by_text(self, header: str) -> str | None:
        ids = self._with_text(header)
        return ids[0] if len(ids) == 1 else None

    def _with_text(self, header: str) -> list[str]:
        """A form may number it in its own way, and may cut it short."""
        for key in dict.fromkeys([header_key(header), header_key(_LABEL.sub("", header, 1))]):
            if key in self._by_text:
                return self._by_text[key]
            if len(key.encode()) >= _SHORTEST_BEGINNING:
                ids = [name for text, names in self._by_text.items() if key in text or text in key for name in names]
                if len(ids) == 1:
                    return ids
                wholes = {self._wholes.get(name, "") for name in ids}
                if len(wholes) == 1 and all(wholes):  # It has several parts of one problem.
                    return list(wholes)
        return []

    def by_number(self, header: str) -> str | None:
        header = _ANSWER.sub("", header).strip()
        names = [header, label[1]] if (label := _LABEL.match(header)) else [header]
        return next(filter(None, (self._by_id.get(name) or self._by_id.get(_id_key(name)) for name in names)), None)

    def in_columns(self, headers: Sequence[str]) -> dict[str, AnswerColumn]:
        """The columns that hold pupils' answers or working, by their headers."""
        titles = _titles([header for header in headers if not _ABOUT_A_QUESTION.search(header)])
        by_text = self._columns_by_text(titles)
        # 问卷星 counts the pupil's name as a question, so its numbers may not be the worksheet's.
        is_shifted = any(
            _LABEL.match(header)
            and (self.by_number(header) != by_text[header] if header in by_text else role_of(title))
            for header, title in titles.items()
        )
        untitled = [header for header, title in titles.items() if not header_key(_ANSWER.sub("", title))]
        if len(untitled) == len(self._items):  # Every question is headed `Answer`, so only their order tells.
            by_text |= {header: item.id for header, item in zip(untitled, self._items, strict=True)}
        columns, last = dict[tuple[str, bool], tuple[str, str]](), None
        for header, title in titles.items():
            if header not in by_text and role_of(title):
                continue
            is_working = header not in by_text and len(title) < _LONGEST_NAME_HEADER and bool(_WORKING.search(title))
            rest = _WORKING.sub("", title).strip(" -_()（）:：") if is_working else title
            found = by_text.get(header) or (None if is_shifted else self.by_number(rest))
            last = found or (last if is_working and not header_key(_LABEL.sub("", rest)) else None)
            if last and (last, is_working) not in columns:
                columns[last, is_working] = header, ""
            elif last and _ANSWER.match(title) and not _ANSWER.search(columns[last, is_working][0]):
                columns[last, is_working] = header, columns[last, is_working][0]  # `Question 1`, then `Response 1`.
        in_parts = {self._wholes.get(question) for question, _ in columns}
        return {
            header: AnswerColumn(*place, asked_in)
            for place, (header, asked_in) in columns.items()
            if place[0] not in in_parts
        }

    def _columns_by_text(self, titles: dict[str, str]) -> dict[str, str]:
        """Questions with the same text take their columns in order."""
        columns, taken = dict[str, str](), set[str]()
        for header, title in titles.items():
            ids = self._by_text.get(header_key(header)) or self._with_text(title)
            if found := next((name for name in ids if name not in taken), None):
                columns[header] = found
                taken.add(found)
        return columns


def _id_key(name: str) -> str:
    """The same for `2a` and `2(a)`, but not for `12` and `1(2)`."""
    return " ".join(re.findall(r"\d+|[^\W\d_]+", normalize("NFKC", name).casefold()))


def _titles(headers: Sequence[str]) -> dict[str, str]:
    """Each header without the count that a repeated one gets: `Working2` in Microsoft Forms, `Working (2)` here."""
    titles, seen = dict[str, str](), set[str]()
    for header in headers:
        stem = re.sub(r" \(\d+\)$|(?<=[^\d\s])\d{1,3}$", "", header)
        titles[header] = stem if header_key(stem) in seen and not _LABEL.fullmatch(header) else header
        seen.add(header_key(header))
    return titles


def role_of(header: str) -> Role | None:
    """What a column holds if it is no answer.

    >>> [role_of(header) for header in ("Pupil name", "Parent name", "Student ID", "Student email", "Q1")]
    ['name', 'adult', 'id', 'email', None]
    """
    if _ABOUT_A_QUESTION.search(header):
        return "bookkeeping"
    words = re.sub(r" \(\d+\)$", "", header.replace("_", " "))
    if len(words) >= _LONGEST_NAME_HEADER:
        return None
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, words, re.IGNORECASE)), None)
